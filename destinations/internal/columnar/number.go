package columnar

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"strconv"
)

// Int128 is an integer in two's complement.
type Int128 struct {
	High int64
	Low  uint64
}

// Less reports whether n is below other.
func (n Int128) Less(other Int128) bool {
	return n.High < other.High || n.High == other.High && n.Low < other.Low
}

// Text spells n as a decimal with scale digits after the point.
func (n Int128) Text(scale int) string {
	whole := big.NewInt(n.High)
	whole.Lsh(whole, 64).Add(whole, new(big.Int).SetUint64(n.Low))
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(whole, unit).FloatString(scale)
}

func (n Int128) withDigit(digit byte) Int128 {
	high, low := bits.Mul64(n.Low, 10)
	low, carry := bits.Add64(low, uint64(digit), 0)
	return Int128{High: n.High*10 + int64(high+carry), Low: low}
}

// shortDigits is how many digits always fit in 64 bits.
const shortDigits = 18

var powersOfTen = func() (powers [shortDigits + 1]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// addDigits extends n by the digits that text starts with, and counts them.
func addDigits(n int64, text []byte) (_ int64, count int) {
	if cap(text) >= 8 {
		// Eight at once, with no branch on their number. What lies past the text's end is shifted out.
		const eachByte = 0x0101010101010101
		digits := binary.LittleEndian.Uint64(text[:8]) ^ '0'*eachByte
		others := (digits | (digits + (0x80-10)*eachByte)) & (0x80 * eachByte)
		count = min(bits.TrailingZeros64(others)/8, len(text))
		digits <<= uint(64 - 8*count)
		pairs := (10*digits + digits>>8) & 0x00FF00FF00FF00FF
		fours := (100*pairs + pairs>>16) & 0x0000FFFF0000FFFF
		n = n*powersOfTen[count] + int64(uint32(10000*fours+fours>>32))
		if count < 8 {
			return n, count
		}
	}
	for count < len(text) && text[count]-'0' <= 9 {
		n = 10*n + int64(text[count]-'0')
		count++
	}
	return n, count
}

// cutSign returns 1 or -1, and what follows any minus sign. It does not branch,
// since signs are often as good as random.
func cutSign(text []byte) (sign int64, rest []byte) {
	length := 0
	if len(text) > 0 && text[0] == '-' {
		length = 1
	}
	return int64(1 - 2*length), text[length:]
}

func parseInteger(text []byte, width int) (int64, bool) {
	sign, digits := cutSign(text)
	n, count := addDigits(0, digits)
	n *= sign
	if count != len(digits) || count == 0 || count > shortDigits {
		var err error
		if n, err = strconv.ParseInt(string(text), 10, 64); err != nil {
			return 0, false
		}
	}
	spare := (64 - width) % 64
	return n, n<<spare>>spare == n
}

// parseShortDecimal is parseDecimal for the usual values, which fit in 64 bits and
// have no zeros to spare. It fails for all others.
func parseShortDecimal(text []byte, precision, scale int) (_ Int128, ok bool) {
	sign, text := cutSign(text)
	n, whole := addDigits(0, text)
	fraction := 0
	if whole < len(text) {
		n, fraction = addDigits(n, text[whole+1:])
		if text[whole] != '.' || whole+1+fraction != len(text) {
			return Int128{}, false
		}
	}
	if whole == 0 || fraction > scale || whole+scale > min(precision, shortDigits) {
		return Int128{}, false
	}
	n *= sign * powersOfTen[scale-fraction]
	return Int128{High: n >> 63, Low: uint64(n)}, true
}

// parseDecimal returns a plain decimal times ten to the scale, unless that has
// a fraction or more than precision digits.
func parseDecimal(text []byte, precision, scale int) (n Int128, ok bool) {
	if short, ok := parseShortDecimal(text, precision, scale); ok {
		return short, true
	}
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	room, point := precision-scale, false
	for _, c := range text {
		digit := c - '0'
		switch {
		case c == '.' && !point:
			room, point = scale, true
			continue
		case digit > 9:
			return n, false
		case digit == 0 && (room == 0 && point || n == Int128{} && !point):
		case room == 0:
			return n, false
		default:
			n = n.withDigit(digit)
			room--
		}
		ok = true
	}
	if !point {
		room = scale
	}
	for range room {
		n = n.withDigit(0)
	}
	if negative {
		low, borrow := bits.Sub64(0, n.Low, 0)
		n = Int128{High: -n.High - int64(borrow), Low: low}
	}
	return n, ok
}
