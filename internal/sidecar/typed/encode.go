package typed

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// NewEncoder returns an encoder for flat rows whose Fields number
// the columns from 1. A row that Vertica cannot store, although it fits the
// columns' types, goes to reject.
func NewEncoder(columns []Column, reject func(b *udx.Batch, row int, reason error)) udx.Encoder {
	e := &encoder{columns: columns, reject: reject}
	for _, c := range columns {
		e.slots = append(e.slots, slot{uint16(c.Index), c.Type.Kind == udx.Text || c.Type.Kind == udx.Binary})
	}
	return e.encode
}

type encoder struct {
	columns []Column
	slots   []slot
	reject  func(*udx.Batch, int, error)
}

// slot is the little that the inner loop needs of a column.
type slot struct {
	index    uint16
	verbatim bool
}

const (
	// short is the length up to which a string is moved as one block, spare bytes
	// and all, which is much cheaper than a call to copy.
	short = 32
	// cellBytes is room for any short string and its header.
	cellBytes = 2 + 4 + short
)

func (e *encoder) encode(dst []byte, b *udx.Batch) []byte {
	b.Data = slices.Grow(b.Data, short)
	data := b.Data[:len(b.Data)+short]
	for i := range b.Rows {
		row := len(dst)
		var bad *udx.Cell
		if dst, bad = e.appendRow(dst, data, b.Row(i)); bad != nil {
			dst = dst[:row]
			e.reject(b, i, fmt.Errorf("column %s cannot hold %q exactly; load it into a VARCHAR", e.columns[bad.Field-1].Name, b.Value(*bad)))
		}
	}
	return dst
}

func (e *encoder) appendRow(dst, data []byte, cells []udx.Cell) (_ []byte, bad *udx.Cell) {
	room := len(cells) * cellBytes
	dst = slices.Grow(binary.LittleEndian.AppendUint16(dst, uint16(len(cells))), room)
	out, n := dst[:cap(dst)], len(dst)
	for i, c := range cells {
		s, size := e.slots[c.Field-1], c.End-c.Start
		cell := (*[cellBytes]byte)(out[n:])
		binary.LittleEndian.PutUint16(cell[:], s.index)
		if s.verbatim && size <= short {
			binary.LittleEndian.PutUint32(cell[2:], size)
			*(*[short]byte)(cell[6:]) = *(*[short]byte)(data[c.Start:])
			n += 6 + int(size)
			continue
		}
		var ok bool
		if dst, ok = e.columns[c.Field-1].appendValue(out[:n+2], data[c.Start:c.End]); !ok {
			return dst, &cells[i]
		}
		dst = slices.Grow(dst, room)
		out, n = dst[:cap(dst)], len(dst)
	}
	return out[:n], nil
}
