package xml

import (
	"bytes"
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
