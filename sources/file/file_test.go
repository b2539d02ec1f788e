package file_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/rowchute/rowchute/sources/file"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// tree enters a new folder of files, each of which holds its own name.
func tree(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		write(t, path, path)
	}
}

func source(path string) *file.Source {
	s := file.New()
	s.Path = path
	return s
}

func contents(out *udxtest.Recorder) string {
	var texts []string
	for _, s := range out.Streams {
		texts = append(texts, string(s.Data))
	}
	return strings.Join(texts, " ")
}

func TestContract(t *testing.T) {
	tree(t, "d/a", "d/b", "d/c", "d/e/f", "d/e/g")
	udxtest.Source(t, func() udx.Source { return source("d") })
}

func TestLocations(t *testing.T) {
	tree(t, "in/b.xml", "in/a.xml", "in/sub/c.xml", "in/.d.xml", "in/.git/e.xml", "in/_SUCCESS", "x[1].csv", "x1.csv",
		"orders-1.v2.XML.gz", "app.log.1", "my file.json", "far/f.xml")
	must(t, os.Symlink("a.xml", "in/latest.xml"))
	must(t, os.Symlink(".", "in/loop"))
	must(t, os.Symlink("../far", "in/z"))
	must(t, syscall.Mkfifo("in/pipe.xml", 0o600))
	here, _ := os.Getwd()
	for _, c := range []struct{ path, table, want string }{
		{"in/", "in", "in/a.xml in/b.xml in/sub/c.xml far/f.xml"},
		{"in/*", "in", "in/a.xml in/b.xml in/sub/c.xml far/f.xml"},
		{"in/*.xml", "in", "in/a.xml in/b.xml"},
		{"in/**/*.xml", "in", "in/a.xml in/b.xml in/sub/c.xml"},
		{"in/.*.xml", "in", "in/.d.xml"},
		{"in/.d.xml", ".d", "in/.d.xml"},
		{"x[1].csv", "x[1]", "x[1].csv"},
		{"x[0-9].csv", "x", "x1.csv"},
		{"orders-*.gz", "orders", "orders-1.v2.XML.gz"},
		{"file:orders-1.v2.XML.gz", "orders-1.v2", "orders-1.v2.XML.gz"},
		{"app.log.1", "app.log.1", "app.log.1"},
		{"file://" + here + "/my%20file.json", "my file", "my file.json"},
	} {
		feed, err := source(c.path).Open(t.Context(), udx.Request{})
		must(t, err)
		out := new(udxtest.Recorder)
		must(t, feed.Read(t.Context(), "", out))
		var size int
		for _, s := range out.Streams {
			size += len(s.Data)
		}
		if d := feed.Describe(); contents(out) != c.want || d.Name != c.table || d.Bytes != int64(size) {
			t.Errorf("%s gave %q, described as %+v", c.path, contents(out), d)
		}
	}
}

func TestNothingToReadIsAnError(t *testing.T) {
	tree(t, "empty/.hidden", "broken/a")
	must(t, os.Symlink("gone", "broken/b"))
	for path, want := range map[string]string{
		"gone.xml": "cannot read gone.xml: no such file", "*.xml": "no file matches *.xml", "gone/*.xml": "no file matches",
		"empty": "holds no files", "a[": "valid glob", "broken": "cannot read broken/b", "file://host/a": "local file", "": "missing",
	} {
		if _, err := udxtest.Read(t.Context(), source(path), udx.Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave: %v", path, err)
		}
	}
}

func TestFileColumn(t *testing.T) {
	tree(t, "d/a.xml")
	s := source("d")
	s.FileColumn = "origin"
	out, err := udxtest.Read(t.Context(), s, udx.Request{})
	must(t, err)
	if c := out.Streams[0].Constants; len(c) != 1 || c[0].Field.Name != "origin" || string(c[0].Value) != "d/a.xml" {
		t.Errorf("constants: %+v", c)
	}
}

