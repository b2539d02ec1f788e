package rowchute

import (
	"context"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/ledger"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// noteFilled lets a later run tell that a table is gone while the ledger counts
// its input as loaded. That is no news for messages, which cannot be read again.
func (t *transaction) noteFilled() {
	if t.readsMessages() {
		return
	}
	var tables []string
	for _, table := range t.result.Tables {
		if table.Rows > 0 && table.Name != t.result.RejectsTable {
			tables = append(tables, t.bare(table.Name))
		}
	}
	t.ledger.Fill(tables)
}

// checkDropped keeps a source that sends only what is new from making a table
// anew with just that. If it mends the ledger, it returns udx.ErrConflict, so
// that the sources are opened again.
func (r *run) checkDropped(ctx context.Context) error {
	store, err := r.ledgerStore(ctx)
	if err != nil {
		return err
	}
	_, gone, err := r.findDropped(ctx, store)
	if err != nil || len(gone) == 0 {
		return err
	}
	if r.IfDropped == "fail" {
		return udx.Usagef("the ledger counts earlier input as loaded into %s, which no longer exists; "+
			"give --if-dropped load to load all the input again, or --if-dropped skip to load only what is new", plan.List(gone))
	}
	if err := r.load.Apply(ctx, nil); err != nil {
		return err
	}
	if err := store.LockLedger(ctx); err != nil {
		return err
	}
	if err := r.forgetDropped(ctx, store); err != nil {
		return err
	}
	if err := r.ledger.Write(ctx, store); err != nil {
		return err
	}
	if err := r.load.Commit(ctx); err != nil {
		return err
	}
	return udx.ErrConflict
}

// findDropped returns all the fillings, and the tables of this job's that are gone.
func (r *run) findDropped(ctx context.Context, store udx.LedgerStore) (_ []ledger.Filling, gone []string, _ error) {
	fillings, err := r.ledger.Fillings(ctx, store)
	if err != nil {
		return nil, nil, err
	}
	var tables []string
	for _, f := range fillings {
		// A source that runs on may not have named its scope yet.
		if !r.ledger.Used() || r.ledger.HasRead(f.Scope) {
			tables = append(tables, f.Table)
		}
	}
	for _, name := range slices.Compact(tables) {
		table, err := r.load.Table(ctx, strings.TrimSuffix(r.table, r.bare(r.table))+name)
		if err != nil {
			return nil, nil, err
		}
		if table == nil {
			gone = append(gone, name)
		}
	}
	return fillings, gone, nil
}

// forgetDropped looks again under the ledger's lock, since another run may have made the tables by now.
func (r *run) forgetDropped(ctx context.Context, store udx.LedgerStore) error {
	fillings, gone, err := r.findDropped(ctx, store)
	if err != nil {
		return err
	}
	again := map[string]bool{}
	for _, f := range fillings {
		if slices.Contains(gone, f.Table) {
			r.ledger.Unfill(f)
			again[f.Scope] = r.IfDropped == "load"
		}
	}
	var doubled []string
	for _, f := range fillings {
		if again[f.Scope] && !slices.Contains(gone, f.Table) && (r.Mode != udx.Merge || !r.ledger.HasRead(f.Scope)) {
			doubled = append(doubled, f.Table)
		}
	}
	if len(doubled) > 0 {
		return udx.Usagef("--if-dropped load would double the rows of %s, which came from the same input as those of %s; drop these too",
			plan.List(slices.Compact(doubled)), plan.List(gone))
	}
	for scope := range again {
		if again[scope] {
			if err := r.ledger.Clear(ctx, scope); err != nil {
				return err
			}
		}
	}
	return nil
}
