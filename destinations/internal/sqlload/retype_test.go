package sqlload_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var (
	decimal   = udx.Type{Kind: udx.Decimal, Precision: 15, Scale: 6}
	shortText = udx.Type{Kind: udx.Text, Length: 4}
	longText  = udx.Type{Kind: udx.Text, Length: 2000}
	jsonText  = udx.Type{Kind: udx.JSON, Length: 2000}
)

// plan begins a load of a family, and describes its tables. The caller closes it.
func (db database) plan(tables ...string) (udx.Load, error) {
	opts := udx.LoadOptions{Mode: udx.Append, Table: tables[0], Log: slog.New(slog.DiscardHandler)}
	load, err := db.destination().Begin(db.Context(), opts)
	if err != nil {
		return nil, err
	}
	for _, name := range tables {
		if _, err := load.Table(db.Context(), name); err != nil {
			return nil, errors.Join(err, load.Close())
		}
	}
	return load, nil
}

// change makes and commits changes to the family of the table t.
func (db database) change(changes ...udx.Change) error {
	tables := []string{"t"}
	for _, c := range changes {
		tables = append(tables, c.Table.Name)
	}
	load, err := db.plan(tables...)
	if err != nil {
		return err
	}
	defer load.Close()
	if err := load.Apply(db.Context(), changes); err != nil {
		return err
	}
	return load.Commit(db.Context())
}

func (db database) retyping(name string, from, to udx.Type) udx.Retyping {
	return udx.Retyping{Column: db.column(name, to), From: db.column(name, from).Type}
}

func retype(retypings ...udx.Retyping) udx.Change {
	return udx.Change{Table: udx.Table{Name: "t"}, Retype: retypings}
}

// described returns a table as a new load finds it.
func (db database) described(name string) *udx.Table {
	db.Helper()
	load, err := db.plan("t")
	db.must(err)
	defer load.Close()
	return db.describe(load, name)
}

// conversion is a column's values before and after a change of type.
type conversion struct {
	from, to udx.Type
	wrap     *udx.Wrapping
	unused   bool
	// values has each old value, and then what it must become.
	values []any
	// only lists the databases that have such a column, if not all do.
	only string
}

// convert gives each conversion a column, and changes them all in one load. The result must
// equal a table that got the new values in the first place.
func (db database) convert(conversions []conversion) {
	conversions = slices.DeleteFunc(slices.Clone(conversions), func(c conversion) bool {
		return c.only != "" && !strings.Contains(c.only, db.kind)
	})
	before := udx.Table{Name: "t", Columns: []udx.Column{db.column("n", integer)}}
	after := udx.Table{Name: "u", Columns: slices.Clone(before.Columns)}
	var old, converted [][]any
	change := retype()
	for i, c := range conversions {
		r := db.retyping(fmt.Sprint("c", i), c.from, c.to)
		r.Wrap, r.Unused, r.Cause = c.wrap, c.unused, "a value\n); DROP TABLE t"
		change.Retype = append(change.Retype, r)
		before.Columns = append(before.Columns, db.column(r.Column.Name, c.from))
		after.Columns = append(after.Columns, db.column(r.Column.Name, c.to))
		if c.to.Length > 0 { // a load must make room for the old values by itself
			after.Columns[i+1] = db.column(r.Column.Name, udx.Type{Kind: c.to.Kind, Length: 2000})
		}
		for row := range len(c.values)/2 + 1 { // and one of NULL
			if row == len(old) {
				blank := append([]any{fmt.Sprint(row)}, make([]any, len(conversions))...)
				old, converted = append(old, blank), append(converted, slices.Clone(blank))
			}
			if 2*row < len(c.values) {
				old[row][i+1], converted[row][i+1] = c.values[2*row], c.values[2*row+1]
			}
		}
	}
	db.load(before, udx.Append, old)
	db.load(after, udx.Append, converted)
	db.must(db.change(change))
	changed := db.described("t")
	for i, want := range after.Columns {
		if got := changed.Columns[i]; got.Name != want.Name || got.Type.Kind != want.Type.Kind {
			db.Errorf("column %d is %s %s, want %s %s", i, got.Name, got.Type, want.Name, want.Type)
		}
		query := "SELECT " + db.asText(want) + " FROM %s ORDER BY n"
		db.expect(strings.Replace(query, "FROM %s", "FROM t", 1), db.query(strings.Replace(query, "FROM %s", "FROM u", 1)))
	}
}

