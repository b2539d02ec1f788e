package sqldialect

import (
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

// seen is a column that had so many different values in 5,000 rows.
func seen(name string, t udx.Type, distinct int, sample string) udx.Column {
	return udx.Column{
		Name:    name,
		Path:    "/" + name,
		Type:    t,
		Profile: udx.Profile{Values: 5000, Distinct: distinct, Sample: sample},
	}
}

func TestDesign(t *testing.T) {
	integer, uuid := udx.Type{Kind: udx.Integer}, udx.Type{Kind: udx.UUID}
	var (
		year, country = seen("built", integer, 30, "1999"), seen("country", text(10), 40, "FR")
		name, email   = seen("name", text(40), 600, "Ann"), seen("email", text(80), 900, "ann@example.com")
		id, at        = seen("id", integer, 900, "2001"), seen("at", udx.Type{Kind: udx.TimestampTZ}, 20, "")
		rowID, parent = seen(udx.RowID, uuid, 900, ""), seen(udx.ParentRowID, uuid, 300, "")
		position      = seen(udx.RowPosition, integer, 5, "1")
		rare          = seen("rare", integer, 900, "1")
	)
	rare.Profile.Values = 1000
	table := func(columns ...udx.Column) udx.Table { return udx.Table{Name: "t", Columns: columns} }
	keyed := func(t udx.Table, key ...string) udx.Table {
		t.Key = key
		return t
	}
	child := func(t udx.Table) udx.Table {
		t.Suffix = "_line"
		return t
	}
	for about, c := range map[string]struct {
		table  udx.Table
		design Design
		want   string
	}{
		"never a year":    {table: table(year, name, email), want: `ORDER BY email SEGMENTED BY HASH(email)`},
		"no wide column":  {table: table(country, name, email), want: `country VARCHAR(10), name VARCHAR(40), email VARCHAR(256) )`},
		"a number first":  {table: table(email, rare, id), want: `HASH(id)`},
		"few values each": {table: table(country, year, position), want: `HASH(country, row_position)`},
		"no profile": {
			table: table(udx.Column{Name: "year", Type: integer}, udx.Column{Name: "a", Type: text(9)}, udx.Column{Name: "b", Type: integer}),
			want:  `HASH(b)`,
		},
		"nothing to hash": {table: table(year, seen("long", text(70000), 900, "")), want: `) UNSEGMENTED ALL NODES`},
		"a key":           {table: keyed(table(id, at, email), "email"), want: `ORDER BY email SEGMENTED BY HASH(email)`},
		"FIX": {
			table: table(seen("FIX9", integer, 950, "120"), seen("FIX34", integer, 900, "1"), at, seen("FIX10", integer, 250, "7")),
			want:  `ORDER BY at SEGMENTED BY HASH(FIX34)`,
		},
		"a parent":          {table: keyed(table(rowID, parent, id), "id"), want: `ORDER BY id SEGMENTED BY HASH(row_id)`},
		"a child":           {table: child(table(rowID, parent, position, id)), want: `ORDER BY parent_row_id, row_position SEGMENTED BY HASH(parent_row_id)`},
		"one parent of all": {table: child(table(rowID, seen(udx.ParentRowID, uuid, 1, ""))), want: `HASH(row_id)`},
		"the user's choice": {
			table: table(rowID, id, at, country), design: Design{SegmentBy: []string{"ID"}, OrderBy: []string{"/country", "at"}, PartitionBy: []string{"at"}},
			want: `ORDER BY country, at SEGMENTED BY HASH(id) ALL NODES PARTITION BY (at AT TIME ZONE 'UTC')::DATE GROUP BY CALENDAR_HIERARCHY_DAY(`,
		},
		"not for a child": {table: child(table(rowID, parent, id)), design: Design{SegmentBy: []string{"id"}}, want: `HASH(parent_row_id)`},
	} {
		ddl := Vertica.WithDesign(c.design).DDL(udx.Change{Table: c.table, Create: true})[0]
		if plain := strings.Join(
			strings.Fields(strings.ReplaceAll(ddl, `"`, "")),
			" ",
		); !strings.Contains(
			plain,
			c.want,
		) {
			t.Errorf("%s: got\n%s\nwant it to hold\n%s", about, ddl, c.want)
		}
	}
}

func TestSplit(t *testing.T) {
	for name, want := range map[string]string{
		"t": `"t"`, "s.t": `"s"."t"`, "n.s.t": `"n"."s"."t"`, `s."a.b"`: `"s"."a.b"`, `s."a.b"_line`: `"s"."a.b_line"`,
		`s."t"`: `"s"."""t"""`, `s."`: `"s".""""`, "s.t.": `"s"."t."`, ".t": `".t"`,
	} {
		if got := Vertica.QuoteTable(
			name,
		); got != want ||
			Vertica.QuoteTable(Vertica.Join(Vertica.Split(name))) != want {
			t.Errorf("%s is quoted as %s, want %s", name, got, want)
		}
	}
}
