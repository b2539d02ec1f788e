package fix

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// figure is something that the summary counts.
type figure int

const (
	linesSkipped figure = iota
	wrongLengths
	wrongSums
	noSums
	wrongCounts
	rejoined
	filteredOut
	latin1Values
	binaryValues
	resent
	figures
)

var figureNames = [figures]string{
	"lines with no message", "messages with a wrong BodyLength", "messages with a wrong CheckSum", "messages with no CheckSum",
	"groups with a wrong count", "wrapped messages rejoined", "messages of other types", "values read as Latin-1", "binary values given in hex",
	"messages marked as resent (tag 43 or 97)",
}

// scanner is one goroutine's share of a job.
type scanner struct {
	job       *job
	tags      tagTable
	lexer     lexer
	joined    lexer // for a message that was wrapped over several lines
	plans     planner
	placer    placer
	walk      walk
	validator validator
	batch     *udx.Batch
	// These hold a value while it is masked, and while it is decoded.
	scratch, decoded []byte

	// The rest describes the last scan.
	tally      [figures]int64
	rejects    []*udx.DataError
	otherTypes map[string]bool
	line       int64
	// lineStart is where the current line starts, and used whether it has had a message.
	lineStart int
	used      bool
	// continues means that the chunk starts on a line that has had a message.
	continues bool
	// skippedFirst means that the first line was counted as having no message,
	// though an earlier chunk may have had one on it.
	skippedFirst bool
	done         int
}

func newScanner(j *job, fields *chunk.Fields) *scanner {
	s := &scanner{job: j, otherTypes: map[string]bool{}}
	s.tags.init(j)
	s.lexer.tags, s.joined.tags = &s.tags, &s.tags
	s.plans.init(j, &s.tags, fields)
	s.placer.planner, s.validator.planner = &s.plans, &s.plans
	return s
}

// Scan implements chunk.Scanner.
func (s *scanner) Scan(c chunk.Chunk) int {
	s.batch, s.tally, s.rejects = c.Batch, [figures]int64{}, s.rejects[:0]
	s.line, s.lineStart, s.used, s.skippedFirst = 0, 0, false, false
	s.continues = c.Exact && s.job.midLine
	clear(s.otherTypes)
	data := c.Data[:c.Size]
	s.lexer.reset(data, c.Last)
	i := 0
	for i < len(data) && !s.tooWide() {
		if endsLine(data[i]) {
			i++
			if data[i-1] == '\n' {
				s.line++
				s.lineStart = i
			}
			s.used = false
			continue
		}
		next := s.scanNext(i, i)
		if next < 0 {
			break
		}
		i = next
	}
	s.done = i
	return i
}

// scanNext deals with the next message on the line from i, or else with the rest
// of the line. It returns where it ended, or -1 if it needs more data. The message's
// prefix starts at from, which is i unless the prefix is on the line above.
func (s *scanner) scanNext(from, i int) int {
	l := &s.lexer
	if end := s.tryUsual(from, i); end > 0 {
		return end
	}
	start := l.find(i)
	if start.found && start.at > i && start.fault == "" && start.spelled == nil {
		if end := s.tryUsual(from, start.at); end > 0 {
			return end
		}
	}
	if !start.found {
		return s.scanOtherText(i, start.at)
	}
	read, result := l, faulty
	switch {
	case start.fault != "":
		l.message = message{sep: start.sep, start: start.at, end: start.at + 1, begin: -1, msgType: -1, fault: start.fault}
	case start.spelled != nil:
		read, result = &s.joined, s.readSpelled(start.at, start.spelled)
	default:
		result = l.read(start.at, start.sep, 0)
		if result == lineBreak {
			read, result = s.readBroken(l.data[i:start.at])
		}
	}
	switch {
	case result == needsMore:
		return -1
	case result != whole && read != l:
		s.reject(read, read.fault, "")
	case result != whole:
		l.end = l.faultEnd(max(l.end, start.at+1))
		if l.end < 0 {
			return -1
		}
		s.reject(l, l.fault, "")
	case read.begin < 0 && read.msgType < 0:
		s.reject(read, "this is only part of a message, with neither tag 8 nor tag 35", "")
	default:
		s.accept(read, from)
	}
	s.used = true
	if result != whole || read != l || len(l.odd) > 0 {
		if span := l.data[i:l.end]; bytes.IndexByte(span, '\n') >= 0 {
			s.line += int64(bytes.Count(span, newline))
			s.lineStart = i + bytes.LastIndexByte(span, '\n') + 1
		}
	}
	return l.end
}

// scanOtherText deals with text from i to its line's end, which has no message. It may
// be the prefix of one on the next line.
func (s *scanner) scanOtherText(i, lineEnd int) int {
	l := &s.lexer
	if lineEnd == len(l.data) && !l.last {
		return -1
	}
	if s.used || len(trim(l.data[i:lineEnd])) == 0 {
		return lineEnd
	}
	next := 0
	if i > 0 || !s.continues {
		next = l.captioned(lineEnd)
	}
	if next < 0 {
		return -1
	}
	if next == 0 {
		s.tally[linesSkipped]++
		s.skippedFirst = s.skippedFirst || i == 0
		return lineEnd
	}
	line, lineStart := s.line, s.lineStart
	s.line, s.lineStart = line+1, next
	end := s.scanNext(i, next)
	if end < 0 {
		s.line, s.lineStart = line, lineStart
	}
	return end
}

