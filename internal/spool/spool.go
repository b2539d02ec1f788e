// Package spool keeps batches on disk between the pass that learns their types
// and the pass that loads them.
//
// A block holds rows. A row is its number of cells, its line and its record as
// uvarints, then each cell: a 16-bit field, a size byte, and the value. Spools
// never outlive their process, so the format can change freely.
package spool

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// Spool holds the blocks of any number of tables. The zero value is empty.
type Spool struct {
	file   tempfile.Buffer
	blocks map[int][]Block
}

// Block is the place of some rows.
type Block struct {
	Offset int64
	Size   int
}

// Write stores rows that AppendRow packed.
func (s *Spool) Write(table int, rows []byte) error {
	if s.blocks == nil {
		s.blocks = map[int][]Block{}
	}
	s.blocks[table] = append(s.blocks[table], Block{s.file.Size(), len(rows)})
	_, err := s.file.Write(rows)
	return err
}

// Blocks returns a table's blocks in order.
func (s *Spool) Blocks(table int) []Block { return s.blocks[table] }

// Close frees the spool's space.
func (s *Spool) Close() error { return s.file.Close() }

const (
	// Size bytes above any length: a cell with no value, and one whose flags
	// and 32-bit length follow.
	sizeNull, sizeLong = 254, 255
	longHeader         = 8
	// short values are moved as one block, which is cheaper than a call to copy.
	short = 32
)

// AppendRow packs a row of b.
func AppendRow(dst []byte, b *udx.Batch, row int) []byte {
	cells := b.Row(row)
	dst = binary.AppendUvarint(dst, uint64(len(cells)))
	dst = binary.AppendUvarint(dst, uint64(b.Rows[row].Line))
	dst = binary.AppendUvarint(dst, uint64(b.Rows[row].Record))
	room := len(cells) * (longHeader + short)
	data := b.Data[:cap(b.Data)]
	out, n := slices.Grow(dst, room), len(dst)
	out = out[:cap(out)]
	for _, c := range cells {
		size := int(c.End - c.Start)
		if c.Flags == 0 && size <= short && int(c.Start)+short <= len(data) {
			cell := (*[3 + short]byte)(out[n:])
			cell[0], cell[1], cell[2] = byte(c.Field), byte(c.Field>>8), byte(size)
			*(*[short]byte)(cell[3:]) = *(*[short]byte)(data[c.Start:])
			n += 3 + size
			continue
		}
		dst = binary.LittleEndian.AppendUint16(out[:n], uint16(c.Field))
		switch {
		case c.Flags&udx.Null != 0:
			dst = append(dst, sizeNull)
		case c.Flags == 0 && size < sizeNull:
			dst = append(append(dst, byte(size)), data[c.Start:c.End]...)
		default:
			dst = binary.LittleEndian.AppendUint32(append(dst, sizeLong, byte(c.Flags)), uint32(size))
			dst = append(dst, data[c.Start:c.End]...)
		}
		out, n = slices.Grow(dst, room), len(dst)
		out = out[:cap(out)]
	}
	return out[:n]
}

// Read fills an empty batch from a block, and may be called from many goroutines.
// Each cell's field f becomes route[f], and the cell is dropped if that is zero.
func (s *Spool) Read(block Block, route []udx.FieldID, b *udx.Batch) error {
	b.Data = slices.Grow(b.Data, block.Size+block.Size/2)[:block.Size]
	if _, err := s.file.ReadAt(b.Data, block.Offset); err != nil {
		return fmt.Errorf("cannot read the spool: %w", err)
	}
	data, cells := b.Data, b.Cells
	for at := 0; at < len(data); {
		var head [3]uint64
		for i := range head {
			n := 0
			head[i], n = binary.Uvarint(data[at:])
			at += n
		}
		for range head[0] {
			header := (*[3]byte)(data[at:])
			field, size := route[int(header[0])|int(header[1])<<8], int(header[2])
			var flags udx.Flags
			switch at += 3; size {
			case sizeNull:
				flags, size = udx.Null, 0
			case sizeLong:
				flags, size = udx.Flags(data[at]), int(binary.LittleEndian.Uint32(data[at+1:]))
				at += longHeader - 3
			}
			if field != 0 {
				cells = append(cells, udx.Cell{Field: field, Flags: flags, Start: uint32(at), End: uint32(at + size)})
			}
			at += size
		}
		b.Rows = append(b.Rows, udx.Row{End: len(cells), Line: int64(head[1]), Record: int64(head[2])})
	}
	b.Cells = cells
	return nil
}
