package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// RejectsEnding names the table of a queue's bad messages.
const RejectsEnding = "rejects"

// member is one of the input's tables, on its way to a place in the family.
type member struct {
	id     flatten.Table
	rows   int64
	fields []*field
	parent *member
	// linked marks the tables of the documents around the records, and the main table if it
	// points to one of them, which is then its holder.
	linked bool
	holder *member
	// part and lists are as in lineage.Table.
	part  string
	lists []string

	name, suffix string
	// existing is nil for a new table.
	existing *udx.Table
	// record is what the lineage is to say of the table.
	record *lineage.Table
	// unproven marks an existing child table that may hold someone else's rows.
	unproven bool
	// arrival is set if the table is made for values that move out of its parent, and
	// leaving has the columns that move on to its children.
	arrival  *arrival
	leaving  []udx.Column
	warnings []string
}

// familyPlanner gives each of the input's tables a place in the family.
type familyPlanner struct {
	*Planner
	ask    *catalog.Inquiry
	fields []schema.Field
	shape  Shape
	// family starts as a copy of what is remembered, and children indexes it.
	family   lineage.Family
	children map[place][]string
	endings  *Namer
}

func (p *Planner) newFamilyPlanner(ask *catalog.Inquiry, fields []schema.Field, shape Shape) *familyPlanner {
	fp := &familyPlanner{Planner: p, ask: ask, fields: fields, shape: shape, endings: p.Names.endings()}
	fp.family = p.Memory.Family.Clone()
	fp.children = childrenByList(fp.family)
	for suffix := range fp.family {
		fp.endings.Reserve(strings.TrimPrefix(suffix, "_"))
	}
	if p.Route.KeepsMessages {
		fp.endings.Reserve(RejectsEnding)
	}
	return fp
}

// partTable returns the existing table of a part, and its record. Either may be nil.
func (p *Planner) partTable(ask *catalog.Inquiry, part string) (*udx.Table, *lineage.Table) {
	suffix, ok := partSuffix(p.Memory.Family, part)
	if !ok {
		suffix = "_" + p.Names.endings().Name(part, part)
	}
	return ask.Table(p.Names.WithSuffix(suffix)), p.Memory.Family[suffix]
}

// partSuffix finds the table of a part in a family.
func partSuffix(family lineage.Family, part string) (string, bool) {
	if part == "" {
		return "", true
	}
	for suffix, record := range family {
		if record.Part == part && !record.IsChild() {
			return suffix, true
		}
	}
	return "", false
}

// plainSuffix is the suffix that a list's table gets if no other has it.
func (p *Planner) plainSuffix(fields []schema.Field, lists flatten.Lists, list udx.FieldID) string {
	return "_" + p.Names.endings().Name(p.ending(fields, lists, list), fields[list].Path)
}

// ending is what follows the main table's name and "_" in that of a list's table.
func (p *Planner) ending(fields []schema.Field, lists flatten.Lists, list udx.FieldID) string {
	nameOf, part, ending := group, fields[list].Part, ""
	if p.shortNames() {
		nameOf = shortGroup
	}
	for ; list != 0; list = lists.Above(fields, list) {
		// A name made from a whole path starts with its parent's already.
		if name := udx.CleanName(nameOf(fields[list])); !strings.HasPrefix(ending, name+"_") {
			ending = strings.TrimSuffix(name+"_"+ending, "_")
		}
	}
	if part == "" {
		return ending
	}
	return part + "_" + ending
}

// place finds the table that a member had, or else names a new one.
func (fp *familyPlanner) place(m *member) error {
	suffix, remembered := fp.recorded(m)
	if !remembered {
		ending, path := m.part, m.part
		if m.id.Child {
			ending, path = fp.ending(fp.fields, fp.shape.Lists, m.id.Field), m.lists[0]
		}
		suffix = "_" + fp.endings.Name(ending, path)
	}
	m.name, m.suffix = fp.Names.WithSuffix(suffix), suffix
	table := fp.ask.Table(m.name)
	if table != nil && !table.Afresh {
		m.existing = table
	}
	m.record = fp.family[suffix]
	if m.record == nil {
		m.record = &lineage.Table{Version: lineage.Version, Maker: lineage.Rowchute, Since: fp.Now}
		m.record.Part, m.record.Lists, m.record.Columns = m.part, m.lists, map[string]lineage.Column{}
		if table != nil {
			if err := fp.adopt(m, table); err != nil {
				return err
			}
		}
		if !m.unproven {
			fp.family[suffix] = m.record
		}
	}
	if m.id.Child && table == nil && m.parent.existing != nil {
		return fp.inherit(m)
	}
	return nil
}

