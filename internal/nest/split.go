package nest

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/block"
	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// Splitter is a flattener that gives each entry of a list a row of its own. The
// rows of a batch come table by table.
type Splitter struct {
	// Serial numbers the next batch's keys. It must grow by the cells and rows of
	// each batch, so that keys are unique and sort in input order.
	Serial uint64

	prefix [prefixSize]byte
	nodes  []splitNode
	all    []*splitTable
	tables []Table
}

type splitNode struct {
	// table gets the field's values, and part the record that starts with it.
	table, part *splitTable
	out         udx.FieldID
	list        bool
}

type splitTable struct {
	Table
	parent *splitTable
	links  Links // as routed
	// wanted marks a table whose rows are made, and keyed one whose keys are.
	wanted, keyed bool

	cells []udx.Cell
	rows  []udx.Row // End is set when the next row opens
	// The open row has a serial and a key, and is at a position in the row of lastParent.
	serial, lastParent uint64
	key                uint32
	position           int64
}

// NewSplitter returns a flattener for the family's records. If only is set, it
// makes the rows of no other table.
func NewSplitter(view schema.View, f *Family, route Route, only *Table) *Splitter {
	s := &Splitter{prefix: f.prefix, nodes: make([]splitNode, len(view.Fields))}
	add := func(table Table, parent *splitTable, links Links) *splitTable {
		t := &splitTable{Table: table, parent: parent, wanted: only == nil || *only == table}
		if t.wanted {
			t.keyed, t.links = true, Links{route(links.ID), route(links.ParentID), route(links.Position)}
			if parent != nil {
				parent.keyed = true
			}
		}
		s.all = append(s.all, t)
		return t
	}
	for i, field := range view.Fields { // parents and leads come first
		id, n := udx.FieldID(i), &s.nodes[i]
		if n.part = s.nodes[field.Lead].part; n.part == nil {
			n.part = add(Table{Field: id}, nil, f.Parts[field.Part])
		}
		if n.table = n.part; field.Parent != 0 {
			n.table = s.nodes[field.Parent].table
		}
		if n.list = f.Lists[id]; n.list {
			n.table = add(Table{Field: id, Child: true}, n.table, f.Links[id])
		}
		if n.table.wanted {
			n.out = route(id)
		}
	}
	return s
}

// Flatten implements Flattener.
func (s *Splitter) Flatten(b *udx.Batch) ([]Table, error) {
	start := 0
	for i, row := range b.Rows {
		s.openRow(b, s.nodes[partOf(b.Cells[start:row.End]).Field].part, row, start+i)
		for start < row.End {
			if n := &s.nodes[b.Cells[start].Field]; n.list {
				s.openRow(b, n.table, row, start+i+1)
			}
			start += s.placeValues(b.Cells[start:row.End])
		}
		if len(b.Data) > maxFlatBytes {
			return nil, &TooLargeError{row}
		}
	}
	b.Cells, b.Rows, s.tables = b.Cells[:0], b.Rows[:0], s.tables[:0]
	for _, t := range s.all {
		t.closeRow()
		for _, row := range t.rows {
			row.End += len(b.Cells)
			b.Rows, s.tables = append(b.Rows, row), append(s.tables, t.Table)
		}
		b.Cells, t.cells, t.rows = append(b.Cells, t.cells...), t.cells[:0], t.rows[:0]
	}
	return s.tables, nil
}

// placeValues places the first cell and those that follow it in its row, and says
// how many there were.
func (s *Splitter) placeValues(cells []udx.Cell) (used int) {
	nodes := s.nodes
	t, cells := nodes[cells[0].Field].table, cells[:min(len(cells), len(nodes))] // a row has no more
	t.cells = slices.Grow(t.cells, len(cells)+1)
	flat, used := block.After(t.cells, len(cells)), len(cells)
	for i, c := range cells {
		n := &nodes[c.Field]
		if n.table != t || n.list && i > 0 {
			used = i
			break
		}
		if c.Field = n.out; c.Field != 0 && c.Flags&udx.Null == 0 {
			flat = flat.Put(c)
		}
	}
	t.cells = flat.Extend(t.cells)
	return used
}

func (t *splitTable) closeRow() {
	if n := len(t.rows); n > 0 {
		t.rows[n-1].End = len(t.cells)
	}
}

// openRow starts a row of the record. place counts the batch's cells and rows before it.
func (s *Splitter) openRow(b *udx.Batch, t *splitTable, record udx.Row, place int) {
	if !t.keyed {
		return
	}
	t.serial, t.key = s.Serial+uint64(place)+1, uint32(len(b.Data))
	b.Data = slices.Grow(b.Data, KeySize)[:t.key+KeySize]
	key := (*[KeySize]byte)(b.Data[t.key:])
	*(*[prefixSize]byte)(key[:]) = s.prefix
	binary.BigEndian.PutUint16(key[prefixSize:], uint16(hexDigits(uint32(t.serial>>32))))
	binary.BigEndian.PutUint64(key[prefixSize+2:], hexDigits(uint32(t.serial)))
	if !t.wanted {
		return
	}
	t.closeRow()
	t.rows = append(t.rows, record)
	if t.link(t.links.ID, t.key, t.key+KeySize); t.parent == nil {
		return
	}
	if t.position++; t.lastParent != t.parent.serial {
		t.lastParent, t.position = t.parent.serial, 1
	}
	b.Data = strconv.AppendInt(b.Data, t.position, 10)
	t.link(t.links.ParentID, t.parent.key, t.parent.key+KeySize)
	t.link(t.links.Position, t.key+KeySize, uint32(len(b.Data)))
}

func (t *splitTable) link(field udx.FieldID, start, end uint32) {
	if field != 0 {
		t.cells = append(t.cells, udx.Cell{Field: field, Start: start, End: end})
	}
}

// hexDigits spells all eight digits of n at once, one in each byte.
func hexDigits(n uint32) uint64 {
	const ones = 0x0101010101010101
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * ones)
	letters := (x + 6*ones) >> 4 & ones
	return x + '0'*ones + letters*('a'-'0'-10)
}
