package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// feed loads a batch of the folder's files in each transaction.
type feed struct {
	source              *Source
	req                 udx.Request
	root, pattern, name string

	// drops has the files of the latest scan, by path.
	drops map[string]*drop
	// queue has the files to load, oldest first. Until it is screened, it also has
	// those that an earlier run loaded.
	queue    []*streams.File
	screened bool
	// incomplete counts the files that are still arriving, or wait for one that is.
	incomplete int64

	// batch has the files of the open transaction, and recordless those of them
	// that gave no record in the company of others.
	batch, recordless []*streams.File
	// batchLimit is how many files may share a transaction. It doubles with each
	// commit, and a failure has them tried singly again.
	batchLimit int

	failures
}

func (f *feed) Describe() udx.Description { return udx.Description{Name: f.name} }

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) error {
	if !f.source.Follow {
		out.Count("files not yet complete", f.incomplete)
		f.incomplete = 0
	}
	req := udx.Request{Log: f.req.Log}
	if !f.req.Browse {
		req.Ledger = probedLedger{f.req.Ledger, &f.reachedLedger}
		if err := f.screen(ctx, req.Ledger); err != nil {
			return err
		}
	}
	files := f.takeBatch()
	options := f.source.Options
	options.Once, options.Remains = !f.req.Browse, f.isCopy
	if len(f.batch) > 1 {
		// Parsers judge their input as a whole, so only alone can a file prove to be empty or wrong.
		options.Defer = func(file *streams.File) { f.recordless = append(f.recordless, file) }
	}
	batch, err := options.Feed(ctx, req, f.name, streams.LocalScope, files)
	if err != nil {
		return err
	}
	defer batch.Close()
	return batch.Read(ctx, "", out)
}

// screen takes the files that are loaded already out of the queue, with few queries.
func (f *feed) screen(ctx context.Context, ledger udx.Ledger) error {
	if f.screened {
		return nil
	}
	unlisted, err := streams.Unlisted(ctx, ledger, streams.LocalScope, f.queue)
	if err != nil {
		return err
	}
	for _, file := range f.queue {
		f.drops[file.Name].done = true
	}
	for _, file := range unlisted {
		f.drops[file.Name].done = false
	}
	f.queue, f.screened = unlisted, true
	return nil
}

// takeBatch moves the next files from the queue to the batch, and returns them.
func (f *feed) takeBatch() (files []streams.File) {
	var size int64
	taken := map[string]bool{}
	for len(f.queue) > 0 {
		file := f.queue[0]
		d := f.drops[file.Name]
		full := len(f.batch) >= f.batchLimit || size >= follow.DefaultBytes || len(f.batch) > 0 && d.alone
		if full && !f.req.Browse {
			break
		}
		f.queue = f.queue[1:]
		// A file that has changed since it was found complete is left to the next scan.
		now, _, err := look(file.Name)
		if errors.Is(err, fs.ErrNotExist) || now != d.stamp || taken[file.ID] {
			continue
		}
		taken[file.ID] = true
		size += file.Size
		f.batch, files = append(f.batch, file), append(files, *file)
		if d.alone {
			break
		}
	}
	return files
}

// isCopy reports whether the folder still has a file's loaded twin, as another file.
func (f *feed) isCopy(file *streams.File, original string) bool {
	inside, insideErr := filepath.Rel(streams.Resolve(f.root), original)
	a, errA := os.Stat(file.Name)
	b, errB := os.Stat(original)
	return errors.Join(insideErr, errA, errB) == nil && filepath.IsLocal(inside) &&
		!os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (f *feed) Committed(ctx context.Context) (more bool, err error) {
	for _, file := range f.batch {
		f.drops[file.Name].done = true
	}
	for _, file := range f.recordless {
		d := f.drops[file.Name]
		d.done, d.alone = false, true
	}
	if len(f.recordless) > 0 {
		f.queue = slices.Concat(f.recordless, f.queue)
	}
	if len(f.batch) > 0 {
		f.commits++
		f.failedInARow = 0
	}
	f.outages = 0
	f.batchLimit = min(2*f.batchLimit, follow.BatchFiles)
	return f.proceed(ctx)
}

// proceed waits, if the source follows the folder, until a file is ready.
func (f *feed) proceed(ctx context.Context) (more bool, err error) {
	f.batch, f.recordless, f.reachedLedger = nil, nil, false
	if len(f.queue) > 0 {
		return true, nil
	}
	if !f.source.Follow {
		return false, errors.Join(f.errs...)
	}
	return follow.Until(ctx, f.source.BatchAge, func() (bool, error) {
		err := f.scan()
		return len(f.queue) > 0, err
	})
}

func (*feed) Close() error { return nil }
