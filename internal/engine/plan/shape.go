package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Shape says what becomes of each list. In the zero Shape all are joined.
type Shape struct {
	Repeats options.Repeats
	// Lists marks the fields that become child tables if Split is set, or else levels
	// of JSON arrays. Split also gives rows their keys.
	Lists flatten.Lists
	Split bool
	// Joined marks the fields, in a split, that stay in columns of the user's own table.
	Joined []bool
	// Remeasure is set if --type reaches a field only by its name in a child table,
	// which was not known while the input was read.
	Remeasure bool
	// Unmatched has the entries of --lists that name nothing.
	Unmatched []string

	// arrays has the shape of each column of arrays, and varying the lists that need
	// not be lists on another day.
	arrays  map[udx.FieldID]arrayShape
	varying []schema.Field
}

// arrayShape has the path of the list of each level, innermost first.
type arrayShape struct {
	levels []string
	// stored is set if the column holds arrays, even though nothing repeats today.
	stored bool
}

func (a arrayShape) isArray() bool { return a.stored || len(a.levels) > 0 }

// isGroup reports whether a field is a list on every day, as a FIX group is and a
// JSON array need not be.
func isGroup(f schema.Field) bool { return f.Repeats && f.Hollow }

// Shape decides which fields are lists. Those are the ones that repeat today, that the
// user calls lists, and that earlier loads stored as such.
func (p *Planner) Shape(fields []schema.Field, repeating flatten.Lists, known *catalog.Known) (Shape, error) {
	ask := &catalog.Inquiry{Known: known}
	s := Shape{Repeats: p.Route.Repeats, Lists: slices.Clone(repeating)}
	s.Unmatched = p.addNamedLists(fields, s.Lists)
	if s.Repeats == options.Tables {
		p.addChildLists(ask, fields, s.Lists)
		p.keepUsersColumns(ask, fields, &s)
	}
	if s.Repeats == options.JSON {
		p.shapeArrays(fields, &s)
		return s, ask.Outcome(nil)
	}
	s.Split = slices.Contains(s.Lists, true) || slices.Contains(s.Joined, true) ||
		p.Options.Repeats == options.Tables || p.hasKeys() || p.HasDocuments
	for id := 1; id < len(fields) && p.Options.Types.Any() && p.shortNames() && !s.Remeasure; id++ {
		before, after := p.resolve(fields, udx.FieldID(id), Shape{}), p.resolve(fields, udx.FieldID(id), s)
		s.Remeasure = before.declaration != after.declaration
	}
	return s, ask.Outcome(nil)
}

// hasKeys reports whether any of the family's tables has its rows numbered.
func (p *Planner) hasKeys() bool {
	for _, record := range p.Memory.Family {
		if isKeyed(record) {
			return true
		}
	}
	return false
}

func isKeyed(record *lineage.Table) bool {
	return record != nil && record.Holds(flatten.RowIDPath)
}

// addNamedLists marks the fields that --lists names, in full or by the last step of their
// path. It returns the entries that name no field, and no list of an earlier day.
func (p *Planner) addNamedLists(fields []schema.Field, lists flatten.Lists) (unmatched []string) {
	for _, text := range p.Options.Lists.Texts {
		entry := options.NewSelectors([]string{text})
		matches := func(path string, names ...string) bool {
			names = append(names, options.WithoutNamespaces(path[strings.LastIndexAny(path, "/.}")+1:]))
			named := slices.ContainsFunc(names, func(name string) bool { return entry.ByName(name) != options.None })
			return named || entry.ByPath(path) != options.None
		}
		found := slices.ContainsFunc(p.rememberedLists(), func(at place) bool { return matches(at.path, at.path) })
		for id, f := range fields {
			if id > 0 && f.Role == schema.Content && matches(f.Path, group(f), shortGroup(f)) {
				lists[id], found = true, true
			}
		}
		if !found {
			unmatched = append(unmatched, text)
		}
	}
	return unmatched
}

// rememberedLists returns the lists of the family's child tables and arrays.
func (p *Planner) rememberedLists() (lists []place) {
	for _, record := range p.Memory.Family {
		for _, path := range record.Lists {
			lists = append(lists, place{record.Part, path})
		}
		for _, c := range record.Columns {
			for _, path := range c.Levels {
				lists = append(lists, place{record.Part, path})
			}
		}
	}
	return lists
}

// addChildLists marks the fields whose child tables exist.
func (p *Planner) addChildLists(ask *catalog.Inquiry, fields []schema.Field, lists flatten.Lists) {
	children := childrenByList(p.Memory.Family)
	for id, f := range fields {
		for _, suffix := range children[place{f.Part, f.Path}] {
			lists[id] = lists[id] || isListOf(p.Memory.Family[suffix], fields, udx.FieldID(id))
		}
	}
	// Tables that were made by hand may not be in the lineage yet. A catalog is slow, so
	// this asks only where the parent has keys, and for fields that have no column there.
	claimed := map[string]bool{}
	for _, wantsLists := range []bool{true, false} {
		for id, f := range fields {
			if id == 0 || f.Role != schema.Content || lists[id] != wantsLists {
				continue
			}
			top, record := p.partTable(ask, f.Part)
			if !hasColumn(top, udx.RowID) || record != nil && record.Maker == lineage.Rowchute {
				continue
			}
			suffix := p.plainSuffix(fields, lists, udx.FieldID(id))
			if !lists[id] && !claimed[suffix] && p.Memory.Family[suffix] == nil &&
				p.Memory.columns[place{f.Part, f.Path}] == nil {
				lists[id] = hasColumn(ask.Table(p.Names.WithSuffix(suffix)), udx.ParentRowID) &&
					rivalOf(ask, p.Names, suffix, nil) == ""
			}
			claimed[suffix] = claimed[suffix] || lists[id]
		}
	}
}

