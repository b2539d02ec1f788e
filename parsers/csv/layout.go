package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

// layout is what the start of a stream says about the rest.
type layout struct {
	dialect
	// start is the offset of the first record after the header.
	start  int
	titles int
	// header is the header as written, unless it could be a value too.
	header []byte
	// names has one for each field that a row may have; a row needs the first needed.
	names  []string
	needed int
	// guessed means that the header was found, and so that a row of totals is suspect.
	// keyed means that rows start with a number or a date, which "Total" is not.
	guessed, keyed bool
	// units is the row under the header, if it has no number where all others do.
	units []byte
}

const noHeader = -1

// otherFormat knows the error page or reply that a failed download leaves, which
// would pass for a table of one column.
var otherFormat = regexp.MustCompile(`^\s*((?i:<!doctype |<html[ >]|<\?xml )|\[?\s*\{\s*")`)

// finder works out layouts. Where a guess could lose or misplace a row, it fails
// and names the option that settles the matter.
type finder struct {
	// The settings are zero where they are to be found.
	delimiter  byte
	headerLine int
	noQuotes   bool

	reader      reader
	best, other sample
	head        []byte
	whole       bool
}

func (f *finder) find(head []byte, whole bool) (layout, error) {
	f.head, f.whole = head, whole
	if f.headerLine == 0 && otherFormat.Match(head[:min(len(head), 64)]) {
		return layout{}, &udx.DataError{Reason: "this is HTML, XML or JSON, not CSV", Fix: "check that the download did not fetch an error page, or name another --parser"}
	}
	declared, start := declaredDelimiter(head)
	if f.headerLine > 1 {
		start = 0
		for range f.headerLine - 1 {
			i := bytes.IndexByte(head[start:], '\n')
			if i < 0 {
				return layout{}, &udx.DataError{Reason: fmt.Sprintf("line %d is not in the input, or not in its first 512 KiB", f.headerLine), Fix: "check --csv-header"}
			}
			start += i + 1
		}
	}
	if err := f.choose(cmp.Or(f.delimiter, declared), start); err != nil {
		return layout{}, err
	}
	s := &f.best
	switch {
	case len(s.rows) == 0 && !whole:
		return layout{}, f.fault(start, "no row ends within the limit of 512 KiB for a header", "check the file's quotes and line ends")
	case len(s.rows) == 0, f.headerLine == noHeader:
		return layout{dialect: s.dialect, start: start, names: make([]string, s.width), needed: s.width}, nil
	case f.headerLine > 0:
		return f.under(0)
	}
	at, err := f.header()
	if err != nil {
		return layout{}, err
	}
	return f.under(at)
}

// declaredDelimiter reads the line "sep=;" that Excel honours.
func declaredDelimiter(head []byte) (delimiter byte, end int) {
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	if rest := bytes.TrimPrefix(line, []byte{'"'}); len(rest) > 4 && bytes.EqualFold(rest[:4], []byte("sep=")) {
		if canDelimit(rest[4]) && len(bytes.Trim(rest[5:], "\"\r"+string(rest[4:5]))) == 0 {
			return rest[4], min(len(line)+1, len(head))
		}
	}
	return 0, 0
}

// choose leaves in best the sample with the given delimiter, or with the one that
// gives the most rows the same width.
func (f *finder) choose(given byte, start int) error {
	f.take(&f.best, cmp.Or(given, ','), start)
	var rival byte
	for _, delimiter := range []byte(";\t|") {
		if given != 0 || bytes.IndexByte(f.head[start:], delimiter) < 0 {
			continue
		}
		f.take(&f.other, delimiter, start)
		// One such character in a single column does not make it a delimiter.
		if f.other.width < 2 || f.other.votes*2 <= len(f.other.rows) && f.other.rows[0].width == 1 && f.best.votes == len(f.best.rows) {
			continue
		}
		if order := f.other.compare(&f.best); order > 0 || order == 0 && delimiter == '\t' {
			f.best, f.other, rival = f.other, f.best, 0
		} else if order == 0 && f.best.delimiter != '\t' {
			rival = delimiter
		}
	}
	if rival != 0 {
		return f.fault(start, fmt.Sprintf("the delimiter could be %q or %q", f.best.delimiter, rival), "choose with --csv-delimiter")
	}
	return nil
}

func (f *finder) take(s *sample, delimiter byte, start int) {
	d := dialect{delimiter: delimiter, noQuotes: f.noQuotes}
	// The first line with a delimiter shows whether they are followed by spaces.
	if i := bytes.IndexByte(f.head[start:], delimiter); i >= 0 && delimiter > ' ' {
		line, _, _ := bytes.Cut(f.head[start+i:], []byte{'\n'})
		if d.spaced = bytes.Count(line, []byte{delimiter}) == bytes.Count(line, []byte{delimiter, ' '}); d.spaced {
			if s.take(&f.reader, d, f.head, start, f.whole); f.allSpaced(s) {
				return
			}
		}
	}
	d.spaced = false
	s.take(&f.reader, d, f.head, start, f.whole)
}