// recorded finds a member's table in the lineage. A list whose parent has changed is not
// found, since the keys in one table must all lead to one other.
func (fp *familyPlanner) recorded(m *member) (suffix string, found bool) {
	if !m.id.Child {
		return partSuffix(fp.family, m.part)
	}
	former := ""
	for _, suffix := range fp.children[place{m.part, m.lists[0]}] {
		if slices.Equal(fp.family[suffix].Lists, m.lists) {
			return suffix, true
		}
		if isListOf(fp.family[suffix], fp.fields, m.id.Field) {
			former = suffix
		}
	}
	if former != "" {
		m.warnings = append(m.warnings, fmt.Sprintf("%s now lies in a list where it did not, so it gets a new table, "+
			"and its earlier rows stay in %s; --lists on a table's first load avoids this",
			options.WithoutNamespaces(m.lists[0]), fp.Names.WithSuffix(former)))
	}
	return "", false
}

// adopt takes on a table that exists, but that the lineage does not have. The user named
// the main table. Any other only happens to have the right name, so it must be no other
// family's, and a child table must look like one and be empty.
func (fp *familyPlanner) adopt(m *member, table *udx.Table) error {
	if !table.Afresh {
		m.record.Maker = lineage.User
	}
	if m.suffix == "" || fp.Route.Flat {
		return nil
	}
	what := "the " + m.part + " records"
	if m.id.Child {
		what = "the repeats of " + options.WithoutNamespaces(m.lists[0])
	} else if m.isDocument() {
		what = "the values outside the records"
	}
	linked := m.id.Child || m.isDocument()
	if !fp.Dialect.Limits().Alters && (linked || table.Afresh) {
		return &UnfitError{udx.Usagef("%s would go to the destination's name with %s added, but that exists and this job "+
			"did not write it; choose another --to", what, m.suffix)}
	}
	refuse := func(why string) error {
		return &UnfitError{udx.Usagef("%s would go to the table %s, %s; choose another --table", what, table.Name, why)}
	}
	rival := rivalOf(fp.ask, fp.Names, m.suffix, nil)
	switch {
	case m.id.Child && !hasColumn(table, udx.ParentRowID):
		return refuse("which is no child table, since it has no " + udx.ParentRowID)
	case m.isDocument() && !hasColumn(table, udx.RowID):
		return refuse("which the records cannot point to, since it has no " + udx.RowID)
	case rival != "" && (linked || !udx.SameName(rival, m.name)):
		return refuse("which belongs to the loads into " + rival)
	}
	m.unproven = linked && (!fp.ask.Known.Remembers || fp.ask.Used(table.Name, ""))
	return nil
}

// checkUnproven lets a child table with rows of unknown origin take new rows, and no more.
func (fp *familyPlanner) checkUnproven(m *member, t *Table) error {
	if !m.unproven || t.Change == nil && fp.Options.Mode != udx.Replace {
		return nil
	}
	owner := fp.Names.MainTable()
	if m.parent != nil {
		owner = m.parent.name
	}
	return udx.Usagef("table %s would be altered or emptied as a child of %s, but the ledger does not show that "+
		"its rows are this job's; make the change or empty the table yourself, or choose another --table", t.Name, owner)
}

// descendants returns the tree of child tables under a table, as they will be after the DDL.
func (fp *familyPlanner) descendants(members []*member) func(*member) []udx.Table {
	family := fp.family.Clone()
	for _, m := range members {
		family[m.suffix] = m.record
	}
	key := func(part string, lists []string) string { return part + "\x00" + strings.Join(lists, "\x00") }
	below := map[string][]string{}
	for _, suffix := range family.Suffixes() {
		if record := family[suffix]; record.IsChild() {
			parent := key(record.Part, record.Lists[1:])
			below[parent] = append(below[parent], suffix)
		}
	}
	var tree func(*lineage.Table) []udx.Table
	tree = func(parent *lineage.Table) (children []udx.Table) {
		for _, suffix := range below[key(parent.Part, parent.Lists)] {
			children = append(children, udx.Table{Name: fp.spelled(suffix), Suffix: suffix, Children: tree(family[suffix])})
		}
		return children
	}
	return func(m *member) []udx.Table { return tree(m.record) }
}

// spelled returns a table's name as the destination has it.
func (fp *familyPlanner) spelled(suffix string) string {
	name := fp.Names.WithSuffix(suffix)
	if table := fp.ask.Table(name); table != nil {
		return table.Name
	}
	return name
}

// emptied returns the tables that a replace empties before any rows are copied, children
// first since they may have foreign keys. The main table and files that are written afresh
// lose their rows as they get the new ones.
func (fp *familyPlanner) emptied(planned []*Table) (tables []udx.Table) {
	bySuffix := map[string]*Table{}
	for _, t := range planned {
		bySuffix[t.Suffix] = t
	}
	for _, suffix := range slices.Backward(fp.family.Suffixes()) {
		table, filled := fp.ask.Table(fp.Names.WithSuffix(suffix)), bySuffix[suffix]
		if fp.Memory.Family[suffix] == nil || filled != nil && (suffix == "" || table.Afresh) {
			continue
		}
		if filled != nil {
			filled.Mode = udx.Append
		}
		tables = append(tables, udx.Table{Name: table.Name, Suffix: suffix})
	}
	return tables
}
