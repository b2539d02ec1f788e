package sql_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// ledger is a udx.Ledger whose every change is committed at once.
type ledger struct {
	udx.Ledger
	scopes map[string]map[string]string
	puts   int
}

func (l *ledger) Get(_ context.Context, scope string, _ ...string) (map[string]string, error) {
	if l.scopes == nil {
		l.scopes = map[string]map[string]string{}
	}
	if l.scopes[scope] == nil {
		l.scopes[scope] = map[string]string{}
	}
	return maps.Clone(l.scopes[scope]), nil
}

func (l *ledger) Put(scope, key, value string) { l.scopes[scope][key] = value; l.puts++ }
func (l *ledger) Delete(scope, key string)     { delete(l.scopes[scope], key) }
func (l *ledger) size() int                    { return len(fmt.Sprint(l.scopes)) }

func incremental(s *sql.Source, column, lookBack string) *sql.Source {
	s.Incremental, s.LookBack = column, lookBack
	return s
}

func TestIncremental(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		row := func(name, clock string) string { return "'" + name + "', " + d.at("2024-01-01 "+clock) }
		d.create("t", "name varchar(9), seen "+d.timestamp, row("old", "01:00:00"), row("a", "12:00:00.5"), "'null', NULL", "'typo', "+d.at("2999-01-01 00:00:00"))
		l := new(ledger)
		load := func(want string) {
			t.Helper()
			expect(t, firstValues(read(t, incremental(d.table("t"), "SEEN", ""), udx.Request{Ledger: l})), want)
		}
		load("old a null typo")
		puts := l.puts
		load("")
		if l.puts != puts {
			t.Error("a load of nothing wrote to the ledger")
		}
		d.insert("t", row("tie", "12:00:00.5"), row("a", "12:00:00.5"), row("late", "10:50:00"), row("toolate", "10:49:59"), "'null2', NULL")
		load("tie a late null2")
		d.insert("t", row("b", "12:05:00"))
		load("b")
		d.exec("ALTER TABLE t ADD " + map[string]string{"vertica": "COLUMN", "spark": "COLUMN"}[d.kind] + " extra integer")
		d.insert("t", row("late2", "11:56:00")+", 1")
		load("late2")
		load("")
	})
}

func TestTheDefaultLookBackOutlastsAChangeOfClocks(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		for kind, want := range map[string]string{"timestamp": "2 3", "timestamptz": "3"} {
			d.create(kind+"s", "id int, at "+kind, "1, '2024-10-27 02:59:00'")
			s, req := incremental(d.table(kind+"s"), "at", ""), udx.Request{Ledger: new(ledger)}
			read(t, s, req)
			d.insert(kind+"s", "2, '2024-10-27 02:00:00'", "3, '2024-10-27 02:49:00'")
			expect(t, firstValues(read(t, s, req)), want)
		}
	})
}

func firstValues(out *udxtest.Recorder) *udxtest.Recorder {
	for i := range out.Records {
		out.Records[i].Values = out.Records[i].Values[:1]
	}
	return out
}

func TestNewRowsWithNoRealDateAreLoaded(t *testing.T) {
	for i, c := range []struct{ kind, declared, odd string }{
		{"mysql", "DATETIME", "0"}, {"mysql", "DATE", "0"}, {"mysql", "TIMESTAMP NOT NULL", "0"},
		{"postgres", "timestamptz NOT NULL", "'-infinity'"},
	} {
		eachOf(t, c.kind, func(t *testing.T, d *database) {
			if c.kind == "mysql" {
				d.url += "?zeroDateTimeBehavior=convertToNull"
			}
			name := fmt.Sprint("t", i)
			d.create(name, "id int, seen "+c.declared, "1, '2024-01-05'")
			s, req := incremental(d.table(name), "seen", ""), udx.Request{Ledger: new(ledger)}
			read(t, s, req)
			d.insert(name, "2, "+c.odd)
			expect(t, firstValues(read(t, s, req)), "2")
			expect(t, read(t, s, req), "")
		})
	}
}

func TestOneQueryHasAMarkForEachSchema(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE SCHEMA a CREATE TABLE t (id int); CREATE SCHEMA b CREATE TABLE t (id int); INSERT INTO a.t VALUES (5000); INSERT INTO b.t VALUES (1)")
		for _, property := range []string{"?currentSchema=", "?options=-c%20search_path%3D"} {
			req := udx.Request{Ledger: new(ledger)}
			for _, step := range [][2]string{{"a", "5000"}, {"b", "1"}, {"a", ""}} {
				expect(t, read(t, incremental(at(d.url+property+step[0], "SELECT id FROM t"), "id", ""), req), step[1])
			}
		}
	})
}

func TestIncrementalRowsThatChange(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("t", "id int PRIMARY KEY, version int, note text", "1, 5, 'a'", "2, 5, 'b'")
		requests := []udx.Request{{Ledger: new(ledger), Mode: udx.Append}, {Ledger: new(ledger), Mode: udx.Merge}}
		load := func(wants ...string) {
			t.Helper()
			for i, req := range requests {
				expect(t, read(t, incremental(d.table("t"), "version", ""), req), wants[i])
			}
		}
		load("1|5|a 2|5|b", "1|5|a 2|5|b")
		d.exec("UPDATE t SET note = 'c' WHERE id = 1; UPDATE t SET version = 6 WHERE id = 2")
		load("2|6|b", "1|5|c 2|6|b")
		d.exec("ALTER TABLE t DROP note")
		load("", "1|5 2|6")
	})
}

