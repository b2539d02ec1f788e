// Package json parses JSON lines, concatenated values, arrays of records, and
// records at a path inside a larger document.
//
// jsontext checks each record and finds its end. The package itself follows only
// the brackets around the records, so that a document of any size streams, and on
// all cores.
package json

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// Parser makes a row of each JSON record.
type Parser struct {
	// RecordPath names the member that holds the records, such as "data.orders".
	// Arrays on the way are entered. If it is empty, records are at the top.
	RecordPath string
	// Encoding is the charset of streams that have no byte order mark.
	Encoding string

	chunkSize int
}

// New returns a parser with the default settings.
func New() *Parser { return new(Parser) }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:     "json",
		Summary:  "JSON lines, arrays, and records inside a document",
		Examples: []string{"rowchute load events.jsonl", "rowchute load reply.json --record-path data.orders --repeats tables"},
		Params: []udx.Param{
			{Name: "record_path", Value: &p.RecordPath, Help: "The `path` of the JSON member that holds the records, such as data.orders"},
			charset.Param(&p.Encoding),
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
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) {
	// The path may be spelled as in jq or JSONPath.
	path := strings.NewReplacer("[]", "", "[*]", "").Replace(p.RecordPath)
	if path == "$" || strings.HasPrefix(path, "$.") {
		path = path[1:]
	}
	decode, err := charset.Given(p.Encoding)
	if err != nil {
		return nil, err
	}
	j := &job{out: out, decode: decode}
	if path = strings.TrimPrefix(path, "."); path != "" {
		j.path = path + "."
	}
	j.runner = chunk.Runner{Out: out, Cut: j.cut, Size: p.chunkSize, NewScanner: func(f *chunk.Fields) chunk.Scanner { return newScanner(j, f) }}
	return j, nil
}

type job struct {
	out    udx.Sink
	path   string // each name followed by a dot
	decode charset.Decoder
	runner chunk.Runner

	// settled is what the last settled chunk left. Scanners take it as a guess.
	settled atomic.Pointer[checkpoint]
	start   checkpoint
	column  int64 // the characters settled since the last line feed

	// Of the job's files:
	records int
	longest list // in the last chunk that had records
}

type checkpoint struct {
	state
	// seam is the text from a comma to the first name of the record after it, as
	// this stream spells it, and gap is the record's offset in it.
	seam []byte
	gap  int
}

func (j *job) Parse(ctx context.Context, in udx.Input) error {
	j.settled.Store(&j.start)
	j.column = 0
	if err := j.runner.Run(ctx, j.decode(in)); err != nil {
		return err
	}
	if end := j.settled.Load(); end.unmatched && !end.found {
		return &udx.DataError{
			Reason: fmt.Sprintf("nothing is at the record path %q", strings.TrimSuffix(j.path, ".")),
			Fix:    "the input holds " + cmp.Or(strings.TrimSuffix(end.holds, ", "), "no members"),
		}
	}
	return nil
}

// Finish implements udx.Finisher. One record that holds many objects is more often
// a wrapper around the rows than a row.
func (j *job) Finish() error {
	if j.records == 1 && j.longest.items > 1 && !strings.ContainsAny(j.longest.path, `"[`) {
		j.out.Note("the input is one record", fmt.Sprintf("--record-path %s makes a row of each of the %d objects there", j.path+j.longest.path, j.longest.items))
	}
	return nil
}

func (j *job) cut(data []byte) int {
	if last := j.settled.Load(); len(last.open) > 0 && len(last.seam) > 0 {
		if i := bytes.LastIndex(data, last.seam); i >= 0 {
			return i + last.gap
		}
	}
	return bytes.LastIndex(data, []byte("\n{")) + 1
}
