package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/engine/rejects"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// transaction takes one reading of the input through the stages.
type transaction struct {
	runner     *runner
	options    options.Options
	continuous bool
	// planOnly stops before anything is checked or written.
	planOnly bool

	input   *read.Input
	catalog *catalog.Catalog
	planner *plan.Planner
	// unreadable has the records that could not be parsed, and badMessages such messages.
	unreadable  *rejects.Bin
	badMessages []badMessage
	// rejectsInputs hold the rows of the rejects table.
	rejectsInputs []*read.Input
	result        Result
}

// work is a plan with the rows of its tables.
type work struct {
	plan    *plan.Plan
	targets []write.Target
	// spooled is set if the rows can be read more than once.
	spooled bool
}

// prepare asks the catalog and plans. For spooled rows it may be called again.
type prepare func(context.Context) (*work, error)

func (r *runner) newTransaction(feeds []udx.Feed, continuous bool) *transaction {
	t := &transaction{runner: r, options: r.job.Options, continuous: continuous}
	t.options.Mode = r.mode()
	t.unreadable = t.newBin()
	t.input = &read.Input{Schema: schema.New(), Feeds: feeds, Delimiter: t.options.Delimiter, FindNUL: r.limits().NoNUL}
	t.input.ReplacesNUL = t.options.ReplacesNUL
	t.input.Intake = &intake.Intake{
		Schema: t.input.Schema, Filters: r.job.Filters, Parsers: r.job.Parsers, Limit: t.options.Limit,
		OnReject: t.unreadable.Add, OnBadMessage: t.rejectMessage, OnProgress: r.readingProgress(),
	}
	return t
}

func (t *transaction) newBin() *rejects.Bin {
	return &rejects.Bin{Max: t.options.MaxRejects, Earlier: t.runner.rejected, Divert: t.runner.job.OnReject}
}

func (r *runner) readingProgress() func(bytes, records int64) {
	if r.job.OnProgress == nil {
		return nil
	}
	return func(bytes, records int64) {
		if bytes > 0 {
			r.job.OnProgress(Progress{Stage: "reading", Done: bytes, Total: r.description.Bytes, InBytes: true})
		} else {
			r.job.OnProgress(Progress{Stage: "reading", Done: records, Total: r.description.Records})
		}
	}
}

func (t *transaction) run(ctx context.Context) (Result, error) {
	defer t.close()
	if _, err := t.input.Schema.DeclareColumns(schema.Content, t.runner.description.Fields...); err != nil {
		return Result{}, err
	}
	if err := t.chooseRoute(ctx); err != nil {
		return Result{}, err
	}
	prepare, err := t.readDocuments(ctx)
	if err != nil {
		return Result{}, err
	}
	if len(t.badMessages) > 0 && len(t.input.Schema.View().Fields) > udx.MaxFields {
		return Result{}, errTooManyFields
	}
	t.result.Idle = t.isIdle()
	if !t.result.Idle {
		if err := t.load(ctx, prepare); err != nil {
			return Result{}, err
		}
	}
	t.explainDocuments()
	totals := t.input.Intake.Totals()
	t.result.Inputs, t.result.Bytes, t.result.Counts, t.result.Notes = totals.Streams, totals.Bytes, totals.Counts, totals.Notes
	t.result.Rejected += t.unreadable.Count()
	return t.result, nil
}

func (t *transaction) close() {
	for _, input := range append(t.rejectsInputs, t.input) {
		input.Close()
	}
	t.input.Intake.Close()
	t.unreadable.Close()
	t.runner.inputConsumed = t.runner.inputConsumed || t.input.Intake.Totals().Fleeting
}

// chooseRoute settles the route, which depends on how the table was loaded before.
func (t *transaction) chooseRoute(ctx context.Context) error {
	r := t.runner
	t.planner = &plan.Planner{Options: &t.options, Dialect: r.names.Dialect, Names: r.names, Now: time.Now().UnixMilli()}
	// A batch may be long in coming, and the tables are looked at again once it has.
	if r.recalled != nil && t.waitsForInput() {
		t.planner.Memory = *r.recalled
	} else if err := t.recall(ctx); err != nil {
		return err
	}
	if t.waitsForInput() {
		r.session.refresh()
	}
	var err error
	if t.planner.Route, err = route.Choose(&t.options, t.facts()); err != nil {
		return err
	}
	return t.checkNewOnly()
}

