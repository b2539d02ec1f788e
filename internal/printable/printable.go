// Package printable keeps users' text from acting on a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells control characters, line breaks among them, as escapes.
func Line(text string) string {
	if !utf8.ValidString(text) { // much the quicker of the two
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	var line []byte
	copied := 0
	for i, r := range text {
		if (r < ' ' || r > '~') && acts(r) {
			if line == nil {
				line = make([]byte, 0, len(text)+len(text)/8)
			}
			quoted := strconv.QuoteRuneToASCII(r)
			line = append(append(line, text[copied:i]...), quoted[1:len(quoted)-1]...)
			copied = i + utf8.RuneLen(r)
		}
	}
	if copied == 0 {
		return text
	}
	return string(append(line, text[copied:]...))
}

// Lines is Line for text whose line breaks are meant.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Line(lines[i])
	}
	return strings.Join(lines, "\n")
}

func acts(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}
