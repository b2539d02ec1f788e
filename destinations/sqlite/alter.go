package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	lib "modernc.org/sqlite/lib"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
)

// Names that exist only inside a change.
const (
	oldTable    = "rowchute_old"
	probeColumn = "rowchute_probe"
)

// Obstacles implements sqlload.Alterer. Views, indexes and triggers take a column of
// any type, so only one that goes can break them. To find its users, it is renamed
// for a moment: SQLite then rewrites exactly the SQL that refers to it.
func (c *conn) Obstacles(ctx context.Context, table *sqlload.Table, a sqldialect.Alteration) ([]string, error) {
	if len(a.Drop) == 0 {
		return nil, nil
	}
	if _, err := c.Query(ctx, "SAVEPOINT probe"); err != nil {
		return nil, err
	}
	names, err := c.users(ctx, table, a.Drop)
	var refusal *dbError
	if errors.As(err, &refusal) && refusal.code == lib.SQLITE_ERROR { // it names a view or trigger that the renaming broke
		names, err = []string{"an " + strings.TrimPrefix(refusal.message, c.path+": ")}, nil
	}
	return names, cmp.Or(err, c.runAll(ctx, "ROLLBACK TO probe", "RELEASE probe"))
}

func (c *conn) users(ctx context.Context, table *sqlload.Table, columns []string) (names []string, _ error) {
	for i, column := range columns {
		if table.Column(column) == nil {
			continue
		}
		rename := fmt.Sprintf("ALTER TABLE main.%s RENAME COLUMN %s TO %s_%d",
			sqldialect.Quote(table.Name), sqldialect.Quote(column), probeColumn, i)
		if _, err := c.Query(ctx, rename); err != nil {
			return nil, err
		}
	}
	objects, err := c.Query(ctx, "SELECT type, name, sql FROM main.sqlite_schema WHERE instr(sql, '"+probeColumn+"')")
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		kind, name, sql := object[0], object[1], object[2]
		switch {
		case kind != "table":
			names = append(names, kind+" "+name)
		case name != table.Name:
			names = append(names, "a foreign key of table "+name)
		default:
			names = append(names, definition(sql).constraintsOn(probeColumn)...)
		}
	}
	queries, err := c.Query(ctx, "SELECT type, name, sql FROM main.sqlite_schema WHERE type IN ('view', 'trigger')")
	return append(names, starUsers(queries, table.Name, columns)...), err
}

// starUsers finds the views and triggers that get columns of a table by way of a *, which a
// renaming passes over. They break if they name such a column, or count on the number of them.
func starUsers(objects [][]string, table string, columns []string) (names []string) {
	carriers := []string{table} // it, and the views that have all its columns
	for i := 0; i < len(carriers); i++ {
		for _, object := range objects {
			kind, name, sql := object[0], object[1], definition(object[2])
			if !sql.mentions(carriers[i]) {
				continue
			}
			star := sql.selectsAll()
			if star && kind == "view" && !slices.Contains(carriers, name) {
				carriers = append(carriers, name)
			}
			if (star || i > 0) && sql.mentions(columns...) || star && sql.countsColumns() {
				names = append(names, kind+" "+name)
			}
		}
	}
	return names
}

// Rebuild implements sqlload.Rebuilder, by SQLite's own recipe: a new table gets the
// rows, the name, the indexes and the triggers of the old one.
func (c *conn) Rebuild(ctx context.Context, table *sqlload.Table, a sqldialect.Alteration) error {
	d := sqldialect.SQLite
	name, literal := sqldialect.Quote(table.Name), d.Literal(table.Name)
	objects, err := c.Query(ctx, "SELECT sql FROM main.sqlite_schema WHERE sql IS NOT NULL AND tbl_name = "+literal+
		" COLLATE NOCASE ORDER BY type <> 'table', rowid")
	if err != nil {
		return err
	}
	create, err := definition(objects[0][0]).altered(a)
	if err != nil {
		return err
	}
	// In legacy mode a renaming leaves views and foreign keys to refer to the name.
	err = c.runAll(ctx, "PRAGMA legacy_alter_table = ON", "ALTER TABLE main."+name+" RENAME TO "+oldTable,
		"PRAGMA legacy_alter_table = OFF", string(create))
	if err != nil {
		return err
	}
	columns, err := c.storedColumns(ctx, literal)
	if err != nil {
		return err
	}
	steps := []string{fmt.Sprintf("INSERT INTO main.%s (%s) SELECT %s FROM %s AS t",
		name, sqldialect.QuoteAll(columns), strings.Join(d.Converted(columns, a), ", "), oldTable)}
	if create.has("AUTOINCREMENT") { // the numbers of deleted rows must not come back
		steps = append(steps, "DELETE FROM sqlite_sequence WHERE name = "+literal,
			"UPDATE sqlite_sequence SET name = "+literal+" WHERE name = '"+oldTable+"'")
	}
	return c.runAll(ctx, slices.Concat(steps, []string{"DROP TABLE " + oldTable}, slices.Concat(objects[1:]...))...)
}

// storedColumnsSQL leaves out generated columns. It adds the row's own number, unless
// the table has none or its key is that number, which is when the key has no index.
const storedColumnsSQL = `
SELECT name FROM pragma_table_xinfo(%[1]s, 'main') WHERE hidden = 0
UNION ALL SELECT '_rowid_' FROM pragma_table_list(%[1]s) WHERE schema = 'main' AND NOT wr
  AND (SELECT count(*) FROM pragma_index_list(%[1]s, 'main') WHERE origin = 'pk')
    = (SELECT max(pk > 0) FROM pragma_table_xinfo(%[1]s, 'main'))`

func (c *conn) storedColumns(ctx context.Context, literal string) ([]string, error) {
	rows, err := c.Query(ctx, fmt.Sprintf(storedColumnsSQL, literal))
	return slices.Concat(rows...), err
}

func (c *conn) runAll(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		c.log.DebugContext(ctx, "running SQL", "statement", sql)
		if _, err := c.Query(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
