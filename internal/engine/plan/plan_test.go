package plan_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// These tests plan with no database. A day is one record, written as PATH=VALUE entries.
// A step of a path that ends in * repeats, and a|b are two values of one field.

// day is one load into the table t, unless it names another.
type day struct {
	record string
	// flags has entries such as mode=replace.
	flags string
	// want is the plan as describe spells it, or a part of the error after "error: ".
	want string
}

type scenario struct {
	dialect *sqldialect.Dialect
	// tables are the user's own, as NAME(COLUMN KIND, …). With "+" after it, one has rows.
	tables []string
	days   []day
}

var scenarios = map[string]scenario{
	"a flat record has no keys": {days: []day{
		{"id=1 name=x", "", "t: create id integer, name text"},
		{"name=y id=2", "", "t"},
	}},
	"types widen": {days: []day{
		{"n=1 d=2026-01-01 b=true e=", "", "t: create n integer, d date, b boolean, e text"},
		{"n=1.5 d=2026-01-01T10:00:00 b=7 e=5", "", "t: retype n decimal, d timestamp, b text, e integer"},
		{"n=1E5 d=2026-01-02 e=6", "", "t"},
		{"n=007", "", "t: retype n text"},
	}},
	"digits are remembered": {dialect: sqldialect.Vertica, days: []day{
		{"small=1 large=123456789012345", "", "t: create small integer, large integer"},
		{"small=0.5 large=0.5", "", "t: retype small decimal(18,6), large decimal(37,6)"},
		{"small=0.1234567", "", "t: retype small decimal(18,9)"},
	}},
	"a declared type stays": {days: []day{
		{"n=1", "type=n=integer", "t: create n integer"},
		{"n=1.5", "new_types=widen", "t: narrow n decimal"},
	}},
	"a user's type stays unless it is let go": {tables: []string{"t(n integer)"}, days: []day{
		{"n=1.5 m=1", "", "t: add m integer; narrow n decimal"},
		{"n=1 m=1.5", "", "t: narrow m decimal"},
		{"n=1.5 m=1.5", "new_types=widen", "t: retype n decimal, m decimal"},
	}},
	"types can be frozen": {days: []day{
		{"n=1 a/x=1", "", "t: create n integer, a_x integer"},
		{"n=x", "new_types=fail", "t: narrow n text"},
		{"a*/x=1", "new_types=fail", "error: --new-types fail forbids"},
	}},
	"a key is an identifier": {days: []day{
		{"k=1|2 v=1.10", "mode=merge key=k", "t: create k integer, v decimal; key k"},
		{"k=1.1|1.10", "mode=merge key=k", "t: retype k text; key k"},
	}},
	"history moves into a child": {days: []day{
		{"id=1 a/x=1 a/y=s a/b*/z=1", "", "t: create row_id uuid, id integer, a_x integer, a_y text / " +
			"t_a_b: create row_id uuid, parent_row_id uuid, row_position integer, a_b_z integer"},
		{"a*/x=1.5", "", "t / t_a: create row_id uuid, parent_row_id uuid, row_position integer, a_x decimal, a_y text; " +
			"move a_x, a_y from t over t_a_b"},
		{"a/b/z=2", "mode=replace", "t / t_a / t_a_b / empty t_a_b, t_a"},
	}},
	"history moves under short names": {days: []day{
		{"line/qty=1 tag=x", "names=short", "t: create line_qty integer, tag text"},
		{"line*/qty=1 tag*=y", "", "t: add row_id uuid; number rows / " +
			"t_line: create row_id uuid, parent_row_id uuid, row_position integer, qty integer; move line_qty from t / " +
			"t_tag: create row_id uuid, parent_row_id uuid, row_position integer, tag text; move tag from t"},
	}},
	"history moves into arrays": {days: []day{
		{"a/x=1 a/b*/y=1 c=1", "repeats=json", "t: create a_x integer, a_b_y json, c integer"},
		{"a*/z=1", "", "t: add a_z json; wrap a_x at 0, a_b_y at 0"},
		{"a/x*=1", "", "t: wrap a_x at 1"},
	}},
	"a user's column keeps its repeats": {tables: []string{"t(tag text)"}, days: []day{
		{"tag*=x line*/n=1", "", "t: add row_id uuid; number rows / " +
			"t_line: create row_id uuid, parent_row_id uuid, row_position integer, line_n integer"},
		{"tag*=x", "", "t"},
	}},
	"a table that only has a child's name is refused": {tables: []string{"t_a(x integer)"}, days: []day{
		{"a*=1", "", "error: t_a, which is no child table"},
	}},
	"a child of another family is refused": {days: []day{
		{"tax*=1", "table=t_lines", "t_lines: create row_id uuid / " +
			"t_lines_tax: create row_id uuid, parent_row_id uuid, row_position integer, tax integer"},
		{"lines/tax*=1", "", "error: belongs to the loads into t_lines"},
	}},
	"a child with rows of unknown origin is only added to": {
		tables: []string{"t(row_id uuid)", "t_a(row_id uuid, parent_row_id uuid, row_position integer, a integer)+"},
		days: []day{
			{"a*=1", "", "t / t_a"},
			{"a*=1", "mode=replace", "error: does not show that its rows are this job's"},
			{"a*/b=1", "", "error: does not show that its rows are this job's"},
			{"c=1", "mode=replace", "t: add c integer"},
		},
	},
	"an empty child that was made by hand is adopted": {
		tables: []string{"t(row_id uuid)", "t_a(row_id uuid, parent_row_id uuid, row_position integer, a integer)"},
		days:   []day{{"a=1", "", "t / t_a"}, {"a=1", "mode=replace", "t / t_a / empty t_a"}},
	},
	"a field keeps its column": {days: []day{
		{"v=a", "", "t: create v text"},
		{"V=b", "", "t: add v_500a1b4c text"},
		{"V=1 v=1", "columns=v", "t"},
	}},
	"flags take paths and patterns": {days: []day{
		{"Amt=1 a/Amt=2 a/Ccy=3", "type=*/Amt=float rename=a/Ccy=currency", "t: create amt float, a_amt float, currency integer"},
		{"a/Ccy=4 other=1", "columns=a/*", "t"},
	}},
	"new lists are new fields": {days: []day{
		{"id=1", "", "t: create id integer"},
		{"id=1 a*=1", "new_columns=ignore", "t"},
		{"id=1 a*=1", "new_columns=fail", "error: has no child table for the fields in a"},
	}},
}

