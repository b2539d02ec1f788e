package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/udx"
)

// refusal is why the inputs cannot go into the table at all.
func (b *builder) refusal() error {
	switch {
	case b.clash != nil:
		return b.clash
	case len(b.scalars) > 0:
		return fmt.Errorf("table %s has JSON in the columns %s, but their fields do not repeat in this input; name the "+
			"elements that may repeat with --lists, or if the values are JSON themselves say so with --type COL=json", b.table.Name, List(b.scalars))
	case len(b.refused) > 0 && b.NewColumns == "fail":
		return fmt.Errorf("table %s lacks the columns %s; --new-columns add adds them, and --new-columns ignore leaves them out",
			b.table.Name, List(b.refused))
	case len(b.refused) > 0:
		return fmt.Errorf("table %s lacks the columns %s, and a guessed record never adds any; if the guess is right, "+
			"name the record with --document", b.table.Name, List(b.refused))
	case b.fed > 0 || b.Rows == 0 || b.Sibling && len(b.Columns) > 0:
		return nil
	case len(b.Inputs) == 0 && b.Batched && b.Existing != nil:
		return nil
	case len(b.Inputs) == 0:
		return fmt.Errorf("none of the %d records for table %s holds a value", b.Rows, b.table.Name)
	}
	names := make([]string, len(b.Inputs))
	for i, in := range b.Inputs {
		names[i] = udx.CleanName(b.nameOf(in.Field))
	}
	return fmt.Errorf("no field has a column in table %s, so every row would be empty; the input has %s", b.table.Name, List(names))
}

// warnOfTwin tells of a field that a --type reaches by the name of another column.
// Values are read before the columns are named, so it cannot be left out.
func (b *builder) warnOfTwin(column string, in Input) {
	plain := udx.CleanName(b.nameOf(in.Field))
	_, own := b.declared[udx.FoldName(column)]
	if in.Rule.Declared && !own && !udx.SameName(column, plain) && b.index(plain) >= 0 {
		b.table.Warnings = append(b.table.Warnings, fmt.Sprintf("the --type of column %s also reads the field %s; "+
			"--type %s=TYPE declares that one", b.table.Fits[b.index(plain)].Name, in.Field.Path, column))
	}
}

// lacksArray reports whether single values would enter a column of arrays. Which
// element on the field's path was the list, the column does not say.
func (b *builder) lacksArray(to udx.Type, in Input) bool {
	return b.Repeats == "json" && !b.Flat && to.Kind == udx.JSON && !in.Rule.Type.Kind.IsJSON() && in.Stats != nil && in.Stats.Values > in.Stats.Empty
}

// arrangeChosen puts the chosen columns in their order. One that the input lacks
// is all NULL, so that today's table has tomorrow's shape.
func (b *builder) arrangeChosen() {
	if len(b.Columns) == 0 {
		return
	}
	for _, name := range b.Columns {
		if b.Sibling || b.index(name) >= 0 {
			continue
		}
		field := udx.Field{Name: b.names.Name(name, name), Path: "not in the input"}
		if c, exists := b.existing[field.Name]; b.Existing == nil || exists && !c.Default && !c.NotNull {
			b.column(field.Name, Input{Field: field, Rule: b.Rule(field), Stats: new(infer.Stats)})
		}
	}
	order, ranks := make([]int, len(b.table.Fits)), make([]int, len(b.table.Fits))
	for i, c := range b.table.Fits {
		order[i], ranks[i] = i, b.chosen(c.Name)
	}
	for i, c := range b.table.Fits {
		if c.Nanos != 0 && ranks[c.Nanos-1] < 0 {
			ranks[c.Nanos-1] = ranks[i]
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(ranks[x], ranks[y]) })
	moved, fits := make([]udx.FieldID, len(order)+1), make([]fit.Column, len(order))
	for to, from := range order {
		moved[from+1], fits[to] = udx.FieldID(to+1), b.table.Fits[from]
		b.places[udx.FoldName(fits[to].Name)] = to + 1
	}
	for i := range fits {
		fits[i].Nanos = moved[fits[i].Nanos]
	}
	for field, column := range b.table.Route {
		b.table.Route[field] = moved[column]
	}
	b.table.Fits = fits
}

