package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// A field that begins to repeat takes its history along. With child tables its columns
// move into the new child, and with arrays they gain a level where they are.

// arrival is what a new child table gets from its parent.
type arrival struct {
	move udx.Move
	// sources has the column that each moved one's values are in before the load.
	sources map[string]catalog.Column
}

// mayReshape reports whether the columns of a list can follow it. Where they cannot and
// the table is rowchute's, the load fails, since it would split the values between two places.
func (p *Planner) mayReshape(table string, record *lineage.Table, columns []string, list schema.Field) (bool, error) {
	// A joined list would pass for one value.
	joined := slices.ContainsFunc(columns, func(name string) bool { return record.Columns[name].Joined })
	if joined || record.Maker == lineage.User && p.Options.NewTypes != options.Widen {
		return false, nil
	}
	path := options.WithoutNamespaces(list.Path)
	refuse := func(why string) error {
		return unfitf("%s now repeats, so its earlier values would have to move out of table %s, but %s", path, table, why)
	}
	switch {
	case !p.Dialect.Limits().Alters:
		return false, refuse(fmt.Sprintf("files are never rewritten; load all the input again with --mode replace and "+
			"--lists %s, or with a --schema that says what may repeat", path))
	case p.Options.NewTypes == options.Fail:
		return false, refuse("--new-types fail forbids that; leave it out for one load")
	case p.Options.Pick != "":
		return false, refuse("--pick leaves that table alone; leave it out for one load")
	}
	return true, nil
}

// inherit moves a new list's columns from its parent's table into its own.
func (fp *familyPlanner) inherit(m *member) error {
	parent, list := m.parent, fp.fields[m.id.Field]
	var names []string
	for _, c := range parent.existing.Columns {
		if within(parent.record.Columns[c.Name].Path, list) {
			names = append(names, c.Name)
		}
	}
	inner := fp.innerTables(parent, list)
	holdsRecords := enclosesRecords(list) && hasColumn(fp.Memory.Main, udx.ParentRowID)
	if len(names)+len(inner) == 0 && !holdsRecords {
		return nil
	}
	if may, err := fp.mayReshape(parent.name, parent.record, names, list); !may {
		if len(names) > 0 {
			m.warnings = append(m.warnings, fmt.Sprintf("%s now repeats, so it goes to %s, and its earlier values stay in %s; "+
				"--lists on a table's first load avoids this", options.WithoutNamespaces(list.Path), m.name, parent.name))
		}
		return err
	}
	m.arrival = &arrival{move: udx.Move{From: parent.existing.Name}, sources: map[string]catalog.Column{}}
	m.existing = &udx.Table{Name: m.name, Suffix: m.suffix}
	remaining := *parent.existing
	remaining.Columns = nil
	for _, c := range parent.existing.Columns {
		if slices.Contains(names, c.Name) {
			fp.moveColumn(m, c)
		} else {
			remaining.Columns = append(remaining.Columns, c)
		}
	}
	parent.existing = &remaining
	if holdsRecords {
		m.arrival.move.Inner = append(m.arrival.move.Inner, fp.Memory.Main.Name)
	}
	for _, suffix := range inner {
		record := fp.family[suffix]
		at := len(record.Lists) - len(parent.lists)
		if at == 1 {
			m.arrival.move.Inner = append(m.arrival.move.Inner, fp.spelled(suffix))
		}
		record.Lists = slices.Insert(slices.Clone(record.Lists), at, list.Path)
	}
	return nil
}

// innerTables returns the tables, at any depth below a parent, of the lists inside a field.
func (fp *familyPlanner) innerTables(parent *member, list schema.Field) (suffixes []string) {
	for suffix, remembered := range fp.Memory.Family {
		if !remembered.IsChild() || remembered.Part != parent.part {
			continue
		}
		lists := fp.family[suffix].Lists
		at := len(lists) - len(parent.lists)
		if at > 0 && slices.Equal(lists[at:], parent.lists) && lists[at-1] != list.Path && within(lists[at-1], list) {
			suffixes = append(suffixes, suffix)
		}
	}
	slices.Sort(suffixes)
	return suffixes
}

func (fp *familyPlanner) moveColumn(m *member, from udx.Column) {
	parent, remembered := m.parent, m.parent.record.Columns[from.Name]
	to := udx.Column{Name: fp.nameInChild(m, from.Name), Type: from.Type}
	to.Path = options.WithoutNamespaces(remembered.Path)
	to.Comment = to.Path
	if parent.record.Maker != lineage.Rowchute && remembered.Typing == lineage.Inferred {
		remembered.Typing = ""
	}
	if to.Name != from.Name {
		remembered.Former = append(slices.Clone(remembered.Former), from.Name)
	}
	m.record.Columns[to.Name] = remembered
	delete(parent.record.Columns, from.Name)
	m.existing.Columns, parent.leaving = append(m.existing.Columns, to), append(parent.leaving, from)
	m.arrival.move.Columns = append(m.arrival.move.Columns, udx.MovedColumn{From: from, To: to})
	m.arrival.sources[to.Name] = parent.source(from.Name)
}

// source returns where a column's values are before the load.
func (m *member) source(column string) catalog.Column {
	if m.arrival != nil {
		return m.arrival.sources[column]
	}
	return catalog.Column{Table: m.existing.Name, Name: column}
}

