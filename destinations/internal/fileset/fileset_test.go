package fileset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) { s3test.Main(m) }

// lines is a format that tests can read: a line for each row.
type lines struct {
	out     io.Writer
	columns []udx.Column
}

var linesFormat = Format{Extension: ".txt", NewFile: func(out io.Writer, columns []udx.Column, _ int) File { return lines{out, columns} }}

func (l lines) Write(b *udx.Batch, _ func(int, error) error) error {
	var text []byte
	cells := make([]udx.Cell, len(l.columns))
	for i := range b.Rows {
		b.Spread(i, cells)
		for n, c := range cells {
			text = fmt.Appendf(text, "%s:%s ", l.columns[n].Name, b.Value(c))
		}
		text[len(text)-1] = '\n'
	}
	_, err := l.out.Write(text)
	return err
}

func (l lines) Close() error {
	_, err := io.WriteString(l.out, Signature)
	return err
}

// place is an empty folder or bucket.
type place struct {
	root  string
	put   func(name, content string)
	files func() map[string]string
}

func onDisk(t *testing.T) place {
	root := t.TempDir()
	return place{root + "/", func(name, content string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}, func() map[string]string {
		files := map[string]string{}
		must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
			if content, err := os.ReadFile(filepath.Join(root, name)); err == nil {
				files[name] = string(content)
			} else if entries, _ := os.ReadDir(filepath.Join(root, name)); len(entries) == 0 && name != "." {
				files[name] = "an empty folder"
			}
			return err
		}))
		return files
	}}
}

func inS3(t *testing.T) place {
	b := s3test.New(t)
	return place{b.URL("lake/"), func(name, content string) { b.Put("lake/"+name, []byte(content)) }, func() map[string]string {
		files := map[string]string{}
		for _, key := range b.Keys() {
			files[strings.TrimPrefix(key, "lake/")] = string(b.Get(key))
		}
		return files
	}}
}

