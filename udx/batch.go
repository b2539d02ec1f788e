package udx

import "sync"

// Batch is a run of rows whose values are ranges of one buffer.
//
// From a parser or a source, a row is a record. It has a cell for each
// occurrence of a field, in the input's order, and a cell belongs to the
// nearest cell of its field's parent before it. So a parent that has no value
// of its own still needs a cell, flagged Null. An absent field is NULL.
//
// To a destination, rows are flat: a cell's Field is its column's index in the
// table plus one, no column has two cells in a row, and a column that has none
// is NULL. No cell is flagged Null, and cells come in any order.
type Batch struct {
	// Data may hold other bytes between the values, such as the input itself.
	Data  []byte
	Cells []Cell
	Rows  []Row
	// Lane, if set, is the goroutine that made the batch.
	Lane *Lane
}

// Cell is one occurrence of a field. Its value is Data[Start:End].
type Cell struct {
	Field      FieldID
	Flags      Flags
	Start, End uint32
}

// Flags qualify a cell.
type Flags uint16

// The flags.
const (
	// Null marks an occurrence with no value.
	Null Flags = 1 << iota
	// Quoted marks a value that the input itself calls a string. It is not
	// inferred to be a number or a boolean.
	Quoted
	// Joined marks a list that the engine made of repeated values.
	Joined
)

// Row ends a run of cells.
type Row struct {
	// End is the index after the row's last cell.
	End int
	// Line is where the record starts in its stream, from 1; zero if the input
	// has no lines.
	Line int64
	// Record is the record's number in the job. The engine sets it.
	Record int64
}

// BatchBytes is the size at which a batch is best handed on: large enough to
// make hand-overs rare, small enough to stay in the processor's cache.
const BatchBytes = 256 << 10

// Parsers refuse a record past MaxRecordBytes, or past MaxRecordCells, since a
// cell may take many times the bytes that it came from.
const (
	MaxRecordBytes = 128 << 20
	MaxRecordCells = 8_000_000
)

var batches = sync.Pool{New: func() any { return new(Batch) }}

// NewBatch returns an empty batch, with the buffers of a released one if any.
func NewBatch() *Batch { return batches.Get().(*Batch) }

// Release gives the batch up for reuse. Only its owner may call it.
func (b *Batch) Release() {
	// One huge record must not pin its memory for the rest of the job.
	if cap(b.Data) <= 32*BatchBytes {
		b.Reset()
		batches.Put(b)
	}
}

// Reset empties the batch and keeps its buffers.
func (b *Batch) Reset() { *b = Batch{Data: b.Data[:0], Cells: b.Cells[:0], Rows: b.Rows[:0]} }

// Full reports whether the batch is large enough to hand on.
func (b *Batch) Full() bool { return len(b.Data)+4*(len(b.Cells)+len(b.Rows)) >= BatchBytes }

// Add copies value into the batch as a cell of the open row.
func (b *Batch) Add(field FieldID, value []byte) {
	start := len(b.Data)
	b.Data = append(b.Data, value...)
	b.Mark(field, start, len(b.Data))
}

// Mark adds Data[start:end] as a cell of the open row.
func (b *Batch) Mark(field FieldID, start, end int) {
	b.Cells = append(b.Cells, Cell{Field: field, Start: uint32(start), End: uint32(end)})
}

// AddNull adds an occurrence with no value to the open row.
func (b *Batch) AddNull(field FieldID) {
	b.Cells = append(b.Cells, Cell{Field: field, Flags: Null})
}

// EndRow closes the open row, which starts at line.
func (b *Batch) EndRow(line int64) { b.Rows = append(b.Rows, Row{End: len(b.Cells), Line: line}) }

// Row returns the cells of row i.
func (b *Batch) Row(i int) []Cell {
	if i == 0 {
		return b.Cells[:b.Rows[0].End]
	}
	return b.Cells[b.Rows[i-1].End:b.Rows[i].End]
}

// Value returns a cell's bytes, which last as long as the batch.
func (b *Batch) Value(c Cell) []byte { return b.Data[c.Start:c.End] }

// Spread lays flat row i out by column in columns, whose length is the table's
// width. A NULL is the zero Cell, whose Field is 0.
func (b *Batch) Spread(i int, columns []Cell) {
	clear(columns)
	for _, c := range b.Row(i) {
		columns[c.Field-1] = c
	}
}
