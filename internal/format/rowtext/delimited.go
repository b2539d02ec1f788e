// Package rowtext encodes flat rows as text: for COPY, as CSV and as JSON lines.
package rowtext

import (
	"bytes"
	"encoding/hex"
	"math/bits"
	"slices"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/udx"
)

// Vertica encodes rows for COPY … ENCLOSED BY an apostrophe, with the default
// delimiter, escape and NULL. Binary columns need FORMAT 'hex'. Vertica skips
// empty lines, so the rows of a single column end in an extra empty field, for
// which the statement needs a FILLER.
func Vertica(columns []udx.Column) udx.Encoder {
	f := format{delimiter: '|', quote: '\'', end: "\n", hexPrefix: "0x", escapes: verticaEscapes}
	if len(columns) == 1 {
		f.end = "|\n"
	}
	return f.encoder(columns)
}

// VerticaColumn encodes the rows of a single column for a COPY that has no FILLER. A NULL
// is a lone delimiter, since Vertica would skip an empty line in silence.
func VerticaColumn(column udx.Column) udx.Encoder {
	f := format{delimiter: '|', quote: '\'', null: "|", end: "\n", hexPrefix: "0x", escapes: verticaEscapes}
	return f.encoder([]udx.Column{column})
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

// delimited ends every field with the delimiter, and then swaps the last one
// for the end of the row.
type delimited struct {
	format
	columns []column
	// nulls is a row of NULLs, each of them nullSize bytes with its delimiter.
	nulls    []byte
	nullSize int
	// present has a bit for each column that has a value in the current row.
	present []uint64
	near    int // the columns that its first word has
	marks   bytescan.Marks

	// vector is set if writeRows can do the work. It spells each escape with one of
	// the pairs, and ends a value with the closer for its number of quotes.
	vector  bool
	pairs   [256][2]byte
	closers [2][2]byte
	// opener has NULLs up to quickGap, and then a quote.
	opener [2*quickGap + 1]byte
}

// quickGap is how many bytes of NULLs one store can put before a value.
const quickGap = 15

type column struct {
	start, end uint32 // the current row's value
	// quotes is the length of a quote here, and longest that of a short value.
	quotes, longest int32
}

const short = block.Size

func (f format) encoder(columns []udx.Column) udx.Encoder { return f.delimited(columns).encode }

func (f format) delimited(columns []udx.Column) *delimited {
	e := &delimited{format: f, nullSize: len(f.null) + 1, present: make([]uint64, len(columns)/64+1), near: min(len(columns), 64)}
	e.nulls = bytes.Repeat(append([]byte(f.null), f.delimiter), len(columns)+short)
	e.vector, e.closers = hasVector, [2][2]byte{{f.delimiter}, {f.quote, f.delimiter}}
	copy(e.opener[:], e.nulls[len(e.nulls)-quickGap:])
	e.opener[quickGap] = f.quote
	for c, spelling := range f.escapes.spelling {
		copy(e.pairs[c][:], spelling)
		e.vector = e.vector && (spelling == "" || len(spelling) == 2)
	}
	for _, c := range columns {
		column, kind := column{longest: short}, c.Type.Kind
		if f.quote != 0 && (kind < udx.Boolean || kind > udx.Float) {
			column.quotes = 1
		}
		if kind == udx.Binary {
			column.longest, e.vector = -1, false
		}
		e.columns = append(e.columns, column)
	}
	return e
}

func (e *delimited) encode(dst []byte, b *udx.Batch) []byte {
	e.marks = append(e.escapes.set.Mark(e.marks, b.Data), 0)
	b.Data = slices.Grow(b.Data, short)
	data, start := b.Data[:len(b.Data)+short], 0
	for rows := b.Rows; len(rows) > 0; {
		done := 0
		if e.vector {
			dst, done = e.appendRows(dst, data, b.Cells, start, rows)
		}
		if done == 0 {
			e.spread(b.Cells[start:rows[0].End])
			dst, done = e.appendRow(dst, data, e.room(rows[0].End-start)), 1
		}
		start, rows = rows[done-1].End, rows[done:]
	}
	return dst
}

// room is enough for a row's NULLs and some short values.
func (e *delimited) room(values int) int { return len(e.nulls) + (values+2)*(short+3) }

// appendRows appends as many rows as dst has room for, and says how many.
func (e *delimited) appendRows(dst, data []byte, cells []udx.Cell, start int, rows []udx.Row) ([]byte, int) {
	room := e.room(len(e.columns))
	dst = slices.Grow(dst, room)
	out := dst[len(dst):cap(dst)]
	done, size := writeRows(e, &out[0], len(out)-room, &data[0], cells, start, rows)
	return dst[:len(dst)+size], done
}

func (e *delimited) spread(cells []udx.Cell) {
	columns, first := e.columns, uint64(0)
	for _, c := range cells {
		i := uint(c.Field - 1)
		columns[i].start, columns[i].end = c.Start, c.End
		if i < 64 {
			first |= 1 << i
		} else {
			e.present[i/64] |= 1 << (i % 64)
		}
	}
	e.present[0] = first
}

// appendRow needs no more than room bytes for the row's NULLs and short values.
func (e *delimited) appendRow(dst, data []byte, room int) []byte {
	next := 0
	for w, word := range e.present {
		for e.present[w] = 0; word != 0; word &= word - 1 {
			dst = slices.Grow(dst, room)
			dst, word, next = e.appendShort(dst, data, word, w*64, next)
			if word == 0 {
				break
			}
			i := w*64 + bits.TrailingZeros64(word)
			dst = e.appendValue(append(dst, e.nulls[:(i-next)*e.nullSize]...), data, &e.columns[i])
			next = i + 1
		}
	}
	dst = append(dst, e.nulls[:(len(e.columns)-next)*e.nullSize]...)
	return append(dst[:len(dst)-1], e.end...)
}

// appendShort appends the values that word picks from the columns after base,
// until one is long or needs escaping. It makes no call, so it stays in registers.
func (e *delimited) appendShort(dst, data []byte, word uint64, base, next int) ([]byte, uint64, int) {
	out, n := dst[:cap(dst)], len(dst)
	for ; word != 0; word &= word - 1 {
		i := base + bits.TrailingZeros64(word)
		c := &e.columns[i]
		start, size := uint(c.start), int(c.end-c.start)
		marked := e.marks[start/64]>>(start%64) | e.marks[start/64+1]<<1<<(^start%64)
		if size > int(c.longest) || marked&(1<<(uint(size)%64)-1) != 0 {
			break
		}
		if i != next {
			gap := (i - next) * e.nullSize
			if gap > short {
				break
			}
			block.Move((*block.Block)(out[n:n+short]), (*block.Block)(e.nulls))
			n += gap
		}
		field, q := (*[2 * short]byte)(out[n:n+2*short]), int(c.quotes&1)
		field[0] = e.quote
		block.Move((*block.Block)(field[q:]), (*block.Block)(data[start:start+short]))
		field[uint(q+size)%(2*short)] = e.quote
		field[uint(2*q+size)%(2*short)] = e.delimiter
		n, next = n+2*q+size+1, i+1
	}
	return out[:n], word, next
}

func (e *delimited) appendValue(dst, data []byte, c *column) []byte {
	if c.quotes > 0 {
		dst = append(dst, e.quote)
	}
	if c.longest < 0 {
		dst = hex.AppendEncode(append(dst, e.hexPrefix...), data[c.start:c.end])
	} else {
		dst = e.escapes.append(dst, data, e.marks, int(c.start), int(c.end))
	}
	if c.quotes > 0 {
		dst = append(dst, e.quote)
	}
	return append(dst, e.delimiter)
}
