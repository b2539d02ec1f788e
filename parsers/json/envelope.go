package json

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/internal/format/charset"
)

// state is a place in the envelope: the text around the records.
type state struct {
	open []container
	progress
}

// container is an open object or array.
type container struct {
	closer byte
	// at is how much of the record path leads here, or else offPath or inRecord.
	at int
	// name is the member that it is, where names are kept. starred is set if a star in
	// the record path stood for that.
	name    string
	starred bool
	// loaded is set if what it holds is, and top if it is a record or a document's root.
	loaded, top bool
}

const offPath, inRecord = -1, -2

type progress struct {
	expect expectation
	at     int // as in container, for the next value
	// pending and starred are the name and starred of the next value.
	pending string
	starred bool
	// lines is set once a top-level value has ended on the line where it began.
	lines bool
	// The record path was found in this top-level value, in any, and not in all.
	matched, found, unmatched bool
	// holds lists the members that were met instead, until it is found.
	holds string
	// hasList is set once the record path has led to an array.
	hasList bool
	// neighbour is the first top-level member beside the way to the records. usual is
	// set by one that the table remembers as such.
	neighbour string
	usual     bool
	// suspect is the next value's name if that may be a complaint, and complaint the last that was.
	suspect, complaint string
}

func (s *state) equal(other *state) bool {
	return s.progress == other.progress && slices.Equal(s.open, other.open)
}

type expectation uint8

const (
	aValue expectation = iota
	aValueOrEnd
	aName
	aNameOrEnd
	aColon
	aCommaOrEnd
	aLineEnd
)

// errMore means that the data ends before the token or the record does.
var errMore = errors.New("the JSON is cut short")

// syntaxError is a fault at an offset in the chunk.
type syntaxError struct {
	at     int
	reason string
}

func (e *syntaxError) Error() string { return e.reason }

// step reads the token or record at p, which is no space, and returns its end.
// If it fails, it has not moved the state on.
func (s *scanner) step(p int) (int, error) {
	c := s.data[p]
	if len(s.open) == 0 && c != '{' && c != '[' {
		return p, s.unexpected(p, "an object or an array")
	}
	switch s.expect {
	case aColon:
		if c != ':' {
			return p, s.unexpected(p, "a colon")
		}
		s.expect = aValue
		return p + 1, nil
	case aValueOrEnd, aNameOrEnd, aCommaOrEnd:
		inner := s.open[len(s.open)-1]
		if c == inner.closer {
			s.pop(p)
			return p + 1, nil
		}
		if s.expect != aCommaOrEnd {
			break
		}
		if c != ',' {
			return p, s.unexpected(p, "a comma or "+string(inner.closer))
		}
		s.enter(inner, aValue, aName)
		s.comma = p
		return p + 1, nil
	}
	if s.expect == aName || s.expect == aNameOrEnd {
		return s.name(p)
	}
	return s.value(p)
}

func (s *scanner) enter(inner container, inArray, inObject expectation) {
	s.expect, s.at, s.pending, s.starred = inObject, inner.at, "", false
	if inner.closer == ']' {
		s.expect = inArray
	}
}

func (s *scanner) endValue() {
	s.expect, s.at, s.pending, s.starred = aCommaOrEnd, 0, "", false
	if len(s.open) == 0 {
		s.expect = aLineEnd
	}
}

func (s *scanner) name(p int) (int, error) {
	if s.data[p] != '"' {
		return p, s.unexpected(p, "a name in double quotes")
	}
	end, err := s.check(p)
	if err != nil {
		return p, err
	}
	keepsName := s.loading() || s.job.stars && s.at != offPath
	if s.at == offPath && !keepsName {
		s.expect = aColon
		return end, nil
	}
	s.key, err = jsontext.AppendUnquote(s.key[:0], s.data[p:end])
	// A broken name matches nothing, and can be passed over unless it is loaded.
	if keepsName && err != nil {
		return p, &syntaxError{p, "a member's name is not valid text; " + charset.Fix}
	}
	s.expect = aColon
	if keepsName {
		s.pending = string(s.key)
	}
	if s.at >= 0 {
		s.followPath()
	}
	return end, nil
}

