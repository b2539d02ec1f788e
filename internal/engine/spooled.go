package engine

import (
	"context"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// read takes in as much of the input as the route must see before it can plan.
func (t *transaction) read(ctx context.Context) (prepare, error) {
	switch t.planner.Route.Kind {
	case route.Fixed, route.Schemaless:
		return t.readOnePass(ctx)
	case route.Typed:
		w, err := t.planTyped(ctx)
		if w != nil || err != nil {
			return func(context.Context) (*work, error) { return w, nil }, err
		}
	}
	t.input.CountChars, t.input.CountDistinct = t.countsChars(), t.planner.Dialect.Limits().Profiles
	if t.planner.Route.Repeats == options.Join {
		return t.readJoined(ctx)
	}
	return t.readRecords(ctx)
}

// planTyped plans from a source's own types, so that its rows can stream. It returns no
// work if they have to be spooled after all, to be measured or tried.
func (t *transaction) planTyped(ctx context.Context) (*work, error) {
	view := t.input.Schema.View()
	planned, err := t.planTables(ctx, plan.Input{View: view})
	if err != nil {
		return nil, err
	}
	w := &work{plan: planned}
	trials := write.Writer{Load: t.runner.session.load, Dialect: t.planner.Dialect}
	for _, table := range planned.Tables {
		routes := table.Routes(len(view.Fields))
		supply := t.input.Live(view.Fields[table.ID.Field].Part).Routed(func() []udx.FieldID { return routes })
		to := write.Target{Table: table, Supply: supply}
		if table.Unsettled || t.setsAside() && trials.NeedsTrial(to, false, false) {
			return nil, t.checkUnmatched(planned.Unmatched)
		}
		w.targets = append(w.targets, to)
	}
	return w, t.checkUnmatched(planned.Unmatched)
}

// countsChars reports whether a column may be bounded in characters, which are slower to
// count than bytes.
func (t *transaction) countsChars() bool {
	main := t.planner.Memory.Main
	return t.continuous || t.planner.Route.Flat ||
		main != nil && slices.ContainsFunc(main.Columns, func(c udx.Column) bool { return c.Type.Chars > 0 })
}

// needsRows is false for a preview that has no declared type to check the values against.
func (t *transaction) needsRows() bool { return !t.options.Preview || t.options.Types.Any() }

func (t *transaction) rules(shape plan.Shape) read.Rules {
	return func(id udx.FieldID) infer.Rule { return t.planner.Rule(t.input.Schema.View().Fields, id, shape) }
}

// readJoined flattens the records as they come, which joining allows.
func (t *transaction) readJoined(ctx context.Context) (prepare, error) {
	records := t.input.Live(partsOf(t.runner.description)...)
	tables, err := t.input.Join(ctx, records, t.rules(plan.Shape{}), t.needsRows())
	return func(ctx context.Context) (*work, error) { return t.planSpooled(ctx, plan.Shape{}, tables) }, err
}

// readRecords spools the records, since their shape depends on all of them.
func (t *transaction) readRecords(ctx context.Context) (prepare, error) {
	observing := read.ObserveAll
	if t.planner.Route.Repeats == options.JSON {
		observing = read.ObserveUntilList
	}
	records, err := t.input.Records(ctx, t.rules(plan.Shape{}), observing)
	if err != nil {
		return nil, err
	}
	var tables *read.Tables
	var shape plan.Shape
	return func(ctx context.Context) (*work, error) {
		// Only input from a pipe is ever planned anew for another load's changes.
		use := read.Use{Rows: t.needsRows(), ManyTables: t.options.Pick == "", Again: t.cannotStartOver()}
		if tables == nil || use.Again {
			if shape, err = t.planShape(ctx, records.Lists()); err != nil {
				return nil, err
			}
			flat := read.Shape{Lists: shape.Lists, Split: shape.Split, Joined: shape.Joined, Remeasure: shape.Remeasure}
			if tables, err = records.Tables(ctx, flat, t.rules(shape), use); err != nil {
				return nil, err
			}
		}
		return t.planSpooled(ctx, shape, tables)
	}, nil
}

func (t *transaction) planShape(ctx context.Context, repeating flatten.Lists) (plan.Shape, error) {
	shape, err := catalog.Settle(ctx, t.catalog, func(known *catalog.Known) (plan.Shape, error) {
		return t.planner.Shape(t.input.Schema.View().Fields, repeating, known)
	})
	// An optional list may be absent on any day, but a slip of the pen is best told on the first.
	if t.planner.Memory.Main == nil && !t.continuous && t.input.Intake.Totals().Records > 0 {
		for _, name := range shape.Unmatched {
			t.runner.warnOnce("--lists names " + name + ", which the input does not have")
		}
	}
	return shape, err
}

func (t *transaction) planTables(ctx context.Context, in plan.Input) (*plan.Plan, error) {
	return catalog.Settle(ctx, t.catalog, func(known *catalog.Known) (*plan.Plan, error) {
		return t.planner.Tables(in, known)
	})
}

func (t *transaction) planSpooled(ctx context.Context, shape plan.Shape, tables *read.Tables) (*work, error) {
	w := &work{plan: new(plan.Plan), spooled: t.needsRows()}
	if t.continuous && t.input.Intake.Totals().Records == 0 {
		return w, nil
	}
	view := t.input.Schema.View()
	var err error
	if w.plan, err = t.planTables(ctx, plan.Input{View: view, Shape: shape, Rows: tables.Rows, Stats: tables.Stats}); err != nil {
		return nil, err
	}
	for _, table := range w.plan.Tables {
		to := write.Target{Table: table}
		if w.spooled {
			to.Supply = tables.Supply(table.ID, table.Routes(len(view.Fields)))
		}
		w.targets = append(w.targets, to)
	}
	return w, t.checkUnmatched(w.plan.Unmatched)
}

// checkUnmatched tells of entries in the flags that name nothing. An optional field may be
// absent today, but a query's columns are known.
func (t *transaction) checkUnmatched(entries []string) error {
	way := t.planner.Route
	switch {
	case len(entries) == 0 || way.TableDeclares:
	case way.Flat && !t.continuous:
		var names []string
		for _, f := range t.runner.description.Fields {
			names = append(names, f.Name)
		}
		return udx.Usagef("the source has no column %s; it sent %s", plan.List(entries), plan.List(names))
	case t.input.Intake.Totals().Records > 0 && !t.planOnly:
		t.runner.warnOnce("the input has no field named " + plan.List(entries))
	}
	return nil
}

// warnOnce keeps a job that runs on from repeating itself with every batch.
func (r *runner) warnOnce(warning string) {
	if !r.warned[warning] {
		r.warned[warning] = true
		r.log.Warn(warning)
	}
}