// allSpaced reports whether each full row has a space after each delimiter that
// comes before a value with no quotes.
func (f *finder) allSpaced(s *sample) bool {
	return s.width > 1 && !slices.ContainsFunc(s.rows, func(r row) bool {
		raw := f.head[r.start:r.end]
		return r.width == s.width && bytes.Count(raw, []byte{s.delimiter, ' '})+bytes.Count(raw, []byte{s.delimiter, '"'}) < r.filled-1
	})
}

// header returns the index of the sample's first row that is not a title.
func (f *finder) header() (int, error) {
	const fix = "give the header's line, as in --csv-header %d, or --csv-header none"
	rows, width, filled := f.best.rows, f.best.width, 0
	for _, r := range rows {
		if r.width == width {
			filled = max(filled, r.filled)
		}
	}
	at := slices.IndexFunc(rows, func(r row) bool { return 2*r.filled > filled })
	// Narrow rows that an empty one sets apart are a block of titles.
	if full := slices.IndexFunc(rows, func(r row) bool { return r.width == width }); full > at && rows[full].afterBlank && !rows[full].hasData {
		at = full
	}
	first := rows[0]
	if at < 0 || first.width == 0 && !rows[at].afterBlank || rows[at].hasData && first.width == width && !first.hasData {
		at = 0 // with blank names, or with bad quotes
	}
	r := rows[at]
	switch {
	case r.hasData:
		return 0, f.fault(r.start, "this row has numbers or dates, so it may not be a header", fmt.Sprintf(fix, f.line(rows[0].start)))
	case at > 0 && !r.afterBlank && mayBeData(first, r, rows[at+1:]):
		return 0, f.fault(r.start, "this row could be the header under a title, or data", fmt.Sprintf(fix, f.line(r.start)))
	case width == 1 && len(rows) > 1 && (rows[1].afterBlank || bytes.HasPrefix(f.head[r.start:], []byte("# "))):
		return 0, f.fault(r.start, "this row could be the header of one column, or a title", fmt.Sprintf(fix, f.line(r.start)))
	}
	return at, nil
}

// mayBeData reports whether what seems the header under a title could as well be
// the first row under a header that has blank names.
func mayBeData(title, header row, data []row) bool {
	if title.width == header.width && (header.hasNumber && title.filled > 1 || title.startsEmpty && !header.startsEmpty && header.width == 2) {
		return true
	}
	return !slices.ContainsFunc(data, func(r row) bool { return r.hasNumber })
}

// under returns the layout whose header is the sample's row at.
func (f *finder) under(at int) (layout, error) {
	header, data := f.best.rows[at], f.best.rows[at+1:]
	raw := bytes.TrimRight(f.head[header.start:header.end], "\r\n")
	f.reader.reset(f.best.dialect, slices.Clip(f.head[:header.end]), true)
	if _, err := f.reader.read(header.start); err != nil {
		return layout{}, f.fault(header.start, "in the header, "+err.Error(), "check --csv-delimiter, or use --csv-no-quotes")
	}
	if !utf8.Valid(raw) {
		return layout{}, f.fault(header.start, notUTF8, charset.Fix)
	}
	l := layout{dialect: f.best.dialect, start: header.end, titles: at, names: make([]string, header.width, header.width+1)}
	for _, field := range f.reader.spans {
		i := int(field.column)
		if l.names[i] = strings.Join(strings.Fields(string(f.reader.value(field))), " "); l.names[i] != "" {
			l.needed = i + 1
		}
	}
	if header.width > 1 {
		l.header = raw
	}
	const key = 1 // the first column's bit
	if l.guessed = f.headerLine == 0; l.guessed && len(data) > 3 && !data[0].hasNumber && numericColumns(data[1:])&(data[0].words|key) != 0 {
		l.units, data = f.head[data[0].start:data[0].end], data[1:]
	}
	l.keyed = len(data) > 1 && numericColumns(data)&key != 0
	// Some programs end each row with a delimiter, but not the header.
	if len(data) > 1 && !slices.ContainsFunc(data, func(r row) bool { return r.width != header.width+1 || !r.endsEmpty }) {
		l.names = append(l.names, "")
	}
	return l, nil
}

func (f *finder) line(offset int) int64 { return 1 + int64(bytes.Count(f.head[:offset], []byte{'\n'})) }

func (f *finder) fault(offset int, reason, fix string) error {
	return &udx.DataError{Position: udx.Position{Line: f.line(offset)}, Reason: reason, Fix: fix}
}

// sniff takes only a sep= line, or a header of plain names over rows of its width.
func sniff(head []byte) bool {
	whole := len(head) < udx.SniffBytes
	head = charset.Head(head)
	if delimiter, _ := declaredDelimiter(head); delimiter != 0 {
		return true
	}
	var f finder
	l, err := f.find(head, whole)
	if err != nil || l.needed < 2 || l.titles > 0 {
		return false
	}
	rows := f.best.rows
	if len(rows) < 2 || f.best.votes < len(rows) || len(rows) == 2 && !rows[1].hasNumber {
		return false
	}
	return !slices.ContainsFunc(l.names, func(name string) bool {
		return strings.Count(name, " ") > 4 || strings.ContainsAny(name, "=<>{};\x00")
	})
}
