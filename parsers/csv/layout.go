package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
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
	body   profile
	// subheads is the offset after the rows under the header that look like more of it,
	// and subheadFix is the advice for them.
	subheads   int
	subheadFix string
}

const noHeader = -1

// otherFormat knows the error page or reply that a failed download leaves, which
// would pass for a table of one column.
var otherFormat = regexp.MustCompile(`^\s*((?i:<!doctype |<html[ >]|<\?xml )|\[?\s*\{\s*")`)

// finder works out layouts. Where a guess could lose or misplace a row, it fails
// and names the option that settles the matter.
type finder struct {
	// The settings are zero where they are to be found.
	dialect
	// The names are on headerLine, and the header goes on to lastHeaderLine.
	headerLine, lastHeaderLine int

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
		var found bool
		start, found = f.lineStart(f.headerLine)
		if !found {
			reason := fmt.Sprintf("line %d is not in the input, or not in its first 512 KiB", f.headerLine)
			return layout{}, &udx.DataError{Reason: reason, Fix: "check --csv-header"}
		}
	}
	comments := 0
	if f.headerLine == 0 {
		comments, start = leadingComments(head, start)
	}
	if err := f.choose(cmp.Or(f.delimiter, declared), start); err != nil {
		return layout{}, err
	}
	s := &f.best
	switch {
	case len(s.rows) == 0 && !whole:
		return layout{}, f.fault(start, "no row ends within the limit of 512 KiB for a header", "check the file's quotes and line ends")
	case len(s.rows) == 0, f.headerLine == noHeader:
		names := make([]string, s.width)
		return layout{dialect: s.dialect, start: start, names: names, needed: s.width, body: profileOf(s.rows)}, nil
	case f.headerLine > 0:
		return f.under(0)
	}
	at, err := f.header()
	if err != nil {
		return layout{}, err
	}
	l, err := f.under(at)
	l.titles += comments
	return l, err
}

// lineStart returns the offset of a line, counted from 1, if the head has it.
func (f *finder) lineStart(line int) (offset int, found bool) {
	for range line - 1 {
		i := bytes.IndexByte(f.head[offset:], '\n')
		if i < 0 {
			return len(f.head), false
		}
		offset += i + 1
	}
	return offset, true
}

