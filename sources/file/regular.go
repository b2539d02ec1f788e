package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/rowchute/rowchute/internal/streams"
)

func regularFile(path, relative, resolved string, listed fs.FileInfo) streams.File {
	expected := version(listed)
	open := func(ctx context.Context) (io.ReadCloser, error) {
		// The flag means nothing for a regular file, but saves os four system calls.
		opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, explain(path, err)
		}
		return &steadyFile{seekable: opened, ctx: ctx, version: expected}, nil
	}
	return streams.File{Name: path, Relative: relative, ID: resolved, Version: expected, Local: true, Size: listed.Size(), Open: open}
}

func version(info fs.FileInfo) string {
	return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
}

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
	if version(info) != f.version {
		return n, fmt.Errorf("%s changed while it was being read; wait until it is complete, or pipe it in to take what it holds now", f.Name())
	}
	return n, io.EOF
}
