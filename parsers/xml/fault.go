package xml

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	simd "github.com/segmentio/asm/utf8"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

// fault is something wrong at a position in the chunk. One that leaves the
// structure in doubt is a panic and ends the stream. Any other is a flaw, which
// costs only the record that holds it.
type fault struct {
	at          int
	reason, fix string
	// excusable marks a flaw that does not matter where the text is not loaded.
	excusable bool
	record    []byte
}

const fixForbidden = "remove it, or have --bad-values replace put U+FFFD in its place"

// newFault places a fault inside an entity at the reference to that entity.
func (s *scanner) newFault(i int, reason, fix string) *fault {
	if len(s.entities) > 0 {
		reason += " (in the entity " + s.entities[len(s.entities)-1].name + ")"
	}
	return &fault{at: s.inChunk(i), reason: s.unfold(reason), fix: fix}
}

func (s *scanner) fail(i int, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if s.inDoctype {
		const fix = "mend the DOCTYPE, or remove it if the document uses none of its entities and defaults"
		panic(s.newFault(i, "the DOCTYPE is not well formed: "+reason, fix))
	}
	panic(s.newFault(i, "the XML is not well formed: "+reason, ""))
}

// refuse is fail for input that may be well formed.
func (s *scanner) refuse(i int, reason, fix string) { panic(s.newFault(i, reason, fix)) }

// blame notes a flaw, unless there is one already.
func (s *scanner) blame(i int, reason, fix string) {
	if s.flaw == nil || s.flaw.excusable {
		s.flaw = s.newFault(i, reason, fix)
	}
}

// takeFlaw returns a flaw before end that has not been dealt with, if any.
func (s *scanner) takeFlaw(end int) *fault {
	flaw := s.flaw
	if flaw != nil && flaw.at >= end {
		flaw = nil
	} else {
		s.flaw = nil
	}
	if s.illegal >= end {
		return flaw
	}
	text := s.chunk.Data[s.illegal:s.chunk.Size]
	flaw = &fault{at: s.illegal, reason: "found " + describeChar(text), fix: charset.Fix}
	if _, size := utf8.DecodeRune(text); size > 1 || text[0] < utf8.RuneSelf {
		flaw.reason, flaw.fix = flaw.reason+", which XML does not allow", fixForbidden
	}
	s.illegal = s.nextIllegal(end)
	return flaw
}

// flawed reports whether there may be a flaw before end. A survey passes over flaws, since
// it cannot tell which record each belongs to.
func (s *scanner) flawed(end int) bool {
	return (s.flaw != nil || s.illegal < end) && !s.job.layout.Survey
}

// checkOuter fails on a flaw before end, where there is no record to reject.
func (s *scanner) checkOuter(end int, loaded bool) {
	if flaw := s.takeFlaw(end); flaw != nil && (loaded || !flaw.excusable) {
		panic(flaw)
	}
}

// checkChars looks for illegal characters in the whole chunk at once, so that
// the grammar need not.
func (s *scanner) checkChars() {
	s.text, s.valid = s.data, simd.Valid(s.data)
	s.suspects = s.sets.suspects.Mark(s.suspects, s.data)
	s.illegal = s.nextIllegal(0)
}

// nextIllegal returns where the first illegal character at or after i is, or the
// chunk's length.
func (s *scanner) nextIllegal(i int) int {
	for i < len(s.text) {
		if s.valid {
			i = s.suspects.Next(i)
			if i == len(s.text) {
				break
			}
		}
		r, size := utf8.DecodeRune(s.text[i:])
		if r == utf8.RuneError && size == 1 || !isChar(r) {
			break
		}
		i += size
	}
	return i
}

// unfinished is the fault of a stream that ends too soon.
func (s *scanner) unfinished() *fault {
	f := &fault{at: s.chunk.Size, fix: "check that it was copied whole"}
	switch {
	case s.open.depth > 0:
		f.reason = "the input ends before " + s.unfold(s.open.endTag.Text)
	case s.done.at < s.chunk.Size:
		f.reason = "the input ends in the middle of markup"
	default:
		f.reason = "the input ends before its first element"
	}
	return f
}

// overfull is the fault of the open record, whose cells would take too much memory.
func (s *scanner) overfull() *fault {
	reason := fmt.Sprintf("the record that starts here has over %d elements and attributes, which is the limit", udx.MaxRecordCells)
	return &fault{at: s.recordStart, reason: reason, fix: "choose a smaller record with --document"}
}

// cursor turns positions in a chunk, in order, into lines and columns.
type cursor struct {
	data         []byte
	at           int
	line, column int64
}

func (c *cursor) locate(f *fault) *udx.DataError {
	passed := c.data[min(c.at, f.at):f.at]
	c.at, c.line, c.column = f.at, c.line+lineFeeds(passed), charset.ColumnAfter(c.column, passed)
	return &udx.DataError{
		Position: udx.Position{Line: c.line, Column: c.column + 1},
		Reason:   f.reason,
		Fix:      f.fix,
		Raw:      bytes.Clone(f.record),
	}
}
