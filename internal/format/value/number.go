package value

import (
	"bytes"
	"strconv"
)

// Plain measures a number in the spelling of udx.Decimal. A lone zero before
// the point is not counted. "007", "+1", ".5" and "-0" are not plain.
func Plain(v []byte) (whole, scale int, ok bool) {
	i := 0
	if len(v) > 1 && v[0] == '-' {
		i = 1
	}
	start := i
	for i < len(v) && v[i]-'0' <= 9 {
		i++
	}
	whole = i - start
	if whole == 0 {
		return 0, 0, false
	}
	if v[start] == '0' {
		if whole > 1 || start == 1 && len(v) == 2 {
			return 0, 0, false
		}
		whole = 0
	}
	if i == len(v) {
		return whole, 0, true
	}
	if v[i] != '.' {
		return 0, 0, false
	}
	point := i
	for i++; i < len(v) && v[i]-'0' <= 9; {
		i++
	}
	return whole, i - point - 1, i == len(v) && i > point+1
}

// TrimScale drops the zeros that end a plain number's fraction, down to keep digits.
func TrimScale(v []byte, scale, keep int) ([]byte, int) {
	if scale == 0 {
		return v, 0
	}
	for scale > keep && v[len(v)-1] == '0' {
		v, scale = v[:len(v)-1], scale-1
	}
	if scale == 0 {
		v = v[:len(v)-1]
		if string(v) == "-0" {
			v = v[1:]
		}
	}
	return v, scale
}

// Significant counts a plain number's digits from the first to the last that is not zero.
func Significant(v []byte) int {
	v = bytes.Trim(v, "-0.")
	return len(v) - bytes.Count(v, []byte{'.'})
}

// IsOddNumber reports whether v is NaN or an infinity.
func IsOddNumber(v []byte) bool {
	return string(v) == "NaN" || string(v) == "Infinity" || string(v) == "-Infinity"
}

// IsExponentForm reports whether v is a plain number followed by an exponent.
func IsExponentForm(v []byte) bool {
	at := bytes.IndexAny(v, "eE")
	if at < 0 {
		return false
	}
	_, _, ok := Plain(v[:at])
	return ok
}

// maxExponent covers every float, and keeps 1e999999999 from being written out.
const maxExponent = 400

// ReadNumber is the udx.Reader of numbers that were declared to be such. It also
// takes a plus sign, leading zeros, a bare point, an exponent and outer spaces.
func ReadNumber(dst, v []byte) ([]byte, bool) {
	if _, _, ok := Plain(v); ok || IsOddNumber(v) {
		return append(dst, v...), true
	}
	v = bytes.TrimSpace(v)
	negative := len(v) > 0 && v[0] == '-'
	if negative || len(v) > 0 && v[0] == '+' {
		v = v[1:]
	}
	exponent := 0
	if at := bytes.IndexAny(v, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.Atoi(string(v[at+1:])); err != nil || exponent < -maxExponent || exponent > maxExponent {
			return dst, false
		}
		v = v[:at]
	}
	whole, fraction, _ := bytes.Cut(v, []byte{'.'})
	var space [64]byte
	digits := append(append(space[:0], whole...), fraction...)
	if !allDigits(digits) {
		return dst, false
	}
	point := len(whole) + exponent
	for len(digits) < point {
		digits = append(digits, '0')
	}
	whole, fraction = bytes.TrimLeft(digits[:max(point, 0)], "0"), digits[max(point, 0):]
	if negative && len(whole)+len(fraction) > 0 {
		dst = append(dst, '-')
	}
	dst = append(dst, whole...)
	if len(whole) == 0 {
		dst = append(dst, '0')
	}
	if len(fraction) > 0 {
		dst = append(dst, '.')
		for range -point {
			dst = append(dst, '0')
		}
	}
	return append(dst, fraction...), true
}

func leadingDigits(v []byte) (n int) {
	for n < len(v) && v[n]-'0' <= 9 {
		n++
	}
	return n
}

func allDigits(v []byte) bool { return len(v) > 0 && leadingDigits(v) == len(v) }

// ReadBoolean is the udx.Reader of true and false, in any case.
func ReadBoolean(dst, v []byte) ([]byte, bool) {
	for _, word := range [...]string{"true", "false"} {
		if len(v) == len(word) && bytes.EqualFold(v, []byte(word)) {
			return append(dst, word...), true
		}
	}
	return dst, false
}