func (s *scanner) tryUsual(from, start int) (end int) {
	if !s.job.Strict && !s.job.thorough {
		end = s.scanUsual(from, start)
	}
	s.used = s.used || end > 0
	return end
}

// accept makes a row of the message that l has read, after the prefix at from.
func (s *scanner) accept(l *lexer, from int) {
	plan := s.plans.of(l)
	if !plan.wanted {
		s.tally[filteredOut]++
		s.otherTypes[plan.label] = true
		return
	}
	if s.job.Strict {
		if fault := s.validator.validate(l, plan); fault != "" {
			s.reject(l, fault, "give the venue's --dictionary, or leave out --strict")
			return
		}
	} else {
		if l.wrongLength() {
			s.tally[wrongLengths]++
		}
		if l.checkSum < 0 {
			s.tally[noSums]++
		} else if l.wrongSum() {
			s.tally[wrongSums]++
		}
	}
	b := s.batch
	if l == &s.joined {
		if bytes.ContainsAny(s.lexer.data[s.lexer.start:s.lexer.end], "\r\n") {
			s.tally[rejoined]++
		}
		for k := range l.tokens {
			l.tokens[k].start += uint32(len(b.Data))
			l.tokens[k].end += uint32(len(b.Data))
		}
		b.Data = append(b.Data, l.data...)
	}
	if from < s.lexer.start {
		s.addPrefix(plan, from, s.lexer.start)
	}
	for _, k := range l.odd {
		s.rewrite(l, &l.tokens[k])
	}
	first := len(b.Cells)
	s.tally[wrongCounts] += s.placer.place(b, plan.root, l.tokens)
	if slots := plan.root.slots; !plan.framed && len(slots) > int(checkSumIndex) {
		plan.framed = !slices.ContainsFunc(slots[:checkSumIndex+1], func(s slot) bool { return s.role != plain })
	}
	s.endRow(plan, first)
}

// endRow ends the row of a message whose cells start at first.
func (s *scanner) endRow(plan *plan, first int) {
	if s.saysYes(plan.root, possDupIndex, first) || s.saysYes(plan.root, possResendIndex, first) {
		s.tally[resent]++
	}
	if s.job.Enums == "names" {
		s.nameValues(plan, s.batch.Cells[first:])
	}
	s.batch.EndRow(s.line)
}

// saysYes reports whether the message whose cells start at first has Y for a tag.
func (s *scanner) saysYes(root *scope, tag tagIndex, first int) bool {
	return int(tag) < len(root.slots) && root.slots[tag].seen == root.entries && s.isYes(root.slots[tag].field, first)
}

func (s *scanner) isYes(field udx.FieldID, first int) bool {
	for _, c := range s.batch.Cells[first:] {
		if c.Field == field {
			return string(s.batch.Value(c)) == "Y"
		}
	}
	return false
}

// reject sets aside the main lexer's message, which read has read.
func (s *scanner) reject(read *lexer, reason, fix string) {
	l := &s.lexer
	raw := l.data[l.start:l.end]
	if read != l && l.sep == 0 {
		raw = read.data // with SOH, which shows where a secret ends
	}
	s.rejects = append(s.rejects, &udx.DataError{
		Position: udx.Position{Line: s.line, Column: int64(l.start-s.lineStart) + 1},
		Reason:   reason,
		Fix:      fix,
		Raw:      s.job.secrets.mask(nil, raw),
	})
}

// tooWide reports whether the scanner has met more tags than any table can take.
func (s *scanner) tooWide() bool { return s.plans.full || len(s.tags.list) > 2*udx.MaxFields }

// Holds implements chunk.Scanner. A scan relies on no earlier state, but one
// that started inside a message may have met tags that do not exist.
func (s *scanner) Holds() bool { return !s.tooWide() }

// Settle implements chunk.Scanner.
func (s *scanner) Settle(c chunk.Chunk, line int64) error {
	j := s.job
	if s.tooWide() {
		return &udx.DataError{
			Position: udx.Position{Line: line + s.line},
			Reason:   fmt.Sprintf("the input has over %d different tags", udx.MaxFields),
			Fix:      "check that it is a FIX log",
		}
	}
	for _, e := range s.rejects {
		if e.Line == 0 {
			e.Column += j.column
		}
		e.Line += line
		if err := j.out.Reject(e); err != nil {
			return err
		}
	}
	if s.skippedFirst && j.midLine {
		s.tally[linesSkipped]--
	}
	for f, n := range s.tally {
		if n != 0 {
			j.out.Count(figureNames[f], n)
		}
	}
	if s.line > 0 {
		j.column = 0
	}
	j.column += int64(s.done - s.lineStart)
	if s.done > 0 {
		j.midLine = s.used
	}
	j.matched = j.matched || len(c.Rows) > 0 || len(s.rejects) > 0
	j.skipped += s.tally[linesSkipped]
	if len(j.otherTypes) < 200 {
		maps.Copy(j.otherTypes, s.otherTypes)
	}
	return nil
}