func everywhere(t *testing.T, test func(*testing.T, place)) {
	t.Run("disk", func(t *testing.T) { test(t, onDisk(t)) })
	t.Run("s3", func(t *testing.T) { test(t, inS3(t)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// rows returns every line of every file, after the name of its file or, for a part, its folder.
func (p place) rows() []string {
	var rows []string
	for name, content := range p.files() {
		if path.Base(name) == manifestName {
			continue
		} else if isPart(name) {
			name = path.Dir(name) + "/"
		}
		for line := range strings.Lines(strings.TrimSuffix(content, Signature)) {
			rows = append(rows, name+" "+strings.TrimSpace(line))
		}
	}
	slices.Sort(rows)
	return rows
}

func (p place) expect(t *testing.T, want ...string) {
	t.Helper()
	if got := p.rows(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// data is a table: its suffix, its columns' names, and its rows.
type data struct {
	suffix, columns string
	rows            *udxtest.Rows
}

func rowsOf(suffix, columns string, values ...[]any) data {
	return data{suffix, columns, &udxtest.Rows{Values: values}}
}

// prepare does all of a load but its commit, as the engine does.
func prepare(t *testing.T, s Settings, mode udx.Mode, tables ...data) (*load, error) {
	ctx := t.Context()
	l, err := s.Begin(ctx, linesFormat, udx.LoadOptions{Mode: mode, Table: "t", Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { l.Close() })
	for _, d := range tables {
		table := udx.Table{Name: "t" + d.suffix, Suffix: d.suffix}
		old, err := l.Table(ctx, table.Name)
		if err != nil {
			return nil, err
		}
		change := udx.Change{Create: old == nil || old.Afresh}
		for name := range strings.FieldsSeq(d.columns) {
			c := udx.Column{Name: name, Type: udx.Type{Kind: udx.Text}}
			table.Columns = append(table.Columns, c)
			if !change.Create && !slices.ContainsFunc(old.Columns, func(c udx.Column) bool { return c.Name == name }) {
				change.Add = append(change.Add, c)
			}
		}
		change.Table = table
		if err := l.Apply(ctx, []udx.Change{change}); err != nil {
			return nil, err
		}
		n, err := l.Copy(ctx, table, mode, d.rows)
		if err != nil {
			return nil, err
		} else if int(n) != len(d.rows.Values)-len(d.rows.Rejected) {
			return nil, fmt.Errorf("%d rows were accepted", n)
		}
	}
	return l.(*load), nil
}

func run(t *testing.T, s Settings, mode udx.Mode, tables ...data) error {
	l, err := prepare(t, s, mode, tables...)
	if err != nil {
		return err
	}
	return l.Commit(t.Context())
}

func TestOneFile(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := Settings{Path: p.root + "new/x.txt"}
		must(t, run(t, s, udx.Append, rowsOf("", "a", []any{"1"}), rowsOf("_b/../c", "b", []any{"2"})))
		refused(t, run(t, s, udx.Append, rowsOf("", "a", []any{"3"})), "use --mode replace")
		refused(t, run(t, s, udx.Merge), "cannot be merged")
		refused(t, run(t, Settings{Path: s.Path + "/"}, udx.Replace), "is a file")
		p.expect(t, "new/x.txt a:1", "new/x_b____c.txt b:2")

		must(t, run(t, s, udx.Replace, rowsOf("", "z", []any{"4"})))
		p.put("theirs.txt", "kept")
		refused(t, run(t, Settings{Path: p.root + "theirs.txt"}, udx.Replace), "was not written by rowchute")
		p.expect(t, "new/x.txt z:4", "new/x_b____c.txt b:2", "theirs.txt kept")
	})
}

func TestAFileThatAppearsDuringTheLoadIsKept(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		l, err := prepare(t, Settings{Path: p.root + "x.txt"}, udx.Append, rowsOf("", "a", []any{"1"}))
		must(t, err)
		p.put("x.txt", "kept")
		refused(t, l.Commit(t.Context()), "exists")
		if err := put(t.Context(), l.store, "x.txt", []byte("lost"), false); !errors.Is(err, fs.ErrExist) {
			t.Errorf("the store itself gave %v", err)
		}
		p.expect(t, "x.txt kept")
	})
}

func TestFolder(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := Settings{Path: p.root + "x.txt/"}
		p.put("x.txt/part-00000-theirs.txt", "kept")
		must(t, run(t, s, udx.Append, rowsOf("", "a b", []any{"1", "2"})))
		must(t, run(t, s, udx.Append, rowsOf("", "c a", []any{"3", "4"})))
		refused(t, run(t, Settings{Path: p.root + "x.txt"}, udx.Append), "end the path with a slash")
		p.expect(t, "x.txt/ a:1 b:2", "x.txt/ a:4 b: c:3", "x.txt/part-00000-theirs.txt kept")

		must(t, run(t, s, udx.Replace, rowsOf("", "z", []any{"5"})))
		must(t, run(t, s, udx.Append, rowsOf("", "z")))
		p.expect(t, "x.txt/ z:5", "x.txt/part-00000-theirs.txt kept")

		p.put("x.txt/"+manifestName, `{"version": 2}`)
		refused(t, run(t, s, udx.Append), "format version 2")
	})
}

func TestAnEmptyInputReplacesTheRows(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		for _, name := range []string{"file.txt", "folder.txt/"} {
			s := Settings{Path: p.root + name}
			must(t, run(t, s, udx.Replace))
			must(t, run(t, s, udx.Append, rowsOf("", "a", []any{"1"})))
			must(t, run(t, s, udx.Replace))
			p.expect(t)
		}
	})
}

func TestPartitions(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := Settings{Path: p.root + "x.txt", PartitionBy: []string{"K", "j"}}
		main := rowsOf("", "j v k", []any{"1", "a", "../é"}, []any{nil, "b", "x"}, []any{"1", "c", "../é"},
			[]any{"", "empty", "x"}, []any{strings.Repeat("/", 90), "long", "x"})
		must(t, run(t, s, udx.Append, main, rowsOf("_child", "w", []any{"d"})))
		if len(main.rows.Rejected) != 2 {
			t.Errorf("the rejects are %v", main.rows.Rejected)
		}
		must(t, run(t, Settings{Path: s.Path + "/"}, udx.Append, rowsOf("", "v j", []any{"e", "2"})))
		p.expect(t, "x.txt/k=..%2Fé/j=1/ v:a", "x.txt/k=..%2Fé/j=1/ v:c", "x.txt/k="+nullPartition+"/j=2/ v:e",
			"x.txt/k=x/j="+nullPartition+"/ v:b", "x_child.txt/ w:d")

		s.PartitionBy = []string{"v"}
		refused(t, run(t, s, udx.Append, rowsOf("", "v")), `is partitioned by ["k" "j"]`)
		refused(t, run(t, s, udx.Replace, rowsOf("", "v")), "names every column")
		refused(t, run(t, s, udx.Replace, rowsOf("", "a b")), `cannot partition by "v"`)
		must(t, run(t, s, udx.Replace, rowsOf("", "v n", []any{"f", "1"})))
		p.expect(t, "x.txt/v=f/ n:1", "x_child.txt/ w:d")
	})
}