func TestTypesWiden(t *testing.T) {
	of := func(kind udx.Kind, scale int) udx.Type { return udx.Type{Kind: kind, Scale: scale} }
	float, single := udx.Type{Kind: udx.Float}, udx.Type{Kind: udx.Float, Bits: 32}
	date, timestamp, zoned := of(udx.Date, 0), of(udx.Timestamp, 6), of(udx.TimestampTZ, 6)
	id := "0190a3f2-7c11-7abc-8def-0123456789ab"
	eachDatabase(t, func(db database) {
		db.convert([]conversion{
			{from: udx.Type{Kind: udx.Integer, Bits: 16}, to: integer, values: []any{"-7", "-7"}},
			{from: integer, to: decimal, values: []any{"10", "10", "-3", "-3"}},
			{from: integer, to: float, values: []any{"10", "10"}},
			{from: decimal, to: udx.Type{Kind: udx.Decimal, Precision: 37, Scale: 12}, values: []any{"1.25", "1.25"}},
			{from: single, to: float, values: []any{"0.1", "0.1"}},
			{from: date, to: timestamp, values: []any{"2024-02-29", "2024-02-29 00:00:00"}},
			{from: date, to: zoned, values: []any{"2024-02-29", "2024-02-29 00:00:00Z"}},
			{from: timestamp, to: of(udx.Timestamp, 9), values: []any{"2024-02-29 10:00:00.12", "2024-02-29 10:00:00.12"}},
			{from: shortText, to: longText, values: []any{"abcd", "abcd", "", ""}},
			{from: shortText, to: integer, unused: true, values: []any{"", nil}},
			{from: shortText, to: zoned, unused: true},

			{from: of(udx.Boolean, 0), to: shortText, values: []any{"true", "true", "false", "false"}},
			{from: integer, to: shortText, values: []any{"0", "0", "100", "100", "-9223372036854775807", "-9223372036854775807"}},
			{from: decimal, to: shortText, values: []any{
				"10.500", "10.5", "100.0", "100", "0", "0", "-0.000012", "-0.000012", "0.1", "0.1", "123456789.123456", "123456789.123456",
			}},
			{from: udx.Type{Kind: udx.Decimal, Precision: 15}, to: shortText, values: []any{"1000", "1000"}},
			{from: decimal, to: shortText, only: "sqlite postgres", values: []any{
				"12300000000000000000000", "12300000000000000000000", "0.00000000000000000000123", "0.00000000000000000000123",
			}},
			{from: float, to: shortText, values: []any{"1.5", "1.5", "3", "3", "1e+300", "1e+300", "0.00001", "1e-05"}},
			{from: float, to: shortText, only: "sqlite postgres", values: []any{
				"0.30000000000000004", "0.30000000000000004", "0.7999999999999999", "0.7999999999999999", "1e15", "1e+15",
				"1234567890123456", "1.234567890123456e+15",
			}},
			{from: single, to: shortText, only: "postgres", values: []any{"1000000", "1000000", "NaN", "NaN"}},
			{from: date, to: shortText, values: []any{"0999-01-31", "0999-01-31"}},
			{from: of(udx.Time, 6), to: shortText, values: []any{"10:20:00", "10:20:00", "00:00:00.250", "00:00:00.25"}},
			{from: of(udx.TimeTZ, 6), to: shortText, only: "postgres vertica", values: []any{"10:20:00+02", "08:20:00+00:00"}},
			{from: timestamp, to: shortText, values: []any{"2024-01-31T10:00:00.100", "2024-01-31 10:00:00.1", "2024-01-30T00:00:00", "2024-01-30 00:00:00"}},
			{from: zoned, to: shortText, values: []any{"2024-01-31T01:00:00.5+02:00", "2024-01-30 23:00:00.5+00:00"}},
			{from: zoned, to: shortText, only: "sqlite postgres", values: []any{
				"infinity", "infinity", "0044-03-15 12:00:00Z BC", "0044-03-15 12:00:00+00:00 BC",
			}},
			{from: of(udx.Interval, 6), to: longText, values: []any{"P1Y2M-3DT4H5M6.5S", "P1Y2M-3DT4H5M6.5S"}},
			{from: of(udx.UUID, 0), to: shortText, values: []any{id, id}},
			{from: jsonText, to: longText, values: []any{`{"a": 1.50}`, `{"a": 1.50}`}},
			{from: udx.Type{Kind: udx.Binary}, to: shortText, only: "sqlite postgres", values: []any{
				"", "", "\x00", "AA==", "\xff\xfe", "//4=", "abcd", "YWJjZA==", strings.Repeat("abc", 30), strings.Repeat("YWJj", 30),
			}},
		})
	})
}

