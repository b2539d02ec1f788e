// Package json parses JSON lines, concatenated values, arrays of records, and
// records at a path inside a larger document.
//
// jsontext checks each record and finds its end. The package itself follows only
// the brackets around the records, so that a document of any size streams, and on
// all cores.
package json

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/parsers/internal/mend"
	"github.com/rowchute/rowchute/udx"
)

// Parser makes a row of each JSON record.
type Parser struct {
	// RecordPath names the member that holds the records, such as "data.orders".
	// Arrays on the way are entered, and * stands for any name. "$" is the top. If it is
	// empty, the engine chooses the records.
	RecordPath string
	// Ancestors are the paths, from the top, of values that each record gets too.
	Ancestors []string
	// Encoding is the charset of streams that have no byte order mark.
	Encoding string
	// BadValues is "refuse", or "replace" to read NaN as null and a control character as U+FFFD.
	BadValues string

	chunkSize int
}

// New returns a parser with the default settings.
func New() *Parser { return &Parser{BadValues: "refuse"} }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:     "json",
		Summary:  "JSON lines, arrays, and records inside a document",
		Examples: []string{"rowchute load events.jsonl", "rowchute load reply.json --record-path data.orders --ancestors meta.date"},
		Params: []udx.Param{
			{Name: "record_path", Value: &p.RecordPath, Help: "The `path` of the JSON member that holds the records, such as data.orders; * is each member of an object, and $ the top; guessed if not given"},
			{Name: "ancestors", Value: &p.Ancestors, Help: "The `paths` of values around the records, such as meta.date, that each record gets too"},
			charset.Param(&p.Encoding),
			udx.BadValuesParam(&p.BadValues),
		},
		Extensions: []string{".json", ".jsonl", ".ndjson", ".geojson"},
		Sniff:      sniff,
	}
}

// sniff wants a whole line of JSON, since a log's lines start with brackets too.
func sniff(head []byte) bool {
	head = bytes.TrimSpace(charset.Head(head))
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return false
	}
	if head[0] == '{' && bytes.HasPrefix(bytes.TrimSpace(head[1:]), []byte{'"'}) {
		return true
	}
	value, err := jsontext.NewDecoder(bytes.NewBuffer(head), lenient...).ReadValue()
	if err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF) || head[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(head[1:]), []byte{'{'})
	}
	rest := bytes.TrimLeft(head[len(value):], " \t\r")
	return len(rest) == 0 || rest[0] == '\n' || rest[0] == head[0]
}

// Open implements udx.Parser.
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) { return p.OpenDocuments(out, udx.Layout{}) }

// Choice implements udx.DocumentParser. A line of JSON is a record even if it is the only one.
func (p *Parser) Choice(stream string) udx.RecordChoice {
	name := strings.ToLower(stream)
	switch {
	case p.RecordPath != "" || strings.Contains(name, ".jsonl") || strings.Contains(name, ".ndjson"):
		return udx.GivenRecord
	case len(p.Ancestors) > 0:
		return udx.InnerRecord
	}
	return udx.AnyRecord
}

// OpenDocuments implements udx.DocumentParser.
func (p *Parser) OpenDocuments(out udx.Sink, layout udx.Layout) (udx.Parsing, error) {
	decode, err := charset.Given(p.Encoding)
	if err != nil {
		return nil, err
	}
	if p.BadValues == udx.ReplaceBadValues {
		toUTF8, counts := decode, out
		decode = func(in io.Reader) io.Reader { return mend.JSON(toUTF8(in), counts) }
	}
	j := &job{out: out, layout: layout, decode: decode, record: "$"}
	if !layout.Survey {
		j.chooseRecord(p)
	}
	if j.inherits() {
		j.inheritor = &inheritor{Sink: out, paths: map[udx.FieldID]string{}}
		out = j.inheritor
	}
	j.runner = chunk.Runner{
		Out:        out,
		Cut:        j.cut,
		Size:       p.chunkSize,
		NewScanner: func(f *chunk.Fields) chunk.Scanner { return newScanner(j, f) },
	}
	return j, nil
}
