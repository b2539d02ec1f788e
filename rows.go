package rowchute

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// piece is a batch of records or rows, or the place in a spool where one lies.
type piece struct {
	batch *udx.Batch
	block spool.Block
	// part is the lead of the part that records with no cells belong to.
	part udx.FieldID
}

// supply is a run of pieces.
type supply struct {
	produce func(ctx context.Context, submit ordered.Submit[*piece]) error
	// newFetch returns one goroutine's means to get a piece's batch ready.
	newFetch func() func(*piece) error
}

// tableRows is the udx.Rows of one table: a supply of flat rows, fitted.
type tableRows struct {
	*transaction
	supply
	// fits returns the columns, which in a single pass grow as fields are met.
	fits func() []fit.Column
	// skip, if set, picks out the rows of records that are rejected already.
	skip func(udx.Row) bool
	// onMisfit takes each dropped row, in order. The error has no Reason if the row was skipped.
	onMisfit func(udx.Row, *udx.DataError) error
	// after, if set, is called when the destination has all the rows.
	after func() error
	// onSent, if set, is told of each batch's rows.
	onSent func(rows int)

	sent    int64
	refused atomic.Int64 // by the destination
}

func (r *tableRows) finished() error {
	if r.after == nil {
		return nil
	}
	return r.after()
}

// Each implements udx.Rows.
func (r *tableRows) Each(ctx context.Context, fn func(*udx.Batch) error) error {
	return r.run(ctx, func() ordered.Worker[*udx.Batch] {
		return ordered.Worker[*udx.Batch]{Work: func(*udx.Batch) error { return nil }, Finish: fn}
	})
}

// Encode implements udx.Rows.
func (r *tableRows) Encode(ctx context.Context, w io.Writer, newEncoder func() udx.Encoder) error {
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

func (r *tableRows) run(ctx context.Context, newConsumer func() ordered.Worker[*udx.Batch]) error {
	type dropped struct {
		row   udx.Row
		fault *udx.DataError
	}
	return ordered.Run(ctx, r.produce, func() ordered.Worker[*piece] {
		fetch, consumer, fitter := r.newFetch(), newConsumer(), &fit.Fitter{Limits: r.dialect.Limits()}
		var drops []dropped
		work := func(p *piece) error {
			if err := fetch(p); err != nil {
				return err
			}
			fitter.Columns, drops = r.fits(), drops[:0]
			fitter.Fit(p.batch, r.skip, func(row udx.Row, cells []udx.Cell, m *fit.Misfit) {
				fault := r.fault(p.batch, row, cells)
				if m != nil {
					fault.Reason, fault.Fix = m.Reason(), m.Fix()
				}
				drops = append(drops, dropped{row, fault})
			})
			if len(p.batch.Rows) == 0 {
				return nil
			}
			return consumer.Work(p.batch)
		}
		finish := func(p *piece) error {
			defer p.batch.Release()
			for _, d := range drops {
				if err := r.onMisfit(d.row, d.fault); err != nil {
					return err
				}
			}
			if len(p.batch.Rows) == 0 {
				return nil
			}
			if r.sent += int64(len(p.batch.Rows)); r.onSent != nil {
				r.onSent(len(p.batch.Rows))
			}
			return consumer.Finish(p.batch)
		}
		return ordered.Worker[*piece]{Work: work, Finish: finish, Rest: consumer.Rest}
	})
}

// fault describes a row. The record's own bytes are long gone, so it has the
// row's values as JSON.
func (r *tableRows) fault(b *udx.Batch, row udx.Row, cells []udx.Cell) *udx.DataError {
	position, _ := r.intake.Locate(row)
	fits, raw := r.fits(), []byte{'{'}
	for i, c := range cells {
		if i > 0 {
			raw = append(raw, ',')
		}
		column, kind := &fits[c.Field-1], udx.Text
		if column.From.Kind == udx.Binary && c.Flags&udx.Joined == 0 {
			kind = udx.Binary
		}
		raw = rowtext.AppendJSON(append(rowtext.AppendJSONString(raw, []byte(column.Name)), ':'), b.Value(c), kind)
	}
	return &udx.DataError{Position: position, Raw: append(raw, '}')}
}

// Column implements udx.Rows.
func (r *tableRows) Column(id udx.FieldID) udx.Column { return r.fits()[id-1].Column }

// Reject implements udx.Rows.
func (r *tableRows) Reject(b *udx.Batch, row int, reason error) error {
	fault := r.fault(b, b.Rows[row], b.Row(row))
	fault.Reason = reason.Error()
	r.refused.Add(1)
	return r.bin.Add(fault)
}

func (t *transaction) rejectRow(_ udx.Row, fault *udx.DataError) error { return t.bin.Add(fault) }

// records supplies the input's records as the sources send them.
func (t *transaction) records(parts ...string) supply {
	return supply{
		produce: func(ctx context.Context, submit ordered.Submit[*piece]) error {
			for _, part := range parts {
				lead := t.schema.Lead(part)
				err := t.intake.Read(ctx, t.feeds, part, func(b *udx.Batch) error { return submit(&piece{batch: b, part: lead}, b.Lane) })
				if err != nil {
					return err
				}
			}
			return nil
		},
		newFetch: func() func(*piece) error { return func(*piece) error { return nil } },
	}
}

// spooled supplies a table of a spool, with its fields changed by route.
func spooled(s *spool.Spool, table int, route []udx.FieldID) supply {
	return supply{
		produce: func(_ context.Context, submit ordered.Submit[*piece]) error {
			for _, block := range s.Blocks(table) {
				if err := submit(&piece{block: block}, nil); err != nil {
					return err
				}
			}
			return nil
		},
		newFetch: func() func(*piece) error {
			return func(p *piece) error {
				p.batch = udx.NewBatch()
				return p.block.Read(route, p.batch)
			}
		},
	}
}

// then adds a step to each piece's fetch.
func (s supply) then(newStep func() func(*piece) error) supply {
	return supply{s.produce, func() func(*piece) error {
		fetch, step := s.newFetch(), newStep()
		return func(p *piece) error {
			if err := fetch(p); err != nil {
				return err
			}
			return step(p)
		}
	}}
}

func (t *transaction) flatten(f flatten.Flattener, p *piece) ([]flatten.Table, error) {
	if s, ok := f.(*flatten.Splitter); ok {
		// Each row and cell takes at least a byte of the spool.
		s.Serial = uint64(p.block.Offset)
	}
	tables, err := f.Flatten(p.batch)
	var large *flatten.TooLargeError
	if errors.As(err, &large) {
		position, _ := t.intake.Locate(large.Row)
		return nil, &udx.DataError{Position: position, Reason: err.Error(), Fix: "choose a smaller record, or --repeats tables"}
	}
	return tables, err
}
