package parquetfile

import (
	"fmt"
	"math"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// field is a column, or a member of a list, a map or a struct.
type field struct {
	place
	// required marks a map's key, which has no level for NULL.
	required bool
	members  []*field
	// leaf is set if there are no members.
	leaf *leaf
	// buffer keeps the room of the last block's levels.
	buffer levels
}

// levels has an entry for each value, and for each NULL or empty list on the way
// to one. Its definition says how much of the path is there, and its repetition
// which of the lists on the path it goes on with. Zero starts a row.
type levels struct{ definition, repetition []uint8 }

func (l *levels) add(definition, repetition int) {
	l.definition, l.repetition = append(l.definition, uint8(definition)), append(l.repetition, uint8(repetition))
}

// write adds a column of a block.
func (f *field) write(v *columnar.Vector) error {
	rows := len(v.Present)
	if f.leaf != nil {
		return f.leaf.add(v, levels{definition: columnar.Flags(v.Present)}, rows)
	}
	starts := make([]uint8, rows)
	return f.shred(v, levels{starts, starts}, rows)
}

// shred adds a vector, given the levels of the field that holds it.
func (f *field) shred(v *columnar.Vector, outer levels, rows int) error {
	if f.definition >= math.MaxUint8 {
		return fmt.Errorf("column %s is nested too deeply for Parquet; load it as JSON text", f.path[0])
	}
	own := f.levelsOf(v, outer)
	if f.leaf != nil {
		return f.leaf.add(v, own, rows)
	}
	for i, member := range f.members {
		if err := member.shred(&v.Members[i], own, rows); err != nil {
			return err
		}
	}
	return nil
}

func (f *field) levelsOf(v *columnar.Vector, outer levels) levels {
	if f.required {
		return outer
	}
	own := levels{f.buffer.definition[:0], f.buffer.repetition[:0]}
	repeats := v.Type.Kind == udx.List || v.Type.Kind == udx.Map
	slots, lengths := v.Present, v.Ints
	for i, definition := range outer.definition {
		repetition := int(outer.repetition[i])
		if int(definition) < f.definition-1 { // the path ended further out, so the vector has no slot
			own.add(int(definition), repetition)
			continue
		}
		present := slots[0]
		slots = slots[1:]
		switch {
		case !present:
			own.add(f.definition-1, repetition)
			continue
		case !repeats || lengths[0] == 0:
			own.add(f.definition, repetition)
		default:
			for range lengths[0] {
				own.add(f.definition+1, repetition)
				repetition = f.repetition + 1
			}
		}
		lengths = lengths[1:]
	}
	f.buffer = own
	return own
}
