package sqlload

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// settle ends a swap, whether or not its tables were renamed. Several loads may do
// so at once, and any may stop at any step. The revision keeps its number, so a load
// finds out in the usual way if yet another change has begun meanwhile.
func (l *Load) settle(ctx context.Context, r revision) error {
	s := r.Swap
	if err := l.exec(ctx, l.dropSQL(s.Twins...)...); err != nil {
		return err
	}
	// The old tables show that the renaming has happened. They go only once the
	// lineage is written.
	old, err := l.conn.Describe(ctx, s.Retired[0].Name)
	if err != nil {
		return err
	}
	if old != nil && len(s.Lineage) > 0 {
		if err := l.advance(ctx, r.Number, true); err != nil {
			return err
		}
	}
	for _, table := range s.Retired {
		if err := l.retire(ctx, table); err != nil {
			return err
		}
	}
	if err := l.dropStrayTwins(ctx, r); err != nil {
		return err
	}
	return l.advance(ctx, r.Number, false)
}

// advance writes the lineage of a swap, or else takes the swap out of the ledger,
// unless another load has done so.
func (l *Load) advance(ctx context.Context, number int, writeLineage bool) error {
	if err := l.LockLedger(ctx); err != nil {
		return err
	}
	now, err := l.readRevision(ctx)
	if err != nil {
		return err
	}
	if now.Number != number || now.Swap == nil {
		return l.commitLedger(ctx)
	}
	if writeLineage {
		for _, change := range now.Swap.Lineage {
			if err := l.WriteLedger(ctx, change); err != nil {
				return err
			}
		}
		now.Swap.Lineage = nil
	} else {
		now.Swap = nil
	}
	if err := l.writeRevision(ctx, now); err != nil {
		return err
	}
	return l.commitLedger(ctx)
}

// commitLedger commits, and so gives up the ledger's lock.
func (l *Load) commitLedger(ctx context.Context) error {
	l.absent = nil
	return l.conn.commit(ctx)
}

// isGone readies the session after a failed statement, and reports whether a table that
// it named is missing.
func (l *Load) isGone(ctx context.Context, name string) bool {
	if l.conn.Rollback(ctx) != nil {
		return false
	}
	table, err := l.conn.Describe(ctx, name)
	return table == nil && err == nil
}

// retire drops an old table. A program that knows nothing of swaps may have added
// rows to it just before the renaming, and then it stays.
func (l *Load) retire(ctx context.Context, old retired) error {
	rows, err := l.countRows(ctx, old.Name)
	if err != nil {
		if l.isGone(ctx, old.Name) {
			return nil
		}
		return err
	}
	if rows != old.Rows {
		l.log.WarnContext(ctx, fmt.Sprintf("another program wrote to a table of %s while it was being copied: "+
			"it had %s rows, and then %s. The old table is kept as %s; carry the difference over, and drop it",
			l.main, old.Rows, rows, old.Name))
		return nil
	}
	return l.exec(ctx, l.dropSQL(old.Name)...)
}

// dropStrayTwins drops the twins of loads that stopped before their swap was in the
// ledger. Those for this revision or an earlier one can never be used.
func (l *Load) dropStrayTwins(ctx context.Context, r revision) error {
	schema, _ := l.flavor.Dialect.Split(r.Swap.Twins[0])
	names, err := l.conn.Conn.(Swapper).Named(ctx, schema, l.twinPrefix())
	if err != nil {
		return err
	}
	for _, name := range names {
		digits, _, _ := strings.Cut(strings.TrimPrefix(name, l.twinPrefix()), "_")
		if number, err := strconv.Atoi(digits); err != nil || number > r.Number {
			continue
		}
		if err := l.exec(ctx, l.dropSQL(l.flavor.Dialect.Join(schema, name))...); err != nil {
			return err
		}
	}
	return nil
}
