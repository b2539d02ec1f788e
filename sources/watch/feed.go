package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/sources/file"
	"github.com/rowchute/rowchute/udx"
)

// A file that failed is tried again, as the fault may have been the destination's.
const (
	firstPause = 10 * time.Second
	maxPause   = 15 * time.Minute
)

type feed struct {
	source              *Source
	req                 udx.Request
	root, pattern, name string

	ready      []drop
	incomplete int64
	// known has the files that have been tried.
	known   map[string]*record
	history snapshot
	// current is the file of the open transaction, if it has one.
	current *drop
	failed  []error
}

// record is what became of a file.
type record struct {
	stamp
	failures int
	retryAt  time.Time
}

func (r *record) due() bool { return r.failures > 0 && time.Now().After(r.retryAt) }

func (f *feed) Describe() udx.Description { return udx.Description{Name: f.name} }

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) error {
	if !f.source.Follow {
		out.Count("files not yet complete", f.incomplete)
		f.incomplete = 0
	}
	for len(f.ready) > 0 {
		d := f.ready[0]
		f.ready, f.current = f.ready[1:], nil
		if !f.req.Browse {
			if err := f.history.take(ctx, f.req.Ledger); err != nil {
				return err
			}
		}
		f.current = &d
		took, err := f.load(ctx, d, out)
		if err != nil || took && !f.req.Browse {
			return err
		}
		f.known[d.path], f.current = &record{stamp: d.stamp}, nil
	}
	return nil
}

// load sends a file, unless it has been loaded, is empty, or has changed since
// it was found complete.
func (f *feed) load(ctx context.Context, d drop, out udx.Output) (took bool, err error) {
	source := file.New()
	source.Path, source.Options = "file:"+d.path, f.source.Options
	source.Once = !f.req.Browse
	open := func(ledger udx.Ledger) (udx.Feed, error) {
		feed, err := source.Open(ctx, udx.Request{Ledger: ledger, Log: f.req.Log})
		now, _, lookErr := look(d.path)
		if errors.Is(lookErr, os.ErrNotExist) || now != d.stamp || err == nil && feed.Describe().Bytes == 0 {
			return nil, nil
		}
		return feed, err
	}
	if feed, err := open(&f.history); feed == nil && err == nil {
		return false, nil
	}
	feed, err := open(f.req.Ledger)
	if feed == nil {
		return false, err
	}
	defer feed.Close()
	return true, feed.Read(ctx, "", out)
}

func (f *feed) Committed(ctx context.Context) (more bool, err error) {
	if f.current != nil {
		f.known[f.current.path] = &record{stamp: f.current.stamp}
	}
	return f.proceed(ctx)
}

// Failed implements udx.Recoverer.
func (f *feed) Failed(ctx context.Context, cause error) (more bool, err error) {
	if f.current == nil {
		return false, cause
	}
	r := f.known[f.current.path]
	if r == nil {
		r = &record{stamp: f.current.stamp}
		f.known[f.current.path] = r
	}
	pause := min(firstPause<<min(r.failures, 10), maxPause)
	r.failures, r.retryAt = r.failures+1, time.Now().Add(pause)
	if f.source.Follow {
		f.req.Log.Error("file not loaded", "file", f.current.path, "error", cause, "retry_in", pause.String())
	} else {
		f.failed = append(f.failed, fmt.Errorf("%s was not loaded: %w", f.current.path, cause))
	}
	return f.proceed(ctx)
}

// proceed waits, if the source follows the folder, until a file is ready.
func (f *feed) proceed(ctx context.Context) (more bool, err error) {
	for f.current = nil; len(f.ready) == 0 && err == nil; f.ready, err = f.scan() {
		if !f.source.Follow {
			return false, errors.Join(f.failed...)
		}
		if err := follow.Sleep(ctx, f.source.BatchAge); err != nil {
			return false, err
		}
	}
	return err == nil, err
}

func (*feed) Close() error { return nil }

// snapshot is the ledger as it was at the start. It tells the files that were
// loaded before, of which there may be thousands, in one query.
type snapshot struct {
	udx.Ledger
	entries map[string]string
}

func (s *snapshot) take(ctx context.Context, ledger udx.Ledger) (err error) {
	if s.Ledger == nil {
		if s.entries, err = ledger.Get(ctx, "file"); err == nil {
			s.Ledger = ledger
		}
	}
	return err
}

func (s *snapshot) Get(_ context.Context, _ string, keys ...string) (map[string]string, error) {
	found := map[string]string{}
	for _, key := range keys {
		if value, ok := s.entries[key]; ok {
			found[key] = value
		}
	}
	return found, nil
}
