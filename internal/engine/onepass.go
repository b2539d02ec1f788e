package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// readOnePass serves the routes whose one table needs no look at the values.
func (t *transaction) readOnePass(ctx context.Context) (prepare, error) {
	way := t.planner.Route
	arrays := way.Repeats == options.JSON && !way.Flat
	// Reading may use the ledger or call for a rejects table, which cannot wait until a
	// COPY is running. Arrays need to know what repeats.
	if way.Flat || !arrays && !t.options.Preview && t.runner.limits().Streaming {
		records := t.input.Live(partsOf(t.runner.description)...)
		return func(context.Context) (*work, error) { return t.planOnePass(records, plan.Shape{}, t.input.Joining) }, nil
	}
	records, err := t.input.Records(ctx, nil, read.ObserveNothing)
	return func(ctx context.Context) (*work, error) {
		shape, newFlattener := plan.Shape{}, t.input.Joining
		if arrays {
			if shape, err = t.planShape(ctx, records.Lists()); err != nil {
				return nil, err
			}
			newFlattener = t.input.Arrays(shape.Lists)
		}
		w, err := t.planOnePass(records.Supply(), shape, newFlattener)
		if err == nil {
			w.spooled = !t.options.Preview && !t.runner.limits().Streaming
		}
		return w, err
	}, err
}

func (t *transaction) planOnePass(
	records read.Supply,
	shape plan.Shape,
	newFlattener read.NewFlattener,
) (*work, error) {
	live := &livePlan{planner: t.planner, input: t.input, shape: shape}
	first := *live.current()
	if live.err != nil {
		return nil, live.err
	}
	first.Ignored = nil
	if t.options.Pick != "" {
		records = t.input.OnlyParts(records, live.picks)
	}
	to := write.Target{Table: &first, LiveFits: func() []fit.Column { return live.current().Fits }}
	var profile *read.Tables
	if t.options.Profile {
		to.Supply, profile = t.input.Profile(records, newFlattener, t.rules(shape))
		to.Supply = to.Supply.Routed(func() []udx.FieldID { return live.current().Routes(len(t.input.Schema.View().Fields)) })
	} else {
		to.Supply = t.input.Flattened(records, newFlattener, func(id udx.FieldID) udx.FieldID { return live.current().Route[id] })
	}
	to.After = func() error { return t.finishOnePass(live, profile) }
	return &work{plan: new(plan.Plan), targets: []write.Target{to}}, nil
}

// finishOnePass makes the checks that had to wait for the end of the input.
func (t *transaction) finishOnePass(live *livePlan, profile *read.Tables) error {
	records := t.input.Intake.Totals().Records
	if live.err != nil {
		return live.err
	}
	if t.options.Pick != "" && records > 0 && !live.picked {
		return plan.ErrPick(live.tables)
	}
	if profile != nil {
		t.result.Inferred = t.inferred(live.shape, profile)
	}
	final, err := t.planner.Stream(t.input.Schema.View(), live.shape, records)
	if err != nil {
		return err
	}
	if t.planner.Route.TableDeclares {
		t.result.Ignored = final.Tables[0].Ignored
	}
	t.noteJoined(final.Tables)
	return t.checkUnmatched(final.Unmatched)
}

// inferred returns the tables that the records would get if there were none.
func (t *transaction) inferred(shape plan.Shape, profile *read.Tables) []write.Table {
	o := t.options
	o.Columns, o.Pick = options.Selectors{}, ""
	planner := plan.Planner{Options: &o, Dialect: manyTables{t.planner.Dialect}, Names: t.planner.Names}
	planner.Route = route.Route{Kind: route.Spooled, Repeats: t.planner.Route.Repeats}
	in := plan.Input{View: t.input.Schema.View(), Shape: shape, Rows: profile.Rows, Stats: profile.Stats}
	planned, err := catalog.Settle(
		context.Background(),
		catalog.New(nil, false, nil),
		func(known *catalog.Known) (*plan.Plan, error) {
			return planner.Tables(in, known)
		},
	)
	if err != nil {
		return nil // the rows are loaded by now, so a table that could not be made is only not shown
	}
	var tables []write.Table
	for _, table := range planned.Tables {
		if table.Change != nil {
			ddl := t.planner.Dialect.DDL(*table.Change)
			tables = append(tables, write.Table{Name: table.Name, Rows: table.Rows, Table: table.Table, DDL: ddl})
		}
	}
	return tables
}

// manyTables is a stream's dialect, for tables that are only shown.
type manyTables struct{ udx.Dialect }

func (d manyTables) Limits() udx.Limits {
	limits := d.Dialect.Limits()
	limits.Streaming = false
	return limits
}

// livePlan is the plan of a table whose fields are met while its rows stream.
type livePlan struct {
	planner *plan.Planner
	input   *read.Input
	shape   plan.Shape

	mu    sync.Mutex
	table *plan.Table
	err   error
	// planned is how many of the schema's valued fields the table is planned for.
	planned int
	// wanted says whether --pick chooses each part, tables names those parts, and picked
	// is set once one was chosen.
	wanted map[string]bool
	tables []string
	picked bool
}

// current returns a plan for all the fields met so far.
func (l *livePlan) current() *plan.Table {
	l.mu.Lock()
	defer l.mu.Unlock()
	view := l.input.Schema.View()
	if l.table != nil && l.planned == len(view.Valued) {
		return l.table
	}
	l.planned = len(view.Valued)
	planned, err := l.planner.Stream(view, l.shape, 0)
	l.err = cmp.Or(l.err, err)
	if err == nil {
		l.table = planned.Tables[0]
	} else if l.table == nil {
		l.table = new(plan.Table)
	}
	return l.table
}

// picks reports whether --pick chooses the records of a part.
func (l *livePlan) picks(part string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	wanted, known := l.wanted[part]
	if !known {
		name, suffix := l.planner.PartTable(part)
		wanted = plan.Picks(l.planner.Options.Pick, name, suffix)
		if l.wanted == nil {
			l.wanted = map[string]bool{}
		}
		l.wanted[part], l.picked = wanted, l.picked || wanted
		l.tables = append(l.tables, name)
		slices.Sort(l.tables)
	}
	return wanted
}
