// Package plan is the stage that decides: which tables the input fills, which column
// each field gets, its type, the DDL that this needs, and how much checking the values
// get on their way in.
//
// Planning is pure. It reads the options, the input's statistics and catalog.Known, and
// talks to no destination. A transaction calls [Recall] before it reads, [Planner.Shape]
// once it knows what repeats, and [Planner.Tables] once it has the statistics.
package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/udx"
)

// Planner plans the tables of one transaction.
type Planner struct {
	Options *options.Options
	Route   route.Route
	Dialect udx.Dialect
	Names   TableNames
	Memory  Memory
	// Batched marks records that happened to come together, and whose bad ones are
	// set aside. What they all lack is then no fault of the job's.
	Batched bool
	// SparesText has values rejected rather than turn their column into text.
	SparesText bool
	// HasDocuments is set if the input has rows for what lies outside its records.
	HasDocuments bool
	// Now is the time, in milliseconds since 1970.
	Now int64
}

// Plan is all that a transaction is to do.
type Plan struct {
	// Tables get rows, parents before their children.
	Tables []*Table
	// Emptied lose their rows first, children before their parents.
	Emptied []udx.Table
	// Turn, if set, is the table by which the family's loads take turns.
	Turn string
	// Lineage has the changes to what is remembered.
	Lineage []lineage.Update
	// Ignored names the fields of lists that get no table.
	Ignored []string
	// Unmatched has the entries of flags that name no field, today's or remembered.
	Unmatched []string
}

// Table is a planned table.
type Table struct {
	// Table has the columns that rows are copied into, and Fits the way into each.
	udx.Table
	Fits []fit.Column
	// ID is the table among the input's flat rows, and Rows their number if it is known.
	ID   flatten.Table
	Rows int64
	// Parent names the table whose rows hold this one's, if there is one.
	Parent string
	Mode   udx.Mode
	// Outside marks a table of what lies outside the records.
	Outside bool
	// Route gives each field's column, from 1, or zero.
	Route map[udx.FieldID]udx.FieldID
	// Change is nil if the table needs no DDL.
	Change *udx.Change
	// Outgrown has the columns whose present types do not hold today's values.
	Outgrown []Outgrown
	// Ignored names the fields that have no column.
	Ignored  []string
	Warnings []string
	Hints    []Hint
	// Doubtful is set if some row may not fit.
	Doubtful bool
	// Unsettled is set if seeing the values first could give a better plan.
	Unsettled bool

	known vocabulary
}

// Outgrown is a column whose type is too narrow.
type Outgrown struct {
	// Column is its place in the table's Fits, from 1, and Was the way into its present type.
	Column udx.FieldID
	Was    fit.Column
	// Needs is the narrowest type that holds the earlier values and today's.
	Needs udx.Type
	// Widened is set if the plan gives it that type, and Spared if it would but for
	// Planner.SparesText.
	Widened, Spared bool
}

// UnfitError is a refusal that some of the records bring about, and not the job's
// settings: without them, the rest could be planned.
type UnfitError struct{ Err error }

func (e *UnfitError) Error() string { return e.Err.Error() }
func (e *UnfitError) Unwrap() error { return e.Err }

func unfitf(format string, args ...any) error { return &UnfitError{fmt.Errorf(format, args...)} }

// Routes is Route as a slice, for fields below the given ID.
func (t *Table) Routes(fields int) []udx.FieldID {
	routes := make([]udx.FieldID, fields)
	for field, column := range t.Route {
		routes[field] = column
	}
	return routes
}

// List joins names for a message, and cuts a long list short.
func List(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
