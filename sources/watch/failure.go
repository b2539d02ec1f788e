package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

var (
	// A file that failed is tried again, since the table may have been mended.
	fileBackoff = backoff.Policy{First: 10 * time.Second, Max: 15 * time.Minute}
	// An outage is a time in which the destination cannot be reached.
	outageBackoff = backoff.Policy{First: time.Second, Max: time.Minute}
)

// failures is what a feed keeps in order to tell a bad file from a bad destination.
type failures struct {
	// reachedLedger says that the open transaction's latest read of the ledger worked.
	reachedLedger bool
	// outages counts the transactions in a row that did not reach it.
	outages int
	commits int
	// failedInARow counts the files that have failed since the last commit, each once.
	failedInARow int
	// errs are for the end of a run that does not follow the folder.
	errs []error
}

// probedLedger notes whether the destination answers.
type probedLedger struct {
	udx.Ledger
	reached *bool
}

func (l probedLedger) Get(ctx context.Context, scope string, keys ...string) (map[string]string, error) {
	entries, err := l.Ledger.Get(ctx, scope, keys...)
	*l.reached = err == nil
	return entries, err
}

// Failed implements udx.Recoverer.
func (f *feed) Failed(ctx context.Context, cause error) (more bool, err error) {
	switch {
	case !f.reachedLedger:
		// No file is at fault, so each keeps its turn. Otherwise a newer one could overtake it.
		if !f.source.Follow || errors.As(cause, new(*udx.UsageError)) {
			return false, errors.Join(append(f.errs, cause)...)
		}
		f.outages++
		f.req.Log.Error("the destination cannot be reached", "error", cause, follow.Stuck, true)
		if err := outageBackoff.Wait(ctx, f.outages); err != nil {
			return false, err
		}
	case len(f.batch) == 0:
		return false, cause
	case len(f.batch) > 1:
		f.batchLimit = 1
	default:
		d := f.drops[f.batch[0].Name]
		// The connection may have broken during the load, which a second try shows.
		if isFilesFault(cause) || d.triedTwice {
			f.setAside(f.batch[0].Name, d, cause)
			f.batch, f.batchLimit = nil, 1
		}
		d.triedTwice = true
	}
	if len(f.batch) > 0 {
		f.queue = slices.Concat(f.batch, f.queue)
	}
	return f.proceed(ctx)
}

func isFilesFault(err error) bool {
	return errors.As(err, new(*udx.DataError)) || errors.As(err, new(*streams.ChangedError))
}

// setAside reports a file that failed alone, and says when it is tried again.
func (f *feed) setAside(path string, d *drop, cause error) {
	if !f.source.Follow {
		f.errs = append(f.errs, fmt.Errorf("%s was not loaded: %w", path, cause))
		return
	}
	if d.failures == 0 {
		f.failedInARow++
		d.commitsBefore = f.commits
	}
	d.failures++
	d.filesFault, d.alone = isFilesFault(cause), true
	pause := fileBackoff.Pause(d.failures).Round(time.Second)
	d.retryAt = time.Now().Add(pause)
	// One bad file among good ones is no sign that the job can commit nothing.
	stuck := f.commits == d.commitsBefore && (!d.filesFault || f.commits == 0 || f.failedInARow > 1)
	f.req.Log.Error("file not loaded", "file", path, "error", cause, "retry_in", pause.String(), follow.Stuck, stuck)
}
