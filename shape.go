package rowchute

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/nest"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/internal/spool"
	"github.com/rowchute/rowchute/udx"
)

// shape is how records become flat rows.
type shape struct {
	records      supply
	newFlattener func(nest.Route) nest.Flattener
	// arrays marks the columns that hold JSON arrays.
	arrays []bool
	// lists marks the fields that have child tables.
	lists nest.Lists
}

// shape returns the job's shape. Arrays and child tables need all the input to be
// read first, since a field is a list everywhere if it repeats anywhere.
func (t *transaction) shape(ctx context.Context) (*shape, error) {
	if t.Repeats == "join" || t.planner.Flat {
		return t.joined(t.schema, t.records(t.parts()...)), nil
	}
	records, lists, err := t.findLists(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.addKnownLists(ctx, lists); err != nil {
		return nil, err
	}
	if t.Repeats == "json" {
		if err := t.keepArrays(ctx, lists); err != nil {
			return nil, err
		}
		view := t.schema.View()
		return &shape{
			records: records, arrays: lists.Arrays(view.Fields),
			newFlattener: func(route nest.Route) nest.Flattener { return nest.NewArrayer(view, lists, route) },
		}, nil
	}
	family, err := nest.NewFamily(t.schema, lists)
	if err != nil {
		return nil, err
	}
	return &shape{
		records: records, lists: family.Lists,
		newFlattener: func(nest.Route) nest.Flattener { return nest.NewSplitter(t.schema.View(), family) },
	}, nil
}

func (t *transaction) joined(s *schema.Schema, records supply) *shape {
	return &shape{records: records, newFlattener: func(route nest.Route) nest.Flattener {
		return nest.NewJoiner(s, route, t.FieldDelimiter)
	}}
}

// findLists spools the records as they are, and notes which fields repeat.
func (t *transaction) findLists(ctx context.Context) (supply, nest.Lists, error) {
	kept := new(spool.Spool)
	t.cleanup = append(t.cleanup, kept.Close)
	var finders []*nest.Finder
	err := ordered.Run(ctx, t.records("").produce, func() ordered.Worker[*piece] {
		finder, packed := &nest.Finder{Schema: t.schema}, []byte(nil)
		finders = append(finders, finder)
		return ordered.Worker[*piece]{
			Work: func(p *piece) error {
				defer p.batch.Release()
				finder.Find(p.batch)
				packed = packed[:0]
				for i := range p.batch.Rows {
					packed = spool.AppendRow(packed, p.batch, i)
				}
				return nil
			},
			Finish: func(*piece) error { return kept.Write(0, packed) },
		}
	})
	fields := t.schema.View().Fields
	same := make([]udx.FieldID, len(fields))
	for id := range same {
		same[id] = udx.FieldID(id)
	}
	return spooled(kept, 0, same), nest.Found(fields, finders), err
}

// addKnownLists adds the fields that do not repeat today, but that the user calls
// lists or an earlier load stored as such.
func (t *transaction) addKnownLists(ctx context.Context, lists nest.Lists) error {
	fields := t.schema.View().Fields
	for id, f := range fields {
		group := cmp.Or(f.Group, f.Name)
		if id == 0 || lists[id] || f.Role != schema.Content {
			continue
		}
		lists[id] = slices.ContainsFunc(t.Lists, func(name string) bool { return udx.SameName(name, group) })
		if lists[id] || t.Repeats != "tables" {
			continue
		}
		ending := tableEnding(fields, lists, f.Part, udx.FieldID(id))
		name, _ := t.nameTable(t.offerEndings(t.namer(t.table)), ending, f.Path)
		table, err := t.existing(ctx, name)
		if err != nil {
			return err
		}
		lists[id] = table != nil && slices.ContainsFunc(table.Columns, func(c udx.Column) bool {
			return udx.SameName(c.Name, nest.ParentKey)
		})
	}
	return nil
}

// tableEnding is what follows the main table's name in that of a part, or of a
// list in that part.
func tableEnding(fields []schema.Field, lists nest.Lists, part string, list udx.FieldID) string {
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
