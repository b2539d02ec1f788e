package intake

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/engine/document"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// stream is a stream on its way through.
type stream struct {
	Origin
	// replay is set if the stream is fleeting.
	replay *replay
	parsed bool // a parser has had some of it
	costly bool // to read again, since it is unpacked or transcoded
	// counted is set once the stream has been through whole, so that a second
	// time adds nothing to the summary.
	counted bool
}

var errSurveyFirst = errors.New("the parser has to see the input first")

// Parse implements udx.Output.
func (in *Intake) Parse(ctx context.Context, source udx.Stream) error {
	in.parsing.Lock()
	defer in.parsing.Unlock()
	in.streams++
	s := &stream{Origin: Origin{Stream: source, Number: int(in.streams)}}
	switch {
	case s.Message != nil:
		s.Open = func(context.Context) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(s.Message.Body)), nil
		}
	case s.Fleeting:
		in.fleeting = true
		pipe, err := s.Open(ctx)
		if err != nil {
			return err
		}
		defer pipe.Close()
		s.replay = &replay{pipe: pipe}
		s.Open = s.replay.open
	}
	in.hadFiles = in.hadFiles || s.Message == nil

	if len(in.waiting) == 0 {
		in.bytesBefore = in.bytes.Load()
		err := in.parse(ctx, s)
		if err == nil {
			return in.retain(s)
		}
		if !errors.Is(err, errSurveyFirst) {
			s.replay.close()
			return err
		}
	}
	in.waiting = append(in.waiting, s)
	if err := in.survey(ctx, s); err != nil {
		return err
	}
	if !slices.ContainsFunc(in.parsings, surveying) {
		return in.parseWaiting(ctx)
	}
	return s.replay.drain()
}

func surveying(p udx.Parsing) bool {
	s, ok := p.(udx.Surveyor)
	return ok && s.Surveying()
}

func (in *Intake) survey(ctx context.Context, s *stream) error {
	if m := s.Message; m != nil && (m.Decoded || m.Err != nil) {
		return nil
	}
	err := in.open(ctx, s, func(p udx.Parsing, input udx.Input) error {
		if !surveying(p) {
			return nil
		}
		if in.OnProgress != nil {
			input.Reader = checked{input.Reader, func(int) error {
				in.OnProgress(in.bytes.Load(), in.records)
				return nil
			}}
		}
		return p.(udx.Surveyor).Survey(ctx, input)
	})
	s.counted = true
	if s.Message != nil {
		return ctx.Err() // a bad message is found again when it is parsed
	}
	return err
}

func (in *Intake) parseWaiting(ctx context.Context) error {
	if len(in.waiting) == 0 {
		return nil
	}
	in.bytes.Store(in.bytesBefore)
	for _, s := range in.waiting {
		if err := in.parse(ctx, s); err != nil {
			return err
		}
	}
	in.spent = true
	in.Close()
	return nil
}

// Close frees what is kept of pipes. Read does so itself, unless it returns ErrStartOver.
func (in *Intake) Close() {
	for _, s := range slices.Concat(in.waiting, in.retained) {
		s.replay.close()
	}
	in.waiting, in.retained = nil, nil
}

func (in *Intake) parse(ctx context.Context, s *stream) error {
	if s.Message != nil {
		return in.parseMessage(ctx, s)
	}
	before, rejectsBefore := in.records, in.sink.rejects.Load()
	err := in.parseBytes(ctx, s)
	if err == nil && s.Parsed != nil {
		s.Parsed(in.records - before + in.sink.rejects.Load() - rejectsBefore)
	}
	return err
}

func (in *Intake) parseBytes(ctx context.Context, s *stream) error {
	return in.open(ctx, s, func(p udx.Parsing, input udx.Input) error {
		if len(in.waiting) == 0 && surveying(p) {
			if !s.parsed {
				return errSurveyFirst
			}
			// It is too late for a survey. A Reader can do with the start of the input.
			if _, ok := p.(*document.Reader); !ok {
				return udx.Usagef("%s is not in the format of the files before it; name one with --parser", input.Name)
			}
		}
		_, local := input.Reader.(streams.RandomAccess)
		input, err := in.prepare(ctx, s, p, input)
		if err != nil {
			return err
		}
		in.sink.origin = s.originOf(input.Name)
		s.parsed = true
		// Where a record is split depends on how the input happened to be cut.
		if r, ok := p.(*document.Reader); ok && r.Splits() {
			local = false
		}
		if local && !s.costly && !s.Fleeting {
			in.sink.origin.parsing = p
		}
		err = p.Parse(ctx, input)
		return cmp.Or(in.sink.releaseRejects(math.MaxInt64), err)
	})
}

