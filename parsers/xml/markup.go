package xml

import (
	"bytes"
	"fmt"
)

// markup reads what starts with "<!" or "<?" in content.
func (s *scanner) markup(i int) int {
	switch {
	case s.has(i, "<![CDATA["):
		return s.cdata(i)
	case s.has(i, "<!--"):
		return s.comment(i)
	case s.has(i, "<?xml") && isSpace(s.at(i+len("<?xml"))):
		return s.declaration(i)
	case s.has(i, "<?"):
		return s.instruction(i)
	case s.has(i, "<!DOCTYPE"):
		return s.doctype(i)
	case bytes.EqualFold(s.word(i), []byte("<!doctype")) && s.open.depth == 0:
		s.refuse(i, "this is HTML, not XML", "check that the download did not fetch an error page")
	}
	s.at(i + len("<!doctype")) // so that a cut cannot change the message
	s.unexpected(i+len("<!"), "a comment, CDATA or a DOCTYPE")
	return 0
}

func (s *scanner) comment(start int) int {
	end := s.find(start+len("<!--"), "--")
	if s.at(end+2) != '>' {
		s.blame(end, "a comment holds '--'", "")
		end = s.find(end, "-->")
	}
	return end + len("-->")
}

func (s *scanner) instruction(start int) int {
	target, i := s.name(start + len("<?"))
	if bytes.EqualFold(target, []byte("xml")) {
		s.fail(start, "<?%s may only start a declaration, as in <?xml version=\"1.0\"?>", target)
	}
	if !s.has(i, "?>") {
		i = s.needSpace(i)
	}
	return s.find(i, "?>") + len("?>")
}

// startDocument checks that a declaration or DOCTYPE may stand at i. They may
// follow an earlier document, as in files that were concatenated.
func (s *scanner) startDocument(i int, stage prolog, what string) {
	if s.open.depth > 0 {
		s.fail(i, "found %s before %s", what, s.open.endTag.Text)
	}
	if s.prolog >= stage {
		s.fail(i, "expected an element but found %s", what)
	}
}

func (s *scanner) declaration(start int) int {
	s.startDocument(start, afterDeclaration, "an XML declaration")
	i := start + len("<?xml")
	// setting reads a pseudo-attribute, if it is the next one.
	setting := func(name string, valid func([]byte) bool) string {
		at := s.skipSpace(i)
		if at == i || !s.has(at, name) {
			return ""
		}
		var value []byte
		value, i = s.quoted(s.equals(at + len(name)))
		if !valid(value) {
			s.fail(at, "the %s cannot be %.40q", name, value)
		}
		return string(value)
	}
	if setting("version", isVersion) == "" {
		s.unexpected(s.skipSpace(i), "the version")
	}
	label := setting("encoding", isLabel)
	setting("standalone", func(v []byte) bool { return string(v) == "yes" || string(v) == "no" })
	i = s.expect(s.skipSpace(i), "?>")
	if e := s.job.encoding; !e.admits(label) {
		s.refuse(start, fmt.Sprintf("this document is in %s, but the input began in %s", orUTF8(label), orUTF8(e.label)),
			"give each encoding a file of its own that starts with its declaration")
	}
	s.prolog, s.dtd = afterDeclaration, nil
	return i
}

func isVersion(v []byte) bool {
	minor, ok := bytes.CutPrefix(v, []byte("1."))
	return ok && len(minor) > 0 && len(bytes.Trim(minor, digits)) == 0
}

func isLabel(v []byte) bool {
	return bytes.IndexAny(v, letters) == 0 && len(bytes.Trim(v, letters+digits+"._-")) == 0
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func orUTF8(label string) string {
	if label == "" {
		return "UTF-8"
	}
	return label
}
