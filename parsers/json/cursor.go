package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// cursor turns offsets into lines and columns, both from zero. It counts on from
// the offset before, so the work is linear.
type cursor struct {
	data []byte

	lineAt, columnAt int
	lines, columns   int64
}

func (c *cursor) line(p int) int64 {
	if p < c.lineAt {
		c.lines -= int64(bytes.Count(c.data[p:c.lineAt], []byte{'\n'}))
	} else {
		c.lines += int64(bytes.Count(c.data[c.lineAt:p], []byte{'\n'}))
	}
	c.lineAt = p
	return c.lines
}

func (c *cursor) column(p int) int64 {
	if p < c.columnAt {
		c.columnAt, c.columns = bytes.LastIndexByte(c.data[:p], '\n')+1, 0
	}
	passed := c.data[c.columnAt:p]
	if bytes.IndexByte(passed, '\n') >= 0 {
		passed, c.columns = passed[bytes.LastIndexByte(passed, '\n')+1:], 0
	}
	c.columnAt = p
	c.columns += characters(passed)
	return c.columns
}

// characters is utf8.RuneCount, eight bytes at a time.
func characters(text []byte) int64 {
	n := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		n -= bits.OnesCount64(word &^ (word << 1) & 0x8080808080808080)
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			n--
		}
	}
	return int64(n)
}
