package sql_test

import (
	"context"
	stdsql "database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/postgres"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/destinations/vertica"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/udx"
)

// These tests run whole jobs, and read the destinations without the source.

func eachDestination(t *testing.T, test func(*testing.T, *database)) {
	each(t, test, "mysql", "spark", "sqlserver", "oracle")
}

func (d *database) job(source udx.Source) *rowchute.Job {
	job := rowchute.NewJob()
	job.Sources = []udx.Source{source}
	job.Destination = map[string]udx.Destination{"postgres": postgres.New(), "sqlite": sqlite.New(), "vertica": vertica.New()}[d.kind]
	*job.Destination.Spec().Location = d.url
	return job
}

func run(t *testing.T, job *rowchute.Job) rowchute.Summary {
	t.Helper()
	summary, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// rows runs a query, and returns a string for each value and nil for each NULL.
func (d *database) rows(query string) (rows [][]any) {
	switch d.kind {
	case "postgres":
		return pgtest.Query(d.t, d.url, "SET DateStyle = ISO; SET TimeZone = UTC; SET IntervalStyle = iso_8601; SET extra_float_digits = 3; "+query)
	case "vertica":
		return verticatest.Query(d.t, d.url, query)
	}
	db := must(stdsql.Open("sqlite", strings.TrimPrefix(d.url, "sqlite:")))
	defer db.Close()
	result := must(db.Query(query))
	for result.Next() {
		var id, v stdsql.NullString
		if err := result.Scan(&id, &v); err != nil {
			d.t.Fatal(err)
		}
		rows = append(rows, []any{id.String, map[bool]any{true: v.String}[v.Valid]})
	}
	if err := result.Err(); err != nil {
		d.t.Fatal(err)
	}
	return rows
}

// pairs returns a table's ids, each with a value of its other column.
func (d *database) pairs(table, column string) string {
	var pairs []string
	for _, row := range d.rows("SELECT id, " + column + " FROM " + table + " ORDER BY 1, 2") {
		pairs = append(pairs, fmt.Sprint(row[0], "=", row[1]))
	}
	return strings.Join(pairs, " ")
}

// same compares two spellings of a value of a type.
func same(t udx.Type, a, b string) bool {
	var x, y value.Moment
	switch {
	case a == b:
		return true
	case t.Kind == udx.Float:
		bits := map[bool]int{true: 32, false: 64}[t.Bits == 32]
		f, errF := strconv.ParseFloat(a, bits)
		g, errG := strconv.ParseFloat(b, bits)
		return f == g && errF == nil && errG == nil
	case t.Kind == udx.Boolean:
		return must(strconv.ParseBool(a)) == must(strconv.ParseBool(b))
	case t.Kind == udx.Integer || t.Kind == udx.Decimal:
		f, okF := new(big.Rat).SetString(a)
		g, okG := new(big.Rat).SetString(b)
		return okF && okG && f.Cmp(g) == 0
	case t.Kind == udx.Interval:
		zeros := strings.NewReplacer("P0DT", "PT", "M0S", "M", "T0H0M0S", "")
		return zeros.Replace(a) == zeros.Replace(b)
	}
	return t.Kind != udx.Text && x.Parse([]byte(a)) && y.Parse([]byte(b)) && x.Kind == y.Kind && x.Time().Equal(y.Time())
}

func TestEveryTypeReachesEveryDestination(t *testing.T) {
	// What a destination's type cannot hold, where the column's type was promised.
	odd := []string{"NaN", "Infinity", "-Infinity"}
	unheld := map[string][]string{
		"postgres": {"a\x00b"},
		"sqlite":   odd,
		"vertica": {
			"-9223372036854775808", "infinity", "-infinity", "4713-01-01 BC", "5874897-12-31", "294276-12-31 23:59:59.999999",
			"0001-12-31 23:59:59.5 BC", "0044-03-15 BC", "12345-01-01", "0001-01-01 00:00:00+00 BC", "0044-03-15 00:00:00 BC",
		},
	}
	each(t, func(t *testing.T, from *database) {
		cells, fields := everyType(from), read(t, from.table("every_type"), udx.Request{Limit: 1}).Fields
		eachDestination(t, func(t *testing.T, to *database) {
			job := to.job(from.table("every_type"))
			var reasons []string
			job.OnReject = func(e *udx.DataError) error {
				reasons = append(reasons, e.Reason)
				return nil
			}
			summary := run(t, job)
			got := map[int]string{}
			for i, column := range summary.Tables[0].Table.Columns[1:] {
				expression := map[string]string{"postgres": "%s", "sqlite": "+%s", "vertica": "CAST(%s AS LONG VARCHAR)"}[to.kind]
				switch kind := column.Type.Kind; {
				case kind == udx.Binary && to.kind == "postgres":
					expression = "encode(%s, 'hex')"
				case to.kind == "vertica" && (kind == udx.Binary || kind == udx.Boolean):
					expression = "%s"
				}
				for _, row := range to.rows(fmt.Sprintf("SELECT id, "+expression+" FROM every_type WHERE c%d IS NOT NULL", fmt.Sprint("c", i), i)) {
					id := must(strconv.Atoi(row[0].(string)))
					got[id] = row[1].(string)
					if strings.HasPrefix(expression, "encode") {
						got[id] = string(must(hex.DecodeString(got[id])))
					}
				}
			}
			var missing []string
			for id, c := range cells {
				text, ok := got[id]
				oddDecimal := to.kind == "vertica" && fields[c.column+1].Type.Kind == udx.Decimal && slices.Contains(odd, c.text)
				if !ok && (oddDecimal || slices.Contains(unheld[to.kind], c.text)) {
					missing = append(missing, c.text)
				} else if !ok || !same(fields[c.column+1].Type, text, c.text) {
					t.Errorf("%s: got %.60q (%v), want %.60q", from.typeCases()[c.column].declared, text, ok, c.text)
				}
			}
			if len(missing) != len(reasons) || int(summary.Rows) != len(cells)-len(reasons) {
				t.Errorf("%q are missing from %d rows, and the rejects are %q", missing, summary.Rows, reasons)
			}
			t.Logf("%d values are equal, and %q were rejected", len(got), missing)
		})
	})
}

func TestDDLHasTheConstraints(t *testing.T) {
	eachOf(t, "mysql", func(t *testing.T, from *database) {
		from.create("orders", "region varchar(2) NOT NULL, id bigint unsigned, total decimal(9,2) NOT NULL, note varchar(10), PRIMARY KEY (id, region)")
		eachDestination(t, func(t *testing.T, to *database) {
			ddl := strings.Join(must(to.job(from.table("orders")).Plan(t.Context())).Tables[0].DDL, "\n")
			want := map[string]string{"postgres": `"total" NUMERIC NOT NULL`, "sqlite": `"total" DECIMAL NOT NULL`, "vertica": `"note" VARCHAR(40),`}[to.kind]
			if !strings.Contains(ddl, want) || !strings.Contains(ddl, `PRIMARY KEY ("id", "region")`) || strings.Count(ddl, "NOT NULL") != 3 {
				t.Errorf("got %s", ddl)
			}
		})
	})
}

func TestALostSourceLoadsNothing(t *testing.T) {
	each(t, func(t *testing.T, from *database) {
		from.exec("CREATE TABLE big (id int PRIMARY KEY, note varchar(40))",
			"INSERT INTO big SELECT seq, md5(concat(seq)) FROM "+from.series(40000))
		eachDestination(t, func(t *testing.T, to *database) {
			to.create("big", "id integer, note varchar(200)", "0, 'old'")
			for _, partitions := range []int{1, 2} {
				s := from.table("big")
				var proxy *faultproxy.Proxy
				proxy, s.URL = faultproxy.ForURL(t, s.URL)
				s.Partitions = partitions
				proxy.Set(faultproxy.Fault{FromServer: true, AfterBytes: 1_000_000})
				job := to.job(s)
				job.Mode = udx.Replace
				if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), `reading table "big" failed after`) {
					t.Errorf("got the error %v", err)
				}
				if got := to.pairs("big", "note"); got != "0=old" {
					t.Errorf("the table holds %.60s", got)
				}
			}
		})
	}, "sqlite", "vertica", "spark", "sqlserver", "oracle")
}

