package sqlload_test

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var allModes = []udx.Mode{udx.Append, udx.Replace, udx.Merge}

func TestFailedLoadsLeaveTheOldRows(t *testing.T) {
	eachDatabase(t, func(db database) {
		old, broken := numbered(3, "old"), errors.New("the input is cut short")
		db.load(db.notes(), udx.Append, old)
		for _, mode := range allModes {
			rows := &udxtest.Rows{Values: numbered(30000, "new"), Err: broken}
			if _, err := udxtest.Load(db.Context(), db.destination(), db.notes("id"), mode, rows); !errors.Is(err, broken) {
				db.Errorf("%s gave %v", mode, err)
			}
			db.expect(allNotes, old)
		}
	})
}

func TestTablesOfOneLoadCommitTogether(t *testing.T) {
	eachDatabase(t, func(db database) {
		for _, mode := range allModes {
			first, second := db.notes("id"), db.notes("id")
			first.Name, second.Name = "first_"+string(mode), "second_"+string(mode)
			db.load(first, udx.Append, [][]any{{"9", "old"}})
			load := db.begin(mode)
			db.describe(load, first.Name)
			db.describe(load, second.Name)
			db.must(load.Apply(db.Context(), []udx.Change{{Table: second, Create: true}}))
			for _, table := range []udx.Table{first, second} {
				_, err := load.Copy(db.Context(), table, mode, &udxtest.Rows{Values: numbered(2, "new")})
				db.must(err)
			}
			db.must(load.Close())
			db.expect("SELECT note FROM "+first.Name, [][]any{{"old"}})
		}
	})
}

func TestReadersSeeTheOldRowsUntilAReplaceCommits(t *testing.T) {
	eachDatabase(t, func(db database) {
		old, fresh := numbered(3, "old"), numbered(2, "new")
		db.load(db.notes(), udx.Append, old)
		if db.kind == "sqlite" {
			db.query("PRAGMA journal_mode = WAL") // otherwise readers wait
		}
		load := db.begin(udx.Replace)
		db.describe(load, "notes")
		db.must(load.Apply(db.Context(), nil))
		_, err := load.Copy(db.Context(), db.notes(), udx.Replace, &udxtest.Rows{Values: fresh})
		db.must(err)
		db.expect(allNotes, old)
		db.must(load.Commit(db.Context()))
		db.expect(allNotes, fresh)
	})
}

func TestADuplicateKeySaysHowToMerge(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.load(db.notes("id"), udx.Append, numbered(2, "old"))
		db.fails(db.try(db.notes("id"), udx.Append, numbered(3, "new")), "--mode merge")
		db.expect(allNotes, numbered(2, "old"))
	})
}

func TestMerge(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.query("CREATE TABLE notes (id INT, part VARCHAR(5), note VARCHAR(80), gone INT, kept INT DEFAULT 7)")
		table := db.notes("id", "part")
		table.Columns = append(table.Columns, db.column("part", text), db.column("gone", integer), db.column("kept", integer))
		db.load(table, udx.Append, [][]any{
			{"1", "old", "a", "1", "1"}, {"1", "other", "b", "1", "1"}, {"2", "twice", "a"}, {"2", "twice", "a"}, {nil, "no key", "a"}, {"5", "old", "a"}})
		table.Columns = table.Columns[:3]
		rows := [][]any{{"1", "first", "a"}, {"2", "once", "a"}, {"5", nil, "a"}}
		for range 20000 {
			rows = append(rows, []any{"3", "early", "a"})
		}
		db.load(table, udx.Merge, append(rows, []any{"3", "last", "a"}, []any{"1", "last", "a"}))
		db.expect("SELECT id, part, note, gone, kept FROM notes ORDER BY COALESCE(id, 0), part", [][]any{
			{nil, "a", "no key", nil, nil}, {"1", "a", "last", nil, "1"}, {"1", "b", "other", "1", "1"},
			{"2", "a", "once", nil, nil}, {"3", "a", "last", nil, "7"}, {"5", "a", nil, nil, nil}})
	})
}

