package columnar_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// apache runs one of Apache ORC's own tools, in a zone that is not the writer's.
func apache(t *testing.T, tool string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, testenv.Tool("conda", "bin", tool)), args...)
	cmd.Env = append(os.Environ(), "TZ=Asia/Tokyo", "TZDIR="+testenv.Tool("conda", "share", "zoneinfo"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out[max(0, len(out)-500):])
	}
	return string(out)
}

func (c *sampleColumn) apacheText(row int) string {
	v, ok := c.at(row)
	text := cmp.Or(v.apache, v.written)
	if c.udxType.Kind >= udx.Date {
		text = strings.TrimPrefix(text, "000") // the tool does not pad years
	}
	switch kind := c.udxType.Kind; {
	case !ok:
		return "null"
	case kind == udx.Binary:
		return strings.ReplaceAll(fmt.Sprintf("%d", []byte(text)), " ", ", ")
	case kind.HasFraction() && !strings.Contains(text, "."):
		return `"` + text + `.0"`
	case kind == udx.Decimal && strings.Contains(text, "."):
		return `"` + strings.TrimSuffix(strings.TrimRight(text, "0"), ".") + `"`
	case kind == udx.Text, kind == udx.Decimal, kind == udx.Date, kind.HasFraction():
		return string(rowtext.AppendJSONString(nil, []byte(text)))
	}
	return text
}

func TestApacheReadsEveryType(t *testing.T) {
	var want []string
	for row := range sampleRows {
		line := fmt.Appendf(nil, `{"id": %d`, row)
		for _, c := range sampleColumns {
			line = append(line, `, "`+c.name+`": `+c.apacheText(row)...)
		}
		want = append(want, string(line)+"}")
	}
	for _, compression := range compressions {
		path := writeSample(t, "orc", compression)
		got := strings.Split(strings.TrimSpace(apache(t, "orc-contents", path)), "\n")
		if len(got) != len(want) {
			t.Fatalf("%s: %d rows", compression, len(got))
		}
		for i := range got {
			if got[i] != want[i] {
				t.Fatalf("%s:\n got %.2000s\nwant %.2000s", compression, got[i], want[i])
			}
		}

		metadata := apache(t, "orc-metadata", "-v", path)
		var file struct {
			Compression string
			Stripes     []struct{ Rows int }
		}
		if err := json.Unmarshal([]byte(metadata), &file); err != nil {
			t.Fatal(err)
		}
		if file.Compression != compression || len(file.Stripes) < 2 || file.Stripes[0].Rows <= 10000 {
			t.Errorf("%s: want several stripes of several row groups, got %+v", compression, file)
		}
		for _, part := range []string{`"dictionary rle2"`, `"direct rle2"`, "code:varchar(3)", "tiny:tinyint", "exact:decimal(38,10)"} {
			if !strings.Contains(metadata, part) {
				t.Errorf("%s: the metadata lacks %s", compression, part)
			}
		}
	}
}

func TestApacheReadsNanosecondsAndStatistics(t *testing.T) {
	columns := []udx.Column{
		{Name: "n", Type: integer},
		{Name: "s", Type: kind(udx.List, text)},
		{Name: "t", Type: udx.Type{Kind: udx.TimestampTZ, Scale: 9}},
		{Name: "d", Type: udx.Type{Kind: udx.Decimal, Precision: 39}},
		{Name: "b", Type: kind(udx.Boolean)},
	}
	rows := &udxtest.Rows{Values: [][]any{
		{"5", `["b"]`, "1969-12-31 23:59:58.999999999Z", "1" + nines, "true"},
		{"6", `["lost"]`, "1970-01-01 00:59:59.5+01", "1", "true"},
		{"7", `["lost",{}`, nil, nil, nil},
		{"-8", `["a",null]`, "2262-04-12 00:00:00.000000001Z", nil, "false"},
	}}
	path := write(t, "orc", "zlib", columns, rows)
	want := `{"n": 5, "s": ["b"], "t": "1969-12-31 23:59:58.999999999", "d": "1` + nines + `", "b": true}
{"n": -8, "s": ["a", null], "t": "2262-04-12 00:00:00.000000001", "d": null, "b": false}
`
	if got := apache(t, "orc-contents", path); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if len(rows.Rejected) != 2 || !strings.Contains(rows.Rejected[0].Error(), "column t: ORC cannot hold a fraction of the last second of 1969") {
		t.Errorf("the rejects are %v", rows.Rejected)
	}
	statistics := strings.Join(strings.Fields(apache(t, "orc-statistics", "--withIndex", path)), " ")
	for _, part := range []string{
		"Values: 2 Has null: no Minimum: -8 Maximum: 5 Sum: -3",
		"Values: 2 Has null: yes Minimum: a Maximum: b Total length: 2",
		"MinChildren: 1 MaxChildren: 2 TotalChildren: 3",
		"(true: 1; false: 1)",
		"Maximum: 2262-04-12 00:00:00.0",
	} {
		if n := strings.Count(statistics, part); n != 3 {
			t.Errorf("want the file, the stripe and the row group to have %q in\n%s", part, statistics)
		}
	}
}

func TestApacheReadsAFileWithNoRows(t *testing.T) {
	path := write(t, "orc", "zstd", []udx.Column{{Name: "n", Type: integer}}, new(udxtest.Rows))
	if got := apache(t, "orc-metadata", path); !strings.Contains(got, `"struct<n:bigint>"`) || !strings.Contains(got, `"rows": 0`) {
		t.Error(got)
	}
}
