package sqlload_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestContract(t *testing.T) {
	eachDatabase(t, func(db database) {
		udxtest.Destination(db.T, func() udx.Destination { return db.destination() }, "notes", func() int { return len(db.query(allNotes)) })
	})
}

func TestTextComesBackUnchanged(t *testing.T) {
	eachDatabase(t, func(db database) {
		notes := []any{nil, "", " ", "|", "a|b|", "'", "''", "'a'", `"`, `\`, `\\`, `a\`, `\N`, `\n`, `\.`, "\\.\n", "NULL", "\n", "a\r\nb\r",
			"\t", "\\\n|'", " padded ", "007", "1.10", "1e5", "größe 日本語 😀", "?", "@a", "--", strings.Repeat(`long|'\`, 20000)}
		for c := range 128 {
			if c > 0 || !db.destination().Dialect().Limits().NoNUL {
				notes = append(notes, fmt.Sprintf("%c.%c", c, c))
			}
		}
		var rows [][]any
		for i, note := range notes {
			rows = append(rows, []any{fmt.Sprint(i), note})
		}
		table := db.notes()
		table.Columns[1] = db.column("note", udx.Type{Kind: udx.Text, Length: 200000})
		for _, mode := range []udx.Mode{udx.Append, udx.Replace, udx.Merge} {
			db.load(table, mode, rows)
			db.expect(allNotes, rows)
			table.Key = []string{"id"}
		}
	})
}

func TestOneColumnAndNoRows(t *testing.T) {
	eachDatabase(t, func(db database) {
		table := udx.Table{Name: "one", Columns: []udx.Column{db.column("a", text)}}
		db.load(table, udx.Append, [][]any{{nil}, {""}, {"x"}, {nil}})
		table.Key = []string{"a"}
		db.load(table, udx.Merge, nil)
		db.load(table, udx.Merge, [][]any{{"x"}, {"y"}})
		db.expect("SELECT COUNT(*), COUNT(a), MIN(a) FROM one", [][]any{{"5", "3", ""}})
		db.load(table, udx.Replace, nil)
		db.expect("SELECT a FROM one", nil)
	})
}

// sample is a value and how it reads back, if not the same: in all databases,
// then in those that differ. A dash means that the engine would refuse it.
type sample struct{ in, all, vertica, postgres, sqlite string }

func TestEveryKindAndItsExtremes(t *testing.T) {
	wide := strings.Repeat("9", 900) + "." + strings.Repeat("0", 99) + "1"
	kinds := []struct {
		udx.Type
		samples []sample
	}{
		{udx.Type{Kind: udx.Boolean}, []sample{{in: "true", postgres: "t", sqlite: "1"}, {in: "false", postgres: "f", sqlite: "0"}}},
		{integer, []sample{{in: "0"}, {in: "9223372036854775807"}, {in: "-9223372036854775807"}, {in: "-9223372036854775808", vertica: "-"}}},
		{udx.Type{Kind: udx.Integer, Bits: 16}, []sample{{in: "-32768"}, {in: "32767"}}},
		{udx.Type{Kind: udx.Decimal, Precision: 15, Scale: 2}, []sample{
			{in: "-9999999999999.99"}, {in: "0.01"}, {in: "12.50", sqlite: "12.5"}, {in: "3", vertica: "3.00"}, {in: "NaN", vertica: "-", sqlite: "-"}}},
		{udx.Type{Kind: udx.Decimal, Precision: 1000, Scale: 100}, []sample{{in: wide}, {in: "-" + wide}}},
		{udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}, []sample{{in: wide + wide[:200]}, {in: "-Infinity"}}},
		{udx.Type{Kind: udx.Float}, []sample{
			{in: "0.1"}, {in: "1.7976931348623157e+308"}, {in: "-2.2250738585072014e-308"}, {in: "5e-324"},
			{in: "NaN", sqlite: "-"}, {in: "-Infinity", sqlite: "-"}}},
		{udx.Type{Kind: udx.Binary, Length: 9}, []sample{{in: ""}, {in: "\x00\xff|'\\\n", all: "00ff7c275c0a"}}},
		{udx.Type{Kind: udx.Date}, []sample{{in: "0001-01-01"}, {in: "9999-12-31"}, {in: "0044-03-15 BC", vertica: "-"}, {in: "infinity", vertica: "-"}}},
		{udx.Type{Kind: udx.Time, Scale: 6}, []sample{{in: "00:00:00"}, {in: "23:59:59.999999"}, {in: "12:00:00.500", all: "12:00:00.5"}}},
		{udx.Type{Kind: udx.TimeTZ, Scale: 6}, []sample{{in: "23:59:59.5+05:30"}}},
		{udx.Type{Kind: udx.Timestamp, Scale: 6}, []sample{
			{in: "0001-01-01 00:00:00"}, {in: "9999-12-31 23:59:59.999999"}, {in: "1969-12-31T23:59:59.10", all: "1969-12-31 23:59:59.1"},
			{in: "-infinity", vertica: "-"}}},
		{udx.Type{Kind: udx.Timestamp, Scale: 9}, []sample{{in: "2024-01-31 12:00:00.123456789"}}},
		{udx.Type{Kind: udx.TimestampTZ, Scale: 6}, []sample{
			{in: "2024-01-01T01:00:00.25+02:00", all: "2023-12-31 23:00:00.25+00", sqlite: "2023-12-31 23:00:00.25+00:00"},
			{in: "2024-01-01T01:00:00Z", all: "2024-01-01 01:00:00+00", sqlite: "2024-01-01 01:00:00+00:00"},
			{in: "9999-12-31 23:00:00-05", vertica: "-", postgres: "10000-01-01 04:00:00+00"}}},
		{udx.Type{Kind: udx.Interval, Scale: 1}, []sample{{in: "P1Y2M-3DT4H5M6.5S", postgres: "1 year 2 mons -3 days +04:05:06.5"}}},
		{udx.Type{Kind: udx.UUID}, []sample{{in: "12345678-1234-1234-1234-123456789012"}}},
		{udx.Type{Kind: udx.JSON}, []sample{{in: `{"b": 1.10, "a": "\u0000\\", "a": null}`}, {in: "1.10"}}},
		{udx.Type{Kind: udx.List}, []sample{{in: `["a|b",null]`}}},
	}
	eachDatabase(t, func(db database) {
		for i, kind := range kinds {
			table := udx.Table{Name: fmt.Sprintf("%s_%d", kind.Kind, i), Columns: []udx.Column{db.column("id", integer), db.column("v", kind.Type)}}
			rows, want := [][]any{{"0", nil}}, [][]any{{nil}}
			for _, s := range kind.samples {
				own := map[string]string{"vertica": s.vertica, "postgres": s.postgres, "sqlite": s.sqlite}[db.kind]
				if own != "-" {
					rows, want = append(rows, []any{fmt.Sprint(len(rows)), s.in}), append(want, []any{cmp.Or(own, s.all, s.in)})
				}
			}
			for _, mode := range []udx.Mode{udx.Append, udx.Merge} {
				db.load(table, mode, rows)
				db.expect(fmt.Sprintf("SELECT %s FROM %s ORDER BY id", db.asText(table.Columns[1]), table.Name), want)
				table.Key = []string{"id"}
			}
			load := db.begin(udx.Append)
			if got, want := db.describe(load, table.Name).Columns[1].Type, table.Columns[1].Type; got.String() != want.String() {
				db.Errorf("a new column of %s is described as %s", want, got)
			}
			load.Close()
		}
	})
}

func TestAwkwardNames(t *testing.T) {
	names := []string{"select", "Mixed Case", `a"b`, "it's", "a?b", "a @b", "a;b", "a--b", "a/*b", `a\`, "$1", "100%s", "a,b", "größe", "名前", "1", "t", "s", "age"}
	eachDatabase(t, func(db database) {
		for i, name := range names {
			other := names[(i+1)%len(names)] + ".x"
			table := udx.Table{Name: name, Key: []string{name}, Columns: []udx.Column{db.column(name, text), db.column(other, integer)}}
			table.Columns[0].Comment = `it's a "note"? /* @a`
			db.load(table, udx.Replace, [][]any{{"a", "1"}})
			db.load(table, udx.Merge, [][]any{{"a", "2"}})
			db.expect(fmt.Sprintf("SELECT %s FROM %s", sqldialect.QuoteAll([]string{name, other}), sqldialect.Quote(name)), [][]any{{"a", "2"}})
		}
		db.fails(db.try(udx.Table{Name: "a\x00b"}, udx.Append, nil), "--table")
	})
	eachServer(t, func(db database) {
		db.fails(db.try(udx.Table{Name: strings.Repeat("n", 129)}, udx.Append, nil), "longer than", "--table")
	})
}
