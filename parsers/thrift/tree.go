package thrift

import (
	"cmp"
	"fmt"
	"slices"

	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

// node is a place in the records, with the field that its values go to.
type node struct {
	*idl.Type
	path string
	id   udx.FieldID
	// members match a struct's Fields. A map's entries have the node's own field,
	// and a list has none but its item's.
	members   []*node
	key, item *node
	// json marks a struct inside itself, which would have columns without end.
	json bool
	// header is set for a struct's member.
	header header
}

type declarer func(udx.Field) (udx.FieldID, error)

// planter declares the fields of a struct, in the IDL's order.
type planter struct {
	out  declarer
	open []*idl.Type // the types around the current place
	err  error
}

func plant(out declarer, record *idl.Type) (*node, error) {
	p, root := planter{out: out, open: []*idl.Type{record}}, &node{Type: record}
	p.members(root, func(name string) udx.Field { return udx.Field{Path: name} })
	return root, p.err
}

func (p *planter) members(n *node, child func(name string) udx.Field) {
	lastID := 0
	for _, f := range n.Fields {
		m := p.node(f.Type, child(f.Name))
		n.members, m.header, lastID = append(n.members, m), newHeader(f, lastID), f.ID
	}
}

func (p *planter) node(t *idl.Type, field udx.Field) *node {
	n := &node{Type: t, path: field.Path, json: t.Wire == idl.Struct && slices.Contains(p.open, t)}
	if len(p.open) > maxDepth {
		p.err = cmp.Or(p.err, fmt.Errorf("the IDL nests types deeper than the limit of %d", maxDepth))
	}
	if p.err != nil {
		return n
	}
	p.open = append(p.open, t)
	defer func() { p.open = p.open[:len(p.open)-1] }()
	child := func(name string) udx.Field { return udx.Field{Parent: n.id, Path: field.Path + "." + name} }

	if t.Key == nil && t.Item == nil {
		field.Type = scalarType(t)
		if n.json {
			field.Type.Kind = udx.JSON
		}
		field.Always = field.Type.Kind != udx.Unknown
		n.id = p.declare(field)
		if !n.json {
			p.members(n, child)
		}
		return n
	}
	// The entries of a container that is itself a list's item need a field of their own.
	if field.Repeats {
		n.id = p.declare(field)
		n.item = p.node(t, child("item"))
		n.Type = &idl.Type{Wire: wrapper}
		return n
	}
	field.Repeats = true
	if t.Key == nil {
		n.item = p.node(t.Item, field)
		return n
	}
	n.id = p.declare(field)
	n.key, n.item = p.node(t.Key, child("key")), p.node(t.Item, child("value"))
	return n
}

// wrapper is the type of a node that is an occurrence around its item, and no more.
const wrapper = idl.Invalid - 1

func (p *planter) declare(field udx.Field) (id udx.FieldID) {
	field.Name = field.Path
	id, p.err = p.out(field)
	return id
}

// scalarType returns a column's type, which is Unknown for a struct.
func scalarType(t *idl.Type) udx.Type {
	switch {
	case t.Binary:
		return udx.Type{Kind: udx.Binary}
	case t.Enum != nil:
		return udx.Type{Kind: udx.Text}
	}
	switch t.Wire {
	case idl.Bool:
		return udx.Type{Kind: udx.Boolean}
	case idl.Byte:
		return udx.Type{Kind: udx.Integer, Bits: 8}
	case idl.I16:
		return udx.Type{Kind: udx.Integer, Bits: 16}
	case idl.I32:
		return udx.Type{Kind: udx.Integer, Bits: 32}
	case idl.I64:
		return udx.Type{Kind: udx.Integer}
	case idl.Double:
		return udx.Type{Kind: udx.Float}
	case idl.String:
		return udx.Type{Kind: udx.Text}
	case idl.UUID:
		return udx.Type{Kind: udx.UUID}
	}
	return udx.Type{}
}
