package flatten

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// Splitter is a flattener that gives each entry of a list a row of its own. The
// rows of a batch come table by table.
type Splitter struct {
	// Serial numbers the next batch's keys. It must grow by the cells and rows of
	// each batch, so that keys are unique and sort in input order.
	Serial uint64

	// prefix is a key up to its last eight digits, for serials with these high bits.
	prefix block.Block
	high   uint32
	nodes  []splitNode
	all    []*splitTable
	tables []Table
	vacant []uint64
}

type splitNode struct {
	// table gets the field's values, and part the record that starts with it. A locator
	// has no table.
	table, part *splitTable
	out         udx.FieldID
	list        bool
	startsEntry bool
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
	s := &Splitter{nodes: make([]splitNode, len(view.Fields)), vacant: f.vacant}
	copy(s.prefix[:], f.prefix[:])
	s.setHigh(0)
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
		n.part = s.nodes[field.Lead].part
		if n.part == nil {
			n.part = add(Table{Field: id}, nil, f.Parts[field.Part])
		}
		n.table = n.part
		if field.Parent != 0 {
			n.table = s.nodes[field.Parent].table
		}
		n.list = f.Lists[id]
		if n.list {
			n.table = add(Table{Field: id, Child: true}, n.table, f.Links[id])
		}
		if n.table.wanted {
			n.out = route(id)
		}
		if field.Role.Locates() {
			n.table, n.startsEntry = nil, field.Role == schema.EntryLocator
		}
	}
	return s
}

// Flatten implements Flattener.
func (s *Splitter) Flatten(b *udx.Batch) ([]Table, error) {
	start := 0
	for i, row := range b.Rows {
		// A cell's serial is its index plus shift, and a record's is one less than its first cell's.
		first, shift := &s.nodes[partOf(b.Cells[start:row.End]).Field], s.Serial+uint64(i)+2
		t, serial := first.part, shift+uint64(start)-1
		if first.table == nil {
			at := readLocator(b.Value(b.Cells[start]))
			serial, shift = located+at.Serial, located+at.Serial-uint64(start)
			start++
			if first.startsEntry {
				t, serial = s.nodes[b.Cells[start].Field].table, serial+1
			}
			s.adopt(b, t, at)
		} else {
			t.parent = nil
		}
		for opens := true; ; {
			// A row has a cell for each field at most.
			record := b.Cells[start:min(row.End, start+len(s.nodes))]
			if cap(t.cells)-len(t.cells) <= len(record)+links {
				t.cells = slices.Grow(t.cells, len(t.cells)+len(record)+links+1)
			}
			if opens && t.keyed {
				s.openRow(b, t, row, serial)
				if len(b.Data) > maxFlatBytes {
					return nil, &TooLargeError{row}
				}
			}
			start += t.placeValues(record, s.nodes)
			if start == row.End {
				break
			}
			n := &s.nodes[b.Cells[start].Field]
			if n.table == nil {
				shift = located + readLocator(b.Value(b.Cells[start])).Serial - uint64(start)
				start++
				n = &s.nodes[b.Cells[start].Field]
			}
			t, opens, serial = n.table, n.list, shift+uint64(start)
		}
	}
	b.Cells, b.Rows, s.tables = b.Cells[:0], b.Rows[:0], s.tables[:0]
	for _, t := range s.all {
		t.closeRow()
		t.serial = 0 // its key stays behind in this batch
		if len(t.rows) > 0 {
			for range t.rows {
				s.tables = append(s.tables, t.Table)
			}
			t.moveTo(b)
		}
	}
	return s.tables, nil
}

