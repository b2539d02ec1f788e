package charset

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// ColumnAfter returns the characters on the last line of text, whose first line
// already had column of them.
func ColumnAfter(column int64, text []byte) int64 {
	// A file of one line is common, and looking back through it is slow.
	if bytes.IndexByte(text, '\n') >= 0 {
		column, text = 0, text[bytes.LastIndexByte(text, '\n')+1:]
	}
	return column + int64(Count(text))
}

// Count returns how many bytes of text may start a character.
func Count(text []byte) int {
	n := len(text)
	for ; len(text) >= 8; text = text[8:] {
		if word := binary.LittleEndian.Uint64(text); word&0x8080808080808080 != 0 {
			n -= bits.OnesCount64(word &^ (word << 1) & 0x8080808080808080)
		}
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			n--
		}
	}
	return n
}
