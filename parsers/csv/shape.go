package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/value"
)

// This file tells what is not data by how it differs from the other rows, so that it
// works in any language. It looks at the first 64 columns.

// columns has a bit for each column.
type columns uint64

const firstColumn columns = 1

func (c columns) count() int { return bits.OnesCount64(uint64(c)) }

// row is the shape of a record.
type row struct {
	start, end int
	// width is zero if the record's quotes are bad.
	width, filled int
	// A figure is a number, an amount or a date. A code has letters and digits and no
	// space, as A17 does. Any other value with a letter is a word, unless it stands for
	// a missing number. Years are figures too.
	figures, years, codes, words columns
	// hasFigure and hasData look at all the columns. A year is not data, as it may be a name.
	hasFigure, hasData     bool
	startsEmpty, endsEmpty bool
	afterBlank             bool
}

func (r *row) values() columns { return r.figures | r.codes | r.words }

func (r *row) firstValue() columns { return r.values() & -r.values() }

// describe completes w from the record that r has just read.
func describe(r *reader, w row) row {
	w.width, w.startsEmpty, w.endsEmpty = r.width, len(r.first()) == 0, true
	for _, field := range r.spans {
		v, column := bytes.TrimSpace(r.value(field)), firstColumn<<field.column
		if len(v) == 0 {
			continue
		}
		w.filled, w.endsEmpty = w.filled+1, int(field.column) < r.width-1
		switch letters, digits := census(v); {
		case digits && (!letters && bytes.IndexAny(v, notInFigures) < 0 || isWordyFigure(v)):
			w.figures, w.hasFigure = w.figures|column, true
			if isYear(v) {
				w.years |= column
			} else {
				w.hasData = w.hasData || isBare(v) || letters
			}
		case !letters && !digits || standsForNumber(v):
		case digits && bytes.IndexByte(v, ' ') < 0:
			w.codes |= column
		default:
			w.words |= column
		}
	}
	return w
}

const notInFigures = "\t\r\n\";|_[]{}"

func census(v []byte) (letters, digits bool) {
	for i, c := range v {
		switch {
		case c-'0' <= 9:
			digits = true
		case letters:
		case c < utf8.RuneSelf:
			letters = c|0x20-'a' < 26
		default:
			r, _ := utf8.DecodeRune(v[i:])
			letters = unicode.IsLetter(r)
		}
	}
	return letters, digits
}

// isWordyFigure knows the figures that have letters, such as 31 Jan 2026, 1e5 and 5 EUR.
func isWordyFigure(v []byte) bool {
	if len(v) > 40 || v[0]-'0' > 9 && v[0] != '-' && bytes.IndexByte(v, ' ') < 0 {
		return false
	}
	var date value.LocalDate
	return date.Scan(v) || value.IsExponentForm(v) || len(value.Currency(v)) > 0
}

// isBare is false for the figures that may well name a column, such as <5 and 10%.
func isBare(v []byte) bool {
	return len(bytes.Trim(v, "0123456789+-.,:/ ")) == 0 || len(value.Currency(v)) > 0
}

// standsForNumber knows what programs write where they have none, such as NA and #DIV/0!.
func standsForNumber(v []byte) bool {
	return v[0] == '#' && bytes.IndexByte(v, ' ') < 0 || isOneOf(v, value.UsualNullWords...) ||
		isOneOf(v, "nan", "inf", "-inf", "infinity", "none")
}

func isOneOf(v []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(v) && bytes.EqualFold(v, []byte(word)) })
}

func isYear(v []byte) bool {
	return len(v) == 4 && string(v) >= "1900" && string(v) <= "2099" && len(bytes.TrimLeft(v, "0123456789")) == 0
}

// profile is what the rows of a table have in common.
type profile struct {
	// figures are the columns that hold nothing else, and filled those that are never empty.
	figures, filled columns
	rows            int
	// hasGaps means that empty lines occur among the rows, and so set nothing apart.
	hasGaps bool
}

// profileOf learns from the ordinary rows. It passes over the last, which may hold totals,
// and over the odd ones if they are few: if they are many, they are what the table is like.
func profileOf(rows []row) profile {
	for len(rows) > 1 && rows[len(rows)-1].filled <= 1 && !rows[len(rows)-1].hasFigure {
		rows = rows[:len(rows)-1] // notes, which may outnumber the rows
	}
	mostly := mostlyFigures(rows)
	rows = rows[:max(len(rows)-1, min(len(rows), 1))]
	hasNoFigure := func(r *row) bool { return mostly != 0 && r.figures&mostly == 0 }
	isOdd := func(r *row) bool { return hasNoFigure(r) || mostly&r.words&r.firstValue() != 0 }
	ordinary := profile{figures: mostly, filled: ^columns(0)}
	for i := range rows {
		if !isOdd(&rows[i]) {
			ordinary.learn(&rows[i])
		}
	}
	if ordinary.rows == 0 {
		return profile{}
	}
	p, all, strangers := ordinary, ordinary, 0
	for i, onTop := 0, true; i < len(rows); i++ {
		r := &rows[i]
		if onTop = onTop && hasNoFigure(r); onTop || !isOdd(r) {
			continue
		}
		all.learn(r)
		if hasNoFigure(r) || ordinary.isLabelled(r) {
			strangers++
		} else {
			p.learn(r)
		}
	}
	if strangers > 1+ordinary.rows/3 {
		return all
	}
	return p
}

func (p *profile) learn(r *row) {
	if r.width > 0 {
		p.figures &^= r.words | r.codes
		p.filled &= r.values()
		p.hasGaps = p.hasGaps || r.afterBlank && p.rows > 0
		p.rows++
	}
}

// mostlyFigures returns the columns in which half of the values or more are figures.
func mostlyFigures(rows []row) (mostly columns) {
	var balance [64]int
	for _, r := range rows {
		mostly |= r.figures
		for rest := r.values(); rest != 0; rest &= rest - 1 {
			if i := bits.TrailingZeros64(uint64(rest)); r.figures>>i&1 != 0 {
				balance[i]++
			} else {
				balance[i]--
			}
		}
	}
	for i, n := range balance {
		if n < 0 {
			mostly &^= firstColumn << i
		}
	}
	return mostly
}

// labels counts the row's words in columns of figures, and gaps the values that it
// lacks and all others have.
func (p *profile) labels(r *row) int { return (p.figures & r.words).count() }
func (p *profile) gaps(r *row) int   { return (p.filled &^ r.values()).count() }

// isLabelled reports whether a row starts with a word in place of a figure, and lacks a
// value too, as "Account Total,,-6.50" does under dates, actions and amounts.
func (p *profile) isLabelled(r *row) bool {
	return p.figures&r.words&r.firstValue() != 0 && p.gaps(r) > 0
}

// isHeading reports whether the record that r has read, whose shape is w, has names
// over most of the columns of figures. Names differ, which "unknown,unknown" does not.
func (p *profile) isHeading(r *reader, w *row) bool {
	named := p.figures & (w.words | w.codes)
	if named.count() < 2 || named.count() <= (p.figures&w.figures).count() {
		return false
	}
	names := map[string]bool{}
	for _, field := range r.spans {
		if named&(firstColumn<<field.column) != 0 {
			names[string(r.value(field))] = true
		}
	}
	return len(names) > 1
}
