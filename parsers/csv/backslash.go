package csv

import (
	"bytes"
	"cmp"

	"github.com/rowchute/rowchute/udx"
)

// escapes are those of MySQL's SELECT INTO OUTFILE and of PostgreSQL's COPY, but for
// \0. After a backslash, any other character stands for itself.
var escapes = [256]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v', 'Z': 0x1a}

// readBackslashed is read for a dialect with backslash escapes, in which \N is NULL.
func (r *reader) readBackslashed(start int) (int, error) {
	text := r.text[:r.size]
	r.spans = r.spans[:0]
	for p, column := start, 0; column < udx.MaxFields; column++ {
		for r.spaced && column > 0 && p < len(text) && text[p] == ' ' {
			p++
		}
		from, quoted := len(r.text), !r.noQuotes && p < len(text) && text[p] == '"'
		end, closed := r.unescapeField(p, quoted)
		next := len(text) - len(bytes.TrimLeft(text[end:], "\r"))
		endsRecord := next == len(text) || text[next] == '\n'
		switch {
		case next == len(text) && !r.last:
			return start, errMore
		case !closed || !endsRecord && text[end] != r.delimiter:
			return r.skipLine(start, errUnclosed)
		case quoted || end > p && string(text[p:end]) != `\N`:
			r.spans = append(r.spans, span{uint32(from), uint32(len(r.text)), uint16(column), quoted})
		}
		if endsRecord {
			r.width, r.breaks = column+1, bytes.Count(text[start:end], []byte{'\n'})
			return min(next+1, len(text)), nil
		}
		p = end + 1
	}
	return r.skipLine(start, errWide)
}

// unescapeField appends the value of the field at p to the text, and returns where the
// field ends. closed is false if the text ends inside its quotes.
func (r *reader) unescapeField(p int, quoted bool) (end int, closed bool) {
	text := r.text[:r.size]
	if quoted {
		p++
	}
	for ; p < len(text); p++ {
		c, hasNext := text[p], p+1 < len(text)
		switch {
		case c == '\\' && hasNext:
			p++
			c = cmp.Or(escapes[text[p]], text[p])
			if c == '0' {
				c = 0
			}
		case quoted && c == '"' && hasNext && text[p+1] == '"':
			p++
		case quoted && c == '"':
			return p + 1, true
		case !quoted && (c == r.delimiter || c == '\n' || c == '\r' && (!hasNext || text[p+1] == '\n')):
			return p, true
		}
		r.text = append(r.text, c)
	}
	return p, !quoted
}
