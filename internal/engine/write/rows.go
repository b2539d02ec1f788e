package write

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// rows is the udx.Rows of one table: a supply of flat rows, fitted to their columns.
type rows struct {
	target Target
	limits udx.Limits
	locate Locate
	// skip, if set, picks out the rows of records that are rejected already.
	skip func(udx.Row) bool
	// onDropped takes each row that is skipped or does not fit, in order. The error of a
	// skipped one has no Reason. onRefused takes those that the destination refuses.
	onDropped, onRefused func(udx.Row, *udx.DataError) error
	// onSent, if set, is told of each batch's rows.
	onSent func(rows int)

	sent, nulled int64
	refused      atomic.Int64
}

var _ udx.Rows = (*rows)(nil)

// Each implements udx.Rows.
func (r *rows) Each(ctx context.Context, fn func(*udx.Batch) error) error {
	return r.run(ctx, func() ordered.Worker[*udx.Batch] {
		return ordered.Worker[*udx.Batch]{Work: func(*udx.Batch) error { return nil }, Finish: fn}
	})
}

// Encode implements udx.Rows.
func (r *rows) Encode(ctx context.Context, w io.Writer, newEncoder func() udx.Encoder) error {
	var rest func()
	if waker, ok := w.(ordered.Waker); ok {
		rest = waker.Wake
	}
	return r.run(ctx, func() ordered.Worker[*udx.Batch] {
		encode, encoded := newEncoder(), []byte(nil)
		return ordered.Worker[*udx.Batch]{
			Work: func(b *udx.Batch) error {
				encoded = encode(encoded[:0], b)
				return nil
			},
			Finish: func(*udx.Batch) error {
				_, err := w.Write(encoded)
				return err
			},
			Rest: rest,
		}
	})
}

// droppedRow is a row that waits for its turn to be reported.
type droppedRow struct {
	row   udx.Row
	fault *udx.DataError
}

func (r *rows) run(ctx context.Context, newConsumer func() ordered.Worker[*udx.Batch]) error {
	supply := r.target.Supply
	return ordered.Run(ctx, supply.Produce, func() ordered.Worker[*read.Piece] {
		fetch, consumer, fitter := supply.NewFetch(), newConsumer(), &fit.Fitter{Limits: r.limits}
		var dropped []droppedRow
		work := func(p *read.Piece) error {
			if err := fetch(p); err != nil {
				return err
			}
			fitter.Columns, dropped = r.target.fits(), dropped[:0]
			fitter.Fit(p.Batch, r.skip, func(row udx.Row, cells []udx.Cell, m *fit.Misfit) {
				fault := r.describe(p.Batch, row, cells)
				if m != nil {
					m.Explain(fault)
					fault.Reason += r.keyOf(p.Batch, row, cells)
				}
				dropped = append(dropped, droppedRow{row, fault})
			})
			if len(p.Batch.Rows) == 0 {
				return nil
			}
			return consumer.Work(p.Batch)
		}
		finish := func(p *read.Piece) error {
			defer p.Batch.Release()
			r.nulled, fitter.Nulled = r.nulled+fitter.Nulled, 0
			for _, d := range dropped {
				if err := r.onDropped(d.row, d.fault); err != nil {
					return err
				}
			}
			if len(p.Batch.Rows) == 0 {
				return nil
			}
			r.sent += int64(len(p.Batch.Rows))
			if r.onSent != nil {
				r.onSent(len(p.Batch.Rows))
			}
			return consumer.Finish(p.Batch)
		}
		return ordered.Worker[*read.Piece]{Work: work, Finish: finish, Rest: consumer.Rest}
	})
}

// describe starts the error of a row. The record's own bytes are long gone, so it has
// the row's values as JSON.
func (r *rows) describe(b *udx.Batch, row udx.Row, cells []udx.Cell) *udx.DataError {
	position, _ := r.locate(row)
	fits, raw := r.target.fits(), []byte{'{'}
	for i, c := range cells {
		if i > 0 {
			raw = append(raw, ',')
		}
		column, kind := &fits[c.Field-1], udx.Text
		if column.From.Kind == udx.Binary && c.Flags&udx.Joined == 0 {
			kind = udx.Binary
		}
		raw = append(rowtext.AppendJSONString(raw, []byte(column.Name)), ':')
		raw = rowtext.AppendJSON(raw, b.Value(c), kind)
	}
	return &udx.DataError{Position: position, Raw: append(raw, '}')}
}

// keyOf names a row that came from a database, and so has no line to be found by.
func (r *rows) keyOf(b *udx.Batch, row udx.Row, cells []udx.Cell) string {
	if row.Line > 0 {
		return ""
	}
	var key []string
	for _, c := range cells {
		if name := r.target.fits()[c.Field-1].Name; slices.Contains(r.target.Key, name) {
			key = append(key, fmt.Sprintf("%s = %.60q", name, b.Value(c)))
		}
	}
	if len(key) == 0 {
		return ""
	}
	return ", in the row with " + strings.Join(key, " and ")
}

// Column implements udx.Rows.
func (r *rows) Column(id udx.FieldID) udx.Column { return r.target.fits()[id-1].Column }

// Reject implements udx.Rows.
func (r *rows) Reject(b *udx.Batch, row int, reason error) error {
	fault := r.describe(b, b.Rows[row], b.Row(row))
	fault.Reason = reason.Error() + r.keyOf(b, b.Rows[row], b.Row(row))
	r.refused.Add(1)
	return r.onRefused(b.Rows[row], fault)
}
