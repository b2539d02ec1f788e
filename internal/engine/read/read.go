// Package read is the stage that takes the input in. It supplies records as they
// come, or spools them and learns their fields and statistics, and turns them into
// the flat rows of each table.
package read

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// Input is the input of one transaction.
type Input struct {
	Schema *schema.Schema
	Intake *intake.Intake
	Feeds  []udx.Feed
	// Delimiter joins repeated values.
	Delimiter string
	// CountChars, FindNUL and CountDistinct are as in infer.Observer.
	CountChars, FindNUL, CountDistinct bool
	// ReplacesNUL puts U+FFFD for each NUL in a value that is not binary.
	ReplacesNUL bool

	stores []*store
}

// Rules say how each field's values are to be read.
type Rules func(udx.FieldID) infer.Rule

// Live supplies the records of these parts as the sources send them, once.
func (in *Input) Live(parts ...string) Supply {
	produce := func(ctx context.Context, submit ordered.Submit[*Piece]) error {
		for _, part := range parts {
			lead := in.Schema.Lead(part)
			emit := func(b *udx.Batch) error {
				if in.ReplacesNUL {
					in.replaceNUL(b)
				}
				return submit(&Piece{Batch: b, part: lead}, b.Lane)
			}
			if err := in.Intake.Read(ctx, in.Feeds, part, emit); err != nil {
				return err
			}
		}
		return nil
	}
	return Supply{produce, noStep}
}

func (in *Input) replaceNUL(b *udx.Batch) {
	if bytes.IndexByte(b.Data, 0) < 0 {
		return
	}
	fields, nul := in.Schema.View().Fields, []byte{0}
	for i, c := range b.Cells {
		n := bytes.Count(b.Value(c), nul)
		if n == 0 || fields[c.Field].Type.Kind == udx.Binary {
			continue
		}
		start := len(b.Data)
		b.Data = append(b.Data, bytes.ReplaceAll(b.Value(c), nul, []byte("\uFFFD"))...)
		b.Cells[i].Start, b.Cells[i].End = uint32(start), uint32(len(b.Data))
		in.Intake.Count(udx.ReplacedValues, int64(n))
	}
}

// OnlyParts drops the records of the parts that are not wanted.
func (in *Input) OnlyParts(records Supply, wanted func(part string) bool) Supply {
	return records.Then(func() Step {
		return func(p *Piece) error {
			fields := in.Schema.View().Fields
			keepRows(p.Batch, func(_ int, cells []udx.Cell) bool {
				if len(cells) == 0 {
					return wanted(fields[p.part].Part)
				}
				return wanted(fields[cells[0].Field].Part)
			})
			return nil
		}
	})
}

// NewFlattener returns one goroutine's flattener, which gives cells the IDs of a route.
type NewFlattener func(flatten.Route) flatten.Flattener

// Joining flattens records by joining their repeats.
func (in *Input) Joining(route flatten.Route) flatten.Flattener {
	return flatten.NewJoiner(in.Schema, route, in.Delimiter)
}

// Flattened turns each piece's records into flat rows.
func (in *Input) Flattened(records Supply, newFlattener NewFlattener, route flatten.Route) Supply {
	return records.Then(func() Step { return in.flattening(newFlattener(route)) })
}

func (in *Input) flattening(f flatten.Flattener) Step {
	return func(p *Piece) (err error) {
		if keyed, ok := f.(interface{ number(serial uint64) }); ok {
			keyed.number(p.serial)
		}
		p.tables, err = f.Flatten(p.Batch)
		var large *flatten.TooLargeError
		if errors.As(err, &large) {
			position, _ := in.Intake.Locate(large.Row)
			return &udx.DataError{Position: position, Reason: err.Error(), Fix: "choose a smaller record, or --repeats tables"}
		}
		return err
	}
}

// tableOf names the table of a flat row as Tables does: a part's by its lead field.
func (p *Piece) tableOf(row int, fields []schema.Field) flatten.Table {
	table := p.tables[row]
	if !table.Child {
		table.Field = fields[cmp.Or(table.Field, p.part)].Lead
	}
	return table
}

// sameField is the route that leaves each cell the ID of its field.
func sameField(id udx.FieldID) udx.FieldID { return id }

func (in *Input) newObserver(rules Rules) *infer.Observer {
	return &infer.Observer{Rule: rules, CountChars: in.CountChars, FindNUL: in.FindNUL, CountDistinct: in.CountDistinct}
}

// Close frees the spools.
func (in *Input) Close() {
	for _, s := range in.stores {
		_ = s.spool.Close() // only scratch space is at stake
	}
	in.stores = nil
}
