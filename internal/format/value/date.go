package value

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/rowchute/rowchute/udx"
)

// Order is the order of a date's day, month and year.
type Order uint8

// The orders.
const (
	DayFirst Order = iota
	MonthFirst
	YearFirst
)

// Orders lists them all.
var Orders = [...]Order{DayFirst, MonthFirst, YearFirst}

// String is the order's name in a declaration, as in date:dmy.
func (o Order) String() string { return [...]string{"dmy", "mdy", "ymd"}[o] }

// LocalDate is a date as people write it, such as 31.01.2026, 1/31/26 or
// "Jan 31, 2026 9:05 PM", before its order is known.
type LocalDate struct {
	parts [3]datePart
	clock []byte
	// Separator is the character between the parts of a date that is all digits.
	Separator byte
}

// datePart is a number with so many digits, or with none the number of a named month.
type datePart struct{ number, digits int }

// Scan splits v into its parts, and reports whether it has the form of a date.
func (d *LocalDate) Scan(v []byte) bool {
	if len(v) < len("1/1/26") || len(v) > 64 {
		return false
	}
	v = skipWeekday(trimBlanks(v))
	var separators [2]byte
	for i := range d.parts {
		d.parts[i], v = scanDatePart(v)
		if d.parts[i] == (datePart{}) {
			return false
		}
		if i < len(separators) {
			if len(v) == 0 || strings.IndexByte("./- ,", v[0]) < 0 {
				return false
			}
			separators[i], v = v[0], bytes.TrimPrefix(v[1:], []byte{' '})
		}
	}
	d.Separator = 0
	if d.parts[0].digits > 0 && d.parts[1].digits > 0 {
		d.Separator = separators[0]
		if separators[1] != d.Separator || d.Separator == ' ' || d.Separator == ',' || d.isVersion() {
			return false
		}
	}
	v = bytes.TrimPrefix(v, []byte{'.'}) // Hungarian ends a date with a point
	d.clock = nil
	if len(v) > 0 {
		d.clock = bytes.TrimLeft(v, " ,-T")
	}
	return d.parts[2].digits > 0 && (len(v) == 0 || len(d.clock) > 0 && len(d.clock) < len(v))
}

// isVersion tells 1.2.10 and 2026.1.5 from 01.02.10 and 1.2.2026.
func (d *LocalDate) isVersion() bool {
	shortest := min(d.parts[0].digits, d.parts[1].digits, d.parts[2].digits)
	return d.Separator == '.' && d.parts[2].digits < 4 && shortest == 1
}

func scanDatePart(v []byte) (part datePart, rest []byte) {
	if n := leadingDigits(v); n > 0 {
		if n > 4 || n == 3 {
			return part, v
		}
		for _, c := range v[:n] {
			part.number = part.number*10 + int(c-'0')
		}
		part.digits = n
		return part, v[n:]
	}
	n := leadingLetters(v)
	for month := time.January; month <= time.December; month++ {
		if abbreviates(v[:n], month.String()) {
			return datePart{number: int(month)}, v[n:]
		}
	}
	return part, v
}

func skipWeekday(v []byte) []byte {
	n := leadingLetters(v)
	for day := time.Sunday; n > 0 && day <= time.Saturday; day++ {
		if abbreviates(v[:n], day.String()) {
			return bytes.TrimLeft(v[n:], ", ")
		}
	}
	return v
}

func abbreviates(word []byte, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && word[0]&^0x20 == name[0] &&
		strings.EqualFold(string(word), name[:len(word)])
}

func leadingLetters(v []byte) (n int) {
	for n < len(v) && v[n]|0x20-'a' < 26 {
		n++
	}
	return n
}

// ShortYear reports whether the year lacks its century.
func (d *LocalDate) ShortYear() bool { return d.parts[0].digits < 4 && d.parts[2].digits < 4 }

// ShowsOrder reports whether the date can be read in one order alone whatever its
// numbers are, as 2026/01/02 and 2 Jan 2026 can.
func (d *LocalDate) ShowsOrder() bool {
	return d.parts[0].digits == 4 || d.parts[0].digits == 0 || d.parts[1].digits == 0 && !d.ShortYear()
}

// Append spells the date, with its time if it has one, as udx does. The order counts
// only if the date does not show its own. It reports whether there is such a date.
func (d *LocalDate) Append(dst []byte, order Order) ([]byte, bool) {
	switch {
	case d.parts[0].digits == 4:
		order = YearFirst
	case d.parts[0].digits == 0:
		order = MonthFirst
	case d.ShowsOrder():
		order = DayFirst
	}
	places := [...][3]int{DayFirst: {0, 1, 2}, MonthFirst: {1, 0, 2}, YearFirst: {2, 1, 0}}[order]
	day, month, year := d.parts[places[0]], d.parts[places[1]], d.parts[places[2]]
	if day.digits == 0 || day.digits > 2 || month.digits > 2 || year.digits < 2 {
		return dst, false
	}
	if year.digits == 2 {
		year.number = 1969 + (year.number+31)%100 // from 1969 to 2068, as in POSIX
	}
	out := appendPairs(appendPadded(dst, year.number/100, 2), year.number%100, month.number, day.number, '-')
	ok := true
	if len(d.clock) > 0 {
		out, ok = appendLocalClock(append(out, ' '), d.clock)
	}
	var m Moment
	if !ok || !m.Parse(out[len(dst):]) {
		return dst, false
	}
	return out, true
}

// appendLocalClock respells times such as 9:05, 21:05:00.5 and 9:05 PM, with any zone.
func appendLocalClock(dst, v []byte) ([]byte, bool) {
	hour, v := scanDatePart(v)
	end := 0
	for end < len(v) && (v[end]-'0' <= 9 || v[end] == ':' || v[end] == '.') {
		end++
	}
	minutes, rest := v[:end], bytes.TrimLeft(v[end:], " \u00a0\u202f")
	if hour.digits == 0 || hour.digits > 2 || len(minutes) < len(":04") {
		return dst, false
	}
	if len(rest) >= 2 && rest[1]|0x20 == 'm' && (rest[0]|0x20 == 'a' || rest[0]|0x20 == 'p') {
		if hour.number < 1 || hour.number > 12 {
			return dst, false
		}
		hour.number %= 12
		if rest[0]|0x20 == 'p' {
			hour.number += 12
		}
		rest = bytes.TrimLeft(rest[2:], " ")
	}
	dst = append(appendPadded(dst, hour.number, 2), minutes...)
	if len(minutes) == len(":04") {
		dst = append(dst, ":00"...)
	}
	return appendOtherZone(dst, rest, false)
}

// DateReader reads dates in the given orders, and any that show their own. If the
// orders give different dates it reads none. Only with shortYears does it guess a century.
func DateReader(shortYears bool, orders ...Order) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		var m Moment
		if m.Parse(v) {
			return append(dst, v...), true
		}
		if out, ok := ReadOtherTime(dst, v); ok && m.Parse(out[len(dst):]) {
			return out, true
		}
		var d LocalDate
		if !d.Scan(v) || d.ShortYear() && !shortYears {
			return dst, false
		}
		out, ok := d.Append(dst, orders[0])
		differs := func(order Order) bool {
			other, _ := d.Append(nil, order)
			return !bytes.Equal(other, out[len(dst):])
		}
		if !ok || slices.ContainsFunc(orders[1:], differs) {
			return dst, false
		}
		return out, true
	}
}
