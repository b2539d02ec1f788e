package write

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// Precheck says how hard to look for bad rows before any DDL is run. Looking first lets a
// job fail with its tables untouched, and lets a record or a message that has many rows
// be set aside whole.
type Precheck struct {
	// SetsAside is set if the job goes on after a bad record, and Messages if the records
	// came in messages, for which there is a rejects table.
	SetsAside, Messages bool
	// Everything has the destination try every table, since it has refused a row.
	Everything bool
}

// BadMessages is the error of a precheck that found some. The input is then read again
// without them, so that they leave no column or type behind.
type BadMessages map[*intake.Origin]*udx.DataError

func (BadMessages) Error() string { return "some messages do not fit their tables" }

// Precheck looks for the rows that do not fit. It returns the error that ends the load, or
// notes their records for Store to leave out.
func (w *Writer) Precheck(ctx context.Context, p Precheck) error {
	hasChildren := slices.ContainsFunc(w.Targets, func(to Target) bool { return to.Parent != "" })
	spares := slices.ContainsFunc(w.Targets, func(to Target) bool {
		return slices.ContainsFunc(to.Outgrown, func(c plan.Outgrown) bool { return c.Spared })
	})
	whole := hasChildren || p.Messages
	tries := func(to Target) bool { return p.SetsAside && w.NeedsTrial(to, whole, p.Everything) }
	if p.SetsAside && !whole && !spares && w.Load != nil && !slices.ContainsFunc(w.Targets, tries) {
		return nil // each misfit can be set aside as it is met
	}
	w.rejected = map[int64]*udx.DataError{}
	messages := BadMessages{}
	reject := func(row udx.Row, fault *udx.DataError) error {
		if _, origin := w.Locate(row); p.Messages && origin.Message != nil {
			messages[origin] = cmp.Or(messages[origin], fault)
			return nil
		}
		if w.Encloses(row.Record) {
			return fmt.Errorf("%w; that row cannot be set aside, since other rows are linked to it", fault)
		}
		if w.rejected[row.Record] != nil {
			return nil
		}
		w.rejected[row.Record], fault.Raw = fault, nil
		return w.Bin.Refuse(fault, len(w.rejected))
	}
	for _, to := range w.Targets {
		trial := w.rowsOf(to)
		trial.onDropped, trial.onRefused = reject, reject
		var err error
		if tries(to) {
			err = w.Load.(udx.Trier).Try(ctx, to.Table.Table, trial)
		} else if to.Doubtful {
			err = trial.Each(ctx, func(*udx.Batch) error { return nil })
		}
		if err != nil {
			return err
		}
	}
	if len(messages) > 0 {
		return messages
	}
	return nil
}

// NeedsTrial reports whether the destination must see a table's rows before the load, if
// bad records are set aside. Whole says that a bad row takes others with it.
func (w *Writer) NeedsTrial(to Target, whole, everything bool) bool {
	trier, ok := w.Load.(udx.Trier)
	if !ok || len(to.Columns) == 0 && !w.Dialect.Limits().Schemaless {
		return false
	}
	refusal := trier.Refuses(to.Table.Table)
	return everything || refusal == udx.RefusesLoad || refusal == udx.RefusesRow && whole
}

// dropRow takes a row that Store leaves out. That of a record which the precheck rejected
// is added to the record's error.
func (w *Writer) dropRow(row udx.Row, dropped *udx.DataError) error {
	fault := w.rejected[row.Record]
	if fault == nil {
		return w.Bin.Add(dropped)
	}
	if len(fault.Raw) > 0 {
		fault.Raw = append(fault.Raw, '\n')
	}
	fault.Raw = append(fault.Raw, dropped.Raw...)
	return nil
}

// binRejected puts the records that the precheck rejected into the bin.
func (w *Writer) binRejected() error {
	for _, record := range slices.Sorted(maps.Keys(w.rejected)) {
		if err := w.Bin.Add(w.rejected[record]); err != nil {
			return err
		}
	}
	return nil
}
