package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// Memory is the part of a family's lineage that still holds, with its main table.
type Memory struct {
	// Main is nil if the main table does not exist, or is to be written afresh.
	Main *udx.Table
	// Family has the tables that are proven to be the job's, with the columns that
	// they still have. Only these are ever altered as children, or emptied.
	Family lineage.Family

	stored udx.Lineage
	// style is the table that settles the style of names, if any does.
	style *lineage.Table
	// columns has the columns of each field, and holders the fields that each name,
	// of a column or a field, stands for.
	columns map[place][]rememberedColumn
	holders map[string][]place
}

// place is where a field lies in the input. It is the field's identity.
type place struct{ part, path string }

type rememberedColumn struct {
	name string
	lineage.Column
}

// Recall finds out which of the tables in a family's lineage are still its own.
func Recall(names TableNames, mode udx.Mode, known *catalog.Known) (Memory, error) {
	ask := &catalog.Inquiry{Known: known}
	m := Memory{Family: lineage.Family{}, columns: map[place][]rememberedColumn{}, holders: map[string][]place{}}
	if main := ask.Table(names.MainTable()); main != nil && !main.Afresh {
		m.Main = main
	}
	family := ask.Family(names.MainTable())
	m.stored = family.Stored
	for _, suffix := range family.Tables.Suffixes() {
		table := ask.Table(names.WithSuffix(suffix))
		record := proven(family.Tables[suffix], table)
		// Only a replace can harm a table that has passed to another family, so only it looks.
		if record == nil || mode == udx.Replace && suffix != "" && rivalOf(ask, names, suffix, record) != "" {
			continue
		}
		m.Family[suffix] = record
		if m.style == nil && (record.Maker != lineage.User || record.ShortNames) {
			m.style = record
		}
		for _, name := range slices.Sorted(maps.Keys(record.Columns)) {
			c := record.Columns[name]
			at := place{record.Part, c.Path}
			m.columns[at] = append(m.columns[at], rememberedColumn{name, c})
			m.holders[name], m.holders[c.Field] = append(m.holders[name], at), append(m.holders[c.Field], at)
		}
	}
	return m, ask.Outcome(nil)
}

// proven returns a table's record without the columns that it has lost, or nil if the
// table is not the one that was recorded. Someone may have dropped that and given its
// name to another, which has few of its columns or is no child table.
func proven(record *lineage.Table, table *udx.Table) *lineage.Table {
	if record == nil || table == nil {
		return nil
	}
	kept := *record
	kept.Columns = map[string]lineage.Column{}
	for _, c := range table.Columns {
		if remembered, ok := record.Columns[c.Name]; ok {
			kept.Columns[c.Name] = remembered
		}
	}
	switch {
	case table.Afresh:
	case record.IsChild() && !kept.Holds(flatten.ParentRowIDPath):
		return nil
	case 2*len(kept.Columns) <= min(len(record.Columns), len(table.Columns)):
		return nil
	}
	return &kept
}

// rivalOf returns the main table of another family that has a better claim to a table
// than the record, which may be nil. The table orders_lines_tax may be a child of orders
// or of orders_lines, or a main table itself.
func rivalOf(ask *catalog.Inquiry, names TableNames, suffix string, record *lineage.Table) string {
	name := names.WithSuffix(suffix)
	for end := len(name) - len(names.Bare(name)) + 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '_' || name[:end] == names.MainTable() {
			continue
		}
		for rivalSuffix, rival := range ask.Family(name[:end]).Tables {
			if !strings.EqualFold(rivalSuffix, name[end:]) || proven(rival, ask.Table(name)) == nil {
				continue
			}
			// To load a child table by its own name is no claim to it.
			borrows := rivalSuffix == "" && rival.Maker != lineage.Rowchute
			if record == nil || !borrows && rival.Since >= record.Since {
				return name[:end]
			}
		}
	}
	return ""
}

func hasColumn(table *udx.Table, name string) bool {
	return table != nil &&
		slices.ContainsFunc(table.Columns, func(c udx.Column) bool { return udx.SameName(c.Name, name) })
}

// HasGrown reports whether a newer lineage has tables that this one did not.
func (m Memory) HasGrown(now udx.Lineage, planned []*Table) bool {
	for suffix := range now {
		if m.stored[suffix] == nil && !slices.ContainsFunc(planned, func(t *Table) bool { return t.Suffix == suffix }) {
			return true
		}
	}
	return false
}

// shortNames is the family's style, or for a new one the user's.
func (p *Planner) shortNames() bool {
	if style := p.Memory.style; style != nil {
		return style.ShortNames
	}
	return p.Options.ShortNames
}
