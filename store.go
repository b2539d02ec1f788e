package rowchute

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rowchute/rowchute/udx"
)

// store carries out a plan: the DDL, the rows, what must be remembered, and the commit.
func (t *transaction) store(ctx context.Context, targets []target) error {
	if err := t.begin(ctx); err != nil {
		return err
	}
	t.report(targets)
	if err := t.createLedger(ctx, targets); err != nil {
		return err
	}
	if err := t.applyDDL(ctx, targets); err != nil {
		return err
	}
	if err := t.readyFamily(ctx, targets); err != nil {
		return err
	}
	for i, to := range targets {
		if len(to.Columns) > 0 || t.dialect.Limits().Schemaless {
			if err := t.copyRows(ctx, to, &t.result.Tables[i]); err != nil {
				return err
			}
		}
		if err := to.rows.finished(); err != nil {
			return err
		}
	}
	if t.bin.Count() > 0 && t.result.Rows == 0 && t.mode() == udx.Replace {
		return errors.New("every record was rejected, so the input replaces nothing; leave out --max-rejects to see why")
	}
	if update := t.newLineage(targets); len(update.New) > 0 {
		if err := t.excuse(t.lineageStore().WriteLineage(ctx, t.mainTable(), update.Edit)); err != nil {
			return err
		}
	}
	return t.commit(ctx)
}

func (t *transaction) copyRows(ctx context.Context, to target, summary *TableSummary) error {
	accepted, err := t.load.Copy(ctx, to.Table.Table, to.mode, to.rows)
	if err != nil {
		return err
	}
	if sent := to.rows.sent - to.rows.refused.Load(); accepted != sent {
		return fmt.Errorf("table %s accepted %d of the %d rows sent, so none is kept; look for a trigger or a rule on it",
			to.Name, accepted, sent)
	}
	if summary.Rows = accepted; to.Name != t.result.RejectsTable {
		t.result.Rows += accepted
	}
	return nil
}

// report puts the planned tables into the summary.
func (t *transaction) report(targets []target) {
	for _, to := range targets {
		table := TableSummary{Name: to.Name, Table: to.Table.Table}
		if to.Change != nil {
			table.Created, table.DDL = to.Change.Create, t.dialect.DDL(*to.Change)
		}
		t.result.Tables = append(t.result.Tables, table)
		t.result.Ignored = append(t.result.Ignored, to.Ignored...)
		for _, warning := range to.Warnings {
			t.log.Warn(warning)
		}
	}
}

func (t *transaction) createLedger(ctx context.Context, targets []target) error {
	store, ok := t.load.(udx.LedgerStore)
	switch {
	case ok && t.ledger.Used() && t.Mode == udx.Replace:
		return udx.Usagef("this source sends only what is new, so --mode replace would lose the rest; use append or merge")
	case ok && t.ledger.Used():
		return store.CreateLedger(ctx)
	case ok && len(t.newLineage(targets).New) > 0:
		return t.excuse(store.CreateLedger(ctx))
	}
	return nil
}

func (t *transaction) applyDDL(ctx context.Context, targets []target) error {
	var changes []udx.Change
	for i, to := range targets {
		if to.Change != nil {
			changes = append(changes, *to.Change)
		}
		for _, statement := range t.result.Tables[i].DDL {
			t.log.Info("DDL", "sql", statement)
		}
	}
	return t.load.Apply(ctx, changes)
}

func (t *transaction) commit(ctx context.Context) error {
	if t.ledger.Changed() {
		if t.Limit > 0 {
			return udx.Usagef("--limit would leave input that the ledger counts as loaded; drop one of the two")
		}
		if t.ledger.Overlaps() {
			return udx.Usagef("two of the sources hold the same file, which would be loaded twice; leave one out")
		}
		t.noteFilled()
		if err := t.ledger.Write(ctx, t.load.(udx.LedgerStore)); err != nil {
			return err
		}
	}
	// Rejects are saved first: a crash may then repeat them, but never loses them.
	path := cmp.Or(t.RejectsFile, udx.CleanName(t.mainTable())+".rejects.jsonl")
	saved, err := t.bin.Save(path)
	if saved {
		t.result.RejectsFile = path
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return t.load.Commit(ctx)
}

// blame says what a failed load left behind, and finds out whether another run of
// the job got there first, whose rows break the table's key before the ledger is checked.
func (t *transaction) blame(ctx context.Context, err error) error {
	if eager, ok := t.load.(udx.Eager); ok && eager.Wrote() {
		return fmt.Errorf("%w; %w", err, udx.ErrPartlyLoaded)
	}
	if !t.ledger.Used() || errors.Is(err, udx.ErrConflict) || errors.Is(err, udx.ErrCommitUnknown) {
		return err
	}
	if t.endLoad(); t.ledger.Outdated(ctx) {
		return udx.ErrConflict
	}
	return err
}
