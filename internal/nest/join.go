package nest

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/block"
	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// NewJoiner returns a flattener that joins a column's repeats with a delimiter.
// Every occurrence of every field on the column's path holds at least one slot,
// so that the lists of sibling columns stay in line.
func NewJoiner(s *schema.Schema, route Route, delimiter string) Flattener {
	j := &joiner{schema: s, route: route, delimiter: delimiter}
	copy(j.delimiters[:], strings.Repeat(delimiter, quickSlots))
	return j
}

// quickSlots is how many one-byte delimiters are written at once.
const quickSlots = 8

// joiner copies a field's cells straight through until it has seen the field, or
// one above it, repeat. From then on it counts the field's slots.
type joiner struct {
	schema     *schema.Schema
	route      Route
	delimiter  string
	delimiters [quickSlots]byte

	nodes  []node
	lists  []list // by field, like nodes
	lanes  []lane // likewise
	routed int
	record uint32 // counts records, so that no state needs clearing between them

	flat    []udx.Cell
	tables  []Table
	touched []udx.FieldID // the listed fields of the record
	padding int           // empty slots written for the record

	// The current grid has so many entries, and so many columns, each with the index of its first cell.
	grid             []entry
	entries, columns int
	firsts           [gridLanes]int
}

type node struct {
	seen   uint32 // the last record with an occurrence
	out    udx.FieldID
	listed bool
}

// list is what the current record has shown of a listed field. Any other field
// counts as occurring once.
type list struct {
	parent, column udx.FieldID
	binary, shared bool
	// quickSlots is zero where values cannot be moved as blocks.
	quickSlots int

	count      int // occurrences
	parents    int // occurrences of the parent that hold one
	lastParent int
	// gaps are the slots of ancestors' occurrences that hold none.
	gaps int
	// The first value is in flat[cell] and has slot lead. The others are in tail,
	// which reaches up to slot filled.
	cell, lead, filled int
	tail               []byte
	// columnSeen is the last record that joined a field of this column, into flat[columnCell].
	columnSeen uint32
	columnCell int
}

func (j *joiner) Flatten(b *udx.Batch) ([]Table, error) {
	j.learn(len(b.Rows))
	j.flat, j.tables = slices.Grow(j.flat[:0], len(b.Cells)), j.tables[:0]
	// Records are much alike, so after one that fits no grid the others are not tried.
	start, regular := 0, true
	for i := range b.Rows {
		row := &b.Rows[i]
		record := b.Cells[start:row.End]
		if regular = regular && j.joinRegular(b, record); !regular && !j.joinAny(b, record) {
			return nil, &TooLargeError{*row}
		}
		j.tables = append(j.tables, partOf(record))
		start, row.End = row.End, len(j.flat)
	}
	b.Cells, j.flat = j.flat, b.Cells
	return j.tables, nil
}

// joinAny flattens a record of any shape, unless its lists are too large.
func (j *joiner) joinAny(b *udx.Batch, record []udx.Cell) bool {
	for !j.place(b.Data, record) {
		j.listRepeats(record)
	}
	return len(j.touched) == 0 || j.join(b, len(record))
}

func (j *joiner) learn(records int) {
	if j.record > 1<<31-uint32(records) {
		j.record, j.routed, j.nodes, j.lists = 0, 0, nil, nil // before the count wraps
	}
	view, known := j.schema.View(), len(j.nodes)
	for i, f := range view.Fields[known:] {
		j.nodes = append(j.nodes, node{})
		j.lists = append(j.lists, list{parent: f.Parent, column: f.Column, binary: f.Type.Kind == udx.Binary, count: 1})
		id := known + i
		if len(j.delimiter) == 1 && !j.lists[id].binary {
			j.lists[id].quickSlots = quickSlots
		}
		if int(f.Column) != id {
			j.lists[id].shared, j.lists[f.Column].shared = true, true
		}
	}
	if len(j.nodes) > known {
		j.spreadListed()
	}
	for _, id := range view.Valued[j.routed:] {
		j.nodes[id].out = j.route(j.lists[id].column)
	}
	if len(j.nodes) > known || len(view.Valued) > j.routed {
		j.giveLanes()
	}
	j.routed = len(view.Valued)
}

func (j *joiner) listRepeats(record []udx.Cell) {
	j.record++
	for _, c := range record {
		n := &j.nodes[c.Field]
		n.listed, n.seen = n.listed || n.seen == j.record, j.record
	}
	j.spreadListed()
	j.giveLanes()
}

func (j *joiner) spreadListed() {
	for id := range j.nodes { // parents come first
		l := &j.lists[id]
		j.nodes[id].listed = j.nodes[id].listed || l.shared || j.nodes[l.parent].listed
	}
}

// place adds a cell for each field's first value, and keeps the later ones. It
// fails if a field repeats that is not yet listed.
func (j *joiner) place(data []byte, record []udx.Cell) bool {
	j.record++
	j.touched, j.padding = slices.Grow(j.touched[:0], len(j.nodes)), 0
	first := len(j.flat)
	for len(record) > 0 {
		if record = j.placePlain(record); len(record) == 0 {
			break
		}
		if !j.nodes[record[0].Field].listed {
			j.flat = j.flat[:first]
			return false
		}
		var slots int
		if record, slots = j.placeListed(data[:cap(data)], record); slots > 0 {
			c, l := record[0], &j.lists[record[0].Field]
			l.tail = slices.Grow(l.appendValue(j.pad(l.tail, slots), data[c.Start:c.End]), 2*block.Size)
			record = record[1:]
		}
	}
	return true
}