func TestMergeKeepsIdsAndChildRows(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query(`CREATE TABLE notes (serial int GENERATED ALWAYS AS IDENTITY UNIQUE, id int PRIMARY KEY, note text);
			CREATE TABLE children (parent int REFERENCES notes ON DELETE CASCADE);
			INSERT INTO notes (id) VALUES (1); INSERT INTO children VALUES (1)`)
		db.load(db.notes("id"), udx.Merge, numbered(1, "new"))
		db.expect("SELECT serial, note FROM notes JOIN children ON parent = id", [][]any{{"1", "new"}})
	})
}

// together runs four jobs at once, and each again if it meets a conflict.
func (db database) together(job func(n int) error) {
	var jobs sync.WaitGroup
	for n := range 4 {
		jobs.Go(func() {
			err := job(n)
			if errors.Is(err, udx.ErrConflict) {
				err = job(n)
			}
			if err != nil {
				db.Error(err)
			}
		})
	}
	jobs.Wait()
}

func TestLoadsAtTheSameTime(t *testing.T) {
	eachDatabase(t, func(db database) {
		const n = 5000
		db.together(func(int) error { return db.try(db.notes(), udx.Append, numbered(n, "first")) })
		db.expect("SELECT COUNT(*) FROM notes", [][]any{{fmt.Sprint(4 * n)}})
		for i, mode := range []udx.Mode{udx.Replace, udx.Merge} {
			rows := (i + 1) * n
			db.together(func(job int) error { return db.try(db.notes("id"), mode, numbered(rows, fmt.Sprint(job))) })
			db.expect("SELECT COUNT(*), COUNT(DISTINCT note) FROM notes", [][]any{{fmt.Sprint(rows), "1"}})
		}
	})
}

func TestAPlanForATableThatHasChangedIsAConflict(t *testing.T) {
	eachDatabase(t, func(db database) {
		load := db.begin(udx.Append)
		db.describe(load, "notes")
		db.load(db.notes(), udx.Append, nil)
		if err := load.Apply(db.Context(), []udx.Change{{Table: db.notes(), Create: true}}); !errors.Is(err, udx.ErrConflict) {
			db.Errorf("got %v", err)
		}
	})
}

func TestAddAndLengthenColumns(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.query("CREATE TABLE Notes (id INT PRIMARY KEY, note VARCHAR(3))")
		load := db.begin(udx.Append)
		table := *db.describe(load, "NOTES")
		change := udx.Change{Table: udx.Table{Name: table.Name}, Add: []udx.Column{db.column("extra", integer)}}
		if note := table.Columns[1]; note.Type.Length+note.Type.Chars > 0 {
			change.Lengthen = []udx.Column{db.column("note", text)}
		}
		db.must(load.Apply(db.Context(), []udx.Change{change}))
		table.Columns = append(table.Columns, change.Add...)
		_, err := load.Copy(db.Context(), table, udx.Append, &udxtest.Rows{Values: [][]any{{"1", "longer than three", "2"}}})
		db.must(errors.Join(err, load.Commit(db.Context())))
		db.expect("SELECT id, note, extra FROM notes", [][]any{{"1", "longer than three", "2"}})
	})
}

