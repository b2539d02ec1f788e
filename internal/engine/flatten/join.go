package flatten

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// NewJoiner returns a flattener that joins a column's repeats with a delimiter.
// Every occurrence of every field on the column's path holds at least one slot,
// so that the lists of sibling columns stay in line. In a list of several slots, a
// value that holds the delimiter or a quote is quoted as in CSV.
func NewJoiner(s *schema.Schema, route Route, delimiter string) Flattener {
	j := &joiner{schema: s, route: route, delimiter: delimiter}
	if len(delimiter) == 1 {
		j.delimiters = uint64(delimiter[0]) * 0x0101010101010101
	}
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
	delimiters uint64 // quickSlots of them

	nodes  []node
	lists  []*list // by field, like nodes
	routed int
	record uint32 // counts records, so that nodes need no clearing between them

	flat    []udx.Cell
	tables  []Table
	ends    []int // of the batch's rows, among flat
	padding int   // bytes of empty slots written for the batch
	// marks is how many delimiters and quotes the batch's lists should have. careful is
	// set if they had more, so that each value is looked at.
	marks   int
	careful bool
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
	// quotes is set once a value has needed them, and noted once the schema knows of the list.
	quotes, noted bool
	id            udx.FieldID
	// unwanted is udx.Null while the field has no column.
	unwanted udx.Flags

	// The latest occurrence has a slot, which is its parent's plus the extra
	// occurrences so far: those that were not the first in their parent. A field
	// that is not listed always has slot one.
	slot, parentSlot, extra uint32
	// text[:end] has the slots up to filled, each after a delimiter. While end is below
	// room, a short value and its delimiters can be moved there as blocks.
	text              []byte
	end, room, filled uint32
	// marks counts the delimiters and quotes within the values in text.
	marks uint32
	// columnSeen is the last record that gave this column a cell, flat[columnCell].
	columnSeen uint32
	columnCell int
}

func (j *joiner) Flatten(b *udx.Batch) ([]Table, error) {
	j.learn(2 * len(b.Rows))
	size := len(b.Data)
	err := j.joinRows(b)
	// Short values are moved unseen. One count over all the lists shows whether any of
	// them needed quotes, which takes far less time than a look at each.
	if err == nil && len(j.delimiter) == 1 && j.countMarks(b.Data[size:]) != j.marks {
		for _, l := range j.lists {
			l.room = 0
		}
		b.Data, j.careful = b.Data[:size], true
		err = j.joinRows(b)
		j.careful = false
	}
	if err != nil {
		return nil, err
	}
	for i, end := range j.ends {
		b.Rows[i].End = end
	}
	b.Cells, j.flat = j.flat, b.Cells
	return j.tables, nil
}

func (j *joiner) joinRows(b *udx.Batch) error {
	j.flat = slices.Grow(j.flat[:0], len(b.Cells)+1)
	j.tables = slices.Grow(j.tables[:0], len(b.Rows))[:len(b.Rows)]
	j.ends = slices.Grow(j.ends[:0], len(b.Rows))[:len(b.Rows)]
	j.padding, j.marks = 0, 0
	start := 0
	for i := range b.Rows {
		row := &b.Rows[i]
		record, first := b.Cells[start:row.End], len(j.flat)
		j.tables[i] = partOf(record)
		j.record++
		used := placePlain(j, record)
		if used < len(record) && !j.joinRest(b, record, used, first) {
			return &TooLargeError{*row}
		}
		start, j.ends[i] = row.End, len(j.flat)
	}
	return nil
}

func (j *joiner) learn(records int) {
	if j.record > 1<<31-uint32(records) {
		j.record, j.routed, j.nodes, j.lists = 0, 0, nil, nil // before the count wraps
	}
	view, known := j.schema.View(), len(j.nodes)
	for _, f := range view.Fields[known:] {
		l := &list{id: udx.FieldID(len(j.lists)), slot: 1, unwanted: udx.Null, binary: f.Type.Kind == udx.Binary}
		j.nodes, j.lists = append(j.nodes, node{}), append(j.lists, l)
		l.parent, l.column = j.lists[f.Parent], j.lists[f.Column]
		if l.column != l {
			l.shared, l.column.shared = true, true
		}
	}
	if len(j.nodes) > known {
		j.spreadListed()
	}
	for _, id := range view.Valued[j.routed:] {
		if out := j.route(view.Fields[id].Column); out != 0 {
			j.nodes[id].out, j.lists[id].out, j.lists[id].unwanted = out, out, 0
		}
	}
	j.routed = len(view.Valued)
}

func (j *joiner) listRepeats(record []udx.Cell) {
	j.record++
	for _, c := range record {
		n, l := &j.nodes[c.Field], j.lists[c.Field]
		l.listed, n.seen = l.listed || n.seen == j.record, j.record
		l.reset()
	}
	j.record++
	j.spreadListed()
}

func (j *joiner) spreadListed() {
	for id, l := range j.lists { // parents come first
		l.listed = l.listed || l.shared || l.parent.listed
		if l.listed {
			j.nodes[id].seen = listed
		}
	}
}

