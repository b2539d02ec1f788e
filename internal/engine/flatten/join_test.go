package flatten

import (
	"errors"
	"reflect"
	"strconv"
	"testing"

	"github.com/rowchute/rowchute/internal/engine/schema"
)

func TestLongAndWideListsAreJoined(t *testing.T) {
	var long, wide element
	for range 2000 {
		long.children = append(long.children, element{name: "g", children: []element{{name: "0", value: text("x")}}})
	}
	e := element{name: "g"}
	for i := range 70 {
		e.children = append(e.children, element{name: string(rune('0' + i)), value: text(string(rune('0' + i)))})
	}
	wide.children = []element{e, e}

	s := schema.New()
	joiner := NewJoiner(s, same, ",")
	for _, record := range []element{long, wide, long, wide, {children: long.children[1:]}} {
		b, want := batchOf(s, []element{record}, whole), map[string]string{}
		if _, err := joiner.Flatten(b); err != nil {
			t.Fatal(err)
		}
		for _, e := range record.children {
			for _, c := range e.children {
				if want["g"+c.name] != "" {
					want["g"+c.name] += ","
				}
				want["g"+c.name] += *c.value
			}
		}
		if got := rowsOf(s, b)[0]; !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSharedColumnsAreQuotedAndNoted(t *testing.T) {
	entry := element{name: "g", children: []element{{name: "x", value: text(`2"`)}}}
	records := []element{
		{children: []element{{name: "x", value: text("1,5")}, entry, {name: "y", value: text("a,b")}}},
		{children: []element{{name: "x", value: text("3,5")}}},
	}
	s := schema.New()
	b := batchOf(s, records, func(path string) string { return path[len(path)-1:] })
	if _, err := NewJoiner(s, same, ",").Flatten(b); err != nil {
		t.Fatal(err)
	}
	want := []map[string]string{{"x": `"1,5","2"""`, "y": "a,b"}, {"x": "3,5"}}
	if got := rowsOf(s, b); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if view := s.View(); len(view.Joined) != 1 || view.Fields[view.Joined[0]].Path != "x" {
		t.Errorf("the joined columns are %v", view.Joined)
	}
}

func TestListsThatAreMostlyEmptySlotsAreRefused(t *testing.T) {
	record := element{children: make([]element, 20_000)}
	for i := range record.children {
		record.children[i].name = "g"
	}
	for i := range 4000 {
		record.children[0].children = append(record.children[0].children, element{name: strconv.Itoa(i), value: text("x")})
	}
	s := schema.New()
	lists := listsOf(s, batchOf(s, []element{record}, whole))
	for _, flattener := range []Flattener{NewJoiner(s, same, ","), NewArrayer(s.View(), lists, same)} {
		b := batchOf(s, []element{record}, whole)
		var large *TooLargeError
		if _, err := flattener.Flatten(b); !errors.As(err, &large) || len(b.Data) > 2*maxPadding {
			t.Errorf("%T wrote %d bytes, and gave the error %v", flattener, len(b.Data), err)
		}
	}
}
