package xml

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"unicode/utf8"
)

// entity is a general or parameter entity that a DTD declares.
type entity struct {
	name string
	text []byte
	// plain text has nothing in it to be read as markup, a reference or a line end.
	plain bool
	// external entities are never opened, and unparsed ones may not be referred to.
	external, unparsed bool
}

// expansion is an entity that is being read.
type expansion struct {
	*entity
	reference int   // where the outermost reference is in the chunk
	open      *node // the element that the entity must leave open
	outer     source
}

// inChunk returns a position in the source as a position in the chunk.
func (s *scanner) inChunk(i int) int {
	if len(s.entities) > 0 {
		return s.entities[0].reference
	}
	return i
}

// reference reads the reference at start and appends its text, or else returns
// the entity that the caller has to read. One that is wrong adds nothing.
func (s *scanner) reference(start int) (end int, e *entity) {
	if c, size := predefined(s.data[start:]); size > 0 {
		s.values = append(s.values, c)
		return start + size, nil
	}
	if s.at(start+1) == '#' {
		r, end := s.charReference(start)
		s.values = utf8.AppendRune(s.values, r)
		return end, nil
	}
	name := s.entityName(start)
	if name == nil {
		s.blame(start, "'&' starts no reference", "write it as &amp;")
		return start + 1, nil
	}
	end = start + len(name) + len("&;")
	switch e = s.dtd.entity(name); {
	case e == nil:
		s.undeclared(name, start)
	case e.unparsed:
		s.fail(start, "&%s; refers to an entity that is not XML", name)
	case e.external:
		s.lack(start, fmt.Sprintf("&%s; is kept in another file, and none is ever opened", name), true)
	case e.plain:
		s.charge(len(e.text), start)
		s.values = append(s.values, e.text...)
	default:
		return end, e
	}
	return end, nil
}

func predefined(text []byte) (c byte, size int) {
	switch {
	case len(text) < 4:
	case string(text[:4]) == "&lt;":
		return '<', 4
	case string(text[:4]) == "&gt;":
		return '>', 4
	case len(text) >= 5 && string(text[:5]) == "&amp;":
		return '&', 5
	case len(text) < 6:
	case string(text[:6]) == "&quot;":
		return '"', 6
	case string(text[:6]) == "&apos;":
		return '\'', 6
	}
	return 0, 0
}

// entityName returns the name between the byte at start and a semicolon, or nil.
func (s *scanner) entityName(start int) []byte {
	end := start + 1 + nameLength(s.data[start+1:])
	if s.at(end) != ';' || end == start+1 {
		return nil
	}
	return s.data[start+1 : end]
}

func (s *scanner) charReference(start int) (r rune, end int) {
	i, radix := start+len("&#"), rune(10)
	if s.at(i) == 'x' {
		i, radix = i+1, 16
	}
	for ; ; i++ {
		digit := rune(s.at(i)) - '0'
		if digit > 9 {
			digit = (digit + '0' | 0x20) - 'a' + 10
			if digit < 10 {
				break
			}
		}
		if digit < 0 || digit >= radix {
			break
		}
		r = min(r*radix+digit, utf8.MaxRune+1)
	}
	if s.data[i] != ';' {
		s.blame(start, "'&#' starts no character reference", "write its '&' as &amp;")
		return utf8.RuneError, i
	}
	if !isChar(r) {
		s.blame(start, fmt.Sprintf("%.20s is not a character that XML allows", s.data[start:i+1]), "remove it")
	}
	return r, i + 1
}

// undeclared reads an entity as HTML does, since feeds and the DTDs that are
// never fetched both take their names from there.
func (s *scanner) undeclared(name []byte, at int) {
	text, known := s.html[string(name)]
	if !known {
		text = html.UnescapeString("&" + string(name) + ";")
		// A name that is unknown, or only starts like a known one, keeps its semicolon.
		if len(text) > 1 && strings.HasSuffix(text, ";") {
			s.lack(at, fmt.Sprintf("the entity &%.80s; is not declared", name), s.dtd != nil && s.dtd.incomplete)
			return
		}
		s.html[string(name)] = text
	}
	s.values = append(s.values, text...)
}

// lack notes a reference whose text is not to be had.
func (s *scanner) lack(at int, reason string, wellFormed bool) {
	const fix = "declare its text in the DOCTYPE, or write the text in its place"
	if !wellFormed {
		s.blame(at, reason, fix)
	} else if s.flaw == nil {
		s.flaw = s.newFault(at, reason, fix)
		s.flaw.excusable = true
	}
}

// charge counts text that the DTD adds. Even none has a price, or empty entities
// could be multiplied for ever.
func (s *scanner) charge(size, at int) {
	if s.expanded += size + 16; s.expanded > maxExpansion {
		s.refuse(at, fmt.Sprintf("entities expand to over %d MiB here, which is the limit", maxExpansion>>20), "")
	}
}

// expand calls read with an entity as the source, whose text is at base in the batch.
func (s *scanner) expand(e *entity, at, base int, read func()) {
	s.charge(len(e.text), at)
	depth := len(s.entities)
	if depth == maxEntityDepth {
		s.refuse(at, fmt.Sprintf("entities refer to themselves, or nest over %d deep", maxEntityDepth), "")
	}
	var spare source // its marks are reused
	if depth < cap(s.entities) {
		spare = s.entities[:depth+1][depth].outer
	}
	s.entities = append(s.entities, expansion{entity: e, reference: s.inChunk(at), open: s.open, outer: s.source})
	s.source = spare
	s.load(e.text, base, &s.sets)
	read()
	x := &s.entities[depth]
	if s.open != x.open {
		s.fail(0, "%s is missing", s.open.endTag.text)
	}
	s.source, x.outer = x.outer, s.source
	s.entities = s.entities[:depth]
}

// include reads an entity as content.
func (s *scanner) include(e *entity, at int) {
	base := len(s.values)
	s.values = append(s.values, e.text...)
	s.expand(e, at, base, func() { s.content() })
}

func newEntity(name string, text []byte) *entity {
	return &entity{name: name, text: text, plain: !bytes.ContainsAny(text, "<>&\t\r\n")}
}
