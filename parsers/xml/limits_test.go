package xml

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// numbered repeats a format, whose every verb takes the count so far.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// multiplying declares the entity e9 as a thousand million times text.
func multiplying(text string) string {
	dtd := `<!DOCTYPE d [<!ENTITY e0 "` + text + `">`
	for i := range 9 {
		dtd += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	return dtd + "]>"
}

// meter is a sink that measures batches and keeps none.
type meter struct {
	udxtest.Recorder
	rows, largest int
}

func (m *meter) Write(b *udx.Batch) error {
	m.rows, m.largest = m.rows+len(b.Rows), max(m.largest, len(b.Data), 12*len(b.Cells))
	b.Release()
	return nil
}

func measure(t *testing.T, p Parser, input string) (*meter, error) {
	m := new(meter)
	parsing, err := p.Open(m)
	if err != nil {
		t.Fatal(err)
	}
	return m, parsing.Parse(t.Context(), udx.Input{Reader: strings.NewReader(input)})
}

var largeEntity = `<!DOCTYPE d [<!ENTITY e "` + strings.Repeat("x", 50_000) + `">]>`

func TestLimits(t *testing.T) {
	for _, c := range []example{
		{"depth", strings.Repeat("<a>", maxDepth+1), "elements nest over 1000 deep"},
		{"depth of a content model", "<!DOCTYPE r [<!ELEMENT r " + strings.Repeat("(", 1<<20), "nest over 1000 deep"},
		{"a path", "<r><" + strings.Repeat("a", maxPathBytes+1) + "/></r>", "over the limit of 8192 bytes"},
		{"fields", "<r>" + numbered("<a%d/>", 70_000) + "</r>", "over 30000 different element and attribute paths"},
		{"values", "<d>\n<r>" + strings.Repeat("<a/>", udx.MaxRecordCells) + "</r></d>", "line 2, column 1: the record that starts here has over 8000000"},
		{"values with no end", "<r>" + strings.Repeat("<a/>", udx.MaxRecordCells), "has over 8000000"},
		{"entities in text", multiplying("ha") + "<r>&e9;</r>", "entities expand to over 16 MiB"},
		{"empty entities in a value", multiplying("") + "<r a='&e9;'/>", "entities expand to over 16 MiB"},
		{"entities over many records", largeEntity + strings.Repeat("<r>&e;</r>", 5000), "over 100 times as large"},
		{"ancestors", "<d>" + strings.Repeat("<a>value</a>", 300_000) + "<r/></d>", "--ancestors asks for are over the limit"},
	} {
		if _, err := measure(t, Parser{Document: "r", Ancestors: []string{"d"}}, c.input); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %.200v, want %s", c.name, err, c.want)
		}
	}
}

func TestBatchesStaySmall(t *testing.T) {
	mixed := strings.Repeat("<a>"+strings.Repeat("x", 1000), maxDepth-1) + strings.Repeat("</a>", maxDepth-1)
	for _, c := range []struct {
		name, input string
		rows        int
	}{
		{"deep mixed content", "<r>" + mixed + "</r>", 1},
		{"entities", largeEntity + strings.Repeat("<r>&e;</r>", 1000), 1000},
		{"ancestors", "<d><a>" + strings.Repeat("x", 50_000) + "</a>" + strings.Repeat("<g><r/></g>", 1000) + "</d>", 1000},
		{"a new prefix for each record", numbered(`<p%[1]d:r xmlns:p%[1]d="u"><p%[1]d:a/></p%[1]d:r>`, 50_000), 50_000},
		{"a new name for each skipped element", "<e>" + numbered("<a%d/>", 2*staleSize) + "<r/></e>", 1},
	} {
		m, err := measure(t, Parser{Document: "r", Ancestors: []string{"d"}}, c.input)
		if err != nil || m.rows != c.rows || m.largest > 5<<20 {
			t.Errorf("%s: %d of %d rows, in batches of up to %d bytes (error: %v)", c.name, m.rows, c.rows, m.largest, err)
		}
	}
}

func TestEmptyDefaultsDoNotSwellABatch(t *testing.T) {
	input := "<!DOCTYPE d [" + numbered(`<!ATTLIST r a%d CDATA "">`, 1000) + "]><d>" + strings.Repeat("<r/>", 2000) + "</d>"
	if m, err := measure(t, Parser{Document: "r"}, input); err != nil || m.rows != 2000 || m.largest > 5<<20 {
		t.Errorf("%d rows, in batches of up to %d bytes (error: %v)", m.rows, m.largest, err)
	}
}

func TestLateFieldIsKept(t *testing.T) {
	out, err := parseCut(t, Parser{Document: "r"}, "<d>"+strings.Repeat("<r><a>1</a></r>\n", 99_999)+"<r><b>2</b></r></d>")
	if err != nil || len(out.Records) != 100_000 {
		t.Fatalf("got %d records, and %v", len(out.Records), err)
	}
	if last := out.Records[99_999]; fmt.Sprint(last.Line, last.Texts()) != "100000 map[b_text:[2]]" {
		t.Errorf("the last record is %v", last)
	}
}
