package sql_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func numbers(n int, row func(i int) string) []string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = row(i + 1)
	}
	return rows
}

func paths(out *udxtest.Recorder) string {
	var paths []string
	for _, f := range out.Fields {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, ",")
}

func TestContract(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer PRIMARY KEY, note varchar(9)", numbers(30, func(i int) string { return fmt.Sprintf("%d, 'n%d'", i-9, i) })...)
		udxtest.Source(t, func() udx.Source { return d.table("t") })
	})
}

func TestConstraints(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "a integer NOT NULL, b integer NOT NULL, c integer NOT NULL, e integer, PRIMARY KEY (b, a)")
		for want, out := range map[string]*udxtest.Recorder{
			"true 2 true 1 true 0 false 0 ": read(t, d.table("t"), udx.Request{}),
			"true 0 true 0 ":                read(t, d.table("t"), udx.Request{Columns: []string{"A", "c"}}),
			"false 0 ":                      read(t, d.query("SELECT y.a FROM t x LEFT JOIN t y ON x.e = y.e"), udx.Request{}),
		} {
			var got string
			for _, f := range out.Fields {
				got += fmt.Sprint(f.NotNull, f.Primary, " ")
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}, "spark")
}

func TestKeysThatDoNotHoldAreLeftOut(t *testing.T) {
	check := func(t *testing.T, d *database) {
		if f := read(t, d.table("t"), udx.Request{}).Fields[0]; f.Primary != 0 || f.NotNull {
			t.Errorf("got %+v", f)
		}
	}
	on(t, "sqlite", func(t *testing.T, d *database) {
		d.create("t", "a text PRIMARY KEY", "NULL")
		check(t, d)
	})
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("t", "a int PRIMARY KEY", "1")
		d.exec("CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (1)")
		check(t, d)
	})
}

func TestOddNames(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		names := []string{"select", "Mixed Case", "a?b", "it's", "x`y]", `back\slash`, "@p1 :1 $1", "größe%s", `a"b`}
		tables := []string{"order", "My? 'Table'", `q"; --`, "a.b*"}
		switch d.kind {
		case "oracle": // allows no double quote
			names, tables = names[:len(names)-1], tables[:2]
		case "spark": // allows only letters, digits and _ in a table's name
			tables = tables[:1]
		}
		var columns []string
		for _, name := range names {
			columns = append(columns, d.quote(name)+" integer")
		}
		for _, table := range tables {
			d.create(d.quote(table), strings.Join(columns, ", "), numbers(4, func(i int) string { return strings.Repeat("0, ", len(names)-1) + fmt.Sprint(i) })...)
			s := d.table(strings.ToUpper(table))
			if strings.Contains(table, ".") {
				s.Table = `"` + table + `"`
			}
			s.Partitions, s.PartitionColumn = 2, names[len(names)-1]
			req := udx.Request{}
			for _, name := range names {
				req.Predicates = append(req.Predicates, udx.Predicate{Column: name, Op: "<", Kind: udx.Integer, Values: []string{"4"}})
			}
			if out := read(t, s, req); len(out.Records) != 3 || paths(out) != strings.Join(names, ",") {
				t.Errorf("%s: got %q in the columns %s", table, lines(out), paths(out))
			}
		}
	})
}

func TestQueries(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer, note varchar(9)", "1, 'a'", "3, 'c'", "2, '?'")
		twice := d.query("SELECT id a, note a, id + 1, id a_2 FROM t -- a comment")
		twice.Where = "WHERE a > 2 OR a < 0"
		if d.kind != "oracle" && d.kind != "vertica" { // these cannot describe such a query
			out := read(t, twice, udx.Request{})
			expect(t, out, "3|c|4|3")
			if !strings.HasPrefix(paths(out), "a,a_3,") {
				t.Errorf("got the paths %s", paths(out))
			}
		}
		ordered := d.query("WITH w AS (SELECT * FROM t WHERE note <> '?') SELECT id, note FROM w ORDER BY id DESC;\n")
		if d.kind == "vertica" { // the stand-in has no WITH
			ordered.Query = "SELECT id, note FROM t WHERE note <> '?' ORDER BY id DESC;"
		}
		expect(t, read(t, ordered, udx.Request{Limit: 1, Columns: []string{"note"}}), "c")
		expect(t, read(t, d.query("SELECT note FROM t WHERE id = 0"), udx.Request{}), "")
		if out := read(t, d.table("t"), udx.Request{Limit: 2}); len(out.Records) != 2 {
			t.Errorf("a limit of 2 gave %q", lines(out))
		}
		expectError(t, d.query("SELECT absent FROM t"), udx.Request{}, "the query: ")
	})
}

