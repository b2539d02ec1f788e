package nest

import (
	"encoding/base64"
	"math"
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
// one above it, repeat. From then on the field is listed, and its slots are counted.
type joiner struct {
	schema     *schema.Schema
	route      Route
	delimiter  string
	delimiters [quickSlots]byte

	nodes  []node
	lists  []*list // by field, like nodes
	routed int
	record uint32 // counts records, so that nodes need no clearing between them

	flat    []udx.Cell
	tables  []Table
	touched []*list // the listed fields of the record, parents first
	padding int     // bytes of empty slots written for the record
}

// node is all that a field needs until it is listed.
type node struct {
	seen uint32 // the last record with an occurrence, or listed
	out  udx.FieldID
}

const listed = math.MaxUint32

// list is what the current record has shown of a listed field.
type list struct {
	parent, column *list
	out            udx.FieldID
	listed         bool
	binary, shared bool
	// quickSlots is zero where values cannot be moved as blocks.
	quickSlots uint32

	// The latest occurrence has a slot, which is its parent's plus the extra
	// occurrences so far: those that were not the first in their parent. A field
	// that is not listed always has slot one.
	slot, parentSlot, extra uint32
	// text[:end] has the slots up to filled, each after a delimiter.
	text        []byte
	end, filled uint32
	// The first value is also in flat[cell].
	cell int
	// columnSeen is the last record that joined a field of this column, into flat[columnCell].
	columnSeen uint32
	columnCell int
}

func (j *joiner) Flatten(b *udx.Batch) ([]Table, error) {
	j.learn(len(b.Rows))
	j.flat, j.tables = slices.Grow(j.flat[:0], len(b.Cells)+1), slices.Grow(j.tables[:0], len(b.Rows))[:len(b.Rows)]
	start := 0
	for i := range b.Rows {
		row := &b.Rows[i]
		record, first := b.Cells[start:row.End], len(j.flat)
		j.tables[i] = partOf(record)
		j.record++
		if used := j.placePlain(record); used < len(record) && !j.joinRest(b, record, used, first) {
			return nil, &TooLargeError{*row}
		}
		start, row.End = row.End, len(j.flat)
	}
	b.Cells, j.flat = j.flat, b.Cells
	return j.tables, nil
}

func (j *joiner) learn(records int) {
	if j.record > 1<<31-uint32(records) {
		j.record, j.routed, j.nodes, j.lists = 0, 0, nil, nil // before the count wraps
	}
	view, known := j.schema.View(), len(j.nodes)
	for _, f := range view.Fields[known:] {
		l := &list{slot: 1, binary: f.Type.Kind == udx.Binary}
		j.nodes, j.lists = append(j.nodes, node{}), append(j.lists, l)
		l.parent, l.column = j.lists[f.Parent], j.lists[f.Column]
		if len(j.delimiter) == 1 && !l.binary {
			l.quickSlots = quickSlots
		}
		if l.column != l {
			l.shared, l.column.shared = true, true
		}
	}
	if len(j.nodes) > known {
		j.spreadListed()
	}
	for _, id := range view.Valued[j.routed:] {
		out := j.route(view.Fields[id].Column)
		j.nodes[id].out, j.lists[id].out = out, out
	}
	j.routed = len(view.Valued)
}

func (j *joiner) listRepeats(record []udx.Cell) {
	j.record++
	for _, c := range record {
		n, l := &j.nodes[c.Field], j.lists[c.Field]
		l.listed, n.seen = l.listed || n.seen == j.record, j.record
	}
	j.record++
	j.spreadListed()
}

func (j *joiner) spreadListed() {
	for id, l := range j.lists { // parents come first
		if l.listed = l.listed || l.shared || l.parent.listed; l.listed {
			j.nodes[id].seen = listed
		}
	}
}

// placePlain places cells until one is listed or repeats, and says how many. Like
// placeListed it makes no call and is not inlined among any, to stay in registers.
//
//go:noinline
func (j *joiner) placePlain(cells []udx.Cell) (used int) {
	flat, nodes, record := block.After(j.flat, len(cells)), j.nodes, j.record
	used = len(cells)
	for i, c := range cells {
		n := &nodes[c.Field]
		if n.seen >= record {
			used = i
			break
		}
		if c.Field, n.seen = n.out, record; c.Field != 0 && c.Flags&udx.Null == 0 {
			flat = flat.Put(c)
		}
	}
	j.flat = flat.Extend(j.flat)
	return used
}

// joinRest finishes a record, whose row starts at flat[first], unless its lists
// are too large.
func (j *joiner) joinRest(b *udx.Batch, record []udx.Cell, used, first int) bool {
	j.touched, j.padding = slices.Grow(j.touched[:0], len(j.nodes)), 0
	for used < len(record) {
		if !j.lists[record[used].Field].listed {
			for _, l := range j.touched {
				l.reset()
			}
			j.listRepeats(record)
			j.flat, j.touched, j.padding, used = j.flat[:first], j.touched[:0], 0, 0
		}
		more, slots := j.placeListed(b.Data[:cap(b.Data)], record[used:])
		if used += more; slots > 0 {
			j.addValue(j.lists[record[used].Field], b.Value(record[used]), slots)
			used++
		}
		used += j.placePlain(record[used:])
	}
	return j.join(b, first)
}

func (l *list) reset() { l.parentSlot, l.extra, l.end, l.filled = 0, 0, 0, 0 }

// placeListed places cells until one is not listed, and says how many. It also
// stops at a value that it cannot move as a block, and then returns how many slots
// on from its field's last that value lies.
//
//go:noinline
func (j *joiner) placeListed(data []byte, cells []udx.Cell) (used int, slots uint32) {
	for i, c := range cells {
		l := j.lists[c.Field]
		if !l.listed {
			return i, 0
		}
		slot := l.parent.slot
		if l.parentSlot == slot {
			l.extra++
		} else if l.parentSlot == 0 {
			j.touched = j.touched[:len(j.touched)+1]
			j.touched[len(j.touched)-1] = l
		}
		l.parentSlot = slot
		slot += l.extra
		if l.slot = slot; c.Flags&udx.Null != 0 || l.out == 0 {
			continue
		}
		if l.filled == 0 {
			l.cell, j.flat = len(j.flat), j.flat[:len(j.flat)+1]
			j.flat[l.cell] = udx.Cell{Field: l.out, Flags: c.Flags, Start: c.Start, End: c.End}
		}
		slots, size := slot-l.filled, c.End-c.Start
		l.filled = slot
		if slots > l.quickSlots || size > block.Size || uint(l.end)+2*block.Size > uint(len(l.text)) || uint(c.Start)+block.Size > uint(len(data)) {
			return i, slots
		}
		*(*[quickSlots]byte)(block.At(l.text, l.end)[:]) = j.delimiters
		block.Move(block.At(l.text, l.end+slots), block.At(data, c.Start))
		l.end += slots + size
	}
	return len(cells), 0
}

func (j *joiner) addValue(l *list, v []byte, slots uint32) {
	text := j.pad(l.text[:l.end], slots)
	if l.binary {
		text = base64.StdEncoding.AppendEncode(text, v)
	} else {
		text = append(text, v...)
	}
	text = slices.Grow(text, 2*block.Size)
	l.text, l.end = text[:cap(text)], uint32(len(text))
}

func (j *joiner) pad(dst []byte, slots uint32) []byte {
	if j.padding += int(slots) * len(j.delimiter); j.padding > maxFlatBytes {
		return dst
	}
	for range slots {
		dst = append(dst, j.delimiter...)
	}
	return dst
}

// join turns the cells of the fields that have several slots into lists.
func (j *joiner) join(b *udx.Batch, first int) (fits bool) {
	merged := false
	for _, l := range j.touched {
		l.slot = l.parent.slot + l.extra
		text, filled := l.text[:l.end], l.filled
		if l.reset(); filled == 0 {
			continue
		}
		start, into := len(b.Data), l.cell
		if column := l.column; column.columnSeen == j.record {
			// Another field of this column came first, so this one follows it.
			into, merged, j.flat[l.cell].Field = column.columnCell, true, 0
			b.Data = append(b.Data, b.Value(j.flat[into])...)
		} else if column.columnSeen, column.columnCell = j.record, l.cell; l.slot == 1 {
			continue
		} else {
			text = text[min(len(j.delimiter), len(text)):]
		}
		if b.Data = append(b.Data, text...); l.slot > filled {
			b.Data = j.pad(b.Data, l.slot-filled)
		}
		if len(b.Data) > maxFlatBytes {
			return false
		}
		j.flat[into] = udx.Cell{Field: l.out, Flags: udx.Joined, Start: uint32(start), End: uint32(len(b.Data))}
	}
	if merged {
		j.flat = j.flat[:first+len(slices.DeleteFunc(j.flat[first:], func(c udx.Cell) bool { return c.Field == 0 }))]
	}
	return j.padding <= maxFlatBytes
}
