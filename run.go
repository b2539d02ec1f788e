package rowchute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rowchute/rowchute/internal/engine/ledger"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// Run loads the job's input in one transaction, or a queue's in one for each
// batch of messages. After an error, the summary says what had been committed.
func (j *Job) Run(ctx context.Context) (Summary, error) { return j.start(ctx, false) }

// Plan returns the tables that Run would create, in the destination's dialect.
// It never connects to the destination, and only browses a queue.
func (j *Job) Plan(ctx context.Context) (Summary, error) { return j.start(ctx, true) }

// maxConflicts is how often in a row a job starts again after losing to another.
const maxConflicts = 30

// run is a job under way.
type run struct {
	*Job
	wishes   plan.Wishes
	planning bool
	log      *slog.Logger
	dialect  udx.Dialect
	summary  Summary

	feeds       []udx.Feed
	description udx.Description
	// table is the main table's name.
	table  string
	load   udx.Load // nil until a transaction needs it
	ledger *ledger.Ledger
	// committed counts transactions.
	committed int
	// spent is set once input has been read that cannot be read again.
	spent bool
	// forgetful is set once the destination has refused to keep the lineage.
	forgetful bool
}

func (j *Job) start(ctx context.Context, planning bool) (Summary, error) {
	began := time.Now()
	wishes, err := j.check()
	if err != nil {
		return Summary{}, err
	}
	r := &run{
		Job: j, wishes: wishes, planning: planning, table: j.Table,
		log: cmp.Or(j.Log, slog.New(slog.DiscardHandler)), dialect: j.Destination.Dialect(),
	}
	if namer, ok := j.Destination.(udx.TableNamer); ok && namer.TableName() != "" {
		if r.table = namer.TableName(); j.Table != "" && j.Table != r.table {
			return Summary{}, udx.Usagef("the destination names the table %s, and --table names %s; drop one", r.table, j.Table)
		}
	}
	for conflicts := 0; ; conflicts++ {
		before := r.committed
		err = r.attempt(ctx)
		if r.committed > before {
			conflicts = 0
		}
		if !errors.Is(err, udx.ErrConflict) || r.spent || conflicts == maxConflicts {
			break
		}
		r.log.Debug("starting again", "cause", err)
		select {
		case <-time.After(rand.N(time.Duration(conflicts+1) * 20 * time.Millisecond)):
		case <-ctx.Done():
		}
	}
	r.summary.Seconds = time.Since(began).Seconds()
	if err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return r.summary, err
}

func (r *run) attempt(ctx context.Context) error {
	defer r.endLoad()
	defer r.closeFeeds()
	// The destination comes first, so that a wrong one fails before data moves.
	if err := r.begin(ctx); err != nil {
		return err
	}
	_, hasLedger := r.load.(udx.LedgerStore)
	if err := r.openFeeds(ctx, hasLedger); err != nil {
		return err
	}
	queue, _ := r.feeds[0].(udx.Acknowledger)
	if hasLedger && (queue != nil || r.ledger.Used()) {
		if err := r.checkDropped(ctx); err != nil {
			return err
		}
	}
	if queue == nil || r.browsing() {
		return r.transact(ctx, false)
	}
	for more := true; more; {
		// A queue may be idle for long, so it holds no transaction until it has data.
		if !r.dialect.Limits().Streaming {
			r.endLoad()
		}
		err := r.transact(ctx, true)
		if recoverer, ok := queue.(udx.Recoverer); ok && err != nil && ctx.Err() == nil && !errors.Is(err, udx.ErrConflict) {
			more, err = recoverer.Failed(ctx, err)
		} else if err == nil {
			more, err = queue.Committed(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) browsing() bool { return r.Browse || r.planning }

// mode is the next transaction's, so that a later one does not replace an earlier one's rows.
func (r *run) mode() udx.Mode {
	if r.Mode == udx.Replace && r.committed > 0 {
		return udx.Append
	}
	return r.Mode
}

func (r *run) begin(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil || r.load != nil || r.planning {
		return err
	}
	load, err := r.Destination.Begin(ctx, udx.LoadOptions{Table: r.mainTable(), Mode: r.mode(), Log: r.log})
	if err == nil {
		r.load = load
	}
	return err
}

func (r *run) endLoad() {
	if r.load != nil {
		r.load.Close()
		r.load = nil
	}
}

func (r *run) ledgerStore(ctx context.Context) (udx.LedgerStore, error) {
	if err := r.begin(ctx); err != nil {
		return nil, err
	}
	return r.load.(udx.LedgerStore), nil
}

func (r *run) openFeeds(ctx context.Context, hasLedger bool) error {
	req := udx.Request{Predicates: r.Predicates, Limit: r.Limit, Shard: r.Shard, Mode: r.Mode, Browse: r.browsing(), Log: r.log}
	r.ledger = &ledger.Ledger{Table: r.bare(r.table), Store: r.ledgerStore}
	columns, err := r.neededColumns(ctx)
	if err != nil {
		return err
	}
	req.Columns, req.Renamed = r.wishes.SourceNames(columns)
	r.description = udx.Description{}
	for _, source := range r.Sources {
		if hasLedger {
			req.Ledger = r.ledger.ForSource()
		}
		feed, err := source.Open(ctx, req)
		if err != nil {
			return err
		}
		r.feeds = append(r.feeds, feed)
		if err := r.describe(feed); err != nil {
			return err
		}
	}
	if r.table == "" && r.description.Name != "" {
		r.table = r.namer("").Name(r.description.Name, r.description.Name)
		// The load and the ledger were opened before the table had a name.
		if !r.dialect.Limits().Streaming {
			r.endLoad()
		}
		if r.ledger.Table = r.table; r.ledger.Used() {
			if slices.ContainsFunc(r.feeds, func(f udx.Feed) bool { return f.Describe().Name != r.description.Name }) {
				return udx.Usagef("the table would be named %s after the first source, and get another name and all the rows again "+
					"once that changes; give --table", r.table)
			}
			r.closeFeeds()
			if err := r.begin(ctx); err != nil {
				return err
			}
			return r.openFeeds(ctx, hasLedger)
		}
	}
	return nil
}

func (r *run) neededColumns(ctx context.Context) ([]string, error) {
	if !r.dialect.Limits().Streaming || len(r.Columns) > 0 || r.planning {
		return r.Columns, nil
	}
	table, err := r.load.Table(ctx, r.table)
	if table == nil {
		return nil, err
	}
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		names[i] = c.Name
	}
	return names, nil
}

func (r *run) describe(feed udx.Feed) error {
	d := feed.Describe()
	_, queue := feed.(udx.Acknowledger)
	switch {
	case len(r.Sources) > 1 && (queue || len(d.Fields) > 0):
		return udx.Usagef("a database or a queue must be the only source of its job")
	case queue && r.Limit > 0 && !r.browsing():
		return udx.Usagef("--limit would lose what the source has sent beyond it; for a queue use --messages")
	}
	r.description.Name, r.description.Fields = cmp.Or(r.description.Name, d.Name), d.Fields
	r.description.Bytes += d.Bytes
	r.description.Records += d.Records
	return nil
}

func (r *run) closeFeeds() {
	for _, feed := range r.feeds {
		feed.Close()
	}
	r.feeds = nil
}

// parts returns the parts of a described feed in order, or the one part of any other.
func (r *run) parts() []string {
	parts := []string{""}
	for i, f := range r.description.Fields {
		if i == 0 {
			parts[0] = f.Part
		} else if !slices.Contains(parts, f.Part) {
			parts = append(parts, f.Part)
		}
	}
	return parts
}
