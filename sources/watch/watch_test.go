package watch_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/parsers/json"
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
	f.Helper()
	if err != nil {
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
	f.job.NewTypes = "fail"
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
			f.put(n+".xml", "<stranger><other>1</other><other>2</other></stranger>")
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

func (f *folder) mergeByID() {
	parser := xml.New()
	parser.Document, f.job.Parsers = "item", []udx.Parser{parser}
	f.job.Mode, f.job.Key = udx.Merge, []string{"id_text"}
}

// putVersion writes a row with the one key, as of some minutes ago.
func (f *folder) putVersion(name, n string, minutesAgo int) {
	f.put(name, "<r><item><id>1</id><n>"+n+"</n></item></r>")
	f.must(os.Chtimes(filepath.Join(f.dir, name), time.Time{}, time.Now().Add(-time.Duration(minutesAgo)*time.Minute)))
}

func TestAMergeTakesTheOldestFileFirst(t *testing.T) {
	f := newFolder(t)
	f.mergeByID()
	for i, name := range []string{"z.xml", "delta9.xml", "delta10.xml", "a.xml"} {
		f.putVersion(name, strconv.Itoa(i), 10-i)
	}
	f.must(f.load("3"))
}

func TestAMergeWaitsForAnOlderFileThatIsStillArriving(t *testing.T) {
	f := newFolder(t)
	f.mergeByID()
	f.Settle, f.DoneSuffix = time.Hour, ".done"
	f.putVersion("old.xml", "1", 2)
	f.putVersion("new.xml", "2", 1)
	f.put("new.xml.done", "")
	f.must(f.load(""))
	f.put("old.xml.done", "")
	f.must(f.load("2"))
}

// onError calls a function for each error that is logged, with its "stuck" attribute.
type onError struct {
	slog.Handler
	call func(stuck bool)
}

func (onError) Enabled(context.Context, slog.Level) bool { return true }

func (h onError) Handle(_ context.Context, r slog.Record) error {
	for attr := range r.Attrs {
		if attr.Key == follow.Stuck {
			h.call(attr.Value.Bool())
		}
	}
	return nil
}

// flaky is a source whose ledger cannot be read while down is set.
type flaky struct {
	*watch.Source
	udx.Ledger
	down bool
}

func (s *flaky) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	s.Ledger, req.Ledger = req.Ledger, s
	return s.Source.Open(ctx, req)
}

func (s *flaky) Get(ctx context.Context, scope string, keys ...string) (map[string]string, error) {
	if s.down {
		return nil, errors.New("connection refused")
	}
	return s.Ledger.Get(ctx, scope, keys...)
}

func TestAnOutageIsReportedAndChangesNoOrder(t *testing.T) {
	f := newFolder(t)
	f.mergeByID()
	f.Follow, f.BatchAge = true, time.Millisecond
	source := &flaky{Source: f.Source}
	f.putVersion("1.xml", "1", 3)
	f.putVersion("2.xml", "2", 2)
	f.putVersion("3.xml", "3", 1)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var reports []bool
	var files int64
	f.job.Sources = []udx.Source{source}
	f.job.Log = slog.New(onError{slog.DiscardHandler, func(stuck bool) {
		reports, source.down = append(reports, stuck), false
	}})
	f.job.OnCommit = func(s rowchute.Summary) {
		files += s.Inputs
		source.down = files == 1
		if files == 3 {
			stop()
		}
	}
	if _, err := f.job.Run(ctx); !errors.Is(err, context.Canceled) || !slices.Equal(reports, []bool{true}) {
		t.Errorf("got %v, and the reports %v", err, reports)
	}
	f.want("3")
}

func TestOneBadFileIsNoSignOfBeingStuck(t *testing.T) {
	f := newFolder(t)
	f.Follow = true
	f.put("1.xml", item("1"))
	f.put("2.xml", "<r><item>")
	f.put("3.xml", "<r><item>")
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var reports []bool
	f.job.Log = slog.New(onError{slog.DiscardHandler, func(stuck bool) {
		reports = append(reports, stuck)
		if len(reports) == 2 {
			stop()
		}
	}})
	if _, err := f.job.Run(ctx); !errors.Is(err, context.Canceled) || !slices.Equal(reports, []bool{false, true}) {
		t.Errorf("got %v, and the reports %v", err, reports)
	}
}

func TestAQuietFileIsNeitherMarkedNorInTheWay(t *testing.T) {
	f := newFolder(t)
	f.job.Parsers = []udx.Parser{json.New()}
	for i, text := range []string{`{"n_text":1}`, "[]", `{"n_text":2}`, "[]", "[]", `{"n_text":3}`} {
		f.put(fmt.Sprint(i, ".json"), text)
	}
	f.must(f.load("1 2 3"))
	f.must(f.load("1 2 3"))
	f.put("3.json", `{"n_text":4}`)
	f.must(f.load("1 2 3 4"))
}

// countingLedger counts the entries that are read.
type countingLedger struct {
	udxtest.Ledger
	read int
}

func (l *countingLedger) Get(ctx context.Context, scope string, keys ...string) (map[string]string, error) {
	entries, err := l.Ledger.Get(ctx, scope, keys...)
	l.read += len(entries)
	return entries, err
}

func TestARunReadsNoEntryOfFilesThatHaveGone(t *testing.T) {
	f, ledger := newFolder(t), new(countingLedger)
	for i := range 5 {
		f.must(os.RemoveAll(f.dir))
		f.put(fmt.Sprint(i, ".xml"), item(strconv.Itoa(i)))
		out, err := udxtest.Read(t.Context(), f.Source, udx.Request{Ledger: ledger})
		f.must(err)
		ledger.Commit()
		if len(out.Streams) != 1 || ledger.read > 0 {
			t.Fatalf("run %d loaded %d files, and read %d entries", i, len(out.Streams), ledger.read)
		}
	}
}