// A merge keeps the last row of each key, so a query's order matters.
func TestOrderSurvivesAWrapper(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer", "1", "3", "2", "4")
		for _, query := range []string{"SELECT id FROM t ORDER BY id DESC", "SELECT id FROM t ORDER BY id DESC LIMIT 3"} {
			s := d.query(query)
			s.Where = "id > 1"
			if got := lines(read(t, s, udx.Request{})); !slices.Equal(got, []string{"4", "3", "2"}) {
				t.Errorf("%s: got %q", query, got)
			}
		}
	}, "sqlserver", "oracle")
}

func TestPatterns(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("sale_a", "x integer", "1")
		d.create("sale_b", "x varchar(3), y integer", "'two', 2")
		d.create("salesman", "x integer", "3")
		if d.kind == "postgres" {
			d.exec(`CREATE VIEW sale_view AS SELECT 1; CREATE TABLE sale_c (x int) PARTITION BY LIST (x);
				CREATE TABLE sale_c1 PARTITION OF sale_c DEFAULT; CREATE SCHEMA "Other"; CREATE TABLE "Other".sale_d AS SELECT 4`)
			expect(t, read(t, d.table("other.*"), udx.Request{}), "4")
		}
		s := d.table("SALE_*")
		s.Partitions = 2
		out := read(t, s, udx.Request{})
		expect(t, out, "1 two|2")
		var parts []string
		for _, f := range out.Fields {
			parts = append(parts, strings.ToLower(f.Part))
		}
		if want := "sale_a sale_b sale_b" + map[string]string{"postgres": " sale_c"}[d.kind]; strings.Join(parts, " ") != want {
			t.Errorf("got the parts %q", parts)
		}
		expectError(t, d.table("sale"), udx.Request{}, `no table of the source matches "sale"; its tables are: "`)
		expectError(t, d.table(""), udx.Request{}, "--from-table or --query")
	})
}

func TestNamesThatDifferOnlyInCase(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("ab", `x int, "X" int`, "1, 2")
		d.create(`"Ab"`, "x int", "3")
		expect(t, read(t, d.table("ab"), udx.Request{Columns: []string{"x"}}), "1|2")
		expect(t, read(t, d.table("public.Ab"), udx.Request{}), "3")
		expectError(t, d.table("AB"), udx.Request{}, `matches both "public"."Ab" and "public"."ab"`)
		expectError(t, d.table("a*"), udx.Request{}, "too alike")
	})
}

func TestReadingNeverWrites(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer", "1")
		file := filepath.Join(t.TempDir(), "written")
		queries := []string{"DELETE FROM t", "DELETE FROM t RETURNING id", "DROP TABLE t", "SELECT id FROM t; COMMIT; DELETE FROM t", "INSERT INTO t VALUES (2)"}
		switch d.kind {
		case "postgres":
			queries = append(queries, "WITH w AS (DELETE FROM t RETURNING id) SELECT * FROM w")
		case "mysql":
			d.exec("CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END")
			queries = append(queries, "SELECT id FROM t INTO OUTFILE '"+file+"'", "SELECT wipe()")
			if d.server == "mariadb" {
				d.exec("CREATE SEQUENCE s")
				queries = append(queries, "SELECT NEXTVAL(s)")
			}
		case "sqlite":
			queries = append(queries, "VACUUM INTO '"+file+"'", "SELECT id FROM t) q; COMMIT; ATTACH '"+file+"' AS x; SELECT * FROM (SELECT id FROM t")
		}
		for _, query := range queries {
			if _, err := udxtest.Read(t.Context(), d.query(query), udx.Request{}); err == nil {
				t.Errorf("%s was run", query)
			}
		}
		expect(t, read(t, d.table("t"), udx.Request{}), "1")
		if _, err := os.Stat(file); err == nil {
			t.Error("a query wrote a file")
		}
	}, "sqlserver")
}

