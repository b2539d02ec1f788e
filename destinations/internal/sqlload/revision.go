package sqlload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// revision counts the loads that have converted or moved values in a job's tables.
// A load that was planned under an earlier one must start again, and the catalog
// cannot always tell it so: arrays gain a level with no change of type.
type revision struct {
	Number int `json:"number"`
	// Swap is the change that has begun, where DDL commits.
	Swap *swap `json:"swap,omitempty"`
}

const revisionKey = "revision"

// Fencer is a Conn whose transactions can run beside each other and hold DDL.
type Fencer interface {
	// Fence waits until no transaction holds the key alone or, if alone is set, until
	// none holds it at all. It then holds the key until its own transaction ends.
	Fence(ctx context.Context, key int32, alone bool) error
}

func (l *Load) revisionScope() string {
	_, table := l.flavor.Dialect.Split(l.main)
	return "(changes) " + strings.ToLower(table)
}

func (l *Load) readRevision(ctx context.Context) (r revision, _ error) {
	entries, err := l.ReadLedger(ctx, l.revisionScope(), []string{revisionKey})
	content, found := entries[revisionKey]
	if !found {
		return r, err
	}
	if err := json.Unmarshal([]byte(content), &r); err != nil {
		return r, l.inLedger(fmt.Errorf("the row whose scope is %q is damaged; delete it: %w", l.revisionScope(), err))
	}
	return r, nil
}

func (l *Load) writeRevision(ctx context.Context, r revision) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	put := map[string]string{revisionKey: string(content)}
	return l.WriteLedger(ctx, udx.LedgerChange{Scope: l.revisionScope(), Put: put})
}

// noteRevision comes before a load's first look at the tables. It settles any change
// that an earlier load left half made.
func (l *Load) noteRevision(ctx context.Context) error {
	if l.revisionAsked || !l.flavor.Dialect.Limits().Alters {
		return nil
	}
	l.revisionAsked = true
	r, err := l.readRevision(ctx)
	if errors.Is(err, udx.ErrDenied) { // a user who may only add rows goes on without
		return nil
	}
	if err != nil {
		return err
	}
	l.revision = &r
	if r.Swap != nil {
		if err := l.settle(ctx, r); err != nil {
			return fmt.Errorf("cannot finish the change of %s that an earlier load began: %w", l.main, err)
		}
	}
	if r.Swap != nil || r.Number != l.connection.revision { // tables may have been described before the change
		l.connection.revision = r.Number
		clear(l.connection.catalog)
		clear(l.tables)
		clear(l.before)
	}
	return nil
}

// holdRevision checks that the revision is the one that was planned under. Where DDL
// is part of a transaction, it then stays so until this one ends.
func (l *Load) holdRevision(ctx context.Context, converts bool) error {
	if converts && l.revision == nil {
		return l.inLedger(fmt.Errorf("it must record a change of type, but cannot be read; %w", udx.ErrDenied))
	}
	if fencer, ok := l.conn.Conn.(Fencer); ok && l.revision != nil {
		key := crc32.ChecksumIEEE([]byte(l.ledger + l.revisionScope()))
		if err := fencer.Fence(ctx, int32(key), converts); err != nil {
			return fmt.Errorf("cannot lock %s: %w", l.main, err)
		}
	}
	return l.checkRevision(ctx)
}

// checkRevision is called again just before the commit where DDL commits, since nothing
// holds the revision there. By then the load has locks on the tables that it wrote to,
// so a change that has not begun will wait, and take these rows along.
func (l *Load) checkRevision(ctx context.Context) error {
	if l.revision == nil {
		return nil
	}
	now, err := l.readRevision(ctx)
	if err == nil && now.Number != l.revision.Number {
		return fmt.Errorf("table %s: %w", l.main, udx.ErrConflict)
	}
	return err
}
