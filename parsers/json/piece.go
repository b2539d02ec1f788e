package json

import (
	"errors"

	"github.com/rowchute/rowchute/udx"
)

// A container of the envelope may be loaded: one around the records, if what lies
// outside them is wanted, and one that is too large to be read whole. Each of its
// children then takes a row, as udx.Opens describes.

// place is where a loaded container is in the scanner's own tree.
type place struct {
	// node is an object's own, or the member that an array is. It is nil in a
	// top-level array.
	node *node
	// holder is the parent field of what is in the container, and own the field of
	// its Opens.
	holder, own udx.FieldID
}

// loading reports whether the innermost container's children are loaded.
func (s *scanner) loading() bool { return len(s.open) > 0 && s.open[len(s.open)-1].loaded }

func (s *scanner) loadingRecord() bool {
	return len(s.open) > 0 && s.open[len(s.open)-1].at == inRecord
}

// findPlaces finds the containers that are open at the start of a chunk.
func (s *scanner) findPlaces() {
	s.places = s.places[:0]
	for depth, c := range s.open {
		var at place
		if c.loaded {
			at = s.placeOf(depth, c)
		}
		s.places = append(s.places, at)
	}
}

func (s *scanner) placeOf(depth int, c container) place {
	s.outside = c.at != inRecord
	if c.top {
		root := &s.root
		if s.outside {
			root = &s.outsideRoot
		}
		if root.self == nil {
			root.self = &node{field: udx.Field{Path: "{}", Name: "object", Hollow: true}}
		}
		return place{node: root, own: s.identify(root.self, 0, '{')}
	}
	around, listed := s.places[depth-1], s.open[depth-1].closer == ']'
	n := s.childNode(around, listed, c.name)
	switch {
	case n == nil:
		return place{}
	case c.closer == ']' && !listed:
		return place{node: n, holder: around.holder}
	case listed && c.at >= 0 && s.job.inherits():
		n = around.node // a record has only one such object around it
	}
	id := s.identify(n, around.holder, c.closer-2)
	if c.closer == ']' {
		n = n.itemNode()
	}
	return place{node: n, holder: id, own: id}
}

// childNode returns the node of a container's items or of one of its members. It is
// nil after a fault.
func (s *scanner) childNode(around place, listed bool, name string) *node {
	switch {
	case around.node == nil:
		return nil
	case listed:
		return around.node.arrayNode()
	}
	if m := around.node.members[name]; m != nil {
		return m
	}
	return s.newMember(around.node, name)
}

// push enters the object or array at p.
func (s *scanner) push(p int, c container) (end int, err error) {
	if len(s.open) == maxDepth {
		return p, &syntaxError{p, errTooDeep.Error()}
	}
	c.closer, c.name, c.starred = s.data[p]+2, s.pending, s.starred // as ASCII has it
	var at place
	if c.loaded {
		s.err = nil
		at = s.placeOf(len(s.open), c)
		if s.err != nil {
			return p, &syntaxError{p, s.err.Error()}
		}
	}
	if at.own != 0 {
		s.addMark(at.own, s.job.opens(c), p)
	}
	s.open, s.places = append(s.open, c), append(s.places[:len(s.open)], at)
	s.enter(c, aValueOrEnd, aNameOrEnd)
	return p + 1, nil
}

// pop leaves the innermost container at p.
func (s *scanner) pop(p int) {
	last := len(s.open) - 1
	if own := s.places[last].own; own != 0 && s.job.opens(s.open[last]) == udx.Opens {
		s.addMark(own, udx.Closes, p)
	}
	s.open = s.open[:last]
	s.endValue()
}

func (s *scanner) addMark(field udx.FieldID, flags udx.Flags, p int) {
	s.batch.Cells = append(s.batch.Cells, udx.Cell{Field: field, Flags: udx.Null | flags})
	s.batch.EndRow(s.cursor.line(p))
}

// isTooLarge reports whether the value at p, whose check has failed, is better entered
// than waited for.
func (s *scanner) isTooLarge(p int, err error) bool {
	limit := s.job.layout.PieceBytes
	if s.lines {
		limit *= longLine
	}
	return errors.Is(err, errMore) && !s.last && limit > 0 && len(s.data)-p >= max(limit, s.job.heldBytes())
}

// longLine is how many times the usual size a line of JSON may have and yet be read
// whole. Only then can it be rejected whole.
const longLine = 32

// child reads the value at p in a loaded container, unless it is on the way to the records.
func (s *scanner) child(p int) (end int, err error) {
	depth := len(s.open)
	around, listed := s.places[depth-1], s.open[depth-1].closer == ']'
	s.outside, s.err = s.at != inRecord, nil
	n := s.childNode(around, listed, s.pending)
	if s.err != nil {
		return p, &syntaxError{p, s.err.Error()}
	}
	c := s.data[p]
	enters := (c == '[' || c == '{') && !n.asJSON
	if s.job.inherits() {
		switch want := s.job.ancestors.want(n.field.Path); {
		case want == wantedWithin && enters:
			return s.push(p, container{at: offPath, loaded: true})
		case want != wanted:
			return s.skip(p)
		}
		enters = false
	}
	if enters && c == '[' && !listed {
		return s.push(p, container{at: s.at, loaded: true})
	}
	end, err = s.check(p)
	if enters && s.isTooLarge(p, err) {
		return s.push(p, container{at: s.at, loaded: true})
	}
	if err != nil {
		return p, err
	}
	cells := len(s.batch.Cells)
	ok := s.flattenOrReject(p, end, func() {
		if listed {
			s.cell(n, around.holder, p, depth)
		} else {
			s.member(n, around.holder, p, depth)
		}
	})
	if ok && len(s.batch.Cells) > cells {
		if s.job.inherits() {
			s.batch.Cells[cells].Flags |= inherited
		}
		s.endRow(p, end)
	}
	s.endValue()
	return end, nil
}

// skip passes a value that is not loaded, or enters it.
func (s *scanner) skip(p int) (end int, err error) {
	c := s.data[p]
	if c == '[' || c == '{' {
		return s.push(p, container{at: offPath})
	}
	if end, err = s.check(p); err != nil {
		return p, err
	}
	if c != 'n' {
		s.left++
	}
	s.endValue()
	return end, nil
}