func TestValuesBecomeArrays(t *testing.T) {
	const awkward = "a\"b\\b\\ \b\f\n\t\x01/é[,]"
	quoted := string(rowtext.AppendJSONString(nil, []byte(awkward)))
	one, bare := &udx.Wrapping{Add: 1}, &udx.Wrapping{Add: 1, Bare: true}
	short := udx.Type{Kind: udx.JSON, Length: 4}
	eachDatabase(t, func(db database) {
		db.convert([]conversion{
			{from: text, to: short, wrap: bare, values: []any{awkward, "[" + quoted + "]", "", `[""]`, "null", `["null"]`, "[1]", `["[1]"]`}},
			{from: integer, to: short, wrap: one, values: []any{"10", `["10"]`}},
			{from: integer, to: short, wrap: &udx.Wrapping{Add: 2, Bare: true}, values: []any{"10", `[[10]]`}},
			{from: decimal, to: short, wrap: bare, values: []any{"1.50", `[1.5]`}},
			{from: decimal, to: short, wrap: bare, only: "postgres", values: []any{"NaN", `["NaN"]`}},
			{from: udx.Type{Kind: udx.Boolean}, to: short, wrap: bare, values: []any{"true", `[true]`}},
			{from: udx.Type{Kind: udx.Date}, to: short, wrap: bare, values: []any{"2024-01-31", `["2024-01-31"]`}},
			{from: jsonText, to: jsonText, wrap: &udx.Wrapping{Levels: 1, Add: 1}, values: []any{"[1,2]", "[[1,2]]"}},
			{from: jsonText, to: jsonText, wrap: &udx.Wrapping{Levels: 1, Depth: 1, Add: 1}, values: []any{
				`[1.50,null,"null",true,` + quoted + "]", `[[1.50],[],["null"],[true],[` + quoted + "]]", "[]", "[]",
			}},
			{from: jsonText, to: jsonText, wrap: &udx.Wrapping{Levels: 1, Depth: 1, Add: 2}, values: []any{"[1,null]", "[[[1]],[]]"}},
		})
	})
}

// randomArray returns an array of so many levels, and what it becomes with one more at a depth.
func randomArray(r *rand.Rand, levels, depth int) (plain, wrapped string) {
	if levels == 0 {
		plain = []string{"null", "1.50", "-2e3", "false", `""`, `"null"`, `"],["`, `"\\"`, `"\"[a]"`, `"[[1]]"`}[r.IntN(10)]
	} else {
		var plains, wraps []string
		for range r.IntN(4) {
			p, w := randomArray(r, levels-1, depth-1)
			plains, wraps = append(plains, p), append(wraps, w)
		}
		plain, wrapped = "["+strings.Join(plains, ",")+"]", "["+strings.Join(wraps, ",")+"]"
	}
	switch {
	case depth != 0:
		return plain, wrapped
	case plain == "null":
		return plain, "[]"
	case strings.Trim(plain, "[],") == "":
		return plain, plain
	}
	return plain, "[" + plain + "]"
}

func TestArraysGainALevelAtAnyDepth(t *testing.T) {
	r := rand.New(rand.NewPCG(16, 2))
	var conversions []conversion
	for levels := 1; levels <= 4; levels++ {
		for depth := 1; depth <= levels; depth++ {
			c := conversion{from: jsonText, to: jsonText, wrap: &udx.Wrapping{Levels: levels, Depth: depth, Add: 1}}
			for range 30 {
				plain, wrapped := randomArray(r, levels, depth)
				c.values = append(c.values, plain, wrapped)
			}
			conversions = append(conversions, c)
		}
	}
	eachDatabase(t, func(db database) { db.convert(conversions) })
}

