package sqlload

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Where DDL commits, values are converted and moved by a swap:
//
//  1. Each table that changes gets an empty twin, under a name of its own.
//  2. One transaction fills the twins and writes the swap into the ledger. From
//     then on, no load that was planned earlier can commit.
//  3. One statement renames all the tables, so readers see all the changes or none.
//  4. The lineage is written, and the old tables are dropped.
//
// A load that finds a swap in the ledger settles it. It first drops a twin, which
// keeps step 3 from happening later. Then it does step 4 if step 3 has happened.

// Swapper is an Alterer whose DDL commits.
type Swapper interface {
	// Twin spells a new table with the columns of will, and all else that was has.
	// Types has the SQL of each column's type that stays as it is.
	Twin(ctx context.Context, was *Table, will udx.Table, types map[string]string) ([]string, error)
	// Named lists the tables in a schema whose names start with the prefix.
	Named(ctx context.Context, schema, prefix string) ([]string, error)
}

// swap is the ledger's note of a change.
type swap struct {
	// Twins are the new tables, under the names that they have before the renaming.
	Twins []string `json:"twins"`
	// Retired are the old tables, under the names that they have after it.
	Retired []retired `json:"retired"`
	// Lineage is what the ledger must say of the new tables.
	Lineage []udx.LedgerChange `json:"lineage,omitempty"`
}

type retired struct {
	Name string `json:"name"`
	// Rows is how many it had when they were copied.
	Rows string `json:"rows"`
}

func (l *Load) applyBySwap(ctx context.Context, changes []udx.Change) error {
	harmless := harmlessParts(changes)
	lineage, err := l.withholdLineage(ctx, harmless)
	if err != nil {
		return err
	}
	if err := l.applyInPlace(ctx, harmless); err != nil {
		return err
	}
	twins := l.planTwins(changes)
	s, err := l.createTwins(ctx, twins)
	s.Lineage = lineage
	if err == nil {
		err = l.fillTwins(ctx, changes, twins, s)
	}
	if err != nil {
		if l.conn.Rollback(ctx) == nil {
			_ = l.exec(ctx, l.dropSQL(s.Twins...)...) // or else the next swap will
		}
		return fmt.Errorf("cannot copy the rows of %s into their new columns: %w", l.main, err)
	}
	if err := l.commitLedger(ctx); err != nil {
		return err
	}
	l.revision.Number++
	begun := revision{Number: l.revision.Number, Swap: s}
	if err := l.exec(ctx, l.renameSQL(twins, s)); err != nil {
		if l.isGone(ctx, s.Twins[0]) {
			err = udx.ErrConflict // another load has taken this one for dead, and settled its swap
		}
		_ = l.settle(ctx, begun) // or else the next load will
		return fmt.Errorf("cannot replace %s by its copy: %w", l.main, err)
	}
	if err := l.settle(ctx, begun); err != nil {
		return fmt.Errorf("cannot finish the change of %s, as the next load will: %w", l.main, err)
	}
	for _, t := range twins {
		if err := l.refresh(ctx, t.will.Name); err != nil {
			return err
		}
	}
	return nil
}

// harmlessParts returns what may stay if a swap does not happen. A child table may
// not appear before its earlier values are in it.
func harmlessParts(changes []udx.Change) (parts []udx.Change) {
	for _, c := range changes {
		if !c.Create || c.Move == nil {
			c.NumberRows, c.Retype, c.Move = false, nil, nil
			parts = append(parts, c)
		}
	}
	return parts
}

// withholdLineage takes back the lineage that was written before Apply, which must not
// be seen before the swap, and returns it. The entries of harmless changes stay.
func (l *Load) withholdLineage(ctx context.Context, harmless []udx.Change) ([]udx.LedgerChange, error) {
	if err := l.conn.Rollback(ctx); err != nil {
		return nil, err
	}
	if err := l.CreateLedger(ctx); err != nil {
		return nil, err
	}
	if err := l.LockLedger(ctx); err != nil {
		return nil, err
	}
	if err := l.checkRevision(ctx); err != nil {
		return nil, err
	}
	isHarmless := func(key string) bool {
		suffix, column, _ := strings.Cut(key, ".")
		return slices.ContainsFunc(harmless, func(c udx.Change) bool {
			return udx.SameName(l.suffix(c.Table.Name), suffix) && (c.Create || slices.Contains(sqldialect.Names(c.Add), column))
		})
	}
	for _, change := range l.lineage {
		early := udx.LedgerChange{Scope: change.Scope, Put: maps.Clone(change.Put)}
		maps.DeleteFunc(early.Put, func(key, _ string) bool { return !isHarmless(key) })
		if err := l.WriteLedger(ctx, early); err != nil {
			return nil, err
		}
	}
	return l.lineage, l.commitLedger(ctx)
}

