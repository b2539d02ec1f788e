package xsd

import (
	"maps"
	"slices"
	"strconv"
)

// count is how often something may occur: never, once, or many.
type count int

const many count = 2

// content is what a type or a group allows inside an element.
type content struct {
	elements   map[Name][]particle
	attributes map[Name]*node
	// wildcard is how often an xs:any lets in an element that is declared elsewhere.
	wildcard count
}

// particle is a child's declaration, and whether the child may occur more than once.
type particle struct {
	element *node
	repeats bool
}

func newContent() *content {
	return &content{elements: map[Name][]particle{}, attributes: map[Name]*node{}}
}

// contents returns the content of an element's type if it has what is wanted. Or else it
// returns that of each derived type which has, since xsi:type may choose any of them.
func (s *schema) contents(element *node, wanted func(*content) bool) (found []*content) {
	t := s.typeOf(element)
	types := []*node{t.definition}
	if t.builtIn != "" && t.builtIn != "anyType" {
		return nil
	}
	if t.definition != nil && !wanted(s.contentOf(t.definition)) {
		types = closure(t.definition, s.derived)
	}
	for _, definition := range types {
		if c := s.contentOf(definition); wanted(c) {
			found = append(found, c)
		}
	}
	return found
}

// contentOf works out the content of a type, a group or an attribute group. Nil is an
// unknown type, which may hold any element.
func (s *schema) contentOf(definition *node) *content {
	if definition == nil {
		return &content{wildcard: 1}
	}
	if c := s.known[definition]; c != nil {
		return c
	}
	s.known[definition] = newContent() // for a definition that leads back to itself
	c, body := newContent(), definition
	if from := derivation(definition); from != nil {
		body = from
		if base := s.typeIn(from, "base").definition; base != nil && from.tag == "extension" {
			c.add(s.contentOf(base), false)
		} else if base != nil { // a restriction lists its elements anew
			maps.Copy(c.attributes, s.contentOf(base).attributes)
		}
	}
	for _, n := range body.children {
		c.add(s.part(n), false)
	}
	s.known[definition] = c
	return c
}

// part works out what one node of a content model allows.
func (s *schema) part(n *node) *content {
	c, occurs, target := newContent(), maxOccurs(n), s.target(n)
	if target == nil || occurs == 0 {
		return c
	}
	switch n.tag {
	case "attribute":
		c.attributes[target.name()] = target
	case "element":
		for _, element := range closure(target, s.substitutes) {
			c.elements[element.name()] = []particle{{element: element}}
		}
	case "any":
		if n.attributes["processContents"] != "skip" {
			c.wildcard = 1
		}
	case "group", "attributeGroup":
		c.add(s.contentOf(target), false)
	case "sequence", "all", "choice":
		for _, child := range n.children {
			c.add(s.part(child), n.tag == "choice")
		}
	}
	if occurs == many {
		c.add(c, false)
	}
	return c
}

func maxOccurs(n *node) count {
	written, given := n.attributes["maxOccurs"]
	if !given {
		return 1
	}
	times, err := strconv.Atoi(written)
	if err != nil { // "unbounded"
		return many
	}
	return min(count(max(times, 0)), many)
}

// add takes in what follows, or what may come instead. A name that follows itself repeats.
func (c *content) add(other *content, instead bool) {
	maps.Copy(c.attributes, other.attributes)
	if instead {
		c.wildcard = max(c.wildcard, other.wildcard)
	} else {
		c.wildcard = min(c.wildcard+other.wildcard, many)
	}
	for name, particles := range other.elements {
		repeats := !instead && len(c.elements[name]) > 0
		var all []particle
		for _, p := range slices.Concat(c.elements[name], particles) {
			p.repeats = p.repeats || repeats
			if !slices.Contains(all, p) {
				all = append(all, p)
			}
		}
		c.elements[name] = all
	}
}
