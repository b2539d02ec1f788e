package rowchute

import (
	"context"
	"errors"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// existing describes a table, if the destination has it. What earlier loads have
// noted of the tables is read with the first.
func (t *transaction) existing(ctx context.Context, name string) (*udx.Table, error) {
	if err := t.begin(ctx); err != nil || t.planning || name == "" {
		return nil, err
	}
	table, err := t.load.Table(ctx, name)
	if table != nil && table.Afresh {
		table = nil
	}
	store := t.lineageStore()
	if err != nil || store == nil || t.planner.Lineage != nil {
		return table, err
	}
	stored, err := store.ReadLineage(ctx, t.mainTable())
	if err == nil {
		t.planner.Lineage, err = lineage.Decode(stored)
	}
	t.offerEndings(t.tableNames)
	return table, t.excuse(err)
}

// lineageStore is nil where there is nothing to remember, as for a query, whose
// columns have names of their own.
func (t *transaction) lineageStore() udx.LineageStore {
	if t.planner.Flat || t.dialect.Limits().Schemaless || t.forgetful {
		return nil
	}
	store, _ := t.load.(udx.LineageStore)
	return store
}

// excuse lets a user who may only add rows to a table go on without the lineage.
func (t *transaction) excuse(err error) error {
	if !errors.Is(err, udx.ErrDenied) {
		return err
	}
	t.log.Warn("fields are matched to columns by name alone, for want of " + err.Error())
	t.forgetful = true
	return nil
}

// place is where a field lies in the input.
type place struct{ part, path string }

// isGroup reports whether a field is a list on every day, as a FIX group is and a
// JSON array need not be.
func isGroup(f schema.Field) bool { return f.Repeats && f.Hollow }

// storedArrays returns the origins of the columns that hold arrays.
func (t *transaction) storedArrays(ctx context.Context) (arrays []lineage.Origin, _ error) {
	if _, err := t.existing(ctx, t.mainTable()); err != nil {
		return nil, err
	}
	for suffix, origins := range t.planner.Lineage {
		table, err := t.existing(ctx, t.withSuffix(suffix))
		if err != nil {
			return nil, err
		}
		if table == nil {
			continue
		}
		for _, c := range table.Columns {
			if origins[c.Name].IsArray() {
				arrays = append(arrays, origins[c.Name])
			}
		}
	}
	return arrays, nil
}

// keepArrays adds to lists, so that a field that was stored as an array is one
// today, and tells the planner of each array's shape.
func (t *transaction) keepArrays(ctx context.Context, lists flatten.Lists) error {
	stored, err := t.storedArrays(ctx)
	if err != nil {
		return err
	}
	wasList, wasArray := map[place]bool{}, map[place]bool{}
	for _, o := range stored {
		wasArray[place{o.Part, o.Path}] = true
		for _, list := range o.Lists {
			wasList[place{o.Part, list}] = true
		}
	}
	fields := t.schema.View().Fields
	for id, f := range fields {
		lists[id] = lists[id] || wasList[place{f.Part, f.Path}]
	}
	arrays := lists.Arrays(fields)
	t.planner.Arrays = map[udx.FieldID]lineage.Origin{}
	for id, f := range fields {
		if !arrays[f.Column] && (!wasArray[place{f.Part, f.Path}] || f.Always) {
			continue
		}
		o := t.planner.Arrays[f.Column]
		for list := lists.Nearest(fields, udx.FieldID(id)); list != 0; list = lists.Above(fields, list) {
			if o.Lists = append(o.Lists, fields[list].Path); !isGroup(fields[list]) {
				o.Found = append(o.Found, fields[list].Path)
			}
		}
		o.Repeats = "json"
		t.planner.Arrays[f.Column] = o
	}
	// A FIX tag may have been in a group that today's messages lack.
	for id, f := range fields {
		lists[id] = lists[id] || !arrays[f.Column] && !f.Hollow && t.planner.Arrays[f.Column].IsArray()
	}
	return nil
}

// newLineage returns what the targets add to the record.
func (t *transaction) newLineage(targets []target) lineage.Update {
	update := lineage.Update{Seen: t.planner.Lineage, New: lineage.Record{}}
	for _, to := range targets {
		if len(to.Origins) > 0 && to.Name != t.result.RejectsTable && t.lineageStore() != nil {
			update.New[to.Suffix] = to.Origins
		}
	}
	return update
}
