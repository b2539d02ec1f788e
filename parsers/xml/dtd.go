package xml

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// dtd is what a DOCTYPE's internal subset declares. It does not change once
// read, and a nil one declares nothing.
type dtd struct {
	subset               string
	entities, parameters map[string]*entity
	// attributes has the lists, by element, that change what a start tag says.
	attributes map[string]*attributeList
	declared   map[[2]string]bool // element and attribute
	// incomplete means that some of the DTD is in other files.
	incomplete bool
}

type attributeList struct {
	defaults  []setting
	tokenized map[string]bool
}

func (d *dtd) equals(other *dtd) bool {
	return d == other || d != nil && other != nil && d.subset == other.subset && d.incomplete == other.incomplete
}

func (d *dtd) shapesAttributes() bool { return d != nil && len(d.attributes) > 0 }

func (d *dtd) entity(name []byte) *entity {
	if d == nil {
		return nil
	}
	return d.entities[string(name)]
}

// The grammar below is that of XML 1.0, sections 2.8, 3.2, 3.3, 4.2 and 4.7.

func (s *scanner) doctype(start int) int {
	s.startDocument(start, afterDoctype, "a DOCTYPE")
	s.inDoctype = true
	s.folding = false // its declarations go by names as they are written
	s.dtd = &dtd{
		entities: map[string]*entity{}, parameters: map[string]*entity{},
		attributes: map[string]*attributeList{}, declared: map[[2]string]bool{},
	}
	_, i := s.name(s.needSpace(start + len("<!DOCTYPE")))
	i = s.skipSpace(i)
	if s.at(i) != '[' && s.at(i) != '>' {
		i, s.dtd.incomplete = s.skipSpace(s.externalID(i, false)), true
	}
	if s.at(i) == '[' {
		end := s.declarations(i + 1)
		s.dtd.subset = string(s.data[i:end])
		i = s.skipSpace(s.expect(end, "]"))
	}
	i = s.expect(i, ">")
	s.prolog, s.inDoctype = afterDoctype, false
	return i
}

// declarations reads up to the end of the internal subset, or of an entity in it.
func (s *scanner) declarations(i int) int {
	for {
		i = s.skipSpace(i)
		switch {
		case i == len(s.data) || s.data[i] == ']' && len(s.entities) == 0:
			return i
		case s.has(i, "%"):
			i = s.parameterReference(i)
		case s.has(i, "<?"):
			i = s.instruction(i)
		case s.has(i, "<!--"):
			i = s.comment(i)
		default:
			i = s.expect(s.skipSpace(s.markupDeclaration(s.expect(i, "<!"))), ">")
		}
	}
}

func (s *scanner) markupDeclaration(start int) int {
	keyword, i := s.keyword(start, "ELEMENT", "ATTLIST", "ENTITY", "NOTATION")
	i = s.needSpace(i)
	if keyword == "ENTITY" {
		return s.entityDeclaration(i)
	}
	name, i := s.name(i)
	switch keyword {
	case "ELEMENT":
		return s.contentModel(s.needSpace(i))
	case "ATTLIST":
		return s.attributeDeclarations(string(name), i)
	}
	return s.externalID(s.needSpace(i), true)
}

func (s *scanner) keyword(i int, keywords ...string) (string, int) {
	end := i + tokenLength(s.data[i:])
	s.at(end)
	k := slices.Index(keywords, string(s.data[i:end]))
	if k < 0 {
		s.fail(i, "expected one of %s", strings.Join(keywords, ", "))
	}
	return keywords[k], end
}

func (s *scanner) parameterReference(start int) int {
	name := s.entityName(start)
	if name == nil {
		s.fail(start, "'%%' starts no reference")
	}
	if e := s.dtd.parameters[string(name)]; e == nil || e.external {
		s.dtd.incomplete = true
	} else {
		s.expand(e, start, 0, func() { s.declarations(0) })
	}
	return start + len(name) + len("%;")
}

func (s *scanner) externalID(i int, publicAlone bool) int {
	keyword, i := s.keyword(i, "SYSTEM", "PUBLIC")
	start := s.needSpace(i)
	id, i := s.quoted(start)
	if keyword == "SYSTEM" {
		return i
	}
	if rest := bytes.TrimLeft(id, letters+digits+" \r\n-'()+,./:=?;!*#@$_%"); len(rest) > 0 {
		s.fail(start, "a public identifier holds %s", describeChar(rest))
	}
	if !publicAlone || s.at(s.skipSpace(i)) != '>' {
		_, i = s.quoted(s.needSpace(i))
	}
	return i
}

func (s *scanner) entityDeclaration(i int) int {
	table, general := s.dtd.entities, s.at(i) != '%'
	if !general {
		table, i = s.dtd.parameters, s.needSpace(i+1)
	}
	name, i := s.name(i)
	e := &entity{name: string(name), external: true}
	i = s.needSpace(i)
	if s.at(i) == '"' || s.at(i) == '\'' {
		var text []byte
		text, i = s.entityValue(i)
		e = newEntity(e.name, text)
	} else if i = s.externalID(i, false); general && s.at(s.skipSpace(i)) != '>' {
		_, i = s.name(s.needSpace(s.expect(s.needSpace(i), "NDATA")))
		e.unparsed = true
	}
	if table[e.name] == nil {
		table[e.name] = e
	}
	return i
}