// nameInChild drops the list's name from a short one: line_qty becomes qty.
func (fp *familyPlanner) nameInChild(m *member, name string) string {
	if !fp.shortNames() {
		return name
	}
	list := fp.fields[m.id.Field]
	prefix := shortGroup(list)
	if m.parent.id.Child {
		prefix = relative(prefix, shortGroup(fp.fields[m.parent.id.Field]))
	}
	short := name
	prefix = udx.CleanName(prefix)
	if udx.SameName(name, prefix) {
		own, _ := shortNames(fp.fields, m.id.Field, fp.shape)
		short = name[max(len(name)-len(udx.CleanName(own)), 0):]
	} else if len(name) > len(prefix)+1 && strings.EqualFold(name[:len(prefix)+1], prefix+"_") {
		short = name[len(prefix)+1:]
	}
	taken := slices.Concat(slices.Collect(maps.Keys(m.record.Columns)), fp.Dialect.Limits().Reserved,
		[]string{udx.RowID, udx.ParentRowID, udx.RowPosition})
	if slices.ContainsFunc(taken, func(other string) bool { return udx.SameName(other, short) }) {
		return name
	}
	return short
}

// createWithMove turns the changes that were planned for the moved columns, as if their
// table existed, into the statement that creates it.
func createWithMove(m *member, planned udx.Change) *udx.Change {
	move := m.arrival.move
	move.Columns = slices.Clone(move.Columns)
	table := udx.Table{Name: m.name, Suffix: m.suffix}
	var added []udx.Column
	for _, c := range planned.Add {
		if c.Name == udx.RowID || c.Name == udx.ParentRowID || c.Name == udx.RowPosition {
			table.Columns = append(table.Columns, c)
		} else {
			added = append(added, c)
		}
	}
	for i := range move.Columns {
		moved := &move.Columns[i]
		for _, c := range planned.Lengthen {
			if c.Name == moved.To.Name {
				moved.To.Type = c.Type
			}
		}
		for _, retyping := range planned.Retype {
			if retyping.Column.Name == moved.To.Name {
				moved.To.Type, moved.Unused = retyping.Column.Type, retyping.Unused
			}
		}
		table.Columns = append(table.Columns, moved.To)
	}
	table.Columns = append(table.Columns, added...)
	return &udx.Change{Table: table, Create: true, Move: &move}
}

// wrapArrays gives each remembered column a level of array for each new list around its field.
func (b *builder) wrapArrays() error {
	present := map[string]*field{}
	for _, f := range b.fields {
		present[f.Path] = f
	}
	var lists []schema.Field
	for _, list := range b.shape.varying {
		if list.Part == b.part {
			lists = append(lists, list)
		}
	}
	for _, c := range b.existing.Columns {
		remembered, ok := b.record.Columns[c.Name]
		if !ok || b.hasOtherColumn(c.Name) {
			continue
		}
		var added []schema.Field
		for _, list := range lists {
			if within(remembered.Path, list) && !slices.Contains(remembered.Levels, list.Path) {
				added = append(added, list)
			}
		}
		// A FIX tag that is in a group today shares its column with the same tag outside.
		if f := present[remembered.Path]; f != nil && len(f.array.levels) > 0 && !remembered.Arrays && len(added) == 0 {
			added = []schema.Field{{Field: udx.Field{Path: f.array.levels[0]}}}
		}
		if len(added) == 0 {
			continue
		}
		may, err := b.mayReshape(b.table.Name, b.record, []string{c.Name}, added[0])
		if err != nil {
			return err
		}
		b.outdated[c.Name] = !may
		if may {
			b.wrap(c, added, present[remembered.Path])
		}
	}
	return nil
}

// hasOtherColumn reports whether a column's field has moved on to a column of deeper arrays.
func (b *builder) hasOtherColumn(name string) bool {
	own := b.record.Columns[name]
	for _, other := range b.byPath[own.Path] {
		if len(b.record.Columns[other].Levels) > len(own.Levels) {
			b.outdated[name] = true
			return true
		}
	}
	return false
}

// wrap adds the levels of these lists to a column, outermost first.
func (b *builder) wrap(c udx.Column, lists []schema.Field, f *field) {
	remembered := b.record.Columns[c.Name]
	// Escapes can make a text six times as long.
	length := infer.RoomyLength(3 * max(c.Type.Length, 32))
	if f != nil && f.stats != nil {
		length = max(length, infer.RoomyLength(f.stats.Bytes))
	}
	for _, list := range lists {
		inside := 0
		for inside < len(remembered.Levels) && within(remembered.Levels[inside], list) {
			inside++
		}
		kind := c.Type.Kind
		wrapping := &udx.Wrapping{Levels: len(remembered.Levels), Depth: len(remembered.Levels) - inside, Add: 1}
		wrapping.Bare = remembered.Bare &&
			(kind == udx.Boolean || kind == udx.Integer || kind == udx.Decimal || kind == udx.Float)
		from := c.Type
		c.Type = b.Dialect.Store(udx.Type{Kind: udx.JSON, Length: length})
		cause := options.WithoutNamespaces(list.Path) + " now repeats"
		b.change.Retype = append(b.change.Retype, udx.Retyping{Column: c, From: from, Wrap: wrapping, Cause: cause})
		remembered.Levels = slices.Insert(slices.Clone(remembered.Levels), inside, list.Path)
	}
	remembered.Arrays, remembered.Type, remembered.Whole = true, lineage.TypeName(c.Type), 0
	b.columns[c.Name], b.record.Columns[c.Name] = c, remembered
}
