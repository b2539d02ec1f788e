package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/rowchute/rowchute/udx"
)

// Parser reads LTSV: a record on each line, as label:value fields between tabs.
type Parser struct {
	// Missing is the value that stands for NULL.
	Missing string
}

// NewParser returns a parser with the default settings.
func NewParser() *Parser { return &Parser{Missing: "-"} }

// Spec gives the parser its flag, its config key and its help.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:       "ltsv",
		Summary:    "Labelled tab-separated values",
		Extensions: []string{".ltsv"},
		Params:     []udx.Param{{Name: "ltsv_missing", Value: &p.Missing, Help: "The `text` that stands for NULL"}},
	}
}

// Open implements udx.Parser.
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) {
	return &parsing{Parser: *p, out: out, fields: map[string]udx.FieldID{}}, nil
}

type parsing struct {
	Parser
	out    udx.Sink
	fields map[string]udx.FieldID
}

// Parse only finds the values. Their names, types and tables are the engine's work.
func (p *parsing) Parse(ctx context.Context, in udx.Input) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, udx.MaxRecordBytes)
	batch := udx.NewBatch()
	// After a failed read, the scanner would pass half a line off as the last.
	for line := int64(1); lines.Scan() && lines.Err() == nil; line++ {
		if err := cmp.Or(ctx.Err(), p.add(batch, lines.Bytes(), line)); err != nil {
			return err
		}
		if batch.Full() {
			if err := p.out.Write(batch); err != nil {
				return err
			}
			batch = udx.NewBatch()
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return p.out.Write(batch)
}

func (p *parsing) add(batch *udx.Batch, record []byte, line int64) (err error) {
	if len(record) == 0 {
		return nil
	}
	start := len(batch.Cells)
	for field := range bytes.SplitSeq(record, []byte("\t")) {
		label, value, ok := bytes.Cut(field, []byte(":"))
		if !ok || len(label) == 0 {
			batch.Cells = batch.Cells[:start]
			return p.out.Reject(&udx.DataError{Position: udx.Position{Line: line}, Reason: fmt.Sprintf("%.40q has no label", field), Raw: bytes.Clone(record)})
		}
		id, known := p.fields[string(label)]
		if !known {
			name := string(label)
			if id, err = p.out.Declare(udx.Field{Path: name, Name: name}); err != nil {
				return err
			}
			p.fields[name] = id
		}
		if string(value) != p.Missing {
			batch.Add(id, value)
		}
	}
	batch.EndRow(line)
	return nil
}
