package hbaserest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Encoding is how a value is kept in a cell, which has no type of its own. The
// names are those of the Java types that HBase's Bytes class converts. The zero
// Encoding is text that nobody declared.
type Encoding string

const encodingNames = "text, binary, boolean, byte, short, int, long, float, double, bigdecimal"

// maxDecimalDigits keeps a cell that is no decimal from becoming a huge number.
const maxDecimalDigits = 1000

// Type is that of the encoding's values. It is Unknown for an unknown name.
func (e Encoding) Type() udx.Type {
	switch e {
	case "text":
		return udx.Type{Kind: udx.Text}
	case "binary":
		return udx.Type{Kind: udx.Binary}
	case "boolean":
		return udx.Type{Kind: udx.Boolean}
	case "byte", "short", "int", "long":
		return udx.Type{Kind: udx.Integer, Bits: 8 * e.width()}
	case "float", "double":
		return udx.Type{Kind: udx.Float, Bits: 8 * e.width()}
	case "bigdecimal":
		return udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}
	}
	return udx.Type{}
}

// width is zero if it varies.
func (e Encoding) width() int {
	switch e {
	case "boolean", "byte":
		return 1
	case "short":
		return 2
	case "int", "float":
		return 4
	case "long", "double":
		return 8
	}
	return 0
}

// JavaEncoding is the encoding that a Java program would give a type.
func JavaEncoding(t udx.Type) Encoding {
	if t.Bits == 0 {
		t.Bits = 64
	}
	for name := range strings.SplitSeq(encodingNames, ", ") {
		if of := Encoding(name).Type(); of.Kind == t.Kind && (of.Bits == 0 || of.Bits == t.Bits) {
			return Encoding(name)
		}
	}
	return "text"
}

// Encode returns the bytes of a value, which is given in its kind's spelling.
func (e Encoding) Encode(v []byte) ([]byte, error) {
	var bits uint64
	var ok bool
	switch t := e.Type(); t.Kind {
	case udx.Boolean:
		if ok = string(v) == "false" || string(v) == "true"; string(v) == "true" {
			bits = 0xFF
		}
	case udx.Integer:
		n, err := strconv.ParseInt(string(v), 10, t.Bits)
		bits, ok = uint64(n), err == nil
	case udx.Float:
		f, err := strconv.ParseFloat(string(v), t.Bits)
		if bits, ok = math.Float64bits(f), err == nil; t.Bits == 32 {
			bits = uint64(math.Float32bits(float32(f)))
		}
		// The float must read back as the same number.
		given, _ := new(big.Float).SetPrec(512).SetString(string(v))
		kept, _ := new(big.Float).SetPrec(512).SetString(strconv.FormatFloat(f, 'g', -1, t.Bits))
		ok = ok && (value.IsOddNumber(v) || given != nil && kept != nil && given.Cmp(kept) == 0)
	case udx.Decimal:
		if cell := encodeDecimal(v); cell != nil {
			return cell, nil
		}
		ok = false
	default:
		return append([]byte{}, v...), nil
	}
	if !ok {
		return nil, fmt.Errorf("%.60q does not fit the encoding %s", v, e)
	}
	return binary.BigEndian.AppendUint64(nil, bits)[8-e.width():], nil
}

// encodeDecimal returns the scale, then the shortest two's complement of the digits.
func encodeDecimal(v []byte) []byte {
	whole, scale, ok := value.Plain(v)
	if !ok || whole+scale > maxDecimalDigits {
		return nil
	}
	n, _ := new(big.Int).SetString(strings.Replace(string(v), ".", "", 1), 10)
	negative := n.Sign() < 0
	if negative {
		n.Not(n)
	}
	digits := n.FillBytes(make([]byte, n.BitLen()/8+1))
	for i := 0; negative && i < len(digits); i++ {
		digits[i] = ^digits[i]
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(scale)), digits...)
}

// Decode appends a cell's value in its kind's spelling.
func (e Encoding) Decode(dst, cell []byte) ([]byte, error) {
	width, bits := e.width(), uint64(0)
	if width > 0 && len(cell) != width {
		return dst, fmt.Errorf("it has %d bytes, and a %s has %d", len(cell), e, width)
	}
	for _, b := range cell[:width] {
		bits = bits<<8 | uint64(b)
	}
	switch t := e.Type(); t.Kind {
	case udx.Boolean:
		if bits > 1 && bits != 0xFF {
			return dst, fmt.Errorf("the byte %q is no boolean", cell)
		}
		return strconv.AppendBool(dst, bits != 0), nil
	case udx.Integer:
		return strconv.AppendInt(dst, int64(bits)<<(64-t.Bits)>>(64-t.Bits), 10), nil
	case udx.Float:
		f := math.Float64frombits(bits)
		if t.Bits == 32 {
			f = float64(math.Float32frombits(uint32(bits)))
		}
		return value.AppendFloat(dst, f, t.Bits), nil
	case udx.Decimal:
		return decodeDecimal(dst, cell)
	case udx.Text, udx.Unknown:
		// Small numbers in Java's encodings are valid UTF-8, but are full of zero bytes.
		if !utf8.Valid(cell) || e == "" && bytes.IndexByte(cell, 0) >= 0 {
			return dst, fmt.Errorf("%.24q is not text", cell)
		}
	}
	return append(dst, cell...), nil
}

func decodeDecimal(dst, cell []byte) ([]byte, error) {
	if len(cell) < 5 || len(cell) > maxDecimalDigits/2 {
		return dst, errors.New("it is no bigdecimal")
	}
	scale, digits := int64(int32(binary.BigEndian.Uint32(cell))), cell[4:]
	if max(scale, -scale) > maxDecimalDigits {
		return dst, errors.New("it is no bigdecimal")
	}
	n := new(big.Int).SetBytes(digits)
	if digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(max(scale, -scale)), nil)
	if scale <= 0 {
		return n.Mul(n, power).Append(dst, 10), nil
	}
	return append(dst, new(big.Rat).SetFrac(n, power).FloatString(int(scale))...), nil
}
