package watch_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/sources/watch"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// folder is a drop folder, and the job that loads it.
type folder struct {
	*testing.T
	*watch.Source
	job           *rowchute.Job
	dir, database string
}

func newFolder(t *testing.T) *folder {
	f := &folder{T: t, Source: watch.New(), job: rowchute.NewJob(), dir: t.TempDir(), database: filepath.Join(t.TempDir(), "a.db")}
	f.Location, f.Settle = "watch:"+f.dir, 0
	to := sqlite.New()
	*to.Spec().Location = "sqlite:" + f.database
	f.job.Sources, f.job.Parsers, f.job.Destination, f.job.Table = []udx.Source{f.Source}, []udx.Parser{xml.New()}, to, "items"
	return f
}

func (f *folder) must(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func item(n string) string { return "<r><item><n>" + n + "</n></item></r>" }

func (f *folder) put(name, text string) {
	path := filepath.Join(f.dir, name)
	f.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

// load runs once, checks the table's values, and returns the job's error.
func (f *folder) load(want string) error {
	f.Helper()
	_, err := f.job.Run(f.Context())
	f.want(want)
	return err
}

func (f *folder) want(want string) {
	f.Helper()
	db, err := sql.Open("sqlite", f.database)
	f.must(err)
	defer db.Close()
	var got string
	err = db.QueryRowContext(f.Context(), "select group_concat(n_text, ' ') from items").Scan(&got)
	if got != want {
		f.Errorf("the table has %q, want %q (error: %v)", got, want, err)
	}
}

func TestConformance(t *testing.T) {
	f := newFolder(t)
	for _, name := range []string{"a.xml", "b.xml", "sub/c.xml"} {
		f.put(name, item(name))
	}
	udxtest.Source(t, func() udx.Source { return f.Source })
}

func TestBadFilesHoldUpNoOthers(t *testing.T) {
	f := newFolder(t)
	f.put("1.xml", item("1"))
	f.put("2.xml", "<r><item><n>2</n></item><item>")
	f.put("3.xml", item("no number"))
	f.put("4 [x].xml", item("4"))
	for range 2 {
		if err := f.load("1 4"); err == nil || !strings.Contains(err.Error(), "2.xml was not loaded") || !strings.Contains(err.Error(), "3.xml was not loaded") {
			t.Errorf("got %v", err)
		}
	}
	f.put("2.xml", item("2"))
	f.must(errors.Join(os.Remove(filepath.Join(f.dir, "3.xml")), os.Rename(filepath.Join(f.dir, "1.xml"), filepath.Join(f.dir, "moved.xml"))))
	f.must(f.load("1 4 2"))
}

func TestFilesWithTheSameBytesAndTimeAreEachLoaded(t *testing.T) {
	f := newFolder(t)
	unpack := func(name string) {
		f.put(name, item("1"))
		f.must(os.Chtimes(filepath.Join(f.dir, name), time.Time{}, time.Unix(1e9, 0)))
	}
	unpack("a.xml")
	unpack("b.xml")
	f.must(f.load("1 1"))
	unpack("c.xml")
	f.must(f.load("1 1 1"))
	f.must(os.Rename(filepath.Join(f.dir, "c.xml"), filepath.Join(f.dir, "d.xml")))
	f.must(f.load("1 1 1"))
	f.must(os.Rename(filepath.Join(f.dir, "a.xml"), filepath.Join(f.dir, "e.xml")))
	f.must(f.load("1 1 1"))
}

func TestManyFilesShareTransactionsAndFailAlone(t *testing.T) {
	f := newFolder(t)
	parser := xml.New()
	parser.Document, f.job.Parsers = "item", []udx.Parser{parser}
	var want []string
	for i := 100; i < 200; i++ {
		n := strconv.Itoa(i)
		switch i {
		case 130:
			f.put(n+".xml", "<r><other>1</other><other>2</other></r>")
		case 170:
			f.put(n+".xml", "<r><item><n>170</n></item><item>")
		default:
			f.put(n+".xml", item(n))
			want = append(want, n)
		}
	}
	commits := 0
	f.job.OnCommit = func(rowchute.Summary) { commits++ }
	for range 2 {
		err := f.load(strings.Join(want, " "))
		if got := fmt.Sprint(err); strings.Count(got, "was not loaded") != 2 || !strings.Contains(got, "130.xml was not loaded: no element matches") {
			t.Errorf("got %v", err)
		}
	}
	if commits > len(want)/2 {
		t.Errorf("%d commits for %d files", commits, len(want))
	}
}

func TestReusedNameIsReportedOrLoaded(t *testing.T) {
	f := newFolder(t)
	f.put("today.xml", item("1"))
	f.must(f.load("1"))
	f.put("today.xml", item("22"))
	if err := f.load("1"); err == nil || !strings.Contains(err.Error(), "--if-changed") {
		t.Errorf("got %v", err)
	}
	f.IfChanged = "load"
	f.must(f.load("1 22"))
	f.must(f.load("1 22"))
}

func TestIncompleteFilesWait(t *testing.T) {
	f := newFolder(t)
	f.must(f.load(""))
	for _, name := range []string{"a.xml.part", ".a.xml.Xyz", "a.xml~", "a.TMP"} {
		f.put(name, item("0"))
	}
	f.put("empty.xml", "")
	f.put("copied.xml", item("1"))
	f.must(os.Chtimes(filepath.Join(f.dir, "copied.xml"), time.Time{}, time.Now().Add(-24*time.Hour)))
	f.Settle = time.Hour
	f.must(f.load(""))
	f.Settle = 0
	f.must(f.load("1"))

	f.DoneSuffix = ".done"
	f.put("marked.xml", item("2"))
	f.must(f.load("1"))
	f.put("marked.xml.done", "done")
	f.must(f.load("1 2"))
}

func TestStalledUploadWaits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who is writing a file")
	}
	f := newFolder(t)
	f.put("a.xml", item("1"))
	upload, err := os.OpenFile(filepath.Join(f.dir, "a.xml"), os.O_WRONLY, 0)
	f.must(err)
	f.must(f.load(""))
	f.must(upload.Close())
	f.must(f.load("1"))
}

func TestFollowingAGlob(t *testing.T) {
	f := newFolder(t)
	f.Location, f.Follow, f.BatchAge = f.Location+"/*.xml", true, 5*time.Millisecond
	f.put("1.xml", item("1"))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	steps := []func(){
		func() { f.put("2.xml", "<r"); f.put("3.xml", item("3")); f.put("other.txt", item("0")) },
		func() { f.put("2.xml", item("2")) },
		stop,
	}
	f.job.OnCommit = func(rowchute.Summary) {
		steps[0]()
		steps = steps[1:]
	}
	if _, err := f.job.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	f.want("1 3 2")
}
