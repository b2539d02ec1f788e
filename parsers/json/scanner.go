package json

import (
	"bytes"
	"errors"
	"slices"

	"github.com/segmentio/asm/utf8"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// wholeBytes is how far into a top-level value its records are held back, so
// that a bad line can be rejected whole. Past it they stream, and a fault ends
// the stream.
const wholeBytes = 1 << 20

// maxOverrun is how many more lines a bad value may take in, and still be a line that
// was cut. A longer one is a document, whose lines must not be taken for records.
const maxOverrun = 100

// scanner is one goroutine's chunk.Scanner.
type scanner struct {
	job *job
	flattener
	checker
	key []byte
	// outsideRoot is the tree of what lies outside the records, and outside is set while
	// that is the one in use.
	outsideRoot          node
	outside              bool
	keyNodes             []*node
	quotingSet, enderSet *bytescan.Set

	// The rest describes the last scan.
	last    bool
	valid   bool // all of it is UTF-8
	assumed *checkpoint
	state
	places []place // by open container
	tally
	top     topValue
	cursor  cursor
	done    int
	column  int64 // of done
	comma   int   // the envelope's last comma
	seam    struct{ comma, record, end int }
	rejects []*udx.DataError
	fault   *udx.DataError
	passed  int64 // top-level values that lack the record path
}

// tally counts what a scan has found.
type tally struct {
	records int
	left    int64 // values that are not loaded
}

// topValue is what is needed to take back the open top-level value.
type topValue struct {
	start                int // negative if it began in an earlier chunk
	rows, cells, rejects int
	progress             progress
	tally                tally
}

func newScanner(j *job, fields *chunk.Fields) *scanner {
	s := &scanner{job: j, flattener: flattener{fields: fields, isWhole: j.layout.Whole},
		quotingSet: bytescan.Of('"', '\\'), enderSet: bytescan.Of(',', '}', ']', ' ', '\t', '\r', '\n')}
	s.complete, s.wholeChecker.final = s.completeField, true
	return s
}

func (s *scanner) Scan(c chunk.Chunk) int {
	s.batch, s.data, s.last = c.Batch, c.Data[:c.Size], c.Last
	s.quoting, s.enders = s.quotingSet.Mark(s.quoting, s.data), s.enderSet.Mark(s.enders, s.data)
	s.valid = utf8.Valid(s.data)
	s.reset(s.data, c.Last)
	s.assumed = s.job.settled.Load()
	s.open, s.progress = append(s.open[:0], s.assumed.open...), s.assumed.progress
	s.top.start, s.comma, s.seam.end = -1, -1, 0
	s.cursor = cursor{data: s.data}
	s.rejects, s.fault, s.passed, s.longest = s.rejects[:0], nil, 0, list{}
	s.tally = tally{}
	s.findPlaces()
	s.done = s.scan()
	s.column = s.cursor.column(s.done)
	return s.done
}

func (s *scanner) scan() int {
	for p := 0; ; {
		var err error
		if s.expect == aLineEnd {
			if err = s.lineEnd(p); err == nil {
				s.endTop(p)
			}
		} else if p, err = s.next(p); err == nil && p == len(s.data) && s.between() {
			return p
		}
		if err == nil {
			continue
		}
		var resumed bool
		p, resumed = s.recover(p, err)
		if !resumed {
			return p
		}
	}
}

// between reports whether no top-level value is open.
func (s *scanner) between() bool { return len(s.open) == 0 && s.expect == aValue }

func (s *scanner) next(p int) (int, error) {
	p = skipSpace(s.data, p)
	if s.between() {
		if p == len(s.data) {
			return p, nil
		}
		if bytes.HasPrefix(s.data[p:], []byte(charset.BOM)) { // files joined by cat
			return p + len(charset.BOM), nil
		}
		s.top = topValue{p, len(s.batch.Rows), len(s.batch.Cells), len(s.rejects), s.progress, s.tally}
	}
	if p == len(s.data) {
		return p, errMore
	}
	return s.step(p)
}

func (s *scanner) isHeld(p int) bool { return s.top.start >= 0 && p-s.top.start < s.job.heldBytes() }

func (s *scanner) endTop(p int) {
	if !s.lines && s.isHeld(p) {
		s.lines = bytes.IndexByte(s.data[s.top.start:p], '\n') < 0
	}
	if !s.matched {
		s.unmatched = true
		s.passed++
	}
	s.expect, s.matched = aValue, false
}

// recover deals with a step that failed at p. It returns where to go on, or else
// how much of the chunk is done with.
func (s *scanner) recover(p int, err error) (next int, resumed bool) {
	fault, isSyntax := errors.AsType[*syntaxError](err)
	held, start := s.isHeld(p), s.top.start
	if held {
		s.batch.Rows, s.batch.Cells = s.batch.Rows[:s.top.rows], s.batch.Cells[:s.top.cells]
		s.rejects, s.open, s.progress, p = s.rejects[:s.top.rejects], s.open[:0], s.top.progress, start
		s.tally = s.top.tally
	}
	switch {
	case isSyntax:
		if !s.last && len(s.data)-fault.at < len("Infinity") && bytes.IndexByte(s.data[fault.at:], '\n') < 0 {
			return p, false
		}
		fault.reason += fault.habit(s.data)
	case s.last:
		fault = &syntaxError{len(s.data), err.Error()}
	default:
		return p, false
	}
	if held {
		line, rest, ended := bytes.Cut(s.data[start:], []byte{'\n'})
		if !s.last && (!ended || len(rest) == 0 && !s.lines) {
			return start, false
		}
		end, line := start+len(line), bytes.TrimRight(line, " \t\r")
		overran := fault.at >= end
		isLong := overran && bytes.Count(s.data[end:fault.at], []byte{'\n'}) > maxOverrun
		if !isLong && (s.lines || isSyntax && !opensDocument(line, rest, overran)) {
			if overran {
				fault = &syntaxError{start + len(line), "the line ends before its JSON does"}
			}
			s.rejects = append(s.rejects, s.describe(fault, line))
			return end, true
		}
	}
	s.fault = s.describe(fault, nil)
	return p, false
}

// opensDocument reports whether a bad line looks like the first of a value with
// many, whose other lines must not be taken for records.
func opensDocument(line, rest []byte, overran bool) bool {
	if line[0] != '{' && line[0] != '[' {
		return false
	}
	if overran && (line[0] == '[' || bytes.ContainsAny(line[len(line)-1:], "{[")) {
		return true
	}
	return len(rest) > 0 && bytes.ContainsAny(rest[:1], " \t}]")
}

func (s *scanner) describe(fault *syntaxError, raw []byte) *udx.DataError {
	position := udx.Position{Line: s.cursor.line(fault.at), Column: s.cursor.column(fault.at) + 1}
	return &udx.DataError{Position: position, Reason: fault.reason, Raw: bytes.Clone(raw)}
}

// record adds the valid JSON in data[p:end] as a row.
func (s *scanner) record(p, end int) {
	s.outside = false
	ok := s.flattenOrReject(p, end, func() {
		if s.job.stars {
			s.addKeys()
		}
		s.flatten(p)
	})
	if ok {
		s.records++
		s.endRow(p, end)
	}
}

// flattenOrReject has add make the cells of the valid JSON in data[p:end], and reports
// whether they stand.
func (s *scanner) flattenOrReject(p, end int, add func()) bool {
	raw, cells := s.data[p:end], len(s.batch.Cells)
	s.end, s.room, s.err = end, cells+udx.MaxRecordCells, nil
	if s.valid || s.job.layout.Survey || utf8.Valid(raw) {
		add()
	} else {
		s.err = errors.New(charset.Invalid(raw) + "; " + charset.Fix)
	}
	if len(s.batch.Cells) > s.room {
		s.err = errOverfull
	}
	// A survey cannot tell which record a flaw belongs to, and counts what came before it.
	if s.job.layout.Survey {
		return true
	}
	if s.err != nil {
		s.batch.Cells = s.batch.Cells[:cells]
		s.rejects = append(s.rejects, s.describe(&syntaxError{p, s.err.Error()}, raw))
	}
	return s.err == nil
}

// endRow ends the row of the value in data[p:end].
func (s *scanner) endRow(p, end int) {
	s.batch.EndRow(s.cursor.line(p))
	if s.expect == aValue && s.comma >= 0 && s.listed() {
		s.seam.comma, s.seam.record, s.seam.end = s.comma, p, end
	}
}

func (s *scanner) Holds() bool { return s.assumed.equal(&s.job.settled.Load().state) }

func (s *scanner) Settle(c chunk.Chunk, line int64) error {
	j := s.job
	place := func(e *udx.DataError) *udx.DataError {
		if e.Line == 0 {
			e.Column += j.column
		}
		e.Line += line
		return e
	}
	for _, e := range s.rejects {
		if err := j.out.Reject(place(e)); err != nil {
			return err
		}
	}
	if s.fault != nil {
		return place(s.fault)
	}
	if c.Size-s.done > udx.MaxRecordBytes {
		return place(s.describe(&syntaxError{s.done, chunk.TooLong + "; choose smaller ones with --record-path"}, nil))
	}
	if s.records > 0 {
		j.noteRecords(s)
	}
	j.out.Count(udx.LeftOutside, s.left)
	if s.passed > 0 {
		j.out.Count("JSON values without the record path", s.passed)
	}
	if s.cursor.line(s.done) > 0 {
		j.column = 0
	}
	j.column += s.column
	next := *j.settled.Load()
	next.state = state{slices.Clone(s.open), s.progress}
	if s.seam.end > 0 && len(s.open) > 0 {
		next.gap = s.seam.record - s.seam.comma
		name := max(bytes.IndexByte(s.data[s.seam.record:s.seam.end], ':'), 1)
		next.seam = bytes.Clone(s.data[s.seam.comma : s.seam.record+name])
	}
	j.settled.Store(&next)
	return nil
}
