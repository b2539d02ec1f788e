// Package csv parses CSV and TSV as programs and spreadsheets save them.
//
// It works out each stream's delimiter and header from its start. Plain records
// are split where they lie; encoding/csv reads those with escapes or line breaks.
package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// Parser makes a row of each record under the header.
type Parser struct {
	// Delimiter is one ASCII character or "tab". If it is empty, it is found.
	Delimiter string
	// Header is the header's line number, "none", or "auto" to find it. A range such
	// as "1-2" has the names on its first line.
	Header string
	// Footer is the number of rows to skip at the end, or "auto" to find them.
	Footer string
	// Comment, if set, starts the lines to skip.
	Comment string
	// ShortRows and LongRows allow rows with fewer or more fields than the header.
	ShortRows, LongRows bool
	// Backslash makes a backslash escape the next character.
	Backslash bool
	// NoQuotes makes the double quote an ordinary character.
	NoQuotes bool
	// Encoding is the charset of streams that have no byte order mark.
	Encoding string

	// Tests set these.
	chunkSize, endingSize int
}

// New returns a parser with the default settings.
func New() *Parser { return &Parser{Header: "auto", Footer: "auto"} }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:     "csv",
		Summary:  "CSV and TSV, as programs and spreadsheets save them",
		Examples: []string{"rowchute load orders.csv", "rowchute load export.txt --parser csv --csv-delimiter tab --encoding windows-1252"},
		Params: []udx.Param{
			{Name: "csv_delimiter", Value: &p.Delimiter, Help: "The `character` between CSV fields, or tab; by default a comma, semicolon, tab or pipe is found"},
			{Name: "csv_header", Value: &p.Header, Help: "The `line` of the CSV header, a range such as 1-2 whose first line has the names, or none"},
			{Name: "csv_footer", Value: &p.Footer, Help: "How many `rows` at the end of a CSV file to skip; 0 loads every row as data"},
			{Name: "csv_comment", Value: &p.Comment, Help: "Skip the CSV lines that start with this `text`, such as #"},
			{Name: "csv_short_rows", Value: &p.ShortRows, Help: "Load CSV rows that have too few fields, with NULL for the rest"},
			{Name: "csv_long_rows", Value: &p.LongRows, Help: "Load CSV rows that have too many fields, into columns such as column_4"},
			{Name: "csv_backslash", Value: &p.Backslash, Help: "Read backslash escapes in CSV, as MySQL writes them"},
			{Name: "csv_no_quotes", Value: &p.NoQuotes, Help: "Take double quotes in CSV as ordinary characters"},
			charset.Param(&p.Encoding),
		},
		Extensions: []string{".csv", ".tsv", ".tab", ".psv"},
		Sniff:      sniff,
		WeakSniff:  true,
	}
}

// Open implements udx.Parser.
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) {
	j := &job{Parser: *p, out: out, footerRows: findRows}
	j.finder.dialect = dialect{noQuotes: p.NoQuotes, backslash: p.Backslash, comment: p.Comment}
	var err error
	if j.decode, err = charset.Given(p.Encoding); err != nil {
		return nil, err
	}
	switch d := p.Delimiter; {
	case d == "tab" || d == `\t`:
		j.finder.delimiter = '\t'
	case len(d) == 1 && canDelimit(d[0]):
		j.finder.delimiter = d[0]
	case d != "":
		return nil, udx.Usagef("--csv-delimiter cannot be %q: give one ASCII character, or tab", d)
	}
	if j.finder.headerLine, j.finder.lastHeaderLine, err = headerLines(p.Header); err != nil {
		return nil, err
	}
	if p.Footer != "auto" && p.Footer != "" {
		if j.footerRows, err = strconv.Atoi(p.Footer); err != nil || j.footerRows < 0 || j.footerRows > mostFooterRows {
			return nil, udx.Usagef("--csv-footer cannot be %q: give a number of rows up to %d, or auto",
				p.Footer, mostFooterRows)
		}
	}
	j.runner = chunk.Runner{Out: out, Cut: j.cut, Size: p.chunkSize, NewScanner: func(f *chunk.Fields) chunk.Scanner {
		return &scanner{job: j, fields: f, known: map[string]udx.FieldID{}}
	}}
	return j, nil
}

func headerLines(setting string) (first, last int, err error) {
	switch setting {
	case "auto":
		return 0, 0, nil
	case "none":
		return noHeader, noHeader, nil
	}
	from, to, isRange := strings.Cut(setting, "-")
	first, _ = strconv.Atoi(from)
	last = first
	if isRange {
		last, _ = strconv.Atoi(to)
	}
	if first < 1 || last < first {
		return 0, 0, udx.Usagef("--csv-header cannot be %q: give a line number from 1, a range such as 1-2, none or auto",
			setting)
	}
	return first, last, nil
}

const (
	findRows       = -1
	mostFooterRows = 1000
)

type job struct {
	Parser
	out    udx.Sink
	decode charset.Decoder
	// footerRows is what --csv-footer gave, or findRows.
	footerRows int
	finder     finder
	runner     chunk.Runner
	head       bytes.Buffer
	// These are scratch space for the search for a footer.
	lastRows []row
	adder    reader

	// These describe the stream that is being parsed.
	layout  layout
	columns *[]udx.Field
	names   []string
	// part is what the scanners work on, and settled what they leave for the next.
	part, settled part
}

// part is a stream's body or its ending. They are parsed one after the other, since
// only the ending can have a footer.
type part struct {
	// offset and lines are how much of the stream is settled before the part.
	offset int
	lines  int64
	// footer is nil in the body.
	footer *footer
	// unfinished is the record that the body ends in.
	unfinished []byte
}

