package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// stampSQL is the stamp of the table or view with a name: its DDL, and that of its indexes and triggers.
const stampSQL = "(SELECT group_concat(sql) FROM main.sqlite_schema WHERE tbl_name = %s COLLATE NOCASE)"

const describeSQL = `
SELECT t.name, c.name, CASE WHEN t.strict AND c.type = 'ANY' THEN '' ELSE c.type END,
  c."notnull", c.dflt_value IS NOT NULL OR c.hidden > 0, c.pk, c.hidden > 0, t.type = 'table' AND NOT t.wr,
  CASE c.cid WHEN 0 THEN ` + stampSQL + ` END
FROM pragma_table_list(%[1]s) t, pragma_table_xinfo(t.name, 'main') c
WHERE t.schema = 'main' AND c.hidden <> 1 ORDER BY c.cid`

// absent reports whether there is no file, which a query would create.
func absent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (c *conn) Stamps(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 || absent(c.path) {
		return make([]string, len(names)), nil
	}
	stamps := make([]string, len(names))
	for i, name := range names {
		stamps[i] = "(" + fmt.Sprintf(stampSQL, sqldialect.SQLite.Literal(name)) + ")"
	}
	rows, err := c.Query(ctx, "VALUES "+strings.Join(stamps, ", "))
	return slices.Concat(rows...), err
}

func (c *conn) Describe(ctx context.Context, name string) (*sqlload.Table, error) {
	if absent(c.path) {
		return nil, nil
	}
	rows, err := c.Query(ctx, fmt.Sprintf(describeSQL, sqldialect.SQLite.Literal(name)))
	if len(rows) == 0 {
		return nil, err
	}
	table := &sqlload.Table{Name: rows[0][0], Stamp: rows[0][8]}
	place := map[string]int{}
	for _, row := range rows {
		t, affinity := describeType(row[2])
		column := sqlload.Column{
			Column:   udx.Column{Name: row[1], Type: t, NotNull: row[3] == "1", Default: row[4] == "1"},
			Declared: affinity, Generated: row[6] == "1",
		}
		column.Picky = turnsToNumber(column)
		if column.Collation, err = c.collation(table.Name, column.Name); err != nil {
			return nil, err
		}
		table.Columns = append(table.Columns, column)
		place[column.Name], _ = strconv.Atoi(row[5]) // the catalog's numbers are numbers
		if place[column.Name] > 0 {
			table.Key = append(table.Key, column.Name)
		}
	}
	slices.SortFunc(table.Key, func(a, b string) int { return place[a] - place[b] })
	for i, row := range rows {
		// Such a column is the row id, which makes up a number for a NULL.
		if len(table.Key) == 1 && row[5] == "1" && strings.EqualFold(row[2], "INTEGER") {
			table.Columns[i].NotNull, table.Columns[i].Default = true, true
		}
	}
	table.Address = table.Key
	for _, alias := range []string{"oid", "rowid", "_rowid_"} { // a column of its name hides each
		if rows[0][7] == "1" && table.Column(alias) == nil {
			table.Address = []string{alias}
		}
	}
	return table, nil
}

// collation returns a column's COLLATE clause, which no pragma tells.
func (c *conn) collation(table, column string) (string, error) {
	var names [3]uintptr
	for i, name := range []string{"main", table, column} {
		var err error
		if names[i], err = libc.CString(name); err != nil {
			return "", err
		}
		defer libc.Xfree(c.tls, names[i])
	}
	text, code := c.result(func(out uintptr) int32 {
		return lib.Xsqlite3_table_column_metadata(c.tls, c.db, names[0], names[1], names[2], 0, out, 0, 0, 0)
	})
	if code != lib.SQLITE_OK { // a view has none to tell
		return "", nil
	}
	// Any other is the work of some program, and unknown to this one.
	if name := strings.ToUpper(libc.GoString(text)); name == "NOCASE" || name == "RTRIM" {
		return " COLLATE " + name, nil
	}
	return "", nil
}

// numeric is the affinity that turns text into a number whenever it can.
const numeric = "NUMERIC"

// describeType reads a declared type by SQLite's rules of affinity, in their order.
func describeType(declared string) (t udx.Type, affinity string) {
	declared = strings.ToUpper(declared)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(declared, w) })
	}
	kind, affinity := udx.Text, numeric
	switch {
	case has("INTERVAL", "POINT"): // they hold "INT", but no integers
	case has("INT"):
		kind, affinity = udx.Integer, "INTEGER"
	case declared == "JSON TEXT":
		kind, affinity = udx.JSON, "TEXT"
	case has("CHAR", "CLOB", "TEXT"):
		affinity = "TEXT"
	case has("BLOB"):
		kind, affinity = udx.Binary, "BLOB"
	case declared == "":
		affinity = "BLOB"
	case has("REAL", "FLOA", "DOUB"): //nolint:misspell // as SQLite has it
		kind, affinity = udx.Float, "REAL"
	case has("BOOL"):
		kind = udx.Boolean
	case has("NUM", "DEC", "MONEY"):
		kind = udx.Decimal
	case has("TIMETZ") || strings.HasPrefix(declared, "TIME WITH TIME"):
	case has("TIMESTAMPTZ", "WITH TIME ZONE"):
		kind = udx.TimestampTZ
	case has("TIMESTAMP", "DATETIME"):
		kind = udx.Timestamp
	case has("DATE"):
		kind = udx.Date
	case has("TIME"):
		kind = udx.Time
	}
	return sqldialect.SQLite.Store(udx.Type{Kind: kind, Precision: 1}), affinity
}
