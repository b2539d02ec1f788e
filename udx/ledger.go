package udx

import (
	"context"
	"errors"
)

// Ledger is a source's memory in the destination: files loaded, high-water
// marks, message ids. Changes are stored by the transaction that stores the
// rows, and Get does not see them before that.
//
// If another job changes what Get returned before that transaction commits, the
// engine rolls it back and opens the source again. So two runs of one job load
// nothing twice.
//
// A scope names one source, with no secret in it; the engine keeps the scopes of
// different tables apart. The methods are safe for concurrent use.
type Ledger interface {
	// Get returns the entries for keys, or the whole scope if there are no keys.
	// It may be called in Source.Open, and in the Read of a feed that describes
	// no Fields.
	Get(ctx context.Context, scope string, keys ...string) (map[string]string, error)
	Put(scope, key, value string)
	Delete(scope, key string)
}

// LedgerStore is a Load that can keep a ledger. Its methods are never called
// while Copy runs.
type LedgerStore interface {
	// ReadLedger returns the newest committed entries for keys, or the whole
	// scope if there are no keys. A ledger that does not exist is empty.
	ReadLedger(ctx context.Context, scope string, keys []string) (map[string]string, error)
	// CreateLedger makes the ledger if it is absent. It is called before Apply.
	CreateLedger(ctx context.Context) error
	// LockLedger waits until no other load holds the lock, and holds it until
	// this one ends. It is called after the last Copy.
	LockLedger(ctx context.Context) error
	WriteLedger(ctx context.Context, change LedgerChange) error
}

// LedgerChange is what one transaction does to one scope.
type LedgerChange struct {
	Scope  string
	Put    map[string]string
	Delete []string
}

// ErrConflict reports that another job got there first, and that this one may
// succeed if it starts again.
var ErrConflict = errors.New("another load changed the same data at the same time")
