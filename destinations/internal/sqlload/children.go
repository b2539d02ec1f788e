package sqlload

import (
	"context"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// child is a table below a merged one.
//
// Its new rows wait in a stage until the merge is finished. They point to the ids that their
// records got today, while an updated row keeps its old id and a collapsed one is never stored.
// Copied as they are, they would break a foreign key from the child to its parent.
type child struct {
	// untouched is as in udx.Table.
	untouched bool
	whole     *Table
	// parent is nil for a child of the merged table itself.
	parent   *child
	children []*child
	// stage is nil unless rows wait in it, in the loaded columns.
	stage  *stage
	loaded Table
}

// findChildren leaves out the tables that have been dropped.
func (m *merge) findChildren(ctx context.Context, parent *child, tables []udx.Table) (found []*child, err error) {
	for _, t := range tables {
		whole, err := m.lookUp(ctx, t.Name)
		if whole == nil && err == nil { // the load that this one waited for may have made it
			whole, err = m.describe(ctx, t.Name)
		}
		if err != nil {
			return nil, err
		}
		if whole == nil {
			continue
		}
		c := &child{whole: whole, parent: parent}
		c.untouched = t.Untouched
		if c.children, err = m.findChildren(ctx, c, t.Children); err != nil {
			return nil, err
		}
		found = append(found, c)
	}
	return found, nil
}

// deleteDescendants deletes all below the rows whose ids a query selects. The deepest go
// first, while their parents can still be found.
func (m *merge) deleteDescendants(ctx context.Context, children []*child, parentIDs string) error {
	for _, c := range children {
		if c.untouched {
			continue
		}
		doomed := fmt.Sprintf(
			"FROM %s WHERE %s IN (%s)",
			m.flavor.Dialect.QuoteTable(c.whole.Name),
			udx.ParentRowID,
			parentIDs,
		)
		if err := m.deleteDescendants(ctx, c.children, "SELECT "+udx.RowID+" "+doomed); err != nil {
			return err
		}
		if err := m.exec(ctx, "DELETE "+doomed); err != nil {
			return fmt.Errorf("cannot delete the old rows of %s: %w", c.whole.Name, err)
		}
	}
	return nil
}

// mergeAwaiting returns the merge that a table's new rows must wait for, if any. Where every
// record was added, the ids that the rows point to are all stored.
func (l *Load) mergeAwaiting(table *Table) *merge {
	for _, m := range l.merges {
		if m.counts.Updated+m.counts.Collapsed > 0 && findChild(m.children, table.Name) != nil {
			return m
		}
	}
	return nil
}

func findChild(children []*child, name string) *child {
	for _, c := range children {
		if c.whole.Name == name {
			return c
		}
		if found := findChild(c.children, name); found != nil {
			return found
		}
	}
	return nil
}

func (m *merge) stageChild(ctx context.Context, whole *Table, loaded Table, rows udx.Rows) (int64, error) {
	link := []string{udx.ParentRowID}
	s, err := m.needStage(ctx, whole, link, false)
	if err != nil {
		return 0, err
	}
	staged, err := m.fill(ctx, s, loaded, link, rows)
	if staged > 0 {
		c := findChild(m.children, whole.Name)
		c.stage, c.loaded = s, loaded
	}
	return staged, err
}

// insertChildren stores the staged rows, parents first.
func (m *merge) insertChildren(ctx context.Context, children []*child) error {
	for _, c := range children {
		if c.stage != nil {
			insert, err := m.insertChildSQL(c)
			if err == nil {
				err = m.exec(ctx, insert)
			}
			if err != nil {
				return fmt.Errorf("cannot load %s: %w", c.whole.Name, err)
			}
		}
		if err := m.insertChildren(ctx, c.children); err != nil {
			return err
		}
	}
	return nil
}

// insertChildSQL takes the staged rows that lead, from parent to parent, to a record that is
// still in the merged table's stage. The child's own stage is c0, its parent's c1, and so on.
func (m *merge) insertChildSQL(c *child) (string, error) {
	from, top := c.stage.name+" AS c0", 0
	for above := c.parent; above != nil; above = above.parent {
		if above.stage == nil {
			return "", fmt.Errorf("its parent %s got no rows", above.whole.Name)
		}
		from += fmt.Sprintf(
			" JOIN %s AS c%d ON c%[2]d.%s = c%d.%s",
			above.stage.name,
			top+1,
			udx.RowID,
			top,
			udx.ParentRowID,
		)
		top++
	}
	from += fmt.Sprintf(" JOIN %s AS s ON s.%s = c%d.%s", m.stage.name, udx.RowID, top, udx.ParentRowID)

	columns := storable(c.loaded.Columns)
	values := make([]string, len(columns))
	for i, name := range columns {
		values[i] = "c0." + sqldialect.Quote(name)
		if c.parent == nil && strings.EqualFold(name, udx.ParentRowID) {
			values[i] = fmt.Sprintf("COALESCE(m.old_id, %s)", values[i])
			from += fmt.Sprintf(" LEFT JOIN %s AS m ON m.staged = s.%s", m.stage.matches, m.stage.order)
		}
	}
	return fmt.Sprintf(
		"INSERT INTO %s (%s) %s SELECT %s FROM %s ORDER BY c0.%s",
		m.flavor.Dialect.QuoteTable(c.whole.Name),
		sqldialect.QuoteAll(columns),
		m.flavor.Override,
		strings.Join(values, ", "),
		from,
		c.stage.order,
	), nil
}
