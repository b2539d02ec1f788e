package document

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// errSurveyed ends a survey that has seen enough.
var errSurveyed = errors.New("the survey has seen enough")

// survey parses with the root as the record, only to count.
type survey struct {
	*census
	parsing udx.Parsing
	// maxCells, if positive, ends it early.
	maxCells int
}

func newSurvey(p udx.DocumentParser, whole func(string) bool) (*survey, error) {
	s := &survey{census: newCensus(schema.New(), candidate{})}
	layout := udx.Layout{Survey: true, PieceBytes: surveyPieceBytes, SplitRecords: true, Whole: whole}
	var err error
	s.parsing, err = p.OpenDocuments(s, layout)
	return s, err
}

// read counts a stream, and reports whether it came to the end. A fault in the input is
// left for the parse, which will come to it too.
func (s *survey) read(ctx context.Context, in udx.Input) (whole bool, err error) {
	s.beginStream()
	err = s.parsing.Parse(ctx, in)
	if _, bad := errors.AsType[*udx.DataError](err); bad || errors.Is(err, errSurveyed) {
		return false, nil
	}
	return err == nil, err
}

func (s *survey) Declare(f udx.Field) (udx.FieldID, error) {
	return s.schema.Declare(f, schema.Content)
}

func (s *survey) Write(b *udx.Batch) error {
	defer b.Release()
	if s.maxCells > 0 && s.cells >= s.maxCells {
		return errSurveyed
	}
	s.add(b)
	if s.certain() {
		return errSurveyed
	}
	return nil
}

func (*survey) Reject(*udx.DataError) error { return nil }
func (*survey) Count(string, int64)         {}
func (*survey) Note(string, string)         {}

// prefix reads the start of a stream, and keeps it.
type prefix struct {
	rest io.Reader
	seen []byte
	// err is how the stream ended, if it has. A reader need not say so twice.
	err error
}

func (p *prefix) Read(buffer []byte) (int, error) {
	if len(p.seen) >= glanceBytes {
		return 0, errSurveyed
	}
	var n int
	n, p.err = p.rest.Read(buffer)
	p.seen = append(p.seen, buffer[:n]...)
	return n, p.err
}

// again returns the stream from its start.
func (p *prefix) again() io.Reader {
	if p.err != nil {
		return io.MultiReader(bytes.NewReader(p.seen), failing{p.err})
	}
	return io.MultiReader(bytes.NewReader(p.seen), p.rest)
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
