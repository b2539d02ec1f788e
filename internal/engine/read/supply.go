package read

import (
	"context"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// Piece is a batch of records or rows, or the place in a spool where one lies.
type Piece struct {
	Batch *udx.Batch

	block spool.Block
	// part is the lead field of the part that records with no cells belong to.
	part udx.FieldID
	// serial counts the cells and rows of all the spooled records before these.
	serial uint64
	// tables has the table of each row, once the batch is flat.
	tables []flatten.Table
}

// Step is one goroutine's means to work on pieces.
type Step func(*Piece) error

// Supply is a run of pieces, and the steps that get each one ready.
type Supply struct {
	Produce func(ctx context.Context, submit ordered.Submit[*Piece]) error
	// NewFetch returns a step that leaves the rows in the piece's Batch.
	NewFetch func() Step
}

// Then adds a step to each piece's fetch.
func (s Supply) Then(newStep func() Step) Supply {
	return Supply{s.Produce, func() Step {
		fetch, step := s.NewFetch(), newStep()
		return func(p *Piece) error {
			if err := fetch(p); err != nil {
				return err
			}
			return step(p)
		}
	}}
}

func noStep() Step { return func(*Piece) error { return nil } }

// Batches supplies batches that are in memory, once.
func Batches(batches ...*udx.Batch) Supply {
	produce := func(_ context.Context, submit ordered.Submit[*Piece]) error {
		for _, b := range batches {
			if err := submit(&Piece{Batch: b}, nil); err != nil {
				return err
			}
		}
		return nil
	}
	return Supply{produce, noStep}
}

// Routed gives the cells of flat rows their columns, and drops those that have none.
// The route is asked for anew with each piece, since in one pass it grows.
func (s Supply) Routed(route func() []udx.FieldID) Supply {
	return s.Then(func() Step {
		return func(p *Piece) error {
			reroute(p.Batch, route())
			return nil
		}
	})
}

func reroute(b *udx.Batch, route []udx.FieldID) {
	start, kept := 0, 0
	for i := range b.Rows {
		for _, c := range b.Cells[start:b.Rows[i].End] {
			c.Field = route[c.Field]
			if c.Field != 0 && c.Flags&udx.Null == 0 {
				b.Cells[kept] = c
				kept++
			}
		}
		start, b.Rows[i].End = b.Rows[i].End, kept
	}
	b.Cells = b.Cells[:kept]
}

// keepRows drops the other rows of a batch.
func keepRows(b *udx.Batch, keep func(row int, cells []udx.Cell) bool) {
	rows, cells, start := b.Rows[:0], b.Cells[:0], 0
	for i, row := range b.Rows {
		own := b.Cells[start:row.End]
		start = row.End
		if keep(i, own) {
			cells = append(cells, own...)
			row.End = len(cells)
			rows = append(rows, row)
		}
	}
	b.Rows, b.Cells = rows, cells
}
