package thrift

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/segmentio/asm/utf8"

	"github.com/rowchute/rowchute/internal/format/seqfile"
	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

var (
	errFraming  = errors.New("the value does not start with its own length, as Thadoop's, elephant-bird's and BytesWritable's do")
	errTrailing = errors.New("bytes follow the end of the struct")
	errTooLarge = fmt.Errorf("the record has over %d values, or over %d MiB of them", udx.MaxRecordCells, udx.MaxRecordBytes>>20)
)

// decoder is one goroutine's means to turn records into cells.
type decoder struct {
	wire
	batch *udx.Batch
	// seen marks the fields met in each struct that is open.
	seen    []bool
	unknown int64 // fields in the record that the IDL lacks
	scalar  []byte
}

// unframe strips a value's length. The two kinds cannot be confused: where four
// bytes give the length, the first of them alone is far too small to.
func unframe(framed []byte) (record []byte, compact, ok bool) {
	if len(framed) >= 4 && int(binary.BigEndian.Uint32(framed)) == len(framed)-4 {
		return framed[4:], false, true
	}
	n, record, ok := seqfile.CutVInt(framed)
	return record, true, ok && n == len(record)
}

// decode adds a record's cells to the open row. After a fault they mean nothing.
func (d *decoder) decode(root *node, record []byte, compact bool) error {
	d.wire, d.seen, d.unknown = wire{data: record, compact: compact}, d.seen[:0], 0
	d.structure(root, 1)
	if d.at < len(record) {
		d.fail(errTrailing)
	}
	return d.err
}

func (d *decoder) structure(n *node, depth int) {
	fields := d.openStruct(n.Type)
	// Nearly every record has its first fields in the IDL's order, and then each
	// header is known in advance.
	for i, m := range n.members {
		if !d.expect(&m.header) {
			break
		}
		d.seen[fields.seen+i], fields.next = true, i+1
		d.value(m, depth+1)
	}
	fields.count = fields.next
	if fields.next > 0 {
		fields.lastID = n.Fields[fields.next-1].ID
	}
	for i := d.nextField(&fields, depth); i >= 0; i = d.nextField(&fields, depth) {
		d.value(n.members[i], depth+1)
	}
	for i, seen := range d.closeStruct(&fields) {
		if !seen && n.Fields[i].Default != nil {
			d.batch.Add(n.members[i].id, n.Fields[i].Default)
		}
	}
}

// cursor is a place among a struct's fields.
type cursor struct {
	fields []idl.Field
	seen   int // where its marks start
	lastID int
	next   int // the index of the field that is likely to come next
	count  int
}

func (d *decoder) openStruct(t *idl.Type) cursor {
	start := len(d.seen)
	d.seen = append(d.seen, make([]bool, len(t.Fields))...)
	return cursor{fields: t.Fields, seen: start}
}

// nextField skips unknown fields, and returns the index of a known one or else -1.
func (d *decoder) nextField(c *cursor, depth int) int {
	for {
		t, id := d.field(c.lastID)
		c.lastID = id
		if t == idl.Stop {
			return -1
		}
		i := c.next
		for i < len(c.fields) && c.fields[i].ID != id {
			i++
		}
		if i == len(c.fields) {
			i = slices.IndexFunc(c.fields[:c.next], func(f idl.Field) bool { return f.ID == id })
		}
		switch {
		case i < 0:
			d.unknown++
			d.skip(t, depth+1)
		case c.fields[i].Type.Wire != t:
			d.fail(fmt.Errorf("field %d is %s in the record, but the IDL has %s %s", id, t, c.fields[i].Type.Wire, c.fields[i].Name))
		case d.seen[c.seen+i]:
			d.fail(fmt.Errorf("the field %s comes twice", c.fields[i].Name))
		default:
			d.seen[c.seen+i], c.next = true, i+1
			c.count++
			return i
		}
	}
}

// closeStruct returns which fields were seen, or nil if all were.
func (d *decoder) closeStruct(c *cursor) []bool {
	seen := d.seen[c.seen:]
	d.seen = d.seen[:c.seen]
	if c.count == len(seen) {
		return nil
	}
	for i := range seen {
		if !seen[i] && c.fields[i].Required && d.err == nil {
			d.fail(fmt.Errorf("the required field %s is missing", c.fields[i].Name))
		}
	}
	return seen
}

func (d *decoder) value(n *node, depth int) {
	b := d.batch
	start := len(b.Data)
	switch {
	case n.Wire == idl.String && d.shortASCII():
		b.Mark(n.id, start, len(b.Data))
	case n.Wire <= idl.String || n.Wire == idl.UUID:
		b.Data = d.appendScalar(b.Data, n.Type, n.path)
		b.Mark(n.id, start, len(b.Data))
	case n.json:
		b.Data = d.appendJSON(b.Data, n.Type, n.path, depth)
		b.Mark(n.id, start, len(b.Data))
	case n.Wire == idl.Struct:
		b.AddNull(n.id)
		d.structure(n, depth)
	case n.Wire == wrapper:
		b.AddNull(n.id)
		d.value(n.item, depth)
	default:
		for count := d.count(n.Type, n.path); count > 0 && d.err == nil; count-- {
			if n.key != nil {
				b.AddNull(n.id)
				d.value(n.key, depth+1)
			}
			d.value(n.item, depth+1)
			if len(b.Cells) > udx.MaxRecordCells || len(b.Data) > udx.MaxRecordBytes {
				d.fail(errTooLarge)
			}
		}
	}
}

// shortASCII copies the usual string as one block, or else leaves it unread.
func (d *decoder) shortASCII() bool {
	b, at := d.batch, d.at
	if cap(d.data)-at < 4+block.Size || cap(b.Data)-len(b.Data) < block.Size {
		return false
	}
	var n int
	rest := d.data[at : at+4+block.Size]
	if d.compact {
		n, at, rest = int(rest[0]), at+1, rest[1:]
	} else {
		n, at, rest = int(binary.BigEndian.Uint32(rest)), at+4, rest[4:]
	}
	if n > block.Size || at+n > len(d.data) {
		return false
	}
	for i := 0; i < n; i += 8 {
		if binary.LittleEndian.Uint64(rest[i:])<<(8*max(8+i-n, 0))&0x8080808080808080 != 0 {
			return false
		}
	}
	end := len(b.Data)
	block.Move((*block.Block)(b.Data[end:end+block.Size]), (*block.Block)(rest))
	b.Data, d.at = b.Data[:end+n], at+n
	return true
}

// count reads a container's header.
func (d *decoder) count(t *idl.Type, path string) int {
	key, item, n := d.entries(t.Wire)
	if n > 0 && (item != t.Item.Wire || t.Key != nil && key != t.Key.Wire) {
		d.fail(fmt.Errorf("the entries of %s have another type than in the IDL", path))
	}
	return n
}

func (d *decoder) appendScalar(dst []byte, t *idl.Type, path string) []byte {
	switch t.Wire {
	case idl.String:
		text := d.bytes()
		if !t.Binary && !utf8.Valid(text) {
			d.fail(fmt.Errorf("%s is not UTF-8, so the IDL should declare it as binary", path))
		}
		return append(dst, text...)
	case idl.Bool:
		return strconv.AppendBool(dst, d.bool())
	case idl.Double:
		return value.AppendFloat(dst, d.double(), 64)
	case idl.UUID:
		for _, size := range []int{4, 2, 2, 2} {
			dst = append(hex.AppendEncode(dst, d.fixed(size)[:size]), '-')
		}
		return hex.AppendEncode(dst, d.fixed(6)[:6])
	}
	return t.AppendInteger(dst, d.integer(t.Wire))
}
