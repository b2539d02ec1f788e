package infer

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Earlier is what a table knows of a column from the loads before.
type Earlier struct {
	// Kind is that of the column, or Unknown if there is none yet.
	Kind udx.Kind
	// Reading is what Settle chose then.
	Reading string
}

// Evidence is what the columns of one input show of its decimal mark.
type Evidence [len(value.Marks)]bool

// Add takes in a column. Its numbers show a mark if the other one cannot read them.
func (e *Evidence) Add(s *Stats) {
	l := &s.local
	point, comma := &l.marks[value.Point], &l.marks[value.Comma]
	if l.classes == integer && !l.many && 2*l.spoilers < s.Values && point.ruledOut != comma.ruledOut {
		e[value.Point], e[value.Comma] = e[value.Point] || comma.ruledOut, e[value.Comma] || point.ruledOut
	}
}

// Settle chooses the reading of a column's dates or numbers, and returns the statistics
// of the values as they are then read, with the reader in Read. Where several readings
// fit, or none does, the column is text.
func (s Stats) Settle(evidence Evidence, earlier Earlier) Stats {
	kind := earlier.Kind
	if s.Declared {
		kind = s.Type.Kind
	}
	if s.Joined || Sized(kind) {
		return s
	}
	if s.triesReadings() {
		s.settleReading(kind, evidence, earlier)
	}
	withoutWords := s
	withoutWords.classes &^= nullWord
	if !TakesNullWords(cmp.Or(kind, withoutWords.kind())) {
		return s
	}
	withoutWords.Nulled, withoutWords.Empty = s.local.nulls, s.Empty+s.local.nulls
	return withoutWords
}

// TakesNullWords reports whether a word such as NA is NULL in a column of a kind.
func TakesNullWords(kind udx.Kind) bool {
	return kind == udx.Boolean || isNumber(kind) || kind >= udx.Date && kind <= udx.TimestampTZ
}

// ReadBy returns the statistics of values that are to be read in a format that they were
// not observed in. Nothing is known of them then, but for their lengths.
func (s Stats) ReadBy(read udx.Reader) Stats {
	s.Read, s.Changed, s.Nulled = read, true, s.local.nulls
	s.classes |= text
	return s
}

func (s *Stats) settleReading(kind udx.Kind, evidence Evidence, earlier Earlier) {
	l, settled := &s.local, true
	switch {
	case l.classes == integer, isNumber(kind) && l.classes&integer != 0:
		settled = s.Locale == udx.NoLocale || s.settleMark(evidence, earlier)
	case l.classes >= firstMoment && (kind != udx.Unknown || l.classes&(firstMoment-1) == 0):
		settled = s.settleOrder(earlier)
	}
	if settled && l.spoilers == 0 && (s.Declared || !l.amount.found()) {
		s.classes = s.classes&^text | l.classes
	} else {
		s.classes |= text
	}
}

func isNumber(kind udx.Kind) bool { return kind >= udx.Integer && kind <= udx.Float }

// triesReadings reports whether the spelling of the column's values is still open.
func (r Rule) triesReadings() bool {
	return r.Type.Kind == udx.Unknown && r.Read == nil || r.Declared && r.Unformatted
}

// settleMark reports whether it could tell the decimal mark, or needs none.
func (s *Stats) settleMark(evidence Evidence, earlier Earlier) bool {
	l := &s.local
	read := func(mark value.Mark) udx.Reader {
		if s.Declared {
			return value.FirstOf(mark.ReadNumber, mark.ReadAmount, value.ReadOdd)
		}
		return mark.ReadNumber
	}
	mark, known := s.chooseMark(evidence, earlier)
	switch {
	case !known && (l.twoNumbers.found() || l.marks[value.Point].ruledOut):
		s.Read, s.Changed = value.Agreeing(read(value.Point), read(value.Comma)), true
		return false
	case !known && l.spaced.found() && !l.quantity && !isNumber(earlier.Kind) && !s.Declared:
		return false // 601 123 456 may as well be a telephone's number
	case known:
		s.Reading = mark.String()
	}
	if l.first.found() || mark == value.Comma {
		s.Read, s.Changed = read(mark), true
	}
	under := l.marks[mark]
	s.Whole, s.Scale, s.Digits = under.whole, under.scale, under.digits
	if !under.ruledOut && l.classes == integer {
		s.classes = s.classes&(text|nullWord) | under.classes
	}
	return !under.ruledOut
}

func (s *Stats) chooseMark(evidence Evidence, earlier Earlier) (mark value.Mark, known bool) {
	l := &s.local
	if i := slices.IndexFunc(value.Marks[:], func(m value.Mark) bool { return m.String() == earlier.Reading }); i >= 0 {
		mark = value.Marks[i]
		contradicted := evidence[1-mark] && !evidence[mark] && l.twoNumbers.found()
		return mark, !contradicted
	}
	switch {
	case l.marks[value.Comma].ruledOut:
		return value.Point, true
	case evidence[value.Point] && evidence[value.Comma]:
		return value.Point, false
	case l.marks[value.Point].ruledOut:
		return value.Comma, true
	case !l.twoNumbers.found():
		return value.Point, false // whole numbers, which leave the mark to a later day
	case evidence[value.Comma]:
		return value.Comma, true
	}
	// With nothing against it, 1.125 is what it is in any program.
	usual := !l.first.found() && (s.Locale != udx.CommaLocale || isNumber(earlier.Kind) || s.Declared)
	return value.Point, evidence[value.Point] || usual
}

// settleOrder reports whether it could tell the order of the dates, or needs none.
func (s *Stats) settleOrder(earlier Earlier) bool {
	l := &s.local
	if !l.first.found() {
		return true
	}
	orders := l.orders()
	for _, order := range value.Orders {
		if order.String() == earlier.Reading {
			orders = []value.Order{order}
		}
	}
	// Dates with several separators may come from several countries.
	settled := len(orders) == 1 && bits.OnesCount8(l.separators) <= 1
	if !settled {
		orders = value.Orders[:value.YearFirst]
	} else if l.unordered.found() && !l.shortYear.found() {
		s.Reading = orders[0].String()
	}
	read := value.DateReader(false, orders...)
	if s.Declared && s.Read != nil {
		read = value.FirstOf(read, s.Read)
	}
	s.Read, s.Changed = read, true
	return !l.unordered.found() || settled && l.wrongOrders&(1<<orders[0]) == 0 && !l.shortYear.found()
}

// orders returns those that fit all the dates.
func (l *local) orders() []value.Order {
	isWrong := func(o value.Order) bool { return l.wrongOrders&(1<<o) != 0 }
	return slices.DeleteFunc(slices.Clone(value.Orders[:]), isWrong)
}
