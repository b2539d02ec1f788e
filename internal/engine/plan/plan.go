// Package plan matches a job's fields to a table's columns: their names, their
// types, the DDL that they need and how much checking their values get.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// Planner plans the tables of one job.
type Planner struct {
	Wishes
	Dialect udx.Dialect
	Mode    udx.Mode
	// Flat promises that no field repeats, so that no value is a list.
	Flat bool
	// Batched marks records that happened to come together, and whose bad ones are
	// set aside. What they all lack is then no fault of the job's.
	Batched bool
	// Declaring makes an existing table's types count as declared.
	Declaring bool
	// Repeats is join, json or tables. Arrays has the shapes of the inputs that
	// become JSON arrays.
	Repeats string
	Arrays  map[udx.FieldID]lineage.Origin
	// Lineage is what earlier loads have noted.
	Lineage lineage.Record
	// Samples puts fill rates and sample values into comments.
	Samples bool
}

// Input is a field that has values.
type Input struct {
	ID    udx.FieldID
	Field udx.Field
	Rule  infer.Rule
	// Stats is nil if the values have not been seen yet.
	Stats *infer.Stats
	// Always keeps the field whatever columns were chosen.
	Always bool
}

// Request is a table to plan.
type Request struct {
	Name, Suffix string
	Existing     *udx.Table
	Inputs       []Input
	// Rows is the number of rows, if they have been seen.
	Rows int64
	// Closed makes Existing's columns, all of them and no other, the table's.
	Closed bool
	// Sibling marks one of several tables, among which chosen columns are spread.
	Sibling bool
}

// Table is a planned table.
type Table struct {
	// Table has the columns that rows are copied into, and Fits the way into each.
	udx.Table
	Fits []fit.Column
	// Route gives each field's column, from 1, or zero.
	Route map[udx.FieldID]udx.FieldID
	// Change is nil if the table needs no DDL.
	Change *udx.Change
	// Ignored names the fields that have no column.
	Ignored []string
	// Origins has the columns that change hands, or get their first field.
	Origins map[string]lineage.Origin
	// Warnings tell of fields that did not get the column of their name.
	Warnings []string
	// Doubtful is set if some row may not fit.
	Doubtful bool
	// Unsettled is set if seeing the values first could give a better plan.
	Unsettled bool

	seen []string // every name by which the user may have meant an input
}

type builder struct {
	*Planner
	Request
	table    *Table
	names    *Namer
	existing map[string]udx.Column
	// places has each column's place in the table, and wanted each chosen name's
	// place in the choice, from 1, both by folded name.
	places, wanted map[string]int
	change         udx.Change
	refused        []string
	scalars        []string // columns of arrays whose fields are no lists today
	// claims has the first field that wanted each folded name, and clash the
	// error if a renamed field and another both did.
	claims map[string]udx.Field
	clash  error
	// owners has the origins of the existing columns, byPath those columns, and
	// awaited marks the ones whose fields are among the inputs.
	byPath  map[string][]string
	owners  map[string]lineage.Origin
	awaited map[string]bool
	// schemaless is set if the table takes any column, with no DDL.
	schemaless bool
	fed        int
}

func (p *Planner) namer() *Namer {
	limits := p.Dialect.Limits()
	return &Namer{Bytes: limits.NameBytes, Lower: limits.LowerCase}
}

// Plan plans a table. More inputs at the end never change the columns of the
// earlier ones, so a job that meets its fields as it goes can plan again.
func (p *Planner) Plan(req Request) (*Table, error) {
	b := &builder{Planner: p, Request: req, names: p.namer(), existing: map[string]udx.Column{}}
	b.table = &Table{Table: udx.Table{Name: req.Name, Suffix: req.Suffix, Partial: p.Flat || len(p.Columns) > 0}, Route: map[udx.FieldID]udx.FieldID{}}
	b.places, b.wanted = map[string]int{}, map[string]int{}
	b.schemaless = p.Dialect.Limits().Schemaless
	b.claims, b.table.Origins = map[string]udx.Field{}, map[string]lineage.Origin{}
	if err := b.offerNames(); err != nil {
		return nil, err
	}
	byPath := map[string]udx.FieldID{}
	for _, in := range req.Inputs {
		column, ok := byPath[in.Field.Path]
		if !ok || in.Stats != nil {
			column = b.place(in)
			byPath[in.Field.Path] = column
		}
		b.table.Route[in.ID] = column
	}
	if err := b.finish(); err != nil {
		return nil, err
	}
	return b.table, nil
}

