package infer

import (
	"bytes"
	"strings"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// This file keeps track of the readings that a column's values allow: 31.01.2026 rules
// out month first, and 1.234,50 a decimal point. Settle then chooses among what is left.

// Example is a value, with where it was.
type Example struct {
	Value        string
	Line, Record int64
}

func (e Example) found() bool { return e.Value != "" }

// earliest returns the example that came first in the input.
func earliest(a, b Example) Example {
	if !a.found() || b.found() && b.Record < a.Record {
		return b
	}
	return a
}

// local is what a column's values would be under each reading.
type local struct {
	// classes are those of the values that some reading makes sense of. Every number
	// counts as an integer, since the rest depends on the mark.
	classes class
	// first is the first value that needs a reading.
	first Example

	marks [len(value.Marks)]underMark
	// twoNumbers is the first value that each mark makes another number of, as 1.200 is.
	twoNumbers Example
	// spaced is the first number whose only sign of being one is spaces between its digits.
	// quantity is set by a number that is unlike a code: short, or with a sign.
	spaced   Example
	quantity bool
	// scientific is the first number such as 1.5E+03.
	scientific Example
	// amount is the first number that only a declaration reads, such as $5 or (6.97).
	amount     Example
	currencies [2]string

	// wrongOrders has a bit for each order that some date rules out.
	wrongOrders uint8
	// unordered is the first date that does not show its order, and shortYear the first
	// with no century. separators has a bit for each that the unordered dates use.
	unordered, shortYear Example
	separators           uint8

	nulls int64
	// spoilers counts the values that no reading makes sense of, and spoiler is the first.
	spoilers int64
	spoiler  Example
	// varied means that the spoilers are not all one word, and many that they are too
	// many for the column to be anything but text.
	varied, many bool
}

// underMark describes a column's numbers under one decimal mark.
type underMark struct {
	ruledOut bool
	classes  class
	// These are as in Stats.
	whole, scale, digits int
}

const orderedSeparators = "./-"

// readNumber tries a value under both marks, and reports whether it is a number.
func (o *Observer) readNumber(s *Stats, v []byte, plain bool) bool {
	l := &s.local
	var results [len(value.Marks)][]byte
	isAmount := false
	for _, lenient := range [...]bool{false, true} {
		for _, mark := range value.Marks {
			read := mark.ReadNumber
			if lenient {
				read = mark.ReadAmount
			}
			if number, ok := read(o.numbers[mark][:0], v); ok {
				o.numbers[mark], results[mark] = number, number
			}
		}
		if results[value.Point] != nil || results[value.Comma] != nil {
			isAmount = lenient
			break
		}
		if !s.Declared && isCode(v) {
			return false
		}
	}
	point, comma := results[value.Point], results[value.Comma]
	if point == nil && comma == nil {
		return false
	}
	for mark, number := range results {
		l.marks[mark].add(number, value.IsExponentForm(v))
	}
	switch {
	case point == nil || comma == nil:
	case !bytes.Equal(point, comma):
		o.note(&l.twoNumbers, v)
	case !plain && bytes.IndexByte(bytes.TrimSpace(v), ' ') > 0:
		o.note(&l.spaced, v)
	}
	l.quantity = l.quantity || len(v) < len("110 001") || v[0] == '-'
	if value.IsExponentForm(v) && bytes.IndexByte(v, '.') > 0 {
		o.note(&l.scientific, v)
	}
	if isAmount {
		o.note(&l.amount, v)
		l.addCurrency(string(value.Currency(v)))
	}
	return true
}

// isCode knows digits that keep their spelling for a reason, as in 007 and +4930123,
// or that have several points.
func isCode(v []byte) bool {
	dotted := len(bytes.Trim(v, "0123456789.")) == 0 && bytes.Count(v, []byte{'.'}) > 1
	return dotted || len(bytes.Trim(v, "+0123456789 ")) == 0
}

// add takes in a plain number, or nil for a value that the mark cannot read.
func (m *underMark) add(number []byte, hadExponent bool) {
	if number == nil {
		m.ruledOut = true
		return
	}
	var measure Stats
	found := measure.number(number)
	if hadExponent {
		found = exponent
	}
	m.merge(underMark{classes: found, whole: measure.Whole, scale: measure.Scale, digits: measure.Digits})
}

func (m *underMark) merge(other underMark) {
	m.ruledOut, m.classes = m.ruledOut || other.ruledOut, m.classes|other.classes
	m.whole, m.scale, m.digits = max(m.whole, other.whole), max(m.scale, other.scale), max(m.digits, other.digits)
}

func (l *local) addCurrency(currency string) {
	switch {
	case l.currencies[0] == "":
		l.currencies[0] = currency
	case currency != "" && currency != l.currencies[0]:
		l.currencies[1] = currency
	}
}

// readDate tries a value in each order, and returns its class if it is a date.
func (o *Observer) readDate(s *Stats, v []byte) class {
	var date value.LocalDate
	if !date.Scan(v) {
		return 0
	}
	var found class
	var wrongOrders uint8
	for _, order := range value.Orders {
		// Any order reads a date that shows its own, as every full year that comes first does.
		if found != 0 && date.ShowsOrder() || order == value.YearFirst && !date.ShortYear() {
			wrongOrders |= 1 << order
			continue
		}
		var m value.Moment
		var ok bool
		// A year far from ours shows a part number, unless it stands for never or always.
		if o.spare, ok = date.Append(o.spare[:0], order); ok && m.Parse(o.spare) && m.Digits <= 9 && m.Ordinary() &&
			(m.Year >= 1700 && m.Year < 2200 || m.Year == 1 || m.Year == 9999) {
			found, s.Scale = momentClass(m.Kind), max(s.Scale, m.Digits)
		} else {
			wrongOrders |= 1 << order
		}
	}
	if found == 0 {
		return 0
	}
	l := &s.local
	if !date.ShowsOrder() {
		l.wrongOrders |= wrongOrders
		l.separators |= 1 << (1 + strings.IndexByte(orderedSeparators, date.Separator))
		o.note(&l.unordered, v)
	}
	if date.ShortYear() {
		o.note(&l.shortYear, v)
	}
	return found
}

// readLocally takes in a value that the standard spellings have classed as found.
// It reports whether the value is a number under some decimal mark.
func (o *Observer) readLocally(s *Stats, v []byte, found class, flags udx.Flags) bool {
	l := &s.local
	if found&(text|integer|decimal|exponent) == 0 {
		l.classes |= found
		return false
	}
	// A column that holds dates most likely holds another.
	if found == text && l.classes >= firstMoment && l.first.found() {
		if kind := o.readDate(s, v); kind != 0 {
			l.classes |= kind
			return false
		}
	}
	isLocalNumber := s.Locale != udx.NoLocale && flags&udx.Quoted == 0 && o.readNumber(s, v, found != text)
	switch {
	case isLocalNumber:
		l.classes |= integer
	case found != text:
		l.classes |= found
	default:
		kind := o.readDate(s, v)
		if kind == 0 {
			o.spoil(s, v)
			return false
		}
		l.classes |= kind
	}
	if found == text {
		o.note(&l.first, v)
	}
	return isLocalNumber
}

// goesByShape reports whether other digits in a number's places would teach nothing new,
// as with 1.234,50. They might in a long one, an address or an exponent.
func goesByShape(v []byte) bool {
	digits := bytes.TrimPrefix(v, []byte{'-'})
	// After a leading zero, the digits decide how many of them count.
	if len(digits) > 1 && digits[0] == '0' && digits[1] != '.' && digits[1] != ',' {
		return false
	}
	return len(v) <= 18 && digits[0]-'0' <= 9 && bytes.Count(v, []byte{'.'}) < 3 && !bytes.ContainsAny(v, "eE")
}

// spoil takes in a value that is text under every reading.
func (o *Observer) spoil(s *Stats, v []byte) {
	// A column is given up on once this many, and a fifth of its values, are text.
	const few = 8
	l := &s.local
	o.note(&l.spoiler, v)
	l.spoilers++
	l.varied = l.varied || string(v) != l.spoiler.Value
	l.many = l.spoilers > few && 5*l.spoilers > o.seen
}

// note makes v the example, unless there is one.
func (o *Observer) note(e *Example, v []byte) {
	if !e.found() {
		*e = o.example(v)
	}
}

func (o *Observer) example(v []byte) Example {
	e := Example{Value: string(v[:min(len(v), sampleBytes)])}
	if o.batch != nil {
		row := rowOf(o.batch, o.cell)
		e.Line, e.Record = row.Line, row.Record
	}
	return e
}

func (l *local) merge(other *local) {
	differ := l.spoiler.found() && other.spoiler.found() && l.spoiler.Value != other.spoiler.Value
	l.varied = l.varied || other.varied || differ
	l.classes, l.many = l.classes|other.classes, l.many || other.many
	l.quantity = l.quantity || other.quantity
	l.wrongOrders, l.separators = l.wrongOrders|other.wrongOrders, l.separators|other.separators
	l.nulls, l.spoilers = l.nulls+other.nulls, l.spoilers+other.spoilers
	for mark := range l.marks {
		l.marks[mark].merge(other.marks[mark])
	}
	for _, currency := range other.currencies {
		l.addCurrency(currency)
	}
	l.first, l.spoiler = earliest(l.first, other.first), earliest(l.spoiler, other.spoiler)
	l.twoNumbers, l.spaced = earliest(l.twoNumbers, other.twoNumbers), earliest(l.spaced, other.spaced)
	l.amount, l.scientific = earliest(l.amount, other.amount), earliest(l.scientific, other.scientific)
	l.unordered, l.shortYear = earliest(l.unordered, other.unordered), earliest(l.shortYear, other.shortYear)
}
