package csv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math/bits"
	"strings"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/udx"
)

// dialect is how a stream spells its records.
type dialect struct {
	delimiter byte
	noQuotes  bool
	// spaced means that spaces follow each delimiter, as people type it.
	spaced bool
	// backslash means that a backslash escapes the next character, as MySQL writes it.
	backslash bool
	// comment starts a line that is no record, unless it is empty.
	comment string
}

func canDelimit(c byte) bool { return c != 0 && c < 0x80 && c != '"' && c != '\r' && c != '\n' }

// span is a field's value in the reader's text.
type span struct {
	start, end uint32
	column     uint16
	quoted     bool
}

var (
	errMore     = errors.New("the data ends before the record does")
	errUnclosed = errors.New("a quote that opens here is not closed at the end of its field")
	errStray    = errors.New("a field has a quote in it, but is not itself in quotes")
	errComment  = errors.New("the line is a comment")
	errWide     = errors.New("the row is over the limit of 30000 fields")
)

// reader reads records from a buffer.
type reader struct {
	dialect
	// text is the input, followed by the values that had to be rewritten.
	text []byte
	size int
	last bool
	// The last record has width fields, with breaks line feeds inside them. spans
	// leaves out those that are empty and have no quotes: they are NULL.
	spans         []span
	width, breaks int

	endSet, quoteSet *bytescan.Set
	ends, quotes     bytescan.Marks

	library *csv.Reader
	buffer  *bufio.Reader
	lines   lineFeeder
}

// reset starts on text. Unless it is last, more input follows it.
func (r *reader) reset(d dialect, text []byte, last bool) {
	if r.endSet == nil || d.delimiter != r.delimiter {
		r.endSet, r.quoteSet = bytescan.Of(d.delimiter, '\n'), bytescan.Of('"')
	}
	r.dialect, r.text, r.size, r.last = d, text, len(text), last
	r.ends, r.quotes = r.endSet.Mark(r.ends, text), r.quoteSet.Mark(r.quotes, text)
}

func (r *reader) value(s span) []byte { return r.text[s.start:s.end] }

// first returns the last record's first field.
func (r *reader) first() []byte {
	if len(r.spans) == 0 || r.spans[0].column > 0 {
		return nil
	}
	return r.value(r.spans[0])
}

// read puts the fields of the record at start in spans, and returns its end. The
// end of a bad record is that of its first line.
func (r *reader) read(start int) (int, error) {
	text, spans := r.text[:r.size], r.spans[:0]
	r.breaks = 0
	if r.comment != "" && bytes.HasPrefix(text[start:], []byte(r.comment)) {
		return r.skipLine(start, errComment)
	}
	if r.backslash {
		return r.readBackslashed(start)
	}
	p, column, closing := start, 0, 0
	// Taking the marks a word at a time spares each field a wait for the last one's end.
	for w, word := start>>6, r.ends[start>>6]>>(start&63)<<(start&63); column < udx.MaxFields; word &= word - 1 {
		for ; word == 0; word = r.ends[w] {
			w++
		}
		next := w<<6 + bits.TrailingZeros64(word)
		end, isLast := next, next >= len(text) || text[next] == '\n'
		if isLast && next == len(text) && !r.last {
			return start, errMore
		}
		for isLast && end > p && text[end-1] == '\r' {
			end--
		}
		for p < end && text[p] == ' ' && r.spaced && column > 0 {
			p++
		}
		switch {
		case p == end:
		case text[p] != '"' || r.noQuotes:
			spans = append(spans, span{uint32(p), uint32(end), uint16(column), false})
		default:
			if closing <= p {
				closing = r.quotes.Next(p + 1)
			}
			switch {
			case closing == end-1:
			case closing == len(text) && r.last:
				return r.skipLine(start, errUnclosed)
			case closing == len(text):
				return start, errMore
			case closing >= end && !isLast:
				continue // the delimiter is inside the quotes
			default:
				return r.readEscaped(start)
			}
			spans = append(spans, span{uint32(p + 1), uint32(closing), uint16(column), true})
		}
		p, column = next+1, column+1
		if isLast {
			r.spans, r.width = spans, column
			return min(p, len(text)), nil
		}
	}
	return r.skipLine(start, errWide)
}

func (r *reader) skipLine(start int, fault error) (int, error) {
	line, _, ended := bytes.Cut(r.text[start:r.size], []byte{'\n'})
	if !ended && !r.last {
		return start, errMore
	}
	return min(start+len(line)+1, r.size), fault
}

func (r *reader) readEscaped(start int) (int, error) {
	if r.library == nil {
		r.buffer = bufio.NewReader(nil)
		r.library = csv.NewReader(r.buffer)
		r.library.FieldsPerRecord, r.library.ReuseRecord = -1, true
	}
	r.lines = lineFeeder{text: r.text[:r.size], at: start, starts: r.lines.starts[:0]}
	r.buffer.Reset(&r.lines)
	r.library.Comma, r.library.TrimLeadingSpace = rune(r.delimiter), r.spaced
	values, err := r.library.Read()
	switch {
	case r.lines.exhausted && !r.last:
		return start, errMore
	case errors.Is(err, csv.ErrBareQuote):
		return r.skipLine(start, errStray)
	case err != nil:
		return r.skipLine(start, errUnclosed)
	case len(values) > udx.MaxFields:
		return r.skipLine(start, errWide)
	}
	r.spans, r.width, r.breaks = r.spans[:0], len(values), len(r.lines.starts)-1
	firstLine, _ := r.library.FieldPos(0)
	for i, value := range values {
		line, column := r.library.FieldPos(i)
		line -= firstLine
		at, from := r.lines.starts[line]+column-1, len(r.text)
		// The library turns CRLF into LF, which would change the value.
		for part := range strings.Lines(value) {
			r.text = append(r.text, part...)
			line++
			if part[len(part)-1] == '\n' && r.text[r.lines.starts[line]-2] == '\r' {
				r.text = append(r.text[:len(r.text)-1], '\r', '\n')
			}
		}
		if quoted := at < r.size && r.text[at] == '"'; quoted || value != "" {
			r.spans = append(r.spans, span{uint32(from), uint32(len(r.text)), uint16(i), quoted})
		}
	}
	return r.lines.at, nil
}

// lineFeeder gives a line at a time, so that nothing past a record is copied.
type lineFeeder struct {
	text      []byte
	at        int
	starts    []int
	exhausted bool
}

func (f *lineFeeder) Read(p []byte) (int, error) {
	if f.at == len(f.text) {
		f.exhausted = true
		return 0, io.EOF
	}
	if len(f.starts) == 0 || f.text[f.at-1] == '\n' {
		f.starts = append(f.starts, f.at)
	}
	line := f.text[f.at:min(f.at+len(p), len(f.text))]
	if i := bytes.IndexByte(line, '\n'); i >= 0 {
		line = line[:i+1]
	}
	f.at += len(line)
	return copy(p, line), nil
}

// isEmpty reports whether the last record read has nothing in it. A lone pair of
// quotes is an empty string, and Ctrl-Z ends files from DOS.
func (r *reader) isEmpty() bool {
	for _, s := range r.spans {
		if s.start < s.end && (s.quoted || r.text[s.start] > ' ' || len(bytes.Trim(r.value(s), " \t\x1a")) > 0) {
			return false
		}
	}
	return r.width > 1 || len(r.spans) == 0 || !r.spans[0].quoted
}
