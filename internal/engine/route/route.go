// Package route is the engine's first stage. It chooses how rows get from the source
// to the destination, and refuses the options that this way cannot honour.
package route

import (
	"cmp"

	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// Kind is one of the ways through the engine.
type Kind string

// The routes.
const (
	// Spooled reads all the input into a spool, and plans tables that hold every value.
	Spooled Kind = "spooled"
	// Typed plans from the types that the source describes, so that rows can stream.
	// If some column has to be measured after all, the rows are spooled.
	Typed Kind = "typed"
	// Fixed streams rows into columns that are known beforehand: those of a COPY
	// inside Vertica, or those that --columns names for printing.
	Fixed Kind = "fixed"
	// Schemaless streams rows into a table that takes any column.
	Schemaless Kind = "schemaless"
)

// Facts are what is known of a job's two ends before any data moves.
type Facts struct {
	Limits udx.Limits
	// Described is set if the source lists its fields, as a query does.
	Described bool
	// Continuous is set if the source sends batch after batch, each for a
	// transaction of its own.
	Continuous bool
	// HasTable is set if the main table exists.
	HasTable bool
	// Remembered is how earlier loads stored the table's repeats, if that is known.
	Remembered options.Repeats
}

// Route is how one transaction runs.
type Route struct {
	Kind    Kind
	Repeats options.Repeats
	// Open is set if nobody has chosen Repeats, so that a table of the user's own may
	// yet settle it.
	Open bool
	// Flat promises that no field repeats.
	Flat       bool
	Continuous bool
	// OneTable is set if the destination cannot take a second table.
	OneTable bool
	// KeepsMessages is set if bad messages have a rejects table to go to.
	KeepsMessages bool
	// TableDeclares is set if an existing table's types count as declared.
	TableDeclares bool
}

// Choose returns the route for the options, or a usage error.
func Choose(o *options.Options, f Facts) (Route, error) {
	r := Route{Kind: chooseKind(o, f), Flat: f.Described, Continuous: f.Continuous}
	r.OneTable = f.Limits.Streaming || f.Limits.Sparse || f.Limits.Schemaless
	r.KeepsMessages = f.Continuous && !o.DivertsRejects && !f.Limits.Streaming && !f.Limits.Sparse
	r.TableDeclares = r.Kind == Fixed && f.HasTable
	r.Repeats = cmp.Or(o.Repeats, impliedRepeats(o), f.Remembered)
	if r.Repeats == "" {
		r.Repeats, r.Open = defaultRepeats(o, r), true
	}
	if r.Flat && r.Kind != Schemaless && r.Kind != Fixed {
		r.Repeats = options.Join // which leaves flat rows as they are
	}
	return r, cmp.Or(Check(o), r.refusal(o, f))
}

func chooseKind(o *options.Options, f Facts) Kind {
	prints := f.Limits.Streaming && !o.Preview
	switch {
	case f.Limits.Schemaless:
		return Schemaless
	case prints && f.HasTable:
		return Fixed
	case f.Described:
		return Typed
	case prints && NamesEveryColumn(o) && cmp.Or(o.Repeats, options.Join) == options.Join && !o.Lists.Any():
		return Fixed
	}
	return Spooled
}

// NamesEveryColumn reports whether --columns settles the columns before any is seen.
func NamesEveryColumn(o *options.Options) bool { return o.Columns.Any() && !o.Columns.HasPatterns() }

// impliedRepeats takes a delimiter of the user's own for a wish to join.
func impliedRepeats(o *options.Options) options.Repeats {
	if o.Delimiter != options.DefaultDelimiter {
		return options.Join
	}
	return ""
}

func defaultRepeats(o *options.Options, r Route) options.Repeats {
	switch {
	case (r.Kind == Fixed || r.Kind == Schemaless) && !o.Lists.Any():
		return options.Join
	case r.OneTable && (o.Pick == "" || r.Kind != Spooled):
		return options.JSON
	}
	return options.Tables
}

// Check refuses options that contradict each other on any route.
func Check(o *options.Options) error {
	joins := cmp.Or(o.Repeats, impliedRepeats(o)) == options.Join
	switch {
	case o.MaxRejects < 0 || o.Limit < 0:
		return udx.Usagef("--max-rejects and --limit cannot be negative")
	case joins && o.Lists.Any():
		return udx.Usagef("--lists needs --repeats json or --repeats tables")
	case !joins && o.Delimiter != options.DefaultDelimiter:
		return udx.Usagef("--field-delimiter is for --repeats join; drop one of the two")
	case o.Mode == udx.Replace && o.Shard.Count > 1:
		return udx.Usagef("with --mode replace, each shard would delete the rows of the others; " +
			"empty the table first, and append")
	}
	return cmp.Or(o.Columns.Distinct("--columns"), o.Key.Distinct("--key"))
}

func (r Route) refusal(o *options.Options, f Facts) error {
	onePass := r.Kind == Fixed || r.Kind == Schemaless
	switch {
	case onePass && r.Repeats == options.Tables:
		return udx.Usagef("this destination takes one table; use --repeats json")
	case r.Repeats == options.Join && o.Lists.Any() && !r.Flat:
		return udx.Usagef("the table was loaded with --repeats join, which has no --lists; " +
			"give --repeats json or --repeats tables too")
	case r.Kind == Schemaless && o.Key.Any():
		return udx.Usagef("a flex table has no key; leave out --key or --flex")
	case o.NewTypes == options.Widen && !f.Limits.Alters && !o.Preview:
		return udx.Usagef("--new-types widen needs a database, since this destination cannot change a column's type")
	case r.Continuous && o.Limit > 0:
		return udx.Usagef("--limit would lose what the source has sent beyond it; for a queue use --messages")
	}
	return nil
}

// CheckNewOnly refuses the options that would lose rows of a source that sends only
// what is new. Such a source shows itself by using the ledger, which it may first do
// while it is read.
func CheckNewOnly(o *options.Options) error {
	switch {
	case o.Mode == udx.Replace:
		return udx.Usagef("this source sends only what is new, so --mode replace would lose the rest; use append or merge")
	case o.Limit > 0:
		return udx.Usagef("--limit would leave input that the ledger counts as loaded; drop one of the two")
	}
	return nil
}