func TestAColumnCanChangeTwiceInOneLoad(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.load(udx.Table{Name: "t", Columns: []udx.Column{db.column("a", integer)}}, udx.Append, [][]any{{"7"}})
		first, second := db.retyping("a", integer, jsonText), db.retyping("a", jsonText, jsonText)
		first.Wrap, second.Wrap = &udx.Wrapping{Add: 1}, &udx.Wrapping{Levels: 1, Depth: 1, Add: 1}
		db.must(db.change(retype(first, second)))
		db.expect("SELECT a FROM t", [][]any{{`[["7"]]`}})
	})
}

func TestAnUnusedColumnThatWasFilledKeepsItsValues(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.load(udx.Table{Name: "t", Columns: db.notes().Columns}, udx.Append, numbered(1, "kept"))
		r := db.retyping("note", text, integer)
		r.Unused = true
		if err := db.change(retype(r)); !errors.Is(err, udx.ErrConflict) {
			db.Errorf("got %v", err)
		}
		number, move := db.column("note", integer), &udx.Move{From: "t"}
		move.Columns = []udx.MovedColumn{{From: db.column("note", text), To: number, Unused: true}}
		err := db.change(udx.Change{Table: udx.Table{Name: "t"}, Add: []udx.Column{db.column(udx.RowID, rowID)}},
			udx.Change{Table: db.child("_note", number), Create: true, Move: move})
		if !errors.Is(err, udx.ErrConflict) {
			db.Errorf("a move gave %v", err)
		}
		db.expect("SELECT note FROM t", [][]any{{"kept"}})
	})
}

func TestVerticaRefusesWhatItCannotSpell(t *testing.T) {
	on(t, "vertica", func(db database) {
		binary := udx.Type{Kind: udx.Binary, Length: 8}
		db.load(udx.Table{Name: "t", Columns: []udx.Column{db.column("b", binary)}}, udx.Append, [][]any{{"x"}})
		db.fails(db.change(retype(db.retyping("b", binary, text))), "cannot turn binary values into text")
		db.expect("SELECT b FROM t", [][]any{{"x"}})
	})
}

func TestAColumnKeepsWhatItHas(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.query("CREATE TABLE t (id INTEGER NOT NULL, -- the order, as sent\n qty INTEGER NOT NULL, code CHAR(3) DEFAULT 'EUR', " +
			"must INTEGER NOT NULL, PRIMARY KEY (id)" + map[string]string{"vertica": " ENABLED"}[db.kind] + ")")
		db.query("INSERT INTO t (id, qty, must) VALUES (7, 10, 1)")
		extras := map[string][]string{
			"postgres": {"CREATE INDEX by_qty ON t (qty)", "COMMENT ON COLUMN t.qty IS 'pieces'"},
			"vertica":  {"GRANT SELECT ON TABLE t TO PUBLIC", "COMMENT ON COLUMN t.qty IS 'pieces'"},
			"sqlite": {
				"CREATE INDEX by_qty ON t (qty)", "CREATE TABLE log (id)", "CREATE VIEW v AS SELECT qty FROM t",
				"CREATE TRIGGER noted AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.id); END",
			},
		}
		for _, sql := range extras[db.kind] {
			db.query(sql)
		}
		change := retype(db.retyping("id", integer, text), db.retyping("qty", integer, decimal))
		change.Nullable = []string{"must"}
		db.must(db.change(change))

		table := db.described("t")
		var got []string
		for _, c := range table.Columns {
			got = append(got, fmt.Sprint(c.Name, " ", c.Type.Kind, " ", c.NotNull))
		}
		if want := "[id text true qty decimal true code text false must integer false] [id]"; fmt.Sprint(got, table.Key) != want {
			db.Errorf("got %v %v, want %s", got, table.Key, want)
		}
		loaded := udx.Table{Name: "t", Columns: table.Columns[:2]}
		db.load(loaded, udx.Append, [][]any{{"A7", "10.5"}})
		db.fails(db.try(loaded, udx.Append, [][]any{{"7", "1"}}), "--mode merge")
		db.expect("SELECT id, code, must FROM t ORDER BY id", [][]any{{"7", "EUR", "1"}, {"A7", "EUR", nil}})
		switch db.kind {
		case "postgres":
			db.expect("SELECT col_description('t'::regclass, 2), 'by_qty'::regclass", [][]any{{"pieces", "by_qty"}})
		case "vertica":
			here := " WHERE object_schema = CURRENT_SCHEMA()"
			db.expect("SELECT object_name, child_object, comment FROM v_catalog.comments"+here, [][]any{{"t", "qty", "pieces"}})
			db.expect("SELECT object_name FROM v_catalog.grants"+here+" AND LOWER(grantee) = 'public'", [][]any{{"t"}})
		case "sqlite":
			db.expect("SELECT (SELECT sum(qty) FROM v), id FROM log", [][]any{{"20.5", "A7"}})
			db.expect("SELECT name FROM sqlite_schema WHERE sql LIKE '%, as sent%' OR name = 'by_qty'", [][]any{{"t"}, {"by_qty"}})
			db.expect("PRAGMA integrity_check", [][]any{{"ok"}})
		}
	})
}