// allows reports whether a row may have so many fields.
func (j *job) allows(width int) bool {
	return (width >= j.layout.needed || j.ShortRows) && (width <= len(j.layout.names) || j.LongRows)
}

// headBytes is how far into a stream its header must end.
const headBytes = 512 << 10

func (j *job) Parse(ctx context.Context, in udx.Input) error {
	text := j.decode(in)
	j.head.Reset()
	if _, err := j.head.ReadFrom(io.LimitReader(text, headBytes)); err != nil {
		return err
	}
	head := j.head.Bytes()
	whole := len(head) < headBytes
	if endsLinesInCR(head) {
		crToLF(head)
		text = crReader{text}
	}
	var err error
	if j.layout, err = j.finder.find(head, whole); err != nil {
		return err
	}
	if err := j.declare(); err != nil {
		return err
	}
	if j.layout.titles > 0 {
		j.out.Count("CSV rows above the header", int64(j.layout.titles))
	}
	j.noteOtherDialects(head)

	// A footer that is given may be as long as its rows are.
	size := cmp.Or(j.endingSize, endingBytes*(1+max(j.footerRows, 0)))
	j.part, j.settled = part{}, part{}
	if whole && j.endsInData(head) {
		j.part.footer = &noFooter
		return j.runner.Run(ctx, bytes.NewReader(head))
	}
	ending := head
	if !whole || len(head) > size+max(j.layout.start, j.layout.subheads) {
		// The body has all of the header, and is cut wherever the ending begins.
		top := max(j.layout.start, j.layout.subheads)
		body := &holdBack{in: bytes.NewReader(head[top:]), size: size}
		if !whole {
			body.in = io.MultiReader(body.in, text)
		}
		if err := j.runner.Run(ctx, io.MultiReader(bytes.NewReader(head[:top]), body)); err != nil {
			return err
		}
		j.part = j.settled
		ending = append(j.part.unfinished, body.held...)
	}
	footer := j.findFooter(ending, max(j.layout.start-j.part.offset, 0))
	j.part.footer = &footer
	return j.runner.Run(ctx, bytes.NewReader(ending))
}

// noteOtherDialects tells of a flag that the stream seems to need, though it reads without.
func (j *job) noteOtherDialects(head []byte) {
	if c, found := j.finder.unusualDelimiter(); found {
		j.out.Note("CSV delimiter", "none was found, so there is one column; --csv-delimiter "+quoted(c)+" splits it")
	}
	head = head[:min(len(head), endingBytes)]
	hasNull := bytes.Contains(head, []byte{j.layout.delimiter, '\\', 'N'})
	if !j.Backslash && hasNull && (bytes.Contains(head, []byte(`\\`)) || bytes.Contains(head, []byte(`\"`))) {
		j.out.Note("CSV backslashes", "kept as written; --csv-backslash reads them as MySQL's escapes")
	}
}

// quoted spells a character for a shell.
func quoted(c byte) string {
	switch {
	case c < ' ' || c == 0x7f:
		return fmt.Sprintf(`$'\x%02x'`, c)
	case c == '\'':
		return `"'"`
	}
	return "'" + string(rune(c)) + "'"
}

// declare gives the columns the header's order, whichever are filled first.
func (j *job) declare() error {
	if j.columns != nil && slices.Equal(j.names, j.layout.names) {
		return nil
	}
	columns := j.layout.fields(len(j.layout.names))
	for _, field := range columns {
		if _, err := j.out.Declare(field); err != nil {
			return err
		}
	}
	j.columns, j.names = &columns, j.layout.names
	return nil
}

// fields describes the columns of a row, which may be wider than the header.
func (l *layout) fields(width int) []udx.Field {
	columns := make([]udx.Field, width)
	seen := map[string]int{}
	for i := range columns {
		name := fmt.Sprint("column_", i+1)
		if i < len(l.names) {
			name = cmp.Or(l.names[i], name)
		}
		// A path with no case lets files that differ in case share a column.
		path := strings.ToLower(name)
		seen[path]++
		if seen[path] > 1 {
			name, path = fmt.Sprint(name, "_", seen[path]), fmt.Sprintf("%s  (%d)", path, seen[path]) // no name has two spaces in a row
		}
		columns[i] = udx.Field{Path: path, Name: name, Always: i < len(l.names), Locale: udx.AnyLocale}
		if l.delimiter == ';' {
			columns[i].Locale = udx.CommaLocale
		}
	}
	return columns
}

// cut prefers a line break with an even number of quotes before it.
func (j *job) cut(data []byte) int {
	last := bytes.LastIndexByte(data, '\n') + 1
	if j.layout.noQuotes {
		return last
	}
	quotes := bytes.Count(data[:last], []byte{'"'})
	for end, tries := last, 0; end > 0 && tries < 100; tries++ {
		if quotes%2 == 0 {
			return end
		}
		start := bytes.LastIndexByte(data[:end-1], '\n') + 1
		quotes, end = quotes-bytes.Count(data[start:end], []byte{'"'}), start
	}
	return last
}

// endsLinesInCR knows the files of Excel's "CSV (Macintosh)".
func endsLinesInCR(head []byte) bool {
	i := bytes.IndexAny(head, "\r\n")
	if i < 0 || bytes.HasPrefix(bytes.TrimLeft(head[i:], "\r"), []byte{'\n'}) {
		return false
	}
	return bytes.Count(head[:i], []byte{'"'})%2 == 0 || !bytes.Contains(head, []byte{'\n'})
}

type crReader struct{ io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	crToLF(p[:n])
	return n, err
}

func crToLF(text []byte) {
	for i, c := range text {
		if c == '\r' {
			text[i] = '\n'
		}
	}
}