// adopt readies the parent of a row of t that has a locator: the nearest of its
// ancestors that has a row of its own.
func (s *Splitter) adopt(b *udx.Batch, t *splitTable, at Locator) {
	var parent *splitTable
	var serial uint64
	for rest := at.Ancestors; len(rest) > 0 && t.wanted; {
		field, own, more := rest.first()
		switch n := &s.nodes[field]; {
		case n.table == nil:
			if _, vacant := slices.BinarySearch(s.vacant, own); vacant {
				more = nil
			} else {
				parent, serial = n.part, located+own
			}
		case n.list:
			parent, serial = n.table, located+own
		}
		rest = more
	}
	if !t.Child {
		t.parent = parent
	}
	if parent == nil {
		return
	}
	if parent.serial != serial {
		s.writeKey(b, parent, serial)
	}
	t.lastParent, t.position = serial, at.Position-1
}

// placeValues places the cells that go into the open row, and says how many there were.
//
//go:noinline
func (t *splitTable) placeValues(cells []udx.Cell, nodes []splitNode) (used int) {
	flat := block.After(t.cells, len(cells))
	for _, c := range cells {
		n := &nodes[c.Field]
		if n.table != t || n.list && used > 0 {
			break
		}
		c.Field = n.out
		if c.Field != 0 && c.Flags&udx.Null == 0 {
			flat = flat.Put(c)
		}
		used++
	}
	t.cells = t.cells[:len(flat.Extend(t.cells))]
	return used
}

func (t *splitTable) closeRow() {
	if n := len(t.rows); n > 0 {
		t.rows[n-1].End = len(t.cells)
	}
}

func (t *splitTable) moveTo(b *udx.Batch) {
	if len(b.Rows) == 0 {
		b.Cells, b.Rows, t.cells, t.rows = t.cells, t.rows, b.Cells, b.Rows
		return
	}
	for _, row := range t.rows {
		row.End += len(b.Cells)
		b.Rows = append(b.Rows, row)
	}
	b.Cells, t.cells, t.rows = append(b.Cells, t.cells...), t.cells[:0], t.rows[:0]
}

// links is how many cells tie a row to others.
const links = 3

// writeKey gives the table's open row its key, with a spare byte after it.
func (s *Splitter) writeKey(b *udx.Batch, t *splitTable, serial uint64) {
	const room = KeySize + 1
	key := uint32(len(b.Data))
	if cap(b.Data)-len(b.Data) < room {
		b.Data = slices.Grow(b.Data, room)
	}
	t.serial, t.key, b.Data = serial, key, b.Data[:key+room]
	text := (*[room]byte)(b.Data[key:])
	if high := uint32(serial >> 32); high != s.high {
		s.setHigh(high)
	}
	block.Move((*block.Block)(text[:]), &s.prefix)
	binary.BigEndian.PutUint64(text[KeySize-8:], hexDigits(uint32(serial)))
}

// openRow starts a row of the record.
func (s *Splitter) openRow(b *udx.Batch, t *splitTable, record udx.Row, serial uint64) {
	s.writeKey(b, t, serial)
	key := t.key
	if !t.wanted {
		return
	}
	t.closeRow()
	t.rows = append(t.rows, record)
	cells := link(block.After(t.cells, links), t.links.ID, key, key+KeySize)
	if parent := t.parent; parent != nil {
		t.position++
		if t.lastParent != parent.serial {
			t.lastParent, t.position = parent.serial, 1
		}
		b.Data[key+KeySize] = '0' + byte(t.position)
		if t.position > 9 {
			b.Data = strconv.AppendInt(b.Data[:key+KeySize], t.position, 10)
		}
		cells = link(
			link(cells, t.links.ParentID, parent.key, parent.key+KeySize),
			t.links.Position,
			key+KeySize,
			uint32(len(b.Data)),
		)
	}
	t.cells = t.cells[:len(cells.Extend(t.cells))]
}

func link(cells block.Cursor, field udx.FieldID, start, end uint32) block.Cursor {
	if field == 0 {
		return cells
	}
	return cells.Put(udx.Cell{Field: field, Start: start, End: end})
}

func (s *Splitter) setHigh(high uint32) {
	s.high = high
	binary.BigEndian.PutUint16(s.prefix[prefixSize:], uint16(hexDigits(high)))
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
