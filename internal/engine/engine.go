// Package engine runs a job. Each transaction goes through five stages, which pass
// values and know nothing of each other's insides:
//
//	route    choose the way, and refuse what it cannot honour
//	read     take the input in, live or into a spool, and learn its fields
//	catalog  ask the destination what it holds
//	plan     decide on tables, columns, types and DDL
//	write    check the rows, run the DDL, copy, and store what must be remembered
//
// This package is what lies around them: the sources and the connection, the loop over a
// queue's batches, the commit, and starting again after a conflict.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/engine/ledger"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// Job is a job's plugins, its checked options and its callbacks. rowchute.Job documents them.
type Job struct {
	Name        string
	Sources     []udx.Source
	Filters     []udx.Filter
	Parsers     []udx.Parser
	Destination udx.Destination
	Options     options.Options

	OnReject   func(*udx.DataError) error
	OnProgress func(Progress)
	// OnResult is told what each transaction did, once it has ended well.
	OnResult func(Result)
	Log      *slog.Logger
}

// Progress mirrors rowchute.Progress.
type Progress struct {
	Stage       string
	Done, Total int64
	InBytes     bool
}

// Result is what one transaction did. rowchute.Summary documents its fields.
type Result struct {
	// Idle marks a batch that was empty, for which nothing was committed.
	Idle bool

	Rows, Rejected, Inputs, Bytes int64
	RejectsFile, RejectsTable     string
	Tables, Inferred              []write.Table
	Ignored                       []string
	Counts                        map[string]int64
	Notes                         map[string]string
}

// maxConflicts is how often in a row a job starts again after losing to another.
const maxConflicts = 30

var conflictPause = backoff.Policy{First: 10 * time.Millisecond, Max: 500 * time.Millisecond}

// errReopen has the sources opened again, since the ledger that they read has been mended.
var errReopen = errors.New("the ledger has changed, so the sources must be opened again")

// runner is a job under way.
type runner struct {
	job     *Job
	log     *slog.Logger
	names   plan.TableNames
	session *session
	ledger  *ledger.Ledger

	feeds       []udx.Feed
	description udx.Description

	// committed counts transactions, and rejected their bad records.
	committed int
	rejected  int64
	// inputConsumed is set once input has been read that cannot be read again.
	inputConsumed bool
	// lineageDisabled is set once the destination has refused to keep the lineage.
	lineageDisabled bool
	// recalled is what the last batch knew of the tables, and warned what it said of flags.
	recalled *plan.Memory
	warned   map[string]bool
}

// Run runs a job to its end.
func Run(ctx context.Context, job *Job) error {
	r, err := newRunner(job)
	if err != nil {
		return err
	}
	defer r.session.close()
	for conflicts := 1; ; conflicts++ {
		before := r.committed
		err = r.attempt(ctx)
		if r.committed > before {
			conflicts = 1
		}
		if !isStale(err) || r.inputConsumed || conflicts > maxConflicts {
			break
		}
		r.log.Debug("starting again", "cause", err)
		_ = conflictPause.Wait(ctx, conflicts) // the next attempt sees a cancellation
	}
	if err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return err
}

// isStale reports whether an attempt failed only because what it had read of the
// destination has changed.
func isStale(err error) bool { return errors.Is(err, udx.ErrConflict) || errors.Is(err, errReopen) }

func newRunner(job *Job) (*runner, error) {
	r := &runner{job: job, log: cmp.Or(job.Log, slog.New(slog.DiscardHandler)), warned: map[string]bool{}}
	r.names = plan.TableNames{Main: job.Options.Table, Dialect: job.Destination.Dialect()}
	if namer, ok := job.Destination.(udx.TableNamer); ok && namer.TableName() != "" {
		if r.names.Main != "" && r.names.Main != namer.TableName() {
			return nil, udx.Usagef("the destination names the table %s, and --table names %s; drop one",
				namer.TableName(), r.names.Main)
		}
		r.names.Main = namer.TableName()
	}
	r.session = &session{destination: job.Destination, preview: job.Options.Preview, options: r.loadOptions}
	return r, nil
}

func (r *runner) limits() udx.Limits { return r.names.Dialect.Limits() }

func (r *runner) loadOptions() udx.LoadOptions {
	return udx.LoadOptions{Table: r.names.MainTable(), Mode: r.mode(), Job: r.job.Name, Log: r.log}
}

// mode is the next transaction's, so that a later one does not replace an earlier one's rows.
func (r *runner) mode() udx.Mode {
	if r.job.Options.Mode == udx.Replace && r.committed > 0 {
		return udx.Append
	}
	return r.job.Options.Mode
}

func (r *runner) browses() bool { return r.job.Options.Browse || r.job.Options.Preview }

// attempt opens the sources, and loads all that they send.
func (r *runner) attempt(ctx context.Context) error {
	defer r.session.endLoad()
	defer r.closeFeeds()
	r.recalled = nil
	// The destination comes first, so that a wrong one fails before data moves.
	load, err := r.session.begin(ctx)
	if err != nil {
		return err
	}
	_, hasLedger := load.(udx.LedgerStore)
	if err := r.openFeeds(ctx, hasLedger); err != nil {
		return err
	}
	queue, continuous := r.feeds[0].(udx.Acknowledger)
	if hasLedger && (continuous || r.ledger.Used()) {
		if err := r.mendDropped(ctx); err != nil {
			return err
		}
	}
	if !continuous || r.browses() {
		return r.transact(ctx, false)
	}
	return r.drain(ctx, queue)
}

// drain loads batch after batch, and acknowledges each once it is committed.
func (r *runner) drain(ctx context.Context, queue udx.Acknowledger) error {
	recoverer, recovers := queue.(udx.Recoverer)
	for more := true; more; {
		err := r.transact(ctx, true)
		switch {
		case err == nil:
			more, err = queue.Committed(ctx)
		case recovers && ctx.Err() == nil && !isStale(err) && !errors.Is(err, errDropped):
			more, err = recoverer.Failed(ctx, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// transact loads what the feeds send next, in one transaction.
func (r *runner) transact(ctx context.Context, continuous bool) error {
	defer r.session.endLoad()
	defer r.ledger.Reset()
	var result Result
	var err error
	if continuous {
		result, err = r.loadBatch(ctx)
	} else {
		result, err = r.newTransaction(r.feeds, false).run(ctx)
	}
	if err != nil {
		return err
	}
	if !result.Idle && !r.job.Options.Preview {
		r.committed++
	}
	r.rejected += result.Rejected
	r.job.OnResult(result)
	return nil
}
