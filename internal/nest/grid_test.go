package nest

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// drawLists returns a record of lists, most of which are grids.
func drawLists(t *rapid.T) (record element) {
	value := rapid.Ptr(rapid.StringMatching(`[x-z]{0,3}|[x-z]{30,34}`), true)
	for _, list := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "g", "h", "i"}), 0, 3).Draw(t, "lists") {
		for range rapid.IntRange(1, 4).Draw(t, "entries") {
			e := element{name: list, value: value.Draw(t, "value")}
			for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.ID).Draw(t, "fields") {
				e.children = append(e.children, element{name: name, value: value.Draw(t, "value")})
			}
			record.children = append(record.children, e)
		}
	}
	return record
}

func TestGridsGiveWhatCountingSlotsGives(t *testing.T) {
	grids := 0
	rapid.Check(t, func(t *rapid.T) {
		pathOf := whole
		if rapid.Bool().Draw(t, "shared") {
			pathOf = func(path string) string { return path[len(path)-1:] }
		}
		s, dropped := schema.New(), udx.FieldID(rapid.IntRange(0, 8).Draw(t, "dropped"))
		route := func(id udx.FieldID) udx.FieldID {
			if id == dropped {
				return 0
			}
			return id
		}
		quick, plain := NewJoiner(s, route, ",").(*joiner), NewJoiner(s, route, ",").(*joiner)
		for range 8 {
			records := []element{drawLists(t)}
			got, want := batchOf(s, records, pathOf), batchOf(s, records, pathOf)
			quick.entries = 0
			if _, err := quick.Flatten(got); err != nil {
				t.Fatal(err)
			}
			grids += quick.entries
			plain.learn(1)
			plain.flat = make([]udx.Cell, 0, len(want.Cells))
			if !plain.joinAny(want, want.Cells) || len(got.Cells) != len(plain.flat) {
				t.Fatalf("got the cells %v, want %v", got.Cells, plain.flat)
			}
			for i, w := range plain.flat {
				if g := got.Cells[i]; g.Field != w.Field || g.Flags != w.Flags || string(got.Value(g)) != string(want.Value(w)) {
					t.Fatalf("cell %d is %v, %q; want %v, %q", i, g, got.Value(g), w, want.Value(w))
				}
			}
		}
	})
	if grids == 0 {
		t.Error("no grid was filled")
	}
}

func TestListsLargerThanAGridAreJoined(t *testing.T) {
	var long, wide element
	for range gridEntries + 1 {
		long.children = append(long.children, element{name: "g", children: []element{{name: "0", value: text("x")}}})
	}
	e := element{name: "g"}
	for i := range gridLanes + 1 {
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
