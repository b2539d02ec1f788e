package rowchute

import (
	"context"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// inferred reads all the input into a spool, and plans tables that hold it.
func (t *transaction) inferred(ctx context.Context) ([]target, error) {
	countChars, err := t.countsChars(ctx)
	if err != nil {
		return nil, err
	}
	shape, err := t.shape(ctx)
	if err != nil {
		return nil, err
	}
	g := t.newGathering(t.schema, shape)
	if g.countChars = countChars; t.Repeats == "join" && !t.draining {
		g.rereads = map[int][]*intake.Origin{}
	}
	if err := g.gather(ctx); err != nil {
		return nil, err
	}
	var targets []target
	if !t.draining || t.intake.Totals().Records > 0 {
		t.planner.Batched = t.draining && !t.planner.Flat && (t.allowsRejects() || t.rejectsMessages())
		if targets, err = g.targets(ctx, t.planner, t.mode()); err != nil {
			return nil, err
		}
	}
	var tables []*plan.Table
	for _, to := range targets {
		tables = append(tables, to.Table)
	}
	if err := t.warnOfUnused(tables...); err != nil {
		return nil, err
	}
	if targets, err = t.pick(targets); err != nil || !g.keep {
		return targets, err
	}
	t.trackLoading(targets)
	if err := t.screen(ctx, targets, shape.lists != nil); err != nil {
		return nil, err
	}
	return t.addRejectsTable(ctx, targets)
}

func (t *transaction) trackLoading(targets []target) {
	progress := Progress{Stage: "loading"}
	for _, to := range targets {
		if progress.Total += to.expected; t.OnProgress != nil {
			to.rows.onSent = func(rows int) {
				progress.Done += int64(rows)
				t.OnProgress(progress)
			}
		}
	}
}

// countsChars reports whether a column may be bounded in characters, which are
// slower to count than bytes.
func (t *transaction) countsChars(ctx context.Context) (bool, error) {
	if t.draining || t.planner.Flat {
		return true, nil
	}
	table, err := t.existing(ctx, t.mainTable())
	return table != nil && slices.ContainsFunc(table.Columns, func(c udx.Column) bool { return c.Type.Chars > 0 }), err
}

// isStranger reports whether a child table's plan would alter or empty a table that only has its name.
func isStranger(child *plan.Table, mode udx.Mode) bool {
	adds := child.Change != nil && !child.Change.Create && slices.Contains(sqldialect.Names(child.Change.Add), flatten.ParentKey)
	return adds || mode == udx.Replace && slices.Contains(child.Ignored, flatten.ParentKey)
}

func (g *gathering) targets(ctx context.Context, planner *plan.Planner, mode udx.Mode) ([]target, error) {
	var targets []target
	var tops []string
	for _, found := range g.tables() {
		g.nameGathered(&found)
		var err error
		if found.Existing, err = g.existing(ctx, found.Name); err != nil {
			return nil, err
		}
		if g.warnOfMove(found, tops); found.id <= 0 && found.Existing != nil {
			tops = append(tops, found.Suffix)
		}
		table, err := planner.Plan(found.Request)
		if err != nil {
			return nil, err
		}
		if found.id > 0 && isStranger(table, mode) {
			return nil, udx.Usagef("the repeats of %s would go to the table %s, which is no child table, since it has no %s; choose another --table",
				found.path, table.Name, flatten.ParentKey)
		}
		noteLists(table, found.lists)
		rows := &tableRows{transaction: g.transaction, onMisfit: g.rejectRow, fits: func() []fit.Column { return table.Fits }}
		rows.supply = g.replay(found.id, table.Routes(len(g.fields.View().Fields)))
		targets = append(targets, target{Table: table, rows: rows, mode: mode, expected: found.Rows})
	}
	return targets, nil
}
