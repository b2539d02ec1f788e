package fileset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
	// newFolders holds a *newFolder under the name that it is to get.
	newFolders sync.Map
}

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
			err = cmp.Or(err, os.RemoveAll(d.path(name)))
		}
	}
	if err != nil {
		folder.Close()
		return nil, fmt.Errorf("cannot lock the folder %s: %w", d.root, err)
	}
	return func() { folder.Close() }, nil
}

// readJournal needs no lease and no version, since a live load would hold the lock.
func (d *disk) readJournal(ctx context.Context, name string) (foundJournal, error) {
	text, err := d.read(ctx, name, 0)
	return foundJournal{text: text, abandoned: true}, err
}

func (d *disk) swapJournal(ctx context.Context, name, _ string, text []byte) error {
	return put(ctx, d, name, text, true)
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

func (d *disk) sync() error {
	var names []string
	for name := range d.changed.Range {
		names = append(names, name.(string))
	}
	return each(context.Background(), len(names), func(_ context.Context, i int) error {
		folder, err := os.Open(d.path(names[i]))
		d.changed.Delete(names[i])
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return cmp.Or(folder.Sync(), folder.Close())
	})
}
