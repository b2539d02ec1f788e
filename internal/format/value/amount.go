package value

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/rowchute/rowchute/udx"
)

// Mark is a decimal mark. The other mark may then set thousands apart.
type Mark uint8

// The marks.
const (
	Point Mark = iota
	Comma
)

// Marks lists them both.
var Marks = [...]Mark{Point, Comma}

// String is the mark's name in a declaration, as in decimal:comma.
func (m Mark) String() string { return [...]string{"point", "comma"}[m] }

const (
	blanks    = " \t\u00a0\u202f"
	minusSign = "\u2212"
)

// ReadNumber reads a number that can be nothing else, such as 1.234,50 or " 12". It
// leaves out what may be a code or an address: 007, +4930123 and 192.168.100.200.
func (m Mark) ReadNumber(dst, v []byte) ([]byte, bool) {
	v = trimBlanks(v)
	if m == Point && IsExponentForm(v) {
		return ReadNumber(dst, v)
	}
	digits := v
	if len(v) > 1 && (v[0] == '-' || v[0] == '+' && bytes.IndexByte(v, ".,"[m]) >= 0) {
		digits = v[1:]
	}
	n := leadingDigits(digits)
	if n == 0 || n > 1 && digits[0] == '0' || v[len(v)-1]-'0' > 9 || string(v) == "-0" || isAddress(v) {
		return dst, false
	}
	return m.readGrouped(dst, digits, v[0] == '-')
}

func isAddress(v []byte) bool {
	if len(v) > len("255.255.255.255") || bytes.Count(v, []byte{'.'}) != 3 {
		return false
	}
	for part := range bytes.SplitSeq(v, []byte{'.'}) {
		if !allDigits(part) || len(part) == 3 && string(part) > "255" {
			return false
		}
	}
	return true
}

func trimBlanks(v []byte) []byte {
	if len(v) > 0 && v[0]-'!' <= '~'-'!' && v[len(v)-1]-'!' <= '~'-'!' {
		return v
	}
	return bytes.Trim(v, blanks)
}

// readGrouped reads a number with no sign, whose thousands may be set apart. Groups
// must have three digits, so that a number with the other mark is refused.
func (m Mark) readGrouped(dst, v []byte, negative bool) ([]byte, bool) {
	point, separator := ".,"[m], ",."[m]
	var space [64]byte
	plain := space[:0]
	if negative {
		plain = append(plain, '-')
	}
	n := leadingDigits(v)
	mayGroup := n >= 1 && n <= 3 && v[0] != '0'
	plain, v = append(plain, v[:n]...), v[n:]
	for len(v) > 0 && v[0] != point {
		r, size := utf8.DecodeRune(v)
		v = v[size:]
		if !mayGroup || leadingDigits(v) != 3 || r != rune(separator) && !strings.ContainsRune("' ’\u00a0\u202f", r) {
			return dst, false
		}
		plain, v = append(plain, v[:3]...), v[3:]
	}
	if len(v) > 0 {
		if leadingDigits(v[1:]) < len(v)-1 {
			return dst, false
		}
		plain = append(append(plain, '.'), v[1:]...)
	}
	return ReadNumber(dst, plain)
}

// ReadAmount reads a number that was declared to be one, as statements print it:
// -$1,234.50, (6.97), 5.00- or 9.50 EUR.
func (m Mark) ReadAmount(dst, v []byte) ([]byte, bool) {
	if a, ok := splitAmount(v); ok {
		return m.readGrouped(dst, a.digits, a.negative)
	}
	return dst, false
}

// readUngrouped is for a declared number with no mark named, which is then a point.
// It takes no groups, as 1,234 could well have a decimal comma.
func readUngrouped(dst, v []byte) ([]byte, bool) {
	if out, ok := ReadNumber(dst, v); ok {
		return out, true
	}
	if bytes.IndexByte(v, ',') >= 0 {
		return dst, false
	}
	return Point.ReadAmount(dst, v)
}

// ReadOdd reads NaN and the infinities.
func ReadOdd(dst, v []byte) ([]byte, bool) {
	if IsOddNumber(v) {
		return append(dst, v...), true
	}
	return dst, false
}

// FirstOf returns a reader that tries each of several.
func FirstOf(readers ...udx.Reader) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		for _, read := range readers {
			if out, ok := read(dst, v); ok {
				return out, true
			}
		}
		return dst, false
	}
}

// Agreeing returns a reader of the values that two readers both read as the same.
func Agreeing(a, b udx.Reader) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		var space [64]byte
		other, ok := b(space[:0], v)
		if out, alsoOK := a(dst, v); ok && alsoOK && bytes.Equal(out[len(dst):], other) {
			return out, true
		}
		return dst, false
	}
}

// Currency returns the currency sign or code of an amount, if it has one.
func Currency(v []byte) []byte {
	a, _ := splitAmount(v)
	return a.currency
}

type amount struct {
	digits, currency []byte
	negative         bool
}

// splitAmount takes one sign and one currency off a number, from either side.
func splitAmount(v []byte) (a amount, ok bool) {
	if len(v) > 0 && v[0]-'0' <= 9 && v[len(v)-1]-'0' <= 9 {
		return amount{digits: v}, true
	}
	first := bytes.IndexAny(v, "0123456789.,")
	if first < 0 {
		return amount{}, false
	}
	end := bytes.LastIndexAny(v, "0123456789.,") + 1
	a.digits = v[first:end]
	var signs [2]string
	for side, text := range [...][]byte{v[:first], v[end:]} {
		for _, sign := range [...]string{"-", minusSign, "+", "(", ")"} {
			if before, after, found := bytes.Cut(text, []byte(sign)); found {
				before, after = trimBlanks(before), trimBlanks(after)
				if len(before) > 0 && len(after) > 0 {
					return amount{}, false
				}
				signs[side], text = sign, before
				if len(after) > 0 {
					text = after
				}
				break
			}
		}
		text = trimBlanks(text)
		if len(text) > 0 {
			if a.currency != nil || !isCurrency(text) {
				return amount{}, false
			}
			a.currency = text
		}
	}
	switch signs {
	case [2]string{}, [2]string{"+", ""}, [2]string{"", "+"}:
	case [2]string{"-", ""}, [2]string{"", "-"}, [2]string{minusSign, ""}, [2]string{"", minusSign},
		[2]string{"(", ")"}:
		a.negative = true
	default:
		return amount{}, false
	}
	return a, true
}

// isCurrency knows signs such as € and US$, and the codes of ISO 4217.
func isCurrency(text []byte) bool {
	capitals := len(text) - len(bytes.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	if capitals == len(text) {
		_, err := currency.ParseISO(string(text))
		return err == nil
	}
	sign, size := utf8.DecodeRune(text[capitals:])
	return capitals <= 2 && capitals+size == len(text) && unicode.Is(unicode.Sc, sign)
}
