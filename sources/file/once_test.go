package file_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestOnce(t *testing.T) {
	tree(t, "d/a", "d/b")
	ledger := new(udxtest.Ledger)
	load := func(path, ifChanged string) (*udxtest.Recorder, error) {
		s := source(path)
		s.Once, s.IfChanged = true, ifChanged
		out, err := udxtest.Read(t.Context(), s, udx.Request{Ledger: ledger})
		ledger.Commit()
		return out, err
	}
	expect := func(step, path, ifChanged, want string, before int64) {
		t.Helper()
		if out, err := load(path, ifChanged); err != nil || contents(out) != want || out.Counts["files loaded before"] != before {
			t.Fatalf("%s: loaded %q, counted %v, and: %v", step, contents(out), out.Counts, err)
		}
	}
	expect("the first run", "d", "fail", "d/a d/b", 0)
	expect("another spelling", "./d/../d/*", "fail", "", 2)

	then := time.Unix(1e9, 0)
	must(t, os.Chtimes("d/a", then, then))
	expect("touched", "d", "fail", "", 2)

	must(t, os.Rename("d/b", "d/b.done"))
	expect("moved", "d", "fail", "", 2)

	write(t, "d/twin", "d/a")
	must(t, os.Chtimes("d/twin", then, then))
	expect("a new file that looks like one still there", "d", "fail", "d/a", 2)

	write(t, "d/a", "new")
	if _, err := load("d", "fail"); err == nil || !strings.Contains(err.Error(), "d/a has changed") {
		t.Fatalf("a changed file gave: %v", err)
	}
	if out, err := load("d", "skip"); err != nil || len(out.Streams) != 0 || out.Counts["changed files skipped"] != 1 {
		t.Fatalf("skipping gave %v, and: %v", out.Counts, err)
	}
	expect("changed", "d", "load", "new", 2)
	expect("the last run", "d", "fail", "", 3)
}

func TestOnceIsRefusedWhereItCannotWork(t *testing.T) {
	tree(t, "a")
	for path, req := range map[string]udx.Request{
		"a": {}, "./a": {Ledger: new(udxtest.Ledger), Limit: 1}, "-": {Ledger: new(udxtest.Ledger)},
		".": {Ledger: new(udxtest.Ledger), Mode: udx.Replace},
	} {
		s := source(path)
		s.Once = true
		var usage *udx.UsageError
		if _, err := s.Open(t.Context(), req); !errors.As(err, &usage) {
			t.Errorf("%s gave: %v", path, err)
		}
	}
}