func (b *builder) offerNames() error {
	limits := b.Dialect.Limits()
	for _, name := range limits.Reserved {
		b.names.mark(name)
	}
	if b.Existing != nil {
		b.table.Name = b.Existing.Name
		for _, c := range b.Existing.Columns {
			b.existing[c.Name] = c
			b.names.Offer(c.Name)
			if b.Closed {
				b.add(c)
			}
		}
		if err := b.findOwners(); err != nil {
			return err
		}
		b.keepExactNames()
	}
	for i, name := range b.Columns {
		if !limits.Streaming && !b.names.allows(name) && len(b.names.free[udx.FoldName(name)]) == 0 {
			return udx.Usagef("--columns names %s, which is too long or reserved in this destination; "+
				"give the field another name with --rename, and choose that", name)
		}
		b.wanted[udx.FoldName(name)] = i + 1
		// A chosen name with a hash picks its field, even if that comes first.
		if len(b.names.free[udx.FoldName(name)]) == 0 {
			if name = udx.CleanName(name); b.names.Lower {
				name = strings.ToLower(name)
			}
			b.names.Offer(name)
		}
	}
	return nil
}

// keepExactNames saves each column for the field that is spelled just like it,
// so that ID cannot take the column of id by coming first.
func (b *builder) keepExactNames() {
	for _, in := range b.Inputs {
		name := b.nameOf(in.Field)
		// One pass cannot wait for later fields, and lower case says nothing of the field's own.
		if _, exists := b.existing[name]; !exists || in.Stats == nil || b.names.Lower || b.awaited[name] {
			continue
		}
		if hashed := b.names.hashed(udx.CleanName(name), in.Field.Path); len(b.names.free[udx.FoldName(hashed)]) == 0 {
			b.names.keep(name)
		}
	}
}

// claim notes a renamed field and another that want one name. Either might get it.
func (b *builder) claim(f udx.Field) {
	name := b.nameOf(f)
	first, taken := b.claims[udx.FoldName(name)]
	switch {
	case !taken:
		b.claims[udx.FoldName(name)] = f
	case !udx.SameName(first.Name, f.Name):
		b.clash = udx.Usagef("--rename gives both %s and %s the name %s; rename one of them to something else", first.Name, f.Name, name)
	}
}

func (b *builder) add(c udx.Column) udx.FieldID {
	b.table.Fits = append(b.table.Fits, fit.Column{Column: c})
	b.places[udx.FoldName(c.Name)] = len(b.table.Fits)
	return udx.FieldID(len(b.table.Fits))
}

func (b *builder) index(name string) int { return b.places[udx.FoldName(name)] - 1 }

func (b *builder) chosen(name string) int { return b.wanted[udx.FoldName(name)] - 1 }

// place gives an input its column, or returns zero.
func (b *builder) place(in Input) udx.FieldID {
	if len(b.renames) > 0 {
		b.claim(in.Field)
	}
	name := b.name(in)
	b.table.seen = append(b.table.seen, name, in.Field.Name, b.namer().hashed(udx.CleanName(in.Field.Name), in.Field.Path))
	if len(b.Columns) > 0 && !in.Always && b.chosen(name) < 0 {
		if b.Closed {
			b.table.Ignored = append(b.table.Ignored, name)
		}
		return 0
	}
	id := b.column(name, in)
	if id == 0 {
		return 0
	}
	b.fed++
	b.own(name, in)
	b.warnOfTwin(name, in)
	if b.lacksArray(b.table.Fits[id-1].Type, in) {
		b.scalars = append(b.scalars, name)
	}
	nanos := b.nanosColumn(name, b.table.Fits[id-1].Type, in)
	c := &b.table.Fits[id-1]
	c.Nanos, c.Advice = nanos, "change the column's type in the database"
	doubt := b.approach(c, in)
	if b.Arrays[in.ID].IsArray() && b.declareEntries(c, in) {
		doubt = true
	}
	if nanos != 0 && c.Type.Kind == udx.Text {
		c.Read, c.Declared = in.Rule.Read, udx.Type{Kind: in.Rule.Type.Kind, Scale: microseconds}
	}
	b.table.Unsettled = b.table.Unsettled || doubt && in.Stats == nil
	if c.Required = c.NotNull && !in.Field.NotNull; c.Required {
		doubt = doubt || in.Stats != nil && in.Stats.Values-in.Stats.Empty < b.Rows
	}
	b.table.Doubtful = b.table.Doubtful || doubt
	return id
}

