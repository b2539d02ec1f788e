package xml

import (
	"bytes"

	"github.com/rowchute/rowchute/parsers/internal/literal"
	"github.com/rowchute/rowchute/udx"
)

// attributes reads a start tag from the end of its name to its ">" or "/", and
// adds a cell for each attribute. It returns the variant of n that they call
// for, and whether the element is NULL if it is empty.
func (s *scanner) attributes(n *node, i int) (variant *node, end int, qualified bool) {
	data, first := s.data, len(s.cells)
	s.tag = s.tag[:0]
	s.tags++
	plain := !s.dtd.shapesAttributes() && !n.loose
	next := &n.firstAttribute
	for {
		a, start := next.likely, i
		if a != nil && a.opening.Leads(data[i:]) {
			i += len(a.opening.Text)
		} else if c := s.at(i); c == '>' || c == '/' {
			break
		} else if a, i = s.attributeAt(n, next, i); a == nil {
			break
		}
		if a.lastTag == s.tags {
			s.blame(s.skipSpace(start), "the attribute "+a.name+" is given twice", "")
		}
		a.lastTag, plain, next = s.tags, plain && a.plain, &a.next

		cell := udx.Cell{Field: a.field}
		if stop := s.valueStops.Next(i); s.at(stop) == data[i-1] {
			cell.Start, cell.End = uint32(s.base+i), uint32(s.base+stop)
			i = stop + 1
		} else {
			cell.Start, cell.End, i = s.value(i, stop)
		}
		s.cells, s.tag = append(s.cells, cell), append(s.tag, a)
	}
	if plain {
		return n, i, len(s.tag) > 0
	}
	variant, qualified = s.refine(n, first, i)
	return variant, i, qualified
}

// attributeAt reads up to an attribute's value when the first guess is wrong, and
// returns where that starts. With no attribute, it returns the tag's end.
func (s *scanner) attributeAt(n *node, next *guess[attribute], i int) (a *attribute, value int) {
	name := s.skipSpace(i)
	if c := s.at(name); c == '>' || c == '/' {
		return nil, name
	}
	a = next.other
	if a != nil && a.opening.Leads(s.data[i:]) {
		return a, i + len(a.opening.Text)
	}
	if name == i {
		s.unexpected(i, "a space or the end of the tag")
	}
	written := s.word(name)
	key, folded := written, false
	if s.folding && s.mayFoldIn(n) {
		key, folded = s.fold(written)
	}
	a = n.attributes[string(key)]
	if a == nil {
		s.newName(name)
		a = s.attribute(n, string(key), name)
	}
	value = s.equals(name+len(written)) + 1
	s.quote(value - 1)
	if !folded {
		next.learn(a)
		if a.opening.Text == "" {
			a.opening = literal.New(string(s.data[i:value]))
		}
	}
	return a, value
}

// value reads a value that starts at i and is not plain up to stop. It returns its
// range and the position after it.
func (s *scanner) value(i, stop int) (start, end uint32, next int) {
	quote := s.data[i-1]
	for c := s.at(stop); c != quote && (c == '"' || c == '\''); c = s.at(stop) {
		stop = s.valueStops.Next(stop + 1)
	}
	if s.data[stop] == quote {
		return uint32(s.base + i), uint32(s.base + stop), stop + 1
	}
	start = uint32(len(s.values))
	stop = s.normalize(i, quote)
	s.at(stop)
	return start, uint32(len(s.values)), stop + 1
}

// normalize appends an attribute's value as XML 1.0, 3.3.3 has it, up to the
// closing quote or the end of the source, and returns where that is.
func (s *scanner) normalize(i int, quote byte) int {
	for {
		stop := s.unescape(i, s.valueStops)
		if stop == len(s.data) || s.data[stop] == quote {
			return stop
		}
		i = stop + 1
		switch c := s.data[stop]; c {
		case '<':
			s.fail(stop, "an attribute's value holds '<', or lacks its closing quote")
		case '&':
			var e *entity
			i, e = s.reference(stop)
			if e != nil {
				s.expand(e, stop, 0, func() { s.normalize(0, 0) })
			}
		case '"', '\'':
			s.values = append(s.values, c)
		default:
			if c != '\r' || len(s.entities) > 0 || s.at(i) != '\n' {
				s.values = append(s.values, ' ')
			}
		}
	}
}

// refine takes a second look at a start tag whose attributes are not all plain
// values. Their cells start at first.
func (s *scanner) refine(base *node, first, at int) (n *node, qualified bool) {
	if s.dtd.shapesAttributes() {
		s.applyDeclarations(base, first, at)
	}
	cells := s.cells[first:]
	value := func(k int) []byte { return s.values[cells[k].Start:cells[k].End] }
	s.key = s.key[:0]
	for k, a := range s.tag {
		s.key = a.appendSetting(s.key, value(k))
		if a.loose {
			s.bindLoose(a.name)
		}
	}
	if base.loose {
		s.bindLoose(base.name.Text)
	}
	n = base
	if len(s.key) > 0 {
		n = s.variant(base, s.key, at)
	}
	s.cells = s.cells[:first]
	s.cells[first-1].Field = n.field
	for k, a := range s.tag {
		if n != base {
			a = s.attribute(n, a.name, at)
		}
		if a.field != 0 {
			s.cells = append(s.cells, udx.Cell{Field: a.field, Start: cells[k].Start, End: cells[k].End})
		}
		if a.isNil {
			flag := string(bytes.Trim(value(k), whitespace))
			qualified = qualified || flag == "true" || flag == "1"
		}
		qualified = qualified || a.isData
	}
	return n, qualified
}

// applyDeclarations gives a start tag the defaults and the tighter whitespace
// that the DTD declares for it.
func (s *scanner) applyDeclarations(n *node, first, at int) {
	list := s.dtd.attributes[n.name.Text]
	if list == nil {
		return
	}
	for k, a := range s.tag {
		if list.tokenized[a.name] {
			c := &s.cells[first+k]
			c.Start, c.End = s.addValue(collapse(string(s.values[c.Start:c.End])))
		}
	}
	for _, d := range list.defaults {
		if a := s.attribute(n, d.name, at); a.lastTag != s.tags {
			s.charge(len(d.value), at)
			start, end := s.addValue(d.value)
			// A batch is known to be swollen by its bytes, so even an empty default takes some.
			s.values = append(s.values, make([]byte, 16)...)
			s.cells, s.tag = append(s.cells, udx.Cell{Start: start, End: end}), append(s.tag, a)
		}
	}
}

func (s *scanner) addValue(value string) (start, end uint32) {
	start = uint32(len(s.values))
	s.values = append(s.values, value...)
	return start, uint32(len(s.values))
}