func TestUsersTablesAreDescribedTruly(t *testing.T) {
	type want struct{ declared, described string }
	cases := map[string][]want{
		"vertica": {
			{"VARCHAR(5) PRIMARY KEY", "text(5), not null, fixed"}, {"SMALLINT NOT NULL", "integer, not null"}, {"VARCHAR", "text(80)"},
			{"CHAR(2)", "text(2)"}, {"LONG VARCHAR(70000)", "text(70000)"}, {"NUMERIC(9,2) DEFAULT 0", "decimal(9,2), default"},
			{"NUMERIC", "decimal(37,15)"}, {"REAL", "float"}, {"TIMESTAMP(3)", "timestamp(3)"}, {"TIMETZ", "timetz(6)"},
			{"BINARY(4)", "binary(4), fixed"}, {"VARBINARY(4)", "binary(4)"}, {"INTERVAL", "other"},
		},
		"postgres": {
			{"smallint PRIMARY KEY", "16-bit integer, not null"}, {"serial", "32-bit integer, not null, default"},
			{"bigint GENERATED ALWAYS AS IDENTITY", "integer, not null, default"}, {"real", "32-bit float"},
			{"numeric(9,2) DEFAULT 0", "decimal(9,2), default"}, {"numeric", "decimal"}, {"money", "decimal(18,2)"},
			{"varchar(5)", "text(5)"}, {"char(2)", "text(2)"}, {"varchar", "text"}, {"name", "text(63), fixed"},
			{"code", "text(3), not null, fixed"}, {"timestamp(0)", "timestamp(0)"}, {"timetz", "timetz(6)"},
			{"interval(2)", "interval(2)"}, {"jsonb", "json"}, {"inet", "other"}, {"int[]", "other"},
		},
		"sqlite": {
			{"INTEGER PRIMARY KEY", "integer, not null, default"}, {"TINYINT NOT NULL", "integer, not null"},
			{"VARCHAR(5) DEFAULT 'a'", "text, default"}, {"DECIMAL(38,10)", "decimal of 15 digits"}, {"DOUBLE", "float"},
			{"DATETIME", "timestamp(9)"}, {"STRING", "text"}, {"", "text"}, {"INT AS (c0 + 1)", "integer, default"},
		},
	}
	eachDatabase(t, func(db database) {
		if db.kind == "postgres" {
			db.query("CREATE DOMAIN short AS varchar(3); CREATE DOMAIN code AS short NOT NULL")
		}
		ddl := ""
		for i, c := range cases[db.kind] {
			ddl += fmt.Sprintf(", c%d %s", i, c.declared)
		}
		db.query("CREATE TABLE theirs (" + ddl[1:] + ")")
		table := db.describe(db.begin(udx.Append), "theirs")
		for i, c := range cases[db.kind] {
			column := table.Columns[i]
			got := column.Type.String()
			for i, trait := range []bool{column.NotNull, column.Default, column.Fixed} {
				if trait {
					got += []string{", not null", ", default", ", fixed"}[i]
				}
			}
			if got != c.described {
				db.Errorf("%s is described as %q, want %q", c.declared, got, c.described)
			}
		}
		if !reflect.DeepEqual(table.Key, []string{"c0"}) {
			db.Errorf("the key is %q", table.Key)
		}
	})
}

func TestTablesInOtherSchemas(t *testing.T) {
	eachServer(t, func(db database) {
		db.query("CREATE SCHEMA rowchute_sales")
		defer db.query("DROP SCHEMA rowchute_sales CASCADE")
		table := db.notes("id")
		table.Name = "rowchute_sales.notes"
		db.load(db.notes(), udx.Append, numbered(1, "default"))
		db.load(table, udx.Merge, numbered(2, "sales"))
		table.Name = "Rowchute_Sales.Notes"
		db.load(table, udx.Merge, numbered(3, "sales"))
		db.expect(allNotes, numbered(1, "default"))
		db.expect("SELECT id, note FROM rowchute_sales.notes ORDER BY id", numbered(3, "sales"))
	})
}

func TestTypesThatWouldRoundAreRefused(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query("CREATE TABLE t (hundreds numeric(5,-2), days interval day, exact interval day to second)")
		for _, name := range []string{"hundreds", "days"} {
			db.fails(db.try(udx.Table{Name: "t", Columns: []udx.Column{{Name: name}}}, udx.Append, [][]any{{"150"}}), name, "would round")
		}
		db.load(udx.Table{Name: "t", Columns: []udx.Column{{Name: "exact"}}}, udx.Append, [][]any{{"PT1S"}})
	})
}

func TestAMergeCountsTheRowsThatATablePassesOver(t *testing.T) {
	for kind, rules := range map[string][]string{
		"sqlite": {"CREATE TRIGGER pass BEFORE INSERT ON notes WHEN new.id < 0 BEGIN SELECT RAISE(IGNORE); END"},
		"postgres": {
			"CREATE RULE pass AS ON INSERT TO notes WHERE new.id < 0 DO INSTEAD NOTHING",
			"CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'; " +
				"CREATE TRIGGER pass BEFORE INSERT ON notes FOR EACH ROW WHEN (new.id < 0) EXECUTE FUNCTION pass()",
		},
	} {
		for _, rule := range rules {
			on(t, kind, func(db database) {
				db.load(db.notes(), udx.Append, [][]any{{"1", "old"}})
				db.query(rule)
				db.load(db.notes("id"), udx.Merge, [][]any{{"1", "new"}, {"2", "a"}, {"2", "b"}})
				db.fails(db.try(db.notes("id"), udx.Merge, [][]any{{"3", "c"}, {"-4", "d"}}), "1 of 2 rows")
			})
		}
	}
}
