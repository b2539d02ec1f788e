package intake

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/document"
	"github.com/rowchute/rowchute/udx"
)

// ErrStartOver is returned by a Read whose guess of the record has proved wrong, if
// Documents.CanStartOver allows that. The schema is empty again by then. The caller
// drops the batches and the rejects that it was given, and calls Read once more, which
// parses the same streams without asking the feeds.
var ErrStartOver = errors.New("the input calls for another record")

// openParser starts a parser on the stream that first needs it.
func (in *Intake) openParser(p udx.Parser, name string, source *udx.Stream) (udx.Parsing, error) {
	sink := parserSink{&in.sink, p.Spec().Name}
	documents, ok := p.(udx.DocumentParser)
	if !ok {
		return p.Open(sink)
	}
	if in.assembler == nil {
		in.assembler = new(document.Assembler)
		in.resetAssembler()
	}
	r := &document.Reader{
		Parser: documents, Sink: sink, Assembler: in.assembler,
		Options: in.Documents, Choice: documents.Choice(name), Sample: in.Limit > 0,
	}
	if source.Parser != "" || source.Line > 0 {
		r.Choice = udx.GivenRecord // a slice of a log may have a single line, which is no document
	}
	if source.Message != nil {
		// A message is one record, whatever it repeats and whichever batch it is in.
		r.Options, r.Choice = document.Options{Whole: in.Documents.Whole}, udx.GivenRecord
	}
	return r, nil
}

func (in *Intake) resetAssembler() {
	*in.assembler = document.Assembler{
		Schema: in.Schema, Out: &in.sink, Outside: in.Documents.Outside, Children: in.Documents.Children,
	}
}

func (in *Intake) readers() (readers []*document.Reader) {
	for _, p := range in.parsings {
		if r, ok := p.(*document.Reader); ok {
			readers = append(readers, r)
		}
	}
	return readers
}

// prepare lets a parser of documents choose its record. A pipe is kept for as long as
// that choice may change.
func (in *Intake) prepare(ctx context.Context, s *stream, p udx.Parsing, input udx.Input) (udx.Input, error) {
	var err error
	if r, ok := p.(*document.Reader); ok {
		input, err = r.Prepare(ctx, input)
	}
	if s.replay != nil && !slices.ContainsFunc(in.readers(), (*document.Reader).Tentative) {
		s.replay.forget()
		in.spent = true
	}
	return input, err
}

// retain keeps a stream that has been parsed, in case the job starts over.
func (in *Intake) retain(s *stream) error {
	in.spent = in.spent || s.Message != nil
	if in.spent || !in.Documents.CanStartOver {
		s.replay.close()
		return nil
	}
	in.retained = append(in.retained, s)
	return s.replay.drain()
}

// revise checks the guesses against all the input. If one was wrong, it undoes what was
// read, and returns ErrStartOver.
func (in *Intake) revise() error {
	wrong := false
	for _, r := range in.readers() {
		wrong = r.Revise() || wrong
	}
	if !wrong || in.spent || in.direct.First != 0 {
		return nil
	}
	for i, p := range in.parsings {
		if r, ok := p.(*document.Reader); ok {
			r.Reset()
		} else {
			in.parsings[i] = nil
		}
	}
	in.Schema.Reset()
	in.resetAssembler()
	in.sink.firstAt.Clear()
	in.small, in.origins, in.enclosing, in.parserCounts = nil, nil, nil, nil
	in.records, in.rows, in.bytesBefore = 0, 0, 0
	delete(in.notes, "record")
	for _, s := range in.retained {
		s.counted = true
	}
	in.waiting, in.retained, in.again = in.retained, nil, true
	return ErrStartOver
}

// Encloses reports whether other records are linked to the row with this Row.Record,
// which therefore cannot be set aside alone. It may be called once Read has returned.
func (in *Intake) Encloses(record int64) bool {
	_, found := slices.BinarySearch(in.enclosing, record)
	return found
}

func (in *Intake) namesNoRecord() bool {
	return in.records == 0 && in.hadFiles && slices.ContainsFunc(in.parsings, func(p udx.Parsing) bool {
		list, ok := p.(udx.ListParsing)
		return ok && !list.EmptyList()
	})
}

// Room implements document.Output.
func (s *streamSink) Room() int64 {
	if s.stopAt == 0 || s.held != nil {
		return math.MaxInt64
	}
	return s.stopAt - s.records
}

// WriteAssembled implements document.Output.
func (s *streamSink) WriteAssembled(b *udx.Batch, made document.Assembled) error {
	lastLine := int64(math.MaxInt64)
	if made.Last {
		lastLine = made.LastLine + s.origin.Line
	}
	if err := s.releaseRejects(lastLine); err != nil {
		b.Release()
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	for _, row := range made.Enclosing {
		s.enclosing = append(s.enclosing, s.rows+int64(row)+1)
	}
	if made.FirstOther > 0 && s.origin.firstOther == 0 {
		s.mu.Lock()
		s.origin.firstOther = s.rows + int64(made.FirstOther)
		s.mu.Unlock()
	}
	s.records, s.full = s.records+made.Records, made.Last
	if err := s.number(b, s.origin); err != nil || !made.Last {
		return err
	}
	return errLimit
}
