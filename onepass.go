package rowchute

import (
	"cmp"
	"context"
	"sync"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// direct plans a described feed's tables from its types alone, so that its rows
// can stream. It returns none if some column has to be measured first.
func (t *transaction) direct(ctx context.Context) ([]target, error) {
	view, parts, names := t.schema.View(), t.parts(), t.namer(t.table)
	var targets []target
	var tables []*plan.Table
	for _, part := range parts {
		req := plan.Request{Sibling: len(parts) > 1}
		req.Name, req.Suffix = t.nameTable(names, part, part)
		for _, id := range view.Valued {
			if f := view.Fields[id]; f.Part == part {
				req.Inputs = append(req.Inputs, plan.Input{ID: id, Field: f.Field, Rule: t.planner.Rule(f.Field)})
			}
		}
		var err error
		if req.Existing, err = t.existing(ctx, req.Name); err != nil {
			return nil, err
		}
		table, err := t.planner.Plan(req)
		if err != nil {
			return nil, err
		}
		rows := &tableRows{transaction: t, onMisfit: t.rejectRow, fits: func() []fit.Column { return table.Fits }}
		rows.supply = t.records(part).then(rerouting(func() []udx.FieldID { return table.Routes(len(view.Fields)) }))
		targets, tables = append(targets, target{Table: table, rows: rows, mode: t.mode()}), append(tables, table)
	}
	if err := t.warnOfUnused(tables...); err != nil {
		return nil, err
	}
	for _, table := range tables {
		if table.Unsettled {
			return nil, nil
		}
	}
	return t.pick(targets)
}

// rerouting is a step that gives flat cells their columns, and drops the others.
func rerouting(routes func() []udx.FieldID) func() func(*piece) error {
	return func() func(*piece) error {
		return func(p *piece) error {
			b, route := p.batch, routes()
			start, n := 0, 0
			for i := range b.Rows {
				for _, c := range b.Cells[start:b.Rows[i].End] {
					if c.Field = route[c.Field]; c.Field != 0 && c.Flags&udx.Null == 0 {
						b.Cells[n] = c
						n++
					}
				}
				start, b.Rows[i].End = b.Rows[i].End, n
			}
			b.Cells = b.Cells[:n]
			return nil
		}
	}
}

// livePlan is the plan of a table whose fields are met while its rows stream.
type livePlan struct {
	*transaction
	request plan.Request
	arrays  []bool

	mu    sync.Mutex
	table *plan.Table
	err   error
	known int // how many of the schema's valued fields are planned
}

// onePass streams the records into a closed table's columns, or into a
// schemaless table.
func (t *transaction) onePass(ctx context.Context, existing *udx.Table, closed bool) ([]target, error) {
	if t.Repeats == "tables" {
		return nil, udx.Usagef("this destination takes one table; use --repeats json")
	}
	live := &livePlan{transaction: t, request: plan.Request{Name: t.mainTable(), Existing: existing, Closed: closed}}
	shape, err := t.shape(ctx)
	if err != nil {
		return nil, err
	}
	// Reading may use the ledger or call for a rejects table, which cannot wait
	// until a COPY is running.
	if (t.planning || !t.dialect.Limits().Streaming) && t.Repeats == "join" && !t.planner.Flat {
		kept, err := t.keepRecords(ctx)
		if err != nil {
			return nil, err
		}
		shape.records = kept.supply
	}
	live.arrays = shape.arrays
	first := *live.current()
	if live.err != nil {
		return nil, live.err
	}
	first.Ignored = nil

	rows := &tableRows{transaction: t, onMisfit: t.rejectRow, fits: func() []fit.Column { return live.current().Fits }}
	var profile *gathering
	if t.Profile {
		profile = t.newGathering(t.schema, shape)
		profile.keep = false
		rows.supply = shape.records.then(profile.observing).then(rerouting(func() []udx.FieldID {
			return live.current().Routes(len(t.schema.View().Fields))
		}))
	} else {
		rows.supply = shape.records.then(func() func(*piece) error {
			f := shape.newFlattener(func(column udx.FieldID) udx.FieldID { return live.current().Route[column] })
			return func(p *piece) error {
				_, err := t.flatten(f, p)
				return err
			}
		})
	}
	rows.after = func() error { return live.finish(profile) }
	return []target{{Table: &first, rows: rows, mode: t.mode()}}, nil
}

// current returns a plan for all the fields met so far.
func (l *livePlan) current() *plan.Table {
	l.mu.Lock()
	defer l.mu.Unlock()
	view := l.schema.View()
	if l.table != nil && l.known == len(view.Valued) {
		return l.table
	}
	for _, id := range view.Valued[l.known:] {
		id = view.Fields[id].Column
		rule := l.rule(view, l.arrays, id)
		if l.written(view, id) && rule.Read != nil && !rule.Declared {
			rule = infer.Rule{Type: udx.Type{Kind: udx.Text}}
		}
		l.request.Inputs = append(l.request.Inputs, plan.Input{ID: id, Field: view.Fields[id].Field, Rule: rule})
	}
	l.known = len(view.Valued)
	table, err := l.planner.Plan(l.request)
	if l.err = cmp.Or(l.err, err); err == nil {
		l.table = table
	} else if l.table == nil {
		l.table = new(plan.Table)
	}
	return l.table
}

// written reports whether a field's values are printed as they were written. Joined
// ones always are, so a list of one entry must be too.
func (l *livePlan) written(view schema.View, id udx.FieldID) bool {
	for id != 0 && !view.Fields[id].Repeats {
		id = view.Fields[id].Parent
	}
	return id != 0 && !l.planner.Declaring
}

// finish makes the checks that had to wait for the end of the input.
func (l *livePlan) finish(profile *gathering) error {
	if l.current(); l.err != nil {
		return l.err
	}
	l.request.Rows = l.intake.Totals().Records
	if profile != nil {
		l.result.Inferred = profile.inferredOnly()
	}
	table, err := l.planner.Plan(l.request)
	if err != nil {
		return err
	}
	if l.planner.Declaring {
		l.result.Ignored = table.Ignored
	}
	return l.warnOfUnused(table)
}

// rule says how a column's values are to be read. arrays marks the columns that
// hold JSON arrays, if any do.
func (t *transaction) rule(view schema.View, arrays []bool, id udx.FieldID) infer.Rule {
	switch f := view.Fields[id]; {
	case f.Role == schema.Link:
		return infer.Rule{Type: f.Type}
	case int(id) < len(arrays) && arrays[id]:
		return infer.Rule{Type: udx.Type{Kind: udx.JSON}}
	default:
		return t.planner.Rule(f.Field)
	}
}

func keepField(id udx.FieldID) udx.FieldID { return id }
