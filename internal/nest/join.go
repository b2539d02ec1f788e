package nest

import (
	"encoding/base64"
	"slices"

	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// NewJoiner returns a flattener that joins a column's repeats with a delimiter.
// Every occurrence of every field on the column's path holds at least one slot,
// so that the lists of sibling columns stay in line.
func NewJoiner(s *schema.Schema, route Route, delimiter string) Flattener {
	return &joiner{schema: s, route: route, delimiter: delimiter}
}

type joiner struct {
	schema    *schema.Schema
	route     Route
	delimiter string

	nodes  []node
	routed int
	record uint64 // counts records, so that no state needs clearing between them
	// repeated is whether the last record had repeats, and so the next likely has.
	repeated bool

	flat    []udx.Cell
	tables  []Table
	touched []udx.FieldID
	links   []link // by cell
}

// node is a field, and what the current record has shown of it.
type node struct {
	parent, column, out udx.FieldID
	binary              bool
	// columnSeen is the last record with an occurrence of any field of this
	// column, and lastSharer the last such field.
	columnSeen uint64
	lastSharer udx.FieldID

	seen       uint64
	nextSharer udx.FieldID
	count      int32 // occurrences
	parents    int32 // occurrences of the parent that hold one
	lastParent int32
	// gaps are the slots of ancestors' occurrences that hold none.
	gaps        int32
	first, last int32 // cells with values; -1 for none
}

// link places a value in its list.
type link struct{ slot, next int32 }

func (j *joiner) Flatten(b *udx.Batch) ([]Table, error) {
	j.learn()
	j.flat, j.tables = slices.Grow(j.flat[:0], len(b.Cells)), j.tables[:0]
	start := 0
	for i := range b.Rows {
		row := &b.Rows[i]
		record := b.Cells[start:row.End]
		if j.repeated || !j.copySimple(record) {
			j.place(record)
			if !j.join(b, record) {
				return nil, &TooLargeError{*row}
			}
		}
		j.tables = append(j.tables, partOf(record))
		start, row.End = row.End, len(j.flat)
	}
	b.Cells, j.flat = j.flat, b.Cells
	return j.tables, nil
}

func (j *joiner) learn() {
	view := j.schema.View()
	for _, f := range view.Fields[len(j.nodes):] {
		j.nodes = append(j.nodes, node{parent: f.Parent, column: f.Column, binary: f.Type.Kind == udx.Binary})
	}
	for _, id := range view.Valued[j.routed:] {
		j.nodes[id].out = j.route(j.nodes[id].column)
	}
	j.routed = len(view.Valued)
}

// copySimple flattens a record in which no column repeats, or reports that one does.
func (j *joiner) copySimple(record []udx.Cell) bool {
	j.record++
	nodes, stamp := j.nodes, j.record
	flat, n := j.flat[len(j.flat):len(j.flat)+len(record)], 0
	for _, c := range record {
		column := &nodes[nodes[c.Field].column]
		if column.columnSeen == stamp {
			return false
		}
		column.columnSeen = stamp
		if out := nodes[c.Field].out; out != 0 && c.Flags&udx.Null == 0 {
			flat[n] = c
			flat[n].Field = out
			n++
		}
	}
	j.flat = j.flat[:len(j.flat)+n]
	return true
}

// place gives each value its slot, and chains the values of each field.
func (j *joiner) place(record []udx.Cell) {
	j.record++
	j.touched, j.links = j.touched[:0], slices.Grow(j.links[:0], len(record))[:len(record)]
	nodes, links, stamp := j.nodes, j.links, j.record
	nodes[0].count = 1
	for i, c := range record {
		n := &nodes[c.Field]
		if n.seen != stamp {
			n.seen, n.nextSharer, n.count, n.parents, n.lastParent, n.first = stamp, 0, 0, 0, 0, -1
			j.touched = append(j.touched, c.Field)
		}
		parent := &nodes[n.parent]
		if n.lastParent != parent.count {
			n.lastParent = parent.count
			n.parents++
		}
		n.gaps = parent.gaps + parent.count - n.parents
		if c.Flags&udx.Null == 0 {
			links[i] = link{slot: n.count + n.gaps, next: -1}
			if n.first < 0 {
				n.first = int32(i)
			} else {
				links[n.last].next = int32(i)
			}
			n.last = int32(i)
		}
		n.count++
	}
	j.repeated = len(j.touched) < len(record)
}

// join adds the placed record's cells, unless they are too large.
func (j *joiner) join(b *udx.Batch, record []udx.Cell) bool {
	nodes, heads := j.nodes, j.touched[:0]
	for _, id := range j.touched { // parents come first
		n := &nodes[id]
		parent := &nodes[n.parent]
		n.gaps = parent.gaps + parent.count - n.parents
		if n.first < 0 || n.out == 0 {
			continue
		}
		column := &nodes[n.column]
		if column.columnSeen == j.record {
			nodes[column.lastSharer].nextSharer = id
		} else {
			heads = append(heads, id)
		}
		column.columnSeen, column.lastSharer = j.record, id
	}
	for _, id := range heads {
		n := &nodes[id]
		if n.count+n.gaps == 1 && n.nextSharer == 0 {
			j.flat = append(j.flat, record[n.first])
			j.flat[len(j.flat)-1].Field = n.out
			continue
		}
		start := len(b.Data)
		for b.Data = j.appendList(b.Data, n, record); n.nextSharer != 0; {
			n = &nodes[n.nextSharer]
			b.Data = j.appendList(append(b.Data, j.delimiter...), n, record)
		}
		if len(b.Data) > maxFlatBytes {
			return false
		}
		j.flat = append(j.flat, udx.Cell{Field: n.out, Flags: udx.Joined, Start: uint32(start), End: uint32(len(b.Data))})
	}
	return true
}

// short values are moved as one block, which is cheaper than a call to copy.
const short = 16

func (j *joiner) appendList(data []byte, n *node, record []udx.Cell) []byte {
	slot := int32(0)
	for i := n.first; i >= 0; i = j.links[i].next {
		for ; slot < j.links[i].slot; slot++ {
			data = j.appendDelimiter(data)
		}
		c, end := record[i], len(data)
		switch size := int(c.End - c.Start); {
		case n.binary:
			data = base64.StdEncoding.AppendEncode(data, data[c.Start:c.End])
		case size <= short && end+short <= cap(data):
			*(*[short]byte)(data[end : end+short]) = *(*[short]byte)(data[c.Start : c.Start+short])
			data = data[:end+size]
		default:
			data = append(data, data[c.Start:c.End]...)
		}
	}
	for ; slot < n.count+n.gaps-1; slot++ {
		data = j.appendDelimiter(data)
	}
	return data
}

func (j *joiner) appendDelimiter(data []byte) []byte {
	if len(j.delimiter) == 1 {
		return append(data, j.delimiter[0])
	}
	return append(data, j.delimiter...)
}
