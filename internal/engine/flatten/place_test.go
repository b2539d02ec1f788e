package flatten

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

func TestTheInnerLoopsDoWhatThePortableOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, records, dropped := schema.New(), drawRecords(t), udx.FieldID(rapid.IntRange(0, 8).Draw(t, "dropped"))
		record := batchOf(s, records[:1], whole)
		data := slices.Grow(record.Data, block.Size)
		var states [2][]any
		for i := range states {
			j := NewJoiner(s, func(id udx.FieldID) udx.FieldID {
				if id == dropped {
					return 0
				}
				return id
			}, ",").(*joiner)
			if _, err := j.Flatten(batchOf(s, records, whole)); err != nil { // it lists the fields that repeat
				t.Fatal(err)
			}
			plain, listed := placePlain, placeListed
			if i == 1 {
				plain, listed = (*joiner).placePlainPortable, (*joiner).placeListedPortable
			}
			j.flat, j.record = make([]udx.Cell, 0, len(record.Cells)+2), j.record+1
			for cells := record.Cells; len(cells) > 0; {
				cells = cells[plain(j, cells):]
				used, slots := listed(j, data, cells)
				cells, states[i] = cells[used+int(min(slots, 1)):], append(states[i], len(cells), used, slots)
			}
			for _, l := range j.lists {
				states[i] = append(states[i], l.slot, l.parentSlot, l.extra, l.filled, string(l.text[:l.end]))
			}
			states[i] = append(states[i], j.flat, j.nodes)
		}
		if !reflect.DeepEqual(states[0], states[1]) {
			t.Fatalf("got %v, want %v", states[0], states[1])
		}
	})
}
