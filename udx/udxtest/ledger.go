package udxtest

import (
	"context"
	"sync"
)

// Ledger is a udx.Ledger in memory. The zero value is empty and ready to use.
type Ledger struct {
	mu      sync.Mutex
	entries map[ledgerKey]string
	pending []func()
}

type ledgerKey struct{ scope, key string }

// Get implements udx.Ledger.
func (l *Ledger) Get(_ context.Context, scope string, keys ...string) (map[string]string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := map[string]string{}
	for _, key := range keys {
		if value, ok := l.entries[ledgerKey{scope, key}]; ok {
			found[key] = value
		}
	}
	for k, value := range l.entries {
		if len(keys) == 0 && k.scope == scope {
			found[k.key] = value
		}
	}
	return found, nil
}

// Put implements udx.Ledger.
func (l *Ledger) Put(scope, key, value string) {
	l.later(func() { l.entries[ledgerKey{scope, key}] = value })
}

// Delete implements udx.Ledger.
func (l *Ledger) Delete(scope, key string) {
	l.later(func() { delete(l.entries, ledgerKey{scope, key}) })
}

func (l *Ledger) later(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, change)
}

// Commit makes the changes so far visible, as the end of a transaction does.
func (l *Ledger) Commit() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries == nil {
		l.entries = map[ledgerKey]string{}
	}
	for _, change := range l.pending {
		change()
	}
	l.pending = nil
}