func TestWhatPreventsARetypingIsNamed(t *testing.T) {
	for kind, cases := range map[string]map[string]string{
		"postgres": {
			"CREATE VIEW totals AS SELECT sum(qty) FROM t":                      "view totals",
			"ALTER TABLE t ADD CONSTRAINT positive CHECK (qty > 0)":             "constraint positive",
			"CREATE INDEX doubled ON t ((qty * 2))":                             "index doubled",
			"ALTER TABLE t ADD twice bigint GENERATED ALWAYS AS (qty*2) STORED": "column twice",
		},
		"vertica": {"CREATE VIEW totals AS SELECT sum(qty) FROM t": "view totals"},
	} {
		for sql, name := range cases {
			on(t, kind, func(db database) {
				db.load(udx.Table{Name: "t", Columns: []udx.Column{db.column("qty", integer)}}, udx.Append, [][]any{{"1"}})
				db.query(sql)
				change := retype(db.retyping("qty", integer, text))
				change.Add = []udx.Column{db.column("added", text)}
				db.fails(db.change(change), name, "nothing has changed")
				if table := db.described("t"); table.Columns[0].Type.Kind != udx.Integer || slices.Contains(sqldialect.Names(table.Columns), "added") {
					db.Errorf("the table has changed: %v", table.Columns)
				}
			})
		}
	}
}

// The catalog shows no difference between these arrays and deeper ones.
func TestALoadPlannedBeforeAChangeStartsAgain(t *testing.T) {
	eachDatabase(t, func(db database) {
		table := udx.Table{Name: "t", Columns: []udx.Column{db.column("a", jsonText)}}
		db.load(table, udx.Append, [][]any{{"[1]"}})
		late, err := db.plan("t")
		db.must(err)
		defer late.Close()
		if db.kind == "vertica" { // where nothing holds a change up once Apply is over
			db.must(late.Apply(db.Context(), nil))
		}
		r := db.retyping("a", jsonText, jsonText)
		r.Wrap = &udx.Wrapping{Levels: 1, Add: 1}
		db.must(db.change(retype(r)))
		if db.kind == "vertica" {
			_, err = late.Copy(db.Context(), table, udx.Append, &udxtest.Rows{Columns: table.Columns, Values: [][]any{{"[2]"}}})
			db.must(err)
			err = late.Commit(db.Context())
		} else {
			err = late.Apply(db.Context(), nil)
		}
		if !errors.Is(err, udx.ErrConflict) {
			db.Errorf("got %v", err)
		}
		db.must(late.Close())
		db.expect("SELECT a FROM t", [][]any{{"[[1]]"}})
	})
}

func TestAChangeWaitsForALoadThatHasBegun(t *testing.T) {
	on(t, "postgres", func(db database) {
		table := udx.Table{Name: "t", Columns: []udx.Column{db.column("a", integer)}}
		db.load(table, udx.Append, [][]any{{"1"}})
		early, err := db.plan("t")
		db.must(err)
		defer early.Close()
		db.must(early.Apply(db.Context(), nil))
		r := db.retyping("a", integer, jsonText)
		r.Wrap = &udx.Wrapping{Add: 1}
		changed := make(chan error, 1)
		go func() { changed <- db.change(retype(r)) }()
		db.awaitWaiters("1")
		_, err = early.Copy(db.Context(), table, udx.Append, &udxtest.Rows{Columns: table.Columns, Values: [][]any{{"2"}}})
		db.must(errors.Join(err, early.Commit(db.Context()), <-changed))
		db.expect("SELECT a::text FROM t ORDER BY 1", [][]any{{`["1"]`}, {`["2"]`}})
	})
}
