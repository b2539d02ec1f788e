// Package catalog is the stage that asks the destination what it holds, and keeps the
// answers for the planner.
//
// The planner never talks to a destination. When it needs a fact that Known lacks, it
// returns Questions in place of a plan. [Settle] has them answered, and plans again.
package catalog

import (
	"context"
	"errors"
	"log/slog"

	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// Known is what the destination has said so far.
type Known struct {
	// Tables has each table that was asked for, by that name; nil if there is none.
	Tables map[string]*udx.Table
	// Families has the lineage of each family that was asked for, by its main table.
	Families map[string]Family
	// Used says whether each column that was asked about holds a value.
	Used map[Column]bool
	// Remembers is set if the destination keeps lineage for this user.
	Remembers bool
}

// Family is a family's lineage, as it is stored and as it reads.
type Family struct {
	Stored udx.Lineage
	Tables lineage.Family
}

// Column is a column of a table. With no Name it stands for the table's rows.
type Column struct{ Table, Name string }

// Questions are what a planner has yet to be told. It returns them as its error.
type Questions struct {
	Tables, Families []string
	Columns          []Column
}

func (*Questions) Error() string { return "the plan needs more facts from the catalog" }

// Catalog answers questions for one transaction.
type Catalog struct {
	Known Known
	// Load starts the transaction's load if need be. It is nil for a preview, which
	// finds every table absent.
	Load func(context.Context) (udx.Load, error)
	// Log hears that the lineage cannot be used, unless it is nil.
	Log *slog.Logger
}

// New returns a catalog that knows nothing yet.
func New(load func(context.Context) (udx.Load, error), remembers bool, log *slog.Logger) *Catalog {
	return &Catalog{Load: load, Log: log, Known: Known{
		Tables: map[string]*udx.Table{}, Families: map[string]Family{}, Used: map[Column]bool{},
		Remembers: remembers && load != nil,
	}}
}

// Settle runs a pure step until it has no more questions.
func Settle[T any](ctx context.Context, c *Catalog, step func(*Known) (T, error)) (T, error) {
	for {
		result, err := step(&c.Known)
		var questions *Questions
		if !errors.As(err, &questions) {
			return result, err
		}
		if err := c.answer(ctx, questions); err != nil {
			return result, err
		}
	}
}

func (c *Catalog) answer(ctx context.Context, q *Questions) error {
	var load udx.Load = nothing{}
	if c.Load != nil {
		var err error
		if load, err = c.Load(ctx); err != nil {
			return err
		}
	}
	for _, name := range q.Tables {
		table, err := load.Table(ctx, name)
		if err != nil {
			return err
		}
		c.Known.Tables[name] = table
	}
	for _, name := range q.Families {
		family, err := c.readFamily(ctx, load, name)
		if err != nil {
			return err
		}
		c.Known.Families[name] = family
	}
	for _, column := range q.Columns {
		used, err := hasValues(ctx, load, column)
		if err != nil {
			return err
		}
		c.Known.Used[column] = used
	}
	return nil
}

func (c *Catalog) readFamily(ctx context.Context, load udx.Load, name string) (Family, error) {
	store, ok := load.(udx.LineageStore)
	if !ok || !c.Known.Remembers {
		c.Known.Remembers = false
		return Family{}, nil
	}
	stored, err := store.ReadLineage(ctx, name)
	if err != nil {
		return Family{}, c.IgnoreDenied(err)
	}
	tables, err := lineage.Decode(stored)
	return Family{stored, tables}, err
}

// hasValues assumes that there are values wherever it cannot look.
func hasValues(ctx context.Context, load udx.Load, column Column) (bool, error) {
	prober, ok := load.(udx.Prober)
	if !ok {
		return true, nil
	}
	used, err := prober.HasValues(ctx, column.Table, column.Name)
	if errors.Is(err, udx.ErrDenied) {
		return true, nil
	}
	return used, err
}

// IgnoreDenied lets a user who may only add rows to a table go on without the lineage.
func (c *Catalog) IgnoreDenied(err error) error {
	if !errors.Is(err, udx.ErrDenied) {
		return err
	}
	if c.Log != nil {
		c.Log.Warn("fields are matched to columns by name alone, for want of " + err.Error())
	}
	c.Known.Remembers = false
	return nil
}

// nothing is a destination with no tables, which can only be asked for them.
type nothing struct{ udx.Load }

func (nothing) Table(context.Context, string) (*udx.Table, error) { return nil, nil }
