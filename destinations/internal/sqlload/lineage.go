package sqlload

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

var (
	_ udx.LineageStore = (*Load)(nil)
	_ udx.Emptier      = (*Load)(nil)
	_ udx.TurnTaker    = (*Load)(nil)
	_ udx.Prober       = (*Load)(nil)
)

// lineageScope has an entry SUFFIX.COLUMN for each column of a family, and SUFFIX.
// for each table. A source's scopes start with a folded name, so none is like it.
func (l *Load) lineageScope(family string) string {
	_, table := l.flavor.Dialect.Split(family)
	return "(columns) " + strings.ToLower(table)
}

// ReadLineage implements udx.LineageStore.
func (l *Load) ReadLineage(ctx context.Context, family string) (udx.Lineage, error) {
	if err := l.noteRevision(ctx); err != nil {
		return nil, err
	}
	entries, err := l.ReadLedger(ctx, l.lineageScope(family), nil)
	lineage := udx.Lineage{}
	for key, content := range entries {
		suffix, column, _ := strings.Cut(key, ".")
		lineage.Set(suffix, column, json.RawMessage(content))
	}
	return lineage, err
}

// WriteLineage implements udx.LineageStore.
func (l *Load) WriteLineage(ctx context.Context, family string, update func(udx.Lineage) error) error {
	if err := l.noteRevision(ctx); err != nil {
		return err
	}
	return l.undoable(ctx, func() error { return l.writeLineage(ctx, family, update) })
}

func (l *Load) writeLineage(ctx context.Context, family string, update func(udx.Lineage) error) error {
	if err := l.LockLedger(ctx); err != nil {
		return err
	}
	lineage, err := l.ReadLineage(ctx, family)
	if err != nil {
		return err
	}
	before := lineageEntries(lineage)
	if err := update(lineage); err != nil {
		return err
	}
	after := lineageEntries(lineage)
	change := udx.LedgerChange{Scope: l.lineageScope(family), Put: map[string]string{}}
	for key, content := range after {
		if !bytes.Equal(content, before[key]) {
			change.Put[key] = string(content)
		}
	}
	for key := range before {
		if after[key] == nil {
			change.Delete = append(change.Delete, key)
		}
	}
	l.lineage = append(l.lineage, change)
	return l.WriteLedger(ctx, change)
}

// lineageEntries returns a lineage by the keys that it has in the ledger.
func lineageEntries(lineage udx.Lineage) map[string]json.RawMessage {
	entries := map[string]json.RawMessage{}
	for suffix, columns := range lineage {
		for column, content := range columns {
			entries[suffix+"."+column] = content
		}
	}
	return entries
}

// Empty implements udx.Emptier.
func (l *Load) Empty(ctx context.Context, table udx.Table) (bool, error) {
	return true, l.deleteRows(ctx, table.Name)
}

// HasValues implements udx.Prober.
func (l *Load) HasValues(ctx context.Context, table, column string) (bool, error) {
	query := "SELECT 1 FROM " + l.flavor.Dialect.QuoteTable(table)
	if column != "" {
		query += " WHERE " + sqldialect.Quote(column) + " <> ''"
	}
	rows, err := l.conn.Query(ctx, query+" LIMIT 1")
	if err != nil {
		return false, fmt.Errorf("cannot look into table %s: %w", table, err)
	}
	return len(rows) > 0, nil
}
