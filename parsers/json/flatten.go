package json

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/parsers/internal/literal"
	"github.com/rowchute/rowchute/udx"
)

const (
	maxDepth     = 100
	maxPathBytes = 4096
)

var (
	errTooDeep   = errors.New("the JSON is nested deeper than the limit of 100")
	errLongPath  = errors.New("a member's path is over the limit of 4096 bytes")
	errTooMany   = errors.New("the records have too many different names; choose smaller ones with --record-path")
	errOverfull  = fmt.Errorf("the record has over %d values, which is the limit; choose smaller ones with --record-path", udx.MaxRecordCells)
	errSurrogate = errors.New(`a string has a \u escape for half a character`)
)

// node is a member of the records, or the items of an array that has no name.
type node struct {
	field udx.Field
	id    udx.FieldID
	// array is the same member where it is an array. The two become one field.
	array *node
	// opening is how the member was first written, from the brace or comma before
	// it to its value.
	opening literal.Literal
	members map[string]*node
	items   *node
	// self has the field of a root that is sent in pieces, or of a member that is asJSON.
	self *node
	// asJSON marks a member that is one value, whatever it holds.
	asJSON bool
	// first and next are the members that came first inside this one and next
	// after it the last time, and are likely to again.
	first, next *node
}

// flattener turns records that are known to be valid JSON into cells.
type flattener struct {
	fields *chunk.Fields
	root   node
	nodes  int
	// complete and isWhole are the job's say on a field.
	complete     func(field udx.Field, first byte) func() (udx.Field, error)
	isWhole      func(path string) bool
	wholeChecker checker

	batch *udx.Batch
	data  []byte
	// quoting marks quotes and backslashes, and enders what may follow a number.
	quoting, enders bytescan.Marks
	end, room       int // the record's end in data, and its limit in the batch's cells
	// longest is the longest array of objects in the chunk.
	longest list
	name    []byte // scratch
	err     error
}

type list struct {
	path  string
	items int
}

// flatten adds the cells of the record at p.
func (f *flattener) flatten(p int) {
	if f.data[p] == '{' {
		f.object(&f.root, p, 1)
	} else {
		f.member(f.root.itemNode(), 0, p, 1)
	}
}

// Each method below takes the offset of a value and returns its end. After a
// fault, that end means nothing.

func (f *flattener) object(n *node, p, depth int) int {
	data, b := f.data, f.batch
	for likely := &n.first; data[p] != '}'; p = skipSpace(data, p) {
		m := *likely
		p++
		if m != nil && m.opening.Leads(data[p:]) {
			p += len(m.opening.Text)
		} else if m, p = f.lookUp(n, p); m == nil {
			break
		} else {
			*likely = m
		}
		likely = &m.next
		// Most members are a number or a plain string, and have been met before.
		if c := data[p]; m.id != 0 && c == '"' {
			if end := f.quoting.Next(p + 1); data[end] == '"' {
				b.Cells = append(b.Cells, udx.Cell{Field: m.id, Flags: udx.Quoted, Start: uint32(p + 1), End: uint32(end)})
				p = end + 1
				continue
			}
		} else if m.id != 0 && c-'-' <= '9'-'-' {
			end := f.enders.Next(p)
			b.Mark(m.id, p, end)
			p = end
			continue
		}
		p = f.member(m, n.id, skipSpace(data, p), depth)
		if f.err != nil {
			break
		}
	}
	return p + 1
}

// member adds a cell for the value, or one for each item of an array. A null has
// none, since it would be an entry if the field turned out to be a list.
func (f *flattener) member(n *node, parent udx.FieldID, p, depth int) int {
	switch c := f.data[p]; {
	case c == 'n':
		return p + len("null")
	case n.asJSON:
		// The member itself gets no ID, so that object has no short cut for it.
		return f.whole(n.wholeNode(), parent, p)
	case c == '[':
		items, array := 0, n.arrayNode()
		for p = skipSpace(f.data, p+1); f.data[p] != ']'; p, items = f.skipComma(p), items+1 {
			p = f.cell(array, parent, p, depth)
			if f.err != nil || items > udx.MaxRecordCells {
				break
			}
		}
		if len(f.batch.Cells) > f.room {
			f.err = errOverfull
		}
		if items > f.longest.items && array.members != nil {
			f.longest = list{n.field.Path, items}
		}
		return p + 1
	}
	return f.cell(n, parent, p, depth)
}

func (f *flattener) cell(n *node, parent udx.FieldID, p, depth int) int {
	if n.id == 0 && f.identify(n, parent, f.data[p]) == 0 {
		return p
	}
	id := n.id
	switch c := f.data[p]; c {
	case '"':
		return f.text(id, p)
	case 'n':
		f.batch.AddNull(id)
		return p + len("null")
	case '{', '[':
		if depth == maxDepth {
			f.err = errTooDeep
			return p
		}
		f.batch.AddNull(id)
		if c == '{' {
			return f.object(n, p, depth+1)
		}
		return f.member(n.itemNode(), id, p, depth+1)
	}
	end := min(f.enders.Next(p), f.end)
	f.batch.Mark(id, p, end)
	return end
}

