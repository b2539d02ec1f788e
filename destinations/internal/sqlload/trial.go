package sqlload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

var _ udx.Trier = (*Load)(nil)

// Refuses implements udx.Trier.
func (l *Load) Refuses(table udx.Table) udx.Refusal {
	if whole := l.tables[table.Name]; whole != nil {
		for _, c := range table.Columns {
			if found := whole.Column(c.Name); found != nil && found.Picky {
				return l.flavor.Refusal
			}
		}
	}
	return udx.RefusesNothing
}

// Try implements udx.Trier. It loads the rows into the table itself and rolls back, since no
// copy of a table has all its indexes, triggers and limits.
func (l *Load) Try(ctx context.Context, table udx.Table, rows udx.Rows) error {
	if l.conn.writing {
		return errors.New("rows cannot be tried once the load has begun to write")
	}
	whole, err := l.lookUp(ctx, table.Name)
	if err != nil {
		return err
	}
	if whole == nil && l.flavor.ddlCommits() { // a load that was refused a row would have left it
		return nil
	}
	t := &trial{real: l, table: table, rows: rows}
	if !t.foresee(whole) {
		return nil
	}
	if err = t.start(ctx); err == nil {
		err = t.rows.Each(ctx, func(b *udx.Batch) error { return t.sift(ctx, b, 0, len(b.Rows)) })
	}
	return cmp.Or(err, t.undo(ctx))
}

// trial is a load of one table that is never committed.
type trial struct {
	real    *Load
	changes []udx.Change
	table   udx.Table
	rows    udx.Rows

	load *Load
	mode udx.Mode
	// stale is set if the table holds old rows that the real load would have deleted by now.
	stale bool
}

// foresee works out what must change for the table to take the rows. A column whose change
// cannot be told from its types, or could not be taken back, is left out of the trial.
// It reports false if that leaves no column, or only a part of the key.
func (t *trial) foresee(whole *Table) bool {
	if whole == nil {
		t.changes = []udx.Change{{Table: t.table, Create: true}}
		return true
	}
	change, untried := udx.Change{Table: udx.Table{Name: t.table.Name}}, map[string]bool{}
	var all Table
	for _, c := range t.table.Columns {
		all.Columns = append(all.Columns, Column{Column: c})
		old := whole.Column(c.Name)
		switch {
		case old != nil && (c.Type.Kind == udx.Unknown || reflect.DeepEqual(old.Type, c.Type)):
		case t.real.flavor.ddlCommits():
			untried[c.Name] = true
		case old == nil:
			change.Add = append(change.Add, c)
		case old.Type.Kind == c.Type.Kind && (c.Type.Kind == udx.Text || c.Type.Kind == udx.Binary):
			change.Lengthen = append(change.Lengthen, c)
		case old.Type.Kind == udx.Text, c.Type.Kind.IsJSON(): // it is unused, or is to hold arrays
			untried[c.Name] = true
		default:
			change.Retype = append(change.Retype, udx.Retyping{Column: c, From: old.Type})
		}
	}
	if len(change.Add)+len(change.Lengthen)+len(change.Retype) > 0 {
		t.changes = []udx.Change{change}
	}
	columns := len(all.Columns)
	all, t.rows = without(all, t.rows, func(c Column) bool { return untried[c.Name] })
	t.table.Columns = all.Plain().Columns
	keyless := slices.ContainsFunc(t.table.Key, func(name string) bool { return untried[name] })
	return !keyless && (len(untried) < columns || t.real.flavor.Dialect.Limits().Schemaless)
}

func (t *trial) start(ctx context.Context) error {
	quiet := slog.New(slog.DiscardHandler) // the real load gives the warnings
	l := t.real.connection.newLoad(udx.LoadOptions{Mode: t.real.mode, Table: t.real.main, Log: quiet})
	t.load, t.mode = l, udx.Append
	if _, err := l.lookUp(ctx, t.table.Name); err != nil {
		return err
	}
	if err := l.Apply(ctx, t.changes); err != nil {
		return err
	}
	err := l.exec(ctx, l.flavor.CheckNow)
	if err != nil {
		return err
	}
	whole := l.tables[t.table.Name]
	if whole == nil {
		return fmt.Errorf("table %s: %w", t.table.Name, udx.ErrConflict)
	}
	clear(l.unindexed)

	switch {
	case l.mode == udx.Merge && len(t.table.Key) > 0:
		t.mode = udx.Merge
		_, err = l.needStage(ctx, whole, nil, true)
	case l.mode == udx.Merge: // a child, whose old rows go with their parents
		t.stale = true
	case l.mode == udx.Replace:
		// The old rows cannot go if they have children, which the real load deletes first.
		t.stale = l.undoable(ctx, func() error { return l.deleteRows(ctx, whole.Name) }) != nil
		err = l.conn.usable()
	}
	return err
}

