package sqlload

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// lineageScope has an entry SUFFIX.COLUMN for each column. A source's scopes start
// with a folded name, so none is like it.
func (l *Load) lineageScope() string {
	_, table := l.flavor.Dialect.Split(l.main)
	return "(columns) " + strings.ToLower(table)
}

// ReadLineage implements lineage.Store.
func (l *Load) ReadLineage(ctx context.Context) (lineage.Record, error) {
	entries, err := l.ReadLedger(ctx, l.lineageScope(), nil)
	record := lineage.Record{}
	for key, content := range entries {
		var o lineage.Origin
		if err := json.Unmarshal([]byte(content), &o); err != nil {
			return nil, l.inLedger(fmt.Errorf("the row whose entry is %q is damaged; delete it: %w", key, err))
		}
		suffix, column, _ := strings.Cut(key, ".")
		record.Set(suffix, column, o)
	}
	return record, err
}

// WriteLineage implements lineage.Store.
func (l *Load) WriteLineage(ctx context.Context, update lineage.Update) error {
	return l.undoable(ctx, func() error { return l.writeLineage(ctx, update) })
}

func (l *Load) writeLineage(ctx context.Context, update lineage.Update) error {
	if err := l.LockLedger(ctx); err != nil {
		return err
	}
	now, err := l.ReadLineage(ctx)
	if err != nil {
		return err
	}
	if err := update.Apply(now); err != nil {
		return err
	}
	change := udx.LedgerChange{Scope: l.lineageScope(), Put: map[string]string{}}
	for suffix, columns := range update.New {
		for column, o := range columns {
			content, err := json.Marshal(o)
			if err != nil {
				return err
			}
			change.Put[suffix+"."+column] = string(content)
		}
	}
	return l.WriteLedger(ctx, change)
}

// Empty implements lineage.Store. Someone may have dropped the table, and given
// its name to another, which has few of its columns.
func (l *Load) Empty(ctx context.Context, was udx.Table) (bool, error) {
	table, err := l.describe(ctx, was.Name)
	if table == nil {
		return false, err
	}
	kept := 0
	for _, c := range was.Columns {
		if table.Column(c.Name) != nil {
			kept++
		}
	}
	if 2*kept <= min(len(was.Columns), len(table.Columns)) {
		return false, nil
	}
	return true, l.deleteRows(ctx, table.Name)
}
