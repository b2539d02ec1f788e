package nest

import (
	"slices"

	"github.com/rowchute/rowchute/internal/rowtext"
	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// Arrays says which columns hold JSON arrays, by ID: those with a list on the
// path of any of their fields.
func (l Lists) Arrays(fields []schema.Field) []bool {
	arrays := make([]bool, len(fields))
	for id := range fields[1:] {
		if l.Nearest(fields, udx.FieldID(id+1)) != 0 {
			arrays[fields[id+1].Column] = true
		}
	}
	return arrays
}

// NewArrayer returns a flattener that gives a column one level of JSON array for
// each list on its path, with null where an entry has no value.
func NewArrayer(view schema.View, lists Lists, route Route) Flattener {
	a := &arrayer{nodes: make([]arrayNode, len(view.Fields))}
	arrays := lists.Arrays(view.Fields)
	for i, f := range view.Fields[1:] {
		id := udx.FieldID(i + 1)
		n := &a.nodes[id]
		*n = arrayNode{above: lists.Above(view.Fields, id), column: f.Column, list: lists[id], array: arrays[f.Column], literal: f.Literal}
		if f.Read == nil {
			n.kind = f.Type.Kind
		}
		n.levels = append(slices.Clone(a.nodes[n.above].levels), n)
	}
	for _, id := range view.Valued {
		a.nodes[id].out = route(a.nodes[id].column)
	}
	return a
}

type arrayer struct {
	nodes   []arrayNode
	record  uint64
	flat    []udx.Cell
	tables  []Table
	touched []udx.FieldID
}

type arrayNode struct {
	above, column, out udx.FieldID
	list, array        bool
	literal            bool
	kind               udx.Kind
	// levels are the lists above the field, outermost first, and the field.
	levels []*arrayNode

	occurrences []occurrence
	valued      bool
	cursor      int
	// columnSeen is the last record that gave this column a cell, and columnCell that cell.
	columnSeen uint64
	columnCell int
}

type occurrence struct {
	// entry counts the occurrences of the list above, up to the one that holds this.
	entry int
	cell  udx.Cell
}

func (a *arrayer) Flatten(b *udx.Batch) ([]Table, error) {
	a.flat, a.tables = a.flat[:0], a.tables[:0]
	start := 0
	for i := range b.Rows {
		row := &b.Rows[i]
		record := b.Cells[start:row.End]
		a.gather(record)
		for _, id := range a.touched {
			if n := &a.nodes[id]; n.valued && n.out != 0 {
				a.addArray(b, n)
			}
			if len(b.Data) > maxFlatBytes {
				return nil, &TooLargeError{*row}
			}
		}
		a.tables = append(a.tables, partOf(record))
		start, row.End = row.End, len(a.flat)
	}
	b.Cells, a.flat = a.flat, b.Cells
	return a.tables, nil
}

// gather adds the record's plain cells, and sorts the others by field.
func (a *arrayer) gather(record []udx.Cell) {
	for _, id := range a.touched {
		a.nodes[id].occurrences, a.nodes[id].valued = a.nodes[id].occurrences[:0], false
	}
	a.touched = a.touched[:0]
	a.record++
	for _, c := range record {
		n := &a.nodes[c.Field]
		if !n.array {
			if n.out != 0 && c.Flags&udx.Null == 0 {
				c.Field = n.out
				a.flat = append(a.flat, c)
			}
			continue
		}
		if len(n.occurrences) == 0 {
			a.touched = append(a.touched, c.Field)
		}
		n.valued = n.valued || c.Flags&udx.Null == 0
		n.occurrences = append(n.occurrences, occurrence{len(a.nodes[n.above].occurrences), c})
	}
}

func (a *arrayer) addArray(b *udx.Batch, n *arrayNode) {
	start := len(b.Data)
	column := &a.nodes[n.column]
	if column.columnSeen == a.record { // another field of the column came first
		earlier := a.flat[column.columnCell]
		b.Data = append(append(b.Data, b.Data[earlier.Start:earlier.End-1]...), ',')
	} else {
		b.Data = append(b.Data, '[')
		column.columnSeen, column.columnCell = a.record, len(a.flat)
		a.flat = append(a.flat, udx.Cell{})
	}
	for _, level := range n.levels {
		level.cursor = 0
	}
	b.Data = append(appendEntries(b.Data, n.levels, 0), ']')
	a.flat[column.columnCell] = udx.Cell{Field: n.out, Start: uint32(start), End: uint32(len(b.Data))}
}

// appendEntries appends what levels[0] has in one entry of the list above it.
func appendEntries(data []byte, levels []*arrayNode, entry int) []byte {
	n, start := levels[0], len(data)
	for n.cursor < len(n.occurrences) && n.occurrences[n.cursor].entry == entry {
		c := n.occurrences[n.cursor].cell
		if n.cursor++; len(data) > start {
			data = append(data, ',')
		}
		switch {
		case len(levels) > 1 && levels[1].list:
			data = append(appendEntries(append(data, '['), levels[1:], n.cursor), ']')
		case len(levels) > 1:
			data = appendEntries(data, levels[1:], n.cursor)
		case c.Flags&udx.Null != 0:
			data = append(data, "null"...)
		case n.literal && c.Flags&udx.Quoted == 0:
			data = append(data, data[c.Start:c.End]...)
		default:
			data = rowtext.AppendJSON(data, data[c.Start:c.End], n.kind)
		}
	}
	if len(data) == start && !n.list {
		return append(data, "null"...)
	}
	return data
}
