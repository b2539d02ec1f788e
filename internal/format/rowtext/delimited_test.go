package rowtext

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx"
)

func TestVectorRowsMatchPortableOnesInAnyRoom(t *testing.T) {
	formats := []format{
		{delimiter: '|', quote: '\'', end: "|\n", escapes: verticaEscapes},
		{delimiter: '\t', null: `\N`, end: "\n", escapes: postgresEscapes},
	}
	text := rapid.OneOf(rapid.StringMatching(`[a-z]{0,3}`), rapid.StringMatching(`[a-z]{30,34}[|\t]?[a-z]{0,70}`), rapid.StringMatching(`[a|'\\\t\n]{0,300}`))
	rapid.Check(t, func(t *rapid.T) {
		columns := make([]udx.Column, rapid.SampledFrom([]int{1, 3, 63, 64, 65, 128, 200}).Draw(t, "width"))
		for i := range columns {
			columns[i].Type.Kind = []udx.Kind{udx.Text, udx.Integer, udx.Text}[i%3]
		}
		b := new(udx.Batch)
		for range rapid.IntRange(1, 12).Draw(t, "rows") {
			for _, i := range rapid.SliceOfDistinct(rapid.IntRange(1, len(columns)), rapid.ID).Draw(t, "filled") {
				b.Add(udx.FieldID(i), []byte(text.Draw(t, "value")))
			}
			b.EndRow(0)
		}
		f := rapid.SampledFrom(formats).Draw(t, "format")
		vector, portable := f.delimited(columns), f.delimited(columns)
		portable.vector = false
		want := portable.encode(nil, b)

		const fence = 1000
		room := vector.room(len(columns)) + rapid.IntRange(0, len(want)).Draw(t, "room")
		space := make([]byte, room+fence)
		for range 2 {
			if got := vector.encode(space[:0:room], b); !bytes.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		if !bytes.Equal(space[room:], make([]byte, fence)) {
			t.Fatal("bytes past the buffer were written")
		}
	})
}