func TestANewFileMovesNoOtherToAnotherShard(t *testing.T) {
	names := []string{"d/b", "d/c", "d/d", "d/e", "d/f", "d/g"}
	tree(t, names...)
	first, err := udxtest.Read(t.Context(), source("d"), udx.Request{Shard: udx.Shard{Count: 2}})
	must(t, err)
	write(t, "d/a", "")
	absolute, _ := filepath.Abs("d")
	second, err := udxtest.Read(t.Context(), source(absolute), udx.Request{Shard: udx.Shard{Index: 1, Count: 2}})
	must(t, err)
	got := strings.Fields(contents(first) + " " + contents(second))
	slices.Sort(got)
	if !slices.Equal(got, names) || len(first.Streams) == 0 || len(first.Streams) == len(names) {
		t.Errorf("the shards gave %q and %q", contents(first), contents(second))
	}
}

// opener is an Output that hands each open stream to a function.
type opener struct {
	udx.Sink
	use func(io.Reader) error
}

func (o opener) Parse(ctx context.Context, s udx.Stream) error {
	in, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	return o.use(in)
}

func readWith(ctx context.Context, s *file.Source, before func(io.Reader)) error {
	feed, err := s.Open(ctx, udx.Request{})
	if err != nil {
		return err
	}
	return feed.Read(ctx, "", opener{use: func(in io.Reader) error {
		before(in)
		_, err := io.Copy(io.Discard, in)
		return err
	}})
}

func TestAFileThatIsBeingWrittenFails(t *testing.T) {
	tree(t, "a.csv")
	err := readWith(t.Context(), source("a.csv"), func(in io.Reader) {
		if _, ok := in.(interface {
			io.ReaderAt
			io.Seeker
		}); !ok {
			t.Error("a plain file must allow random access")
		}
		write(t, "a.csv", "more than before")
	})
	if err == nil || !strings.Contains(err.Error(), "a.csv changed while") {
		t.Errorf("got: %v", err)
	}
}

func TestPipes(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	tree(t)
	must(t, syscall.Mkfifo("pipe", 0o600))
	text := strings.Repeat("0123456789", 300_000)
	go func() { _ = os.WriteFile("pipe", []byte(text), 0) }()
	stdin := source("-")
	stdin.Stdin = strings.NewReader(text)
	for _, s := range []*file.Source{source("pipe"), stdin} {
		if out, err := udxtest.Read(t.Context(), s, udx.Request{}); err != nil || contents(out) != text {
			t.Errorf("%s gave %d bytes, and: %v", s.Path, len(contents(out)), err)
		}
	}
}

func TestCancelEndsABlockedRead(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	tree(t)
	must(t, syscall.Mkfifo("unopened", 0o600))
	must(t, syscall.Mkfifo("silent", 0o600))
	writer, err := os.OpenFile("silent", os.O_RDWR, 0)
	must(t, err)
	defer writer.Close()
	r, w := io.Pipe()
	defer w.Close()
	stdin := source("-")
	stdin.Stdin = r
	for _, s := range []*file.Source{source("unopened"), source("silent"), stdin} {
		ctx, cancel := context.WithCancel(t.Context())
		if err := readWith(ctx, s, func(io.Reader) { go cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave: %v", s.Path, err)
		}
	}
}

var errOutside = errors.New("outside the allowed folder")

type onlyFolder struct {
	udx.Guard
	name string
}

func (g onlyFolder) Path(path string) error {
	if target, _ := filepath.EvalSymlinks(path); !strings.HasPrefix(target, g.name) {
		return errOutside
	}
	return nil
}

func TestConfined(t *testing.T) {
	tree(t, "open/a.xml", "closed/b.xml")
	must(t, os.Symlink("../closed/b.xml", "open/link.xml"))
	for path, allowed := range map[string]bool{
		"open/a.xml": true, "open/a*": true, "open": false, "open/*": false, "closed/b.xml": false, "closed/none*": false, "-": false,
	} {
		s := source(path)
		s.Confine(onlyFolder{name: "open"})
		if _, err := udxtest.Read(t.Context(), s, udx.Request{}); (err == nil) != allowed || !allowed && path != "-" && !errors.Is(err, errOutside) {
			t.Errorf("%s gave: %v", path, err)
		}
	}
}