// originOf returns the origin of what a parser is about to get. Each member of an archive
// has a name and record numbers of its own. A plain file needs no second Origin, which
// counts in a job of very many files.
func (s *stream) originOf(name string) *Origin {
	if name == s.Name && !s.parsed && s.Message == nil {
		return &s.Origin
	}
	origin := &Origin{Stream: s.Stream}
	origin.Name = name
	if member, ok := strings.CutPrefix(name, s.Name); ok {
		origin.Constants = streams.Inside(s.Constants, member)
	}
	return origin
}

// parseMessage passes on all of a message's records, or none.
func (in *Intake) parseMessage(ctx context.Context, s *stream) error {
	m, err := s.Message, s.Message.Err
	in.sink.held = udx.NewBatch()
	b, decoded := in.sink.held, m.Decoded
	if err == nil && !decoded {
		err = in.parseBytes(ctx, s)
	}
	in.sink.held = nil
	var unknown *unknownFormatError
	// A parser that only this message chose may want settings that the others do not need.
	wrongSettings := errors.As(err, new(*udx.UsageError)) && (!s.parsed || len(in.Parsers) == 1)
	switch {
	case errors.Is(err, errSurveyFirst), wrongSettings, ctx.Err() != nil:
		return cmp.Or(ctx.Err(), err)
	case m.Otherwise != nil && len(in.Parsers) != 1 && !s.parsed && (err == nil || errors.As(err, &unknown)) && !decoded:
		s.Constants, decoded, err = slices.Concat(m.Otherwise, s.Constants), true, nil
	case err == nil && !decoded && len(b.Rows) == 0 && len(bytes.TrimSpace(m.Body)) > 0:
		err = errors.New("the message holds no record")
	}
	in.maskMessage(ctx, s)
	if err != nil {
		b.Release()
		var fault *udx.DataError
		if !errors.As(err, &fault) {
			fault = &udx.DataError{Position: udx.Position{Stream: s.Name}, Reason: err.Error()}
		}
		return in.OnBadMessage(&s.Origin, fault)
	}
	if decoded {
		in.bytes.Add(int64(len(m.Body)))
		b.EndRow(0)
	}
	return in.accept(b, &s.Origin)
}

// locate says which stream an error is about.
func locate(err error, name string, lines int64) error {
	var fault *udx.DataError
	if errors.As(err, &fault) && fault.Stream == "" {
		fault.Stream = name
		if fault.Line > 0 {
			fault.Line += lines
		}
		// A wrapper would have kept the text from before.
		return fault
	}
	return err
}

// streamSink is what the parsers' sinks share.
type streamSink struct {
	*Intake
	origin *Origin
	// held gathers a message's records until all of it has been parsed.
	held *udx.Batch
	// undecided are rejects that may lie past the limit. A parser reports a
	// chunk's rejects before its records.
	undecided []*udx.DataError
	// rejects counts the bad records of all the streams.
	rejects atomic.Int64
	// firstAt has the first declaration at each part and path.
	firstAt sync.Map
}

// maxUndecided keeps input that is all bad from being held whole.
const maxUndecided = 100

// releaseRejects passes on the undecided rejects up to a line, and drops the others.
func (s *streamSink) releaseRejects(lastLine int64) error {
	rejects := s.undecided
	s.undecided = nil
	for _, e := range rejects {
		if e.Line <= lastLine {
			if err := s.OnReject(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *streamSink) Write(b *udx.Batch) error {
	if s.held == nil {
		lastLine := int64(math.MaxInt64)
		if len(s.undecided) > 0 {
			if room := s.stopAt - s.records; room > 0 && room <= int64(len(b.Rows)) {
				lastLine = b.Rows[room-1].Line + s.origin.Line
			}
		}
		if err := s.releaseRejects(lastLine); err != nil {
			b.Release()
			return err
		}
		return s.accept(b, s.origin)
	}
	if len(s.held.Data) > udx.MaxRecordBytes {
		return fmt.Errorf("the message is over the limit of %d MiB", udx.MaxRecordBytes>>20)
	}
	gather(s.held, b)
	return nil
}

func (s *streamSink) Count(what string, n int64) { s.count(&s.parserCounts, what, n) }

func (s *streamSink) Reject(e *udx.DataError) error {
	if s.held != nil {
		return e
	}
	s.rejects.Add(1)
	if s.origin != nil {
		_ = locate(e, s.origin.Name, s.origin.Line) // it changes e itself
	}
	if s.stopAt == 0 {
		return s.OnReject(e)
	}
	kept := *e
	kept.Raw = bytes.Clone(e.Raw)
	s.undecided = append(s.undecided, &kept)
	if len(s.undecided) > maxUndecided {
		return s.releaseRejects(math.MaxInt64)
	}
	return nil
}