// placePlain places cells until one is listed or repeats, and returns the rest.
func (j *joiner) placePlain(cells []udx.Cell) []udx.Cell {
	used, placed := routePlain(j.flat[len(j.flat):][:len(cells)], cells, j.nodes, j.record)
	j.flat = j.flat[:len(j.flat)+placed]
	return cells[used:]
}

// routePlain, like the other inner loops here, makes no call and is not inlined
// among any, which keeps it in registers.
//
//go:noinline
func routePlain(flat, cells []udx.Cell, nodes []node, record uint32) (used, placed int) {
	flat = flat[:len(cells)]
	for i, c := range cells {
		n := &nodes[c.Field]
		if n.listed || n.seen == record {
			return i, placed
		}
		if c.Field, n.seen = n.out, record; c.Field != 0 && c.Flags&udx.Null == 0 {
			flat[placed] = c
			placed++
		}
	}
	return len(cells), placed
}

// placeListed places cells until one is not listed, and returns the rest. It also
// stops at a value that it cannot move as a block, and then returns how many slots
// on from its field's last that value lies.
func (j *joiner) placeListed(data []byte, cells []udx.Cell) (rest []udx.Cell, slots int) {
	for i := range cells {
		c := &cells[i]
		n, l := &j.nodes[c.Field], &j.lists[c.Field]
		if !n.listed {
			return cells[i:], 0
		}
		if n.seen != j.record {
			n.seen, l.count, l.parents, l.lastParent, l.filled = j.record, 0, 0, 0, 0
			j.touched = j.touched[:len(j.touched)+1]
			j.touched[len(j.touched)-1] = c.Field
		}
		parent := &j.lists[l.parent]
		if l.lastParent != parent.count {
			l.lastParent = parent.count
			l.parents++
		}
		l.gaps = parent.gaps + parent.count - l.parents
		if l.count++; c.Flags&udx.Null != 0 || n.out == 0 {
			continue
		}
		filled := l.filled
		if l.filled = l.count + l.gaps; filled == 0 {
			l.cell, l.lead, l.tail = len(j.flat), l.filled-1, l.tail[:0]
			j.flat = j.flat[:l.cell+1]
			j.flat[l.cell] = udx.Cell{Field: n.out, Flags: c.Flags, Start: c.Start, End: c.End}
			continue
		}
		slots, start, size, end := l.filled-filled, int(c.Start), int(c.End-c.Start), len(l.tail)
		if slots > l.quickSlots || size > block.Size || end+2*block.Size > cap(l.tail) || start+block.Size > len(data) {
			return cells[i:], slots
		}
		room := (*[2 * block.Size]byte)(l.tail[end : end+2*block.Size])
		*(*[quickSlots]byte)(room[:]) = j.delimiters
		block.Move((*block.Block)(room[slots&(block.Size-1):]), (*block.Block)(data[start:start+block.Size]))
		l.tail = l.tail[:end+slots+size]
	}
	return nil, 0
}

func (l *list) appendValue(dst, v []byte) []byte {
	if l.binary {
		return base64.StdEncoding.AppendEncode(dst, v)
	}
	return append(dst, v...)
}

func (j *joiner) pad(dst []byte, slots int) []byte {
	if j.padding += slots * len(j.delimiter); j.padding > maxFlatBytes {
		return dst
	}
	for range slots {
		dst = append(dst, j.delimiter...)
	}
	return dst
}

// join turns the cells of the fields that have several slots into lists, unless
// they are too large.
func (j *joiner) join(b *udx.Batch, cells int) bool {
	merged := false
	for _, id := range j.touched { // parents come first
		l := &j.lists[id]
		parent := &j.lists[l.parent]
		l.gaps = parent.gaps + parent.count - l.parents
		if l.filled == 0 {
			continue
		}
		column, start, into := &j.lists[l.column], len(b.Data), l.cell
		if column.columnSeen == j.record {
			// Another field of this column came first, so this one follows it.
			into, merged = column.columnCell, true
			b.Data = j.pad(append(b.Data, b.Value(j.flat[into])...), 1)
		} else if column.columnSeen, column.columnCell = j.record, l.cell; l.count+l.gaps == 1 {
			continue
		}
		b.Data = l.appendValue(j.pad(b.Data, l.lead), b.Value(j.flat[l.cell]))
		b.Data = j.pad(append(b.Data, l.tail...), l.count+l.gaps-l.filled)
		if len(b.Data) > maxFlatBytes || j.padding > maxFlatBytes {
			return false
		}
		j.flat[l.cell].Field = 0
		j.flat[into] = udx.Cell{Field: j.nodes[id].out, Flags: udx.Joined, Start: uint32(start), End: uint32(len(b.Data))}
	}
	if merged {
		first := max(len(j.flat)-cells, 0)
		j.flat = j.flat[:first+len(slices.DeleteFunc(j.flat[first:], func(c udx.Cell) bool { return c.Field == 0 }))]
	}
	return true
}
