// Package ledger gives sources a udx.Ledger over a destination's store.
//
// It takes no lock while rows move. It remembers what was read, and just before
// the commit it locks the ledger and reads that again: any difference means that
// another job has loaded the same data.
package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

// Ledger is a udx.Ledger whose reads and changes last until Reset.
type Ledger struct {
	// Table keeps apart the scopes of jobs that load different tables. It has no
	// schema, since each schema has a ledger of its own.
	Table string
	// Store returns the store of the current transaction.
	Store func(context.Context) (udx.LedgerStore, error)

	mu      sync.Mutex
	reads   []read
	changes map[string]*udx.LedgerChange
	// putBy has the source of each scope, key and value, if there are several sources.
	sources  int
	putBy    map[[3]string]int
	overlaps bool
}

type read struct {
	scope string
	keys  []string
	saw   map[string]string
}

// stored is part of what users have stored: a change would make them load again.
func (l *Ledger) stored(scope string) string { return strings.ToLower(l.Table) + " " + scope }

// Get implements udx.Ledger.
func (l *Ledger) Get(ctx context.Context, scope string, keys ...string) (map[string]string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	store, err := l.Store(ctx)
	if err != nil {
		return nil, err
	}
	saw, err := store.ReadLedger(ctx, l.stored(scope), keys)
	if err != nil {
		return nil, err
	}
	l.reads = append(l.reads, read{l.stored(scope), slices.Clone(keys), maps.Clone(saw)})
	return saw, nil
}

// Put implements udx.Ledger.
func (l *Ledger) Put(scope, key, value string) {
	l.change(scope, func(c *udx.LedgerChange) { c.Put[key] = value })
}

// ForSource returns the ledger as one more of the job's sources sees it.
func (l *Ledger) ForSource() udx.Ledger {
	l.sources++
	return sourceView{l, l.sources}
}

type sourceView struct {
	*Ledger
	source int
}

func (v sourceView) Put(scope, key, value string) {
	v.change(scope, func(c *udx.LedgerChange) {
		if c.Put[key] = value; v.sources == 1 {
			return
		}
		if v.putBy == nil {
			v.putBy = map[[3]string]int{}
		}
		entry := [3]string{scope, key, value}
		v.overlaps = v.overlaps || v.putBy[entry] != 0 && v.putBy[entry] != v.source
		v.putBy[entry] = v.source
	})
}

// Overlaps reports whether two sources have put the same entry, and so sent the same input.
func (l *Ledger) Overlaps() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.overlaps
}

// Delete implements udx.Ledger. A Put of the same key wins, unless it came first.
func (l *Ledger) Delete(scope, key string) {
	l.change(scope, func(c *udx.LedgerChange) {
		delete(c.Put, key)
		c.Delete = append(c.Delete, key)
	})
}

func (l *Ledger) change(scope string, edit func(*udx.LedgerChange)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changes[scope] == nil {
		if l.changes == nil {
			l.changes = map[string]*udx.LedgerChange{}
		}
		l.changes[scope] = &udx.LedgerChange{Scope: l.stored(scope), Put: map[string]string{}}
	}
	edit(l.changes[scope])
}

// Used reports whether anything was read or changed.
func (l *Ledger) Used() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.reads)+len(l.changes) > 0
}

// Changed reports whether there is anything to write.
func (l *Ledger) Changed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.changes) > 0
}

// Write stores the changes, or returns udx.ErrConflict.
func (l *Ledger) Write(ctx context.Context, store udx.LedgerStore) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := store.LockLedger(ctx); err != nil {
		return err
	}
	if err := l.check(ctx, store); err != nil {
		return err
	}
	for _, scope := range slices.Sorted(maps.Keys(l.changes)) {
		c := l.changes[scope]
		c.Delete = slices.DeleteFunc(c.Delete, func(key string) bool { _, put := c.Put[key]; return put })
		if err := store.WriteLedger(ctx, *c); err != nil {
			return err
		}
	}
	return nil
}

// Outdated reports whether another load is known to have changed what was read.
func (l *Ledger) Outdated(ctx context.Context) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	store, err := l.Store(ctx)
	return err == nil && errors.Is(l.check(ctx, store), udx.ErrConflict)
}

func (l *Ledger) check(ctx context.Context, store udx.LedgerStore) error {
	for _, r := range l.reads {
		now, err := store.ReadLedger(ctx, r.scope, r.keys)
		if err != nil {
			return err
		}
		if !maps.Equal(now, r.saw) {
			return udx.ErrConflict
		}
	}
	return nil
}

// Reset forgets a transaction that has ended.
func (l *Ledger) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reads, l.changes, l.putBy, l.overlaps = nil, nil, nil, false
}
