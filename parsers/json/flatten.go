package json

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/internal/bytescan"
	"github.com/rowchute/rowchute/internal/chunk"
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
	errNotUTF8   = errors.New("the record is not valid UTF-8; convert the file, as with iconv")
	errSurrogate = errors.New(`a string has a \u escape for half a character`)
)

// node is a member of the records, or the items of an array that has no name.
type node struct {
	field udx.Field
	id    udx.FieldID
	// array is the same member where it is an array. The two become one field.
	array *node
	// quoted is the name as written, with its quotes.
	quoted  string
	members map[string]*node
	items   *node
	// first and next are the members that came first inside this one and next
	// after it the last time, and are likely to again.
	first, next *node
}

// flattener turns records that are known to be valid JSON into cells.
type flattener struct {
	fields *chunk.Fields
	root   node
	nodes  int

	batch *udx.Batch
	data  []byte
	marks bytescan.Marks // its quotes and backslashes
	end   int            // of the record
	err   error
}

func (f *flattener) flatten(p, end int) error {
	f.end, f.err = end, nil
	if f.data[p] == '{' {
		f.object(&f.root, p, 1)
	} else {
		f.member(f.root.itemNode(), 0, p, 1)
	}
	return f.err
}

// Each method below takes the offset of a value and returns its end. After a
// fault, that end means nothing.

func (f *flattener) object(n *node, p, depth int) int {
	likely := &n.first
	for p = skipSpace(f.data, p+1); f.data[p] != '}'; p = f.skipComma(p) {
		m := *likely
		if m == nil || len(f.data)-p < len(m.quoted) || string(f.data[p:p+len(m.quoted)]) != m.quoted {
			if m = f.lookUp(n, p); m == nil {
				return p
			}
			*likely = m
		}
		likely = &m.next
		colon := skipSpace(f.data, p+len(m.quoted))
		if p = f.member(m, n.id, skipSpace(f.data, colon+1), depth); f.err != nil {
			return p
		}
	}
	return p + 1
}

// member adds a cell for the value, or one for each item of an array. A null has
// none, since it would be an entry if the field turned out to be a list.
func (f *flattener) member(n *node, parent udx.FieldID, p, depth int) int {
	switch f.data[p] {
	case 'n':
		return p + len("null")
	case '[':
		if n.array == nil {
			n.array = &node{field: udx.Field{Path: n.field.Path, Name: n.field.Name, Repeats: true}}
		}
		for p = skipSpace(f.data, p+1); f.data[p] != ']'; p = f.skipComma(p) {
			if p = f.cell(n.array, parent, p, depth); f.err != nil {
				return p
			}
		}
		return p + 1
	}
	return f.cell(n, parent, p, depth)
}

func (f *flattener) cell(n *node, parent udx.FieldID, p, depth int) int {
	if n.id == 0 {
		n.field.Parent, n.field.Literal = parent, true
		if n.id = f.fields.Add(n.field); n.id == 0 {
			f.err = errTooMany
			return p
		}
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
		if f.batch.AddNull(id); c == '{' {
			return f.object(n, p, depth+1)
		}
		return f.member(n.itemNode(), id, p, depth+1)
	}
	end := p + 1
	for end < f.end && f.data[end] > ' ' && f.data[end] != ',' && f.data[end]|0x20 != '}' { // or ']'
		end++
	}
	f.batch.Mark(id, p, end)
	return end
}

func (f *flattener) text(id udx.FieldID, p int) int {
	b := f.batch
	end, escaped := f.stringEnd(p)
	from, to := p+1, end-1
	if escaped {
		var err error
		from = len(b.Data)
		if b.Data, err = jsontext.AppendUnquote(b.Data, f.data[p:end]); err != nil {
			f.err = errSurrogate
		}
		to = len(b.Data)
	}
	b.Cells = append(b.Cells, udx.Cell{Field: id, Flags: udx.Quoted, Start: uint32(from), End: uint32(to)})
	return end
}

func (f *flattener) stringEnd(p int) (end int, escaped bool) {
	for p = f.marks.Next(p + 1); f.data[p] == '\\'; p = f.marks.Next(p + 2) {
		escaped = true
	}
	return p + 1, escaped
}

func (f *flattener) skipComma(p int) int {
	if p = skipSpace(f.data, p); f.data[p] == ',' {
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

// lookUp returns the member of n whose name is at p, or nil after a fault.
func (f *flattener) lookUp(n *node, p int) *node {
	end, _ := f.stringEnd(p)
	if m := n.members[string(f.data[p:end])]; m != nil {
		return m
	}
	unquoted, err := jsontext.AppendUnquote(nil, f.data[p:end])
	switch {
	case err != nil:
		f.err = errSurrogate
	case len(n.field.Path)+len(unquoted) > maxPathBytes:
		f.err = errLongPath
	case f.nodes > 2*udx.MaxFields:
		f.err = errTooMany
	}
	if f.err != nil {
		return nil
	}
	path, name := string(unquoted), cmp.Or(string(unquoted), "blank")
	if path == "" || strings.ContainsAny(path, `."[`) {
		path = strconv.Quote(path)
	}
	if n != &f.root {
		path, name = n.field.Path+"."+path, n.field.Name+"_"+name
	}
	m := &node{field: udx.Field{Path: path, Name: name}, quoted: string(f.data[p:end])}
	if n.members == nil {
		n.members = map[string]*node{}
	}
	n.members[m.quoted] = m
	f.nodes++
	return m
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
