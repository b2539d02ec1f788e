package sqlload

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// createStages gives each table a temporary twin with no constraints.
func (l *Load) createStages(ctx context.Context) error {
	for _, t := range l.tables {
		if t == nil || l.stages[t.Name] != "" {
			continue
		}
		columns := []string{Order + " " + l.flavor.OrderType}
		for _, c := range t.Columns {
			columns = append(columns, sqldialect.Quote(c.Name)+" "+c.Declared)
		}
		stage := fmt.Sprint("rowchute_stage_", len(l.stages)+1)
		if err := l.exec(ctx, fmt.Sprintf(l.flavor.Stage, stage, strings.Join(columns, ", "))); err != nil {
			return fmt.Errorf("cannot create a temporary table to merge into %s: %w", t.Name, err)
		}
		l.stages[t.Name] = stage
	}
	return nil
}

func (l *Load) merge(ctx context.Context, whole *Table, loaded Table, rows udx.Rows) (int64, error) {
	stage := l.stages[whole.Name]
	if stage == "" {
		return 0, fmt.Errorf("table %s cannot be merged in a load that began in %s mode", whole.Name, l.mode)
	}
	n, err := l.conn.Copy(ctx, Table{Name: stage, Columns: loaded.Columns, Stage: true}, rows)
	if err != nil || n == 0 {
		return 0, err
	}
	var key []string
	for _, name := range loaded.Key {
		if c := loaded.Column(name); c != nil {
			key = append(key, c.Name)
		}
	}
	if len(key) == 0 || len(key) < len(loaded.Key) {
		return 0, udx.Usagef("a merge into %s needs --key, naming columns that the input has", whole.Name)
	}
	if err := l.exec(ctx, l.mergeSQL(whole, loaded, key, stage)...); err != nil {
		return 0, fmt.Errorf("cannot merge into %s: %w", whole.Name, err)
	}
	dropped, err := l.countDropped(ctx, whole.Name, key, stage)
	if err != nil {
		return 0, fmt.Errorf("cannot count the rows merged into %s: %w", whole.Name, err)
	}
	return n - dropped, nil
}

// countDropped counts the merged keys that the table lacks.
func (l *Load) countDropped(ctx context.Context, table string, key []string, stage string) (int64, error) {
	if l.flavor.Drops == nil {
		return 0, nil
	}
	if rules, err := l.conn.Query(ctx, l.flavor.Drops(table)); len(rules) == 0 {
		return 0, err
	}
	rows, err := l.conn.Query(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s AS s LEFT JOIN %s AS t ON %s WHERE t.%s IS NULL",
		stage, l.flavor.Dialect.QuoteTable(table), spell(key, "t.%[1]s = s.%[1]s", " AND "), sqldialect.Quote(key[0])))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(rows[0][0], 10, 64)
}

// mergeSQL needs no unique index. It updates rows in place, since to delete and
// insert them would set off cascades and change generated ids.
func (l *Load) mergeSQL(whole *Table, loaded Table, key []string, stage string) []string {
	table, keys := l.flavor.Dialect.QuoteTable(whole.Name), sqldialect.QuoteAll(key)
	columns := sqldialect.Names(loaded.Plain().Columns)
	sameKey := spell(key, "t.%[1]s = s.%[1]s", " AND ")
	isKey, isLoaded := set(key), set(columns)
	var assignments []string
	for _, c := range whole.Columns {
		name := sqldialect.Quote(c.Name)
		switch {
		case isKey[c.Name]:
		case isLoaded[c.Name]:
			assignments = append(assignments, name+" = s."+name)
		case !c.Default && !c.NotNull && !loaded.Partial:
			assignments = append(assignments, name+" = NULL")
		}
	}

	var analyze, update string
	if l.flavor.Analyze != "" {
		analyze = fmt.Sprintf(l.flavor.Analyze, stage, keys)
	}
	keepLast := fmt.Sprintf("DELETE FROM %[1]s WHERE %[2]s IN (SELECT s.%[2]s FROM %[1]s AS s JOIN (SELECT %[3]s, MAX(%[2]s) AS %[2]s "+
		"FROM %[1]s GROUP BY %[3]s HAVING COUNT(*) > 1) AS t ON %[4]s WHERE s.%[2]s < t.%[2]s)", stage, Order, keys, sameKey)
	// A key that earlier appends have doubled ends up with one row.
	dropDoubled := fmt.Sprintf("DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[3]s FROM %[1]s AS t JOIN %[4]s AS s ON %[5]s "+
		"GROUP BY %[3]s HAVING COUNT(*) > 1)", table, keys, spell(key, "t.%s", ", "), stage, sameKey)
	if len(assignments) > 0 {
		update = fmt.Sprintf("UPDATE %s AS t SET %s FROM %s AS s WHERE %s", table, strings.Join(assignments, ", "), stage, sameKey)
	}
	insert := fmt.Sprintf("INSERT INTO %[1]s (%[2]s) %[3]s SELECT %[4]s FROM %[5]s AS s LEFT JOIN %[1]s AS t ON %[6]s WHERE t.%[7]s IS NULL ORDER BY s.%[8]s",
		table, sqldialect.QuoteAll(columns), l.flavor.Override, spell(columns, "s.%s", ", "), stage, sameKey, sqldialect.Quote(key[0]), Order)
	return []string{analyze, keepLast, l.lock(whole.Name), dropDoubled, update, insert}
}

// spell quotes each name, formats it, and joins them.
func spell(names []string, format, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf(format, sqldialect.Quote(name))
	}
	return strings.Join(parts, separator)
}

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