func TestPlans(t *testing.T) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			db := newDatabase(s.tables)
			for i, d := range s.days {
				planned, err := db.plan(t, s.dialect, d)
				if part, fails := strings.CutPrefix(d.want, "error: "); fails || err != nil {
					if err == nil || !fails || !strings.Contains(err.Error(), part) {
						t.Fatalf("day %d: got error %v, want %s", i+1, err, d.want)
					}
					continue
				}
				if got := describe(planned); got != d.want {
					t.Fatalf("day %d:\n got %s\nwant %s", i+1, got, d.want)
				}
				db.apply(t, planned)
			}
		})
	}
}

func describe(p *plan.Plan) string {
	var tables []string
	for _, t := range p.Tables {
		var parts []string
		add := func(verb string, items []string) {
			if len(items) > 0 {
				parts = append(parts, verb+" "+strings.Join(items, ", "))
			}
		}
		if c := t.Change; c != nil {
			var retyped []udx.Column
			var wrapped []string
			for _, r := range c.Retype {
				if r.Wrap != nil {
					wrapped = append(wrapped, fmt.Sprint(r.Column.Name, " at ", r.Wrap.Depth))
				} else {
					retyped = append(retyped, r.Column)
				}
			}
			add("create", spell(c.Table.Columns))
			add("add", spell(c.Add))
			add("retype", spell(retyped))
			add("wrap", wrapped)
			if c.NumberRows {
				parts = append(parts, "number rows")
			}
			if m := c.Move; m != nil {
				var names []string
				for _, moved := range m.Columns {
					names = append(names, moved.From.Name)
				}
				parts = append(parts, strings.TrimSuffix(
					fmt.Sprintf("move %s from %s over %s", strings.Join(names, ", "), m.From, strings.Join(m.Inner, ", ")), " over "))
			}
		}
		var narrow []udx.Column
		for _, c := range t.Outgrown {
			if !c.Widened {
				narrow = append(narrow, udx.Column{Name: c.Was.Name, Type: c.Needs})
			}
		}
		add("narrow", spell(narrow))
		add("key", t.Key)
		tables = append(tables, strings.TrimSuffix(t.Name+": "+strings.Join(parts, "; "), ": "))
	}
	var emptied []string
	for _, t := range p.Emptied {
		emptied = append(emptied, t.Name)
	}
	if len(emptied) > 0 {
		tables = append(tables, "empty "+strings.Join(emptied, ", "))
	}
	return strings.Join(tables, " / ")
}