// joinRest finishes a record, whose row starts at flat[first], unless its lists
// are too large.
func (j *joiner) joinRest(b *udx.Batch, record []udx.Cell, used, first int) bool {
	b.Data = slices.Grow(b.Data, block.Size)
	for ; used < len(record); used += placePlain(j, record[used:]) {
		if !j.lists[record[used].Field].listed {
			j.listRepeats(record)
			j.flat, used = j.flat[:first], 0
		}
		more, slots := placeListed(j, b.Data, record[used:])
		used += more
		if slots > 0 {
			j.addValue(j.lists[record[used].Field], b.Value(record[used]), slots)
			used++
		}
	}
	return j.join(b, first)
}

func (j *joiner) addValue(l *list, v []byte, slots uint32) {
	text := j.pad(l.text[:l.end], slots)
	start := len(text)
	if l.binary {
		v = base64.StdEncoding.AppendEncode(nil, v)
	}
	text = j.appendSlot(text, v)
	if len(text)-start > len(v) {
		l.quotes, l.room = true, 0
		l.marks += uint32(j.countMarks(text[start:]))
	}
	l.text, l.end = slices.Grow(text, 2*shortList), uint32(len(text))
	if len(j.delimiter) == 1 && !l.binary && !l.quotes && !j.careful {
		l.room = uint32(cap(l.text) - quickSlots - block.Size)
	}
}

// appendSlot appends a value, in quotes if the list could not be split again otherwise.
func (j *joiner) appendSlot(dst, v []byte) []byte {
	if j.delimiter == "" || j.countMarks(v) == 0 {
		return append(dst, v...)
	}
	dst = append(dst, '"')
	dst = append(dst, bytes.ReplaceAll(v, []byte(`"`), []byte(`""`))...)
	return append(dst, '"')
}

// countMarks counts the delimiters and quotes in a text.
func (j *joiner) countMarks(text []byte) int {
	marks := bytes.Count(text, []byte(`"`))
	if j.delimiter != `"` {
		marks += bytes.Count(text, []byte(j.delimiter))
	}
	return marks
}

func (j *joiner) note(l *list) {
	if !l.noted {
		l.noted = true
		j.schema.NoteJoined(l.column.id)
	}
}

func (j *joiner) pad(dst []byte, slots uint32) []byte {
	j.padding += int(slots) * len(j.delimiter)
	if j.padding > maxPadding {
		return dst
	}
	for range slots {
		dst = append(dst, j.delimiter...)
	}
	return dst
}

// join gives each listed field in the row from flat[first] on its value, if it has one.
func (j *joiner) join(b *udx.Batch, first int) (fits bool) {
	row, data, out := j.flat[first:], b.Data, block.After(j.flat[:first], len(j.flat)-first)
	for _, c := range row { // parents come first
		if c.Flags&opening == 0 {
			out = out.Put(c)
			continue
		}
		l := j.lists[c.Field]
		end, filled, marks := l.end, l.filled, l.marks
		l.slot = l.parent.slot + l.extra
		l.reset()
		if filled == 0 {
			continue
		}
		c.Field, c.Flags = l.out, c.Flags&^opening
		start, column := uint32(len(data)), l.column
		follows := l.shared && column.columnSeen == j.record
		if l.shared && !follows {
			column.columnSeen, column.columnCell = j.record, len(out.Extend(j.flat))
		}
		switch {
		case follows:
			// Another field of this column came first, so this one follows it.
			earlier := &j.flat[column.columnCell]
			if before := data[earlier.Start:earlier.End]; earlier.Flags&udx.Joined != 0 {
				data = append(data, before...)
			} else {
				data = j.appendSlot(data, before)
			}
			j.marks += j.countMarks(data[start:]) + int(l.slot+marks)
			data = j.pad(append(data, l.text[:end]...), l.slot-filled)
			j.note(l)
			earlier.Flags, earlier.Start, earlier.End = udx.Joined, start, uint32(len(data))
		case l.slot == 1:
			out = out.Put(c)
		default:
			// A copy of a fixed size is quicker than one that branches on the size.
			if end <= shortList && l.slot-filled <= quickSlots && l.room > shortList && cap(data)-len(data) >= 2*shortList {
				room := (*[2 * shortList]byte)(data[start : start+2*shortList])
				text := (*[shortList]byte)(l.text[1 : 1+shortList])
				block.Move((*block.Block)(room[:]), (*block.Block)(text[:]))
				block.Move((*block.Block)(room[block.Size:]), (*block.Block)(text[block.Size:]))
				binary.LittleEndian.PutUint64(room[(end-1)%shortList:], j.delimiters)
				data = data[:start+end-1+l.slot-filled]
			} else {
				data = j.pad(append(data, l.text[min(uint32(len(j.delimiter)), end):end]...), l.slot-filled)
			}
			j.marks += int(l.slot - 1 + marks)
			j.note(l)
			out = out.Put(udx.Cell{Field: l.out, Flags: udx.Joined, Start: start, End: uint32(len(data))})
		}
		if len(data) > maxFlatBytes {
			return false
		}
	}
	b.Data, j.flat = data, out.Extend(j.flat)
	return j.padding <= maxPadding
}

const shortList = 2 * block.Size

func (l *list) reset() { l.parentSlot, l.extra, l.end, l.filled, l.marks = 0, 0, 0, 0, 0 }
