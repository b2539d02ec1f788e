package fix

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// reader returns what turns FIX's spelling of a kind into the engine's, or nil
// if they are the same.
func reader(kind udx.Kind) udx.Reader {
	switch kind {
	case udx.Integer:
		return readInteger
	case udx.Decimal:
		return readDecimal
	case udx.Boolean:
		return readBoolean
	case udx.Date:
		return readDate
	case udx.Time:
		return readTime
	case udx.TimeTZ:
		return readZonedTime
	case udx.TimestampTZ:
		return readTimestamp
	}
	return nil
}

func readBoolean(dst, v []byte) ([]byte, bool) {
	switch string(v) {
	case "Y":
		return append(dst, "true"...), true
	case "N":
		return append(dst, "false"...), true
	}
	return dst, false
}

// digits returns the number of digits that v starts with.
func digits(v []byte) int {
	for i, c := range v {
		if !isDigit(c) {
			return i
		}
	}
	return len(v)
}

// wholePart splits a number into its sign, its whole part without leading zeros,
// and the rest. ok reports whether there were digits.
func wholePart(v []byte) (negative bool, whole, rest []byte, ok bool) {
	negative = len(v) > 0 && v[0] == '-'
	if negative {
		v = v[1:]
	}
	n, zeros := digits(v), 0
	for zeros < n && v[zeros] == '0' {
		zeros++
	}
	return negative, v[zeros:n], v[n:], n > 0
}

func appendWhole(dst []byte, negative bool, whole []byte) []byte {
	if negative {
		dst = append(dst, '-')
	}
	if len(whole) == 0 {
		return append(dst, '0')
	}
	return append(dst, whole...)
}

func readInteger(dst, v []byte) ([]byte, bool) {
	const largest = "9223372036854775807"
	negative, whole, rest, ok := wholePart(v)
	if !ok || len(rest) > 0 || len(whole) > len(largest) || len(whole) == len(largest) && string(whole) > largest {
		return dst, false
	}
	return appendWhole(dst, negative && len(whole) > 0, whole), true
}

// readDecimal takes "00023.230", "23." and ".5", as the standard allows.
func readDecimal(dst, v []byte) ([]byte, bool) {
	negative, whole, fraction, hasWhole := wholePart(v)
	if len(fraction) > 0 && (fraction[0] != '.' || digits(fraction[1:]) < len(fraction)-1) || !hasWhole && len(fraction) < 2 {
		return dst, false
	}
	dst = appendWhole(dst, negative && (len(whole) > 0 || len(bytes.Trim(fraction, ".0")) > 0), whole)
	if len(fraction) > 1 {
		dst = append(dst, fraction...)
	}
	return dst, true
}