// identify returns a node's ID, or zero after a fault. first is its value's first byte.
func (f *flattener) identify(n *node, parent udx.FieldID, first byte) udx.FieldID {
	if n.id != 0 {
		return n.id
	}
	n.field.Parent, n.field.Literal = parent, true
	n.id = f.fields.AddLater(f.complete(n.field, first))
	if n.id == 0 {
		f.err = errTooMany
	}
	return n.id
}

func (f *flattener) text(id udx.FieldID, p int) int {
	b := f.batch
	from, to := p+1, f.quoting.Next(p+1)
	end := to
	if f.data[to] == '\\' {
		from = len(b.Data)
		b.Data, end = f.unescape(b.Data, p+1)
		to = len(b.Data)
	}
	b.Cells = append(b.Cells, udx.Cell{Field: id, Flags: udx.Quoted, Start: uint32(from), End: uint32(to)})
	return end + 1
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape appends the rest of a string, and returns where its closing quote is.
// jsontext.AppendUnquote would check the string again, a character at a time.
func (f *flattener) unescape(dst []byte, p int) ([]byte, int) {
	for data := f.data; ; {
		if data[p] != '\\' {
			stop := f.quoting.Next(p)
			dst, p = append(dst, data[p:stop]...), stop
			if data[p] == '"' {
				return dst, p
			}
		}
		if data[p+1] != 'u' {
			dst, p = append(dst, escapes[data[p+1]]), p+2
			continue
		}
		r := codeUnit(data[p:])
		p += 6
		if utf16.IsSurrogate(r) {
			var low rune
			if data[p] == '\\' && data[p+1] == 'u' {
				low, p = codeUnit(data[p:]), p+6
			}
			r = utf16.DecodeRune(r, low)
			if r == utf8.RuneError {
				f.err = errSurrogate
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

// codeUnit reads a valid escape such as \u00e9.
func codeUnit(escape []byte) (r rune) {
	for _, c := range escape[2:6] {
		r = r<<4 | rune(c&15+c>>6*9)
	}
	return r
}

func (f *flattener) skipComma(p int) int {
	p = skipSpace(f.data, p)
	if f.data[p] == ',' {
		return skipSpace(f.data, p+1)
	}
	return p
}

func skipSpace(data []byte, p int) int {
	for p < len(data) && data[p] <= ' ' && (data[p] == ' ' || data[p] == '\n' || data[p] == '\t' || data[p] == '\r') {
		p++
	}
	return p
}

// lookUp returns the member of n that opens at start, and where its value is. If
// there is none, or after a fault, it returns nil and where it stopped.
func (f *flattener) lookUp(n *node, start int) (m *node, value int) {
	p := skipSpace(f.data, start)
	if f.data[p] == '}' {
		return nil, p
	}
	end := f.quoting.Next(p + 1)
	name := f.data[p+1 : end]
	if f.data[end] == '\\' {
		f.name, end = f.unescape(f.name[:0], p+1)
		name = f.name
	}
	value = skipSpace(f.data, skipSpace(f.data, end+1)+len(":"))
	if f.err != nil {
		return nil, p
	}
	m = n.members[string(name)]
	if m == nil {
		m = f.newMember(n, string(name))
	}
	if m != nil && m.opening.Text == "" {
		m.opening = literal.New(string(f.data[start:value]))
	}
	return m, value
}

func (f *flattener) newMember(n *node, key string) *node {
	switch {
	case len(n.field.Path)+len(key) > maxPathBytes:
		f.err = errLongPath
		return nil
	case f.nodes > 2*udx.MaxFields:
		f.err = errTooMany
		return nil
	}
	path, name := key, cmp.Or(key, "blank")
	if path == "" || strings.ContainsAny(path, `."[`) {
		path = strconv.Quote(path)
	}
	if n.field.Path != "" {
		path, name = n.field.Path+"."+path, n.field.Name+"_"+name
	}
	m := &node{field: udx.Field{Path: path, Name: name}}
	m.asJSON = f.isWhole != nil && f.isWhole(path)
	if n.members == nil {
		n.members = map[string]*node{}
	}
	n.members[key] = m
	f.nodes++
	return m
}

func (n *node) arrayNode() *node {
	if n.array == nil {
		n.array = &node{field: udx.Field{Path: n.field.Path, Name: n.field.Name, Repeats: true}}
	}
	return n.array
}

func (n *node) wholeNode() *node {
	if n.self == nil {
		n.self = &node{field: n.field}
	}
	return n.self
}

func (n *node) itemNode() *node {
	if n.items == nil {
		n.items = &node{field: udx.Field{Path: n.field.Path + "[]", Name: "value"}}
		if n.field.Name != "" {
			n.items.field.Name = n.field.Name + "_value"
		}
	}
	return n.items
}
