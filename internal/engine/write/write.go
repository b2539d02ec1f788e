// Package write is the stage that carries a plan out. It checks the rows, runs the DDL,
// copies the rows, stores what must be remembered, and commits.
package write

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/engine/rejects"
	"github.com/rowchute/rowchute/udx"
)

// Target is a planned table with its rows.
type Target struct {
	*plan.Table
	Supply read.Supply
	// LiveFits, if set, returns the columns, which in a single pass grow as fields are met.
	LiveFits func() []fit.Column
	// After, if set, is called when the destination has all the rows.
	After func() error
	// Rejects marks the table of bad messages, whose rows do not count as loaded.
	Rejects bool
}

func (to Target) fits() []fit.Column {
	if to.LiveFits != nil {
		return to.LiveFits()
	}
	return to.Fits
}

// Locate says where in the input a row came from.
type Locate func(udx.Row) (udx.Position, *intake.Origin)

// Writer writes one plan.
type Writer struct {
	// Load is nil for a preview.
	Load    udx.Load
	Dialect udx.Dialect
	Plan    *plan.Plan
	Targets []Target
	Locate  Locate
	// Encloses reports whether other records are linked to the one with a number.
	Encloses func(record int64) bool
	// Bin takes the records that do not fit.
	Bin *rejects.Bin
	// OnProgress, if set, is told how many of the rows have been sent.
	OnProgress func(sent, total int64)
	Log        *slog.Logger

	// Nulled counts the words that Store has read as NULL.
	Nulled int64

	// rejected has the error of each record that the precheck found bad.
	rejected map[int64]*udx.DataError
}

// Table is what was done to one table. It mirrors rowchute.TableSummary.
type Table struct {
	Name    string
	Parent  string
	Rows    int64
	Created bool
	Merged  *udx.MergeCounts
	DDL     []string
	Table   udx.Table
}

// Describe returns what Store is about to do to each target, and logs the plan's warnings.
func (w *Writer) Describe() []Table {
	tables := make([]Table, len(w.Targets))
	for i, to := range w.Targets {
		tables[i] = Table{Name: to.Name, Parent: to.Parent, Table: to.Table.Table}
		if to.Change != nil {
			tables[i].Created, tables[i].DDL = to.Change.Create, w.Dialect.DDL(*to.Change)
		}
		for _, warning := range to.Warnings {
			w.Log.Warn(warning)
		}
	}
	return tables
}

// Preview ends a load that stores nothing.
func (w *Writer) Preview() ([]Table, error) { return w.Describe(), w.binRejected() }

// Store does all but commit, and returns what became of each table.
func (w *Writer) Store(ctx context.Context, memory Memory) ([]Table, error) {
	tables := w.Describe()
	if err := w.applyDDL(ctx, tables, memory); err != nil {
		return nil, err
	}
	emptied, err := w.readyFamily(ctx, memory)
	if err != nil {
		return nil, err
	}
	onSent := w.progress()
	for i, to := range w.Targets {
		if len(to.Columns) > 0 || w.Dialect.Limits().Schemaless {
			if tables[i].Rows, err = w.copyRows(ctx, to, onSent); err != nil {
				return nil, err
			}
		}
		if to.After != nil {
			if err := to.After(); err != nil {
				return nil, err
			}
		}
	}
	if err := w.binRejected(); err != nil {
		return nil, err
	}
	if err := w.finishMerges(ctx, tables); err != nil {
		return nil, err
	}
	return append(tables, emptied...), w.writeLineage(ctx, memory)
}

func (w *Writer) applyDDL(ctx context.Context, tables []Table, memory Memory) error {
	var changes []udx.Change
	for i, to := range w.Targets {
		if to.Change != nil {
			changes = append(changes, *to.Change)
		}
		for _, statement := range tables[i].DDL {
			w.Log.Info("DDL", "sql", statement)
		}
		if merger, ok := w.Load.(udx.Merger); ok && to.merges() {
			merger.ExpectMerge(to.Table.Table)
		}
	}
	if err := w.createLedger(ctx, memory); err != nil {
		return err
	}
	// A table that outlives a failed load must be known for ours by the next.
	if len(changes) > 0 && w.Dialect.Limits().DDLCommits {
		if err := w.writeLineage(ctx, memory); err != nil {
			return err
		}
	}
	return w.Load.Apply(ctx, changes)
}

func (to Target) merges() bool { return to.Mode == udx.Merge && len(to.Columns) > 0 }

// readyFamily keeps a replace from parting another load's children from their parents,
// and empties the family's tables. It returns those that get no new rows.
func (w *Writer) readyFamily(ctx context.Context, memory Memory) (emptied []Table, _ error) {
	replaces := memory.Mode == udx.Replace
	if turns, ok := w.Load.(udx.TurnTaker); ok && w.Plan.Turn != "" {
		if err := turns.TakeTurn(ctx, w.Plan.Turn, replaces); err != nil {
			return nil, err
		}
		if replaces {
			if err := w.checkFamily(ctx, memory); err != nil {
				return nil, err
			}
		}
	}
	emptier, ok := w.Load.(udx.Emptier)
	if !ok && len(w.Plan.Emptied) > 0 {
		return nil, errors.New("this destination cannot empty the child tables that a replace must")
	}
	filled := map[string]bool{}
	for _, to := range w.Targets {
		filled[to.Suffix] = true
	}
	for _, table := range w.Plan.Emptied {
		found, err := emptier.Empty(ctx, table)
		if err != nil {
			return nil, err
		}
		if found && !filled[table.Suffix] {
			emptied = append(emptied, Table{Name: table.Name})
		}
	}
	slices.Reverse(emptied)
	return emptied, nil
}

func (w *Writer) progress() func(rows int) {
	var sent, total int64
	for _, to := range w.Targets {
		total += to.Rows
	}
	if w.OnProgress == nil || total == 0 {
		return nil
	}
	return func(rows int) {
		sent += int64(rows)
		w.OnProgress(sent, total)
	}
}

func (w *Writer) rowsOf(to Target) *rows {
	return &rows{target: to, limits: w.Dialect.Limits(), locate: w.Locate}
}

func (w *Writer) copyRows(ctx context.Context, to Target, onSent func(int)) (int64, error) {
	rows := w.rowsOf(to)
	rows.onSent, rows.onDropped = onSent, w.dropRow
	rows.onRefused = func(_ udx.Row, fault *udx.DataError) error { return w.Bin.Add(fault) }
	if len(w.rejected) > 0 {
		rows.skip = func(row udx.Row) bool { return w.rejected[row.Record] != nil }
	}
	accepted, err := w.Load.Copy(ctx, to.Table.Table, to.Mode, rows)
	if err != nil {
		return 0, err
	}
	w.Nulled += rows.nulled
	if sent := rows.sent - rows.refused.Load(); accepted != sent {
		return 0, fmt.Errorf("table %s accepted %d of the %d rows sent, so none is kept; look for a trigger or a rule on it",
			to.Name, accepted, sent)
	}
	return accepted, nil
}

func (w *Writer) finishMerges(ctx context.Context, tables []Table) error {
	merger, ok := w.Load.(udx.Merger)
	for i, to := range w.Targets {
		if !ok || !to.merges() {
			continue
		}
		counts, err := merger.FinishMerge(ctx, to.Table.Table)
		if err != nil {
			return err
		}
		tables[i].Merged = &counts
	}
	return nil
}
