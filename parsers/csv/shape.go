package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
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
		switch has := census(v); {
		case has&digit == 0:
			if has&letter != 0 && !standsForNumber(v) {
				w.words |= column
			}
		case has&(letter|foreign) == 0 || has&foreign == 0 && isWordyFigure(v, has):
			w.figures, w.hasFigure = w.figures|column, true
			if isYear(v) {
				w.years |= column
			} else if !w.hasData {
				// Figures such as <5 and 10% may well name a column.
				w.hasData = has&symbol == 0 || len(value.Currency(v)) > 0
			}
		case standsForNumber(v):
		case has&space == 0:
			w.codes |= column
		default:
			w.words |= column
		}
	}
	return w
}

// characters is a set of the kinds of character in a value.
type characters uint8

const (
	digit characters = 1 << iota
	letter
	space
	symbol  // such as $, % and brackets, which a figure may have
	foreign // to figures
	wide    // outside ASCII
)

var characterKinds = func() (kinds [256]characters) {
	for c := range rune(len(kinds)) {
		switch {
		case c >= utf8.RuneSelf:
			kinds[c] = wide
		case unicode.IsDigit(c):
			kinds[c] = digit
		case unicode.IsLetter(c):
			kinds[c] = letter
		case c == ' ':
			kinds[c] = space
		case c < ' ' || strings.ContainsRune(`";|_[]{}`, c):
			kinds[c] = foreign
		case !strings.ContainsRune("+-.,:/", c):
			kinds[c] = symbol
		}
	}
	return kinds
}()

func census(v []byte) (has characters) {
	for _, c := range v {
		has |= characterKinds[c]
	}
	switch {
	case has&wide == 0 || has&letter != 0:
		return has
	case bytes.ContainsFunc(v, unicode.IsLetter):
		return has | letter
	}
	return has | symbol
}

// isWordyFigure knows the figures that have letters, such as 31 Jan 2026, 1e5 and 5 EUR.
func isWordyFigure(v []byte, has characters) bool {
	const longest = 40
	startsLikeOne := characterKinds[v[0]]&letter == 0
	if len(v) > longest || !startsLikeOne && (has&space == 0 || v[len(v)-1]-'0' > 9 && v[len(v)-1] != 'M') {
		return false
	}
	var moment value.Moment
	var date value.LocalDate
	return moment.Parse(v) || date.Scan(v) || value.IsExponentForm(v) || len(value.Currency(v)) > 0
}

// standsForNumber knows what programs write where they have none, such as NA and #DIV/0!.
func standsForNumber(v []byte) bool {
	switch v[0] | 0x20 {
	case '#':
		return bytes.IndexByte(v, ' ') < 0
	case 'n', 'i', '-', '\\' | 0x20:
		return isOneOf(v, value.UsualNullWords...) || isOneOf(v, "nan", "inf", "-inf", "infinity", "none")
	}
	return false
}

func isOneOf(v []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(v) && bytes.EqualFold(v, []byte(word))
	})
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
		onTop = onTop && hasNoFigure(r)
		if onTop || !isOdd(r) {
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
