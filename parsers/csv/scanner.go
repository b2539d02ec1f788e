package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/asm/utf8"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// scanner is one goroutine's chunk.Scanner.
type scanner struct {
	job    *job
	fields *chunk.Fields
	known  map[string]udx.FieldID // by path
	reader

	columns *[]udx.Field
	ids     []udx.FieldID // of those columns

	rejects        []*udx.DataError
	empty, headers int64
}

func (s *scanner) Scan(c chunk.Chunk) int {
	l := &s.job.layout
	s.rejects, s.empty, s.headers = s.rejects[:0], 0, 0
	p, line := 0, int64(0)
	if c.First {
		if p = l.start; p > c.Size {
			return 0
		}
		line = int64(bytes.Count(c.Data[:p], []byte{'\n'}))
	}
	s.bind()
	s.reset(l.dialect, c.Data[:c.Size], c.Last)
	valid := utf8.Valid(s.text)
	for p < c.Size {
		end, err := s.read(p)
		if err != nil && errors.Is(err, errMore) {
			break
		}
		raw, totals := s.text[p:end], false
		if err == nil && l.guessed && mayBeTotal(s.first()) && isTotal(s.first()) {
			// Among names, "Total" may be one too, unless it ends the file beside a number.
			isLast := len(bytes.TrimLeft(s.text[end:c.Size], " \t\r\n\x1a"+string(l.delimiter))) == 0
			if isLast && !c.Last {
				break
			}
			totals = l.keyed || isLast && describe(&s.reader, row{}).hasNumber
		}
		switch {
		case l.repeatsHeader(raw):
			s.headers++
		case err != nil && errors.Is(err, errWide):
			s.reject(line, raw, err.Error(), "check the file's line ends, and --csv-delimiter")
		case err != nil:
			s.reject(line, raw, err.Error(), "double the quotes inside a quoted field, or use --csv-no-quotes")
		case s.isEmpty():
			s.empty++
		case s.width > len(s.ids) || s.width < l.needed:
			s.reject(line, raw, fmt.Sprintf("expected %d fields, but the row has %d", l.needed, s.width),
				fmt.Sprintf("a value that holds %q needs quotes; check --csv-delimiter and --csv-header too", l.delimiter))
		case totals:
			s.reject(line, raw, "this looks like a row of totals", headerFix)
		case bytes.Equal(raw, l.units):
			s.reject(line, raw, "this looks like a row of units, or a second header", headerFix)
		case !valid && !utf8.Valid(raw):
			s.reject(line, raw, notUTF8, charset.Fix)
		default:
			s.addRow(c.Batch, line)
		}
		p, line = end, line+1+int64(s.breaks)
	}
	c.Data = s.text
	return p
}

const (
	notUTF8   = "the text is not valid UTF-8, or not valid in the charset given"
	headerFix = "give the header's line with --csv-header to load it too"
)

// mayBeTotal is the test that every row gets, and is small enough to be inlined.
func mayBeTotal(first []byte) bool {
	return len(first) > 2 && (first[2]|0x20 == 't' && first[0]|0x20 == 't' || first[1]|0x20 == 'u' && first[0]|0x20 == 's' || len(first) > 10 && first[5] == ' ')
}

func isTotal(first []byte) bool {
	return isOneOf(bytes.TrimRight(first, ": "), "total", "totals", "subtotal", "grand total", "sum")
}

// repeatsHeader knows the header of a second file, where cat has joined two.
func (l *layout) repeatsHeader(raw []byte) bool {
	if len(l.header) == 0 || raw[0] != l.header[0] && raw[0] != charset.BOM[0] {
		return false
	}
	rest, ok := bytes.CutPrefix(bytes.TrimPrefix(raw, []byte(charset.BOM)), l.header)
	return ok && len(bytes.TrimRight(rest, "\r\n")) == 0
}

// bind finds the IDs of the stream's columns. They have all been declared, so
// there cannot be too many.
func (s *scanner) bind() {
	if s.columns == s.job.columns {
		return
	}
	s.columns, s.ids = s.job.columns, s.ids[:0]
	for _, field := range *s.columns {
		if s.known[field.Path] == 0 {
			s.known[field.Path] = s.fields.Add(field)
		}
		s.ids = append(s.ids, s.known[field.Path])
	}
}

func (s *scanner) addRow(b *udx.Batch, line int64) {
	b.Cells = slices.Grow(b.Cells, len(s.spans))[:len(b.Cells)+len(s.spans)]
	cells, ids := b.Cells[len(b.Cells)-len(s.spans):], s.ids
	for i, field := range s.spans {
		cells[i] = udx.Cell{Field: ids[field.column], Start: field.start, End: field.end}
	}
	b.EndRow(line)
}

func (s *scanner) reject(line int64, raw []byte, reason, fix string) {
	raw = bytes.Clone(bytes.TrimRight(raw, "\r\n"))
	s.rejects = append(s.rejects, &udx.DataError{Position: udx.Position{Line: line}, Reason: reason, Fix: fix, Raw: raw})
}

// Holds is always true: a record does not depend on those before it.
func (*scanner) Holds() bool { return true }

func (s *scanner) Settle(_ chunk.Chunk, line int64) error {
	for _, e := range s.rejects {
		e.Line += line
		if err := s.job.out.Reject(e); err != nil {
			return err
		}
	}
	if s.empty+s.headers > 0 {
		s.job.out.Count("empty CSV rows", s.empty)
		s.job.out.Count("repeated CSV headers", s.headers)
	}
	return nil
}
