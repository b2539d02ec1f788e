package fileset

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// maxNameless bounds the staged files that have no name. A kill leaves nothing
// of those, but each has to stay open.
const maxNameless = 200

type diskFile struct {
	disk         *disk
	name, hidden string
	// nameless is the open file, if it is not under its hidden name yet.
	nameless *os.File
	readied  bool
	// folder is set if the file waits in a hidden folder.
	folder *newFolder
}

// newFolder is filled under a hidden name, so that all its files appear in one step.
type newFolder struct {
	hidden  string
	reveal  func() error
	discard sync.Once
}

func (d *disk) newFile(name string) *diskFile {
	return &diskFile{disk: d, name: name, hidden: d.path(d.hiddenPrefix + rand.Text())}
}

// createNameless returns nil if there are too many such files, or can be none.
func (d *disk) createNameless() *os.File {
	if d.nameless.Load() >= maxNameless {
		return nil
	}
	f := createNameless(d.root)
	if f != nil {
		d.nameless.Add(1)
	}
	return f
}

func (d *disk) stage(ctx context.Context, name string, content *io.SectionReader) (_ staged, err error) {
	s := d.newFile(name)
	s.nameless = d.createNameless()
	f := s.nameless
	if f == nil {
		if f, err = os.OpenFile(s.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, err
		}
		defer f.Close()
	}
	return s.fill(ctx, f, func() error {
		_, err := io.CopyBuffer(struct{ io.Writer }{f}, content, make([]byte, min(content.Size()+1, 1<<20)))
		return err
	})
}

// fill has write finish the open file, and makes that durable.
func (s *diskFile) fill(ctx context.Context, f *os.File, write func() error) (_ staged, err error) {
	// A file that is replaced stays as private as it was.
	if old, missing := os.Stat(s.disk.path(s.name)); missing == nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = write()
	}
	if err = cmp.Or(err, f.Sync()); err != nil {
		s.discard(ctx)
		return nil, fmt.Errorf("cannot write %s: %w", s.disk.path(s.name), err)
	}
	return s, nil
}

func (d *disk) stageCopy(ctx context.Context, name, from string) (staged, error) {
	s := d.newFile(name)
	if os.Link(d.path(from), s.hidden) == nil {
		return s, nil
	}
	// Not every file system has hard links.
	f, err := os.Open(d.path(from))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return d.stage(ctx, name, io.NewSectionReader(f, 0, info.Size()))
}

func (s *diskFile) ready() error {
	d := s.disk
	s.readied = true
	if s.nameless != nil {
		if err := link(s.nameless, s.hidden); err != nil {
			return fmt.Errorf("cannot create %s: %w", d.path(s.name), err)
		}
	}
	top, err := d.firstMissing(path.Dir(s.name))
	if top == "" || err != nil {
		return err
	}
	s.folder = d.newFolder(top)
	inside := s.folder.hidden + strings.TrimPrefix(s.name, top)
	if err := d.makeFolder(path.Dir(inside)); err != nil {
		return err
	}
	d.changed.Store(path.Dir(inside), nil)
	return os.Rename(s.hidden, d.path(inside))
}

func (s *diskFile) reveal(_ context.Context, overwrite bool) error {
	if !s.readied {
		if err := cmp.Or(s.ready(), s.disk.sync()); err != nil {
			return err
		}
	}
	if s.folder != nil {
		return s.folder.reveal()
	}
	target := s.disk.path(s.name)
	if _, err := os.Lstat(target); err == nil && !overwrite {
		return fmt.Errorf("%s: %w", target, fs.ErrExist)
	}
	s.disk.changed.Store(path.Dir(s.name), nil)
	return os.Rename(s.hidden, target)
}

func (s *diskFile) discard(context.Context) {
	if s.nameless != nil {
		s.nameless.Close()
	}
	os.Remove(s.hidden)
	if s.folder != nil {
		s.folder.discard.Do(func() { os.RemoveAll(s.disk.path(s.folder.hidden)) })
	}
}

// firstMissing returns the outermost folder on a path that does not exist, if any.
func (d *disk) firstMissing(name string) (string, error) {
	if name == "." {
		return "", nil
	}
	if top, err := d.firstMissing(path.Dir(name)); top != "" || err != nil {
		return top, err
	}
	if _, err := os.Stat(d.path(name)); errors.Is(err, fs.ErrNotExist) {
		return name, nil
	}
	return "", d.checkCase(name)
}

func (d *disk) newFolder(name string) *newFolder {
	hidden := d.hiddenPrefix + rand.Text()
	folder, _ := d.newFolders.LoadOrStore(name, &newFolder{hidden: hidden, reveal: sync.OnceValue(func() error {
		d.newFolders.Delete(name)
		d.changed.Store(path.Dir(name), nil)
		err := os.Rename(d.path(hidden), d.path(name))
		if errors.Is(err, fs.ErrExist) {
			return cmp.Or(d.checkCase(name), err)
		}
		return err
	})})
	return folder.(*newFolder)
}

func (d *disk) makeFolder(name string) error {
	if name == "." {
		return nil
	}
	parent := path.Dir(name)
	if err := d.makeFolder(parent); err != nil {
		return err
	}
	d.changed.Store(parent, nil)
	if err := os.Mkdir(d.path(name), 0o777); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.checkCase(name)
}

// checkCase refuses a partition's folder if the file system ignores case and the
// folder is really that of another value.
func (d *disk) checkCase(name string) error {
	parent, base := path.Split(name)
	other := strings.ToUpper(base)
	if other == base {
		other = strings.ToLower(base)
	}
	if _, err := os.Lstat(d.path(parent + other)); err != nil || parent == "" || other == base {
		return nil
	}
	entries, err := os.ReadDir(d.path(parent))
	if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == base }) {
		err = fmt.Errorf("this file system cannot tell %s from a folder that differs only in case; partition by another column", d.path(name))
	}
	return err
}
