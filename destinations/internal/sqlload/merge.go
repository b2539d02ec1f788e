package sqlload

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// merge is the merge of one table's rows. It needs no unique index. It updates rows in
// place, since to delete and insert them would set off cascades and change generated ids.
//
// In its SQL, t is the table, s its stage and m the stage's matches.
type merge struct {
	*Load
	whole  *Table
	loaded Table
	key    []string
	stage  *stage
	// children are the tables below this one that exist.
	children []*child

	counts udx.MergeCounts
	// oldRows is how many rows had a staged key, and unlinked how many of them have no udx.RowID.
	oldRows, unlinked int64
}

func (l *Load) merge(
	ctx context.Context,
	whole *Table,
	loaded Table,
	children []udx.Table,
	rows udx.Rows,
) (int64, error) {
	m := &merge{Load: l, whole: whole, loaded: loaded}
	for _, name := range loaded.Key {
		if c := loaded.Column(name); c != nil {
			m.key = append(m.key, c.Name)
		}
	}
	var err error
	if m.stage, err = l.needStage(ctx, whole, m.key, true); err != nil {
		return 0, err
	}
	if len(m.key) == 0 || len(m.key) < len(loaded.Key) {
		// A day with no rows has no columns either.
		return 0, rows.Each(ctx, func(b *udx.Batch) error {
			if len(b.Rows) == 0 {
				return nil
			}
			return udx.Usagef("a merge into %s needs --key, naming columns that the input has", whole.Name)
		})
	}
	staged, err := l.fill(ctx, m.stage, loaded, m.key, rows)
	if err != nil || staged == 0 {
		return 0, err
	}
	if err := m.run(ctx, staged, children); err != nil {
		return 0, fmt.Errorf("cannot merge into %s: %w", whole.Name, err)
	}
	dropped, err := m.countDropped(ctx)
	if err != nil {
		return 0, fmt.Errorf("cannot count the rows merged into %s: %w", whole.Name, err)
	}
	l.merges[whole.Name] = m
	return staged - dropped, l.indexLink(ctx, whole.Name)
}

// FinishMerge implements udx.Merger.
func (l *Load) FinishMerge(ctx context.Context, table udx.Table) (udx.MergeCounts, error) {
	whole := l.tables[table.Name]
	if whole == nil || l.merges[whole.Name] == nil { // it got no rows
		return udx.MergeCounts{}, nil
	}
	m := l.merges[whole.Name]
	delete(l.merges, whole.Name)
	if err := m.insertChildren(ctx, m.children); err != nil {
		return udx.MergeCounts{}, l.explainFailure(ctx, err)
	}
	return m.counts, nil
}

func (m *merge) run(ctx context.Context, staged int64, children []udx.Table) error {
	if err := m.exec(ctx, m.keepLastSQL(), m.lock(m.whole.Name)); err != nil {
		return err
	}
	kept, err := m.count(ctx, "SELECT COUNT(*) FROM "+m.stage.name)
	if err != nil {
		return err
	}
	if m.children, err = m.findChildren(ctx, nil, children); err != nil {
		return err
	}
	if err := m.match(ctx); err != nil {
		return err
	}
	m.counts.Collapsed, m.counts.Added = staged-kept[0], kept[0]-m.counts.Updated
	if m.counts.Updated > 0 {
		if err := m.replaceOldRows(ctx); err != nil {
			return err
		}
	}
	if m.counts.Added == 0 {
		return nil
	}
	return m.exec(ctx, m.insertSQL())
}

// keepLastSQL leaves the stage with the last row of each key.
func (m *merge) keepLastSQL() string {
	return fmt.Sprintf("DELETE FROM %[1]s WHERE %[2]s IN (SELECT s.%[2]s FROM %[1]s AS s "+
		"JOIN (SELECT %[3]s, MAX(%[2]s) AS %[2]s FROM %[1]s GROUP BY %[3]s HAVING COUNT(*) > 1) AS t ON %[4]s "+
		"WHERE s.%[2]s < t.%[2]s)", m.stage.name, m.stage.order, sqldialect.QuoteAll(m.key), m.sameKey())
}

