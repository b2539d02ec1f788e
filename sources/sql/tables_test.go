package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/udx"
)

func TestSeveralTablesAllLoad(t *testing.T) {
	from := open(t, "sqlite")
	for i, name := range []string{"a", "ab", `"b,c"`, "unwanted"} {
		from.create(name, "id INTEGER, v TEXT", fmt.Sprintf("%d, 'x'", i))
	}
	registry := rowchute.NewRegistry(func() udx.Plugin { return sql.New() }, func() udx.Plugin { return sqlite.New() })
	for _, flags := range [][]string{{"a", "ab", `"b,c"`}, {`a, ab, "b,c"`}, {"A", "a*", `main."b,c"`}} {
		to := open(t, "sqlite")
		job := must(registry.NewJob(rowchute.Settings{
			Sources: []string{from.url}, To: to.url, Params: map[string][]string{"from_table": flags},
		}))
		summary := run(t, job)
		got := to.pairs("a", "v") + " " + to.pairs("ab", "v") + " " + to.pairs("b_c", "v")
		if got != "0=x 1=x 2=x" || summary.Rows != 3 {
			t.Errorf("%q gave %s from %d rows", flags, got, summary.Rows)
		}
	}
	s := from.table("a")
	s.Tables = []string{"ab"}
	expect(t, read(t, s, udx.Request{}), "0|x 1|x")
	s.Tables = []string{"ab", "absent"}
	expectError(t, s, udx.Request{}, `no table of the source matches "absent"`)
}

func TestRegroupingTablesRepeatsNoRows(t *testing.T) {
	from := open(t, "sqlite")
	for _, name := range []string{"Alpha", "b", "c"} {
		from.create(name, "id INTEGER PRIMARY KEY, v TEXT", "1, 'x'")
	}
	eachDestination(t, func(t *testing.T, to *database) {
		for _, step := range []struct {
			tables, refusal string
			mode            udx.Mode
			rows            int64
		}{
			{"alpha", "", udx.Append, 1},
			{"alpha b", "has been loaded on its own", udx.Append, 0},
			{"alpha b", "", udx.Merge, 2},
			{"alpha b c", "", udx.Append, 1},
			{"b", "has been loaded together with other tables", udx.Append, 0},
			{"b c", "", udx.Append, 0},
		} {
			s := incremental(from.table(""), "id", "")
			s.Tables = strings.Fields(step.tables)
			job := to.job(s)
			job.Mode = step.mode
			summary, err := job.Run(t.Context())
			refused := err != nil && step.refusal != "" && strings.Contains(err.Error(), step.refusal)
			if !refused && (err != nil || step.refusal != "" || summary.Rows != step.rows) {
				t.Errorf("%+v gave %d rows and the error %v", step, summary.Rows, err)
			}
		}
	})
}

func TestOneNameInTwoSchemasIsRefused(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE SCHEMA a CREATE TABLE t (id int); CREATE SCHEMA b CREATE TABLE t (id int)")
		s := d.table("")
		s.Tables = []string{"a.t", "b.t"}
		expectError(t, s, udx.Request{}, `matches both "a"."t" and "b"."t"`)
	})
}

func TestInvisibleColumnsAreRead(t *testing.T) {
	eachOf(t, "mysql", func(t *testing.T, from *database) {
		from.create("t", "tenant int NOT NULL DEFAULT 0 INVISIBLE, id int, note varchar(9), PRIMARY KEY (id, tenant)")
		from.insert("t (id, tenant, note)", "1, 1, 'a'", "1, 2, 'b'", "2, 1, 'c'")
		to := open(t, "sqlite")
		job := to.job(from.table("t"))
		job.Mode = udx.Merge
		run(t, job)
		if got := to.pairs("t", "tenant || note"); got != "1=1a 1=2b 2=1c" {
			t.Errorf("got %s", got)
		}
	})
}

func TestColumnsThatHoldNoDataAreNotRead(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("t", "id int, gone int", "1, 2")
		d.exec("ALTER TABLE t DROP gone")
		expect(t, read(t, d.table("t"), udx.Request{}), "1")
	})
	on(t, "sqlite", func(t *testing.T, d *database) {
		d.exec("CREATE VIRTUAL TABLE t USING fts5(body)", "INSERT INTO t VALUES ('a')")
		if got := paths(read(t, d.table("t"), udx.Request{})); got != "body" {
			t.Errorf("got the columns %s", got)
		}
	})
}

func TestANotNullThatIsNotValidIsNotBelieved(t *testing.T) {
	d := open(t, "postgres18")
	d.exec(`CREATE TABLE t AS SELECT i id, CASE WHEN i % 4 > 0 THEN i END n FROM generate_series(1, 100) i;
		ALTER TABLE t ALTER id SET NOT NULL, ADD CONSTRAINT later NOT NULL n NOT VALID`)
	s := d.table("t")
	s.Partitions, s.PartitionColumn = 4, "n"
	out := read(t, s, udx.Request{})
	if len(out.Records) != 100 || !out.Fields[0].NotNull || out.Fields[1].NotNull {
		t.Errorf("got %d rows with the fields %+v", len(out.Records), out.Fields)
	}
	d.exec("DELETE FROM t WHERE n IS NULL; ALTER TABLE t VALIDATE CONSTRAINT later")
	if !read(t, s, udx.Request{}).Fields[1].NotNull {
		t.Error("a validated NOT NULL was left out")
	}
}

func TestAMergeCopiesWholeATableThatLacksTheColumn(t *testing.T) {
	from := open(t, "sqlite")
	from.create("orders", "id INTEGER PRIMARY KEY, v TEXT, version INTEGER", "1, 'a', 1", "2, 'b', 2")
	from.create("regions", "id INTEGER PRIMARY KEY, v TEXT", "1, 'north'")
	to := open(t, "sqlite")
	merge := func(wantRows int64, want string) {
		t.Helper()
		job := to.job(incremental(from.table("*"), "version", "0"))
		job.Mode = udx.Merge
		summary := run(t, job)
		if got := to.pairs("orders", "v") + " " + to.pairs("regions", "v"); got != want || summary.Rows != wantRows {
			t.Errorf("got %s from %d rows, want %s from %d", got, summary.Rows, want, wantRows)
		}
		if !strings.Contains(fmt.Sprint(summary), `"regions"`) {
			t.Errorf("the summary does not name the table that was copied whole: %v", summary)
		}
	}
	merge(3, "1=a 2=b 1=north")
	from.exec("UPDATE regions SET v = 'south'", "UPDATE orders SET v = 'c', version = 3 WHERE id = 1")
	merge(2, "1=c 2=b 1=south")

	appending, merging := udx.Request{Ledger: new(ledger)}, udx.Request{Ledger: new(ledger), Mode: udx.Merge}
	expectError(t, incremental(from.table("*"), "version", ""), appending, "use --mode merge")
	expectError(t, incremental(from.table("*"), "absent", ""), merging, "none of the tables has that column")
	expectError(t, incremental(from.table("regions"), "version", ""), merging, "the columns are")
}