func spell(columns []udx.Column) (spelled []string) {
	for _, c := range columns {
		spelled = append(spelled, c.Name+" "+plan.Declaration(c.Type))
	}
	return spelled
}

// database is a catalog in memory.
type database struct {
	udx.Load
	tables  map[string]*udx.Table
	filled  map[string]bool
	lineage map[string]udx.Lineage
}

func newDatabase(tables []string) *database {
	db := &database{tables: map[string]*udx.Table{}, filled: map[string]bool{}, lineage: map[string]udx.Lineage{}}
	kinds := map[string]udx.Kind{"integer": udx.Integer, "text": udx.Text, "uuid": udx.UUID}
	for _, text := range tables {
		name, rest, _ := strings.Cut(text, "(")
		columns, mark, _ := strings.Cut(rest, ")")
		db.tables[name], db.filled[name] = &udx.Table{Name: name}, mark == "+"
		for column := range strings.SplitSeq(columns, ", ") {
			column, kind, _ := strings.Cut(column, " ")
			db.tables[name].Columns = append(db.tables[name].Columns, udx.Column{Name: column, Type: udx.Type{Kind: kinds[kind]}})
		}
	}
	return db
}

func (db *database) Table(_ context.Context, name string) (*udx.Table, error) {
	return db.tables[name], nil
}

func (db *database) HasValues(_ context.Context, table, column string) (bool, error) {
	return column == "" && db.filled[table], nil
}

func (db *database) ReadLineage(_ context.Context, family string) (udx.Lineage, error) {
	return db.lineage[family], nil
}

func (db *database) WriteLineage(_ context.Context, family string, update func(udx.Lineage) error) error {
	if db.lineage[family] == nil {
		db.lineage[family] = udx.Lineage{}
	}
	return update(db.lineage[family])
}

func (db *database) apply(t *testing.T, p *plan.Plan) {
	for _, planned := range p.Tables {
		c := planned.Change
		if c == nil {
			continue
		}
		if c.Create {
			db.tables[planned.Name] = &udx.Table{Name: planned.Name, Columns: slices.Clone(c.Table.Columns), Key: c.Table.Key}
		}
		table := db.tables[planned.Name]
		table.Columns = append(table.Columns, c.Add...)
		for _, r := range c.Retype {
			table.Columns[slices.Index(sqldialect.Names(table.Columns), r.Column.Name)] = r.Column
		}
		if c.Move != nil {
			from := db.tables[c.Move.From]
			for _, moved := range c.Move.Columns {
				from.Columns = slices.DeleteFunc(from.Columns, func(c udx.Column) bool { return c.Name == moved.From.Name })
			}
		}
	}
	for _, update := range p.Lineage {
		if err := db.WriteLineage(t.Context(), update.Family, update.Apply); err != nil {
			t.Fatal(err)
		}
	}
}

