package sql_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
)

const restartAdvice = "--if-restarted load"

func TestARestartedSequenceIsNoticed(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		// After the restart, the rows are below the floor, or above it with loaded keys.
		for _, last := range []int{5000, 3} {
			for _, mode := range []udx.Mode{udx.Append, udx.Merge} {
				table := fmt.Sprint(mode, last)
				d.create(table, "id integer PRIMARY KEY, note varchar(9)", "1, 'old'", fmt.Sprint(last, ", 'old'"))
				s, req := incremental(d.table(table), "id", ""), udx.Request{Ledger: new(ledger), Mode: mode}
				read(t, s, req)
				d.exec("DELETE FROM " + table)
				expect(t, read(t, s, req), "")
				d.insert(table, "1, 'new'", "2, 'new'")
				if last == 5000 || mode == udx.Append { // otherwise no row can hide
					expectError(t, s, req, restartAdvice)
					s.IfRestarted = "load"
				}
				expect(t, read(t, s, req), "1|new 2|new")
				s.IfRestarted = "fail"
				d.insert(table, "3, 'next'")
				expect(t, read(t, s, req), "3|next")
			}
		}
	}, "spark") // which has no DELETE
}

func TestARestartHidesKeysThatWereLoaded(t *testing.T) {
	d := open(t, "sqlite")
	d.create("t", "id integer PRIMARY KEY, note text", "1, 'old'", "2, 'old'", "3, 'old'")
	s, req := incremental(d.table("t"), "id", ""), udx.Request{Ledger: new(ledger)}
	read(t, s, req)
	d.exec("DELETE FROM t", "INSERT INTO t VALUES (1, 'new'), (2, 'new')")
	expectError(t, s, req, restartAdvice)
}

func TestRowsThatGoAreNoRestart(t *testing.T) {
	d := open(t, "sqlite")
	d.create("t", "id integer PRIMARY KEY, state text", "1, 'open'", "4990, 'open'", "5000, 'open'")
	s, req := incremental(d.table("t"), "id", ""), udx.Request{Ledger: new(ledger)}
	s.Where = "state = 'open'"
	read(t, s, req)
	for _, change := range []string{"DELETE FROM t WHERE id = 5000", "UPDATE t SET state = 'shut' WHERE id = 4990"} {
		d.exec(change)
		expect(t, read(t, s, req), "")
	}
	// Nothing tells this from a restart, so the user must.
	d.exec("DELETE FROM t WHERE id = 4990")
	expectError(t, s, req, "--if-restarted skip")
	s.IfRestarted = "skip"
	d.insert("t", "2, 'open'")
	expect(t, read(t, s, req), "")
}

func TestAMarkWithNoWitnessesNoticesARestart(t *testing.T) {
	d, l := open(t, "sqlite"), new(ledger)
	d.create("t", "id integer PRIMARY KEY", "4999", "5000")
	s, req := incremental(d.table("t"), "id", ""), udx.Request{Ledger: l}
	forgetWitnesses := func() {
		for _, entries := range l.scopes {
			entries["mark 0"] = regexp.MustCompile(`,"highest".*}`).ReplaceAllString(entries["mark 0"], "}")
		}
	}
	read(t, s, req)
	forgetWitnesses()
	d.exec("DELETE FROM t WHERE id = 5000")
	expect(t, read(t, s, req), "")
	forgetWitnesses()
	d.exec("UPDATE t SET id = 1")
	expectError(t, s, req, restartAdvice)
}

func fromNow(hours int) string {
	return time.Now().UTC().Add(time.Duration(hours) * time.Hour).Format(time.DateTime)
}

func TestAWrongTimeWithNoZoneHidesNothing(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		// The source's clock is 11 hours behind UTC.
		d.create("t", "id integer, seen "+d.timestamp, "1, "+d.at(fromNow(-11)), "2, "+d.at(fromNow(13)))
		s, req := incremental(d.table("t"), "seen", ""), udx.Request{Ledger: new(ledger)}
		expect(t, firstValues(read(t, s, req)), "1 2")
		d.insert("t", "3, "+d.at(fromNow(-11)))
		expect(t, firstValues(read(t, s, req)), "3")
		expect(t, read(t, s, req), "")
	})
}

func TestABusyTableKeepsASmallWindow(t *testing.T) {
	d, l := open(t, "postgres"), new(ledger)
	d.exec("CREATE TABLE t AS SELECT i id, timestamp '" + fromNow(0) + "' - i * interval '0.5s' seen FROM generate_series(1, 60000) i")
	s, req := incremental(d.table("t"), "seen", "1m"), udx.Request{Ledger: l}
	if got := len(read(t, s, req).Records); got != 60000 || l.size() > 11*10500 {
		t.Errorf("%d rows leave a ledger of %d bytes", got, l.size())
	}
	d.exec("INSERT INTO t SELECT 0, timestamp '" + fromNow(13) + "' FROM generate_series(1, 10000)")
	read(t, s, req)
	d.insert("t", "-1, '"+fromNow(0)+"'")
	expect(t, firstValues(read(t, s, req)), "-1")
}
