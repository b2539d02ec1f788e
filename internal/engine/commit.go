package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/rejects"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// write checks the rows, stores them and commits. For a preview it only checks.
func (t *transaction) write(ctx context.Context, w *work, check write.Precheck) error {
	r := t.runner
	load, err := r.session.begin(ctx)
	if err != nil {
		return err
	}
	// Each try has a bin of its own, so that a failed one leaves no rejects behind.
	misfits := &rejects.Bin{Max: t.options.MaxRejects, Earlier: r.rejected, Beside: t.unreadable, Divert: r.job.OnReject}
	defer misfits.Close()
	writer := &write.Writer{
		Load: load, Dialect: t.planner.Dialect, Plan: w.plan, Targets: w.targets,
		Locate: t.input.Intake.Locate, Encloses: t.input.Intake.Encloses, Bin: misfits, Log: r.log,
	}
	if r.job.OnProgress != nil {
		writer.OnProgress = func(sent, total int64) { r.job.OnProgress(Progress{Stage: "loading", Done: sent, Total: total}) }
	}
	if w.spooled {
		if err := t.precheck(ctx, writer, check, w); err != nil {
			return err
		}
	}
	if t.options.Preview {
		tables, err := writer.Preview()
		t.noteResult(w, writer.Targets, tables, misfits)
		t.noteReadings(writer)
		return err
	}
	if err := t.checkInput(ctx, w); err != nil {
		return err
	}
	if err := t.addRejectsTable(ctx, writer); err != nil {
		return err
	}
	return t.classifyFailure(ctx, t.store(ctx, w, writer))
}

func (t *transaction) precheck(ctx context.Context, writer *write.Writer, check write.Precheck, w *work) error {
	err := writer.Precheck(ctx, check)
	switch {
	case errors.Is(err, rejects.ErrTooMany) && !w.sparesText():
		return writer.ExplainRefusal(ctx, err)
	case err != nil:
		return err
	}
	return writer.ExplainChanges(ctx)
}

// checkInput refuses an input that would leave a table looking complete when it is not.
func (t *transaction) checkInput(ctx context.Context, w *work) error {
	if t.input.Intake.Totals().Blank && t.options.Mode == udx.Replace {
		return errors.New("the input has no bytes, as a failed export leaves it, so it replaces nothing; " +
			"empty the table by SQL if that is meant")
	}
	if t.input.Intake.Totals().NamesNoRecord && t.unreadable.Count() == 0 && t.options.Mode == udx.Replace {
		return errors.New("the input has no record, and no empty list where the records would be, so it replaces nothing; " +
			"empty the table by SQL if that is meant")
	}
	creates := slices.ContainsFunc(w.targets, func(to write.Target) bool { return to.Change != nil && to.Change.Create })
	if creates && t.runner.ledger.Used() && !t.readsMessages() {
		if err := t.runner.checkDropped(ctx); err != nil {
			return err
		}
	}
	return t.checkNewOnly()
}

func (t *transaction) store(ctx context.Context, w *work, writer *write.Writer) error {
	r := t.runner
	tables, err := writer.Store(ctx, write.Memory{
		Catalog: t.catalog, Family: r.names.MainTable(), Recalled: t.planner.Memory,
		Mode: t.options.Mode, UsesLedger: r.ledger.Used(),
	})
	r.lineageDisabled = !t.catalog.Known.Remembers
	if err != nil {
		return err
	}
	t.noteResult(w, writer.Targets, tables, writer.Bin)
	t.noteReadings(writer)
	rejected := t.unreadable.Count() + writer.Bin.Count()
	if rejected > 0 && !storedRecords(writer.Targets, tables) && t.options.Mode == udx.Replace {
		return errors.New("every record was rejected, so the input replaces nothing; leave out --max-rejects to see why")
	}
	if err := t.writeLedger(ctx, writer); err != nil {
		return err
	}
	// Rejects are saved first: a crash may then repeat them, but never loses them.
	path := cmp.Or(t.options.RejectsFile, udx.CleanName(r.names.MainTable())+".rejects.jsonl")
	saved, err := writer.Bin.Save(path)
	if saved {
		t.result.RejectsFile = path
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return writer.Load.Commit(ctx)
}

// storedRecords reports whether any record has got a row, as opposed to what lies around them.
func storedRecords(targets []write.Target, tables []write.Table) bool {
	for i, to := range targets {
		if tables[i].Rows > 0 && !to.Outside && !to.Rejects {
			return true
		}
	}
	return false
}

// noteResult sums up what was done to the tables, whose first ones are the targets'.
func (t *transaction) noteResult(w *work, targets []write.Target, tables []write.Table, misfits *rejects.Bin) {
	t.result.Tables, t.result.Rows, t.result.Rejected = tables, 0, misfits.Count()
	t.result.Ignored = append(t.result.Ignored, w.plan.Ignored...)
	t.noteJoined(w.plan.Tables)
	for i, to := range targets {
		t.result.Ignored = append(t.result.Ignored, to.Ignored...)
		if to.Rejects {
			t.result.RejectsTable = to.Name
			t.result.Rejected += tables[i].Rows
		} else {
			t.result.Rows += tables[i].Rows
		}
	}
}

// writeLedger stores what the sources want to remember, and which tables their input went to.
func (t *transaction) writeLedger(ctx context.Context, writer *write.Writer) error {
	r := t.runner
	if !r.ledger.Changed() {
		return nil
	}
	if err := t.checkNewOnly(); err != nil {
		return err
	}
	if r.ledger.Overlaps() {
		return udx.Usagef("two of the sources hold the same file, which would be loaded twice; leave one out")
	}
	// That a table is gone is no news for messages, which cannot be read again.
	if !t.readsMessages() {
		var filled []string
		for _, table := range t.result.Tables {
			if table.Rows > 0 && table.Name != t.result.RejectsTable {
				filled = append(filled, r.names.Bare(table.Name))
			}
		}
		r.ledger.Fill(filled)
	}
	return r.ledger.Write(ctx, writer.Load.(udx.LedgerStore))
}

// classifyFailure says what a failed load left behind, and finds out whether another run of
// the job got there first, whose rows break the table's key before the ledger is checked.
func (t *transaction) classifyFailure(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	r := t.runner
	if eager, ok := r.session.load.(udx.Eager); ok && eager.Wrote() {
		return fmt.Errorf("%w; %w", err, udx.ErrPartlyLoaded)
	}
	if !r.ledger.Used() || errors.Is(err, udx.ErrConflict) || errors.Is(err, udx.ErrCommitUnknown) {
		return err
	}
	r.session.endLoad()
	if r.ledger.Outdated(ctx) {
		return udx.ErrConflict
	}
	return err
}
