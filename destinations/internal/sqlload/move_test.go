package sqlload_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/udx"
)

var rowID = udx.Type{Kind: udx.UUID}

func (db database) child(suffix string, columns ...udx.Column) udx.Table {
	links := []udx.Column{db.column(udx.RowID, rowID), db.column(udx.ParentRowID, rowID), db.column(udx.RowPosition, integer)}
	return udx.Table{Name: "t" + suffix, Suffix: suffix, Columns: append(links, columns...)}
}

// orders fills t with three orders, of which the second has no line.
func (db database) orders() {
	columns := []udx.Column{db.column("id", integer), db.column("line_qty", integer), db.column("line_sku", text)}
	db.load(udx.Table{Name: "t", Columns: columns}, udx.Append, [][]any{{"1", "5", "a"}, {"2", nil, nil}, {"3", nil, "c"}})
}

// linesRepeat returns the changes of a day on which an order has two lines, and ids and quantities have letters.
func (db database) linesRepeat() []udx.Change {
	qty, sku := db.column("qty", text), db.column("sku", text)
	parent := retype(db.retyping("id", integer, text))
	parent.Add, parent.NumberRows = []udx.Column{db.column(udx.RowID, rowID)}, true
	return []udx.Change{parent, {Table: db.child("_line", qty, sku), Create: true, Move: &udx.Move{From: "t", Columns: []udx.MovedColumn{
		{From: db.column("line_qty", integer), To: qty}, {From: db.column("line_sku", text), To: sku},
	}}}}
}

func (db database) hasColumns(table string, want ...string) {
	db.Helper()
	if got := sqldialect.Names(db.described(table).Columns); !slices.Equal(got, want) {
		db.Errorf("%s has the columns %v, want %v", table, got, want)
	}
}

func (db database) linesHaveMoved() {
	db.Helper()
	db.hasColumns("t", "id", udx.RowID)
	db.expect("SELECT t.id, l.row_position, l.qty, l.sku FROM t AS t LEFT JOIN t_line AS l "+
		"ON l.parent_row_id = t.row_id AND l.row_id = t.row_id ORDER BY t.id",
		[][]any{{"1", "1", "5", "a"}, {"2", nil, nil, nil}, {"3", "1", nil, "c"}})
	db.count("t_line", 2)
}

func TestValuesMoveToAChildTable(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.orders()
		db.must(db.change(db.linesRepeat()...))
		db.linesHaveMoved()
		db.expect("SELECT COUNT(DISTINCT row_id) FROM t WHERE row_id < '01000000-0000-7000-8000-000000000000'", [][]any{{"3"}})
		if db.kind != "vertica" {
			db.expect("SELECT id FROM t ORDER BY row_id", [][]any{{"1"}, {"2"}, {"3"}})
		}
	})
}

func TestAMoveTakesInnerListsAlongAndGoesDownStepByStep(t *testing.T) {
	const first, second, third = "0190a3f2-7c11-7abc-8def-000000000001", "0190a3f2-7c11-7abc-8def-000000000002", "0190a3f2-7c11-7abc-8def-000000000003"
	eachDatabase(t, func(db database) {
		old, between, rate := db.column("line_tax", integer), db.column("tax", integer), db.column("rate", decimal)
		db.load(udx.Table{Name: "t", Columns: []udx.Column{db.column(udx.RowID, rowID), db.column("id", integer), old}},
			udx.Append, [][]any{{first, "1", "20"}, {second, "2", nil}, {third, "3", nil}, {nil, "4", "7"}})
		db.load(db.child("_note", db.column("note", text)), udx.Append, [][]any{{first, second, "1", "x"}, {third, second, "2", "y"}})
		db.must(db.change(
			udx.Change{Table: db.child("_line", between), Create: true,
				Move: &udx.Move{From: "t", Columns: []udx.MovedColumn{{From: old, To: between}}, Inner: []string{"t_note"}}},
			udx.Change{Table: db.child("_line_tax", rate), Create: true,
				Move: &udx.Move{From: "t_line", Columns: []udx.MovedColumn{{From: between, To: rate}}}},
		))
		db.hasColumns("t", udx.RowID, "id")
		db.hasColumns("t_line", udx.RowID, udx.ParentRowID, udx.RowPosition)
		lines := " FROM t AS t JOIN t_line AS l ON l.parent_row_id = t.row_id "
		db.expect("SELECT t.id"+lines+"ORDER BY 1", [][]any{{"1"}, {"2"}, {"4"}})
		db.expect("SELECT t.id, n.note"+lines+"JOIN t_note AS n ON n.parent_row_id = l.row_id ORDER BY 2", [][]any{{"2", "x"}, {"2", "y"}})
		db.expect("SELECT t.id, CAST(x.rate AS INTEGER)"+lines+"JOIN t_line_tax AS x ON x.parent_row_id = l.row_id ORDER BY 1",
			[][]any{{"1", "20"}, {"4", "7"}})
	})
}