// followPath takes the step of the record path that the name in s.key matches, if any.
func (s *scanner) followPath() {
	rest, name := s.job.path[s.at:], s.key
	switch {
	case strings.HasPrefix(rest, "*."):
		s.at, s.starred = s.at+len("*."), true
		return
	case len(rest) > len(name) && rest[:len(name)] == string(name) && rest[len(name)] == '.':
		s.at += len(name) + 1
		return
	}
	if !s.found && len(s.holds) < 300 {
		if item := strconv.Quote(s.job.path[:s.at]+string(name)) + ", "; !strings.Contains(s.holds, item) {
			s.holds += item
		}
	}
	if len(s.open) == 1 && !s.lines {
		s.noteNeighbour(string(name))
	}
	s.at = offPath
}

func (s *scanner) noteNeighbour(name string) {
	if _, ok := complaints[name]; ok {
		s.suspect = name
	} else if s.neighbour == "" && !s.found {
		s.neighbour = name
	}
	s.usual = s.usual || name != "" && name == s.job.layout.Surroundings
}

func (s *scanner) listed() bool { return len(s.open) > 0 && s.open[len(s.open)-1].closer == ']' }

func (s *scanner) value(p int) (end int, err error) {
	if s.suspect != "" {
		if err := s.noteComplaint(p); err != nil {
			return p, err
		}
	}
	switch c := s.data[p]; {
	case s.at == len(s.job.path):
		return s.arrive(p)
	case s.at >= 0 && (c == '[' || c == '{'):
		loaded := s.loading() || s.job.loadsOutside && c == '{'
		return s.push(p, container{at: s.at, loaded: loaded, top: loaded && !s.loading()})
	case s.loading():
		return s.child(p)
	}
	return s.skip(p)
}

// arrive reads a value at the record path: a record, or an array of them.
func (s *scanner) arrive(p int) (end int, err error) {
	c, listed := s.data[p], s.listed()
	if c == '[' && !listed {
		end, err = s.push(p, container{at: s.at})
		s.hasList = s.hasList || err == nil
	} else {
		end, err = s.readRecord(p, listed)
	}
	if err == nil {
		s.matched, s.found, s.holds = true, true, ""
	}
	return end, err
}

func (s *scanner) readRecord(p int, listed bool) (end int, err error) {
	c := s.data[p]
	end, err = s.check(p)
	if c == '{' && s.job.splitsRecords() && s.isTooLarge(p, err) {
		s.records++
		return s.push(p, container{at: inRecord, loaded: true, top: true})
	}
	if err != nil {
		return p, err
	}
	// In place of the list, null and {} stand for no record.
	hollow := c == 'n' || c == '{' && s.job.path != "" && !s.starred && s.data[skipSpace(s.data, p+1)] == '}'
	if listed || !hollow {
		s.record(p, end)
	}
	s.endValue()
	return end, nil
}

// lineEnd checks what follows a top-level value, which would otherwise pass for
// whole where a stray bracket has closed it early.
func (s *scanner) lineEnd(p int) error {
	if p < len(s.data) && s.data[p] == '\n' {
		return nil
	}
	rest := bytes.TrimLeft(s.data[p:], " \t")
	switch {
	case !s.last && !utf8.FullRune(rest):
		return errMore
	case len(rest) == 0, strings.IndexByte("\n\r{[", rest[0]) >= 0, bytes.HasPrefix(rest, []byte(charset.BOM)):
		return nil
	}
	return s.unexpected(len(s.data)-len(rest), "the end of the line")
}

func (s *scanner) unexpected(p int, expected string) error {
	if !s.last && !utf8.FullRune(s.data[p:]) {
		return errMore
	}
	r, _ := utf8.DecodeRune(s.data[p:])
	return &syntaxError{p, fmt.Sprintf("invalid JSON: expected %s, but found %q", expected, r)}
}