// suffix returns what follows the main table's name in a table's.
func (l *Load) suffix(name string) string {
	_, table := l.flavor.Dialect.Split(name)
	_, main := l.flavor.Dialect.Split(l.main)
	if main == "" || len(table) < len(main) || !udx.SameName(table[:len(main)], main) {
		return "_" + table
	}
	return table[len(main):]
}

// twinPrefix starts the names of the twins of a job's tables. After it come the
// number of the revision that they are for, and a part that is theirs alone.
func (l *Load) twinPrefix() string { return "rowchute_new_" + ledgerID(l.revisionScope())[:8] + "_" }

func (l *Load) createTwins(ctx context.Context, twins []*twin) (*swap, error) {
	s, token := new(swap), strings.ToLower(rand.Text()[:10])
	for i, t := range twins {
		if err := l.makeRoom(ctx, t); err != nil {
			return s, err
		}
		will := t.will
		will.Name = l.beside(t, fmt.Sprintf("%s%d_%s_%d", l.twinPrefix(), l.revision.Number+1, token, i+1))
		plain := will.Plain()
		plain.Suffix = l.suffix(t.will.Name)
		statements := l.flavor.Dialect.DDL(udx.Change{Table: plain, Create: true})
		if t.was != nil {
			var err error
			if statements, err = l.conn.Conn.(Swapper).Twin(ctx, t.was, plain, t.keptTypes()); err != nil {
				return s, err
			}
			s.Retired = append(s.Retired, retired{Name: l.beside(t, fmt.Sprintf("rowchute_old_%s_%d", token, i+1))})
		}
		s.Twins = append(s.Twins, will.Name)
		if err := l.exec(ctx, statements...); err != nil {
			return s, err
		}
	}
	return s, nil
}

// fillTwins is step 2, but for its commit.
func (l *Load) fillTwins(ctx context.Context, changes []udx.Change, twins []*twin, s *swap) error {
	d := l.flavor.Dialect
	for i, was := range replaced(twins) {
		if err := l.exec(ctx, l.lock(was.Name)); err != nil {
			return err
		}
		// A column that another load has added since would be lost with the old table.
		now, err := l.conn.Describe(ctx, was.Name)
		if err != nil {
			return err
		}
		if now == nil || !slices.EqualFunc(now.Columns, was.Columns, sameColumn) {
			return udx.ErrConflict
		}
		if s.Retired[i].Rows, err = l.countRows(ctx, was.Name); err != nil {
			return err
		}
	}
	for _, c := range changes {
		if err := l.checkUnused(ctx, alteration(c)); err != nil {
			return err
		}
		if c.Move != nil {
			if err := l.checkUnused(ctx, discarded(*c.Move)); err != nil {
				return err
			}
		}
		if c.NumberRows && l.tables[c.Table.Name] != nil {
			if err := l.exec(ctx, d.NumberRows(c.Table.Name)); err != nil {
				return err
			}
		}
	}
	for i, t := range twins {
		if err := l.exec(ctx, t.fillSQL(d.QuoteTable(s.Twins[i]))...); err != nil {
			return err
		}
	}
	if err := l.LockLedger(ctx); err != nil {
		return err
	}
	if err := l.checkRevision(ctx); err != nil {
		return err
	}
	return l.writeRevision(ctx, revision{Number: l.revision.Number + 1, Swap: s})
}

func sameColumn(a, b Column) bool { return a.Name == b.Name && a.Declared == b.Declared }

// replaced returns the existing tables that have twins.
func replaced(twins []*twin) (tables []*Table) {
	for _, t := range twins {
		if t.was != nil {
			tables = append(tables, t.was)
		}
	}
	return tables
}

func (l *Load) countRows(ctx context.Context, table string) (string, error) {
	rows, err := l.conn.Query(ctx, "SELECT COUNT(*) FROM "+l.flavor.Dialect.QuoteTable(table))
	if err != nil {
		return "", err
	}
	return rows[0][0], nil
}

// renameSQL is step 3.
func (l *Load) renameSQL(twins []*twin, s *swap) string {
	d := l.flavor.Dialect
	var from, to []string
	rename := func(table, name string) {
		_, bare := d.Split(name)
		from, to = append(from, d.QuoteTable(table)), append(to, bare)
	}
	for i, was := range replaced(twins) {
		rename(was.Name, s.Retired[i].Name)
	}
	for i, t := range twins {
		rename(s.Twins[i], t.will.Name)
	}
	return fmt.Sprintf("ALTER TABLE %s RENAME TO %s", strings.Join(from, ", "), sqldialect.QuoteAll(to))
}

func (l *Load) dropSQL(tables ...string) (statements []string) {
	for _, table := range tables {
		statements = append(statements, "DROP TABLE IF EXISTS "+l.flavor.Dialect.QuoteTable(table)+" CASCADE")
	}
	return statements
}