func TestOtherLostSourcesFail(t *testing.T) {
	for kind, query := range map[string]string{
		"spark":   "SELECT id FROM range(500000)",
		"vertica": "SELECT a.id x, b.id y FROM t a CROSS JOIN t b",
	} {
		t.Run(kind, func(t *testing.T) {
			d := open(t, kind)
			d.create("t", "id int", numbers(300, strconv.Itoa)...)
			s := d.query(query)
			var proxy *faultproxy.Proxy
			proxy, s.URL = faultproxy.ForURL(t, s.URL)
			proxy.Set(faultproxy.Fault{FromServer: true, AfterBytes: 500_000})
			expectError(t, s, udx.Request{}, "reading the query failed after")
			if got := lines(read(t, d.query(query), udx.Request{Limit: 3000})); len(slices.Compact(slices.Sorted(slices.Values(got)))) != 3000 {
				t.Errorf("the next read gave %d rows, or equal ones", len(got))
			}
		})
	}
}

func TestMergeKeepsTheLastRowOfEachKey(t *testing.T) {
	eachOf(t, "mysql", func(t *testing.T, from *database) {
		from.create("changes", "id int, version int, note varchar(9)", "1, 3, 'last'", "1, 1, 'first'", "2, 2, 'new'", "1, 2, 'second'")
		eachDestination(t, func(t *testing.T, to *database) {
			to.create("t", "id integer, note varchar(40)", "1, 'old'", "3, 'kept'")
			job := to.job(from.query("SELECT id, note FROM changes ORDER BY version"))
			job.Table, job.Mode, job.Key = "t", udx.Merge, []string{"id"}
			run(t, job)
			if to.pairs("t", "note") != "1=last 2=new 3=kept" {
				t.Errorf("got %s", to.pairs("t", "note"))
			}
		})
	})
}

