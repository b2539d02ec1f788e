package fileset

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

// faulty is a store that fails one of its changes, or all from that one on.
type faulty struct {
	store
	left         chan bool
	dies, struck bool
	// late has the change made before the failure is reported.
	late bool
}

func (f *faulty) change(do func() error) error {
	if last, ok := <-f.left; !ok && f.dies {
		return errBroken
	} else if !last {
		return do()
	}
	f.struck = true
	if f.late {
		return errors.Join(do(), errBroken)
	}
	return errBroken
}

func (f *faulty) remove(ctx context.Context, name string) error {
	return f.change(func() error { return f.store.remove(ctx, name) })
}

func (f *faulty) swapJournal(ctx context.Context, name, version string, text []byte) error {
	return f.change(func() error { return f.store.swapJournal(ctx, name, version, text) })
}

func (f *faulty) stage(ctx context.Context, name string, content *io.SectionReader) (staged, error) {
	s, err := f.store.stage(ctx, name, content)
	return faultyFile{s, f}, err
}

func (f *faulty) stageCopy(ctx context.Context, name, from string) (staged, error) {
	s, err := f.store.stageCopy(ctx, name, from)
	return faultyFile{s, f}, err
}

type faultyFile struct {
	staged
	store *faulty
}

func (f faultyFile) reveal(ctx context.Context, overwrite bool) error {
	return f.store.change(func() error { return f.staged.reveal(ctx, overwrite) })
}

// expired is a store in which every journal's lease has run out.
type expired struct{ store }

func (e expired) readJournal(ctx context.Context, name string) (foundJournal, error) {
	found, err := e.store.readJournal(ctx, name)
	found.abandoned = true
	return found, err
}

// failEachStep replaces a table and its child over and over, with each fault at
// each step of the commit, and expects the old files or the given rows.
func failEachStep(t *testing.T, p place, s Settings, want ...string) {
	faults := []faulty{{late: true}, {dies: true}}
	if !s.inS3() {
		faults = append(faults, faulty{}, faulty{dies: true, late: true})
	}
	for _, fault := range faults {
		for step := 0; ; step++ {
			must(t, run(t, s, udx.Replace, rowsOf("", "k old", []any{"1", "a"}), rowsOf("_c", "old", []any{"b"})))
			before := p.files()
			l, err := prepare(t, s, udx.Replace, rowsOf("", "k new", []any{"1", "c"}, []any{"2", "d"}), rowsOf("_c", "new", []any{"e"}))
			must(t, err)
			real, f := l.store, fault
			f.store, f.left = real, make(chan bool, step+1)
			for i := range step + 1 {
				f.left <- i == step
			}
			close(f.left)
			l.store, l.journal.store = &f, &f
			err = l.Commit(t.Context())
			if !f.struck {
				must(t, err)
				break
			}
			// A dead load's report is no guide, and the next load clears up after it.
			l.journal.store = (expired{real})
			if f.dies || err == nil || step == 0 {
				must(t, l.journal.settle(t.Context()))
			}
			if undone := maps.Equal(p.files(), before); err == nil || f.dies && !undone {
				p.expect(t, want...)
			} else if !undone {
				t.Fatalf("%+v at step %d gave %v and left %q", fault, step, err, p.files())
			}
		}
	}
}

func TestACommitThatFailsAtAnyStepIsAllOrNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		failEachStep(t, p, Settings{Path: p.root + "x.txt", PartitionBy: []string{"k"}}, "x.txt/k=1/ new:c", "x.txt/k=2/ new:d", "x_c.txt/ new:e")
	})
}

func TestSingleFilesAreReplacedAllOrNone(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		failEachStep(t, p, Settings{Path: p.root + "x.txt"}, "x.txt k:1 new:c", "x.txt k:2 new:d", "x_c.txt new:e")
	})
}

func TestACopyOfSeveralPartsIsWhole(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		l, err := prepare(t, Settings{Path: p.root + "x.txt"}, udx.Append)
		must(t, err)
		content := strings.Repeat("1234567", partBytes/7+9)
		p.put("a b+é", content)
		must(t, duplicate(t.Context(), l.store, "copy", "a b+é"))
		if p.files()["copy"] != content {
			t.Error("the copy differs")
		}
	})
}

func TestTheNextLoadClearsUpAfterAKill(t *testing.T) {
	p := onDisk(t)
	p.put(".x.txt.staged-1", "half")
	p.put("x.txt/k=1/part-1.txt", "revealed")
	p.put(".x.txt.journal", `{"version": 1, "remove": ["x.txt/k=1/part-1.txt"]}`)
	s := Settings{Path: p.root + "x.txt/"}
	must(t, run(t, s, udx.Append, rowsOf("", "a", []any{"1"})))
	p.expect(t, "x.txt/ a:1")

	p.put(".x.txt.journal", `{"version": 1, "remove": ["../elsewhere"]}`)
	refused(t, run(t, s, udx.Append), "outside the destination")
}

func TestANewFolderAppearsWithAllItsFiles(t *testing.T) {
	p := onDisk(t)
	d, err := openDisk(p.root, "x.txt")
	must(t, err)
	var files []staged
	for _, name := range []string{"x.txt/day=1/k=1/a", "x.txt/day=1/k=2/b", "x.txt/day=2/k=1/c"} {
		must(t, os.MkdirAll(p.root+"x.txt", 0o777))
		file, err := d.stage(t.Context(), name, io.NewSectionReader(strings.NewReader("row"), 0, 3))
		must(t, err)
		must(t, file.ready())
		files = append(files, file)
	}
	if got := p.files()["x.txt"]; got != "an empty folder" {
		t.Errorf("something shows early: %q", p.files())
	}
	must(t, files[0].reveal(t.Context(), false))
	unlock, err := d.lock(t.Context()) // as the load after a kill does
	must(t, err)
	unlock()
	p.expect(t, "x.txt/day=1/k=1/a row", "x.txt/day=1/k=2/b row")
	discard(t.Context(), files)
}

func TestNothingShowsBeforeTheCommit(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s, d := Settings{Path: p.root + "new/x.txt/"}, rowsOf("", "a", []any{"1"})
		_, err := prepare(t, s, udx.Append, d)
		must(t, err)
		d.rows.Err = errBroken
		if err := run(t, s, udx.Append, d); !errors.Is(err, errBroken) || len(p.files()) > 0 {
			t.Errorf("got %v, and the files %q", err, p.files())
		}
	})
}
