package xml

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const whitespace = " \t\r\n"

func isSpace(c byte) bool { return c <= ' ' && uint64(1<<' '|1<<'\t'|1<<'\r'|1<<'\n')>>(c&63)&1 != 0 }

// endsName reports whether c may follow a name in a tag.
func endsName(c byte) bool {
	return c <= '>' && uint64(1<<' '|1<<'\t'|1<<'\r'|1<<'\n'|1<<'/'|1<<'='|1<<'>')>>(c&63)&1 != 0
}

// trim narrows data[start:end] to exclude the whitespace around it.
func trim(data []byte, start, end int) (int, int) {
	for start < end && isSpace(data[end-1]) {
		end--
	}
	for start < end && isSpace(data[start]) {
		start++
	}
	return start, end
}

// isChar is production 2 of XML 1.0.
func isChar(r rune) bool {
	return r >= ' ' && utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF || r == '\t' || r == '\n' || r == '\r'
}

// startsName is production 4.
func startsName(r rune) bool {
	if r < 0xC0 {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || r == '_' || r == ':'
	}
	return r <= 0x2FF && r != 0xD7 && r != 0xF7 ||
		0x370 <= r && r <= 0x1FFF && r != 0x37E || r == 0x200C || r == 0x200D ||
		0x2070 <= r && r <= 0x218F || 0x2C00 <= r && r <= 0x2FEF || 0x3001 <= r && r <= 0xD7FF ||
		0xF900 <= r && r <= 0xFDCF || 0xFDF0 <= r && r <= 0xFFFD || 0x10000 <= r && r <= 0xEFFFF
}

// continuesName is production 4a.
func continuesName(r rune) bool {
	return startsName(r) || '0' <= r && r <= '9' || r == '-' || r == '.' ||
		r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

// tokenLength returns how many bytes at the start of data may be part of a name.
func tokenLength(data []byte) int {
	n := 0
	for {
		r, size := utf8.DecodeRune(data[n:])
		if r == utf8.RuneError && size <= 1 || !continuesName(r) {
			return n
		}
		n += size
	}
}

// nameLength returns the length of the name that data starts with, or zero.
func nameLength(data []byte) int {
	if r, _ := utf8.DecodeRune(data); !startsName(r) {
		return 0
	}
	return tokenLength(data)
}

// literal is text that can be recognised a word at a time.
type literal struct {
	words, masks [2]uint64
	text         string
}

func newLiteral(text string) literal {
	l := literal{text: text}
	for i := range min(len(text), 16) {
		l.words[i/8] |= uint64(text[i]) << (i % 8 * 8)
		l.masks[i/8] |= 0xFF << (i % 8 * 8)
	}
	return l
}

// leads reports whether data starts with the literal and has more after it. It
// is a shortcut, and also says no within sixteen bytes of the end.
func (l *literal) leads(data []byte) bool {
	return len(data) > 16 &&
		(binary.LittleEndian.Uint64(data)^l.words[0])&l.masks[0]|(binary.LittleEndian.Uint64(data[8:])^l.words[1])&l.masks[1] == 0 &&
		(len(l.text) <= 16 || len(data) > len(l.text) && string(data[:len(l.text)]) == l.text)
}

// columnAfter returns the characters on the last line of text, whose first line
// already had column of them.
func columnAfter(column int64, text []byte) int64 {
	// A file of one line is common, and looking back through it is slow.
	if bytes.IndexByte(text, '\n') >= 0 {
		column, text = 0, text[bytes.LastIndexByte(text, '\n')+1:]
	}
	continuations := 0
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		if word := binary.LittleEndian.Uint64(rest); word&0x8080808080808080 != 0 {
			continuations += bits.OnesCount64(word &^ (word << 1) & 0x8080808080808080)
		}
	}
	for _, c := range rest {
		if !utf8.RuneStart(c) {
			continuations++
		}
	}
	return column + int64(len(text)-continuations)
}

func lineFeeds(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// appendLines appends text with its line ends made line feeds (XML 1.0, 2.11).
func appendLines(dst, text []byte) []byte {
	for {
		cr := bytes.IndexByte(text, '\r')
		if cr < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:cr]...), text[cr+1:]
		if len(text) == 0 || text[0] != '\n' {
			dst = append(dst, '\n')
		}
	}
}
