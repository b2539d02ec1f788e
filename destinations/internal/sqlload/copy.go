package sqlload

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Copy implements udx.Load.
func (l *Load) Copy(ctx context.Context, table udx.Table, mode udx.Mode, rows udx.Rows) (int64, error) {
	accepted, err := l.store(ctx, table, mode, rows)
	if err != nil {
		return 0, l.explainFailure(ctx, err)
	}
	return accepted, nil
}

func (l *Load) store(ctx context.Context, table udx.Table, mode udx.Mode, rows udx.Rows) (int64, error) {
	whole := l.tables[table.Name]
	if whole == nil {
		return 0, fmt.Errorf("table %s does not exist", table.Name)
	}
	into, err := choose(whole, table)
	if err != nil {
		return 0, err
	}
	l.noteFilled(into)
	if mode == udx.Merge {
		return l.merge(ctx, whole, into, table.Children, rows)
	}
	if parent := l.mergeAwaiting(whole); parent != nil {
		return parent.stageChild(ctx, whole, into, rows)
	}
	if mode == udx.Replace {
		if err := l.deleteRows(ctx, whole.Name); err != nil {
			return 0, err
		}
	}
	into, rows = withoutGenerated(into, rows)
	accepted, err := l.conn.Copy(ctx, into, rows)
	if err != nil {
		return 0, err
	}
	return accepted, l.indexLink(ctx, whole.Name)
}

// choose returns the part of a table that a load names.
func choose(whole *Table, loaded udx.Table) (Table, error) {
	part := Table{Name: whole.Name, Key: loaded.Key, Partial: loaded.Partial}
	for _, c := range loaded.Columns {
		found := whole.Column(c.Name)
		switch {
		case found == nil:
			return part, fmt.Errorf("table %s has no column %s", whole.Name, c.Name)
		case found.Lossy:
			return part, fmt.Errorf("column %s of table %s is of type %s, which would round values; "+
				"change its type, or leave it out with --columns", c.Name, whole.Name, found.Declared)
		case found.Unnamed:
			return part, fmt.Errorf("column %s of table %s is of a complex type, which COPY cannot fill from text; "+
				"leave it out with --columns", c.Name, whole.Name)
		}
		c.Name = found.Name
		part.Columns = append(part.Columns, Column{Column: c, Declared: found.Declared, Generated: found.Generated})
	}
	return part, nil
}

func (l *Load) noteFilled(into Table) {
	l.filled[into.Name] = into
	for _, c := range into.Columns {
		if c.Generated {
			l.log.Warn(
				fmt.Sprintf(
					"the database computes column %s of %s, so the input's values for it are not used",
					c.Name,
					into.Name,
				),
			)
		}
	}
}

// explainFailure finds out whether a failure to store rows is another load's doing, or a row's.
func (l *Load) explainFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil || !l.conn.Answered(err) || errors.Is(err, udx.ErrConflict) {
		return err
	}
	// The load is lost either way, and PostgreSQL answers no question until it has ended.
	l.conn.failure = err
	if l.conn.Conn.Rollback(ctx) == nil {
		expected := l.before
		if l.flavor.ddlCommits() {
			expected = l.tables
		}
		if changed := l.checkFilled(ctx, expected); errors.Is(changed, udx.ErrConflict) {
			return fmt.Errorf("%w (%v)", changed, err) //nolint:errorlint // no row is to blame
		}
	}
	return blameRow(err)
}

// checkFilled returns udx.ErrConflict if a column that got rows has been dropped, or given
// another type, since the rows were fitted to it. Reading the input may have taken hours.
func (l *Load) checkFilled(ctx context.Context, expected map[string]*Table) error {
	names, catalog := slices.Sorted(maps.Keys(l.filled)), l.connection.catalog
	if len(names) == 0 {
		return nil
	}
	if err := catalog.forgetChanged(ctx, l.conn.Conn, names); err != nil {
		return err
	}
	for _, name := range names {
		if _, unchanged := catalog.known(name); unchanged || expected[name] == nil {
			continue
		}
		now, err := catalog.describe(ctx, l.conn.Conn, name)
		if err != nil {
			return err
		}
		if now == nil || !keepsTypes(expected[name], now, l.filled[name].Columns) {
			return fmt.Errorf("table %s: %w", name, udx.ErrConflict)
		}
	}
	return nil
}

func keepsTypes(was, now *Table, columns []Column) bool {
	for _, c := range columns {
		old, current := was.Column(c.Name), now.Column(c.Name)
		if old != nil && (current == nil || current.Type.Kind != old.Type.Kind || current.Type.Bits != old.Type.Bits) {
			return false
		}
	}
	return true
}

// indexLink indexes the link to its parent of a table that this load has created. That is
// faster after the first rows than before them.
func (l *Load) indexLink(ctx context.Context, name string) error {
	if !l.unindexed[name] {
		return nil
	}
	delete(l.unindexed, name)
	table := l.tables[name]
	sql := l.flavor.Dialect.LinkIndex(table.Plain())
	if sql != "" && l.flavor.IndexLink != nil {
		var err error
		if sql, err = l.flavor.IndexLink(ctx, l.conn, table.Name); err != nil {
			return err
		}
	}
	if err := l.exec(ctx, sql); err != nil {
		return fmt.Errorf("cannot index %s: %w", table.Name, err)
	}
	return nil
}
