package csv

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
)

// sampleRows is how many rows show a stream's layout.
const sampleRows = 100

// row is what matters about a record when looking for the header.
type row struct {
	start, end int
	// width is zero if the record's quotes are bad.
	width, filled int
	// hasData is set if a field is a number or a date, other than a year.
	hasData   bool
	hasNumber bool
	// numbers has a bit for each of the first fields that is a number or a date, and
	// words for each that is a word.
	numbers, words         uint64
	startsEmpty, endsEmpty bool
	afterBlank             bool
}

// sample is the first rows of a stream that are not empty, in one dialect.
type sample struct {
	dialect
	rows []row
	// width is the one that accounts for the most fields, and votes counts its rows.
	width, votes int
}

// take reads a sample from text[start:], reusing the space of s.
func (s *sample) take(r *reader, d dialect, text []byte, start int, whole bool) {
	*s = sample{dialect: d, rows: s.rows[:0]}
	r.reset(d, slices.Clip(text), whole)
	for p, afterBlank := start, false; p < len(text) && len(s.rows) < sampleRows; {
		end, err := r.read(p)
		switch {
		case errors.Is(err, errMore):
			end = len(text)
		case err != nil:
			s.rows = append(s.rows, row{start: p, end: end, afterBlank: afterBlank})
		case !r.isEmpty():
			s.rows = append(s.rows, describe(r, row{start: p, end: end, afterBlank: afterBlank}))
		}
		p, afterBlank = end, err == nil && r.isEmpty()
	}
	for i, candidate := range s.rows {
		if candidate.width == s.width {
			continue
		}
		votes := 0
		for _, other := range s.rows[i:] {
			if other.width == candidate.width {
				votes++
			}
		}
		if votes*candidate.width > s.votes*s.width {
			s.width, s.votes = candidate.width, votes
		}
	}
}

func describe(r *reader, w row) row {
	w.width, w.startsEmpty, w.endsEmpty = r.width, len(r.first()) == 0, true
	for _, field := range r.spans {
		value := bytes.TrimSpace(r.value(field))
		if len(value) > 0 {
			w.filled, w.endsEmpty = w.filled+1, int(field.column) < r.width-1
		}
		if isNumeric(value) {
			w.hasNumber, w.hasData, w.numbers = true, w.hasData || !isYear(value), w.numbers|1<<field.column
		} else if isWord(value) {
			w.words |= 1 << field.column
		}
	}
	return w
}

// isWord is false for what stands in a column of numbers, such as $5, n/a or #DIV/0!.
func isWord(value []byte) bool {
	return len(value) > 0 && value[0] != '#' && !bytes.ContainsFunc(value, unicode.IsDigit) &&
		!isOneOf(value, "-", "?", ".", `\N`, "na", "n/a", "nan", "inf", "-inf", "infinity", "null", "none")
}

func isOneOf(value []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(value) && bytes.EqualFold(value, []byte(word)) })
}

// numericColumns has a bit for each that holds only numbers or dates. It passes
// over the last row, which may hold totals.
func numericColumns(rows []row) uint64 {
	columns := ^uint64(0)
	for _, r := range rows[:len(rows)-1] {
		columns &= r.numbers
	}
	return columns
}

func isNumeric(value []byte) bool {
	digits := false
	for _, c := range value {
		switch {
		case c >= '0' && c <= '9':
			digits = true
		case c == '+', c == '-', c == '.', digits && strings.IndexByte(",:/ TZ", c) >= 0:
		default:
			return false
		}
	}
	return digits
}

func isYear(value []byte) bool {
	return len(value) == 4 && string(value) >= "1900" && string(value) <= "2099" && len(bytes.TrimLeft(value, "0123456789")) == 0
}

// compare is positive if s explains the text better than other does.
func (s *sample) compare(other *sample) int {
	if s.width < 2 || other.width < 2 {
		return s.width - other.width
	}
	// First comes having no odd row at all.
	odd, otherOdd := min(len(s.rows)-s.votes, 1), min(len(other.rows)-other.votes, 1)
	return cmp.Or(otherOdd-odd, s.votes-other.votes, s.width-other.width)
}
