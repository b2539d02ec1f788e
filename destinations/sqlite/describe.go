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

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

const describeSQL = `
SELECT t.name, c.name, CASE WHEN t.strict AND c.type = 'ANY' THEN '' ELSE c.type END,
  c."notnull", c.dflt_value IS NOT NULL OR c.hidden > 0, c.pk
FROM pragma_table_list(%s) t, pragma_table_xinfo(t.name, 'main') c
WHERE t.schema = 'main' AND c.hidden <> 1 ORDER BY c.cid`

func (c *conn) Describe(ctx context.Context, name string) (*sqlload.Table, error) {
	if _, err := os.Stat(c.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	rows, err := c.Query(ctx, fmt.Sprintf(describeSQL, sqldialect.SQLite.Literal(name)))
	if len(rows) == 0 {
		return nil, err
	}
	table := &sqlload.Table{Name: rows[0][0]}
	place := map[string]int{}
	for _, row := range rows {
		t, affinity := describeType(row[2])
		column := udx.Column{Name: row[1], Type: t, NotNull: row[3] == "1", Default: row[4] == "1"}
		table.Columns = append(table.Columns, sqlload.Column{Column: column, Declared: affinity})
		if place[column.Name], _ = strconv.Atoi(row[5]); place[column.Name] > 0 {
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
	return table, nil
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