func (t *transaction) facts() route.Facts {
	memory := t.planner.Memory
	return route.Facts{
		Limits: t.runner.limits(), Described: len(t.runner.description.Fields) > 0, Continuous: t.continuous,
		HasTable: memory.Main != nil, Remembered: memory.Family.Repeats(),
	}
}

// waitsForInput reports whether the source may be silent for long, during which no load is held.
func (t *transaction) waitsForInput() bool {
	return t.continuous && !t.runner.limits().Streaming && len(t.runner.description.Fields) == 0
}

// recall starts a new catalog, and reads the main table and the lineage through it.
func (t *transaction) recall(ctx context.Context) (err error) {
	r, limits := t.runner, t.runner.limits()
	begin, log := r.session.begin, r.log
	if t.options.Preview {
		begin = nil
	}
	// A query's columns have names of their own, so its lineage only serves to widen them.
	described := len(r.description.Fields) > 0
	if described {
		log = nil
	}
	remembers := !r.lineageDisabled && !limits.Schemaless && (limits.Alters || !described)
	t.catalog = catalog.New(begin, remembers, log)
	t.planner.Memory, err = catalog.Settle(ctx, t.catalog, func(known *catalog.Known) (plan.Memory, error) {
		return plan.Recall(r.names, t.options.Mode, known)
	})
	if err == nil {
		r.recalled, r.lineageDisabled = &t.planner.Memory, !t.catalog.Known.Remembers
	}
	return err
}

// recallAgain looks at the tables as they are now. The rows were read for one route, so if
// another load has meanwhile settled on another, this one has to start over.
func (t *transaction) recallAgain(ctx context.Context) error {
	t.runner.session.refresh()
	if err := t.recall(ctx); err != nil {
		return err
	}
	now, err := route.Choose(&t.options, t.facts())
	if err == nil && now.Repeats != t.planner.Route.Repeats {
		return errReopen
	}
	t.planner.Route = now
	return err
}

// checkNewOnly applies once a source has used the ledger, at whatever stage that is.
func (t *transaction) checkNewOnly() error {
	if t.runner.ledger.Used() && (t.runner.job.Options.Mode == udx.Replace || t.runner.ledger.Changed()) {
		return route.CheckNewOnly(&t.runner.job.Options)
	}
	return nil
}

// isIdle reports whether a batch has brought nothing to store.
func (t *transaction) isIdle() bool {
	return t.waitsForInput() && t.input.Intake.Totals().Records == 0 && len(t.badMessages) == 0 &&
		!t.runner.ledger.Changed()
}

func (t *transaction) setsAside() bool { return t.options.AllowsRejects() || t.keepsMessages() }

// load plans and writes. With spooled rows, three kinds of failure call for another try.
func (t *transaction) load(ctx context.Context, prepare prepare) error {
	if t.waitsForInput() {
		if err := t.recallAgain(ctx); err != nil {
			return err
		}
	}
	t.planner.SparesText = t.setsAside()
	t.planner.Batched = t.continuous && !t.planner.Route.Flat && t.setsAside()
	check := write.Precheck{SetsAside: t.setsAside(), Messages: t.keepsMessages()}
	for conflicts := 1; ; {
		w, err := prepare(ctx)
		if err != nil || t.planOnly {
			return err
		}
		err = t.write(ctx, w, check)
		switch {
		case err == nil || !w.spooled:
			return err
		case errors.Is(err, rejects.ErrTooMany) && w.sparesText():
			// The values that would turn a column into text are too many to reject.
			t.planner.SparesText = false
			continue
		case errors.Is(err, udx.ErrRowRefused) && check.SetsAside && !check.Everything:
			check.Everything = true
		case errors.Is(err, udx.ErrConflict) && t.cannotStartOver() && conflicts <= maxConflicts:
			_ = conflictPause.Wait(ctx, conflicts) // recallAgain sees a cancellation
			conflicts++
		default:
			return err
		}
		if err := t.recallAgain(ctx); err != nil {
			return err
		}
	}
}

// cannotStartOver reports whether the input came through a pipe, and so exists only in the spool.
func (t *transaction) cannotStartOver() bool {
	return t.input.Intake.Totals().Fleeting && !t.runner.ledger.Used()
}

func (w *work) sparesText() bool {
	return slices.ContainsFunc(w.plan.Tables, func(t *plan.Table) bool {
		return slices.ContainsFunc(t.Outgrown, func(c plan.Outgrown) bool { return c.Spared })
	})
}
