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
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// disk is a local folder.
type disk struct {
	root string
	// hiddenPrefix starts the names of staged files.
	hiddenPrefix string
	nameless     atomic.Int64
	// changed holds the folders that wait for sync, so that a commit's files can
	// all appear within moments of each other.
	changed sync.Map
}

// maxNameless bounds the staged files that have no name. A kill leaves nothing
// of those, but each has to stay open.
const maxNameless = 200

func openDisk(root, name string) (*disk, error) {
	d := &disk{root: cmp.Or(root, "."), hiddenPrefix: "." + name + ".staged-"}
	folder := d.root
	err := unix.Access(folder, unix.W_OK)
	for errors.Is(err, fs.ErrNotExist) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		err = unix.Access(folder, unix.W_OK)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", folder, err)
	}
	return d, nil
}

// path does not clean the root, where ".." may follow a symbolic link.
func (d *disk) path(name string) string { return strings.TrimSuffix(d.root, "/") + "/" + name }

func (d *disk) create() error { return os.MkdirAll(d.root, 0o777) }

func (d *disk) close() {}

// lock also removes the staged files of loads that were killed.
func (d *disk) lock(ctx context.Context) (func(), error) {
	folder, err := os.Open(d.root)
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, ctx.Err()
	} else if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(leaseTime); ; {
		err = cmp.Or(ctx.Err(), unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB))
		if !errors.Is(err, unix.EWOULDBLOCK) || time.Now().After(deadline) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	var names []string
	if err == nil {
		names, err = folder.Readdirnames(0)
	}
	for _, name := range names {
		if strings.HasPrefix(name, d.hiddenPrefix) {
			err = cmp.Or(err, os.Remove(d.path(name)))
		}
	}
	if err != nil {
		folder.Close()
		return nil, fmt.Errorf("cannot lock the folder %s: %w", d.root, err)
	}
	return func() { folder.Close() }, nil
}

func (d *disk) abandoned(_ context.Context, journal string) (bool, error) {
	_, err := os.Stat(d.path(journal))
	return err == nil, err
}

func (d *disk) read(_ context.Context, name string, n int64) ([]byte, error) {
	info, err := os.Stat(d.path(name))
	switch {
	case errors.Is(err, unix.ENOTDIR):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errFolder
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not an ordinary file", d.path(name))
	}
	f, err := os.Open(d.path(name))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var start int64
	if n < 0 {
		start, n = max(0, info.Size()+n), -n
	}
	return io.ReadAll(io.NewSectionReader(f, start, cmp.Or(n, info.Size())))
}

func (d *disk) list(_ context.Context, folder string) (names []string, _ error) {
	err := fs.WalkDir(os.DirFS(d.root), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		} else if name == folder && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return names, err
}

// remove also removes the folders that it leaves empty.
func (d *disk) remove(_ context.Context, name string) error {
	if err := os.Remove(d.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) {
		return err
	}
	for name = path.Dir(name); name != "." && unix.Rmdir(d.path(name)) == nil; {
		name = path.Dir(name)
	}
	d.changed.Store(name, nil)
	return nil
}

type diskFile struct {
	disk         *disk
	name, hidden string
	// nameless is the open file, if it is not under its hidden name yet.
	nameless *os.File
}

func (d *disk) stage(ctx context.Context, name string, content *io.SectionReader) (_ staged, err error) {
	s := &diskFile{disk: d, name: name, hidden: d.path(d.hiddenPrefix + rand.Text())}
	if d.nameless.Add(1) <= maxNameless {
		s.nameless = createNameless(d.root)
	}
	f := s.nameless
	if f == nil {
		if f, err = os.OpenFile(s.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, err
		}
		defer f.Close()
	}
	// A file that is replaced stays as private as it was.
	if old, missing := os.Stat(d.path(name)); missing == nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = io.CopyBuffer(struct{ io.Writer }{f}, content, make([]byte, min(content.Size()+1, 1<<20)))
	}
	if err = cmp.Or(err, f.Sync()); err != nil {
		s.discard(ctx)
		return nil, fmt.Errorf("cannot write %s: %w", d.path(name), err)
	}
	return s, nil
}

func (s *diskFile) reveal(_ context.Context, overwrite bool) error {
	target := s.disk.path(s.name)
	if _, err := os.Lstat(target); err == nil && !overwrite {
		return fmt.Errorf("%s: %w", target, fs.ErrExist)
	}
	if err := s.disk.makeFolder(path.Dir(s.name)); err != nil {
		return err
	}
	if s.nameless != nil {
		if err := link(s.nameless, s.hidden); err != nil {
			return fmt.Errorf("cannot create %s: %w", target, err)
		}
	}
	s.disk.changed.Store(path.Dir(s.name), nil)
	return os.Rename(s.hidden, target)
}

func (s *diskFile) discard(context.Context) {
	if s.nameless != nil {
		s.nameless.Close()
	}
	os.Remove(s.hidden)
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
	if _, err := os.Lstat(d.path(parent + strings.ToUpper(base))); err != nil || parent == "" {
		return nil
	}
	entries, err := os.ReadDir(d.path(parent))
	if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == base }) {
		err = fmt.Errorf("this file system cannot tell %s from a folder that differs only in case; partition by another column", d.path(name))
	}
	return err
}

func (d *disk) sync() error {
	for name := range d.changed.Range {
		folder, err := os.Open(d.path(name.(string)))
		if err == nil {
			err = cmp.Or(folder.Sync(), folder.Close())
		}
		if d.changed.Delete(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
