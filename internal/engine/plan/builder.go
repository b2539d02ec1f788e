package plan

import (
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// builder plans one table.
type builder struct {
	*Planner
	*member
	ask    *catalog.Inquiry
	shape  Shape
	limits udx.Limits
	// closed makes the existing table's columns, all of them and no other, the plan's.
	closed bool
	// sibling marks one of several tables, among which chosen columns are spread.
	sibling bool

	table  *Table
	change udx.Change
	namer  *Namer
	// columns has the existing columns by name, and byPath their names by their fields' paths.
	columns map[string]udx.Column
	byPath  map[string][]string
	// outdated marks the columns whose fields now come in another shape.
	outdated map[string]bool
	// own has the column that each field is sure of, and wanted the folded names that
	// fields would like.
	own    map[*field]string
	wanted map[string][]*field
	// places has each planned column's place in the table, from 1, by folded name, and
	// choices its entry in --columns.
	places, choices map[string]int
	// keys has the column of each entry of the key.
	keys keyColumns
	// twins counts the fields that have each path, once namespaces are left out.
	twins map[string]int
	// evidence is what the fields show of the decimal mark.
	evidence infer.Evidence

	// fed counts the fields that get a column, and matched those whose column exists.
	fed, matched int
	// refused has the new columns that may not be added, and scalars the columns of
	// arrays whose fields are no lists today.
	refused, scalars []string
}

func (p *Planner) newBuilder(m *member, ask *catalog.Inquiry, shape Shape) *builder {
	b := &builder{
		Planner: p, member: m, ask: ask, shape: shape, limits: p.Dialect.Limits(),
		columns: map[string]udx.Column{}, byPath: map[string][]string{}, outdated: map[string]bool{},
		own: map[*field]string{}, wanted: map[string][]*field{},
		places: map[string]int{}, choices: map[string]int{}, twins: map[string]int{},
	}
	b.namer = newNamer(b.limits)
	b.table = &Table{
		Table: udx.Table{Name: m.name, Suffix: m.suffix, Partial: p.Route.Flat || p.Options.Columns.Any()},
		ID:    m.id, Rows: m.rows, Mode: p.Options.Mode, Route: map[udx.FieldID]udx.FieldID{}, Warnings: m.warnings,
	}
	if m.parent != nil {
		b.table.Parent = m.parent.name
	} else if m.holder != nil {
		b.table.Parent = m.holder.name
	}
	if (m.parent != nil || m.isDocument()) && b.table.Mode == udx.Merge {
		b.table.Mode = udx.Append
	}
	return b
}

func (b *builder) build() (*Table, error) {
	if err := b.offerNames(); err != nil {
		return nil, err
	}
	if err := b.findOwnColumns(); err != nil {
		return nil, err
	}
	b.keys, b.evidence = b.newKeyColumns(), evidenceOf(b.fields)
	byPath := map[string]udx.FieldID{}
	for _, f := range b.fields {
		// In one pass, the parts share a table, and so fields of one path a column.
		column, placed := byPath[f.Path]
		if !placed || f.stats != nil {
			var err error
			if column, err = b.place(f); err != nil {
				return nil, err
			}
			byPath[f.Path] = column
		}
		b.table.Route[f.id] = column
	}
	return b.table, b.finish()
}

func (b *builder) add(c udx.Column) udx.FieldID {
	b.table.Fits = append(b.table.Fits, fit.Column{Column: c})
	b.places[udx.FoldName(c.Name)] = len(b.table.Fits)
	return udx.FieldID(len(b.table.Fits))
}

// index returns a column's index in the table's Fits, or -1.
func (b *builder) index(name string) int { return b.places[udx.FoldName(name)] - 1 }

// place gives a field its column, or returns zero.
func (b *builder) place(f *field) (udx.FieldID, error) {
	name := b.nameOf(f)
	if f.isLink() && f.renamed == "" && b.own[f] == "" && !udx.SameName(name, f.Name) {
		return 0, unfitf("table %s needs the column %s for its child tables, but that holds a field of the input; "+
			"rename the column in the database and the field with --rename, or give --repeats json", b.table.Name, f.Name)
	}
	b.noteNames(f, name)
	if !b.choose(f, name) {
		if b.closed {
			b.table.Ignored = append(b.table.Ignored, name)
		}
		return 0, nil
	}
	b.settleReading(name, f)
	f.isKey = b.keys.claim(b, f, name)
	id := b.column(name, f)
	if id == 0 {
		return 0, nil
	}
	b.fed++
	b.warnOfTwin(name, f)
	if b.lacksArray(b.table.Fits[id-1].Type, f) {
		b.scalars = append(b.scalars, name)
	}
	nanos := b.nanosColumn(name, b.table.Fits[id-1].Type, f)
	b.settleFit(&b.table.Fits[id-1], nanos, f)
	return id, nil
}

// settleFit decides how much care a field's values need on their way into a column.
func (b *builder) settleFit(c *fit.Column, nanos udx.FieldID, f *field) {
	c.Nanos = nanos
	doubt := b.approach(c, f)
	if f.array.isArray() && b.declareEntries(c, f) {
		doubt = true
	}
	if nanos != 0 && c.Type.Kind == udx.Text {
		c.Read, c.Declared = f.rule.Read, udx.Type{Kind: f.rule.Type.Kind, Scale: microseconds}
	}
	b.table.Unsettled = b.table.Unsettled || doubt && f.stats == nil
	c.Required = c.NotNull && !f.NotNull
	if c.Required && f.stats != nil && f.stats.Values-f.stats.Empty < b.rows {
		doubt = true
	}
	b.table.Doubtful = b.table.Doubtful || doubt
}

// column finds or makes the column of a name. It returns zero if the field gets none.
func (b *builder) column(name string, f *field) udx.FieldID {
	c, exists := b.columns[name]
	mayAdd := b.existing == nil || b.Options.NewColumns == options.Add || b.limits.Schemaless || b.limits.Sparse ||
		f.isLink() && (b.arrival != nil || b.Options.NewColumns == options.Ignore)
	switch {
	case exists && b.closed:
		b.matched++
		return udx.FieldID(1 + slices.IndexFunc(b.table.Fits, func(c fit.Column) bool { return c.Name == name }))
	case exists:
		b.matched++
		return b.adapt(c, f)
	case b.closed, !mayAdd && b.Options.NewColumns == options.Ignore:
		b.table.Ignored = append(b.table.Ignored, name)
		return 0
	case !mayAdd:
		b.refused = append(b.refused, name)
		return 0
	}
	c = udx.Column{Name: name, Type: b.newType(f), NotNull: f.NotNull && b.existing == nil, Comment: b.comment(f)}
	c.Profile = b.profile(f)
	if !b.Route.Flat {
		c.Path = b.shownPath(f)
	}
	if f.renamed == "" && !b.shortNames() {
		c.Key = f.Key
	}
	b.table.Unsettled = b.table.Unsettled || f.stats == nil && !b.settled(f.rule.Type)
	b.change.Add = append(b.change.Add, c)
	b.hint(c, f)
	if f.isLink() && f.Name == udx.RowID && b.existing != nil && b.arrival == nil {
		b.change.NumberRows = b.limits.Alters
	}
	typing := lineage.Inferred
	if f.entries.Declared {
		typing = lineage.Declared
	}
	b.record.Columns[name] = lineage.Column{Typing: typing, Type: lineage.TypeName(c.Type), Unused: !f.rule.Promised()}
	b.noteValues(name, f)
	return b.add(c)
}

// nanosColumn returns the column beside a time that takes its last three digits, if it has one.
func (b *builder) nanosColumn(name string, to udx.Type, f *field) udx.FieldID {
	if !f.splitsNanos() {
		return 0
	}
	name += "_nanos"
	needed := f.stats != nil && to.Kind.HasFraction() && f.stats.Scale > to.Scale && to.Scale == microseconds
	if !needed && (!b.namer.offers(name) || !b.closed && !to.Kind.HasFraction()) {
		return 0
	}
	nanos := &field{rule: infer.Rule{Type: udx.Type{Kind: udx.Integer}}}
	if needed && f.stats.Scale > nanoseconds {
		nanos.rule.Type = udx.Type{Kind: udx.Decimal, Precision: 6, Scale: 3}
	}
	nanos.Role, nanos.Name, nanos.Path = f.Role, name, "nanoseconds past "+f.Path
	name = b.namer.Name(name, nanos.Path)
	b.table.known.names = append(b.table.known.names, name)
	return b.column(name, nanos)
}

// shownPath leaves the namespaces out of a path, unless they tell two fields apart.
func (b *builder) shownPath(f *field) string {
	if plain := options.WithoutNamespaces(f.Path); b.twins[plain] <= 1 {
		return plain
	}
	return f.Path
}

// comment says where a new column's values come from, and in a preview what they are like.
func (b *builder) comment(f *field) string {
	if !b.Options.Preview || f.stats == nil || b.rows == 0 {
		if b.Route.Flat {
			return ""
		}
		return b.shownPath(f)
	}
	filled := f.stats.Values - f.stats.Empty
	share := fmt.Sprintf("%d%%", filled*100/b.rows)
	if filled > 0 && filled*100 < b.rows {
		share = "<1%"
	}
	text := fmt.Sprintf("%s, %s filled", b.shownPath(f), share)
	if sample := []rune(string(f.stats.Sample)); len(sample) > 40 {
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
	if b.limits.Schemaless {
		if b.existing == nil {
			t.Change = &udx.Change{Table: t.Table, Create: true}
		}
		return nil
	}
	if !b.closed {
		b.arrangeChosen()
		b.requireAbsent()
	}
	if err := b.settleKey(); err != nil {
		return err
	}
	if b.existing != nil && len(t.Fits) == 0 && len(b.existing.Columns) > 0 {
		b.add(b.existing.Columns[0]) // replacing with no rows still takes a COPY
	}
	for _, c := range t.Fits {
		t.Columns = append(t.Columns, c.Column)
	}
	if limit, n := b.limits.Columns, len(b.columns)+len(b.leaving)+len(b.change.Add); limit > 0 && n > limit && !b.closed {
		return unfitf("table %s would have %d columns, and the destination allows %d; "+
			"choose some with --columns, or a smaller record", t.Name, n, limit)
	}
	if err := b.checkRowSize(); err != nil {
		return err
	}
	t.Change = b.ddl()
	return b.checkRequired()
}

// ddl returns the table's change, or nil if it needs none.
func (b *builder) ddl() *udx.Change {
	c := b.change
	switch {
	case b.arrival != nil:
		return createWithMove(b.member, c)
	case b.existing == nil && len(b.table.Columns) > 0:
		return &udx.Change{Table: b.table.Table, Create: true}
	case len(c.Add)+len(c.Lengthen)+len(c.Nullable)+len(c.Retype) > 0:
		c.Table = udx.Table{Name: b.table.Name, Suffix: b.table.Suffix}
		return &c
	}
	return nil
}
