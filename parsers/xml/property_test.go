package xml

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// checker is what testing and rapid have in common.
type checker interface {
	Helper()
	Fatalf(format string, args ...any)
}

// parseCut parses an input whole, and checks that chunks of each size give the same.
// Odd sizes also fold prefixes.
func parseCut(t checker, p Parser, input string, sizes ...int) (*udxtest.Recorder, error) {
	t.Helper()
	whole, wholeErr := udxtest.Parse(context.Background(), &p, []byte(input))
	for _, p.chunkSize = range sizes {
		p.foldEarly = p.chunkSize%2 == 1
		got, err := udxtest.Parse(context.Background(), &p, []byte(input))
		if fmt.Sprint(err) != fmt.Sprint(wholeErr) {
			t.Fatalf("%q in chunks of %d gave the error %v, and whole: %v", input, p.chunkSize, err, wholeErr)
		}
		a, b := []any{got.Fields, got.Records, got.Rejects, got.Notes}, []any{whole.Fields, whole.Records, whole.Rejects, whole.Notes}
		if err == nil && !reflect.DeepEqual(a, b) {
			t.Fatalf("%q in chunks of %d gave\n%v\nand whole\n%v", input, p.chunkSize, a, b)
		}
	}
	return whole, wholeErr
}

func compare(t checker, got *udxtest.Recorder, want []occurrence) {
	t.Helper()
	if len(got.Records) != len(want) || len(got.Rejects) > 0 {
		t.Fatalf("got %d records and the rejects %v, want %d records", len(got.Records), got.Rejects, len(want))
	}
	for i, record := range got.Records {
		var cells []string
		for _, v := range record.Values {
			cells = append(cells, v.Name)
			if v.Flags&udx.Null == 0 {
				cells[len(cells)-1] += "=" + v.Text
			}
		}
		if !slices.Equal(cells, want[i].cells()) {
			t.Fatalf("record %d is\n%q\nwant\n%q", i+1, cells, want[i].cells())
		}
	}
}

type sample struct {
	path, record string
	records      int
}

func samples(t *testing.T) (all []sample) {
	dir := testenv.Samples(t)
	for line := range strings.Lines(readFile(t, filepath.Join(dir, "INDEX.tsv"))) {
		if columns := strings.Split(line, "\t"); strings.HasPrefix(line, "xml/") {
			records, _ := strconv.Atoi(columns[2])
			all = append(all, sample{filepath.Join(dir, columns[0]), columns[1], records})
		}
	}
	return all
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSamplesMatchTheOracle(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			input := readFile(t, s.path)
			got, err := parseCut(t, Parser{Document: s.record}, input, 7, 300, 5000)
			want, oracleErr := oracle([]byte(input), s.record)
			if err != nil || oracleErr != nil || len(want) != s.records {
				t.Fatalf("the parser gave %v; the oracle gave %v and %d of %d records", err, oracleErr, len(want), s.records)
			}
			compare(t, got, want)
			if !sniff([]byte(input)) {
				t.Error("it is not recognised as XML")
			}
		})
	}
}

