package rowchute

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/rejects"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// transaction is one commit's worth of a job.
type transaction struct {
	*run
	schema  *schema.Schema
	intake  *intake.Intake
	planner *plan.Planner
	bin     *rejects.Bin
	result  Summary
	// draining is set if the source consumes what is committed.
	draining    bool
	badMessages []badMessage
	tableNames  *plan.Namer
	children    []child
	cleanup     []func() error
}

// target is a table and the rows that it is to get.
type target struct {
	*plan.Table
	rows *tableRows
	mode udx.Mode
	// expected is the number of rows, if they are spooled.
	expected int64
}

func (r *run) transact(ctx context.Context, draining bool) error {
	t, err := r.newTransaction(draining)
	if err != nil {
		return err
	}
	defer t.close()
	targets, err := t.prepare(ctx)
	if err != nil {
		return err
	}
	totals := t.intake.Totals()
	idle := draining && totals.Records == 0 && len(t.badMessages) == 0 && !r.ledger.Changed() &&
		!r.dialect.Limits().Streaming && len(r.description.Fields) == 0
	switch {
	case r.planning:
		t.report(targets)
	case totals.Blank && r.mode() == udx.Replace:
		return errors.New("the input has no bytes, as a failed export leaves it, so it replaces nothing; empty the table by SQL if that is meant")
	case !idle:
		if err := t.store(ctx, targets); err != nil {
			return t.blame(ctx, err)
		}
		r.committed++
	}
	totals = t.intake.Totals()
	t.result.Inputs, t.result.Bytes, t.result.Counts, t.result.Notes = totals.Streams, totals.Bytes, totals.Counts, totals.Notes
	t.result.Rejected += t.bin.Count()
	if r.summary.add(t.result); r.OnCommit != nil && !idle {
		r.OnCommit(t.result)
	}
	return nil
}

func (r *run) newTransaction(draining bool) (*transaction, error) {
	t := &transaction{run: r, schema: schema.New(), draining: draining, tableNames: r.namer(r.table)}
	t.bin = &rejects.Bin{Max: r.MaxRejects, Earlier: r.summary.Rejected, Divert: r.OnReject}
	t.planner = &plan.Planner{
		Wishes: r.wishes, Dialect: r.dialect, Mode: r.Mode,
		Flat: len(r.description.Fields) > 0, Samples: r.planning, Repeats: r.Repeats,
	}
	t.intake = &intake.Intake{
		Schema: t.schema, Filters: r.Filters, Parsers: r.Parsers, Limit: r.Limit,
		OnReject: t.bin.Add, OnBadMessage: t.rejectMessage,
	}
	if d := r.description; r.OnProgress != nil {
		t.intake.OnProgress = func(bytes, records int64) {
			if bytes > 0 {
				r.OnProgress(Progress{Stage: "reading", Done: bytes, Total: d.Bytes, InBytes: true})
			} else {
				r.OnProgress(Progress{Stage: "reading", Done: records, Total: d.Records})
			}
		}
	}
	_, err := t.schema.DeclareColumns(schema.Content, r.description.Fields...)
	return t, err
}

func (t *transaction) close() {
	for _, free := range t.cleanup {
		_ = free() // only scratch space is at stake
	}
	t.bin.Close()
	t.ledger.Reset()
	t.spent = t.spent || t.intake.Totals().Fleeting
	t.endLoad()
}

// prepare plans the tables, reading the input first only if it has to.
func (t *transaction) prepare(ctx context.Context) ([]target, error) {
	limits := t.dialect.Limits()
	if limits.Schemaless {
		existing, err := t.existing(ctx, t.mainTable())
		if err != nil {
			return nil, err
		}
		targets, err := t.onePass(ctx, existing, false)
		if err != nil {
			return nil, err
		}
		return t.addRejectsTable(ctx, targets)
	}
	if limits.Streaming && !t.planning {
		existing, err := t.existing(ctx, t.mainTable())
		if err != nil {
			return nil, err
		}
		if t.planner.Declaring = existing != nil; existing != nil {
			return t.onePass(ctx, existing, true)
		}
	}
	if t.planner.Flat {
		if targets, err := t.direct(ctx); err != nil || targets != nil && !slices.ContainsFunc(targets, t.needsTrial) {
			return targets, err
		}
	}
	if limits.Streaming && !t.planning && len(t.Columns) > 0 && t.Repeats == "join" {
		return t.onePass(ctx, t.planner.Chosen(t.mainTable()), true)
	}
	return t.inferred(ctx)
}

// pick keeps the table that the user chose. A stream has room for only one.
func (t *transaction) pick(targets []target) ([]target, error) {
	var names []string
	for _, to := range targets {
		if t.Pick != "" && (udx.SameName(t.Pick, to.Name) || udx.SameName("_"+t.Pick, to.Suffix)) {
			return []target{to}, nil
		}
		names = append(names, to.Name)
	}
	if t.Pick != "" && len(targets) > 0 || t.dialect.Limits().Streaming && len(targets) > 1 {
		return nil, udx.Usagef("the input gives the tables %s; choose one with --pick", plan.List(names))
	}
	return targets, nil
}

func (r *run) mainTable() string { return cmp.Or(r.table, "data") }

// bare returns a table's name without its schema's.
func (r *run) bare(table string) string {
	if sql, ok := r.dialect.(interface{ Split(string) (string, string) }); ok {
		_, table = sql.Split(table)
	}
	return table
}

// namer names tables, or the endings of those that are named after base.
func (r *run) namer(base string) *plan.Namer {
	limits := r.dialect.Limits()
	n := &plan.Namer{Bytes: limits.NameBytes, Lower: limits.LowerCase}
	if base != "" && n.Bytes > 0 {
		n.Bytes = max(n.Bytes-len(r.bare(base))-1, len("_01234567"))
	}
	return n
}

// nameTable names the table of a part or a list; with no ending, the main table.
func (t *transaction) nameTable(names *plan.Namer, ending, path string) (name, suffix string) {
	if ending == "" {
		return t.mainTable(), ""
	}
	suffix = "_" + names.Name(ending, path)
	return t.withSuffix(suffix), suffix
}

func (r *run) withSuffix(suffix string) string {
	if r.table == "" && suffix != "" {
		return suffix[1:]
	}
	return r.mainTable() + suffix
}

// warnOfUnused tells of names in the settings that match nothing. An optional
// field may be absent today, but a query's columns are known.
func (t *transaction) warnOfUnused(tables ...*plan.Table) error {
	unused := t.planner.Unused(tables)
	switch {
	case len(unused) == 0 || t.draining || t.planner.Declaring:
	case t.planner.Flat:
		var names []string
		for _, f := range t.description.Fields {
			names = append(names, f.Name)
		}
		return udx.Usagef("the source has no column %s; it sent %s", plan.List(unused), plan.List(names))
	case t.intake.Totals().Records > 0:
		t.log.Warn("the input has no field named " + plan.List(unused))
	}
	return nil
}