// childrenByList returns the suffixes of the family's child tables, by their lists.
func childrenByList(family lineage.Family) map[place][]string {
	children := map[place][]string{}
	for _, suffix := range family.Suffixes() {
		if record := family[suffix]; record.IsChild() {
			at := place{record.Part, record.Lists[0]}
			children[at] = append(children[at], suffix)
		}
	}
	return children
}

// isListOf reports whether a field with the path of a child table's list is that list.
// FIX has one path in many groups, so the groups around it must be the same too.
func isListOf(child *lineage.Table, fields []schema.Field, id udx.FieldID) bool {
	around := child.Lists[1:]
	for id = fields[id].Parent; id != 0; id = fields[id].Parent {
		if len(around) > 0 && fields[id].Path == around[0] {
			around = around[1:]
		} else if isGroup(fields[id]) {
			return false
		}
	}
	return len(around) == 0
}

// keepUsersColumns lets a repeated field go on in the column that a table of the user's
// own has for it, unless someone has chosen --repeats.
func (p *Planner) keepUsersColumns(ask *catalog.Inquiry, fields []schema.Field, s *Shape) {
	if !p.Route.Open {
		return
	}
	children, outermost := childrenByList(p.Memory.Family), map[udx.FieldID]bool{}
	for id, f := range fields {
		list := s.Lists.Nearest(fields, udx.FieldID(id))
		if list == 0 || f.Role != schema.Content || f.Part == udx.DocumentPart {
			continue
		}
		top, record := p.partTable(ask, f.Part)
		if top == nil || record != nil && record.Maker != lineage.User {
			continue
		}
		for above := list; above != 0; above = s.Lists.Above(fields, above) {
			list = above
		}
		column := p.columnFor(top, record, p.resolve(fields, udx.FieldID(id), Shape{}))
		if column == nil || children[place{f.Part, fields[list].Path}] != nil ||
			hasColumn(ask.Table(p.Names.WithSuffix(p.plainSuffix(fields, s.Lists, list))), udx.ParentRowID) {
			continue
		}
		if column.Type.Kind == udx.JSON {
			s.Repeats = options.JSON
			return
		}
		outermost[list] = true
	}
	s.Joined = make([]bool, len(fields))
	for id, f := range fields {
		s.Joined[id] = outermost[udx.FieldID(id)] || s.Joined[f.Parent]
		s.Lists[id] = s.Lists[id] && !s.Joined[id]
	}
}

// columnFor returns the column that a table has for a field under any of its names, or nil.
func (p *Planner) columnFor(table *udx.Table, record *lineage.Table, f *field) *udx.Column {
	names := []string{cmp.Or(f.renamed, f.Name), cmp.Or(f.renamed, f.short)}
	for i, c := range table.Columns {
		var owner lineage.Column
		if record != nil {
			owner = record.Columns[c.Name]
		}
		named := slices.ContainsFunc(names, func(name string) bool { return udx.SameName(name, c.Name) })
		if owner.Path == f.Path || owner.Path == "" && named && !f.Hollow {
			return &table.Columns[i]
		}
	}
	return nil
}

// shapeArrays makes a field that was stored as an array one today, and notes the
// levels of each array.
func (p *Planner) shapeArrays(fields []schema.Field, s *Shape) {
	wasList := map[place]bool{}
	for _, at := range p.rememberedLists() {
		wasList[at] = true
	}
	for id, f := range fields {
		s.Lists[id] = s.Lists[id] || wasList[place{f.Part, f.Path}]
		if s.Lists[id] && !isGroup(f) {
			s.varying = append(s.varying, f)
		}
	}
	s.arrays = map[udx.FieldID]arrayShape{}
	for id, f := range fields {
		array := s.arrays[f.Column]
		for list := s.Lists.Nearest(fields, udx.FieldID(id)); list != 0; list = s.Lists.Above(fields, list) {
			array.levels = append(array.levels, fields[list].Path)
		}
		wasArray := slices.ContainsFunc(
			p.Memory.columns[place{f.Part, f.Path}],
			func(c rememberedColumn) bool { return c.Arrays },
		)
		array.stored = wasArray && !f.Always
		s.arrays[f.Column] = array
	}
	// A FIX tag may have been in a group that today's messages lack.
	for id, f := range fields {
		if array := s.arrays[f.Column]; array.stored && len(array.levels) == 0 && !f.Hollow {
			s.Lists[id] = true
		}
	}
}

// within reports whether a path is that of a list, or of a field inside it.
func within(path string, list schema.Field) bool {
	rest, ok := strings.CutPrefix(path, list.Path)
	return ok && (rest == "" || strings.HasPrefix(rest, cmp.Or(list.Separator, ".")) || strings.HasPrefix(rest, "[]"))
}
