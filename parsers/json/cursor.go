package json

import (
	"bytes"

	"github.com/rowchute/rowchute/internal/format/charset"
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
	c.columnAt, c.columns = p, charset.ColumnAfter(c.columns, c.data[c.columnAt:p])
	return c.columns
}
