// Package document loads all of an XML or JSON document, in one pass and in bounded
// memory, when the user has not named the record.
//
// The tables are those that the root as the record would give. The record decides only
// which of them gets the plain name, and what lies outside it is udx.DocumentPart.
//
// A Reader guesses the record from the start of the input, and counts on while the rest
// is parsed. In the rare case that the whole input calls for another record, the job
// starts over with that one.
//
// A parser sends a large element in pieces. The Assembler passes each entry of a list on
// as soon as it is complete, and the row around it once that has ended.
package document

import (
	"context"

	"github.com/rowchute/rowchute/udx"
)

// Options are what the table and the route say about documents.
type Options struct {
	// Known marks a table that earlier loads have filled, for which nothing is guessed.
	// Record and Surroundings are what it remembers of udx.Field.
	Known                bool
	Record, Surroundings string
	// Outside loads what lies outside the records. Otherwise that is only counted.
	Outside bool
	// Children says that lists become child tables. Only then can a record be of any size.
	Children bool
	// CanStartOver says that no row leaves the job before all the input is read.
	// Otherwise the whole input is surveyed before it is parsed.
	CanStartOver bool
	// Whole is as in udx.Layout.
	Whole func(path string) bool
}

const (
	// pieceBytes is the size past which an element is parsed in pieces.
	pieceBytes = 512 << 10
	// A first guess is made from this many cells, or else from this many bytes.
	glanceCells, glanceBytes = 20_000, 4 << 20
	// surveyPieceBytes is small, so that a survey has rows to count from its first chunk.
	surveyPieceBytes = 32 << 10
)

// Reader is the udx.Parsing of a udx.DocumentParser.
type Reader struct {
	Parser    udx.DocumentParser
	Sink      udx.Sink
	Assembler *Assembler
	Options
	// Choice is the parser's, or udx.GivenRecord for a queue's messages.
	Choice udx.RecordChoice
	// Sample marks a job that reads only the start of its input, and so guesses from that.
	Sample bool

	survey  *survey
	record  candidate
	decided bool
	parsing udx.Parsing
	// check counts what is parsed, for as long as that may yet change the guess.
	check    *census
	rejected bool
}

func (r *Reader) guesses() bool { return r.Choice != udx.GivenRecord && !r.Known }

// Splits reports whether a large record may become several rows. One that the user has
// named is loaded or rejected whole.
func (r *Reader) Splits() bool { return r.Children && r.Choice != udx.GivenRecord }

// Surveying implements udx.Surveyor.
func (r *Reader) Surveying() bool {
	glances := r.Sample || r.CanStartOver && r.Choice == udx.AnyRecord
	return r.guesses() && !r.decided && !glances && (r.survey == nil || !r.survey.certain())
}

// Survey implements udx.Surveyor.
func (r *Reader) Survey(ctx context.Context, in udx.Input) error {
	if r.survey == nil {
		var err error
		if r.survey, err = newSurvey(r.Parser, r.Whole); err != nil {
			return err
		}
	}
	_, err := r.survey.read(ctx, in)
	return err
}

// Prepare chooses the record if there is none yet, which may take the start of the
// stream. It returns the stream to parse.
func (r *Reader) Prepare(ctx context.Context, in udx.Input) (udx.Input, error) {
	if r.parsing != nil {
		return in, nil
	}
	var err error
	switch {
	case !r.guesses() || r.decided:
	case r.survey != nil:
		r.record = r.survey.guess(r.Choice == udx.AnyRecord)
	default:
		if in, err = r.glance(ctx, in); err != nil {
			return in, err
		}
	}
	r.survey, r.decided = nil, true
	r.parsing, err = r.Parser.OpenDocuments(readerSink{r.Sink, r}, r.layout())
	return in, err
}

// glance guesses from the start of a stream, and returns the stream from its start.
func (r *Reader) glance(ctx context.Context, in udx.Input) (udx.Input, error) {
	s, err := newSurvey(r.Parser, r.Whole)
	if err != nil {
		return in, err
	}
	s.maxCells = glanceCells
	start, glanced := &prefix{rest: in.Reader}, in
	glanced.Reader = start
	whole, err := s.read(ctx, glanced)
	if err != nil {
		return in, err
	}
	// A list that has only begun may yet come to hold most of the values.
	r.record = s.guess(whole && r.Choice == udx.AnyRecord)
	if r.CanStartOver && r.Choice == udx.AnyRecord && !r.Sample && !s.certain() {
		r.check = newCensus(r.Assembler.Schema, r.record)
	}
	in.Reader = start.again()
	return in, nil
}

func (r *Reader) layout() udx.Layout {
	layout := udx.Layout{
		Record:       r.Record,
		Surroundings: r.Surroundings,
		Outside:      true, // the check needs it even where it is not loaded
		PieceBytes:   pieceBytes,
		SplitRecords: r.Splits(),
		Whole:        r.Whole,
	}
	if r.guesses() {
		layout.Record, layout.Guessed = r.record.record, true
	}
	return layout
}

// Parse implements udx.Parsing. Prepare comes first.
func (r *Reader) Parse(ctx context.Context, in udx.Input) error {
	if r.check != nil {
		r.check.beginStream()
	}
	r.Assembler.beginStream()
	return r.parsing.Parse(ctx, in)
}

// Tentative reports whether the record is a guess that Revise may change.
func (r *Reader) Tentative() bool { return r.check != nil }

// Revise is called after the last stream, and reports whether the input as a whole calls
// for another record. The guess then stands until Reset.
func (r *Reader) Revise() bool {
	if r.check == nil {
		return false
	}
	first := r.record
	// Rejected records were not counted, and must not cost the others their table.
	if r.rejected && r.check.record != nil {
		r.check.record.repeats = r.check.record.repeats || !first.usual
	}
	r.record, r.check = r.check.guess(!r.rejected), nil
	return r.record.record != first.record
}

// Reset forgets all but the record, for a job that starts over.
func (r *Reader) Reset() { r.parsing = nil }

// Finish implements udx.Finisher.
func (r *Reader) Finish() error {
	if f, ok := r.parsing.(udx.Finisher); ok {
		return f.Finish()
	}
	return nil
}

// EmptyList implements udx.ListParsing.
func (r *Reader) EmptyList() bool {
	list, ok := r.parsing.(udx.ListParsing)
	return !ok || list.EmptyList()
}

// readerSink passes a parser's rows through the check and the assembler.
type readerSink struct {
	udx.Sink
	reader *Reader
}

func (s readerSink) Reject(e *udx.DataError) error {
	s.reader.rejected = true
	return s.Sink.Reject(e)
}

func (s readerSink) Write(b *udx.Batch) error {
	if check := s.reader.check; check != nil {
		check.add(b)
	}
	return s.reader.Assembler.write(b)
}
