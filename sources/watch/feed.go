package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	// current are the files of the open transaction.
	current []drop
	// together is how many files may share a transaction. It doubles with each
	// commit, and a failure has them tried singly again.
	together int
	shared   bool
	failed   []error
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
	if len(f.ready) > 0 && !f.req.Browse {
		if err := f.history.take(ctx, f.req.Ledger); err != nil {
			return err
		}
	}
	if f.shared = f.together > 1 && len(f.ready) > 1; f.shared {
		out = inCompany{out}
	}
	for size := int64(0); len(f.ready) > 0 && (f.req.Browse || len(f.current) < f.together && size < follow.DefaultBytes); {
		d := f.ready[0]
		f.ready, f.current = f.ready[1:], append(f.current, d)
		switch took, err := f.load(ctx, d, out); {
		case err != nil:
			return err
		case took:
			size += d.size
		default:
			f.known[d.path], f.current = &record{stamp: d.stamp}, f.current[:len(f.current)-1]
		}
	}
	return nil
}

// inCompany fails a shared transaction for a file with no record. Parsers judge
// their input as a whole, so only alone can it prove to be empty or wrong.
type inCompany struct{ udx.Output }

func (o inCompany) Parse(ctx context.Context, s udx.Stream) error {
	s.NeedsRecords = true
	return o.Output.Parse(ctx, s)
}

// load sends a file, unless it has been loaded, is empty, or has changed since
// it was found complete.
func (f *feed) load(ctx context.Context, d drop, out udx.Output) (took bool, err error) {
	source := file.New()
	source.Path, source.Options = "file:"+d.path, f.source.Options
	source.Once = !f.req.Browse
	source.Remains = func(original string) bool { return f.isCopy(d.path, original) }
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

// isCopy reports whether the folder still has a file's loaded twin, as another file.
func (f *feed) isCopy(path, original string) bool {
	root, _ := filepath.Abs(f.root) // if it fails, nothing is inside
	root, _ = filepath.EvalSymlinks(root)
	inside, insideErr := filepath.Rel(root, original)
	a, errA := os.Stat(path)
	b, errB := os.Stat(original)
	return errors.Join(insideErr, errA, errB) == nil && filepath.IsLocal(inside) &&
		!os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (f *feed) Committed(ctx context.Context) (more bool, err error) {
	for _, d := range f.current {
		f.known[d.path] = &record{stamp: d.stamp}
	}
	f.together = min(max(2*len(f.current), 1), follow.BatchFiles)
	return f.proceed(ctx)
}

// Failed implements udx.Recoverer.
func (f *feed) Failed(ctx context.Context, cause error) (more bool, err error) {
	if len(f.current) == 0 {
		return false, cause
	}
	if f.together = 1; f.shared {
		f.ready = append(f.current, f.ready...)
		return f.proceed(ctx)
	}
	d := f.current[0]
	r := f.known[d.path]
	if r == nil {
		r = &record{stamp: d.stamp}
		f.known[d.path] = r
	}
	pause := min(firstPause<<min(r.failures, 10), maxPause)
	r.failures, r.retryAt = r.failures+1, time.Now().Add(pause)
	if f.source.Follow {
		f.req.Log.Error("file not loaded", "file", d.path, "error", cause, "retry_in", pause.String())
	} else {
		f.failed = append(f.failed, fmt.Errorf("%s was not loaded: %w", d.path, cause))
	}
	return f.proceed(ctx)
}

// proceed waits, if the source follows the folder, until a file is ready.
func (f *feed) proceed(ctx context.Context) (more bool, err error) {
	if f.current = nil; len(f.ready) > 0 {
		return true, nil
	}
	if !f.source.Follow {
		return false, errors.Join(f.failed...)
	}
	return follow.Until(ctx, f.source.BatchAge, func() (_ bool, err error) {
		f.ready, err = f.scan()
		return len(f.ready) > 0, err
	})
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
