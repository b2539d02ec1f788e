package flatten

import (
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Finder is one goroutine's means to find the fields that occur twice in one parent.
type Finder struct {
	Schema *schema.Schema
	seen   []sighting // by field; the first stands for the records
}

type sighting struct {
	// count is the occurrences so far, and parentCount the parent's at the last of them.
	count, parentCount int64
	// opened counts the records that start with the field.
	opened  int64
	parent  udx.FieldID
	repeats bool
	// startsEntry marks the field of a schema.EntryLocator.
	startsEntry bool
}

// Find looks through a batch of records.
func (f *Finder) Find(b *udx.Batch) {
	for _, field := range f.Schema.View().Fields[len(f.seen):] {
		f.seen = append(f.seen, sighting{parent: field.Parent, startsEntry: field.Role == schema.EntryLocator})
	}
	seen, start := f.seen, 0
	for _, row := range b.Rows {
		record := b.Cells[start:row.End]
		seen[0].count++
		if first := &seen[partOf(record).Field]; first.startsEntry {
			seen[record[1].Field].repeats = true
		} else {
			first.opened++
		}
		for _, c := range record {
			s := &seen[c.Field]
			parentCount := seen[s.parent].count
			if s.parentCount == parentCount {
				s.repeats = true
			}
			s.count, s.parentCount = s.count+1, parentCount
		}
		start = row.End
	}
}

// Census is the finders that have seen all of an input between them.
type Census []*Finder

// Lists returns the lists that were declared or found.
func (c Census) Lists(fields []schema.Field) Lists {
	lists := make(Lists, len(fields))
	for id, field := range fields {
		if field.Role.Locates() {
			continue
		}
		lists[id] = field.Repeats
		for _, f := range c {
			lists[id] = lists[id] || id < len(f.seen) && f.seen[id].repeats
		}
	}
	return lists
}

// Rows counts the rows that each table gets if the records are split at these lists.
func (c Census) Rows(fields []schema.Field, lists Lists) map[Table]int64 {
	rows := map[Table]int64{}
	for _, f := range c {
		for id, s := range f.seen {
			if s.opened > 0 {
				rows[Table{Field: fields[id].Lead}] += s.opened
			}
			if lists[id] && s.count > 0 {
				rows[Table{Field: udx.FieldID(id), Child: true}] += s.count
			}
		}
	}
	return rows
}