func parseFlags(t *testing.T, text string) *options.Options {
	flags := map[string][]string{"table": {"t"}, "mode": {"append"}, "new_types": {"own"}, "new_columns": {"add"}}
	for flag := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(flag, "=")
		flags[name] = []string{value}
	}
	one := func(name string) string { return strings.Join(flags[name], "") }
	o := &options.Options{
		Table: one("table"), Mode: udx.Mode(one("mode")), NewTypes: one("new_types"), NewColumns: one("new_columns"),
		Repeats: options.Repeats(one("repeats")), ShortNames: one("names") == "short", Delimiter: options.DefaultDelimiter,
		Key: options.NewSelectors(flags["key"]), Columns: options.NewSelectors(flags["columns"]),
	}
	o.Types, o.Renames = must(options.ParseTypes(flags["type"]))(t), must(options.ParseRenames(flags["rename"]))(t)
	return o
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// declare returns the fields of a record, its values, and which of the fields repeat.
func declare(t *testing.T, record string) (*schema.Schema, *udx.Batch, map[udx.FieldID]bool) {
	fields, values, repeats := schema.New(), new(udx.Batch), map[udx.FieldID]bool{}
	for entry := range strings.FieldsSeq(record) {
		path, texts, _ := strings.Cut(entry, "=")
		var id udx.FieldID
		var steps []string
		for step := range strings.SplitSeq(path, "/") {
			steps = append(steps, strings.TrimSuffix(step, "*"))
			field := udx.Field{Parent: id, Path: strings.Join(steps, "/"), Separator: "/", Name: strings.Join(steps, "_")}
			id = must(fields.Declare(field, schema.Content))(t)
			repeats[id] = repeats[id] || strings.HasSuffix(step, "*")
		}
		for text := range strings.SplitSeq(texts, "|") {
			values.Add(id, []byte(text))
		}
	}
	values.EndRow(1)
	fields.Note(values.Cells)
	return fields, values, repeats
}

func (db *database) plan(t *testing.T, dialect *sqldialect.Dialect, d day) (*plan.Plan, error) {
	if dialect == nil {
		dialect = sqldialect.Postgres
	}
	o := parseFlags(t, d.flags)
	p := &plan.Planner{Options: o, Dialect: dialect, Names: plan.TableNames{Main: o.Table, Dialect: dialect}, Now: 1}
	answers := catalog.New(func(context.Context) (udx.Load, error) { return db, nil }, true, nil)
	p.Memory = must(catalog.Settle(t.Context(), answers, func(known *catalog.Known) (plan.Memory, error) {
		return plan.Recall(p.Names, o.Mode, known)
	}))(t)
	p.Route = must(route.Choose(o, route.Facts{Limits: dialect.Limits(), Remembered: p.Memory.Family.Repeats()}))(t)

	fields, values, repeats := declare(t, d.record)
	lists := make(flatten.Lists, len(fields.View().Fields))
	for id := range repeats {
		lists[id] = repeats[id]
	}
	shape := must(catalog.Settle(t.Context(), answers, func(known *catalog.Known) (plan.Shape, error) {
		return p.Shape(fields.View().Fields, lists, known)
	}))(t)
	rows := map[flatten.Table]int64{{}: 1}
	if shape.Split {
		must(flatten.NewFamily(fields, shape.Lists))(t)
		for id, isList := range shape.Lists {
			if isList {
				rows[flatten.Table{Field: udx.FieldID(id), Child: true}] = 1
			}
		}
	}
	view := fields.View()
	observer := &infer.Observer{Rule: func(id udx.FieldID) infer.Rule { return p.Rule(view.Fields, id, shape) }}
	observer.Observe(values, len(view.Fields))
	stats := func(id udx.FieldID) infer.Stats { return infer.Merge([]*infer.Observer{observer}, id) }
	return catalog.Settle(t.Context(), answers, func(known *catalog.Known) (*plan.Plan, error) {
		return p.Tables(plan.Input{View: view, Shape: shape, Rows: rows, Stats: stats}, known)
	})
}
