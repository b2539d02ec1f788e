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
		e.slots = append(e.slots, slot{uint16(c.Index), c.shortcut(), uint8(c.Type.Scale)})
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
	shortcut shortcut
	scale    uint8
}

// shortcut is the way in which a column's short values may be encoded.
type shortcut uint8

const (
	noShortcut shortcut = iota
	asString
	asInteger
	asNumeric // of one word
	asTimestamp
)

func (c *Column) shortcut() shortcut {
	switch t := c.Type; {
	case t.Kind == udx.Text, t.Kind == udx.Binary:
		return asString
	case t.Kind == udx.Integer:
		return asInteger
	case t.Kind == udx.Decimal && t.Scale <= maxUsualScale && c.words() == 1:
		return asNumeric
	case t.Kind == udx.Timestamp, t.Kind == udx.TimestampTZ:
		return asTimestamp
	}
	return noShortcut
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
		dst, bad = e.appendRow(dst, data, b.Row(i))
		if bad != nil {
			dst = dst[:row]
			e.reject(b, i, fmt.Errorf("column %s cannot hold %q exactly; load it into a VARCHAR", e.columns[bad.Field-1].Name, b.Value(*bad)))
		}
	}
	return dst
}

func (e *encoder) appendRow(dst, data []byte, cells []udx.Cell) (_ []byte, bad *udx.Cell) {
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(cells)))
	for {
		dst = slices.Grow(dst, len(cells)*cellBytes)
		done, size := putUsual(dst[len(dst):cap(dst)], data, cells, e.slots)
		dst = dst[:len(dst)+size]
		if done == len(cells) {
			return dst, nil
		}
		var ok bool
		c := &cells[done]
		dst = binary.LittleEndian.AppendUint16(dst, e.slots[c.Field-1].index)
		if dst, ok = e.columns[c.Field-1].appendValue(dst, data[c.Start:c.End]); !ok {
			return dst, c
		}
		cells = cells[done+1:]
		if len(cells) == 0 {
			return dst, nil
		}
	}
}

// putUsual encodes cells until one has no short cut, and returns how many it did
// and the bytes that they took.
func putUsual(out, data []byte, cells []udx.Cell, slots []slot) (done, n int) {
	for i := range cells {
		c := &cells[i]
		s, size := &slots[c.Field-1], c.End-c.Start
		if size > short {
			return i, n
		}
		cell, v := (*[cellBytes]byte)(out[n:]), (*[short]byte)(data[c.Start:])
		binary.LittleEndian.PutUint16(cell[:], s.index)
		if s.shortcut == asString {
			binary.LittleEndian.PutUint32(cell[2:], size)
			*(*[16]byte)(cell[6:]), *(*[16]byte)(cell[22:]) = [16]byte(v[:]), [16]byte(v[16:])
			n += 6 + int(size)
			continue
		}
		word, ok, at := int64(0), false, 2
		switch s.shortcut {
		case asNumeric:
			binary.LittleEndian.PutUint32(cell[2:], 8)
			at = 6
			fallthrough
		case asInteger:
			if size <= 8 || size == 9 && v[0] == '-' {
				word, ok = usualNumber((*[9]byte)(v[:]), size, int(s.scale))
			} else {
				word, ok = longerNumber(v, size, int(s.scale))
			}
		case asTimestamp:
			word, ok = usualTimestamp(v, size)
		}
		if !ok {
			return i, n
		}
		binary.LittleEndian.PutUint64(cell[at:], uint64(word))
		n += at + 8
	}
	return len(cells), n
}
