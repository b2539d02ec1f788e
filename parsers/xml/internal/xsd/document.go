package xsd

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"

	"github.com/rowchute/rowchute/internal/format/charset"
)

// xsdSpace is the namespace of schemas themselves, and of the built-in types.
const xsdSpace = "http://www.w3.org/2001/XMLSchema"

// maxDepth bounds how deep a schema's elements nest, and how long a chain of its definitions is.
const maxDepth = 200

// document is one schema file.
type document struct {
	path string
	root *node
	// namespace is its target. A file that has none takes that of the file which includes it.
	namespace string
	adopted   bool
}

// node is an element of a schema file, such as xs:element or xs:sequence.
type node struct {
	tag        string
	attributes map[string]string
	children   []*node
	parent     *node
	// prefixes has the namespace of each prefix in scope, and the default one under "".
	prefixes map[string]string
	in       *document
	line     int
}

// child returns the first child with one of the tags, or nil.
func (n *node) child(tags ...string) *node {
	for _, c := range n.children {
		for _, tag := range tags {
			if c.tag == tag {
				return c
			}
		}
	}
	return nil
}

// name returns the name that a node declares or defines.
func (n *node) name() Name {
	name := Name{Local: n.attributes["name"]}
	if n.parent == n.in.root || cmp.Or(n.attributes["form"], n.in.root.attributes[n.tag+"FormDefault"]) == "qualified" {
		name.Space = cmp.Or(n.attributes["targetNamespace"], n.in.namespace)
	}
	return name
}

// references returns the names in an attribute such as type or memberTypes.
func (n *node) references(attribute string) (names []Name) {
	for written := range strings.FieldsSeq(n.attributes[attribute]) {
		prefix, local, prefixed := strings.Cut(written, ":")
		if !prefixed {
			prefix, local = "", written
		}
		space := n.prefixes[prefix]
		if space == "" && n.in.adopted {
			space = n.in.namespace
		}
		names = append(names, Name{space, local})
	}
	return names
}

func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", n.in.path, n.line, fmt.Errorf(format, args...))
}

var errNoSchema = errors.New("it is not an XML Schema, whose root is xs:schema")

// parse reads a schema file, without its annotations. Inherited is the namespace of the
// file that includes it, if one does.
func parse(path string, in io.Reader, inherited string) (*document, error) {
	decoder := xml.NewDecoder(charset.NewReader(in))
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		decode, err := charset.Lookup(label)
		if err != nil {
			return nil, err
		}
		return decode(in), nil
	}
	d := &document{path: path}
	top := &node{prefixes: map[string]string{"xml": "http://www.w3.org/XML/1998/namespace"}}
	for open, depth := top, 0; d.root == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil, errNoSchema
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.Directive:
			decoder.Entity = entities(string(t))
		case xml.StartElement:
			switch {
			case open == top && t.Name != xml.Name{Space: xsdSpace, Local: "schema"}:
				return nil, errNoSchema
			case depth == maxDepth:
				return nil, fmt.Errorf("its elements nest over %d deep, which is the limit", maxDepth)
			case t.Name.Space != xsdSpace || t.Name.Local == "annotation":
				if err := decoder.Skip(); err != nil {
					return nil, err
				}
			default:
				open, depth = open.add(t), depth+1
				open.in = d
				open.line, _ = decoder.InputPos()
			}
		case xml.EndElement:
			if open.parent == top {
				d.root = open
			}
			open, depth = open.parent, depth-1
		}
	}
	own := d.root.attributes["targetNamespace"]
	d.namespace, d.adopted = cmp.Or(own, inherited), own == "" && inherited != ""
	return d, nil
}

func (n *node) add(start xml.StartElement) *node {
	child := &node{tag: start.Name.Local, attributes: map[string]string{}, parent: n, prefixes: n.prefixes}
	bindings := map[string]string{}
	for _, a := range start.Attr {
		switch {
		case a.Name.Space == "xmlns":
			bindings[a.Name.Local] = a.Value
		case a.Name == xml.Name{Local: "xmlns"}:
			bindings[""] = a.Value
		case a.Name.Space == "":
			child.attributes[a.Name.Local] = strings.TrimSpace(a.Value)
		}
	}
	if len(bindings) > 0 {
		child.prefixes = maps.Clone(n.prefixes)
		maps.Copy(child.prefixes, bindings)
	}
	n.children = append(n.children, child)
	return child
}

// entities returns the short, plain entities of a DOCTYPE, with which some schemas spell
// their namespaces.
func entities(doctype string) map[string]string {
	values := map[string]string{}
	declaration := regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+(?:"([^"]{0,200})"|'([^']{0,200})')`)
	for _, match := range declaration.FindAllStringSubmatch(doctype, -1) {
		values[match[1]] = match[2] + match[3]
	}
	return values
}
