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
