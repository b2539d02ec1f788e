package rowtext

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/udx"
)

var jsonEscapes = func() *escapes {
	spellings := map[byte]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}
	for c := range byte(' ') {
		spellings[c] = cmp.Or(spellings[c], fmt.Sprintf(`\u%04x`, c))
	}
	return newEscapes(spellings)
}()

// AppendJSONString appends UTF-8 text as a JSON string.
func AppendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	start := 0
	for i, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			dst = append(append(dst, text[start:i]...), jsonEscapes.spelling[c]...)
			start = i + 1
		}
	}
	return append(append(dst, text[start:]...), '"')
}

// MarkJSONEscapes marks the bytes that a JSON string cannot hold as they are.
func MarkJSONEscapes(dst bytescan.Marks, data []byte) bytescan.Marks {
	return jsonEscapes.set.Mark(dst, data)
}

// AppendJSON appends a value as it is spelled inside JSON.
func AppendJSON(dst, v []byte, kind udx.Kind) []byte {
	switch {
	case kind == udx.Binary:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v), '"')
	case kind.IsJSON():
		start := len(dst)
		dst = append(dst, v...)
		for i := start; i < len(dst); i++ {
			if dst[i] == '\n' || dst[i] == '\r' { // only ever between tokens
				dst[i] = ' '
			}
		}
		return dst
	case kind == udx.Boolean, kind >= udx.Integer && kind <= udx.Float && len(v) > 0 && v[len(v)-1] <= '9':
		return append(dst, v...)
	}
	return AppendJSONString(dst, v)
}

// JSONLines encodes each row as an object on one line, without its NULLs.
func JSONLines(column func(udx.FieldID) udx.Column) udx.Encoder {
	return (&jsonLines{column: column, order: new(sorter)}).encode
}

// FlexLines is JSONLines with the keys that flex tables use, in the input's order.
func FlexLines(column func(udx.FieldID) udx.Column) udx.Encoder {
	return (&jsonLines{column: func(id udx.FieldID) udx.Column {
		c := column(id)
		c.Name = cmp.Or(c.Key, c.Name)
		return c
	}}).encode
}

type jsonLines struct {
	column  func(udx.FieldID) udx.Column
	order   *sorter
	members []member // by field; looked up when first met
	marks   bytescan.Marks
}

type member struct {
	// prefix is `,"name":`, and the opening quote if the value is text.
	prefix []byte
	kind   udx.Kind
	// short is set if the prefix fits the block, and a value with nothing to escape
	// needs only so many quotes after it.
	short  bool
	block  block.Block
	quotes uint32
}

func (e *jsonLines) encode(dst []byte, b *udx.Batch) []byte {
	e.marks, b.Data = jsonEscapes.set.Mark(e.marks, b.Data), slices.Grow(b.Data, block.Size)
	data := b.Data[:len(b.Data)+block.Size]
	for i := range b.Rows {
		open, row := len(dst), b.Row(i)
		if e.order != nil {
			e.order.sort(row)
		}
		for _, c := range row {
			if int(c.Field) >= len(e.members) || e.members[c.Field].prefix == nil {
				e.learn(c.Field)
			}
			m := &e.members[c.Field]
			if n, size := len(dst), c.End-c.Start; m.short && size <= block.Size && cap(dst)-n >= 3*block.Size && !e.marks.Near(int(c.Start), int(size)) {
				room, at := (*[3 * block.Size]byte)(dst[n:n+3*block.Size]), uint32(len(m.prefix))%block.Size
				block.Move((*block.Block)(room[:]), &m.block)
				block.Move((*block.Block)(room[at:]), block.At(data, c.Start))
				room[at+size] = '"'
				dst = dst[:n+int(at+size+m.quotes)]
				continue
			}
			dst = append(dst, m.prefix...)
			if m.kind == udx.Text {
				dst = append(jsonEscapes.append(dst, b.Data, e.marks, int(c.Start), int(c.End)), '"')
			} else {
				dst = AppendJSON(dst, b.Value(c), m.kind)
			}
		}
		if len(dst) == open {
			dst = append(dst, ',')
		}
		dst[open] = '{'
		dst = append(dst, '}', '\n')
	}
	return dst
}

func (e *jsonLines) learn(id udx.FieldID) {
	for int(id) >= len(e.members) {
		e.members = append(e.members, member{})
	}
	c := e.column(id)
	m := member{prefix: append(AppendJSONString([]byte{','}, []byte(c.Name)), ':'), kind: c.Type.Kind}
	if m.kind == udx.Text {
		m.prefix, m.quotes = append(m.prefix, '"'), 1
	}
	m.short = copy(m.block[:], m.prefix) < block.Size && (m.kind == udx.Text || m.kind == udx.Integer || m.kind == udx.Boolean)
	e.members[id] = m
}
