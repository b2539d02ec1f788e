package columnar

import (
	"cmp"
	"math/big"
	"math/bits"
	"strconv"
	"unsafe"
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

func parseInteger(text []byte, width int) (int64, bool) {
	n, err := strconv.Atoi(unsafe.String(unsafe.SliceData(text), len(text))) // far quicker than ParseInt
	spare := 64 - cmp.Or(width, 64)
	return int64(n), err == nil && n<<spare>>spare == n
}

// parseDecimal returns a plain decimal times ten to the scale, unless that has
// a fraction or more than precision digits.
func parseDecimal(text []byte, precision, scale int) (n Int128, ok bool) {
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
