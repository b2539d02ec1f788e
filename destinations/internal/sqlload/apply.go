package sqlload

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Alterer is a Conn that can convert and drop columns.
type Alterer interface {
	// Obstacles names the views, keys and the like that prevent an alteration, or
	// that it would damage. It changes nothing.
	Obstacles(ctx context.Context, table *Table, a sqldialect.Alteration) ([]string, error)
}

// Rebuilder is an Alterer that has its own way to make an alteration, in a transaction.
type Rebuilder interface {
	Rebuild(ctx context.Context, table *Table, a sqldialect.Alteration) error
}

// Apply implements udx.Load.
func (l *Load) Apply(ctx context.Context, changes []udx.Change) error {
	if err := l.noteRevision(ctx); err != nil {
		return err
	}
	changes = numberParents(changes)
	converts := slices.ContainsFunc(changes, func(c udx.Change) bool { return len(c.Retype) > 0 || c.Move != nil })
	if err := l.exec(ctx, l.flavor.Begin); err != nil {
		return err
	}
	if err := l.holdRevision(ctx, converts); err != nil {
		return err
	}
	if err := l.checkChanges(ctx, changes); err != nil {
		return err
	}
	apply := l.applyInPlace
	if converts && l.flavor.ddlCommits() {
		apply = l.applyBySwap
	} else if converts {
		apply = l.applyAsRevision
	}
	if err := apply(ctx, changes); err != nil {
		return err
	}
	if l.mode == udx.Merge {
		// Made now, since in Vertica any later DDL would commit half a load.
		return l.createStages(ctx)
	}
	return nil
}

// numberParents sees that each row that a move takes values from has a RowID, even
// if someone else has added rows without one.
func numberParents(changes []udx.Change) (all []udx.Change) {
	numbered := map[string]bool{}
	for _, c := range changes {
		if c.Move != nil && !numbered[c.Move.From] {
			numbered[c.Move.From] = true
			all = append(all, udx.Change{Table: udx.Table{Name: c.Move.From}, NumberRows: true})
		}
		numbered[c.Table.Name] = numbered[c.Table.Name] || c.Create || c.NumberRows
		all = append(all, c)
	}
	return all
}

func alteration(c udx.Change) sqldialect.Alteration {
	return sqldialect.Alteration{Table: c.Table.Name, Nullable: c.Nullable, Retype: c.Retype}
}

// checkChanges finds out, before anything changes, whether the tables are still as
// they were described, and whether all their changes can be made.
func (l *Load) checkChanges(ctx context.Context, changes []udx.Change) error {
	var alterations []sqldialect.Alteration
	for _, c := range changes {
		planned := l.tables[c.Table.Name]
		now, err := l.describe(ctx, c.Table.Name)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(planned, now) {
			return fmt.Errorf("table %s: %w", c.Table.Name, udx.ErrConflict)
		}
		alterations = append(alterations, alteration(c))
		if c.Move != nil {
			alterations = append(alterations, sqldialect.Vacate(*c.Move))
		}
	}
	var refusals []string
	for _, a := range alterations {
		table := l.tables[a.Table]
		if table == nil || len(a.Retype)+len(a.Drop) == 0 {
			continue
		}
		obstacles, err := l.conn.Conn.(Alterer).Obstacles(ctx, table, a)
		if err != nil {
			return fmt.Errorf("table %s: %w", table.Name, err)
		}
		obstacles = append(obstacles, keyObstacles(table, a)...)
		if len(obstacles) > 0 {
			slices.Sort(obstacles)
			refusals = append(refusals, fmt.Sprintf("in table %s, %s, which is prevented by %s",
				table.Name, explainAlteration(a), strings.Join(slices.Compact(obstacles), " and ")))
		}
	}
	if len(refusals) > 0 {
		return fmt.Errorf("%s; nothing has changed: drop what is in the way, load again and then put it back, "+
			"or choose another --table", strings.Join(refusals, "; "))
	}
	return nil
}

// keyObstacles names the primary key, if one of its columns would go or hold arrays.
func keyObstacles(table *Table, a sqldialect.Alteration) []string {
	for _, name := range table.Key {
		if r := a.Retyping(name); slices.Contains(a.Drop, name) || r != nil && r.Wrap != nil {
			return []string{"the primary key"}
		}
	}
	return nil
}

