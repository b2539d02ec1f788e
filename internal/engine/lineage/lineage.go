// Package lineage is what a destination remembers of the loads into a table:
// which tables they filled, and which field each column holds. Neither can be
// told from the names, since different fields can have one name.
package lineage

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Origin is the field that a column holds. Users have stored it as JSON.
type Origin struct {
	Part string `json:"part,omitempty"`
	Path string `json:"path"`
	// Record is as in udx.Field.
	Record string `json:"record,omitempty"`
	// Named marks a field that a header or --rename named, which another day may
	// spell in another way.
	Named bool `json:"named,omitempty"`
	// Repeats is json for a column of arrays, and tables for any column of a family.
	Repeats string `json:"repeats,omitempty"`
	// Lists has the path of each level of the arrays. For the parent key of a child
	// table, it has those of the table's list and of the lists above it.
	Lists []string `json:"lists,omitempty"`
	// Found has those of Lists that need not be lists on another day.
	Found []string `json:"-"`
}

// IsArray reports whether the values are JSON arrays made from lists.
func (o Origin) IsArray() bool { return o.Repeats == "json" }

// Holds reports whether a column of this origin is the field's, in the field's shape.
func (o Origin) Holds(field Origin) bool {
	return o.Path == field.Path && o.IsArray() == field.IsArray() &&
		!slices.ContainsFunc(field.Found, func(list string) bool { return !slices.Contains(o.Lists, list) })
}

// Lends reports whether the column may take another field's values, on a day
// when its own field is absent.
func (o Origin) Lends(column string, field Origin) bool {
	if o.Path == field.Path || o.IsArray() != field.IsArray() {
		return field.Named && !field.IsArray() && o.Path != field.Path
	}
	// Rows that were printed or rejected come back under their columns' names.
	return o.Named || field.Named || field.Path == column && !udx.SameName(o.Path, field.Path)
}

// Record has the origins by table's Suffix, and then by column.
type Record map[string]map[string]Origin

// Set notes a column's origin.
func (r Record) Set(suffix, column string, o Origin) {
	if r[suffix] == nil {
		r[suffix] = map[string]Origin{}
	}
	r[suffix][column] = o
}

// Update is what one load has to add to the record.
type Update struct {
	// Seen is the record that the load was planned with.
	Seen Record
	New  Record
}

// Apply changes the current record, or returns udx.ErrConflict if another load
// has meanwhile given one of the columns to a different field.
func (u Update) Apply(now Record) error {
	for suffix, columns := range u.New {
		for column, o := range columns {
			other, taken := now[suffix][column]
			seen, known := u.Seen[suffix][column]
			if stale := known && seen.Holds(other); taken && !stale && !other.Holds(o) && !other.Lends(column, o) {
				return fmt.Errorf("column %s: %w", column, udx.ErrConflict)
			}
			now.Set(suffix, column, o)
		}
	}
	return nil
}

// Decode reads a stored lineage.
func Decode(stored udx.Lineage) (Record, error) {
	record := Record{}
	for suffix, columns := range stored {
		for column, entry := range columns {
			var o Origin
			if err := json.Unmarshal(entry, &o); err != nil {
				return nil, fmt.Errorf("the lineage of column %s is damaged; delete it: %w", column, err)
			}
			record.Set(suffix, column, o)
		}
	}
	return record, nil
}

// Edit makes the update in a stored lineage.
func (u Update) Edit(stored udx.Lineage) error {
	now, err := Decode(stored)
	if err == nil {
		err = u.Apply(now)
	}
	for suffix, columns := range u.New {
		for column, o := range columns {
			entry, _ := json.Marshal(o)
			stored.Set(suffix, column, entry)
		}
	}
	return err
}