func TestScatteredRowsGiveOneFileAPartition(t *testing.T) {
	p, d := onDisk(t), rowsOf("", "k v")
	const partitions = maxNameless + 50
	filler := strings.Repeat("x", 1000)
	for i := range 2 * sortBytes / len(filler) {
		d.rows.Values = append(d.rows.Values, []any{fmt.Sprint(i % partitions), filler})
	}
	must(t, run(t, Settings{Path: p.root + "x.txt", PartitionBy: []string{"k"}}, udx.Append, d))
	if files, rows := len(p.files()), len(p.rows()); files != partitions+1 || rows != len(d.rows.Values) {
		t.Errorf("%d rows in %d files", rows, files)
	}

	d = rowsOf("", "k v")
	for i := range maxPartitions + 1 {
		d.rows.Values = append(d.rows.Values, []any{fmt.Sprint(i), "v"})
	}
	refused(t, run(t, Settings{Path: p.root + "y.txt", PartitionBy: []string{"k"}}, udx.Append, d), "more than 10000 partitions")
}

func TestRollingAndUploadsOfSeveralParts(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		d := rowsOf("", "n v")
		for i := range 2000 {
			d.rows.Values = append(d.rows.Values, []any{fmt.Sprintf("%04d", i), strings.Repeat("x", 10000)})
		}
		must(t, run(t, Settings{Path: p.root + "x.txt", FileSize: "17MiB"}, udx.Append, d))
		files := p.files()
		names := slices.Sorted(maps.Keys(files))[1:]
		if size := len(files[names[0]]); len(names) != 2 || size < 17<<20 || size > 18<<20 {
			t.Errorf("the files are %v, and the first has %d bytes", names, size)
		}
		rows := p.rows()
		for i := range d.rows.Values {
			if want := fmt.Sprintf("x.txt/ n:%s v:%s", d.rows.Values[i]...); i >= len(rows) || rows[i] != want {
				t.Fatalf("row %d is wrong", i)
			}
		}
	})
}

func TestLoadsSideBySide(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := Settings{Path: p.root + "x.txt/"}
		late, err := prepare(t, s, udx.Append, rowsOf("", "other", []any{"0"}))
		must(t, err)
		var group errgroup.Group
		for i := range 3 {
			group.Go(func() error { return run(t, s, udx.Append, rowsOf("", "a", []any{fmt.Sprint(i)})) })
		}
		must(t, group.Wait())
		if err := late.Commit(t.Context()); !errors.Is(err, udx.ErrConflict) {
			t.Errorf("a load with other columns gave %v", err)
		}
		p.expect(t, "x.txt/ a:0", "x.txt/ a:1", "x.txt/ a:2")
	})
}

var errBroken = errors.New("broken on purpose")

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	p := onDisk(t)
	p.put("x.txt", Signature)
	must(t, run(t, Settings{Path: p.root + "x.txt"}, udx.Replace, rowsOf("", "a", []any{"1"})))
	if info, err := os.Stat(p.root + "x.txt"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestBadSettings(t *testing.T) {
	p := inS3(t)
	for want, s := range map[string]Settings{
		"expected a size":    {Path: "x.txt", FileSize: "big"},
		"must end in .txt":   {Path: "x"},
		"to a local path or": {Path: "hdfs://127.0.0.1/x.txt"},
		"s3://BUCKET/KEY":    {Path: "s3://x.txt"},
		"NoSuchBucket":       {Path: "s3://absent/x.txt"},
		"cannot write in":    {Path: os.DevNull + "/d/x.txt"},
	} {
		refused(t, run(t, s, udx.Append), want)
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	refused(t, run(t, Settings{Path: p.root + "x.txt"}, udx.Append), "check the credentials")
}
