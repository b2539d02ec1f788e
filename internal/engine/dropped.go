package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/ledger"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// A source such as watch: sends only what the ledger does not count as loaded. If its table
// is dropped or renamed, a new one would get only tomorrow's rows and look complete. So the
// ledger also notes which tables each source has filled, and --if-dropped says what to do
// when one is gone.

var errDropped = errors.New("give --if-dropped load to load all the input again, " +
	"or --if-dropped skip to load only what is new")

// checkDropped returns an error if a table is gone: errReopen where mendDropped can deal
// with that once the sources are opened again.
func (r *runner) checkDropped(ctx context.Context) error {
	store, err := r.session.ledgerStore(ctx)
	if err != nil {
		return err
	}
	_, gone, err := r.findDropped(ctx, store)
	switch {
	case err != nil || len(gone) == 0:
		return err
	case r.job.Options.IfDropped == options.Fail:
		return udx.Usagef("the ledger counts earlier input as loaded into %s, which no longer exists; %w",
			plan.List(gone), errDropped)
	}
	return errReopen
}

// mendDropped makes the ledger forget the tables that are gone, in a transaction of its own.
func (r *runner) mendDropped(ctx context.Context) error {
	if err := r.checkDropped(ctx); err == nil {
		return nil
	}
	// A load sees the tables as they were when it began, and another run may have made one since.
	r.session.refresh()
	if err := r.checkDropped(ctx); !errors.Is(err, errReopen) {
		return err
	}
	load := r.session.load
	store := load.(udx.LedgerStore)
	if err := load.Apply(ctx, nil); err != nil {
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
	if err := load.Commit(ctx); err != nil {
		return err
	}
	return errReopen
}

// findDropped returns all the fillings, and the tables of this job's that are gone.
func (r *runner) findDropped(ctx context.Context, store udx.LedgerStore) (_ []ledger.Filling, gone []string, _ error) {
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
		table, err := r.session.load.Table(ctx, r.names.Beside(name))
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
func (r *runner) forgetDropped(ctx context.Context, store udx.LedgerStore) error {
	fillings, gone, err := r.findDropped(ctx, store)
	if err != nil {
		return err
	}
	again := map[string]bool{}
	for _, f := range fillings {
		if slices.Contains(gone, f.Table) {
			r.ledger.Unfill(f)
			again[f.Scope] = r.job.Options.IfDropped == options.Load
		}
	}
	var doubled []string
	for _, f := range fillings {
		merges := r.job.Options.Mode == udx.Merge && r.ledger.HasRead(f.Scope)
		if again[f.Scope] && !slices.Contains(gone, f.Table) && !merges {
			doubled = append(doubled, f.Table)
		}
	}
	if len(doubled) > 0 {
		return udx.Usagef("--if-dropped load would double the rows of %s, which came from the same input as those of %s; "+
			"drop these too", plan.List(slices.Compact(doubled)), plan.List(gone))
	}
	for scope, loadsAgain := range again {
		if loadsAgain {
			if err := r.ledger.Clear(ctx, scope); err != nil {
				return err
			}
		}
	}
	return nil
}
