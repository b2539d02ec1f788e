package sqlload

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// twin is a table as it will be after a load's changes, and the queries for its rows.
type twin struct {
	// was is nil for a new table.
	was *Table
	// will has no Declared type in a column that is new or converted.
	will    Table
	sources []source
}

// source is a query on the tables as they are.
type source struct {
	columns []string
	// from is a table, or a query in brackets.
	from string
}

// planTwins works out the tables whose values the changes convert or move.
func (l *Load) planTwins(changes []udx.Change) (twins []*twin) {
	d, byName := l.flavor.Dialect, map[string]*twin{}
	find := func(table udx.Table) *twin {
		if byName[table.Name] == nil {
			byName[table.Name] = newTwin(d, l.tables[table.Name], table)
			twins = append(twins, byName[table.Name])
		}
		return byName[table.Name]
	}
	for _, c := range changes {
		if len(c.Retype) > 0 {
			find(c.Table).retype(d, alteration(c))
		}
		if c.Move != nil {
			parent := find(udx.Table{Name: c.Move.From})
			parent.moveTo(d, find(c.Table), *c.Move)
		}
	}
	return twins
}

func newTwin(d *sqldialect.Dialect, was *Table, created udx.Table) *twin {
	if was == nil {
		t := &twin{will: Table{Name: created.Name, Key: created.Key}}
		for _, c := range created.Columns {
			t.will.Columns = append(t.will.Columns, Column{Column: c})
		}
		return t
	}
	t := &twin{was: was, will: *was}
	t.will.Columns = slices.Clone(was.Columns)
	t.sources = []source{{sqldialect.Names(was.Plain().Columns), d.QuoteTable(was.Name)}}
	return t
}

func (t *twin) retype(d *sqldialect.Dialect, a sqldialect.Alteration) {
	for _, r := range a.Retype {
		c := t.will.Column(r.Column.Name)
		c.Type, c.Declared = r.Column.Type, ""
	}
	for i, s := range t.sources {
		t.sources[i].from = "(" + sqldialect.Select(s.columns, d.Converted(s.columns, a), s.from+" AS t") + ")"
	}
}

func (t *twin) moveTo(d *sqldialect.Dialect, child *twin, m udx.Move) {
	for _, s := range t.sources {
		part := m
		part.Columns = slices.DeleteFunc(slices.Clone(m.Columns), func(c udx.MovedColumn) bool {
			return !slices.Contains(s.columns, c.From.Name)
		})
		columns, query := d.MovedRows(s.from, part)
		child.sources = append(child.sources, source{columns, "(" + query + ")"})
	}
	moved := sqldialect.Vacate(m).Drop
	t.will.Columns = slices.DeleteFunc(t.will.Columns, func(c Column) bool { return slices.Contains(moved, c.Name) })
}

// keptTypes returns the SQL of each column's type that stays as it is.
func (t *twin) keptTypes() map[string]string {
	types := map[string]string{}
	for _, c := range t.will.Columns {
		if c.Declared != "" {
			types[c.Name] = c.Declared
		}
	}
	return types
}

// filled returns the columns of a source that the twin keeps.
func (t *twin) filled(s source) []string {
	return slices.DeleteFunc(slices.Clone(s.columns), func(name string) bool { return t.will.Column(name) == nil })
}

// makeRoom lengthens the twin's new text columns for the old values, whose spelling
// the planner has not seen.
func (l *Load) makeRoom(ctx context.Context, t *twin) error {
	for _, s := range t.sources {
		names := slices.DeleteFunc(t.filled(s), func(name string) bool {
			c := t.will.Column(name)
			return c.Declared != "" || c.Type.Kind != udx.Text
		})
		if len(names) == 0 {
			continue
		}
		lengths := spell(names, "COALESCE(MAX(OCTET_LENGTH(%s)), 0)", ", ")
		rows, err := l.conn.Query(ctx, fmt.Sprintf("SELECT %s FROM %s AS t", lengths, s.from))
		if err != nil {
			return err
		}
		for i, name := range names {
			longest, err := strconv.Atoi(rows[0][i])
			if err != nil {
				return err
			}
			c := t.will.Column(name)
			c.Type.Length = max(l.flavor.Dialect.Store(c.Type).Length, longest)
		}
	}
	return nil
}

// fillSQL spells the statements that put the twin's rows into a table.
func (t *twin) fillSQL(table string) (statements []string) {
	for _, s := range t.sources {
		columns := sqldialect.QuoteAll(t.filled(s))
		statements = append(statements, fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s AS t", table, columns, s.from))
	}
	return statements
}

// beside names a table in the same schema as the twin, and as the ledger if it is new.
func (l *Load) beside(t *twin, name string) string {
	schema, _ := l.flavor.Dialect.Split(t.will.Name)
	if t.was != nil {
		schema = t.was.Schema
	} else if schema == "" {
		schema, _ = l.flavor.Dialect.Split(l.ledger)
	}
	return l.flavor.Dialect.Join(schema, name)
}
