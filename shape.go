package rowchute

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// shape is how records become flat rows.
type shape struct {
	records      supply
	newFlattener func(flatten.Route) flatten.Flattener
	// arrays marks the columns that hold JSON arrays.
	arrays []bool
	// lists marks the fields that have child tables.
	lists flatten.Lists
	// With child tables, these are their keys and the records that they come from.
	family *flatten.Family
	kept   *keptRecords
}

// shape returns the job's shape. Arrays and child tables need all the input to be
// read first, since a field is a list everywhere if it repeats anywhere.
func (t *transaction) shape(ctx context.Context) (*shape, error) {
	if t.Repeats == "join" || t.planner.Flat {
		return t.joined(t.schema, t.records(t.parts()...)), nil
	}
	kept, err := t.keepRecords(ctx)
	if err != nil {
		return nil, err
	}
	lists := kept.census.Lists(t.schema.View().Fields)
	if err := t.addKnownLists(ctx, lists); err != nil {
		return nil, err
	}
	if t.Repeats == "json" {
		if err := t.keepArrays(ctx, lists); err != nil {
			return nil, err
		}
		view := t.schema.View()
		return &shape{
			records: kept.supply, arrays: lists.Arrays(view.Fields),
			newFlattener: func(route flatten.Route) flatten.Flattener { return flatten.NewArrayer(view, lists, route) },
		}, nil
	}
	family, err := flatten.NewFamily(t.schema, lists)
	if err != nil {
		return nil, err
	}
	return &shape{
		records: kept.supply, kept: kept, family: family, lists: family.Lists,
		newFlattener: func(route flatten.Route) flatten.Flattener {
			return flatten.NewSplitter(t.schema.View(), family, route, nil)
		},
	}, nil
}

func (t *transaction) joined(s *schema.Schema, records supply) *shape {
	return &shape{records: records, newFlattener: func(route flatten.Route) flatten.Flattener {
		return flatten.NewJoiner(s, route, t.FieldDelimiter)
	}}
}

// addKnownLists adds the fields that do not repeat today, but that the user calls
// lists or an earlier load stored as such.
func (t *transaction) addKnownLists(ctx context.Context, lists flatten.Lists) error {
	fields := t.schema.View().Fields
	for _, name := range t.Lists {
		if !markLists(fields, lists, name) && !t.draining && len(fields) > 1 {
			t.log.Warn("--lists names " + name + ", which the input does not have")
		}
	}
	if t.Repeats != "tables" || len(fields) == 1 {
		return nil
	}
	if err := t.keepChildren(ctx, lists); err != nil {
		return err
	}
	if !t.draining && !slices.Contains(lists, true) {
		t.intake.Note("no child tables", "nothing repeats in this input; --lists NAME makes one for an element that may")
	}
	return nil
}

// markLists marks the fields that have a name, in full or as the last step of
// their path, and reports whether there are any.
func markLists(fields []schema.Field, lists flatten.Lists, name string) (found bool) {
	for id, f := range fields {
		step := f.Path[strings.LastIndexAny(f.Path, "/.")+1:]
		if id > 0 && f.Role == schema.Content && (udx.SameName(name, cmp.Or(f.Group, f.Name)) || udx.SameName(name, step)) {
			lists[id], found = true, true
		}
	}
	return found
}

// tableEnding is what follows the main table's name in that of a part, or of a
// list in that part.
func tableEnding(fields []schema.Field, lists flatten.Lists, part string, list udx.FieldID) string {
	ending := ""
	for ; list != 0; list = lists.Above(fields, list) {
		// A name made from a whole path starts with its parent's already.
		if group := udx.CleanName(cmp.Or(fields[list].Group, fields[list].Name)); !strings.HasPrefix(ending, group+"_") {
			ending = strings.TrimSuffix(group+"_"+ending, "_")
		}
	}
	if part == "" || ending == "" {
		return part + ending
	}
	return part + "_" + ending
}