// column finds or makes the column of a name.
func (b *builder) column(name string, in Input) udx.FieldID {
	c, exists := b.existing[name]
	switch {
	case exists && b.Closed && b.table.Fits[b.index(name)].Name == name:
		return udx.FieldID(b.index(name) + 1)
	case exists && b.Closed: // another column differs from it only in case or punctuation
		return udx.FieldID(1 + slices.IndexFunc(b.table.Fits, func(c fit.Column) bool { return c.Name == name }))
	case exists:
		var longer bool
		if c.Type, longer = b.lengthened(c, in); longer {
			b.change.Lengthen = append(b.change.Lengthen, c)
		}
		return b.add(c)
	case b.schemaless, b.Dialect.Limits().Sparse:
	case b.Closed, b.Existing != nil && b.NewColumns == "ignore":
		b.table.Ignored = append(b.table.Ignored, name)
		return 0
	case b.Existing != nil && (b.NewColumns == "fail" || in.Field.Guessed):
		b.refused = append(b.refused, name)
		return 0
	}
	c = udx.Column{Name: name, Type: b.newType(in), NotNull: in.Field.NotNull && b.Existing == nil, Comment: b.comment(in)}
	if b.nameOf(in.Field) == in.Field.Name {
		c.Key = in.Field.Key
	}
	b.table.Unsettled = b.table.Unsettled || in.Stats == nil && !b.settled(in.Rule.Type)
	b.change.Add = append(b.change.Add, c)
	return b.add(c)
}

func (b *builder) nanosColumn(name string, to udx.Type, in Input) udx.FieldID {
	if !in.splitsNanos() {
		return 0
	}
	name += "_nanos"
	needed := in.Stats != nil && to.Kind.HasFraction() && in.Stats.Scale > to.Scale && to.Scale == microseconds
	if offered := len(b.names.free[udx.FoldName(name)]) > 0; !needed && (!offered || !b.Closed && !to.Kind.HasFraction()) {
		return 0
	}
	field := udx.Field{Path: "nanoseconds past " + in.Field.Path, Guessed: in.Field.Guessed}
	name = b.names.Name(name, field.Path)
	b.table.seen = append(b.table.seen, name)
	return b.column(name, Input{Field: field, Rule: infer.Rule{Type: udx.Type{Kind: udx.Integer}}})
}

func (b *builder) comment(in Input) string {
	if !b.Samples || in.Stats == nil || b.Rows == 0 {
		if b.Flat {
			return ""
		}
		return in.Field.Path
	}
	filled := in.Stats.Values - in.Stats.Empty
	share := fmt.Sprintf("%d%%", filled*100/b.Rows)
	if filled > 0 && filled*100 < b.Rows {
		share = "<1%"
	}
	text := fmt.Sprintf("%s, %s filled", in.Field.Path, share)
	if sample := []rune(string(in.Stats.Sample)); len(sample) > 40 {
		text += fmt.Sprintf(", e.g. %q…", string(sample[:40]))
	} else if len(sample) > 0 {
		text += fmt.Sprintf(", e.g. %q", string(sample))
	}
	return text
}

func (b *builder) finish() error {
	t := b.table
	if err := b.refusal(); err != nil {
		return err
	}
	if b.schemaless {
		if b.Existing == nil {
			t.Change = &udx.Change{Table: t.Table, Create: true}
		}
		return nil
	}
	if !b.Closed {
		b.arrangeChosen()
		b.requireAbsent()
	}
	if err := b.settleKey(); err != nil {
		return err
	}
	if b.Existing != nil && len(t.Fits) == 0 && len(b.Existing.Columns) > 0 {
		b.add(b.Existing.Columns[0]) // replacing with no rows still takes a COPY
	}
	for _, c := range t.Fits {
		t.Columns = append(t.Columns, c.Column)
	}
	if limit, n := b.Dialect.Limits().Columns, len(b.existing)+len(b.change.Add); limit > 0 && n > limit && !b.Closed {
		return fmt.Errorf("table %s would have %d columns, and the destination allows %d; choose some with --columns, "+
			"or split the records with --repeats tables", t.Name, n, limit)
	}
	switch {
	case b.Existing == nil && len(t.Columns) > 0:
		t.Change = &udx.Change{Table: t.Table, Create: true}
	case len(b.change.Add)+len(b.change.Lengthen) > 0:
		b.change.Table = udx.Table{Name: t.Name, Suffix: t.Suffix}
		t.Change = &b.change
	}
	return b.checkRequired()
}

// List joins names for a message, and cuts a long list short.
func List(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// Routes is Route as a slice, for fields below the given ID.
func (t *Table) Routes(fields int) []udx.FieldID {
	routes := make([]udx.FieldID, fields)
	for field, column := range t.Route {
		routes[field] = column
	}
	return routes
}
