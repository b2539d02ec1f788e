package csv

import (
	"cmp"
	"errors"
	"slices"
)

// sampleRows is how many rows show a stream's layout.
const sampleRows = 100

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
		case errors.Is(err, errComment):
			p = end
			continue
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

// compare is positive if s explains the text better than other does.
func (s *sample) compare(other *sample) int {
	if s.width < 2 || other.width < 2 {
		return s.width - other.width
	}
	// First comes having no odd row at all.
	odd, otherOdd := min(len(s.rows)-s.votes, 1), min(len(other.rows)-other.votes, 1)
	return cmp.Or(otherOdd-odd, s.votes-other.votes, s.width-other.width)
}
