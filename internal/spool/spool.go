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

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/block"
	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// Spool holds the blocks of any number of tables. The zero value is empty.
type Spool struct {
	// Blocks go to the files by turns. The kernel frees a file's pages on one
	// core, which takes a tenth of a job's time unless it is shared out.
	files  [2]tempfile.Buffer
	size   int64
	turn   int
	blocks map[int][]Block
}

// Block is the place of some rows.
type Block struct {
	// Offset counts the bytes of all the blocks written before.
	Offset int64
	Size   int

	file *tempfile.Buffer
	at   int64
}

// Write stores rows that AppendRow packed.
func (s *Spool) Write(table int, rows []byte) error {
	if s.blocks == nil {
		s.blocks = map[int][]Block{}
	}
	file := &s.files[s.turn%len(s.files)]
	s.blocks[table] = append(s.blocks[table], Block{s.size, len(rows), file, file.Size()})
	s.size, s.turn = s.size+int64(len(rows)), s.turn+1
	_, err := file.Write(rows)
	return err
}

// Blocks returns a table's blocks in order.
func (s *Spool) Blocks(table int) []Block { return s.blocks[table] }

// Close frees the spool's space.
func (s *Spool) Close() error {
	var closing errgroup.Group
	for i := range s.files {
		closing.Go(s.files[i].Close)
	}
	return closing.Wait()
}

const (
	// Size bytes above any length: a cell with no value, and one whose flags
	// and 32-bit length follow.
	sizeNull, sizeLong = 254, 255
	longHeader         = 8
)

// AppendRow packs a row of b.
func AppendRow(dst []byte, b *udx.Batch, row int) []byte {
	cells := b.Row(row)
	dst = binary.AppendUvarint(dst, uint64(len(cells)))
	dst = binary.AppendUvarint(dst, uint64(b.Rows[row].Line))
	dst = binary.AppendUvarint(dst, uint64(b.Rows[row].Record))
	for {
		dst = slices.Grow(dst, (len(cells)+1)*(3+short))
		if dst, cells = appendShort(dst, b.Data[:cap(b.Data)], cells); len(cells) == 0 {
			return dst
		}
		c, size := cells[0], cells[0].End-cells[0].Start
		if dst = binary.LittleEndian.AppendUint16(dst, uint16(c.Field)); c.Flags == 0 && size < sizeNull {
			dst = append(dst, byte(size))
		} else {
			dst = binary.LittleEndian.AppendUint32(append(dst, sizeLong, byte(c.Flags)), size)
		}
		dst, cells = append(dst, b.Value(c)...), cells[1:]
	}
}

// short is the longest value that is moved in blocks, as a UUID is.
const short = 2 * block.Size

// appendShort packs cells until one is long or flagged, and returns the rest.
func appendShort(dst, data []byte, cells []udx.Cell) ([]byte, []udx.Cell) {
	done, size := pack(dst[len(dst):cap(dst)], data, cells)
	return dst[:len(dst)+int(size)], cells[done:]
}

// pack makes no call, and is not inlined among any, so that it stays in registers.
//
//go:noinline
func pack(out, data []byte, cells []udx.Cell) (done int, n uint32) {
	for i := range cells {
		c, header := &cells[i], block.At(out, n)
		binary.LittleEndian.PutUint16(header[:], uint16(c.Field))
		size := c.End - c.Start
		if c.Flags != 0 || size > short || int(c.Start)+short > len(data) {
			if c.Flags&udx.Null == 0 {
				return i, n
			}
			header[2], n = sizeNull, n+3
			continue
		}
		header[2] = byte(size)
		if block.Move(block.At(out, n+3), block.At(data, c.Start)); size > block.Size {
			block.Move(block.At(out, n+3+block.Size), block.At(data, c.Start+block.Size))
		}
		n += 3 + size
	}
	return len(cells), n
}

// Read fills an empty batch from a block, and may be called from many goroutines.
// Each cell's field f becomes route[f], and the cell is dropped if that is zero.
func (s *Spool) Read(from Block, route []udx.FieldID, b *udx.Batch) error {
	b.Data = slices.Grow(b.Data, from.Size+from.Size/2)[:from.Size]
	if _, err := from.file.ReadAt(b.Data, from.at); err != nil {
		return fmt.Errorf("cannot read the spool: %w", err)
	}
	for at := 0; at < len(b.Data); {
		var head [3]uint64
		for i := range head {
			var n int
			head[i], n = binary.Uvarint(b.Data[at:])
			at += n
		}
		first, count := len(b.Cells), int(head[0])
		b.Cells = slices.Grow(b.Cells, count)
		count, at = unpack(b.Cells[first:first+count], b.Data, at, route)
		b.Cells = b.Cells[:first+count]
		b.Rows = append(b.Rows, udx.Row{End: len(b.Cells), Line: int64(head[1]), Record: int64(head[2])})
	}
	return nil
}

// unpack reads len(cells) cells, and returns how many it kept and where they end.
func unpack(cells []udx.Cell, data []byte, at int, route []udx.FieldID) (kept, end int) {
	for range cells {
		header, c := (*[3]byte)(data[at:at+3]), &cells[kept]
		field, size := route[binary.LittleEndian.Uint16(header[:])], int(header[2])
		if at, c.Field, c.Flags = at+3, field, 0; size == sizeNull {
			c.Flags, size = udx.Null, 0
		} else if size == sizeLong {
			c.Flags, size = udx.Flags(data[at]), int(binary.LittleEndian.Uint32(data[at+1:]))
			at += longHeader - 3
		}
		c.Start, c.End, at = uint32(at), uint32(at+size), at+size
		if field != 0 {
			kept++
		}
	}
	return kept, at
}