// undo rolls the trial back, and has the catalog forget what it changed.
func (t *trial) undo(ctx context.Context) error {
	if err := t.load.conn.Rollback(ctx); err != nil {
		return err
	}
	catalog := t.load.connection.catalog
	return catalog.forgetChanged(ctx, t.load.conn, catalog.names())
}

// sift finds the refused rows of a batch by halving, since a server tells of the row only in
// words of its own language, if at all. Rows that pass stay, so that later ones meet their keys.
func (t *trial) sift(ctx context.Context, b *udx.Batch, from, to int) error {
	refusal, err := t.attempt(ctx, &Sample{Rows: t.rows, batch: cut(b, from, to)})
	switch {
	case refusal == nil:
		return err
	case t.lacksOtherTable(refusal): // foreign keys are checked last, so all else has passed
		return nil
	case to-from > 1:
		half := (from + to) / 2
		if err := t.sift(ctx, b, from, half); err != nil {
			return err
		}
		return t.sift(ctx, b, half, to)
	case refusal.Duplicate && t.stale:
		return nil
	case refusal.Null: // the engine has checked that, so the real load will have the column take NULLs
		return nil
	}
	return t.rows.Reject(b, from, errors.New(refusal.Reason))
}

// attempt stores some rows, or else leaves the trial as it was.
func (t *trial) attempt(ctx context.Context, rows udx.Rows) (*Refusal, error) {
	l := t.load
	err := l.undoable(ctx, func() error {
		if _, err := l.store(ctx, t.table, t.mode, rows); err != nil || t.mode != udx.Merge {
			return err
		}
		s := l.stages[l.tables[t.table.Name].Name]
		return l.exec(ctx, "DELETE FROM "+s.name, "DELETE FROM "+s.matches)
	})
	var refusal *Refusal
	if !errors.As(err, &refusal) {
		return nil, err
	}
	if l.conn.usable() != nil { // the refusal has taken the whole transaction with it
		if err := t.undo(ctx); err != nil {
			return nil, err
		}
		if err := t.start(ctx); err != nil {
			return nil, err
		}
	}
	return refusal, nil
}

// lacksOtherTable reports whether a refusal may only be for want of rows that the real load
// stores first, such as a child's parent.
func (t *trial) lacksOtherTable(r *Refusal) bool {
	referenced := t.load.tables[t.table.Name].References[r.ForeignKey]
	return referenced != "" && t.load.connection.family[strings.ToLower(referenced)]
}

// cut returns some of a batch's rows, in a batch of their own.
func cut(b *udx.Batch, from, to int) *udx.Batch {
	part := new(udx.Batch)
	for i := from; i < to; i++ {
		for _, cell := range b.Row(i) {
			part.Add(cell.Field, b.Value(cell))
		}
		part.EndRow(0)
	}
	return part
}

// Sample is a few rows on trial. They are in memory, so reading them neither waits nor fails.
type Sample struct {
	udx.Rows
	batch *udx.Batch
}

// Each implements udx.Rows.
func (s *Sample) Each(_ context.Context, fn func(*udx.Batch) error) error { return fn(s.batch) }

// Encode implements udx.Rows.
func (s *Sample) Encode(ctx context.Context, w io.Writer, newEncoder func() udx.Encoder) error {
	return EncodeInOrder(ctx, s, w, newEncoder())
}

// Reject implements udx.Rows. It refuses the whole sample, which the trial then halves.
func (s *Sample) Reject(_ *udx.Batch, _ int, reason error) error {
	return &Refusal{Err: reason, Reason: reason.Error()}
}