// readDate takes YYYYMMDD.
func readDate(dst, v []byte) ([]byte, bool) {
	if len(v) != 8 {
		return dst, false
	}
	const zeros = 0x3030303030303030
	word := binary.LittleEndian.Uint64(v)
	if (word|(word+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 != zeros || word&zeros != zeros || uint32(word) == zeros>>32 {
		return dst, false
	}
	out := append(dst, v[0], v[1], v[2], v[3], '-', v[4], v[5], '-', v[6], v[7])
	if month, day := (v[4]-'0')*10+v[5]-'0', (v[6]-'0')*10+v[7]-'0'; month-1 < 12 && day-1 < 28 {
		return out, true
	}
	return checked(dst, out)
}

// checked returns out if what it has added to dst is a date or a time.
func checked(dst, out []byte) ([]byte, bool) {
	var m value.Moment
	if !m.Parse(out[len(dst):]) {
		return dst, false
	}
	return out, true
}

// readClock takes HH:MM, HH:MM:SS with any fraction, or HHMMSS with any digits
// of a fraction after it in threes, as CME writes it. It returns the rest of v.
func readClock(dst, v []byte) (out, rest []byte, ok bool) {
	var n int
	switch {
	case len(v) >= 8 && v[2] == ':' && v[5] == ':':
		n = 8
		if len(v) > 9 && v[8] == '.' && isDigit(v[9]) {
			n = 10 + digits(v[10:])
		}
		out = append(dst, v[:n]...)
	case len(v) >= 5 && v[2] == ':':
		n, out = 5, append(append(dst, v[:5]...), ":00"...)
	default:
		n = digits(v)
		if n < 6 || n%3 != 0 {
			return dst, nil, false
		}
		out = append(dst, v[0], v[1], ':', v[2], v[3], ':', v[4], v[5])
		if n > 6 {
			out = append(append(out, '.'), v[6:n]...)
		}
	}
	c := out[len(dst):][:8]
	ok = c[0]-'0' <= 2 && isDigit(c[1]) && (c[0] < '2' || c[1] < '4') && c[3]-'0' <= 5 && isDigit(c[4]) && c[6]-'0' <= 5 && isDigit(c[7])
	return out, v[n:], ok
}

// readLeapSecond reads the second 60 that FIX allows at the end of a day in UTC. No
// database has that second, so it becomes the next one, as it does in PostgreSQL and
// in Unix time: 23:59:60.5 is 00:00:00.5.
func readLeapSecond(dst, v []byte, read udx.Reader) ([]byte, bool) {
	before, after, found := bytes.Cut(v, []byte(":60"))
	if !found || bytes.Contains(after, []byte(":60")) {
		return dst, false
	}
	spelled, ok := read(nil, slices.Concat(before, []byte(":59"), after))
	var m value.Moment
	if !ok || !m.Parse(spelled) || m.Time().Format(time.TimeOnly) != "23:59:59" || m.Digits > 9 {
		return dst, false
	}
	return value.AppendTime(dst, m.Local().Add(time.Second), m.Kind), true
}

func readTime(dst, v []byte) ([]byte, bool) {
	// Six bare digits may as well be a time that lost its leading zeros.
	if out, rest, ok := readClock(dst, v); ok && len(rest) == 0 && len(v) != 6 {
		return out, true
	}
	return readLeapSecond(dst, v, readTime)
}

func readZonedTime(dst, v []byte) ([]byte, bool) {
	if out, ok := readZonedClock(dst, v); ok {
		return out, true
	}
	return readLeapSecond(dst, v, readZonedTime)
}

// readZonedClock takes a time of day to be in UTC unless it has a zone.
func readZonedClock(dst, v []byte) ([]byte, bool) {
	out, zone, ok := readClock(dst, v)
	switch {
	case !ok:
		return dst, false
	case len(zone) == 0 || string(zone) == "Z":
		return append(out, "+00:00"...), true
	case zone[0] != '+' && zone[0] != '-':
		return dst, false
	}
	return checked(dst, append(out, zone...))
}

// readUsualTimestamp is a short cut for YYYYMMDD-HH:MM:SS.sss on days 1 to 28.
func readUsualTimestamp(dst []byte, v *[21]byte) ([]byte, bool) {
	date, clock, rest := binary.BigEndian.Uint64(v[:]), binary.BigEndian.Uint64(v[8:]), binary.BigEndian.Uint64(v[13:])
	if !within(date, 0x31303030_30303030, 0x39393939_31393239) || // 10000000 to 99991929
		!within(clock, 0x2d30303a_30303a30, 0x2d32393a_35393a35) || // -00:00:0 to -29:59:5
		!within(rest, 0x303a3030_2e303030, 0x393a3539_2e393939) || // 0:00.000 to 9:59.999
		uint16(date>>16)-0x3031 > 0x3132-0x3031 || uint16(date)-0x3031 > 0x3238-0x3031 || uint16(clock>>40) > 0x3233 {
		return dst, false
	}
	const size = len("2006-01-02 15:04:05.000+00:00")
	dst = slices.Grow(dst, size)[:len(dst)+size]
	out := (*[size]byte)(dst[len(dst)-size:])
	binary.BigEndian.PutUint64(out[:], date&0xffffffff_00000000|'-'<<24|date>>8&0xffff00|'-')
	binary.BigEndian.PutUint64(out[8:], date<<48|' '<<40|clock>>16&0xff_ffffffff)
	binary.BigEndian.PutUint64(out[15:], rest)
	binary.BigEndian.PutUint64(out[21:], rest<<48|0x2b30_303a3030) // +00:00
	return dst, true
}

// within reports whether each byte lies between those of low and high, which are ASCII.
func within(x, low, high uint64) bool {
	const tops = 0x8080808080808080
	return ^x&((x|tops)-low)&((high|tops)-x)&tops == tops
}

func readTimestamp(dst, v []byte) ([]byte, bool) {
	if len(v) == 21 {
		if out, ok := readUsualTimestamp(dst, (*[21]byte)(v)); ok {
			return out, true
		}
	}
	if len(v) < len("YYYYMMDD-HH:MM") {
		return dst, false
	}
	if out, ok := readDate(dst, v[:8]); ok {
		if out, ok = readZonedClock(append(out, ' '), bytes.TrimPrefix(v[8:], []byte{'-'})); ok {
			return out, true
		}
	}
	return readLeapSecond(dst, v, readTimestamp)
}
