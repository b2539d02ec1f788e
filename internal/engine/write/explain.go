package write

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// Statistics show that a column is too narrow, but not which value made it so. That takes
// another look at the rows, which is made only on a day when a type changes or a load fails.

// witness is the first value that a column's present type does not hold.
type witness struct {
	value    string
	position udx.Position
}

func (w witness) String() string { return fmt.Sprintf("%q in %s", w.value, w.position) }

var errAllFound = errors.New("every column has its witness")

// witnesses returns those of a table's outgrown columns, by their names.
func (w *Writer) witnesses(ctx context.Context, to Target, columns []plan.Outgrown) (map[string]witness, error) {
	found := map[string]witness{}
	if len(columns) == 0 {
		return found, nil
	}
	err := ordered.Run(ctx, to.Supply.Produce, func() ordered.Worker[*read.Piece] {
		finish := func(p *read.Piece) error {
			defer p.Batch.Release()
			for _, c := range columns {
				if _, done := found[c.Was.Name]; !done {
					w.findWitness(p.Batch, c, found)
				}
			}
			if len(found) == len(columns) {
				return errAllFound
			}
			return nil
		}
		return ordered.Worker[*read.Piece]{Work: to.Supply.NewFetch(), Finish: finish}
	})
	if errors.Is(err, errAllFound) {
		err = nil
	}
	return found, err
}

func (w *Writer) findWitness(b *udx.Batch, c plan.Outgrown, found map[string]witness) {
	alone := &udx.Batch{Data: slices.Clip(b.Data)}
	for i, row := range b.Rows {
		for _, cell := range b.Row(i) {
			if cell.Field == c.Column {
				cell.Field, row.End = 1, len(alone.Cells)+1
				alone.Cells, alone.Rows = append(alone.Cells, cell), append(alone.Rows, row)
			}
		}
	}
	fitter := fit.Fitter{Columns: []fit.Column{c.Was}, Limits: w.Dialect.Limits()}
	fitter.Fit(alone, nil, func(row udx.Row, _ []udx.Cell, m *fit.Misfit) {
		if _, done := found[c.Was.Name]; !done {
			position, _ := w.Locate(row)
			found[c.Was.Name] = witness{m.Value, position}
		}
	})
}

// ExplainChanges names, in each change of type, the value that calls for it.
func (w *Writer) ExplainChanges(ctx context.Context) error {
	for _, to := range w.Targets {
		widened := slices.DeleteFunc(slices.Clone(to.Outgrown), func(c plan.Outgrown) bool { return !c.Widened })
		found, err := w.witnesses(ctx, to, widened)
		if err != nil {
			return err
		}
		for name, witness := range found {
			for i, retyping := range to.Change.Retype {
				if retyping.Column.Name == name {
					to.Change.Retype[i].Cause = "for " + witness.String()
				}
			}
		}
	}
	return nil
}

// ExplainRefusal adds all the columns that are too narrow to the error of one value, so
// that they can be mended at once.
func (w *Writer) ExplainRefusal(ctx context.Context, refusal error) error {
	var lines []string
	for _, to := range w.Targets {
		narrow := slices.DeleteFunc(slices.Clone(to.Outgrown), func(c plan.Outgrown) bool { return c.Widened })
		found, err := w.witnesses(ctx, to, narrow)
		if err != nil {
			return refusal
		}
		for _, c := range narrow {
			if witness, ok := found[c.Was.Name]; ok {
				lines = append(
					lines,
					fmt.Sprintf("%s of %s needs %s for %s", c.Was.Name, to.Name, plan.Declaration(c.Needs), witness),
				)
			}
		}
	}
	if len(lines) < 2 {
		return refusal
	}
	return fmt.Errorf("%w; in all, %d columns are too narrow: %s", refusal, len(lines), strings.Join(lines, "; "))
}
