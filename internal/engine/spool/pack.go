package spool

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// layout counts the parts of a block: the bytes of its values, and then words of
// 32 bits for its cells, its rows and the numbers too large for either.
type layout struct{ values, cells, rows, extras int }

const (
	// A cell's word has its field, its flags and its size.
	flagsShift, sizeShift = 16, 19
	longSize              = 1<<(32-sizeShift) - 1

	// A row's word has its number of cells, and how far its line and its record are
	// from those of the row before.
	lineShift, recordShift = 14, 28
	oddRow                 = math.MaxUint32
)

// Packer collects rows for a block. The zero value is empty.
type Packer struct {
	values                         []byte
	cells, rows, sizes, rowNumbers []uint32
	last                           udx.Row
}

// Size is about how many bytes are packed; zero if there are no rows.
func (p *Packer) Size() int { return len(p.values) + 4*(len(p.cells)+len(p.rows)+len(p.rowNumbers)) }

// Add packs b.Rows[from:to].
func (p *Packer) Add(b *udx.Batch, from, to int) {
	p.last.End = 0
	if from > 0 {
		p.last.End = b.Rows[from-1].End
	}
	cells := b.Cells[p.last.End:b.Rows[to-1].End]
	p.addRows(b.Rows[from:to])
	p.cells, b.Data = slices.Grow(p.cells, len(cells)), slices.Grow(b.Data, block.Size)
	for cells = p.addShort(b.Data, cells); len(cells) > 0; cells = p.addShort(b.Data, cells[1:]) {
		v := b.Value(cells[0])
		if len(v) >= longSize {
			p.sizes = append(p.sizes, uint32(len(v)))
		}
		p.cells = append(p.cells, cellWord(cells[0], uint32(min(len(v), longSize))))
		p.values = append(slices.Grow(p.values, len(v)+2*shortSize), v...)
	}
}

func (p *Packer) addRows(rows []udx.Row) {
	words, last := p.rows, p.last
	for _, row := range rows {
		cells, lines, records := uint64(row.End-last.End), uint64(row.Line-last.Line), uint64(row.Record-last.Record)
		word := uint32(cells | lines<<lineShift | records<<recordShift)
		if cells>>lineShift|lines>>(recordShift-lineShift)|records>>(31-recordShift) != 0 {
			word = oddRow
			p.rowNumbers = append(
				p.rowNumbers,
				uint32(cells),
				uint32(lines),
				uint32(lines>>32),
				uint32(records),
				uint32(records>>32),
			)
		}
		words, last = append(words, word), row
	}
	p.rows, p.last = words, last
}

// addShort packs cells until one is long or has no room, and returns the rest.
func (p *Packer) addShort(data []byte, cells []udx.Cell) []udx.Cell {
	used, size := packShort(p.cells[len(p.cells):][:len(cells)], p.values[len(p.values):cap(p.values)], cells, data)
	p.cells, p.values = p.cells[:len(p.cells)+used], p.values[:len(p.values)+size]
	return cells[used:]
}

// finish returns the block's bytes, which last until the next Add.
func (p *Packer) finish() ([]byte, layout) {
	l := layout{len(p.values), len(p.cells), len(p.rows), len(p.sizes) + len(p.rowNumbers)}
	packed := append(p.values, make([]byte, -l.values&3)...) //nolint:gocritic // the packer gets the buffer back
	for _, words := range [][]uint32{p.cells, p.rows, p.sizes, p.rowNumbers} {
		packed = append(packed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))...)
	}
	*p = Packer{values: packed[:0], cells: p.cells[:0], rows: p.rows[:0], sizes: p.sizes[:0], rowNumbers: p.rowNumbers[:0]}
	return packed, l
}

// unpack makes the cells and rows of a batch whose data is a block.
func (l layout) unpack(b *udx.Batch, route []udx.FieldID) {
	words := unsafe.Slice((*uint32)(unsafe.Pointer(&b.Data[l.values+-l.values&3])), l.cells+l.rows+l.extras)
	cells, rows, extras := words[:l.cells], words[l.cells:][:l.rows], words[l.cells+l.rows:]
	b.Cells, b.Rows = slices.Grow(b.Cells, len(cells))[:len(cells)], slices.Grow(b.Rows, len(rows))[:len(rows)]
	long, dropped := unpackCells(b.Cells, cells, extras, route)
	extras = extras[long:]
	var row udx.Row
	for i, word := range rows {
		if word == oddRow {
			row.End += int(extras[0])
			row.Line += int64(extras[1]) | int64(extras[2])<<32
			row.Record += int64(extras[3]) | int64(extras[4])<<32
			extras = extras[5:]
		} else {
			row.End += int(word % (1 << lineShift))
			row.Line += int64(word % (1 << recordShift) >> lineShift)
			row.Record += int64(word >> recordShift)
		}
		b.Rows[i] = row
	}
	b.Data = b.Data[:l.values]
	if dropped {
		dropUnrouted(b)
	}
}

func dropUnrouted(b *udx.Batch) {
	kept, start := b.Cells[:0], 0
	for i, row := range b.Rows {
		kept = append(kept, slices.DeleteFunc(b.Cells[start:row.End], func(c udx.Cell) bool { return c.Field == 0 })...)
		start, b.Rows[i].End = row.End, len(kept)
	}
	b.Cells = kept
}