var (
	someNames = []string{"r", "r", "r", "a", "a", "b", "rx", "p:r", "p:a", "q:a", "p1:r", "p1:a", "p22:a", "имя", "a-very-long-element-name", "a-very-long-element-name2"}
	someTexts = []string{
		"x", "007", " ", "\n  ", "\r\n", "\r", "\t", "é", "日本語", "（𝄞）", "&amp;", "&lt;r&gt;", "&#32;", "&#13;", "&#x1F600;", "&eacute;", "a>b", "]",
		"text that is long enough to cross from one word of marks into the next one, and then some",
	}
	someMarkup     = []string{"<!-- <r> -->", "<?pi <r/>?>", "<![CDATA[<r>]]>", "<![CDATA[]]>", "<![CDATA[ \r\n]] ]]>", `"`, "'"}
	someAttributes = [][]string{
		{"k"}, {"kk"}, {"p:k"}, {"p1:k"}, {"xmlns:p1", "u", "v"}, {"xmlns:p22", "u", "v"}, {"an-attribute-with-a-long-name"},
		{"xmlns", "u", "v", ""}, {"xmlns:p", "u", "v"}, {"xmlns:q", "u", "v"},
		{"xml:space", "preserve", "default"}, {"xsi:nil", "true", "false"},
	}
)

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func writeElement(t *rapid.T, out *strings.Builder, depth int) {
	name := pick(t, someNames...)
	out.WriteString("<" + name)
	for _, a := range rapid.SliceOfNDistinct(rapid.SampledFrom(someAttributes), 0, 3, func(a []string) string { return a[0] }).Draw(t, "") {
		quote, other := `"`, "'"
		if rapid.Bool().Draw(t, "") {
			quote, other = other, quote
		}
		value := pick(t, someTexts...) + pick(t, "", other) + pick(t, "", "", pick(t, someTexts...))
		if len(a) > 1 {
			value = pick(t, a[1:]...)
		}
		out.WriteString(pick(t, " ", " ", "\n\t") + a[0] + pick(t, "=", "=", " = ") + quote + value + quote)
	}
	out.WriteString(pick(t, "", "", " ", "\r\n"))
	parts := rapid.IntRange(-1, 6-depth).Draw(t, "")
	if parts < 0 {
		out.WriteString("/>")
		return
	}
	out.WriteString(">")
	for range parts {
		switch kind := rapid.IntRange(0, 5).Draw(t, ""); {
		case kind < 3 && depth < 5:
			writeElement(t, out, depth+1)
		case kind < 5:
			out.WriteString(pick(t, someTexts...))
		default:
			out.WriteString(pick(t, someMarkup...))
		}
	}
	out.WriteString("</" + name + pick(t, "", "", " ") + ">")
}

func drawInput(t *rapid.T) string {
	var out strings.Builder
	for range rapid.IntRange(1, 3).Draw(t, "documents") {
		out.WriteString(pick(t, "", "\n", `<?xml version="1.0"?>`, "<!DOCTYPE d>") + "<d>")
		for range rapid.IntRange(1, 6).Draw(t, "elements") {
			writeElement(t, &out, 1)
		}
		out.WriteString("<r/></d>")
	}
	return out.String()
}

func drawSizes(t *rapid.T) []int {
	return rapid.SliceOfN(rapid.IntRange(1, 200), 3, 3).Draw(t, "sizes")
}

func TestGeneratedInputsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := drawInput(t)
		got, err := parseCut(t, Parser{Document: "r"}, input, drawSizes(t)...)
		want, oracleErr := oracle([]byte(input), "r")
		if err != nil || oracleErr != nil {
			t.Fatalf("%q gave %v, and the oracle %v", input, err, oracleErr)
		}
		compare(t, got, want)
	})
}

// variedParsers have the settings that the oracle lacks.
var variedParsers = []Parser{
	{},
	{Document: "r", Ancestors: []string{"a", ".."}},
	{Document: "a/r|r[@k='x']", Ancestors: []string{"*/@k", "b/a"}, Pivot: []string{"a[@k]", "b[@k]/@kk"}},
}

func TestCutsNeverMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := drawInput(t)
		at := rapid.IntRange(0, len(input)).Draw(t, "at")
		input = input[:at] + pick(t, "", "", "<", "&", "\xff", "\x01", "&no;", `"`) + pick(t, input[at:], input[at:], "")
		_, _ = parseCut(t, pick(t, variedParsers...), input, drawSizes(t)...)
	})
}

func FuzzScanner(f *testing.F) {
	for _, c := range slices.Concat(goodInputs, badInputs) {
		f.Add(c.input, uint8(len(c.input)/3))
	}
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		for _, p := range variedParsers {
			_, _ = parseCut(t, p, input, int(size)+1)
		}
		got, err := parseCut(t, Parser{Document: "r"}, input, int(size)+1)
		// The oracle knows little of DTDs, and of UTF-16 without a mark.
		if err != nil || len(got.Rejects) > 0 || strings.Contains(input, "<!DOCTYPE") || strings.Contains(input, "\x00") {
			return
		}
		want, err := oracle([]byte(input), "r")
		if errors.Is(err, errUnbalanced) {
			t.Fatalf("%q was accepted", input)
		} else if err == nil {
			compare(t, got, want)
		}
	})
}
