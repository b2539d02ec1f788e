package flatten

import (
	"encoding/binary"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Locator says where cells belong that travel apart from the element around them, as
// those of a large document do. It is stored in a cell of its own, ahead of them, whose
// field has the role schema.Locator or schema.EntryLocator.
type Locator struct {
	// Serial numbers the row, and the cells that follow count on from it. A row's key is
	// made from its serial, so rows can name a parent that has not been sent yet.
	Serial uint64
	// Position is the row's place in its parent, from 1.
	Position  int64
	Ancestors Ancestors
}

// Ancestors has the field and the serial of each element around a row, outermost first.
// Which of them is the parent row is known only when all the lists are. The outermost is
// a part's own row, and has the field of that part's locators.
type Ancestors []byte

// With returns the ancestors of what lies in one more element.
func (a Ancestors) With(field udx.FieldID, serial uint64) Ancestors {
	return binary.AppendUvarint(binary.AppendUvarint(slices.Clip(a), uint64(field)), serial)
}

func (a Ancestors) first() (field udx.FieldID, serial uint64, rest Ancestors) {
	id, rest := cutNumber(a)
	serial, rest = cutNumber(rest)
	return udx.FieldID(id), serial, rest
}

// AddTo adds the locator to the batch's open row. Its cell is flagged Null, so that
// nothing takes it for a value.
func (l Locator) AddTo(b *udx.Batch, field udx.FieldID) {
	start := len(b.Data)
	b.Data = binary.AppendUvarint(b.Data, l.Serial)
	b.Data = binary.AppendUvarint(b.Data, uint64(l.Position))
	b.Data = append(b.Data, l.Ancestors...)
	b.Cells = append(b.Cells, udx.Cell{Field: field, Flags: udx.Null, Start: uint32(start), End: uint32(len(b.Data))})
}

func readLocator(value []byte) Locator {
	serial, value := cutNumber(value)
	position, value := cutNumber(value)
	return Locator{Serial: serial, Position: int64(position), Ancestors: value}
}

func cutNumber(data []byte) (uint64, []byte) {
	n, size := binary.Uvarint(data)
	return n, data[size:]
}

// located is added to the serials of locators, to keep them apart from those that a
// Splitter gives. A key has room for 40 bits.
const located = 1 << 39
