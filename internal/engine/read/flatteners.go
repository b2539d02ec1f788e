package read

import (
	"slices"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Arrays flattens records by making JSON arrays of these lists.
func (in *Input) Arrays(lists flatten.Lists) NewFlattener {
	return func(route flatten.Route) flatten.Flattener { return flatten.NewArrayer(in.Schema.View(), lists, route) }
}

// splitting flattens records into a family's tables, or into only one of them.
func (in *Input) splitting(family *flatten.Family, joined []bool, only *flatten.Table) NewFlattener {
	return func(route flatten.Route) flatten.Flattener {
		s := &splitter{split: flatten.NewSplitter(in.Schema.View(), family, route, only)}
		if slices.Contains(joined, true) {
			s.joined, s.joiner, s.fields = joined, in.Joining(sameField), in.Schema.View().Fields
		}
		return s
	}
}

// splitter is a flatten.Splitter that first joins the lists for which a table of the
// user's own has columns.
type splitter struct {
	split  *flatten.Splitter
	joiner flatten.Flattener
	joined []bool
	fields []schema.Field
	aside  udx.Batch
	cells  []udx.Cell
}

func (s *splitter) number(serial uint64) { s.split.Serial = serial }

func (s *splitter) Flatten(b *udx.Batch) ([]flatten.Table, error) {
	if s.joiner != nil {
		if err := s.join(b); err != nil {
			return nil, err
		}
	}
	return s.split.Flatten(b)
}

// join replaces each record's joined fields by one cell for each of their columns.
func (s *splitter) join(b *udx.Batch) error {
	aside := &s.aside
	aside.Data, aside.Cells, aside.Rows = b.Data, aside.Cells[:0], aside.Rows[:0]
	for i, row := range b.Rows {
		for _, c := range b.Row(i) {
			if s.joined[c.Field] {
				aside.Cells = append(aside.Cells, c)
			}
		}
		row.End = len(aside.Cells)
		aside.Rows = append(aside.Rows, row)
	}
	if _, err := s.joiner.Flatten(aside); err != nil {
		return err
	}
	cells, start := s.cells[:0], 0
	for i, row := range b.Rows {
		record := b.Cells[start:row.End]
		for k, c := range record {
			role := s.fields[c.Field].Role
			locatesJoined := role.Locates() && k+1 < len(record) && s.joined[record[k+1].Field]
			if locatesJoined && role == schema.EntryLocator {
				return &udx.DataError{
					Position: udx.Position{Line: row.Line},
					Reason:   "the list that has an entry here lies in too large a record to be joined into a column",
					Fix:      "give --repeats join to read each record whole, or --repeats tables",
				}
			}
			if !s.joined[c.Field] && (k == 0 || !locatesJoined) {
				cells = append(cells, c)
			}
		}
		cells = append(cells, aside.Row(i)...)
		start, b.Rows[i].End = row.End, len(cells)
	}
	b.Data, b.Cells, s.cells = aside.Data, cells, b.Cells
	return nil
}