func TestCancelStopsTheServer(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		running := func() bool {
			return len(pgtest.Query(t, d.url, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")) > 0
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			_, err := udxtest.Read(ctx, d.query("SELECT pg_sleep(3600)"), udx.Request{})
			done <- err
		}()
		for !running() {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
		if !errors.Is(<-done, context.Canceled) {
			t.Error("the read did not report the cancel")
		}
		for running() {
			time.Sleep(10 * time.Millisecond)
		}
	})
}

type fullSink struct{ *udxtest.Recorder }

var errFull = errors.New("the destination is full")

func (fullSink) Write(*udx.Batch) error { return errFull }

// Each result is far too large to be read to its end, or held in memory.
func TestResultsStreamAndStopEarly(t *testing.T) {
	mysql := (&database{server: "mysql"}).series(100_000)
	for server, query := range map[string]string{
		"postgres":   "SELECT generate_series(1, 1e15::int8)",
		"postgres18": "SELECT generate_series(1, 1e15::int8)",
		"mysql":      "SELECT REPEAT('x', 1000000 + seq) FROM " + mysql,
		"mariadb":    "SELECT seq FROM seq_1_to_1000000000000000",
		"sqlite":     "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n",
		"spark":      "SELECT id FROM range(0, 100000000, 1, 1000)",
	} {
		on(t, server, func(t *testing.T, d *database) {
			feed := must(d.query(query).Open(t.Context(), udx.Request{}))
			defer feed.Close()
			if err := feed.Read(t.Context(), "", fullSink{}); !errors.Is(err, errFull) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestWrongSettings(t *testing.T) {
	d := open(t, "postgres")
	d.create("t", "id int, note text, flag boolean")
	for want, change := range map[string]func(*sql.Source, *udx.Request){
		"not both":                        func(s *sql.Source, _ *udx.Request) { s.Query = "SELECT 1" },
		"from 1 to 64":                    func(s *sql.Source, _ *udx.Request) { s.Partitions = 1000 },
		"name one with --partition-col":   func(s *sql.Source, _ *udx.Request) { s.Partitions = 2 },
		"a number, date or time column":   func(s *sql.Source, _ *udx.Request) { s.Partitions, s.PartitionColumn = 2, "note" },
		`columns are: "id", "note"`:       func(s *sql.Source, _ *udx.Request) { s.PartitionColumn = "di" },
		"TABLE or SCHEMA.TABLE":           func(s *sql.Source, _ *udx.Request) { s.Table = "a.b.c" },
		"--look-back needs --incremental": func(s *sql.Source, _ *udx.Request) { s.LookBack = "1h" },
		"--if-restarted needs":            func(s *sql.Source, _ *udx.Request) { s.IfRestarted = "load" },
		"can remember":                    func(s *sql.Source, r *udx.Request) { s.Incremental, r.Ledger = "id", nil },
		"with --limit":                    func(s *sql.Source, r *udx.Request) { s.Incremental, r.Limit = "id", 1 },
		"with --mode replace":             func(s *sql.Source, r *udx.Request) { s.Incremental, r.Mode = "id", udx.Replace },
		"is of type boolean":              func(s *sql.Source, _ *udx.Request) { s.Incremental = "flag" },
		"must be a whole number":          func(s *sql.Source, _ *udx.Request) { s.Incremental, s.LookBack = "id", "1h" },
	} {
		s, req := d.table("t"), udx.Request{Ledger: new(ledger)}
		change(s, &req)
		var usage *udx.UsageError
		if _, err := udxtest.Read(t.Context(), s, req); !errors.As(err, &usage) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a usage error with %q", err, want)
		}
	}
}
