// Package rowtext encodes flat rows as text: for COPY, as CSV and as JSON lines.
package rowtext

import (
	"encoding/hex"
	"slices"

	"github.com/rowchute/rowchute/internal/bytescan"
	"github.com/rowchute/rowchute/udx"
)

// Vertica encodes rows for COPY … ENCLOSED BY an apostrophe, with the default
// delimiter, escape and NULL. Binary columns need FORMAT 'hex'. Vertica skips
// empty lines, so the rows of a single column end in an extra empty field, for
// which the statement needs a FILLER.
func Vertica(columns []udx.Column) udx.Encoder {
	f := format{delimiter: '|', quote: '\'', end: "\n", escapes: verticaEscapes}
	if len(columns) == 1 {
		f.end = "|\n"
	}
	return f.encoder(columns)
}

// Postgres encodes rows in the text format of PostgreSQL's COPY.
func Postgres(columns []udx.Column) udx.Encoder {
	f := format{delimiter: '\t', null: `\N`, end: "\n", hexPrefix: `\\x`, escapes: postgresEscapes}
	return f.encoder(columns)
}

var (
	verticaEscapes  = newEscapes(map[byte]string{'\\': `\\`, '|': `\|`, '\n': "\\\n", '\'': `\'`})
	postgresEscapes = newEscapes(map[byte]string{'\\': `\\`, '\t': `\t`, '\n': `\n`, '\r': `\r`})
)

type format struct {
	delimiter byte
	// quote, if set, encloses all but numbers and booleans.
	quote                byte
	null, end, hexPrefix string
	escapes              *escapes
}

type style uint8

const (
	bare style = iota
	escaped
	quoted
	hexadecimal
)

func (f *format) style(kind udx.Kind) style {
	switch {
	case kind == udx.Binary:
		return hexadecimal
	case kind >= udx.Boolean && kind <= udx.Float:
		return bare
	case f.quote != 0:
		return quoted
	}
	return escaped
}

type delimited struct {
	format
	styles []style
	row    []udx.Cell
	marks  bytescan.Marks
}

func (f format) encoder(columns []udx.Column) udx.Encoder {
	e := &delimited{format: f, row: make([]udx.Cell, len(columns))}
	for _, c := range columns {
		e.styles = append(e.styles, f.style(c.Type.Kind))
	}
	return e.encode
}

// short is the length up to which a value is moved as one block, spare bytes
// and all, which is much cheaper than a call to copy.
const short = 32

func (e *delimited) encode(dst []byte, b *udx.Batch) []byte {
	e.marks = e.escapes.set.Mark(e.marks, b.Data)
	b.Data = slices.Grow(b.Data, short)
	data := b.Data[:len(b.Data)+short]
	for i := range b.Rows {
		b.Spread(i, e.row)
		dst = e.appendRow(dst, data)
	}
	return dst
}

func (e *delimited) appendRow(dst, data []byte) []byte {
	room := len(e.row)*(short+3) + len(e.end)
	out, n := withRoom(dst, room)
	styles, marks := e.styles[:len(e.row)], e.marks
	for i, c := range e.row {
		start, end, style := int(c.Start), int(c.End), styles[i]
		switch {
		case c.Field == 0:
			if e.null != "" {
				n += copy(out[n:], e.null)
			}
		case end-start > short || style == hexadecimal || style != bare && marks.Within(start, end) < end:
			out, n = withRoom(e.appendValue(out[:n], data, start, end, style), room)
		case style == quoted:
			out[n] = e.quote
			*(*[short]byte)(out[n+1:]) = *(*[short]byte)(data[start:])
			n += end - start + 2
			out[n-1] = e.quote
		default:
			*(*[short]byte)(out[n:]) = *(*[short]byte)(data[start:])
			n += end - start
		}
		out[n] = e.delimiter
		n++
	}
	return append(out[:n-1], e.end...)
}

func withRoom(dst []byte, room int) (out []byte, n int) {
	dst = slices.Grow(dst, room)
	return dst[:cap(dst)], len(dst)
}

func (e *delimited) appendValue(dst, data []byte, start, end int, style style) []byte {
	enclose := e.quote != 0 && style != bare
	if enclose {
		dst = append(dst, e.quote)
	}
	if style == hexadecimal {
		dst = hex.AppendEncode(append(dst, e.hexPrefix...), data[start:end])
	} else {
		dst = e.escapes.append(dst, data, e.marks, start, end)
	}
	if enclose {
		dst = append(dst, e.quote)
	}
	return dst
}
