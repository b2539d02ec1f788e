package sqldialect

import (
	"reflect"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

func text(n int) udx.Type { return udx.Type{Kind: udx.Text, Length: n} }

func TestTypes(t *testing.T) {
	decimal := func(p, s int) udx.Type { return udx.Type{Kind: udx.Decimal, Precision: p, Scale: s} }
	for _, c := range []struct {
		in                        udx.Type
		vertica, postgres, sqlite string
	}{
		{udx.Type{Kind: udx.Integer}, "INTEGER", "BIGINT", "INTEGER"},
		{udx.Type{Kind: udx.Integer, Bits: 8}, "INTEGER", "SMALLINT", "INTEGER"},
		{udx.Type{Kind: udx.Integer, Bits: 24}, "INTEGER", "INTEGER", "INTEGER"},
		{udx.Type{Kind: udx.Float, Bits: 32}, "FLOAT", "REAL", "REAL"},
		{decimal(15, 2), "NUMERIC(15,2)", "NUMERIC", "DECIMAL"},
		{decimal(16, 2), "NUMERIC(16,2)", "NUMERIC", "TEXT"},
		{decimal(1025, 2), "VARCHAR(1028)", "NUMERIC", "TEXT"},
		{decimal(20000, 17000), "VARCHAR(20003)", "TEXT", "TEXT"},
		{decimal(0, udx.AnyScale), "VARCHAR(65000)", "NUMERIC", "TEXT"},
		{udx.Type{Kind: udx.Text, Chars: 10}, "VARCHAR(40)", "TEXT", "TEXT"},
		{text(65001), "LONG VARCHAR(65001)", "TEXT", "TEXT"},
		{text(1 << 30), "LONG VARCHAR(32000000)", "TEXT", "TEXT"},
		{udx.Type{Kind: udx.Binary, Length: 9}, "VARBINARY(9)", "BYTEA", "BLOB"},
		{udx.Type{Kind: udx.TimestampTZ, Scale: 6}, "TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMPTZ"},
		{udx.Type{Kind: udx.Timestamp, Scale: 9}, "VARCHAR(89)", "TEXT", "TIMESTAMP"},
		{udx.Type{Kind: udx.Interval}, "VARCHAR(80)", "INTERVAL", "TEXT"},
		{udx.Type{Kind: udx.List, Length: 7}, "VARCHAR(7)", "JSON", "TEXT"},
	} {
		for d, want := range map[*Dialect]string{Vertica: c.vertica, Postgres: c.postgres, SQLite: c.sqlite} {
			stored := d.Store(c.in)
			if got := d.typeName(stored); got != want || !reflect.DeepEqual(d.Store(stored), stored) {
				t.Errorf("%s stores %s as %s (%s), want %s", d.Name, c.in, got, stored, want)
			}
		}
	}
}

func TestCreate(t *testing.T) {
	table := udx.Table{Name: `s.a"b`, Key: []string{"id"}, Columns: []udx.Column{
		{Name: "id", Type: text(8), Comment: "one\n); DROP"},
		{Name: "größe", Type: udx.Type{Kind: udx.Integer}, Comment: "two"},
	}}
	want := `CREATE TABLE "s"."a""b" (
  "id" VARCHAR(256) NOT NULL, -- one ); DROP
  "größe" INTEGER,            -- two
  PRIMARY KEY ("id") ENABLED
)
ORDER BY "id"
SEGMENTED BY HASH("id") ALL NODES`
	if got := Vertica.DDL(udx.Change{Table: table, Create: true})[0]; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if table.Columns[0].Type.Length != 8 {
		t.Error("the caller's table changed")
	}
}

func TestLiteral(t *testing.T) {
	for d, want := range map[*Dialect]string{Vertica: `E'a''\\'`, Postgres: `E'a''\\'`, SQLite: `'a''\'`} {
		if got := d.Literal(`a'\`); got != want {
			t.Errorf("%s: got %s, want %s", d.Name, got, want)
		}
	}
}
