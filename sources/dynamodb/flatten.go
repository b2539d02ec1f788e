package dynamodb

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/client/dynamo"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

// node is an attribute, or the elements of a list that is itself in a list.
type node struct {
	udx.Field
	skipped bool
	// ids are by variant: binary or not, and in a list or not.
	ids      [2][2]udx.FieldID
	members  map[string]*node
	elements *node
}

// fieldOf makes the node of an attribute of parent, or of the item if that is nil.
func (f *feed) fieldOf(parent *node, name string) *node {
	n := &node{Field: udx.Field{Path: name, Name: name}}
	if name == "" || strings.ContainsAny(name, `."[(`) {
		n.Path = strconv.Quote(name)
	}
	if parent != nil {
		n.Path, n.Name = parent.Path+"."+n.Path, parent.Name+"_"+name
		return n
	}
	n.Primary = 1 + slices.IndexFunc(f.key, func(c udx.Column) bool { return c.Name == name })
	if n.Primary == 0 {
		n.skipped = !kv.Wanted(f.request.Columns, name)
		return n
	}
	// Strings that spell one instant are still different keys.
	n.Always = true
	if f.key[n.Primary-1].Type.Kind != udx.Decimal {
		n.Type = udx.Type{Kind: udx.Text, Length: dynamo.MaxKeyBytes(n.Primary - 1)}
	}
	return n
}

// field returns a variant. Bytes cannot share a column with the other types,
// which mix as text, so they get a path of their own.
func (n *node) field(binary, listed bool) udx.Field {
	f := n.Field
	f.Repeats, f.Literal = listed, !binary
	if binary {
		f.Path, f.Type.Kind = f.Path+" (binary)", udx.Binary
	}
	return f
}

// flattener turns one segment's items into records.
type flattener struct {
	*feed
	*kv.Records
	root node
}

func (w *flattener) item(item dynamo.Item) error {
	if err := w.members(&w.root, 0, item); err != nil {
		return err
	}
	return w.End()
}

func (w *flattener) members(n *node, id udx.FieldID, members dynamo.Item) error {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		m := n.members[name]
		if m == nil {
			parent := n
			if n == &w.root {
				parent = nil
			}
			m = w.fieldOf(parent, name)
			if n.members == nil {
				n.members = map[string]*node{}
			}
			n.members[name] = m
		}
		if !m.skipped {
			if err := w.attribute(m, id, members[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// attribute adds a cell for the value, or one for each element of a list or a set.
func (w *flattener) attribute(n *node, parent udx.FieldID, value types.AttributeValue) error {
	elements, listed := dynamo.Elements(value)
	if !listed && !dynamo.IsNull(value) {
		return w.cell(n, parent, value, false, false)
	}
	binary := slices.ContainsFunc(elements, isBinary)
	for _, element := range elements {
		// Among bytes, a NULL holds its place in their column.
		if err := w.cell(n, parent, element, true, binary && dynamo.IsNull(element)); err != nil {
			return err
		}
	}
	return nil
}

func isBinary(value types.AttributeValue) bool {
	_, ok := value.(*types.AttributeValueMemberB)
	return ok
}

func (w *flattener) cell(n *node, parent udx.FieldID, value types.AttributeValue, listed, binary bool) (err error) {
	binary = binary || isBinary(value)
	id := &n.ids[index(binary)][index(listed)]
	if *id == 0 {
		n.Parent = parent
		if *id, err = w.Out.Declare(n.field(binary, listed)); err != nil {
			return err
		}
	}
	start := len(w.Data)
	var kind udx.Kind
	w.Data, kind = dynamo.AppendScalar(w.Data, value)
	if kind != udx.Unknown {
		w.Mark(*id, start, len(w.Data))
		if kind == udx.Text {
			w.Cells[len(w.Cells)-1].Flags = udx.Quoted
		}
		return nil
	}
	w.AddNull(*id)
	if m, ok := value.(*types.AttributeValueMemberM); ok {
		return w.members(n, *id, m.Value)
	}
	if n.elements == nil {
		n.elements = &node{Field: udx.Field{Path: n.Path + "[]", Name: n.Name + "_value"}}
	}
	return w.attribute(n.elements, *id, value)
}

func index(b bool) int {
	if b {
		return 1
	}
	return 0
}
