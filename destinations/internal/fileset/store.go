package fileset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"
)

// store is the folder, or the prefix in a bucket, that holds a load's tables.
// Names are relative to it. A missing file is fs.ErrNotExist.
type store interface {
	// create makes the store if it is missing.
	create() error
	// lock keeps other loads out, where the store can.
	lock(ctx context.Context) (unlock func(), _ error)
	// readJournal is called under the lock.
	readJournal(ctx context.Context, name string) (foundJournal, error)
	// swapJournal rewrites a journal durably, or fails with fs.ErrExist if it is
	// no longer the version that was found.
	swapJournal(ctx context.Context, name, version string, text []byte) error
	// read returns a file's first n bytes, its last -n, or all of it if n is 0.
	read(ctx context.Context, name string, n int64) ([]byte, error)
	// list returns the files at any depth in a folder, which may be missing.
	list(ctx context.Context, folder string) ([]string, error)
	// stage stores a file durably where no reader sees it.
	stage(ctx context.Context, name string, content *io.SectionReader) (staged, error)
	// newDraft returns nil if the store cannot take a file while it is being written.
	newDraft() *draft
	// stageCopy is stage for the content of another of the store's files.
	stageCopy(ctx context.Context, name, from string) (staged, error)
	// remove does not mind a missing file.
	remove(ctx context.Context, name string) error
	// sync makes what was revealed and removed durable.
	sync() error
	close()
}

// foundJournal is a journal as it was at one moment.
type foundJournal struct {
	text    []byte
	version string
	// abandoned is set if the load that wrote it, if that is another, is dead.
	abandoned bool
}

type staged interface {
	// ready does ahead of time all that reveal can do out of sight.
	ready() error
	// reveal gives the file its name in one step, or fails with fs.ErrExist.
	reveal(ctx context.Context, overwrite bool) error
	// discard frees whatever was not revealed.
	discard(ctx context.Context)
}

var (
	errFolder = errors.New("it is a folder")
	// errUnanswered marks a change that may have been made.
	errUnanswered = errors.New("no answer came")
)

// put stores a small file durably, and only after every earlier change.
func put(ctx context.Context, s store, name string, content []byte, overwrite bool) error {
	if err := s.sync(); err != nil {
		return err
	}
	file, err := s.stage(ctx, name, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
	if err != nil {
		return err
	}
	defer discard(ctx, []staged{file})
	return cmp.Or(file.reveal(ctx, overwrite), s.sync())
}

// duplicate gives a name the content of another file, in one step.
func duplicate(ctx context.Context, s store, name, from string) error {
	file, err := s.stageCopy(ctx, name, from)
	if err != nil {
		return err
	}
	defer discard(ctx, []staged{file})
	return cmp.Or(file.reveal(ctx, true), s.sync())
}

// discard works after an interrupt too.
func discard(ctx context.Context, files []staged) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	_ = each(ctx, len(files), func(ctx context.Context, i int) error { // what is left is out of sight
		if files[i] != nil {
			files[i].discard(ctx)
		}
		return nil
	})
}

// each does n pieces of waiting work side by side. After a failure it starts no
// more, but lets the others end, so that none takes effect after it returns.
func each(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range n {
		group.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			return work(ctx, i)
		})
	}
	return group.Wait()
}
