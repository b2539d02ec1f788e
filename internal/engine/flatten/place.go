package flatten

import (
	"encoding/binary"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// This file has the joiner's two inner loops, which some processors have in assembly.
// Both need room in j.flat for all the cells.

// placePlainPortable places cells until one is listed or repeats, and says how many.
func (j *joiner) placePlainPortable(cells []udx.Cell) (used int) {
	flat, nodes, record := block.After(j.flat, len(cells)), j.nodes, j.record
	for _, c := range cells {
		n := &nodes[c.Field]
		if n.seen >= record {
			break
		}
		c.Field, n.seen = n.out, record
		if c.Field != 0 && c.Flags&udx.Null == 0 {
			flat = flat.Put(c)
		}
		used++
	}
	j.flat = flat.Extend(j.flat)
	return used
}

// opening flags a listed field's first occurrence, which holds its place in the row.
const opening udx.Flags = 1 << 15

// placeListedPortable places cells until one is not listed, and says how many. It
// also stops at a value that it cannot move as a block, and then returns how many
// slots on from its field's last that value lies. data has a block of spare capacity.
func (j *joiner) placeListedPortable(data []byte, cells []udx.Cell) (used int, slots uint32) {
	data = data[:cap(data)]
	for i, c := range cells {
		l := j.lists[c.Field]
		if !l.listed {
			return i, 0
		}
		slot := l.parent.slot
		switch l.parentSlot {
		case slot:
			l.extra++
		case 0:
			j.flat = block.After(j.flat, 1).
				Put(udx.Cell{Field: c.Field, Flags: c.Flags | opening, Start: c.Start, End: c.End}).
				Extend(j.flat)
		}
		l.parentSlot, l.slot = slot, slot+l.extra
		if (c.Flags|l.unwanted)&udx.Null != 0 {
			continue
		}
		gap, size, text := l.slot-l.filled, c.End-c.Start, l.text[:cap(l.text)]
		l.filled = l.slot
		if gap > quickSlots || size > block.Size || l.end >= l.room {
			return i, gap
		}
		binary.LittleEndian.PutUint64(text[l.end:], j.delimiters)
		block.Move(block.At(text, l.end+gap), block.At(data, c.Start))
		l.end += gap + size
	}
	return len(cells), 0
}