func TestAMergeSeesChangesInANewColumn(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("t", "id int PRIMARY KEY, version int", "1, 5")
		s, req := incremental(d.table("t"), "version", ""), udx.Request{Ledger: new(ledger), Mode: udx.Merge}
		expect(t, read(t, s, req), "1|5")
		d.exec("ALTER TABLE t ADD note text; UPDATE t SET note = 'a'")
		expect(t, read(t, s, req), "1|5|a")
		expect(t, read(t, s, req), "")
	})
}

func TestIncrementalColumnsThatChangeType(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("t", "id int, version smallint, note varchar(3)", "1, 5000, 'a'")
		s, req := incremental(d.table("t"), "version", ""), udx.Request{Ledger: new(ledger)}
		expect(t, read(t, s, req), "1|5000|a")
		d.exec("ALTER TABLE t ALTER id TYPE bigint, ALTER version TYPE int, ALTER note TYPE text; INSERT INTO t VALUES (2, 5001, 'b')")
		expect(t, read(t, s, req), "2|5001|b")

		d.exec("ALTER TABLE t ALTER version TYPE numeric(9,2) USING version / 100.0")
		expectError(t, s, req, `column "version" has changed from integer to decimal of scale 2`)
		req.Mode = udx.Merge
		expect(t, read(t, s, req), "1|50.00|a 2|50.01|b")
		req.Mode = udx.Append
		expect(t, read(t, s, req), "")
	})
}

func TestARenameReadsNoColumnThatWasLeftOut(t *testing.T) {
	eachOf(t, "mysql", func(t *testing.T, from *database) {
		to := open(t, "sqlite")
		from.create("t", "n int, note varchar(9), day date", "1, 'a', '0000-00-00'")
		for _, day := range []string{"2024-01-01", "2024-01-02"} {
			job := to.job(incremental(from.table("t"), "n", ""))
			job.Columns, job.Rename = []string{"id", "note"}, []string{"n=id"}
			run(t, job)
			from.exec("UPDATE t SET day = '" + day + "'")
		}
		if got := to.pairs("t", "note"); got != "1=a" {
			t.Errorf("got %s", got)
		}
	})
}

// Rows arrive in random order within the look-back, while the look-back itself,
// the partitions and the requested columns change.
func TestIncrementalLoadsEachRowOnce(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer, version integer, note integer")
		random, l := rand.New(rand.NewPCG(4, 2)), new(ledger)
		var loaded, want []string
		highest := -20
		for range 15 {
			var rows []string
			top := highest
			for range random.IntN(12) {
				version := highest - 5 + random.IntN(12)
				top = max(top, version)
				id := fmt.Sprint(random.IntN(3)) // so that some rows are equal
				rows, want = append(rows, fmt.Sprintf("%s, %d, 0", id, version)), append(want, fmt.Sprint(id, "|", version))
			}
			d.insert("t", rows...)
			highest = top
			for index := range 2 {
				s := incremental(d.table("t"), "version", fmt.Sprint(5+random.IntN(9)))
				s.Partitions, s.PartitionColumn = 1+random.IntN(2), "id"
				req := udx.Request{Ledger: l, Shard: udx.Shard{Index: index, Count: 2}, Columns: [][]string{nil, {"id"}}[random.IntN(2)]}
				for _, record := range read(t, s, req).Records {
					loaded = append(loaded, record.Values[0].Text+"|"+record.Values[1].Text)
				}
			}
		}
		slices.Sort(want)
		slices.Sort(loaded)
		if !slices.Equal(loaded, want) {
			t.Errorf("got  %q\nwant %q", loaded, want)
		}
	}, "spark") // where so many queries would take minutes
}

func TestTheLedgerStaysSmall(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE TABLE t AS SELECT i id, date '2024-01-01' AS day FROM generate_series(1, 20000) i")
		l := new(ledger)
		load := func(want int) {
			t.Helper()
			if got := len(read(t, incremental(d.table("t"), "day", ""), udx.Request{Ledger: l}).Records); got != want {
				t.Errorf("got %d rows, want %d", got, want)
			}
		}
		load(20000)
		load(0)
		if l.size() > 11*20000 {
			t.Errorf("20,000 rows of one day take %d bytes", l.size())
		}
		d.insert("t", "0, '2024-01-03'")
		load(1)
		if l.size() > 200 || strings.Contains(fmt.Sprint(l.scopes), "s3cret") {
			t.Errorf("the ledger is %.300v", l.scopes)
		}
		d.insert("t", "0, '2024-01-02'", "0, '"+time.Now().AddDate(1, 0, 0).Format(time.DateOnly)+"'")
		load(2)

		for _, entries := range l.scopes {
			entries["mark 0"] = strings.Replace(entries["mark 0"], `"version":1`, `"version":2`, 1)
		}
		expectError(t, incremental(d.table("t"), "day", ""), udx.Request{Ledger: l}, "upgrade rowchute")
		for _, entries := range l.scopes {
			entries["mark 0"] = `{"version":1,"rows":3}`
		}
		expectError(t, incremental(d.table("t"), "day", ""), udx.Request{Ledger: l}, "damaged")
	})
}
