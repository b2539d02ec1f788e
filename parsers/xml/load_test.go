package xml

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/udx"
)

// slots returns what an occurrence has for a column. Each occurrence of each
// element on a column's path holds at least one slot.
func (o occurrence) slots(routes map[string][]string, column string, depth int) []*string {
	route := routes[column]
	if depth == len(route) {
		return []*string{o.value}
	}
	var slots []*string
	for _, child := range o.inside {
		if child.column == route[depth] {
			slots = append(slots, child.slots(routes, column, depth+1)...)
		}
	}
	if slots == nil {
		return []*string{nil}
	}
	return slots
}

// findRoutes notes the way down to each column.
func (o occurrence) findRoutes(routes map[string][]string, route []string) {
	routes[o.column] = route
	for _, child := range o.inside {
		child.findRoutes(routes, append(slices.Clone(route), child.column))
	}
}

// row returns a record's values that are not NULL, with repeats joined.
func (o occurrence) row() map[string]string {
	routes, row := map[string][]string{}, map[string]string{}
	o.findRoutes(routes, nil)
	for column := range routes {
		var texts []string
		filled := false
		for _, slot := range o.slots(routes, column, 0) {
			texts = append(texts, "")
			if slot != nil {
				texts[len(texts)-1], filled = *slot, true
			}
		}
		for i, text := range texts {
			if len(texts) > 1 && strings.ContainsAny(text, `,"`) {
				texts[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
		}
		if filled {
			row[column] = strings.Join(texts, ",")
		}
	}
	return row
}

func checkLoad(t checker, input, record string) {
	t.Helper()
	var out bytes.Buffer
	job := rowchute.NewJob()
	job.Sources, job.Parsers = []udx.Source{rowchute.Reader("input", strings.NewReader(input))}, []udx.Parser{&Parser{Document: record}}
	job.Destination, job.Types, job.Repeats = &text.Destination{Format: "jsonl", Writer: &out}, "text", "join"
	_, err := job.Run(context.Background())
	records, oracleErr := oracle([]byte(input), record)
	lines := slices.Collect(bytes.Lines(out.Bytes()))
	if err != nil || oracleErr != nil || len(lines) != len(records) {
		t.Fatalf("got %d rows and %v; the oracle has %d and %v", len(lines), err, len(records), oracleErr)
	}
	for i, line := range lines {
		var got map[string]string
		if err := json.Unmarshal(line, &got); err != nil {
			t.Fatalf("row %d: %v", i+1, err)
		}
		// A name that is too long or taken is changed, so only its value can be checked.
		want := records[i].row()
		for column, value := range want {
			if loaded, ok := got[udx.CleanName(column)]; ok && loaded != value {
				t.Fatalf("row %d has %s = %q, want %q", i+1, column, loaded, value)
			}
		}
		if !slices.Equal(slices.Sorted(maps.Values(got)), slices.Sorted(maps.Values(want))) {
			t.Fatalf("row %d is\n%q\nwant\n%q", i+1, got, want)
		}
	}
}

func TestSamplesLoadAsTheOracleJoinsThem(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(filepath.Base(s.path), func(t *testing.T) { checkLoad(t, readFile(t, s.path), s.record) })
	}
}

func TestSlotsStayInLine(t *testing.T) {
	var element func(r *rapid.T, name string, depth int) string
	element = func(r *rapid.T, name string, depth int) string {
		content := pick(r, "", "", "1", "x")
		for range rapid.IntRange(0, 3-depth).Draw(r, "") {
			content += element(r, pick(r, "a", "b"), depth+1)
		}
		return "<" + name + pick(r, "", ` k="2"`, ` xsi:nil="true"`) + ">" + content + "</" + name + ">"
	}
	rapid.Check(t, func(r *rapid.T) { checkLoad(r, "<r>0</r>"+element(r, "r", 0)+element(r, "r", 0), "r") })
}

func TestRowsThatSwellAreAllLoaded(t *testing.T) {
	checkLoad(t, largeEntity+numbered("<r><a>%d</a><b>&e;</b></r>", 200), "r")
}