func TestWhatPreventsAMoveIsNamed(t *testing.T) {
	type obstacle struct{ name, sql, more string }
	common := []obstacle{{"view skus", "CREATE VIEW skus AS SELECT line_sku FROM t", ""}}
	index := obstacle{"index by_sku", `CREATE INDEX by_sku ON t ("line_sku")`, ""}
	for kind, obstacles := range map[string][]obstacle{
		"vertica": {{"view everything", "CREATE VIEW everything AS SELECT * FROM t", ""}},
		"postgres": {
			index,
			{"constraint one_each", "ALTER TABLE t ADD CONSTRAINT one_each UNIQUE (line_sku)", ""},
			{
				"trigger upper", "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.line_sku = upper(NEW.line_sku); RETURN NEW; END'",
				"CREATE TRIGGER upper BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()",
			},
		},
		"sqlite": {
			index,
			{"view above", "CREATE VIEW below AS SELECT * FROM t", `CREATE VIEW above AS SELECT "line_sku" FROM below`},
			{"view counted", "CREATE VIEW counted (a, b, c) AS SELECT * FROM t", ""},
			{"trigger noted", "CREATE TRIGGER noted AFTER INSERT ON t BEGIN SELECT new.line_qty; END", ""},
			{"table stock", "CREATE TABLE stock (sku REFERENCES t (line_sku))", ""},
			{"column twice", "ALTER TABLE t ADD twice AS (line_qty * 2)", ""},
		},
	} {
		for _, o := range slices.Concat(common, obstacles) {
			on(t, kind, func(db database) {
				db.orders()
				db.query(o.sql)
				if o.more != "" {
					db.query(o.more)
				}
				before := db.described("t")
				db.fails(db.change(db.linesRepeat()...), o.name, "line_sku must move", "nothing has changed")
				if after := db.described("t"); !reflect.DeepEqual(before, after) || db.described("t_line") != nil {
					db.Errorf("the tables have changed: %v", after)
				}
			})
		}
	}
}

func TestAViewOfOtherColumnsSurvivesAMove(t *testing.T) {
	on(t, "sqlite", func(db database) {
		db.orders()
		db.query("CREATE TABLE stock (line_sku)")
		db.query("CREATE VIEW ids AS SELECT id, s.line_sku FROM t LEFT JOIN stock AS s")
		db.must(db.change(db.linesRepeat()...))
		db.count("ids", 3)
	})
}

// repeatLines makes the changes of linesRepeat as the engine does, with their lineage.
func (db database) repeatLines() error {
	load, err := db.plan("t", "t_line")
	if err != nil {
		return err
	}
	defer load.Close()
	ctx, changes := db.Context(), db.linesRepeat()
	parent, err := load.Table(ctx, "t")
	if err != nil {
		return err
	}
	if slices.Contains(sqldialect.Names(parent.Columns), udx.RowID) {
		changes[0].Add = nil
	}
	if err := load.(udx.LedgerStore).CreateLedger(ctx); err != nil {
		return err
	}
	steps := []func() error{
		func() error { return load.Apply(ctx, changes) },
		func() error {
			return load.(udx.LineageStore).WriteLineage(ctx, "t", func(l udx.Lineage) error {
				l.Set("_line", "qty", json.RawMessage("{}"))
				return nil
			})
		},
	}
	if db.destination().Dialect().Limits().DDLCommits {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return load.Commit(ctx)
}

// linesAreWhole checks that each line can be read in just one place, and reports whether that is the child table.
func (db database) linesAreWhole() bool {
	db.Helper()
	if len(db.tablesLike("t_line")) > 0 {
		db.expect("SELECT sku FROM t_line ORDER BY sku", [][]any{{"a"}, {"c"}})
		return true
	}
	db.expect("SELECT id, line_qty, line_sku FROM t ORDER BY id", [][]any{{"1", "5", "a"}, {"2", nil, nil}, {"3", nil, "c"}})
	return false
}

func (db database) tablesLike(pattern string) [][]any {
	catalog := map[string]string{"vertica": "v_catalog", "postgres": "information_schema"}[db.kind]
	return db.query(fmt.Sprintf("SELECT table_name FROM %s.tables WHERE table_schema = CURRENT_SCHEMA() AND table_name LIKE '%s'", catalog, pattern))
}

func TestAChangeSurvivesALostConnectionAfterEveryStatement(t *testing.T) {
	eachServer(t, func(db database) {
		proxy, far := db.proxied()
		outcomes := map[bool]int{}
		for statement := 0; ; statement++ {
			for _, name := range db.tablesLike("%") {
				db.query(fmt.Sprint("DROP TABLE ", name[0]))
			}
			db.orders()
			// The server says that it is ready once a statement is over.
			proxy.Set(faultproxy.Fault{FromServer: true, Match: "Z\x00\x00\x00\x05", Skip: statement})
			if far.repeatLines() == nil {
				break
			}
			moved := db.linesAreWhole()
			outcomes[moved]++

			load, err := db.plan("t")
			db.must(err)
			lineage, err := load.(udx.LineageStore).ReadLineage(db.Context(), "t")
			db.must(err)
			db.must(load.Close())
			if moved != db.linesAreWhole() || moved != (lineage["_line"] != nil) {
				db.Fatalf("after statement %d the lines had moved: %v, and the lineage is %s", statement, moved, lineage)
			}
			if !moved {
				db.must(db.repeatLines())
			}
			db.linesHaveMoved()
			if left := slices.Concat(db.tablesLike("rowchute_new%"), db.tablesLike("rowchute_old%")); len(left) > 0 {
				db.Fatalf("after statement %d, %v are left over", statement, left)
			}
		}
		if outcomes[false] < 10 || outcomes[true] == 0 {
			db.Errorf("the connection broke too seldom: %v", outcomes)
		}
	})
}

func TestRowsThatAnotherProgramAddsDuringASwapAreKept(t *testing.T) {
	on(t, "vertica", func(db database) {
		db.orders()
		proxy, far := db.proxied()
		proxy.Set(faultproxy.Fault{Match: `SELECT COUNT(*) FROM "` + db.query("SELECT CURRENT_SCHEMA()")[0][0].(string) + `"."rowchute_old`})
		db.fails(far.repeatLines(), "as the next load will")
		old := db.tablesLike("rowchute_old%")[0][0].(string)
		db.query("INSERT INTO " + old + " (id) VALUES (4)")
		db.linesHaveMoved()
		db.count(old, 4)
	})
}
