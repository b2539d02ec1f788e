package rowtext

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx"
)

// drawRows returns text columns, rows with nil for NULL, and their batch.
func drawRows(t *rapid.T) ([]udx.Column, [][]*string, *udx.Batch) {
	columns := make([]udx.Column, rapid.SampledFrom([]int{2, 5, 150}).Draw(t, "width"))
	for i := range columns {
		columns[i] = udx.Column{Name: fmt.Sprint("c", i), Type: udx.Type{Kind: udx.Text}}
	}
	text := rapid.OneOf(rapid.StringMatching(`[a-z]{0,40}`), rapid.StringMatching(`[aé|'"\\N,\t\n\x01]{0,70}`))
	rows, b := make([][]*string, rapid.IntRange(1, 4).Draw(t, "rows")), new(udx.Batch)
	for r := range rows {
		rows[r] = make([]*string, len(columns))
		for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(columns)-1), 0, 8, rapid.ID).Draw(t, "filled") {
			v := text.Draw(t, "value")
			rows[r][i], b.Data = &v, append(b.Data, "|\n"...)
			b.Add(udx.FieldID(i+1), []byte(v))
		}
		b.EndRow(0)
	}
	return columns, rows, b
}

func TestCopyFormatsMatchTheirPlainDefinitions(t *testing.T) {
	for name, f := range map[string]struct {
		encoder                func([]udx.Column) udx.Encoder
		null, quote, delimiter string
		escape                 *strings.Replacer
	}{
		"vertica":  {Vertica, "", "'", "|", strings.NewReplacer(`\`, `\\`, "|", `\|`, "\n", "\\\n", "'", `\'`)},
		"postgres": {Postgres, `\N`, "", "\t", strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			columns, rows, b := drawRows(t)
			want := ""
			for _, row := range rows {
				fields := make([]string, len(row))
				for i, v := range row {
					fields[i] = f.null
					if v != nil {
						fields[i] = f.quote + f.escape.Replace(*v) + f.quote
					}
				}
				want += strings.Join(fields, f.delimiter) + "\n"
			}
			if got := string(f.encoder(columns)(nil, b)); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}))
	}
}

func TestCSVAndJSONReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns, rows, b := drawRows(t)
		records, err := csv.NewReader(bytes.NewReader(CSV(columns, nil)(nil, b))).ReadAll()
		if err != nil || len(records) != len(rows) {
			t.Fatalf("%d CSV records, and: %v", len(records), err)
		}
		lines := bytes.Split(JSONLines(func(id udx.FieldID) udx.Column { return columns[id-1] })(nil, b), []byte{'\n'})
		for r, row := range rows {
			var object map[string]string
			if err := json.Unmarshal(lines[r], &object); err != nil {
				t.Fatal(err)
			}
			for i, want := range row {
				got, has := object[columns[i].Name]
				if has != (want != nil) || has && got != *want || records[r][i] != got {
					t.Fatalf("row %d, column %d: JSON has %q and CSV %q, want %v", r, i, got, records[r][i], want)
				}
			}
		}
	})
}

func TestVerticaSpellsEachKind(t *testing.T) {
	for _, c := range []struct {
		kind    udx.Kind
		v, want string
	}{{udx.Integer, "-1", "-1|\n|\n"}, {udx.Date, "2024-01-02", "'2024-01-02'|\n|\n"}, {udx.Binary, "\x00|", "'0x007c'|\n|\n"}} {
		b := new(udx.Batch)
		b.Add(1, []byte(c.v))
		b.EndRow(0)
		b.EndRow(0)
		if got := string(Vertica([]udx.Column{{Type: udx.Type{Kind: c.kind}}})(nil, b)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.kind, got, c.want)
		}
	}
}

func TestOnlyWhatASpreadsheetWouldRunIsAFormula(t *testing.T) {
	for text, want := range map[string]bool{
		"=1+1": true, "\t=A1": true, "@SUM(A1)": true, "-2+cmd|' /C x'!A0": true, `+HYPERLINK("x")`: true,
		"=": false, "-5": false, "+49 (30) 123": false, "@name": false, "- a point!": false, "a=b": false,
	} {
		if got := isFormula([]byte(text)); got != want {
			t.Errorf("isFormula(%q) = %v", text, got)
		}
	}
}
