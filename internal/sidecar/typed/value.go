package typed

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

const (
	epoch         = 946684800 // 2000-01-01, from which Vertica counts
	secondsPerDay = 86400
	second        = 1_000_000 // in microseconds
	maxZone       = 14 * 3600 // in seconds, for a TIMETZ
	// Vertica's own NaN. One of the others is its NULL.
	notANumber = 0xfff8000000000000
)

// appendValue appends v, which is in its kind's spelling and fits the type.
func (c *Column) appendValue(dst, v []byte) ([]byte, bool) {
	var word int64
	ok := true
	switch c.Type.Kind {
	case udx.Text, udx.Binary:
		return wire.AppendString(dst, v), true
	case udx.Decimal:
		return appendNumeric(dst, v, c.words(), c.Type.Scale)
	case udx.Boolean:
		if string(v) == "true" {
			word = 1
		}
	case udx.Integer:
		word, ok = scaled(v, 0)
	case udx.Float:
		f, err := strconv.ParseFloat(string(v), 64)
		pattern := math.Float64bits(f)
		if math.IsNaN(f) {
			pattern = notANumber
		}
		word, ok = int64(pattern), err == nil
	case udx.Interval:
		word, ok = interval(v, c.months)
		ok = ok && word%c.step == 0
	default:
		word, ok = moment(v, c.Type.Kind)
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(word)), ok
}

// scaled returns a plain decimal times 10^scale, which must be a whole number
// of 64 bits.
func scaled(v []byte, scale int) (int64, bool) {
	if n, ok := scaleSmall(v, scale); ok {
		return n, true
	}
	var word [1]uint64
	ok := scaleInto(word[:], v, scale)
	return int64(word[0]), ok
}

// scaleSmall is a short cut for a number that is too short to overflow, and has no
// more digits after its point than scale.
func scaleSmall(v []byte, scale int) (n int64, ok bool) {
	if len(v) == 0 || len(v)+scale > 18 {
		return 0, false
	}
	sign, point := int64(1), false
	for i, c := range v {
		switch {
		case c-'0' <= 9:
			n = n*10 + int64(c-'0')
		case c == '.' && !point:
			point, scale = true, scale-(len(v)-1-i)
		case c == '-' && i == 0 && len(v) > 1:
			sign = -1
		default:
			return 0, false
		}
	}
	for range scale {
		n *= 10
	}
	return sign * n, scale >= 0
}

func appendNumeric(dst, v []byte, count, scale int) ([]byte, bool) {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(8*count))
	if n, ok := scaleSmall(v, scale); ok {
		for range count - 1 {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(n>>63))
		}
		return binary.LittleEndian.AppendUint64(dst, uint64(n)), true
	}
	var few [2]uint64
	words := append(few[:0], make([]uint64, count)...)
	ok := scaleInto(words, v, scale)
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst, ok
}

// scaleInto stores a plain decimal times 10^scale in zeroed words: two's
// complement, the highest word first. The lowest number, which is NULL, is refused.
func scaleInto(words []uint64, v []byte, scale int) bool {
	negative := len(v) > 0 && v[0] == '-'
	if negative {
		v = v[1:]
	}
	// Digits gather in one word, and join the others only when it is full.
	digits, power, fits := uint64(0), uint64(1), len(v) > 0
	push := func(digit byte) {
		digits, power = digits*10+uint64(digit), power*10
		if power == 1e19 {
			fits = multiplyAdd(words, power, digits) && fits
			digits, power = 0, 1
		}
	}
	i := 0
	for ; i < len(v) && v[i]-'0' <= 9; i++ {
		push(v[i] - '0')
	}
	if i < len(v) && v[i] == '.' {
		for i++; i < len(v) && v[i]-'0' <= 9 && scale > 0; i, scale = i+1, scale-1 {
			push(v[i] - '0')
		}
		for i < len(v) && v[i] == '0' {
			i++
		}
	}
	for range scale {
		push(0)
	}
	fits = multiplyAdd(words, power, digits) && fits && words[0]>>63 == 0 && i == len(v)
	if negative {
		var borrow uint64
		for i := len(words) - 1; i >= 0; i-- {
			words[i], borrow = bits.Sub64(0, words[i], borrow)
		}
	}
	return fits
}

func multiplyAdd(words []uint64, factor, carry uint64) (fits bool) {
	for i := len(words) - 1; i >= 0; i-- {
		high, low := bits.Mul64(words[i], factor)
		words[i], carry = bits.Add64(low, carry, 0)
		carry += high
	}
	return carry == 0
}

func moment(v []byte, kind udx.Kind) (int64, bool) {
	var m value.Moment
	if !m.Parse(v) || m.Nanos%1000 != 0 {
		return 0, false
	}
	// With no date, this is the time since midnight UTC, and may leave the day.
	seconds, micros := m.Time().Unix(), int64(m.Nanos/1000)
	switch kind {
	case udx.Date:
		return (seconds - epoch) / secondsPerDay, true
	case udx.Time:
		return seconds*second + micros, true
	case udx.TimeTZ:
		return (seconds*second+micros)<<24 | int64(secondsPerDay-m.Offset), max(m.Offset, -m.Offset) <= maxZone
	}
	return (seconds-epoch)*second + micros, true
}

// interval returns the months or the microseconds of an ISO 8601 interval. A
// month has no fixed length, so an interval that has the other part is refused.
func interval(v []byte, months bool) (int64, bool) {
	if len(v) == 0 || v[0] != 'P' {
		return 0, false
	}
	var total int64
	clock := false
	for v = v[1:]; len(v) > 0; {
		if v[0] == 'T' {
			clock, v = true, v[1:]
		}
		end := bytes.IndexAny(v, "YMDHS")
		if end < 0 {
			return 0, false
		}
		unit, scale, inMonths := int64(1), 0, false
		switch letter := v[end]; {
		case letter == 'Y':
			unit, inMonths = 12, true
		case letter == 'M' && !clock:
			inMonths = true
		case letter == 'D':
			unit = secondsPerDay * second
		case letter == 'H':
			unit = 3600 * second
		case letter == 'M':
			unit = 60 * second
		default:
			scale = 6
		}
		n, ok := scaled(v[:end], scale)
		part := n * unit
		sum := total + part
		if !ok || n != 0 && inMonths != months || part/unit != n || (sum < total) != (part < 0) {
			return 0, false
		}
		total, v = sum, v[end+1:]
	}
	return total, total != math.MinInt64
}
