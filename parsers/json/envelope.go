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
	// at is how much of the record path leads here, or offPath.
	at int
}

const offPath = -1

type progress struct {
	expect expectation
	at     int // as in container, for the next value
	// lines is set once a top-level value has ended on the line where it began.
	lines bool
	// The record path was found in this top-level value, in any, and not in all.
	matched, found, unmatched bool
	// holds lists the members that were met instead, until it is found.
	holds string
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
			s.open = s.open[:len(s.open)-1]
			s.endValue()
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
	if s.expect, s.at = inObject, inner.at; inner.closer == ']' {
		s.expect = inArray
	}
}

func (s *scanner) endValue() {
	if s.expect, s.at = aCommaOrEnd, 0; len(s.open) == 0 {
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
	if s.expect = aColon; s.at == offPath {
		return end, nil
	}
	s.key, _ = jsontext.AppendUnquote(s.key[:0], s.data[p:end]) // a broken name matches nothing
	s.key = append(s.key, '.')
	if rest := s.job.path[s.at:]; len(rest) >= len(s.key) && rest[:len(s.key)] == string(s.key) {
		s.at += len(s.key)
		return end, nil
	}
	if !s.found && len(s.holds) < 300 {
		if item := strconv.Quote(s.job.path[:s.at]+string(s.key[:len(s.key)-1])) + ", "; !strings.Contains(s.holds, item) {
			s.holds += item
		}
	}
	s.at = offPath
	return end, nil
}

func (s *scanner) value(p int) (end int, err error) {
	c := s.data[p]
	arrived := s.at == len(s.job.path)
	listed := len(s.open) > 0 && s.open[len(s.open)-1].closer == ']'
	if c == '[' && (!arrived || !listed) || c == '{' && !arrived {
		if len(s.open) == maxDepth {
			return p, &syntaxError{p, errTooDeep.Error()}
		}
		inner := container{closer: c + 2, at: s.at} // as ASCII has it
		s.open = append(s.open, inner)
		s.enter(inner, aValueOrEnd, aNameOrEnd)
		end = p + 1
	} else {
		if end, err = s.check(p); err != nil {
			return p, err
		}
		if arrived && (listed || c != 'n') {
			s.record(p, end)
		}
		s.endValue()
	}
	if arrived {
		s.matched, s.found, s.holds = true, true, ""
	}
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