func TestIncrementalLoads(t *testing.T) {
	for _, mode := range []udx.Mode{udx.Append, udx.Merge} {
		t.Run(string(mode), func(t *testing.T) {
			eachDestination(t, func(t *testing.T, to *database) {
				server := "postgres"
				if to.kind == "postgres" {
					server = to.server
				}
				from := open(t, server)
				from.create("t", "id int PRIMARY KEY, note varchar(9), seen timestamptz", "1, 'a', '2024-01-01 12:00Z'")
				// Each time, three runs of the job start at once.
				load := func(wantRows int64, want string) {
					t.Helper()
					var wg sync.WaitGroup
					var summaries [3]rowchute.Summary
					var errs [3]error
					for i := range summaries {
						job := to.job(incremental(from.table("t"), "seen", "5m"))
						job.Mode = mode
						wg.Go(func() { summaries[i], errs[i] = job.Run(t.Context()) })
					}
					wg.Wait()
					rows := summaries[0].Rows + summaries[1].Rows + summaries[2].Rows
					if err, got := errors.Join(errs[:]...), to.pairs("t", "note"); err != nil || got != want || rows != wantRows {
						t.Fatalf("got %s from %d rows and the error %v, want %s from %d", got, rows, err, want, wantRows)
					}
				}
				late := must(pgconn.Connect(t.Context(), from.url))
				defer late.Close(t.Context())
				must(late.Exec(t.Context(), "BEGIN; INSERT INTO t VALUES (2, 'late', '2024-01-01 11:56Z')").ReadAll())
				load(1, "1=a")
				from.insert("t", "3, 'tie', '2024-01-01 12:00Z'")
				load(1, "1=a 3=tie")
				must(late.Exec(t.Context(), "COMMIT").ReadAll())
				load(1, "1=a 2=late 3=tie")
				load(0, "1=a 2=late 3=tie")
				if mode == udx.Merge {
					from.exec("UPDATE t SET note = 'b', seen = '2024-01-01 13:00Z' WHERE id = 1")
					load(1, "1=b 2=late 3=tie")
				}
			})
		})
	}
}

// overtaken is a source that lets another run finish after its own has first used the destination.
type overtaken struct {
	udx.Source
	otherRun func()
}

func (o overtaken) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if _, err := req.Ledger.Get(ctx, "unused"); err != nil {
		return nil, err
	}
	o.otherRun()
	return o.Source.Open(ctx, req)
}

func TestATableThatAnotherRunHasJustMadeIsNotDropped(t *testing.T) {
	from := open(t, "sqlite")
	from.create("t", "id INTEGER, v TEXT", "1, 'x'")
	eachDestination(t, func(t *testing.T, to *database) {
		first := to.job(incremental(from.table("t"), "id", ""))
		second := to.job(overtaken{incremental(from.table("t"), "id", ""), sync.OnceFunc(func() { run(t, first) })})
		second.Table = "t"
		run(t, second)
		if got := to.pairs("t", "v"); got != "1=x" {
			t.Errorf("got %s", got)
		}
	})
}

func TestAFailedLoadLeavesTheMark(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, from *database) {
		to := open(t, "sqlite")
		from.create("t", "id int, note text", "1, 'a'", "2, NULL")
		to.create("t", "id integer, note text NOT NULL")
		if _, err := to.job(incremental(from.table("t"), "id", "0")).Run(t.Context()); err == nil {
			t.Fatal("a NULL was loaded")
		}
		from.exec("UPDATE t SET note = 'b' WHERE id = 2")
		run(t, to.job(incremental(from.table("t"), "id", "0")))
		if to.pairs("t", "note") != "1=a 2=b" {
			t.Errorf("got %s", to.pairs("t", "note"))
		}
	})
}

func TestAPatternCopiesManyTables(t *testing.T) {
	from := open(t, "sqlite")
	from.create("a", "id INTEGER PRIMARY KEY, v TEXT", "1, 'x'")
	from.create(`"Odd Name"`, "id INTEGER, v REAL", "2, 0.5")
	from.create("empty", "id INTEGER, v DATE")
	eachDestination(t, func(t *testing.T, to *database) {
		for range 2 {
			run(t, to.job(incremental(from.table("*"), "id", "")))
		}
		if got := to.pairs("a", "v") + " " + to.pairs("odd_name", "v") + " " + to.pairs("empty", "v"); got != "1=x 2=0.5 " {
			t.Errorf("got %s", got)
		}
	})
}

func TestLoadingWithinOneDatabase(t *testing.T) {
	eachDestination(t, func(t *testing.T, d *database) {
		if d.kind == "sqlite" {
			d.url = "sqlite:" + t.TempDir() + "/journalled.db" // where a reader blocks a writer
			d.run = runner(t, "sqlite", strings.TrimPrefix(d.url, "sqlite:"))
		}
		d.create("a", "id integer, v varchar(9)", "1, 'x'")
		job := d.job(d.query("SELECT id, v FROM a"))
		job.Table = "b"
		run(t, job)
		if d.pairs("b", "v") != "1=x" {
			t.Errorf("got %s", d.pairs("b", "v"))
		}
	})
}