func explainAlteration(a sqldialect.Alteration) string {
	var needs []string
	for _, r := range a.Retype {
		need := fmt.Sprintf("column %s must become %s", r.Column.Name, r.Column.Type)
		if r.Wrap != nil {
			need = fmt.Sprintf("column %s must hold arrays", r.Column.Name)
		}
		if r.Cause != "" {
			need += " (" + r.Cause + ")"
		}
		needs = append(needs, need)
	}
	for _, name := range a.Drop {
		needs = append(needs, fmt.Sprintf("column %s must move to a child table", name))
	}
	return strings.Join(needs, ", ")
}

func (l *Load) applyAsRevision(ctx context.Context, changes []udx.Change) error {
	if err := l.applyInPlace(ctx, changes); err != nil {
		return err
	}
	if err := l.needLedger(ctx); err != nil {
		return err
	}
	return l.writeRevision(ctx, revision{Number: l.revision.Number + 1})
}

func (l *Load) applyInPlace(ctx context.Context, changes []udx.Change) error {
	for _, c := range changes {
		if err := l.applyChange(ctx, c); err != nil {
			return fmt.Errorf("table %s: %w", c.Table.Name, err)
		}
	}
	return nil
}

func (l *Load) applyChange(ctx context.Context, c udx.Change) error {
	d, name := l.flavor.Dialect, c.Table.Name
	if err := l.exec(ctx, d.Extend(c)...); err != nil {
		return err
	}
	if err := l.refresh(ctx, name); err != nil {
		return err
	}
	if created := l.tables[name]; c.Create && created != nil {
		l.unindexed[created.Name] = true
	}
	if c.NumberRows {
		if err := l.exec(ctx, d.NumberRows(name)); err != nil {
			return err
		}
	}
	if err := l.alter(ctx, alteration(c)); err != nil || c.Move == nil {
		return err
	}
	if err := l.checkUnused(ctx, discarded(*c.Move)); err != nil {
		return err
	}
	if err := l.exec(ctx, d.Move(name, *c.Move)); err != nil {
		return err
	}
	return l.alter(ctx, sqldialect.Vacate(*c.Move))
}

func (l *Load) alter(ctx context.Context, a sqldialect.Alteration) error {
	if a.Empty() {
		return nil
	}
	if err := l.checkUnused(ctx, a); err != nil {
		return err
	}
	var err error
	if rebuilder, ok := l.conn.Conn.(Rebuilder); ok {
		err = l.conn.watch(func() error { return rebuilder.Rebuild(ctx, l.tables[a.Table], a) })
	} else {
		err = l.exec(ctx, l.flavor.Dialect.Alter(a)...)
	}
	if err != nil {
		return err
	}
	return l.refresh(ctx, a.Table)
}

// discarded lists the unused columns of a move, for checkUnused.
func discarded(m udx.Move) sqldialect.Alteration {
	a := sqldialect.Alteration{Table: m.From}
	for _, c := range m.Columns {
		a.Retype = append(a.Retype, udx.Retyping{Column: c.From, From: c.From.Type, Unused: c.Unused})
	}
	return a
}

// checkUnused looks at the columns that are said to hold nothing, whose values an
// alteration discards. Someone may have filled them since.
func (l *Load) checkUnused(ctx context.Context, a sqldialect.Alteration) error {
	d := l.flavor.Dialect
	for _, r := range a.Retype {
		if !r.Unused || l.tables[a.Table] == nil { // a table that only has a twin so far
			continue
		}
		filled := sqldialect.Quote(r.Column.Name) + " IS NOT NULL"
		if r.From.Kind == udx.Text {
			filled = sqldialect.Quote(r.Column.Name) + " <> ''"
		}
		rows, err := l.conn.Query(ctx, fmt.Sprintf("SELECT 1 FROM %s WHERE %s LIMIT 1", d.QuoteTable(a.Table), filled))
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return fmt.Errorf("column %s was empty, but now holds values: %w", r.Column.Name, udx.ErrConflict)
		}
	}
	return nil
}

// refresh describes a changed table again, under all the names that it has had.
func (l *Load) refresh(ctx context.Context, name string) error {
	now, err := l.describe(ctx, name)
	if now == nil {
		return err
	}
	for alias, was := range l.tables {
		if was != nil && was.Name == now.Name {
			l.tables[alias] = now
		}
	}
	return nil
}
