package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// tablesScope has an entry TABLE, a tab and SCOPE for each Filling.
const tablesScope = "(tables)"

// Filling says that a table got rows from the input that a scope counts as loaded.
type Filling struct{ Table, Scope string }

func (f Filling) key() string { return f.Table + "\t" + f.Scope }

// Fill notes that the tables get rows from the scopes that have changed.
func (l *Ledger) Fill(tables []string) {
	l.mu.Lock()
	scopes := slices.Collect(maps.Keys(l.changes))
	l.mu.Unlock()
	for _, table := range tables {
		for _, scope := range scopes {
			l.Put(tablesScope, Filling{table, scope}.key(), "")
		}
	}
}

// Fillings returns what Fill has noted, by table. Unlike a Get, it conflicts with no other load.
func (l *Ledger) Fillings(ctx context.Context, store udx.LedgerStore) (fillings []Filling, _ error) {
	entries, err := store.ReadLedger(ctx, l.stored(tablesScope), nil)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		table, scope, _ := strings.Cut(key, "\t")
		fillings = append(fillings, Filling{table, scope})
	}
	return fillings, err
}

// Unfill takes a note back, and leaves the input counted as loaded.
func (l *Ledger) Unfill(f Filling) { l.Delete(tablesScope, f.key()) }

// Clear deletes all of a scope's entries.
func (l *Ledger) Clear(ctx context.Context, scope string) error {
	entries, err := l.Get(ctx, scope)
	for key := range entries {
		l.Delete(scope, key)
	}
	return err
}

// FoundNothing reports whether any scope that was read is empty.
func (l *Ledger) FoundNothing() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.reads, read.foundNothing)
}

func (r read) foundNothing() bool { return len(r.keys) == 0 && r.saw == digest(nil) }

// LoadedUnder reports whether a job with another Table has loaded from a scope that this one found empty.
func (l *Ledger) LoadedUnder(ctx context.Context, table string) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	store, err := l.Store(ctx)
	if err != nil {
		return false, err
	}
	empty := map[string]bool{}
	for _, r := range l.reads {
		empty[r.scope] = r.foundNothing()
	}
	fillings, err := (&Ledger{Table: table}).Fillings(ctx, store)
	return slices.ContainsFunc(fillings, func(f Filling) bool { return empty[l.stored(f.Scope)] }), err
}

// HasRead reports whether a scope was read.
func (l *Ledger) HasRead(scope string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.reads, func(r read) bool { return r.scope == l.stored(scope) })
}
