package csv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestWhatIsWrittenIsRead(t *testing.T) {
	value := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune(",;\t|\"\r\n a1"))))
	rows := rapid.SliceOfN(rapid.SliceOfN(value, 3, 3), 1, 12)
	for seed := range 400 {
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rune(",;\t|"[seed%4])
		_ = w.Write([]string{"key", "0th", "1st", "2nd"})
		want := rows.Example(seed)
		for _, row := range want {
			_ = w.Write(append([]string{"k"}, row...))
		}
		w.Flush()
		p := parser(t, 1+seed%97, "")
		p.endingSize = seed % 61
		text.WriteString(strings.Repeat(" \n", seed%2)) // so that a footer is searched for
		out, err := udxtest.Parse(t.Context(), p, text.Bytes())
		var got [][]string
		for _, r := range out.Records {
			row := make([]string, 3)
			for _, v := range r.Values[1:] {
				row[v.Name[0]-'0'] = v.Text
			}
			got = append(got, row)
		}
		if !reflect.DeepEqual(got, want) || len(out.Rejects) > 0 || err != nil {
			t.Fatalf("%q\n got %q\nwant %q\n%v %v", text.Bytes(), got, want, out.Rejects, err)
		}
	}
}

// compareWithLibrary reads each record in both ways. Only the library refuses a
// quote inside a plain field, and only it keeps a second CR at the end of a line.
func compareWithLibrary(t *testing.T, input []byte) {
	var r reader
	r.reset(dialect{delimiter: ','}, slices.Clip(input), true)
	spell := func(end int, err error) string {
		text := fmt.Sprint(end, err, r.width)
		for _, s := range r.spans {
			text += fmt.Sprintf(" %d%t%q", s.column, s.quoted, r.value(s))
		}
		return text
	}
	for p := 0; p < len(input); {
		end, err := r.read(p)
		got := spell(end, err)
		if err == nil && input[p] != '\n' && input[p] != '\r' && !bytes.Contains(input[p:end], []byte("\r\r")) {
			if end, err := r.readEscaped(p); !errors.Is(err, errStray) && spell(end, err) != got {
				t.Fatalf("at %d: got %s, want %s", p, got, spell(end, err))
			}
		}
		p = end
	}
}

// FuzzParse holds the parser to one result however its input is cut, and to
// encoding/csv's view of each record.
func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.input), uint8(7))
	}
	f.Fuzz(func(t *testing.T, input []byte, size uint8) {
		sniff(input)
		compareWithLibrary(t, input)
		for _, settings := range []string{"", "csv_header=none", "csv_backslash=true", "csv_long_rows=true", "csv_footer=1"} {
			whole, err := udxtest.Parse(t.Context(), parser(t, 0, settings), input)
			cut, cutErr := udxtest.Parse(t.Context(), parser(t, int(size), settings), input)
			if show(whole, err) != show(cut, cutErr) || !reflect.DeepEqual(whole.Counts, cut.Counts) {
				t.Fatalf("whole: %q\n  cut: %q", show(whole, err), show(cut, cutErr))
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	const header = "id,at,name,vip,total,note\n"
	const plain = "1234567,2030-01-02T03:04:05Z,Zoë Example,false,129.95,Leave it with the neighbour\n"
	for name, rows := range map[string]string{
		"message": plain,
		"file":    strings.Repeat("Zoë,2030-01-02T03:04:05Z,Example,false,129,Leave it\n", 500),
		"plain":   strings.Repeat(plain, 500_000),
		"commas":  strings.Repeat(strings.Replace(plain, "Zoë Example", `"Example, Zoë"`, 1), 500_000),
		"escaped": strings.Repeat(strings.Replace(plain, "Zoë Example", "\"Zoë \"\"Z\"\"\nExample\"", 1), 500_000),
	} {
		b.Run(name, func(b *testing.B) { udxtest.Benchmark(b, New(), []byte(header+rows)) })
	}
}
