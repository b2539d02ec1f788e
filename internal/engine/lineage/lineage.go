// Package lineage is the one record of what is rowchute's own in a destination: which
// tables belong to a job's family, which field each column holds, and where its type
// came from. None of that can be told from names, since different fields can have one
// name and anyone can make a table.
//
// Users have stored these types as JSON, so their tags must not change.
package lineage

import (
	"maps"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// Family has a main table and those that are named after it, by their Suffix.
type Family map[string]*Table

// Maker says who created a table.
type Maker string

// The makers. Version 1 of the lineage did not say, so its tables have none.
const (
	Rowchute Maker = "rowchute"
	User     Maker = "user"
)

// Table is what is remembered of one table.
type Table struct {
	Version int   `json:"version"`
	Maker   Maker `json:"maker,omitempty"`
	// Since is when the table joined the family, in milliseconds since 1970. If it is
	// dropped and another family makes one of its name, the later claim holds.
	Since int64 `json:"since,omitempty"`
	// Part, Record and Surroundings are as in udx.Field.
	Part         string `json:"part,omitempty"`
	Record       string `json:"record,omitempty"`
	Surroundings string `json:"surroundings,omitempty"`
	// Lists is empty but for a child table. There it has the path of the table's own
	// list, and then those of the lists that hold it.
	Lists []string `json:"lists,omitempty"`
	// Repeats and ShortNames are how the family was loaded.
	Repeats    options.Repeats `json:"repeats,omitempty"`
	ShortNames bool            `json:"short_names,omitempty"`

	Columns map[string]Column `json:"-"`
}

// Typing says where a column's type came from.
type Typing string

// The typings. A column that rowchute found in a table has none.
const (
	Inferred Typing = "inferred"
	Declared Typing = "declared"
)

// Column is what is remembered of one column.
type Column struct {
	// Path is the field's. It names a namespace by its URI, and so outlasts prefixes.
	Path string `json:"path"`
	// Field is the name that the field had when it got the column, before any --rename.
	Field string `json:"field,omitempty"`
	// Former has the names that the column had before it moved, by which flags may still know it.
	Former []string `json:"former,omitempty"`
	// Named marks a column that a header, a query or a flag named. Another day may
	// spell that name in another way.
	Named bool `json:"named,omitempty"`
	// Arrays marks JSON arrays, and Levels has the list of each level, innermost first.
	Arrays bool     `json:"arrays,omitempty"`
	Levels []string `json:"levels,omitempty"`
	// Bare marks values that are JSON numbers and booleans inside an array.
	Bare bool `json:"bare,omitempty"`
	// Intact marks an object or an element that is kept whole, as JSON.
	Intact bool `json:"intact,omitempty"`
	// Joined marks a column that has held joined lists.
	Joined bool `json:"joined,omitempty"`

	Typing Typing `json:"typing,omitempty"`
	// Type is the type that rowchute gave the column, as TypeName spells it. If the
	// column has another now, someone has chosen that, and it is left alone.
	Type string `json:"type,omitempty"`
	// Whole is the most digits that its numbers have had before the point.
	Whole int `json:"whole,omitempty"`
	// Reading is how its dates or numbers are written, as a format of --type: dmy or
	// comma, say. It is empty until the values or the user have shown that.
	Reading string `json:"reading,omitempty"`
	// Unused marks a column that has held no value.
	Unused bool `json:"unused,omitempty"`
}

// TypeName spells a type without the lengths that a destination may round up.
func TypeName(t udx.Type) string {
	if t.Kind == udx.Decimal || t.Kind == udx.Integer {
		return t.String()
	}
	return t.Kind.String()
}

// IsChild reports whether the table holds the entries of a list.
func (t *Table) IsChild() bool { return len(t.Lists) > 0 }

// Holds reports whether one of the table's columns has the field of this path.
func (t *Table) Holds(path string) bool {
	for _, c := range t.Columns {
		if c.Path == path {
			return true
		}
	}
	return false
}

// Clone returns a copy that can be changed.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns = maps.Clone(t.Columns)
	return &clone
}

// Clone returns a copy that can be changed.
func (f Family) Clone() Family {
	clone := Family{}
	for suffix, t := range f {
		clone[suffix] = t.Clone()
	}
	return clone
}

// Suffixes returns the tables' suffixes, parents before their children.
func (f Family) Suffixes() []string {
	suffixes := slices.Sorted(maps.Keys(f))
	slices.SortStableFunc(suffixes, func(a, b string) int { return len(f[a].Lists) - len(f[b].Lists) })
	return suffixes
}

// Repeats is how the family stores repeats, if it has any table.
func (f Family) Repeats() options.Repeats {
	// Version 1 marked only the tables that have arrays or keys, so any other wins over join.
	repeats := options.Repeats("")
	for _, suffix := range f.Suffixes() {
		if stored := f[suffix].Repeats; repeats == "" || repeats == options.Join && stored != "" {
			repeats = stored
		}
	}
	return repeats
}

// Record is the kind of record that the main table holds, if the input had a choice.
func (f Family) Record() string {
	if main := f[""]; main != nil {
		return main.Record
	}
	return ""
}
