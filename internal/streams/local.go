package streams

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// LocalScope is the ledger's scope for files on disk.
const LocalScope = "file"

// LocalFile describes a regular file as it was listed. resolved is from Resolve.
func LocalFile(path, relative, resolved string, size, modified int64) File {
	expected := version(size, modified)
	open := func(ctx context.Context) (io.ReadCloser, error) {
		// The flag means nothing for a regular file, but saves os four system calls.
		opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, CannotRead(path, err)
		}
		return &steadyFile{seekable: opened, ctx: ctx, version: expected}, nil
	}
	return File{
		Name: path, Relative: relative, ID: resolved, Version: expected,
		Local: true, Size: size, Modified: modified, Open: open,
	}
}

func version(size, modified int64) string { return fmt.Sprintf("%d@%d", size, modified) }

// seekable is os.File without WriteTo, which would bypass steadyFile.Read.
type seekable interface {
	io.ReadSeekCloser
	io.ReaderAt
	Name() string
	Stat() (fs.FileInfo, error)
}

// steadyFile ends in io.EOF only if the file is still as it was listed, so that
// one which is being written never passes for whole.
type steadyFile struct {
	seekable
	ctx     context.Context
	version string
}

func (f *steadyFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.seekable.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	info, err := f.Stat()
	if err != nil {
		return n, err
	}
	if version(info.Size(), info.ModTime().UnixNano()) != f.version {
		return n, fmt.Errorf("%s changed while it was being read; "+
			"wait until it is complete, or pipe it in to take what it holds now", f.Name())
	}
	return n, io.EOF
}

// Resolve returns the absolute path with no links in it. A link that cannot be
// followed by name, such as /dev/stdin to a deleted file, stays as it is.
func Resolve(path string) string {
	if !filepath.IsAbs(path) {
		if folder, err := os.Getwd(); err == nil {
			path = folder + "/" + path
		}
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// CannotRead drops the name of the system call from an error.
func CannotRead(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
