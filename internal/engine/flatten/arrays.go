package flatten

import (
	"slices"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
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
	a := &arrayer{nodes: []*arrayNode{{}}}
	arrays := lists.Arrays(view.Fields)
	for i, f := range view.Fields[1:] {
		id := udx.FieldID(i + 1)
		n := &arrayNode{
			above:   a.nodes[lists.Above(view.Fields, id)],
			list:    lists[id],
			array:   arrays[f.Column],
			literal: f.Literal,
		}
		if f.Read == nil {
			n.kind = f.Type.Kind
		}
		a.nodes = append(a.nodes, n)
		n.column, n.levels = a.nodes[f.Column], append(slices.Clone(n.above.levels), n)
	}
	for _, id := range view.Valued {
		a.nodes[id].out = route(view.Fields[id].Column)
	}
	return a
}

type arrayer struct {
	nodes   []*arrayNode
	record  uint64
	flat    []udx.Cell
	tables  []Table
	touched []*arrayNode
	escapes bytescan.Marks // of the batch's own values
	padding int            // bytes written for the batch that stand for no occurrence
}

type arrayNode struct {
	above, column *arrayNode
	out           udx.FieldID
	list, array   bool
	literal       bool
	kind          udx.Kind
	// levels are the lists above the field, outermost first, and the field.
	levels []*arrayNode

	occurrences []occurrence
	flags       udx.Flags // that they all have
	cursor      int
	// columnSeen is the last record that gave this column a cell, and columnCell that cell.
	columnSeen uint64
	columnCell int
}

type occurrence struct {
	// entry counts the occurrences of the list above, up to the one that holds this.
	entry      uint32
	flags      udx.Flags
	start, end uint32
}

func (a *arrayer) Flatten(b *udx.Batch) ([]Table, error) {
	a.flat, a.tables, a.padding = a.flat[:0], a.tables[:0], 0
	a.escapes = rowtext.MarkJSONEscapes(a.escapes, b.Data)
	start := 0
	for i := range b.Rows {
		row := &b.Rows[i]
		record := b.Cells[start:row.End]
		a.gather(record)
		for _, n := range a.touched {
			if n.flags&udx.Null == 0 && n.out != 0 {
				a.addArray(b, n)
			}
			if len(b.Data) > maxFlatBytes || a.padding > maxPadding {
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
	for _, n := range a.touched {
		n.occurrences = n.occurrences[:0]
	}
	a.touched = a.touched[:0]
	a.record++
	for _, c := range record {
		n := a.nodes[c.Field]
		if !n.array {
			c.Field = n.out
			if c.Field != 0 && c.Flags&udx.Null == 0 {
				a.flat = append(a.flat, c)
			}
			continue
		}
		if len(n.occurrences) == 0 {
			a.touched, n.flags = append(a.touched, n), udx.Null
		}
		n.flags &= c.Flags
		n.occurrences = append(n.occurrences, occurrence{uint32(len(n.above.occurrences)), c.Flags, c.Start, c.End})
	}
}

func (a *arrayer) addArray(b *udx.Batch, n *arrayNode) {
	start := len(b.Data)
	column := n.column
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
	b.Data = append(a.appendEntries(b.Data, n.levels, 0), ']')
	a.flat[column.columnCell] = udx.Cell{Field: n.out, Start: uint32(start), End: uint32(len(b.Data))}
}

// appendEntries appends what levels[0] has in one entry of the list above it.
func (a *arrayer) appendEntries(data []byte, levels []*arrayNode, entry uint32) []byte {
	n, start := levels[0], len(data)
	first := n.cursor
	if entry == 0 { // the record holds them all
		n.cursor = len(n.occurrences)
	}
	for n.cursor < len(n.occurrences) && n.occurrences[n.cursor].entry == entry {
		n.cursor++
	}
	switch {
	case len(levels) == 1:
		for _, o := range n.occurrences[first:n.cursor] {
			data = append(n.appendValue(data, o), ',')
		}
	case levels[1].list:
		for i := first; i < n.cursor; i++ {
			data = append(a.appendEntries(append(data, '['), levels[1:], uint32(i+1)), ']', ',')
			if data[len(data)-3] == '[' {
				a.padding += len("[],")
			}
		}
	default:
		data = a.appendLeaves(data, levels[1], first, n.cursor)
	}
	return data[:max(len(data)-1, start)]
}

// appendLeaves appends a field's value, or null, for each entry after first up to last.
func (a *arrayer) appendLeaves(data []byte, n *arrayNode, first, last int) []byte {
	next, quoted := uint32(first)+1, n.kind == udx.Unknown || n.kind == udx.Text
	for _, o := range n.occurrences[n.cursor:] {
		if int(o.entry) > last {
			break
		}
		for ; next < o.entry; next++ {
			data, a.padding = append(data, "null,"...), a.padding+len("null,")
		}
		n.cursor, next = n.cursor+1, next+1
		at, size := uint32(len(data)), o.end-o.start
		if !quoted || n.literal && o.flags&udx.Quoted == 0 || o.flags&udx.Null != 0 || size > block.Size-3 ||
			cap(data)-len(data) <= block.Size ||
			a.escapes.Near(int(o.start), int(size)) {
			data = append(n.appendValue(data, o), ',')
			continue
		}
		data = data[:cap(data)]
		room := block.At(data, at+1)
		block.Move(room, block.At(data, o.start)) // the value ends before the room starts
		data[at], room[size], room[size+1] = '"', '"', ','
		data = data[:at+size+3]
	}
	for ; int(next) <= last; next++ {
		data, a.padding = append(data, "null,"...), a.padding+len("null,")
	}
	return data
}

// appendValue appends a value, which lies in data.
func (n *arrayNode) appendValue(data []byte, o occurrence) []byte {
	switch {
	case o.flags&udx.Null != 0:
		return append(data, "null"...)
	case n.literal && o.flags&udx.Quoted == 0:
		return append(data, data[o.start:o.end]...)
	}
	return rowtext.AppendJSON(data, data[o.start:o.end], n.kind)
}
