// Package value reads, checks and respells the values in batches.
package value

import (
	"time"

	"github.com/rowchute/rowchute/udx"
)

// Moment is a date, a time of day, or both, as it was written.
type Moment struct {
	// Kind is Date, Time, TimeTZ, Timestamp or TimestampTZ.
	Kind udx.Kind
	// Year is astronomical: 1 BC is 0.
	Year, Month, Day            int
	Hour, Minute, Second, Nanos int
	// Picos are the three digits after the nanoseconds, which FIX allows.
	Picos int
	// Digits is how many digits of the fraction matter.
	Digits int
	// Offset is the zone, in seconds east of UTC.
	Offset int
}

// Time returns the instant in UTC. A moment with no zone is taken to be in UTC,
// and one with no date to be on 1970-01-01.
func (m *Moment) Time() time.Time {
	return time.Date(m.Year, time.Month(m.Month), m.Day, m.Hour, m.Minute, m.Second-m.Offset, m.Nanos, time.UTC)
}

// Local returns the instant in its own zone.
func (m *Moment) Local() time.Time { return m.Time().In(time.FixedZone("", m.Offset)) }

// Parse reads a finite value in the spelling of any of the date and time kinds.
func (m *Moment) Parse(v []byte) bool {
	*m = Moment{Year: 1970, Month: 1, Day: 1}
	if len(v) >= 8 && v[2] == ':' {
		m.Kind = udx.Time
		return m.parseClock(v)
	}
	if len(v) < 10 {
		return false
	}
	bc := string(v[len(v)-3:]) == " BC"
	if bc {
		v = v[:len(v)-3]
	}
	year, n := 0, 0
	for ; n < len(v) && n < 8 && v[n]-'0' <= 9; n++ {
		year = year*10 + int(v[n]-'0')
	}
	if n < 4 || n > 4 && v[0] == '0' || year == 0 || len(v) < n+6 || v[n] != '-' || v[n+3] != '-' {
		return false
	}
	m.Year = year
	if bc {
		m.Year = 1 - year
	}
	m.Kind, m.Month, m.Day = udx.Date, twoDigits(v[n+1], v[n+2]), twoDigits(v[n+4], v[n+5])
	if m.Month < 1 || m.Month > 12 || m.Day < 1 || m.Day > 28 && m.Day > daysIn(m.Year, m.Month) {
		return false
	}
	v = v[n+6:]
	if len(v) == 0 {
		return true
	}
	m.Kind = udx.Timestamp
	return (v[0] == ' ' || v[0] == 'T') && m.parseClock(v[1:])
}

func (m *Moment) parseClock(v []byte) bool {
	if len(v) < 8 || v[2] != ':' || v[5] != ':' {
		return false
	}
	m.Hour, m.Minute, m.Second = twoDigits(v[0], v[1]), twoDigits(v[3], v[4]), twoDigits(v[6], v[7])
	if m.Hour > 23 || m.Minute > 59 || m.Second > 59 {
		return false
	}
	v = v[8:]
	if len(v) > 0 && v[0] == '.' {
		n := 1
		for ; n < len(v) && v[n]-'0' <= 9; n++ {
			if v[n] != '0' {
				m.Digits = n
			}
			if n < len(nanosPerDigit) {
				m.Nanos += int(v[n]-'0') * nanosPerDigit[n]
			} else if n <= 12 {
				m.Picos += int(v[n]-'0') * nanosPerDigit[n-3]
			}
		}
		if n == 1 {
			return false
		}
		v = v[n:]
	}
	if len(v) == 0 {
		return true
	}
	m.Kind++ // each zoned kind follows its plain one
	return len(v) == 1 && v[0] == 'Z' || m.parseZone(v)
}

var nanosPerDigit = [...]int{0, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

func (m *Moment) parseZone(v []byte) bool {
	if len(v)%3 != 0 || len(v) > 9 || v[0] != '+' && v[0] != '-' {
		return false
	}
	for i, unit := 0, 3600; i < len(v); i, unit = i+3, unit/60 {
		n := twoDigits(v[i+1], v[i+2])
		if n > 59 || i > 0 && v[i] != ':' {
			return false
		}
		m.Offset += n * unit
	}
	// No zone is further out, and databases refuse one that is.
	if m.Offset >= 16*3600 {
		return false
	}
	if v[0] == '-' {
		m.Offset = -m.Offset
	}
	return true
}

// twoDigits returns a number above 99 unless both bytes are digits.
func twoDigits(tens, ones byte) int {
	if tens-'0' > 9 || ones-'0' > 9 {
		return 100
	}
	return int(tens-'0')*10 + int(ones-'0')
}

func daysIn(year, month int) int {
	if month != 2 {
		return 30 + (month+month/8)%2
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// AppendTime spells t, as its own clock shows it, in a date or time kind.
func AppendTime(dst []byte, t time.Time, kind udx.Kind) []byte {
	hasDate := kind != udx.Time && kind != udx.TimeTZ
	year, month, day := t.Date()
	bc := hasDate && year < 1
	if bc {
		year = 1 - year
	}
	if hasDate {
		dst = appendPairs(appendPadded(dst, year/100, 2), year%100, int(month), day, '-')
	}
	if kind != udx.Date {
		if hasDate {
			dst = append(dst, ' ')
		}
		dst = appendClock(dst, t)
	}
	if kind == udx.TimeTZ || kind == udx.TimestampTZ {
		dst = appendZone(dst, t)
	}
	if bc {
		dst = append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, t time.Time) []byte {
	hour, minute, second := t.Clock()
	dst = appendPairs(dst, hour, minute, second, ':')
	if nanos := t.Nanosecond(); nanos != 0 {
		dst = appendPadded(append(dst, '.'), nanos, 9)
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

func appendZone(dst []byte, t time.Time) []byte {
	_, offset := t.Zone()
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPadded(append(dst, sign), offset/3600, 2)
	dst = appendPadded(append(dst, ':'), offset/60%60, 2)
	if offset%60 != 0 {
		dst = appendPadded(append(dst, ':'), offset%60, 2)
	}
	return dst
}

// appendPairs appends three numbers of two digits each.
func appendPairs(dst []byte, first, second, third int, separator byte) []byte {
	a, b, c := byte(first), byte(second), byte(third)
	return append(dst, '0'+a/10, '0'+a%10, separator, '0'+b/10, '0'+b%10, separator, '0'+c/10, '0'+c%10)
}

func appendPadded(dst []byte, n, width int) []byte {
	if width == 2 && n < 100 {
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	var digits [20]byte
	i := len(digits)
	for ; n > 0 || len(digits)-i < width; n /= 10 {
		i--
		digits[i] = byte('0' + n%10)
	}
	return append(dst, digits[i:]...)
}