// entityValue reads a literal in which only character references are replaced.
func (s *scanner) entityValue(start int) (text []byte, end int) {
	_, end = s.quoted(start)
	for i := start + 1; i < end-1; {
		switch c := s.data[i]; {
		case c == '&' && s.at(i+1) == '#':
			var r rune
			r, i = s.charReference(i)
			text = utf8.AppendRune(text, r)
		case c == '%' || c == '&' && s.entityName(i) == nil:
			s.fail(i, "an entity's value holds a bare %q", c)
		case c == '\r' && len(s.entities) == 0:
			i++
			if s.at(i) != '\n' {
				text = append(text, '\n')
			}
		default:
			text, i = append(text, c), i+1
		}
	}
	return text, end
}

func (s *scanner) attributeDeclarations(element string, i int) int {
	for s.at(s.skipSpace(i)) != '>' {
		name, end := s.name(s.needSpace(i))
		var tokenized bool
		tokenized, i = s.attributeType(s.needSpace(end))
		keyword := ""
		i = s.needSpace(i)
		if s.at(i) == '#' {
			keyword, i = s.keyword(i+1, "REQUIRED", "IMPLIED", "FIXED")
			if keyword == "FIXED" {
				i = s.needSpace(i)
			}
		}
		var value *string
		if keyword == "" || keyword == "FIXED" {
			start := len(s.values)
			i = s.normalize(i+1, s.quote(i))
			i = s.expect(i, string(rune(s.at(i))))
			value, s.values = new(string(s.values[start:])), s.values[:start]
			if s.flaw != nil {
				s.flaw.excusable = false // records may yet be given this value
			}
		}
		s.dtd.declare(element, string(name), tokenized, value)
	}
	return i
}

// declare notes an attribute's first declaration. value is its default, if any.
func (d *dtd) declare(element, name string, tokenized bool, value *string) {
	key := [2]string{element, name}
	known := d.declared[key]
	d.declared[key] = true
	if known || !tokenized && value == nil {
		return
	}
	list := d.attributes[element]
	if list == nil {
		list = &attributeList{tokenized: map[string]bool{}}
		d.attributes[element] = list
	}
	list.tokenized[name] = tokenized
	if value != nil {
		if tokenized {
			*value = collapse(*value)
		}
		list.defaults = append(list.defaults, setting{name, *value})
	}
}

// collapse leaves one space between the tokens of a value, and none around them.
func collapse(value string) string {
	return strings.Join(strings.FieldsFunc(value, func(r rune) bool { return r == ' ' }), " ")
}

func (s *scanner) attributeType(i int) (tokenized bool, end int) {
	length := tokenLength
	if s.at(i) != '(' {
		var keyword string
		keyword, i = s.keyword(i, "CDATA", "ID", "IDREF", "IDREFS", "ENTITY", "ENTITIES", "NMTOKEN", "NMTOKENS", "NOTATION")
		if keyword != "NOTATION" {
			return keyword != "CDATA", i
		}
		i, length = s.needSpace(i), nameLength
	}
	for separator := "("; separator == "(" || s.at(i) != ')'; separator = "|" {
		i = s.skipSpace(s.expect(i, separator))
		size := length(s.data[i:])
		if size == 0 {
			s.unexpected(i, "a name")
		}
		i = s.skipSpace(i + size)
	}
	return true, i + 1
}

// contentModel checks an element's declaration, which is then of no use.
func (s *scanner) contentModel(start int) int {
	if s.at(start) != '(' {
		_, end := s.keyword(start, "EMPTY", "ANY")
		return end
	}
	i := s.skipSpace(start + 1)
	if !s.has(i, "#PCDATA") {
		return s.particle(start, 0)
	}
	i = s.skipSpace(i + len("#PCDATA"))
	if s.at(i) == ')' && s.at(i+1) != '*' {
		return i + 1
	}
	for s.at(i) == '|' {
		_, i = s.name(s.skipSpace(i + 1))
		i = s.skipSpace(i)
	}
	return s.expect(i, ")*")
}

// particle reads a name, a choice or a sequence, and how often it may occur.
func (s *scanner) particle(i, depth int) int {
	if depth == maxDepth {
		s.refuseDepth(i)
	}
	if s.at(i) == '(' {
		i = s.skipSpace(s.particle(s.skipSpace(i+1), depth+1))
		separator := ","
		if s.at(i) == '|' {
			separator = "|"
		}
		for s.at(i) != ')' {
			i = s.skipSpace(s.particle(s.skipSpace(s.expect(i, separator)), depth+1))
		}
		i++
	} else {
		_, i = s.name(i)
	}
	if strings.IndexByte("?*+", s.at(i)) >= 0 {
		i++
	}
	return i
}
