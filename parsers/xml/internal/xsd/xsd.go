// Package xsd answers one question from W3C XML Schemas: what may the element or
// attribute at a path hold, and may it repeat? It validates nothing else.
//
// A path is looked up only when it occurs, so recursive schemas and those with
// millions of paths cost no more than their files take to read.
package xsd

import (
	"slices"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

// Name is the name of an element, an attribute or a part of a schema.
type Name struct{ Space, Local string }

// Declaration is what the schemas say about a path. The zero value says nothing.
type Declaration struct {
	// Repeats is set if the element may occur more than once in its parent.
	Repeats bool
	// Type holds the values that any of the schemas allows, and Read respells them.
	Type udx.Type
	Read udx.Reader
	// ZoneOptional marks a zoned Type whose values may also be written with no zone.
	ZoneOptional bool
}

// Set is several schemas, such as one for each version of a feed. It gives the same answer
// for a document of any version. It is safe for concurrent use.
type Set struct {
	// Unread has the URLs of the imports and includes for which there is no file at hand.
	Unread []string

	mu      sync.Mutex // the schemas remember what they have worked out
	schemas []*schema
}

// match is an element's declaration in one schema.
type match struct {
	schema *schema
	particle
}

// Element looks up the element at a path from the root of a document.
func (s *Set) Element(path []Name) Declaration {
	s.mu.Lock()
	defer s.mu.Unlock()
	var values []valueType
	var repeats bool
	for _, m := range s.follow(path) {
		repeats = repeats || m.repeats
		if v, has := m.schema.valueOf(m.schema.typeOf(m.element)); has {
			values = append(values, v)
		}
	}
	d := declare(values)
	d.Repeats = repeats
	return d
}

// Attribute looks up an attribute of the element at a path.
func (s *Set) Attribute(path []Name, name Name) Declaration {
	s.mu.Lock()
	defer s.mu.Unlock()
	var values []valueType
	for _, m := range s.follow(path) {
		declares := func(c *content) bool { return c.attributes[name] != nil }
		for _, c := range m.schema.contents(m.element, declares) {
			v, _ := m.schema.valueOf(m.schema.typeOf(c.attributes[name]))
			values = append(values, v)
		}
	}
	return declare(values)
}

// follow returns the declarations of the last element of a path.
func (s *Set) follow(path []Name) (matches []match) {
	for i, name := range path {
		if len(matches) == 0 {
			matches = s.globals(name, i == 0)
			continue
		}
		var next []match
		for _, parent := range matches {
			for _, m := range s.children(parent, name, name.Space == path[i-1].Space) {
				if !slices.Contains(next, m) {
					next = append(next, m)
				}
			}
		}
		matches = next
	}
	return matches
}

// globals finds an element that a schema declares at its top. If one does, or if it is a
// document's root, then so do the other versions, each in its own namespace.
func (s *Set) globals(name Name, isRoot bool) (matches []match) {
	declares := func(in *schema) bool { return in.find("element", name) != nil }
	if !isRoot && !slices.ContainsFunc(s.schemas, declares) {
		return nil
	}
	for _, in := range s.schemas {
		element := in.find("element", name)
		if element == nil {
			element = in.find("element", Name{in.namespace, name.Local})
		}
		if element != nil {
			matches = append(matches, match{in, particle{element: element}})
		}
	}
	return matches
}

// children finds an element inside another. Versions often differ in their namespace, so a
// child that shares its parent's is matched with a declaration that does.
func (s *Set) children(parent match, name Name, sharesNamespace bool) (matches []match) {
	in, wanted := parent.schema, []Name{name}
	if sharesNamespace {
		wanted = append(wanted, Name{parent.element.name().Space, name.Local})
	}
	for _, name := range wanted {
		declares := func(c *content) bool { return len(c.elements[name]) > 0 }
		for _, c := range in.contents(parent.element, declares) {
			for _, p := range c.elements[name] {
				matches = append(matches, match{in, p})
			}
		}
		if len(matches) > 0 {
			return matches
		}
	}
	for _, c := range in.contents(parent.element, func(c *content) bool { return c.wildcard > 0 }) {
		for _, m := range s.globals(name, false) {
			m.repeats = c.wildcard > 1
			matches = append(matches, m)
		}
	}
	return matches
}