// match looks for the staged keys in the table. All that follows works from its result,
// so only an UPDATE has to join the table again.
func (m *merge) match(ctx context.Context) error {
	columns, values, linked := "staged", "s."+m.stage.order, "COUNT(*)"
	if len(m.children) > 0 {
		columns, values, linked = columns+", old_id", values+", t."+udx.RowID, "COUNT(old_id)"
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", m.stage.matches, columns, values, m.joined())
	if err := m.exec(ctx, insert); err != nil {
		return err
	}
	counts, err := m.count(
		ctx,
		fmt.Sprintf("SELECT COUNT(*), COUNT(DISTINCT staged), %s FROM %s", linked, m.stage.matches),
	)
	if err != nil {
		return err
	}
	m.oldRows, m.counts.Updated, m.unlinked = counts[0], counts[1], counts[0]-counts[2]
	return nil
}

func (m *merge) replaceOldRows(ctx context.Context) error {
	if err := m.analyze(ctx, m.stage.matches, []string{"staged"}); err != nil {
		return err
	}
	if err := m.deleteDescendants(ctx, m.children, "SELECT old_id FROM "+m.stage.matches); err != nil {
		return err
	}
	if m.oldRows > m.counts.Updated {
		if err := m.keepOneOldRow(ctx); err != nil {
			return err
		}
	}
	return m.exec(ctx, m.updateSQL())
}

// updateSQL is empty if the key is all that the table has.
func (m *merge) updateSQL() string {
	var assignments, differences []string
	spares := m.flavor.SparesRows
	for _, c := range m.whole.Columns {
		value := m.newValue(c)
		if value == "" {
			continue
		}
		name := sqldialect.Quote(c.Name)
		assignments = append(assignments, name+" = "+value)
		if value == "NULL" {
			differences = append(differences, "t."+name+" IS NOT NULL")
			continue
		}
		differences = append(
			differences,
			fmt.Sprintf("t.%s <> %s OR (t.%[1]s IS NULL) <> (%[2]s IS NULL)", name, value),
		)
		// Two such values may be equal and yet not the same, or have no equality at all.
		spares = spares && c.Type.Kind != udx.TimeTZ && c.Type.Kind != udx.Other
	}
	if len(assignments) == 0 {
		return ""
	}
	sql := fmt.Sprintf(
		"UPDATE %s AS t SET %s FROM %s AS s WHERE %s",
		m.table(),
		strings.Join(assignments, ", "),
		m.stage.name,
		m.sameKey(),
	)
	if spares && len(differences) <= mostCompared {
		sql += " AND (" + strings.Join(differences, " OR ") + ")"
	}
	return sql
}

// mostCompared keeps the comparison of a row within the depth that an expression may have.
const mostCompared = 400

// newValue is the SQL of what an old row gets in a column, or empty if it keeps its value.
func (m *merge) newValue(c Column) string {
	name := sqldialect.Quote(c.Name)
	loaded := slices.ContainsFunc(m.loaded.Columns, func(other Column) bool { return other.Name == c.Name })
	switch {
	case c.Generated, c.Unnamed:
		return ""
	case slices.Contains(m.key, c.Name) && c.Collation == "": // under a collation, A may replace a
		return ""
	case len(m.children) > 0 && strings.EqualFold(c.Name, udx.RowID):
		// A row keeps its id, to which users' own tables may refer.
		if loaded && m.unlinked > 0 {
			return fmt.Sprintf("COALESCE(t.%[1]s, s.%[1]s)", name)
		}
		return ""
	case loaded:
		return "s." + name
	case c.Default, c.NotNull, m.loaded.Partial:
		return ""
	}
	return "NULL"
}

func (m *merge) insertSQL() string {
	columns, from := storable(m.loaded.Columns), m.stage.name+" AS s"
	if m.counts.Updated > 0 {
		from += fmt.Sprintf(
			" LEFT JOIN %s AS m ON m.staged = s.%s WHERE m.staged IS NULL",
			m.stage.matches,
			m.stage.order,
		)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) %s SELECT %s FROM %s ORDER BY s.%s",
		m.table(), sqldialect.QuoteAll(columns), m.flavor.Override, spell(columns, "s.%s", ", "), from, m.stage.order)
}

// countDropped counts the merged keys that the table lacks.
func (m *merge) countDropped(ctx context.Context) (int64, error) {
	if m.flavor.Drops == nil || m.counts.Added == 0 {
		return 0, nil
	}
	if rules, err := m.conn.Query(ctx, m.flavor.Drops(m.whole.Name)); len(rules) == 0 {
		return 0, err
	}
	dropped, err := m.count(ctx, fmt.Sprintf("SELECT COUNT(*) FROM %s AS s LEFT JOIN %s AS t ON %s WHERE t.%s IS NULL",
		m.stage.name, m.table(), m.sameKey(), sqldialect.Quote(m.key[0])))
	if err != nil {
		return 0, err
	}
	return dropped[0], nil
}

func (m *merge) table() string   { return m.flavor.Dialect.QuoteTable(m.whole.Name) }
func (m *merge) sameKey() string { return spell(m.key, "t.%[1]s = s.%[1]s", " AND ") }

// joined pairs each old row with the staged row that has its key.
func (m *merge) joined() string {
	return fmt.Sprintf("%s AS t JOIN %s AS s ON %s", m.table(), m.stage.name, m.sameKey())
}

// count runs a query whose one row holds whole numbers.
func (m *merge) count(ctx context.Context, sql string) ([]int64, error) {
	rows, err := m.conn.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(rows[0]))
	for i, text := range rows[0] {
		if counts[i], err = strconv.ParseInt(text, 10, 64); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// storable names the columns that an INSERT may fill.
func storable(columns []Column) (names []string) {
	for _, c := range columns {
		if !c.Generated && !c.Identity {
			names = append(names, c.Name)
		}
	}
	return names
}

// spell quotes each name, formats it, and joins them.
func spell(names []string, format, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf(format, sqldialect.Quote(name))
	}
	return strings.Join(parts, separator)
}
