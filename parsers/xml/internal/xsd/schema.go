package xsd

import "slices"

// schema is one given file, with all that it imports and includes.
type schema struct {
	// namespace is the given file's.
	namespace string
	documents []*document
	// partial has each namespace that a file was read for, and is true if one of them was not at hand.
	partial map[string]bool
	globals map[global]*node
	// substitutes has the elements that may stand in for each, and derived the types that
	// are based on each.
	substitutes, derived map[*node][]*node
	// known has the content of each type and group that has been asked for.
	known map[*node]*content
	// values has the same for each simple type.
	values map[*node]valueType
}

// global identifies a definition at the top of a file. Simple and complex types share the kind "type".
type global struct {
	kind string
	name Name
}

func newSchema(namespace string) *schema {
	return &schema{
		namespace: namespace, partial: map[string]bool{}, globals: map[global]*node{},
		substitutes: map[*node][]*node{}, derived: map[*node][]*node{},
		known: map[*node]*content{}, values: map[*node]valueType{},
	}
}

// add takes in a file's definitions, and reports whether the file is new.
func (s *schema) add(d *document) bool {
	if slices.Contains(s.documents, d) {
		return false
	}
	s.documents = append(s.documents, d)
	if _, seen := s.partial[d.namespace]; !seen {
		s.partial[d.namespace] = false
	}
	for _, n := range d.root.children {
		key := global{n.tag, n.name()}
		if n.tag == "simpleType" || n.tag == "complexType" {
			key.kind = "type"
		}
		if s.globals[key] == nil {
			s.globals[key] = n
		}
	}
	return true
}

func (s *schema) find(kind string, name Name) *node { return s.globals[global{kind, name}] }

// link checks that the names which the files use are defined, and notes what derives from what.
func (s *schema) link() error {
	for _, d := range s.documents {
		if err := s.check(d.root); err != nil {
			return err
		}
		for _, n := range d.root.children {
			for _, name := range n.references("substitutionGroup") {
				head := s.find("element", name)
				s.substitutes[head] = append(s.substitutes[head], n)
			}
			if from := derivation(n); n.tag == "complexType" && from != nil {
				base := s.typeIn(from, "base").definition
				s.derived[base] = append(s.derived[base], n)
			}
		}
	}
	return nil
}

// check passes over the names in a namespace whose files are not all at hand. What they
// define is left to inference.
func (s *schema) check(n *node) error {
	for _, use := range []struct{ attribute, kind string }{
		{"type", "type"}, {"base", "type"}, {"itemType", "type"}, {"memberTypes", "type"},
		{"substitutionGroup", "element"}, {"ref", n.tag},
	} {
		for _, name := range n.references(use.attribute) {
			_, isBuiltIn := builtIns[name.Local]
			partial, read := s.partial[name.Space]
			switch {
			case s.find(use.kind, name) != nil, name.Space == xsdSpace && (isBuiltIn || use.kind != "type"):
			case name.Space == xsdSpace, name.Space == "", read && !partial:
				return n.errorf("the %s %s is not defined; give the main schema, which includes the others",
					use.kind, n.attributes[use.attribute])
			}
		}
	}
	for _, child := range n.children {
		if err := s.check(child); err != nil {
			return err
		}
	}
	return nil
}

// typeRef is a type: one that a file defines, or else a built-in one. With neither it is
// unknown, and so allows anything.
type typeRef struct {
	definition *node
	builtIn    string
}

func (s *schema) named(name Name) typeRef {
	if name.Space == xsdSpace {
		return typeRef{builtIn: name.Local}
	}
	return typeRef{definition: s.find("type", name)}
}

// typeIn returns the type that a node defines inside itself, or else names in an attribute.
func (s *schema) typeIn(n *node, attribute string) typeRef {
	if names := n.references(attribute); len(names) > 0 {
		return s.named(names[0])
	}
	return typeRef{definition: n.child("simpleType", "complexType")}
}

// typeOf returns the type of an element or attribute. An element that gives none has that of
// the one it stands in for.
func (s *schema) typeOf(declaration *node) typeRef {
	for range maxDepth {
		t, heads := s.typeIn(declaration, "type"), declaration.references("substitutionGroup")
		if t != (typeRef{}) || len(heads) == 0 || s.find("element", heads[0]) == nil {
			return t
		}
		declaration = s.find("element", heads[0])
	}
	return typeRef{}
}

// target returns what a node refers to by its ref, or the node itself if it has none.
func (s *schema) target(n *node) *node {
	if names := n.references("ref"); len(names) > 0 {
		return s.find(n.tag, names[0])
	}
	return n
}

// derivation returns the xs:extension or xs:restriction of a type, or nil.
func derivation(definition *node) *node {
	if wrapper := definition.child("simpleContent", "complexContent"); wrapper != nil {
		definition = wrapper
	}
	return definition.child("extension", "restriction")
}

// closure returns a node and all that can be reached from it.
func closure(start *node, edges map[*node][]*node) []*node {
	all, seen := []*node{start}, map[*node]bool{start: true}
	for i := 0; i < len(all); i++ {
		for _, next := range edges[all[i]] {
			if !seen[next] {
				all, seen[next] = append(all, next), true
			}
		}
	}
	return all
}
