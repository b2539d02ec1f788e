package nest

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// ParentKey is the column by which a child table is known.
const ParentKey = "parent_row_id"

const keySize, prefixSize = 36, 26

// Links are the fields that tie a table to its parent and its children. A
// record's table has only ID.
type Links struct{ ID, ParentID, Position udx.FieldID }

// Family describes the tables into which records are split.
type Family struct {
	Lists Lists
	// Links has each list's links under its field, and Parts each part's.
	Links map[udx.FieldID]Links
	Parts map[string]Links
	// prefix starts each key: a UUID of version 7, up to its last 40 bits.
	prefix [prefixSize]byte
}

// NewFamily declares the links of each table.
func NewFamily(s *schema.Schema, lists Lists) (*Family, error) {
	f := &Family{Lists: lists, Links: map[udx.FieldID]Links{}, Parts: map[string]Links{}, prefix: keyPrefix()}
	for i, field := range s.View().Fields[1:] {
		link := func(list udx.FieldID, name, path string, kind udx.Kind) udx.Field {
			return udx.Field{Part: field.Part, Parent: list, Name: name, Path: path, Type: udx.Type{Kind: kind}}
		}
		if _, ok := f.Parts[field.Part]; !ok {
			ids, err := s.DeclareColumns(schema.Link, link(0, "row_id", "this row's key", udx.UUID))
			if err != nil {
				return nil, err
			}
			f.Parts[field.Part] = Links{ID: ids[0]}
		}
		if list := udx.FieldID(i + 1); lists[list] {
			ids, err := s.DeclareColumns(schema.Link,
				link(list, "row_id", "this row's key", udx.UUID),
				link(list, ParentKey, "the parent's row_id", udx.UUID),
				link(list, "row_position", "the place in the parent, from 1", udx.Integer))
			if err != nil {
				return nil, err
			}
			f.Links[list] = Links{ID: ids[0], ParentID: ids[1], Position: ids[2]}
		}
	}
	f.Lists = append(f.Lists, make(Lists, len(s.View().Fields)-len(lists))...)
	return f, nil
}

// keyPrefix has the time in milliseconds and 34 random bits, which keep the keys
// of different loads apart with no help from the destination.
func keyPrefix() [prefixSize]byte {
	var id [11]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	digits := hex.EncodeToString(id[:])
	return [prefixSize]byte([]byte(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]))
}

// Splitter is a flattener that gives each entry of a list a row of its own.
// Cells keep their fields' IDs.
type Splitter struct {
	// Serial numbers the next batch's first key. It must grow by the cells and
	// rows of each batch, so that keys are unique and sort in input order.
	Serial uint64

	prefix [prefixSize]byte
	nodes  []splitNode
	open   []openRow
	stack  []udx.Cell // the cells of the open rows
	flat   udx.Batch
	tables []Table
}

type splitNode struct {
	above      udx.FieldID
	list       bool
	links      Links
	partLinks  Links
	lastParent uint64
	position   int64
}

type openRow struct {
	table  Table
	list   udx.FieldID
	first  int
	key    uint32 // where it starts
	serial uint64
}

// NewSplitter returns a flattener for the family's records.
func NewSplitter(view schema.View, f *Family) *Splitter {
	s := &Splitter{prefix: f.prefix, nodes: make([]splitNode, len(view.Fields))}
	for i, field := range view.Fields {
		id := udx.FieldID(i)
		s.nodes[id] = splitNode{above: f.Lists.Above(view.Fields, id), list: f.Lists[id], links: f.Links[id], partLinks: f.Parts[field.Part]}
	}
	return s
}

// Flatten implements Flattener.
func (s *Splitter) Flatten(b *udx.Batch) ([]Table, error) {
	s.flat.Reset()
	s.tables = s.tables[:0]
	for i, row := range b.Rows {
		record := b.Row(i)
		table := partOf(record)
		s.openRow(b, table, 0, s.nodes[table.Field].partLinks.ID)
		for len(record) > 0 {
			c := &record[0]
			n := &s.nodes[c.Field]
			for s.open[len(s.open)-1].list != n.above {
				s.closeRow(row)
			}
			if n.list {
				s.openEntry(b, c.Field, n)
			}
			run := record[:1+plainRun(record[1:], s.nodes, s.open[len(s.open)-1].list)]
			if record = record[len(run):]; c.Flags&udx.Null != 0 {
				run = run[1:]
			}
			s.stack = append(s.stack, run...)
		}
		for len(s.open) > 0 {
			s.closeRow(row)
		}
		if len(b.Data) > maxFlatBytes {
			return nil, &TooLargeError{row}
		}
	}
	b.Cells, s.flat.Cells = s.flat.Cells, b.Cells
	b.Rows, s.flat.Rows = s.flat.Rows, b.Rows
	return s.tables, nil
}

// plainRun counts the values at the start of cells that go into an entry of list.
//
//go:noinline
func plainRun(cells []udx.Cell, nodes []splitNode, list udx.FieldID) int {
	for i := range cells {
		if n := &nodes[cells[i].Field]; n.list || n.above != list || cells[i].Flags&udx.Null != 0 {
			return i
		}
	}
	return len(cells)
}

func (s *Splitter) openRow(b *udx.Batch, table Table, list, keyField udx.FieldID) {
	s.Serial++
	start := uint32(len(b.Data))
	b.Data = slices.Grow(b.Data, keySize)[:start+keySize]
	key := (*[keySize]byte)(b.Data[start:])
	*(*[prefixSize]byte)(key[:]) = s.prefix
	binary.BigEndian.PutUint16(key[prefixSize:], uint16(hexDigits(uint32(s.Serial>>32))))
	binary.BigEndian.PutUint64(key[prefixSize+2:], hexDigits(uint32(s.Serial)))

	s.open = append(s.open, openRow{})
	row := &s.open[len(s.open)-1]
	row.table, row.list, row.first, row.key, row.serial = table, list, len(s.stack), start, s.Serial
	if keyField != 0 {
		s.push(keyField, start, start+keySize)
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

func (s *Splitter) push(field udx.FieldID, start, end uint32) {
	s.stack = append(s.stack, udx.Cell{Field: field, Start: start, End: end})
}

func (s *Splitter) openEntry(b *udx.Batch, list udx.FieldID, n *splitNode) {
	parent := &s.open[len(s.open)-1]
	parentKey := parent.key
	if n.lastParent != parent.serial {
		n.lastParent, n.position = parent.serial, 0
	}
	n.position++
	s.openRow(b, Table{Field: list, Child: true}, list, n.links.ID)
	start := len(b.Data)
	b.Data = strconv.AppendInt(b.Data, n.position, 10)
	s.push(n.links.ParentID, parentKey, parentKey+keySize)
	s.push(n.links.Position, uint32(start), uint32(len(b.Data)))
}

func (s *Splitter) closeRow(record udx.Row) {
	row := &s.open[len(s.open)-1]
	s.flat.Cells = append(s.flat.Cells, s.stack[row.first:]...)
	record.End = len(s.flat.Cells)
	s.flat.Rows, s.tables = append(s.flat.Rows, record), append(s.tables, row.table)
	s.stack, s.open = s.stack[:row.first], s.open[:len(s.open)-1]
}
