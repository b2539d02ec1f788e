package plan

import (
	"cmp"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// This file applies --columns: which fields it lets in, and in what order.

// absentPath is the path of a chosen column that no field has filled yet.
const absentPath = "not in the input"

// choose reports whether --columns lets a field have its column.
func (b *builder) choose(f *field, column string) bool {
	flag := &b.Options.Columns
	if !flag.Any() || f.isLink() {
		return true
	}
	i := b.entryFor(flag, f, column)
	if i != options.None {
		b.choices[udx.FoldName(column)] = i + 1
	}
	return i != options.None
}

// entryFor finds the entry of a flag that names a field's column or else the field. A name
// that two fields would like means the one that got it.
func (b *builder) entryFor(flag *options.Selectors, f *field, column string) int {
	if i := flag.ByName(column); i != options.None {
		return i
	}
	i := b.find(flag, f)
	if i == options.None {
		return i
	}
	entry := flag.Texts[i]
	_, isColumn := b.columns[entry]
	if !options.IsPath(entry) && (isColumn && !b.outdated[entry] || b.namer.taken[udx.FoldName(entry)]) {
		return options.None
	}
	return i
}

// arrangeChosen puts the chosen columns in their order. One that the input lacks
// is all NULL, so that today's table has tomorrow's shape.
func (b *builder) arrangeChosen() {
	if !b.Options.Columns.Any() {
		return
	}
	filled := map[int]bool{}
	for _, choice := range b.choices {
		filled[choice-1] = true
	}
	for i, name := range b.Options.Columns.Texts {
		if b.sibling || filled[i] || options.IsPath(name) || b.index(name) >= 0 {
			continue
		}
		f := b.absentField(name)
		name = b.namer.Name(name, name)
		f.Path, f.stats = absentPath, new(infer.Stats)
		// A sparse table may hold the column without listing it.
		c, exists := b.columns[name]
		if b.existing == nil || exists && !c.Default && !c.NotNull || !exists && b.limits.Sparse {
			b.column(name, f)
			b.choices[udx.FoldName(name)] = i + 1
		}
	}
	b.sortColumns()
}

// sortColumns orders the columns as --columns does, after the links.
func (b *builder) sortColumns() {
	t := b.table
	order, ranks := make([]int, len(t.Fits)), make([]int, len(t.Fits))
	for i, c := range t.Fits {
		order[i], ranks[i] = i, cmp.Or(b.choices[udx.FoldName(c.Name)], b.Options.Columns.ByName(c.Name)+1)
	}
	for i, c := range t.Fits {
		if c.Nanos != 0 && ranks[c.Nanos-1] == 0 {
			ranks[c.Nanos-1] = ranks[i]
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(ranks[x], ranks[y]) })
	moved, before := make([]udx.FieldID, len(order)+1), slices.Clone(t.Fits)
	for to, from := range order {
		moved[from+1], t.Fits[to] = udx.FieldID(to+1), before[from]
		b.places[udx.FoldName(t.Fits[to].Name)] = to + 1
	}
	for i := range t.Fits {
		t.Fits[i].Nanos = moved[t.Fits[i].Nanos]
	}
	for i := range t.Outgrown {
		t.Outgrown[i].Column = moved[t.Outgrown[i].Column]
	}
	for field, column := range t.Route {
		t.Route[field] = moved[column]
	}
}
