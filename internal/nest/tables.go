package nest

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/rowchute/rowchute/internal/schema"
	"github.com/rowchute/rowchute/udx"
)

// ParentKey is the column by which a child table is known.
const ParentKey = "parent_row_id"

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
	prefix []byte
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
func keyPrefix() []byte {
	var id [11]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	digits := hex.EncodeToString(id[:])
	return []byte(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:])
}

// Splitter is a flattener that gives each entry of a list a row of its own.
// Cells keep their fields' IDs.
type Splitter struct {
	// Serial numbers the next batch's first key. It must grow by the cells and
	// rows of each batch, so that keys are unique and sort in input order.
	Serial uint64

	prefix []byte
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
	key    udx.Cell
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
		for _, c := range record {
			n := &s.nodes[c.Field]
			for s.open[len(s.open)-1].list != n.above {
				s.closeRow(row)
			}
			if n.list {
				s.openEntry(b, c.Field, n)
			}
			if c.Flags&udx.Null == 0 {
				s.stack = append(s.stack, c)
			}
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

func (s *Splitter) openRow(b *udx.Batch, table Table, list, keyField udx.FieldID) {
	s.Serial++
	var serial [8]byte
	binary.BigEndian.PutUint64(serial[:], s.Serial)
	start := len(b.Data)
	b.Data = hex.AppendEncode(append(b.Data, s.prefix...), serial[3:])
	key := udx.Cell{Field: keyField, Start: uint32(start), End: uint32(len(b.Data))}
	s.open = append(s.open, openRow{table: table, list: list, first: len(s.stack), key: key, serial: s.Serial})
	if keyField != 0 {
		s.stack = append(s.stack, key)
	}
}

func (s *Splitter) openEntry(b *udx.Batch, list udx.FieldID, n *splitNode) {
	parent := s.open[len(s.open)-1]
	if n.lastParent != parent.serial {
		n.lastParent, n.position = parent.serial, 0
	}
	n.position++
	s.openRow(b, Table{Field: list, Child: true}, list, n.links.ID)
	start := len(b.Data)
	b.Data = strconv.AppendInt(b.Data, n.position, 10)
	parent.key.Field = n.links.ParentID
	s.stack = append(s.stack, parent.key, udx.Cell{Field: n.links.Position, Start: uint32(start), End: uint32(len(b.Data))})
}

func (s *Splitter) closeRow(record udx.Row) {
	row := &s.open[len(s.open)-1]
	s.flat.Cells = append(s.flat.Cells, s.stack[row.first:]...)
	record.End = len(s.flat.Cells)
	s.flat.Rows, s.tables = append(s.flat.Rows, record), append(s.tables, row.table)
	s.stack, s.open = s.stack[:row.first], s.open[:len(s.open)-1]
}
