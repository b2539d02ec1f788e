package csv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/rowchute/rowchute/internal/bytescan"
)

// dialect is how a stream spells its records.
type dialect struct {
	delimiter byte
	noQuotes  bool
	// spaced means that spaces follow each delimiter, as people type it.
	spaced bool
}

func canDelimit(c byte) bool { return c != 0 && c < 0x80 && c != '"' && c != '\r' && c != '\n' }

// span is a field's value in the reader's text.
type span struct {
	start, end uint32
	quoted     bool
}

var (
	errMore     = errors.New("the data ends before the record does")
	errUnclosed = errors.New("a quote that opens here is not closed at the end of its field")
	errStray    = errors.New("a field has a quote in it, but is not itself in quotes")
)

// reader reads records from a buffer.
type reader struct {
	dialect
	// text is the input, followed by the values that had to be rewritten.
	text []byte
	size int
	last bool
	// spans are the last record's fields, and breaks the line feeds inside them.
	spans  []span
	breaks int

	ends  *bytescan.Set
	marks bytescan.Marks

	library *csv.Reader
	buffer  *bufio.Reader
	lines   lineFeeder
}

// reset starts on text. Unless it is last, more input follows it.
func (r *reader) reset(d dialect, text []byte, last bool) {
	if r.ends == nil || d.delimiter != r.delimiter {
		r.ends = bytescan.Of(d.delimiter, '\n')
	}
	r.dialect, r.text, r.size, r.last = d, text, len(text), last
	r.marks = r.ends.Mark(r.marks, text)
}

func (r *reader) value(s span) []byte { return r.text[s.start:s.end] }

// read puts the fields of the record at start in spans, and returns its end. The
// end of a record with bad quotes is that of its first line.
func (r *reader) read(start int) (int, error) {
	text, marks, spans := r.text[:r.size], r.marks, r.spans[:0]
	r.breaks = 0
	for p := start; ; {
		for r.spaced && p > start && p < len(text) && text[p] == ' ' {
			p++
		}
		closed := p // past the closing quote, if there is one
		if p < len(text) && text[p] == '"' && !r.noQuotes {
			if closed = p + 2 + bytes.IndexByte(text[p+1:], '"'); closed < p+2 {
				return r.readEscaped(start)
			}
		}
		next := marks.Next(p)
		for ; next < closed; next = marks.Next(next + 1) {
			if text[next] == '\n' {
				return r.readEscaped(start)
			}
		}
		if next == len(text) && !r.last {
			return start, errMore
		}
		end, isLast := next, next == len(text) || text[next] == '\n'
		for isLast && end > p && text[end-1] == '\r' {
			end--
		}
		switch closed {
		case p:
			spans = append(spans, span{uint32(p), uint32(end), false})
		case end:
			spans = append(spans, span{uint32(p + 1), uint32(end - 1), true})
		default:
			return r.readEscaped(start)
		}
		if p = next + 1; isLast {
			r.spans = spans
			return min(p, len(text)), nil
		}
	}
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
	if r.lines.exhausted && !r.last {
		return start, errMore
	}
	if err != nil {
		line, _, _ := bytes.Cut(r.text[start:r.size], []byte{'\n'})
		end := min(start+len(line)+1, r.size)
		if errors.Is(err, csv.ErrBareQuote) {
			return end, errStray
		}
		return end, errUnclosed
	}
	r.spans, r.breaks = r.spans[:0], len(r.lines.starts)-1
	firstLine, _ := r.library.FieldPos(0)
	for i, value := range values {
		line, column := r.library.FieldPos(i)
		line -= firstLine
		at, from := r.lines.starts[line]+column-1, len(r.text)
		// The library turns CRLF into LF, which would change the value.
		for part := range strings.Lines(value) {
			r.text = append(r.text, part...)
			if line++; part[len(part)-1] == '\n' && r.text[r.lines.starts[line]-2] == '\r' {
				r.text = append(r.text[:len(r.text)-1], '\r', '\n')
			}
		}
		r.spans = append(r.spans, span{uint32(from), uint32(len(r.text)), at < r.size && r.text[at] == '"'})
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
	return len(r.spans) > 1 || !r.spans[0].quoted
}
