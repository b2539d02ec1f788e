// Package csv parses CSV and TSV as programs and spreadsheets save them.
//
// It works out each stream's delimiter and header from its start. Plain records
// are split where they lie; encoding/csv reads those with escapes or line breaks.
package csv

import (
	"bytes"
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
	// Header is the header's line number, "none", or "auto" to find it.
	Header string
	// NoQuotes makes the double quote an ordinary character.
	NoQuotes bool
	// Encoding is the charset of streams that have no byte order mark.
	Encoding string

	chunkSize int
}

// New returns a parser with the default settings.
func New() *Parser { return &Parser{Header: "auto"} }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:     "csv",
		Summary:  "CSV and TSV, as programs and spreadsheets save them",
		Examples: []string{"rowchute load orders.csv", "rowchute load export.txt --parser csv --csv-delimiter tab --encoding windows-1252"},
		Params: []udx.Param{
			{Name: "csv_delimiter", Value: &p.Delimiter, Help: "The `character` between CSV fields, or tab; by default a comma, semicolon, tab or pipe is found"},
			{Name: "csv_header", Value: &p.Header, Help: "The `line` of the CSV header, or none"},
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
	j := &job{out: out, finder: finder{noQuotes: p.NoQuotes}}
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
	switch line, _ := strconv.Atoi(p.Header); {
	case p.Header == "none":
		j.finder.headerLine = noHeader
	case line > 0:
		j.finder.headerLine = line
	case p.Header != "auto":
		return nil, udx.Usagef("--csv-header cannot be %q: give a line number from 1, none or auto", p.Header)
	}
	j.runner = chunk.Runner{Out: out, Cut: j.cut, Size: p.chunkSize, NewScanner: func(f *chunk.Fields) chunk.Scanner {
		return &scanner{job: j, fields: f, known: map[string]udx.FieldID{}}
	}}
	return j, nil
}

type job struct {
	out    udx.Sink
	decode charset.Decoder
	finder finder
	runner chunk.Runner
	head   bytes.Buffer

	// These describe the stream that is being parsed.
	layout  layout
	columns *[]udx.Field
	names   []string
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
	if whole {
		return j.runner.Run(ctx, bytes.NewReader(head))
	}
	return j.runner.Run(ctx, io.MultiReader(bytes.NewReader(head), text))
}

// declare gives the columns the header's order, whichever are filled first.
func (j *job) declare() error {
	if j.columns != nil && slices.Equal(j.names, j.layout.names) {
		return nil
	}
	columns := make([]udx.Field, len(j.layout.names))
	seen := map[string]int{}
	for i, name := range j.layout.names {
		if name == "" {
			name = fmt.Sprint("column_", i+1)
		}
		// A path with no case lets files that differ in case share a column.
		path := strings.ToLower(name)
		if seen[path]++; seen[path] > 1 {
			name, path = fmt.Sprint(name, "_", seen[path]), fmt.Sprintf("%s  (%d)", path, seen[path]) // no name has two spaces in a row
		}
		columns[i] = udx.Field{Path: path, Name: name, Always: true}
		if _, err := j.out.Declare(columns[i]); err != nil {
			return err
		}
	}
	j.columns, j.names = &columns, j.layout.names
	return nil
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