// requireAbsent makes bad records of a batch in which none has a column that needs
// a value. To fail instead would stop a queue at that batch for good.
func (b *builder) requireAbsent() {
	if !b.Batched || b.Existing == nil || b.Rows == 0 {
		return
	}
	key := b.Key
	if len(key) == 0 && b.Mode == udx.Merge {
		key = b.Existing.Key
	}
	for _, c := range b.Existing.Columns {
		needed := c.NotNull && !c.Default || slices.ContainsFunc(key, func(name string) bool { return udx.SameName(name, c.Name) })
		if needed && b.index(c.Name) < 0 && (len(b.Columns) == 0 || b.chosen(c.Name) >= 0) {
			id := b.add(c)
			b.table.Fits[id-1].Required, b.table.Doubtful = true, true
		}
	}
}

// settleKey takes the user's key, or else the source's, or else for a merge the table's.
func (b *builder) settleKey() error {
	key := b.Key
	if len(key) == 0 {
		key = b.sourceKey()
	}
	if len(key) == 0 && b.Existing != nil && b.Mode == udx.Merge {
		key = b.Existing.Key
	}
	if b.Rows == 0 && !b.Flat && len(b.Inputs) == 0 {
		return nil
	}
	if len(key) == 0 && b.Mode == udx.Merge {
		return udx.Usagef("--mode merge needs --key, since neither the source nor table %s has a primary key", b.table.Name)
	}
	for _, name := range key {
		i := b.index(name)
		if i < 0 {
			return fmt.Errorf("the key column %s has no values in the input for table %s; check --key", name, b.table.Name)
		}
		c := &b.table.Fits[i]
		if !c.NotNull {
			c.Required, b.table.Doubtful = true, b.table.Doubtful || !b.Flat
		}
		b.table.Key = append(b.table.Key, c.Name)
	}
	return nil
}

func (b *builder) sourceKey() []string {
	primary := slices.DeleteFunc(slices.Clone(b.Inputs), func(in Input) bool { return in.Field.Primary == 0 })
	slices.SortFunc(primary, func(x, y Input) int { return x.Field.Primary - y.Field.Primary })
	var key []string
	for i, in := range primary {
		column := b.table.Route[in.ID]
		if column == 0 || in.Field.Primary != i+1 {
			return nil // a part of a key is no key
		}
		key = append(key, b.table.Fits[column-1].Name)
	}
	return key
}

func (b *builder) checkRequired() error {
	if b.Existing == nil || b.Closed || b.Rows == 0 && !b.Flat {
		return nil
	}
	for _, c := range b.Existing.Columns {
		if c.NotNull && !c.Default && b.index(c.Name) < 0 {
			return fmt.Errorf("column %q of table %s needs a value, and the input has no such field; "+
				"--rename FIELD=%s gives it one", c.Name, b.table.Name, c.Name)
		}
	}
	return nil
}

// Chosen returns a table of the chosen columns, for rows that are printed before
// their types are known: each is text unless it was declared.
func (p *Planner) Chosen(name string) *udx.Table {
	table := &udx.Table{Name: name}
	for _, name := range p.Columns {
		t := udx.Type{Kind: udx.Text}
		if rule, ok := p.declared[udx.FoldName(name)]; ok {
			t = p.newType(Input{Rule: rule})
			// With no column for them, nanoseconds stay in the value if they can.
			if finer := (udx.Type{Kind: t.Kind, Scale: 9}); t.Kind.HasFraction() && p.Dialect.Store(finer).Kind == t.Kind {
				t = finer
			}
		}
		table.Columns = append(table.Columns, udx.Column{Name: name, Type: t})
	}
	return table
}
