package xml

import (
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// content reads the source from i, and returns how far it came.
func (s *scanner) content(i int) int {
	data, nested := s.data, len(s.entities) > 0
	for i < len(data) {
		// Most text between tags only indents the next one.
		if data[i] != '<' {
			if tag := s.skipSpace(i); tag == len(data) || data[tag] == '<' {
				s.addRun(s.base+i, s.base+tag)
				i = tag
			}
		}
		switch {
		case i == len(data):
		case data[i] != '<':
			i = s.characters(i)
		case s.at(i+1) == '/':
			i = s.endTag(i)
		case data[i+1] == '!' || data[i+1] == '?':
			i = s.markup(i)
		default:
			i = s.element(i)
		}
		if s.whole == nil && !nested && !s.commit(i) {
			break
		}
	}
	return i
}

// element reads a start tag, and the rest of the element too if that is plain text.
func (s *scanner) element(start int) int {
	data := s.data
	name := data[start+1:]
	n := s.next.likely
	i := start + 1
	if n != nil && n.name.Leads(name) && endsName(name[len(n.name.Text)]) {
		i += len(n.name.Text)
	} else {
		n, i = s.childAt(i)
	}

	cell, qualified := len(s.cells), false
	s.cells = append(s.cells, udx.Cell{Field: n.field, Flags: udx.Null})
	if data[i] != '>' || s.dtd.shapesAttributes() || n.loose {
		n, i, qualified = s.attributes(n, i)
	}
	n.cell, n.qualified = cell, qualified
	if n.watched {
		s.enter(n, start)
	}

	if data[i] == '/' {
		i = s.expect(i+1, ">")
		s.fill(n, 0, 0)
	} else if end := s.textStops.Next(i + 1); n.endTag.Leads(data[end:]) {
		from, to := s.base+i+1, s.base+end
		s.addRun(from, to)
		s.fill(n, from, to)
		i = end + len(n.endTag.Text)
	} else {
		n.firstRun, n.hasText = len(s.runs), false
		s.open, s.next = n, &n.first
		if n.opens {
			s.openPiece(n)
		}
		return i + 1
	}
	s.next = &n.next
	if n.watched {
		s.leave(n, i)
	}
	return i
}

// childAt finds the element whose name starts at i, when the first guess is wrong.
func (s *scanner) childAt(i int) (n *node, end int) {
	name := s.data[i:]
	n = s.next.other
	if n != nil && n.name.Leads(name) && endsName(name[len(n.name.Text)]) {
		return n, i + len(n.name.Text)
	}
	name = s.word(i)
	if s.folding {
		n = s.foldedChild(name, i)
		if n != nil {
			return n, i + len(name)
		}
	}
	n = s.open.children[string(name)]
	if n == nil {
		n = s.child(s.open, s.newName(i), i)
	}
	s.next.learn(n)
	return n, i + len(name)
}

// word returns what stands at i in place of a name, unchecked.
func (s *scanner) word(i int) []byte {
	for n, c := range s.data[i:] {
		if endsName(c) {
			return s.data[i : i+n]
		}
	}
	return nil
}

// newName checks a name that has not been met at its path before.
func (s *scanner) newName(i int) string {
	name, end := s.name(i)
	if !endsName(s.data[end]) {
		s.unexpected(end, "the end of the name "+string(name))
	}
	return string(name)
}

func (s *scanner) endTag(start int) int {
	n := s.open
	i := start + len(n.endTag.Text)
	if !n.endTag.Leads(s.data[start:]) || n.depth == 0 || len(s.entities) > 0 {
		i = s.checkEndTag(start)
	}
	s.finishText(n)
	s.open, s.next = n.parent, &n.next
	if n.watched {
		s.leave(n, i)
	}
	return i
}

func (s *scanner) checkEndTag(start int) int {
	name, i := s.name(start + len("</"))
	switch {
	case s.open.depth == 0 || len(s.entities) > 0 && s.open == s.entities[len(s.entities)-1].open:
		s.fail(start, "</%s> has no start tag", name)
	case string(name) != s.open.name.Text && !s.isFoldedName(name):
		s.fail(start, "expected %s but found </%s>", s.open.endTag.Text, name)
	}
	return s.expect(s.skipSpace(i), ">")
}

// enter follows the start tag of a watched element.
func (s *scanner) enter(n *node, start int) {
	if n.role == inner && s.whole != nil {
		return
	}
	s.meet(n)
	s.entered, s.prolog = append(s.entered, n), noProlog
	switch n.role {
	case inner:
		s.beginPiece(n, start)
	case record:
		s.beginPiece(n, start)
		if s.job.lineage.selector != nil {
			s.enterHeir(n)
		}
	case outside:
		if n.qualified && slices.ContainsFunc(s.tag, (*attribute).isValue) {
			n.seen |= seenAttributes
		}
		if s.whole == nil {
			s.beginPiece(n, start)
		}
	case skipped:
		s.skipAttributes(n)
		s.cells, n.cell = s.cells[:n.cell], noCell
	default:
		s.skipAttributes(n)
		s.enterAncestor(n, start)
	}
}

// skipAttributes counts those of the start tag's attributes that are not loaded.
func (s *scanner) skipAttributes(n *node) {
	if !n.qualified {
		return
	}
	n.seen |= seenAttributes
	for _, a := range s.tag {
		if a.isValue() && a.field == 0 {
			s.left++
		}
	}
}

func (s *scanner) meet(n *node) {
	if !n.met {
		n.met, s.met = true, append(s.met, n)
	}
}

// leave follows the end of a watched element.
func (s *scanner) leave(n *node, end int) {
	switch {
	case n.role == skipped:
		return
	case n.role == anchor || n.role == kept:
		if s.whole == n {
			s.whole = nil
		}
		s.moves = append(s.moves, move{node: n, leaving: true, at: s.inChunk(end)})
		return
	case s.whole == nil:
		s.addMark(n, udx.Null|udx.Closes, 0, 0)
		return
	}
	if own := s.cells[n.cell]; n.role == outside && own.Start < own.End {
		n.seen |= seenText
	}
	if n.asJSON {
		s.foldIntoJSON(n)
	}
	if s.whole == n {
		s.endPiece(n, s.inChunk(end))
	}
}
