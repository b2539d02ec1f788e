// Package ledger gives sources a udx.Ledger over a destination's store.
//
// It takes no lock while rows move. It remembers what was read, and just before
// the commit it locks the ledger and reads that again: any difference means that
// another job has loaded the same data.
package ledger

import (
	"context"
	"errors"
	"hash/maphash"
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

// read is one Get. It keeps a digest of the entries, which may be very many.
type read struct {
	scope string
	keys  []string
	saw   uint64
}

var digestSeed = maphash.MakeSeed()

// digest does not depend on the order of the entries.
func digest(entries map[string]string) (sum uint64) {
	for key, value := range entries {
		sum += maphash.Comparable(digestSeed, [2]string{key, value})
	}
	return sum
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
	l.reads = append(l.reads, read{l.stored(scope), slices.Clone(keys), digest(saw)})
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
		c.Put[key] = value
		if v.sources == 1 {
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
		if err := write(ctx, store, l.changes[scope]); err != nil {
			return err
		}
	}
	return nil
}

// entriesPerWrite bounds the memory that a store needs to encode a change.
const entriesPerWrite = 5000

func write(ctx context.Context, store udx.LedgerStore, whole *udx.LedgerChange) error {
	deleted := slices.DeleteFunc(whole.Delete, func(key string) bool { _, put := whole.Put[key]; return put })
	part := udx.LedgerChange{Scope: whole.Scope, Put: map[string]string{}, Delete: deleted}
	for key, value := range whole.Put {
		if len(part.Put) == entriesPerWrite {
			if err := store.WriteLedger(ctx, part); err != nil {
				return err
			}
			part = udx.LedgerChange{Scope: whole.Scope, Put: map[string]string{}}
		}
		part.Put[key] = value
	}
	return store.WriteLedger(ctx, part)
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
		if digest(now) != r.saw {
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
