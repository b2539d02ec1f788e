package nest

import (
	"reflect"
	"testing"

	"github.com/rowchute/rowchute/internal/schema"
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
