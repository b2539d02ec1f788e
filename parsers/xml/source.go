package xml

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
)

// source is the text being read: a chunk, or an entity's replacement.
type source struct {
	data []byte
	// base is where data lies in the batch.
	base int
	// The marks are of all but whitespace, and of the bytes that end or
	// interrupt text and attribute values.
	solid, textStops, valueStops bytescan.Marks
}

// byteSets are what sources are marked with.
type byteSets struct {
	solid, textStops, valueStops *bytescan.Set
	// suspects are, or may start, characters that XML forbids.
	suspects  *bytescan.Set
	lineFeeds *bytescan.Set
}

func newByteSets() byteSets {
	return byteSets{
		solid:      bytescan.NewSet(func(c byte) bool { return !isSpace(c) }),
		textStops:  bytescan.Of('<', '&', '>', '\r'),
		valueStops: bytescan.Of('"', '\'', '<', '&', '\t', '\n', '\r'),
		lineFeeds:  bytescan.Of('\n'),
		suspects:   bytescan.NewSet(func(c byte) bool { return c < ' ' && !isSpace(c) || c == 0xEF }),
	}
}

func (src *source) load(data []byte, base int, sets *byteSets) {
	src.data, src.base = data, base
	src.solid = sets.solid.Mark(src.solid, data)
	src.textStops = sets.textStops.Mark(src.textStops, data)
	src.valueStops = sets.valueStops.Mark(src.valueStops, data)
}

// The methods below read the source at a position and return the next one. Any
// that runs out of source unwinds the scan, so the grammar need not check.

// truncated is the panic of a scan that has run out of source.
type truncated struct{}

func (s *scanner) at(i int) byte {
	if uint(i) >= uint(len(s.data)) {
		panic(truncated{})
	}
	return s.data[i]
}

func (s *scanner) has(i int, text string) bool {
	for k := range len(text) {
		if s.at(i+k) != text[k] {
			return false
		}
	}
	return true
}

func (s *scanner) expect(i int, text string) int {
	if !s.has(i, text) {
		s.unexpected(i, "'"+text+"'")
	}
	return i + len(text)
}

// find returns the position of text at or after i.
func (s *scanner) find(i int, text string) int {
	skip := bytes.Index(s.data[i:], []byte(text))
	if skip < 0 {
		panic(truncated{})
	}
	return i + skip
}

func (s *scanner) skipSpace(i int) int { return s.solid.Next(i) }

func (s *scanner) needSpace(i int) int {
	if !isSpace(s.at(i)) {
		s.unexpected(i, "a space")
	}
	return s.skipSpace(i)
}

func (s *scanner) name(i int) (name []byte, end int) {
	end = i + nameLength(s.data[i:])
	s.at(end)
	if end == i {
		s.unexpected(i, "a name")
	}
	return s.data[i:end], end
}

// equals passes an equals sign and the whitespace around it.
func (s *scanner) equals(i int) int { return s.skipSpace(s.expect(s.skipSpace(i), "=")) }

func (s *scanner) quote(i int) byte {
	c := s.at(i)
	if c != '"' && c != '\'' {
		s.unexpected(i, "a value in quotes")
	}
	return c
}

func (s *scanner) quoted(i int) (text []byte, end int) {
	end = s.find(i+1, string(rune(s.quote(i))))
	return s.data[i+1 : end], end + 1
}

func (s *scanner) unexpected(i int, wanted string) {
	s.at(i)
	s.fail(i, "expected %s but found %s", wanted, describeChar(s.data[i:]))
}

// describeChar names the first character of text, in a way that is safe to print.
func describeChar(text []byte) string {
	r, size := utf8.DecodeRune(text)
	if r == utf8.RuneError && size == 1 {
		return "a byte that is not valid in the input's encoding"
	}
	return fmt.Sprintf("%q", r)
}
