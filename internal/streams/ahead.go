package streams

import (
	"bytes"
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/ordered"
)

// Opening a small file costs more than parsing it, so small files are read ahead,
// a group at a time.
const (
	smallBytes = 64 << 10
	groupFiles = 32
	// downloads is how many of a group's requests wait for a server at once.
	downloads = 8
)

// fetched is a file, and its contents if they were read ahead.
type fetched struct {
	*File
	// reopen is the file's Open. The engine keeps it until the commit, and need not keep the list of files.
	reopen   func(context.Context) (io.ReadCloser, error)
	contents *bytes.Buffer
	err      error
	// following are the later files of its group.
	following []fetched
}

// open serves the contents for as long as they are kept.
func (f *fetched) open(ctx context.Context) (io.ReadCloser, error) {
	switch {
	case f.contents == nil:
		return f.reopen(ctx)
	case f.err != nil:
		return nil, f.err
	}
	return inMemory{bytes.NewReader(f.contents.Bytes())}, nil
}

// inMemory keeps the random access that io.NopCloser would hide from a zip filter.
type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

func (f *fetched) fetch(ctx context.Context, into *bytes.Buffer) {
	var r io.ReadCloser
	f.contents = into
	if r, f.err = f.Open(ctx); f.err != nil {
		return
	}
	defer r.Close()
	into.Reset()
	// One that has outgrown its listing is left to be read in the usual way.
	if _, f.err = into.ReadFrom(io.LimitReader(r, smallBytes)); into.Len() == smallBytes {
		f.contents = nil
	}
}

// readAhead calls use with each file in order, one at a time.
func readAhead(ctx context.Context, files []*File, use func(*fetched) error) error {
	if len(files) == 1 {
		return use(&fetched{File: files[0], reopen: files[0].Open})
	}
	var running context.Context
	produce := func(ctx context.Context, submit ordered.Submit[[]*File]) (err error) {
		for running = ctx; len(files) > 0 && err == nil; files = files[min(len(files), groupFiles):] {
			err = submit(files[:min(len(files), groupFiles)], nil)
		}
		return err
	}
	return ordered.Run(ctx, produce, func() ordered.Worker[[]*File] {
		var buffers [groupFiles]bytes.Buffer
		var group []fetched
		return ordered.Worker[[]*File]{
			Work: func(files []*File) error {
				group = fetchGroup(running, files, buffers[:])
				return nil
			},
			Finish: func([]*File) (err error) {
				for i := 0; i < len(group) && err == nil; i++ {
					err = use(&group[i])
					group[i].File, group[i].contents = nil, nil
				}
				return err
			},
		}
	})
}

func fetchGroup(ctx context.Context, files []*File, buffers []bytes.Buffer) []fetched {
	var requests errgroup.Group
	requests.SetLimit(downloads)
	group := make([]fetched, len(files))
	for i := range files {
		f := &group[i]
		f.File, f.reopen, f.following = files[i], files[i].Open, group[i+1:]
		switch {
		case f.Fleeting || f.Size >= smallBytes:
		case f.Local:
			f.fetch(ctx, &buffers[i])
		default:
			requests.Go(func() error {
				f.fetch(ctx, &buffers[i])
				return nil
			})
		}
	}
	_ = requests.Wait() // each file keeps its own error
	return group
}
