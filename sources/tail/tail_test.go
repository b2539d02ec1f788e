package tail_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/parsers/fix"
	"github.com/rowchute/rowchute/parsers/json"
	"github.com/rowchute/rowchute/sources/tail"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// log is a FIX log in a folder of its own, and the database that it loads into.
type log struct {
	*testing.T
	path, database string
	written        int
}

func newLog(t *testing.T) *log {
	return &log{T: t, path: filepath.Join(t.TempDir(), "fix.log"), database: filepath.Join(t.TempDir(), "a.db")}
}

func (l *log) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// messages returns the next n lines, whose tag 34 counts from 1.
func (l *log) messages(n int) (text string) {
	for range n {
		l.written++
		text += fmt.Sprintf("8=FIX.4.4|9=5|35=0|34=%d|10=000|\n", l.written)
	}
	return text
}

func (l *log) add(suffix, text string) {
	f, err := os.OpenFile(l.path+suffix, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	l.must(err)
	_, err = f.WriteString(text)
	l.must(errors.Join(err, f.Close()))
}

func (l *log) text(suffix string) string {
	data, err := os.ReadFile(l.path + suffix)
	l.must(err)
	return string(data)
}

func (l *log) source() *tail.Source {
	s := tail.New()
	s.Location = "tail:" + l.path
	return s
}

func (l *log) job(s *tail.Source) *rowchute.Job {
	job, to := rowchute.NewJob(), sqlite.New()
	*to.Spec().Location = "sqlite:" + l.database
	job.Sources, job.Parsers, job.Destination = []udx.Source{s}, []udx.Parser{json.New(), fix.New()}, to
	return job
}

// load runs once, and checks that the table has messages 1 to n, once each.
func (l *log) load(n int) {
	l.Helper()
	_, err := l.job(l.source()).Run(l.Context())
	l.must(err)
	l.want(n)
}

func (l *log) want(n int) {
	l.Helper()
	db, err := sql.Open("sqlite", l.database)
	l.must(err)
	defer db.Close()
	var rows, distinct, last int
	l.must(db.QueryRowContext(l.Context(), "select count(*), count(distinct FIX34), max(FIX34) from fix").Scan(&rows, &distinct, &last))
	if rows != n || distinct != n || last != n {
		l.Fatalf("%d rows, %d of them distinct, up to %d; want %d", rows, distinct, last, n)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestConformance(t *testing.T) {
	l := newLog(t)
	l.add(".1.gz", gzipped(l.messages(3)))
	l.add("", l.messages(3))
	udxtest.Source(t, func() udx.Source { return l.source() })
}

func TestHalfWrittenMessagesWait(t *testing.T) {
	for _, last := range []string{
		"8=FIX.4.4|9=5|35=0|34=2|10=000|\r\n",
		"09:30 8=FIX.4.4\x019=5\x0135=0\x0134=2\x0195=4\x0196=a\nb\n\x0110=000\x01\n",
	} {
		l := newLog(t)
		l.add("", l.messages(1))
		whole := strings.Index(last, "10=000") + len("10=000|")
		for i := range len(last) {
			l.add("", last[i:i+1])
			if i+1 < whole {
				l.load(1)
			}
		}
		l.load(2)
	}
}

func TestLogWithNoLineBreaks(t *testing.T) {
	l := newLog(t)
	text := strings.NewReplacer("\n", "", "|", "\x01").Replace(l.messages(3))
	l.add("", text[:len(text)-3])
	l.load(2)
	l.add("", text[len(text)-3:])
	l.load(3)
}

// Each step is one that a writer or logrotate takes, and runs come between any two.
func TestRandomRotation(t *testing.T) {
	for seed := range uint64(6) {
		l, random := newLog(t), rand.New(rand.NewPCG(seed, 0))
		const banner = "session opened by the gateway, which greets every log in the same words\n"
		l.add("", banner+l.messages(1))
		maybeLoad := func() {
			if random.IntN(2) == 0 {
				s := l.source()
				s.BatchBytes = 200 << random.IntN(8)
				_, err := l.job(s).Run(t.Context())
				l.must(err)
				l.want(l.written)
			}
		}
		for n := 1; n <= 6; n++ {
			l.add("", l.messages(1+random.IntN(3)*random.IntN(100)))
			maybeLoad()
			old := fmt.Sprint(".", n)
			if random.IntN(2) == 0 {
				l.must(os.Rename(l.path, l.path+old))
				maybeLoad()
				l.add(old, l.messages(1))
			} else {
				text := l.text("")
				l.add(old, text[:len(text)*2/3])
				maybeLoad()
				l.add(old, text[len(text)*2/3:])
				maybeLoad()
				l.must(os.Truncate(l.path, 0))
			}
			l.add("", banner)
			maybeLoad()
			if random.IntN(2) == 0 {
				packed := gzipped(l.text(old))
				l.add(old+".gz", packed[:len(packed)/2])
				maybeLoad()
				l.add(old+".gz", packed[len(packed)/2:])
				l.must(os.Remove(l.path + old))
			}
		}
		l.load(l.written)
		l.load(l.written)
	}
}

func TestSmallLogsShareATransaction(t *testing.T) {
	l := newLog(t)
	for n := range 30 {
		l.add(fmt.Sprint(".", n), l.messages(2))
	}
	l.add(".99", l.text(".7")) // a copy
	job, commits := l.job(l.source()), 0
	job.OnCommit = func(rowchute.Summary) { commits++ }
	_, err := job.Run(t.Context())
	l.must(err)
	l.load(60)
	if commits != 1 {
		t.Errorf("%d commits", commits)
	}
}

func TestRotatedLogsLastLineNeedsNoBreak(t *testing.T) {
	l := newLog(t)
	l.add("-20240131", strings.TrimSuffix(l.messages(2), "\n"))
	l.add(".lock", "8=FIX.4.4|9=5|35=0|34=99|10=000|\n")
	l.load(1)
	l.must(os.Chtimes(l.path+"-20240131", time.Time{}, time.Now().Add(-time.Hour)))
	l.load(2)
}

func TestErrorsNameTheLineInTheFile(t *testing.T) {
	l := newLog(t)
	l.add("", l.messages(5))
	l.load(5)
	l.add("", "a note\n8=FIX.4.4|9=50|35=0|garbled\n"+l.messages(1))
	if _, err := l.job(l.source()).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "fix.log, line 7") {
		t.Errorf("got %v", err)
	}
	l.want(5)
}

func TestAStrayLineHidesNoRecord(t *testing.T) {
	for _, c := range []struct {
		record, stray string
		rejects       int64
	}{
		{`{"FIX34":%d}`, "panic: out of range", 1},
		{`[{"FIX34":%d}]`, "[INFO] restarting", 1},
		{"8=FIX.4.4|9=5|35=0|34=%d|10=000|", `{"event":"reconnected"}`, 0},
	} {
		l := newLog(t)
		l.add("", fmt.Sprintf(c.record+"\n", 1))
		l.load(1)
		l.add("", fmt.Sprintf(c.stray+"\n"+c.record+"\n"+c.record+"\n", 2, 3))
		job := l.job(l.source())
		job.MaxRejects, job.RejectsFile = 1, filepath.Join(t.TempDir(), "rejects")
		summary, err := job.Run(t.Context())
		l.must(err)
		l.want(3)
		if summary.Rejected != c.rejects {
			t.Errorf("%s gave %d rejects", c.stray, summary.Rejected)
		}
	}
}

func TestLogsThatCannotBeRead(t *testing.T) {
	l := newLog(t)
	l.add("", "id,name\n1,a\n")
	if summary, err := l.job(l.source()).Run(t.Context()); err != nil || summary.Notes["no FIX message or JSON line"] != l.path {
		t.Errorf("got %v and %v", summary.Notes, err)
	}
	l.add(".1", "\xff\xfe8\x00=\x00F\x00I\x00X\x00\n\x00")
	if _, err := l.job(l.source()).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("got %v", err)
	}
}

func TestEditedLogIsNotLoadedAgain(t *testing.T) {
	l := newLog(t)
	l.add("", l.messages(300))
	l.load(300)
	l.must(os.Truncate(l.path, 5000))
	if _, err := l.job(l.source()).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "cut short or edited") {
		t.Errorf("got %v", err)
	}
	l.want(300)
}

func TestTwoFollowersLoadEachLineOnce(t *testing.T) {
	l := newLog(t)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	rows := make(chan int64, 1000)
	var followers sync.WaitGroup
	for range 2 {
		s := l.source()
		s.Follow, s.BatchAge = true, 5*time.Millisecond
		job := l.job(s)
		job.OnCommit = func(s rowchute.Summary) { rows <- s.Rows }
		followers.Go(func() {
			if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
	}
	for n, loaded := 1, 0; n <= 10 && ctx.Err() == nil; n++ {
		l.add("", l.messages(20))
		l.must(os.Rename(l.path, fmt.Sprint(l.path, ".", n)))
		for l.add("", l.messages(5)); loaded < l.written && ctx.Err() == nil; {
			select {
			case more := <-rows:
				loaded += int(more)
			case <-ctx.Done():
			}
		}
	}
	stop()
	followers.Wait()
	l.want(250)
}