// leadingComments passes over a block of lines that start with "# " or "##". One such
// line alone may be a header, as "# of rooms,price" is.
func leadingComments(head []byte, start int) (lines, end int) {
	end = start
	for line := range bytes.Lines(head[start:]) {
		line := bytes.TrimPrefix(line, []byte{'"'})
		if len(line) < 2 || line[0] != '#' || line[1] > ' ' && line[1] != '#' {
			break
		}
		if head[end] == '"' {
			end++
		}
		lines, end = lines+1, end+len(line)
	}
	if lines < 2 || end == len(head) {
		return 0, start
	}
	return lines, end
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
		isTable := f.other.width > 2 && f.other.votes > 1 && f.other.rows[len(f.other.rows)-1].width == f.other.width
		isRare := f.other.votes*2 <= len(f.other.rows) && !isTable
		if f.other.width < 2 || isRare && f.other.rows[0].width == 1 && f.best.votes == len(f.best.rows) {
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
	d := f.dialect
	d.delimiter = delimiter
	// The first line with a delimiter shows whether they are followed by spaces.
	if i := bytes.IndexByte(f.head[start:], delimiter); i >= 0 && delimiter > ' ' {
		line, _, _ := bytes.Cut(f.head[start+i:], []byte{'\n'})
		d.spaced = bytes.Count(line, []byte{delimiter}) == bytes.Count(line, []byte{delimiter, ' '})
		if d.spaced {
			s.take(&f.reader, d, f.head, start, f.whole)
			if f.allSpaced(s) {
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
	if at < 0 || first.width == 0 && !rows[at].afterBlank ||
		at == 1 && rows[at].hasData && first.width == width && !first.hasData {
		at = 0 // with blank names, or with bad quotes
	}
	r := rows[at]
	switch {
	case r.hasData || overYears(r, rows[at+1:]):
		likely := r
		i := slices.IndexFunc(rows[at:], func(r row) bool { return !r.hasFigure && 2*r.filled > filled })
		if i >= 0 && at+i < len(rows)/2 {
			likely = rows[at+i]
		}
		return 0, f.fault(r.start, "this row has numbers or dates, so it may not be a header",
			fmt.Sprintf(fix, f.line(likely.start)))
	case at > 0 && !r.afterBlank && mayBeData(first, r, rows[at+1:]):
		return 0, f.fault(r.start, "this row could be the header under a title, or data", fmt.Sprintf(fix, f.line(r.start)))
	case width == 1 && len(rows) > 1 && (rows[1].afterBlank || bytes.HasPrefix(f.head[r.start:], []byte("# "))):
		return 0, f.fault(r.start, "this row could be the header of one column, or a title", fmt.Sprintf(fix, f.line(r.start)))
	}
	return at, nil
}

// overYears reports whether a year in what seems the header has only years below it.
func overYears(header row, data []row) bool {
	years := header.years
	for _, r := range data {
		years &^= r.values() &^ r.years
	}
	return slices.ContainsFunc(data, func(r row) bool { return r.years&years != 0 })
}

// mayBeData reports whether what seems the header under a title could as well be
// the first row under a header that has blank names.
func mayBeData(title, header row, data []row) bool {
	if title.width == header.width &&
		(header.hasFigure && title.filled > 1 || title.startsEmpty && !header.startsEmpty && header.width == 2) {
		return true
	}
	return !slices.ContainsFunc(data, func(r row) bool { return r.hasFigure })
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
		return layout{}, f.fault(header.start, charset.Invalid(raw), charset.Fix)
	}
	l := layout{dialect: f.best.dialect, start: header.end, titles: at, names: make([]string, header.width, header.width+1)}
	for _, field := range f.reader.spans {
		i := int(field.column)
		l.names[i] = strings.Join(strings.Fields(string(f.reader.value(field))), " ")
		if l.names[i] != "" {
			l.needed = i + 1
		}
	}
	if header.width > 1 {
		l.header = raw
	}
	if f.lastHeaderLine > f.headerLine {
		end, _ := f.lineStart(f.lastHeaderLine + 1)
		l.start = max(l.start, end)
		for len(data) > 0 && data[0].start < l.start {
			data = data[1:]
		}
	}
	l.body = profileOf(data)
	if n := f.subheads(&l.body, data); n > 0 {
		first, last := f.line(header.start), f.line(data[n-1].start)
		l.subheads, data = data[n-1].end, data[n:]
		l.subheadFix = fmt.Sprintf("--csv-header %d-%d skips it, --csv-header %[2]d takes the names from line %[2]d, "+
			"and --csv-header %[1]d loads it as data", first, last)
	}
	// Some programs end each row with a delimiter, but not the header.
	if len(data) > 1 && !slices.ContainsFunc(data, func(r row) bool { return r.width != header.width+1 || !r.endsEmpty }) {
		l.names = append(l.names, "")
	}
	return l, nil
}

// subheads counts the first rows under a header that look like more of it: units, a
// second header, or the true header under a preamble of the table's width.
func (f *finder) subheads(body *profile, data []row) (n int) {
	f.reader.reset(f.best.dialect, slices.Clip(f.head), f.whole)
	for i := range data {
		r := &data[i]
		if _, err := f.reader.read(r.start); err != nil {
			break
		}
		// One word is enough if the row has no figure at all, and all the others have one there.
		units := i == 0 && !r.hasFigure && len(data) > 3 && body.figures&body.filled&(r.words|firstColumn) != 0
		if units || body.isHeading(&f.reader, r) {
			n = i + 1
		} else if r.figures&body.figures != 0 || body.figures == 0 {
			break
		}
	}
	return n
}

// unusualDelimiter returns a character that each row of a single column has equally often.
func (f *finder) unusualDelimiter() (byte, bool) {
	rows := f.best.rows
	if f.delimiter != 0 || f.best.width != 1 || len(rows) < 2 {
		return 0, false
	}
	count := func(r row, c byte) int { return bytes.Count(f.head[r.start:r.end], []byte{c}) }
	for c := range byte(utf8.RuneSelf) {
		if !canDelimit(c) || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || c == '_' || c == ',' {
			continue
		}
		n := count(rows[0], c)
		if n > 0 && !slices.ContainsFunc(rows, func(r row) bool { return count(r, c) != n }) {
			return c, true
		}
	}
	return 0, false
}

func (f *finder) line(offset int) int64 { return 1 + int64(bytes.Count(f.head[:offset], []byte{'\n'})) }

func (f *finder) fault(offset int, reason, fix string) error {
	return &udx.DataError{Position: udx.Position{Line: f.line(offset)}, Reason: reason, Fix: fix}
}

// timeOfDay in the first line shows a log, whose commas are those of sentences.
var timeOfDay = regexp.MustCompile(`\d:\d\d`)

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
	if len(rows) < 2 || f.best.votes < len(rows) || len(rows) == 2 && !rows[1].hasFigure {
		return false
	}
	return !slices.ContainsFunc(l.names, func(name string) bool {
		return strings.Count(name, " ") > 4 || strings.ContainsAny(name, "=<>{};\x00") || timeOfDay.MatchString(name)
	})
}
