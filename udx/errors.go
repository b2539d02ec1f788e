package udx

import (
	"fmt"
	"slices"
	"strings"
)

// UsageError is a mistake in a job's settings, as opposed to a failure.
type UsageError struct{ Err error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// Position is a place in the input. Numbers start at 1, and zero means unknown.
type Position struct {
	// Stream is filled in by the engine where it is empty.
	Stream string `json:"source,omitempty"`
	Line   int64  `json:"line,omitempty"`
	// Column counts characters in the line.
	Column int64 `json:"column,omitempty"`
	Record int64 `json:"record,omitempty"`
}

func (p Position) String() string {
	var parts []string
	if p.Stream != "" {
		parts = append(parts, p.Stream)
	}
	add := func(unit string, n int64) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", unit, n))
		}
	}
	add("line", p.Line)
	add("column", p.Column)
	add("record", p.Record)
	return strings.Join(parts, ", ")
}

// DataError is a fault in the input.
type DataError struct {
	Position
	// Reason says what is wrong, and Fix what to do about it, if that is known.
	Reason, Fix string
	// ColumnFix is another way out, which adds a column or leaves one out. A caller
	// whose columns are settled, such as a COPY inside Vertica, does not offer it.
	ColumnFix string
	// Raw is the record as written, with any password masked. The error owns it.
	Raw []byte
}

func (e *DataError) Error() string {
	text := e.Reason
	if where := e.String(); where != "" {
		text = where + ": " + text
	}
	switch {
	case e.Fix != "" && e.ColumnFix != "":
		text += "; " + e.Fix + ", or " + e.ColumnFix
	case e.Fix != "" || e.ColumnFix != "":
		text += "; " + e.Fix + e.ColumnFix
	}
	return text
}

// ParamsNamedIn returns those of params whose flags a message names. A message
// always names a parameter by its flag, as in "give --msg-type". A caller that
// spells parameters in another way can then tell its user how.
func ParamsNamedIn(message string, params []Param) []Param {
	if !strings.Contains(message, "--") {
		return nil
	}
	var named []Param
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" \n,;:.=()", r) })
	for _, word := range words {
		if !strings.HasPrefix(word, "--") {
			continue
		}
		i := slices.IndexFunc(params, func(p Param) bool { return p.Flag() == word })
		if i >= 0 {
			named = append(named, params[i])
		}
	}
	return named
}
