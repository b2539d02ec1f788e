package xml

import (
	"encoding/json"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/udx"
)

// An element that the user wants whole becomes one JSON value. It is a string if it has
// only text. Otherwise it is an object, in which a name that repeats has an array:
//
//	<p id="7">x<n>A</n><n>B</n></p>   {"#text":"xAB","@id":"7","n":["A","B"]}

// member is an element or an attribute as a member of such an object.
type member struct {
	name   string
	parent udx.FieldID
}

// keepsWhole reports whether n becomes JSON. One that lies in another such is part of that.
func (j *job) keepsWhole(n *node) bool {
	if j.layout.Whole == nil || n.role != inner && n.role != outside || n.enclosesRecords() {
		return false
	}
	for above := n.parent; above != nil; above = above.parent {
		if above.asJSON {
			return false
		}
	}
	return j.layout.Whole(n.path())
}

func (s *scanner) noteMember(field udx.FieldID, m member) {
	if s.job.layout.Whole == nil {
		return
	}
	if s.members == nil {
		s.members = map[udx.FieldID]member{}
	}
	s.members[field] = m
}

// foldIntoJSON replaces the cells of an element that has just ended with one.
func (s *scanner) foldIntoJSON(n *node) {
	// Its own joins come last. The runs that they move stay in place for the text around it.
	own := len(s.joins)
	for own > 0 && s.joins[own-1].cell >= n.cell {
		own--
	}
	earlier := s.joins[:own]
	s.joins = s.joins[own:]
	s.joinRuns()
	s.joins = earlier

	cells := s.cells[n.cell:]
	if len(cells) == 1 && cells[0].Flags&udx.Null != 0 {
		return
	}
	if own := cells[0]; len(cells) == 1 && json.Valid(s.values[own.Start:own.End]) {
		return // its text is JSON already
	}
	start := len(s.values)
	s.values = s.appendJSON(s.values, cells)
	s.cells = append(s.cells[:n.cell], udx.Cell{Field: n.field, Start: uint32(start), End: uint32(len(s.values))})
}

// appendJSON appends the element whose cells these are.
func (s *scanner) appendJSON(dst []byte, cells []udx.Cell) []byte {
	own := cells[0]
	hasText := own.Flags&udx.Null == 0
	switch {
	case len(cells) > 1:
	case hasText:
		return rowtext.AppendJSONString(dst, s.values[own.Start:own.End])
	default:
		return append(dst, "null"...)
	}
	dst = append(dst, '{')
	if hasText {
		dst = rowtext.AppendJSONString(append(dst, `"#text":`...), s.values[own.Start:own.End])
		dst = append(dst, ',')
	}
	names, byName := s.groupChildren(cells)
	for _, name := range names {
		dst = append(rowtext.AppendJSONString(dst, []byte(name)), ':')
		dst = append(s.appendChildren(dst, byName[name]), ',')
	}
	dst[len(dst)-1] = '}'
	return dst
}

func (s *scanner) appendChildren(dst []byte, children [][]udx.Cell) []byte {
	if len(children) == 1 {
		return s.appendJSON(dst, children[0])
	}
	dst = append(dst, '[')
	for _, child := range children {
		dst = append(s.appendJSON(dst, child), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}

// groupChildren returns the cells of each of an element's attributes and children, by
// name, and the names in the order in which they first come.
func (s *scanner) groupChildren(cells []udx.Cell) (names []string, byName map[string][][]udx.Cell) {
	byName = map[string][][]udx.Cell{}
	for start, end := 1, 2; start < len(cells); start, end = end, end+1 {
		for end < len(cells) && s.members[cells[end].Field].parent != cells[0].Field {
			end++
		}
		name := s.members[cells[start].Field].name
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], cells[start:end])
	}
	return names, byName
}
