package rowchute

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// child is a table that an earlier load filled from a list. Its name does not say
// which, since different lists can have one name.
type child struct {
	suffix, part string
	// lists has the paths of its list and of those above it.
	lists []string
}

// holds reports whether a field is the child's list. FIX has one path in many groups.
func (c child) holds(fields []schema.Field, id udx.FieldID) bool {
	if fields[id].Part != c.part || fields[id].Path != c.lists[0] {
		return false
	}
	above := c.lists[1:]
	for id = fields[id].Parent; id != 0; id = fields[id].Parent {
		if len(above) > 0 && fields[id].Path == above[0] {
			above = above[1:]
		} else if isGroup(fields[id]) {
			return false
		}
	}
	return len(above) == 0
}

// findChildren notes the children in the lineage whose tables still exist.
func (t *transaction) findChildren(ctx context.Context) error {
	for _, suffix := range slices.Sorted(maps.Keys(t.planner.Lineage)) {
		var key lineage.Origin
		for _, o := range t.planner.Lineage[suffix] {
			if !o.IsArray() && len(o.Lists) > 0 {
				key = o
			}
		}
		if key.Lists == nil {
			continue
		}
		table, err := t.existing(ctx, t.withSuffix(suffix))
		if err != nil {
			return err
		}
		if table != nil {
			t.children = append(t.children, child{suffix, key.Part, key.Lists})
			t.tableNames.Reserve(suffix[1:])
		}
	}
	return nil
}

// offerEndings lets a table whose name has a hash keep it, and keeps the children's
// names from other lists.
func (t *transaction) offerEndings(names *plan.Namer) *plan.Namer {
	for _, suffix := range slices.Sorted(maps.Keys(t.planner.Lineage)) {
		if suffix != "" {
			names.Offer(suffix[1:])
		}
	}
	for _, c := range t.children {
		names.Reserve(c.suffix[1:])
	}
	return names
}

// keepChildren adds to lists the fields whose child tables exist. A catalog is
// slow, so it asks only for those that the lineage has, or that a user may have made.
func (t *transaction) keepChildren(ctx context.Context, lists flatten.Lists) error {
	fields := t.schema.View().Fields
	find := func(part string, list udx.FieldID, path string) (name, suffix string) {
		return t.nameTable(t.offerEndings(t.namer(t.table)), tableEnding(fields, lists, part, list), path)
	}
	hasTable, hasColumn, claimed := map[string]bool{}, map[place]bool{}, map[string]bool{}
	for _, f := range fields[1:] {
		if _, asked := hasTable[f.Part]; !asked {
			name, _ := find(f.Part, 0, f.Part)
			table, err := t.existing(ctx, name)
			if hasTable[f.Part] = table != nil; err != nil {
				return err
			}
		}
	}
	if err := t.findChildren(ctx); err != nil {
		return err
	}
	for _, origins := range t.planner.Lineage {
		for _, o := range origins {
			hasColumn[place{o.Part, o.Path}] = true
		}
	}
	for id, f := range fields {
		lists[id] = lists[id] || slices.ContainsFunc(t.children, func(c child) bool { return c.holds(fields, udx.FieldID(id)) })
		if lists[id] {
			name, _ := find(f.Part, udx.FieldID(id), f.Path)
			claimed[name] = true
		}
	}
	for id, f := range fields {
		if id == 0 || lists[id] || f.Role != schema.Content {
			continue
		}
		name, suffix := find(f.Part, udx.FieldID(id), f.Path)
		if claimed[name] || t.planner.Lineage[suffix] == nil && (!hasTable[f.Part] || hasColumn[place{f.Part, f.Path}]) {
			continue
		}
		table, err := t.existing(ctx, name)
		if err != nil {
			return err
		}
		lists[id] = table != nil && slices.ContainsFunc(table.Columns, func(c udx.Column) bool { return udx.SameName(c.Name, flatten.ParentKey) })
	}
	return nil
}

// nameGathered gives a list the table that it had, unless its parent has changed:
// the keys in one table must all lead to one other.
func (g *gathering) nameGathered(found *gatheredTable) {
	fields, former := g.fields.View().Fields, ""
	for _, c := range g.children {
		if found.id <= 0 || !c.holds(fields, udx.FieldID(found.id)) {
			continue
		}
		if former = g.withSuffix(c.suffix); slices.Equal(c.lists, found.lists) {
			found.Name, found.Suffix = former, c.suffix
			return
		}
	}
	if found.Name, found.Suffix = g.nameTable(g.tableNames, found.ending, found.path); former != "" {
		g.log.Warn(fmt.Sprintf("%s now lies in a list where it did not, so it goes to %s, and its earlier rows stay in %s; "+
			"--lists on a table's first load avoids this", found.path, found.Name, former))
	}
}

// noteLists has the lineage of a child's key say which list the table holds.
func noteLists(table *plan.Table, lists []string) {
	for column, o := range table.Origins {
		if len(lists) > 0 && udx.SameName(column, flatten.ParentKey) {
			o.Lists, o.Found = lists, lists
			table.Origins[column] = o
		}
	}
}

// warnOfMove tells of a new child table for a list whose values a table above it
// has held, whether or not today's input has the same ones. tops has the suffixes
// of the records' own tables that exist.
func (g *gathering) warnOfMove(found gatheredTable, tops []string) {
	if found.id <= 0 || found.Existing != nil {
		return
	}
	above := slices.Clone(tops)
	for _, c := range g.children {
		if slices.Contains(found.lists[1:], c.lists[0]) {
			above = append(above, c.suffix)
		}
	}
	part := g.fields.View().Fields[found.id].Part
	for _, suffix := range above {
		origins := g.planner.Lineage[suffix]
		for _, column := range slices.Sorted(maps.Keys(origins)) {
			o := origins[column]
			if rest, ok := strings.CutPrefix(o.Path, found.path); ok && o.Part == part && (rest == "" || rest[0] == '/' || rest[0] == '.') {
				g.log.Warn(fmt.Sprintf("%s now repeats, so it goes to %s, and its earlier values stay in %s; --lists on a table's first load avoids this",
					o.Path, found.Name, g.withSuffix(suffix)))
				return
			}
		}
	}
}
