// Package literal recognises a short text a word at a time, with no call. Scanners
// use it to check their guess of what comes next.
package literal

import "encoding/binary"

// Literal is a text to recognise.
type Literal struct {
	words, masks [2]uint64
	Text         string
}

// New returns the literal for a text.
func New(text string) Literal {
	l := Literal{Text: text}
	for i := range min(len(text), 16) {
		l.words[i/8] |= uint64(text[i]) << (i % 8 * 8)
		l.masks[i/8] |= 0xFF << (i % 8 * 8)
	}
	return l
}

// Leads reports whether data starts with the literal and has more after it. It
// is a shortcut, and also says no within sixteen bytes of the end.
func (l *Literal) Leads(data []byte) bool {
	return len(data) > 16 &&
		(binary.LittleEndian.Uint64(data)^l.words[0])&l.masks[0]|(binary.LittleEndian.Uint64(data[8:])^l.words[1])&l.masks[1] == 0 &&
		(len(l.Text) <= 16 || len(data) > len(l.Text) && string(data[:len(l.Text)]) == l.Text)
}
