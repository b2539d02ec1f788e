package csv

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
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

	// The rest describes the last scan.
	rejects []*udx.DataError
	skipped [len(skipNames)]int64
	done    int
	lines   int64
}

// The kinds of row that are skipped and counted.
const (
	emptyRow = iota
	repeatedHeader
	commentLine
	footerRow
)

var skipNames = [...]string{"empty CSV rows", "repeated CSV headers", "CSV comment lines", "CSV footer rows"}

func (s *scanner) Scan(c chunk.Chunk) int {
	l, part := &s.job.layout, &s.job.part
	s.rejects, s.skipped, s.done, s.lines = s.rejects[:0], [len(skipNames)]int64{}, 0, 0
	// Rows before usual are subheads, and those from end.start on are the footer.
	p, usual, end := 0, 0, noFooter
	if c.First && part.offset == 0 {
		p, usual = l.start, l.subheads
	}
	if part.footer != nil {
		end = *part.footer
	}
	if max(p, usual) > c.Size || end != noFooter && !c.Last {
		return 0 // places are known only from the start of the part
	}
	line := part.lines + int64(bytes.Count(c.Data[:p], []byte{'\n'}))
	s.bind()
	s.reset(l.dialect, c.Data[:c.Size], part.footer != nil && c.Last)
	valid := utf8.Valid(s.text)
	key := bits.TrailingZeros64(uint64(l.body.figures & l.body.filled))
	for p < c.Size {
		next, err := s.read(p)
		if err != nil && errors.Is(err, errMore) {
			break
		}
		switch raw := s.text[p:next]; {
		case err != nil && errors.Is(err, errComment):
			s.skipped[commentLine]++
		case err == nil && s.isEmpty():
			s.skipped[emptyRow]++
		case p >= end.certain:
			s.skipped[footerRow]++
		case l.repeatsHeader(raw):
			s.skipped[repeatedHeader]++
		case err != nil || !s.job.allows(s.width):
			reason, fix := s.misshapen(raw, err)
			if p >= end.start {
				fix = fmt.Sprintf("if it is a footer, --csv-footer %d skips it; otherwise %s", end.rows, fix)
			}
			s.reject(line, raw, reason, fix)
		case !valid && !utf8.Valid(raw):
			s.reject(line, raw, charset.Invalid(raw), charset.Fix)
		case p < usual && s.job.finder.headerLine > 0:
			s.addRow(c.Batch, line)
		case p < usual:
			s.reject(line, raw, "this looks like a row of units, or a second header", l.subheadFix)
		case p >= end.start:
			s.reject(line, raw, "this looks like a row of totals, or a footer",
				fmt.Sprintf("--csv-footer %d skips it, and --csv-footer 0 loads it as data", end.rows))
		case key < 64 && !s.startsWithDigit(key) && s.interrupts():
			s.reject(line, raw, "this looks like a subtotal or a heading among the rows",
				"--csv-comment TEXT skips the lines that start with TEXT, and --csv-footer 0 loads it as data")
		default:
			s.addRow(c.Batch, line)
		}
		p, line = next, line+1+int64(s.breaks)
	}
	c.Data = s.text
	s.done, s.lines = p, line-part.lines
	return p
}

// startsWithDigit is the quick test that a row's value in a column is a figure.
func (s *scanner) startsWithDigit(column int) bool {
	if column >= len(s.spans) {
		return false
	}
	field := s.spans[column]
	return int(field.column) == column && field.start < field.end && s.text[field.start]-'+' <= '9'-'+'
}

// interrupts reports whether the last record is too unlike the other rows to be one.
func (s *scanner) interrupts() bool {
	body := &s.job.layout.body
	startsWithLetter := func(field span) bool {
		return body.figures&(firstColumn<<field.column) != 0 && field.start < field.end && s.text[field.start] >= 'A'
	}
	if s.job.footerRows == 0 || !slices.ContainsFunc(s.spans, startsWithLetter) {
		return false
	}
	w := describe(&s.reader, row{})
	if body.figures&w.words&firstColumn != 0 && saysTotal(s.first()) {
		return true
	}
	return body.isLabelled(&w) || body.isHeading(&s.reader, &w)
}

// misshapen explains a record that could not be read, or has the wrong width.
func (s *scanner) misshapen(raw []byte, err error) (reason, fix string) {
	l := &s.job.layout
	if err != nil {
		reason = err.Error()
	} else {
		reason = fmt.Sprintf("expected %d fields, but the row has %d", l.needed, s.width)
	}
	escaped := bytes.Contains(raw, []byte(`\"`)) || bytes.Contains(raw, []byte{'\\', l.delimiter})
	switch {
	case errors.Is(err, errWide):
		return reason, "check the file's line ends, and --csv-delimiter"
	case raw[0] == '#':
		return reason, "--csv-comment '#' skips such lines"
	case escaped && !l.backslash && (err != nil || s.width > l.needed):
		return reason, "--csv-backslash reads its backslashes as escapes"
	case err != nil:
		return reason, "double the quotes inside a quoted field, or use --csv-no-quotes"
	case s.width < l.needed:
		return reason, "--csv-short-rows loads it with NULL for the rest, unless the file was cut short"
	}
	const tooMany = "a value that holds %q needs quotes, or --csv-long-rows gives the extra fields columns of their own"
	return reason, fmt.Sprintf(tooMany, l.delimiter)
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
	s.addColumns(*s.columns)
}

func (s *scanner) addColumns(fields []udx.Field) {
	for _, field := range fields {
		if s.known[field.Path] == 0 {
			s.known[field.Path] = s.fields.Add(field)
		}
		s.ids = append(s.ids, s.known[field.Path])
	}
}

func (s *scanner) addRow(b *udx.Batch, line int64) {
	if s.width > len(s.ids) {
		s.addColumns(s.job.layout.fields(s.width)[len(s.ids):])
	}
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

func (s *scanner) Settle(c chunk.Chunk, line int64) error {
	for _, e := range s.rejects {
		e.Line += line
		if err := s.job.out.Reject(e); err != nil {
			return err
		}
	}
	for kind, n := range s.skipped {
		if n > 0 {
			s.job.out.Count(skipNames[kind], n)
		}
	}
	s.job.settled.offset += s.done
	s.job.settled.lines += s.lines
	if c.Last && s.job.part.footer == nil {
		s.job.settled.unfinished = bytes.Clone(c.Data[s.done:c.Size])
	}
	return nil
}
