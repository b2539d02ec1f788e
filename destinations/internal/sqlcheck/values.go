package sqlcheck

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

func valueCases() []Case {
	cases := []Case{
		{Subject: "awkward text, and the empty string", Run: awkwardText},
		{Subject: "a table of one column, and a load of no rows", Run: oneColumn},
		{Subject: "awkward names", Run: awkwardNames},
	}
	for _, k := range kinds() {
		cases = append(cases, Case{Subject: "values of type " + k.String(), Run: k.roundTrip})
	}
	return cases
}

func awkwardText(p *Probe) {
	notes := []any{
		nil,
		"",
		" ",
		"|",
		"a|b|",
		"'",
		"''",
		"'a'",
		`"`,
		`\`,
		`\\`,
		`a\`,
		`\N`,
		`\n`,
		`\.`,
		"\\.\n",
		"NULL",
		"\n",
		"a\r\nb\r",
		"\t",
		"\\\n|'",
		" padded ",
		"007",
		"1.10",
		"1e5",
		"größe 日本語 😀",
		"?",
		"@a",
		"--",
		strings.Repeat(`long|'\`, 20000),
	}
	for c := range 128 {
		if c > 0 || !p.Dialect.Limits().NoNUL {
			notes = append(notes, fmt.Sprintf("%c.%c", c, c))
		}
	}
	var rows Rows
	for i, note := range notes {
		rows = append(rows, []any{fmt.Sprint(i), note})
	}
	table := p.Table(p.Column("id", integer), p.Column("note", udx.Type{Kind: udx.Text, Length: 200000}))
	for _, mode := range []udx.Mode{udx.Append, udx.Replace, udx.Merge} {
		p.Load(table, mode, rows)
		p.holdsRows(table, rows)
		table.Key = []string{"id"}
	}
}

func oneColumn(p *Probe) {
	table := p.Table(p.Column("a", text))
	p.Load(table, udx.Append, Rows{{nil}, {""}, {"x"}, {nil}})
	table.Key = []string{"a"}
	p.Load(table, udx.Merge, nil)
	p.Load(table, udx.Merge, Rows{{"x"}, {"y"}})
	p.Expect([]string{"COUNT(*)", "COUNT(a)", "MIN(a)"}, p.Quoted(table), Rows{{"5", "3", ""}})
	p.Load(table, udx.Replace, nil)
	p.holdsRows(table, nil)
}

// AwkwardNames would each break a statement that did not quote them well.
var AwkwardNames = []string{
	"select", "Mixed Case", `a"b`, "it's", "a?b", "a @b", "a;b", "a--b", "a/*b", `a\`, "$1", "100%s", "a,b",
	"größe", "名前", "1", "t", "s", "age",
}

func awkwardNames(p *Probe) {
	table := p.tableEnding(` It's "größe"?;--\`)
	var first, second []any
	for i, name := range AwkwardNames {
		column := p.Column(name, text)
		column.Comment, column.Path = `it's a "note"? /* @a`, name
		table.Columns, first, second = append(
			table.Columns,
			column,
		), append(
			first,
			"old",
		), append(
			second,
			fmt.Sprint(i),
		)
	}
	table.Key, first[0] = AwkwardNames[:1], second[0]
	p.Load(table, udx.Replace, Rows{first})
	p.Load(table, udx.Merge, Rows{second})
	p.holdsRows(table, Rows{second})
}

// kind is a type and its extremes.
type kind struct {
	udx.Type
	samples []sample
}

// sample is a value and how it reads back, if not the same: in all databases,
// then in those that differ. A dash means that the engine would refuse it.
type sample struct{ in, all, vertica, postgres, sqlite string }

