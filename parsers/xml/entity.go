package xml

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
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

// reference reads a reference that is not predefined and appends its text, or else
// returns the entity that the caller has to read.
func (s *scanner) reference(start int) (end int, e *entity) {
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

// predefined is XML's five entities, placed by the sum of their first two letters
// so that telling them apart takes no branch.
var predefined = [16]struct {
	word, mask uint64 // its spelling, read as a little-endian word
	size       uint8
	char       byte
}{
	('l' + 't') % 16: {'&' | 'l'<<8 | 't'<<16 | ';'<<24, 1<<32 - 1, 4, '<'},
	('g' + 't') % 16: {'&' | 'g'<<8 | 't'<<16 | ';'<<24, 1<<32 - 1, 4, '>'},
	('a' + 'm') % 16: {'&' | 'a'<<8 | 'm'<<16 | 'p'<<24 | ';'<<32, 1<<40 - 1, 5, '&'},
	('q' + 'u') % 16: {'&' | 'q'<<8 | 'u'<<16 | 'o'<<24 | 't'<<32 | ';'<<40, 1<<48 - 1, 6, '"'},
	('a' + 'p') % 16: {'&' | 'a'<<8 | 'p'<<16 | 'o'<<24 | 's'<<32 | ';'<<40, 1<<48 - 1, 6, '\''},
}

// unescape appends the source from i on, replacing predefined entities, up to any
// other of the stops. It returns that stop.
func (s *scanner) unescape(i int, stops bytescan.Marks) int {
	// A short piece is moved as one block, spare bytes and all.
	const block = 32
	data, out := s.data, s.values
	for {
		stop := stops.Next(i)
		if n := len(out); stop-i <= block && i+block <= len(data) && n+block <= cap(out) {
			*(*[block]byte)(out[n : n+block]) = [block]byte(data[i:])
			out = out[:n+stop-i]
		} else {
			out = append(out, data[i:stop]...)
		}
		word := wordAt(data, stop)
		e := &predefined[(word>>8+word>>16)%16]
		if e.size == 0 || word&e.mask != e.word {
			s.values = out
			return stop
		}
		out, i = append(out, e.char), stop+int(e.size)
	}
}

// wordAt returns eight bytes of data, or as many as there are.
func wordAt(data []byte, i int) uint64 {
	if i+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[i:])
	}
	var last [8]byte
	copy(last[:], data[i:])
	return binary.LittleEndian.Uint64(last[:])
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
	for ; digitValue(s.at(i)) < radix; i++ {
		r = min(r*radix+digitValue(s.data[i]), utf8.MaxRune+1)
	}
	if s.data[i] != ';' {
		s.blame(start, "'&#' starts no character reference", "write its '&' as &amp;")
		return utf8.RuneError, i
	}
	if !isChar(r) {
		s.blame(start, fmt.Sprintf("%.20s is not a character that XML allows", s.data[start:i+1]), fixForbidden)
	}
	return r, i + 1
}

// digitValue is 16 for what is no hexadecimal digit.
func digitValue(c byte) rune {
	switch {
	case c-'0' < 10:
		return rune(c - '0')
	case c|0x20-'a' < 6:
		return rune(c|0x20-'a') + 10
	}
	return 16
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
	s.expanded += size + 16
	if s.expanded > maxExpansion {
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
		s.fail(0, "%s is missing", s.open.endTag.Text)
	}
	s.source, x.outer = x.outer, s.source
	s.entities = s.entities[:depth]
}

// include reads an entity as content.
func (s *scanner) include(e *entity, at int) {
	base := len(s.values)
	s.values = append(s.values, e.text...)
	s.expand(e, at, base, func() { s.content(0) })
}

func newEntity(name string, text []byte) *entity {
	return &entity{name: name, text: text, plain: !bytes.ContainsAny(text, "<>&\t\r\n")}
}