func kinds() []kind {
	wide := strings.Repeat("9", 900) + "." + strings.Repeat("0", 99) + "1"
	return []kind{
		{
			udx.Type{Kind: udx.Boolean},
			[]sample{{in: "true", all: "t", sqlite: "1"}, {in: "false", all: "f", sqlite: "0"}},
		},
		{
			integer,
			[]sample{
				{
					in: "0",
				},
				{in: "9223372036854775807"},
				{in: "-9223372036854775807"},
				{in: "-9223372036854775808", vertica: "-"},
			},
		},
		{udx.Type{Kind: udx.Integer, Bits: 16}, []sample{{in: "-32768"}, {in: "32767"}}},
		{
			udx.Type{Kind: udx.Decimal, Precision: 15, Scale: 2},
			[]sample{
				{
					in: "-9999999999999.99",
				},
				{in: "0.01"},
				{in: "12.50", sqlite: "12.5"},
				{in: "3", vertica: "3.00"},
				{in: "NaN", vertica: "-", sqlite: "-"},
			},
		},
		{udx.Type{Kind: udx.Decimal, Precision: 1000, Scale: 100}, []sample{{in: wide}, {in: "-" + wide}}},
		{udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}, []sample{{in: wide + wide[:200]}, {in: "-Infinity"}}},
		{
			udx.Type{Kind: udx.Float},
			[]sample{
				{in: "0.1"},
				{in: "1.7976931348623157e+308", vertica: "1.79769313486232e+308"},
				{
					in:      "-2.2250738585072014e-308",
					vertica: "-2.2250738585072e-308",
				},
				{in: "5e-324", vertica: "4.94065645841247e-324"},
				{in: "NaN", sqlite: "-"},
				{in: "-Infinity", sqlite: "-"},
			},
		},
		{udx.Type{Kind: udx.Binary, Length: 9}, []sample{{in: ""}, {in: "\x00\xff|'\\\n", all: "00ff7c275c0a"}}},
		{
			udx.Type{Kind: udx.Date},
			[]sample{
				{
					in: "0001-01-01",
				},
				{in: "9999-12-31"},
				{in: "0044-03-15 BC", vertica: "-"},
				{in: "infinity", vertica: "-"},
			},
		},
		{
			udx.Type{Kind: udx.Time, Scale: 6},
			[]sample{{in: "00:00:00"}, {in: "23:59:59.999999"}, {in: "12:00:00.500", all: "12:00:00.5"}},
		},
		{udx.Type{Kind: udx.TimeTZ, Scale: 6}, []sample{{in: "23:59:59.5+05:30"}}},
		{
			udx.Type{Kind: udx.Timestamp, Scale: 6},
			[]sample{
				{
					in: "0001-01-01 00:00:00",
				},
				{in: "9999-12-31 23:59:59.999999"},
				{in: "1969-12-31T23:59:59.10", all: "1969-12-31 23:59:59.1"},
				{in: "-infinity", vertica: "-"},
			},
		},
		{udx.Type{Kind: udx.Timestamp, Scale: 9}, []sample{{in: "2024-01-31 12:00:00.123456789"}}},
		{
			udx.Type{Kind: udx.TimestampTZ, Scale: 6},
			[]sample{
				{
					in:     "2024-01-01T01:00:00.25+02:00",
					all:    "2023-12-31 23:00:00.25+00",
					sqlite: "2023-12-31 23:00:00.25+00:00",
				},
				{in: "2024-01-01T01:00:00Z", all: "2024-01-01 01:00:00+00", sqlite: "2024-01-01 01:00:00+00:00"},
				{in: "9999-12-31 23:00:00-05", vertica: "-", postgres: "10000-01-01 04:00:00+00"},
			},
		},
		{
			udx.Type{Kind: udx.Interval, Scale: 1},
			[]sample{{in: "P1Y2M-3DT4H5M6.5S", postgres: "1 year 2 mons -3 days +04:05:06.5"}},
		},
		{udx.Type{Kind: udx.UUID}, []sample{{in: "12345678-1234-1234-1234-123456789012"}}},
		{udx.Type{Kind: udx.JSON}, []sample{{in: `{"b": 1.10, "a": "\u0000\\", "a": null}`}, {in: "1.10"}}},
		{udx.Type{Kind: udx.List}, []sample{{in: `["a|b",null]`}}},
	}
}

func (k kind) roundTrip(p *Probe) {
	table := p.Table(p.Column("id", integer), p.Column("v", k.Type))
	rows, want := Rows{{"0", nil}}, Rows{{nil}}
	for _, s := range k.samples {
		own := map[Kind]string{Vertica: s.vertica, Postgres: s.postgres, SQLite: s.sqlite}[p.Kind]
		if own != "-" {
			rows, want = append(rows, []any{fmt.Sprint(len(rows)), s.in}), append(want, []any{cmp.Or(own, s.all, s.in)})
		}
	}
	// The first merge turns each NULL into a value, and the second finds them all as they were.
	blank := make(Rows, len(rows))
	for i, row := range rows {
		blank[i] = row[:1]
	}
	p.Load(table, udx.Append, rows)
	p.readsBack(table, rows, want)
	p.Load(table, udx.Replace, blank)
	table.Key = []string{"id"}
	for range 2 {
		p.Load(table, udx.Merge, rows)
		p.readsBack(table, rows, want)
	}
	p.Do(func(ctx context.Context) error {
		described, err := p.reader.Describe(ctx, table.Name)
		if err != nil || described == nil {
			return cmp.Or(err, fmt.Errorf("the catalog does not list %s", table.Name))
		}
		if got, want := described.Columns[1].Type.String(), table.Columns[1].Type.String(); got != want {
			return fmt.Errorf("the catalog describes a new column of %s as %s", want, got)
		}
		return nil
	})
}

// readsBack checks the column v.
func (p *Probe) readsBack(table udx.Table, loaded, want Rows) {
	column := table.Columns[1]
	p.Do(func(ctx context.Context) error {
		got, err := p.read(ctx, []string{p.Kind.AsText(column)}, p.Quoted(table)+" ORDER BY id")
		if err != nil {
			return err
		}
		for _, row := range got {
			if printed, ok := row[0].(string); ok && column.Type.Kind == udx.Float && p.Kind == SQLite {
				f, _ := strconv.ParseFloat(printed, 64) // a bad one shows in the comparison
				row[0] = fmt.Sprint(f)
			}
		}
		return compare(got, want)
	})
	if column.Type.Kind != udx.Float || p.Kind != Vertica {
		return
	}
	for _, row := range loaded[1:] { // Vertica prints only 15 digits, so it has to compare the rest
		if row[1] != "NaN" {
			p.Expect([]string{"id"}, fmt.Sprintf("%s WHERE v = '%s'", p.Quoted(table), row[1]), Rows{row[:1]})
		}
	}
}

// AsText selects a column in the database's own spelling.
func (database Kind) AsText(c udx.Column) string {
	name, kind := sqldialect.Quote(c.Name), c.Type.Kind
	switch {
	case kind == udx.Binary && database == Postgres:
		return "encode(" + name + ", 'hex')"
	case kind == udx.Binary && database == Vertica:
		return "TO_HEX(" + name + ")"
	case kind == udx.Binary:
		return "CASE WHEN " + name + " IS NOT NULL THEN lower(hex(" + name + ")) END"
	case kind == udx.Decimal && database == SQLite:
		return "CASE typeof(" + name + ") WHEN 'real' THEN format('%.15g', " + name + ") ELSE " + name + " END"
	case kind != udx.Float && database == SQLite:
		return "CAST(" + name + " AS TEXT)"
	}
	return name
}
