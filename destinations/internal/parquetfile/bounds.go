package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"
)

const (
	// A chunk has no range if its least or greatest text is longer than maxExactBytes.
	maxExactBytes = 256
	// A page's range is widened until its texts have at most maxIndexBytes.
	maxIndexBytes = 64
)

// bounds are the least and the greatest of some values, each without any length
// before it. Text is cut after maxExactBytes+1, which keeps its order.
type bounds struct {
	physical  format.Type
	low, high []byte
	known     bool
}

// hasOrder is false for floats. A range must leave NaN out, so a reader would
// skip a page for a filter that its NaNs pass.
func hasOrder(physical format.Type) bool {
	return physical != format.Float && physical != format.Double
}

func (b *bounds) compare(x, y []byte) int {
	switch b.physical {
	case format.Int32, format.Int64:
		return cmp.Compare(integerAt(x, len(x)), integerAt(y, len(y)))
	case format.FixedLenByteArray:
		return cmp.Or(cmp.Compare(int8(x[0]), int8(y[0])), bytes.Compare(x, y))
	}
	return bytes.Compare(x, y)
}

func (b *bounds) include(value []byte) {
	value = value[:min(len(value), maxExactBytes+1)]
	if !b.known || b.compare(value, b.low) < 0 {
		b.low = append([]byte{}, value...)
	}
	if !b.known || b.compare(value, b.high) > 0 {
		b.high = append([]byte{}, value...)
	}
	b.known = true
}

// boundsOf measures plain values.
func boundsOf(plain []byte, physical format.Type) bounds {
	b := bounds{physical: physical}
	if len(plain) == 0 || !hasOrder(physical) {
		return b
	}
	var low, high []byte
	switch size := valueBytes(physical); physical {
	case format.Int32, format.Int64:
		low, high = integerBounds(plain, size)
	case format.ByteArray:
		low, high = textBounds(plain)
	default:
		low, high = plain[:size], plain[:size]
		for value := range slices.Chunk(plain, size) {
			if b.compare(value, low) < 0 {
				low = value
			} else if b.compare(value, high) > 0 {
				high = value
			}
		}
	}
	b.include(low)
	b.include(high)
	return b
}

func integerBounds(plain []byte, size int) (low, high []byte) {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for ; len(plain) > 0; plain = plain[size:] {
		n := integerAt(plain, size)
		least, greatest = min(least, n), max(greatest, n)
	}
	spell := func(n int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n))[:size] }
	return spell(least), spell(greatest)
}

func textBounds(plain []byte) (low, high []byte) {
	low, plain = cutText(plain)
	high = low
	lowStart, highStart := startOf(low), startOf(high)
	for len(plain) > 0 {
		var text []byte
		text, plain = cutText(plain)
		// Most texts differ from both bounds in their first bytes, or are no more than those.
		start := startOf(text)
		if start <= lowStart && bytes.Compare(text, low) < 0 {
			low, lowStart = text, start
		} else if start >= highStart && bytes.Compare(text, high) > 0 {
			high, highStart = text, start
		}
	}
	return low, high
}

// startOf returns a text's first eight bytes as a number that sorts as they do.
func startOf(text []byte) uint64 {
	if cap(text) < 8 {
		text = append(make([]byte, 0, 8), text...)
	}
	return binary.BigEndian.Uint64(text[:8]) &^ (math.MaxUint64 >> (8 * min(len(text), 8)))
}

// exact reports whether the bounds are values, and none was cut.
func (b *bounds) exact() bool { return b.known && max(len(b.low), len(b.high)) <= maxExactBytes }

// shortened returns a range that holds this one, with no text over maxIndexBytes.
// It fails for a greatest text that starts with all the highest characters.
func (b *bounds) shortened(isUTF8 bool) (low, high []byte, ok bool) {
	low, high = shorten(b.low, isUTF8), shorten(b.high, isUTF8)
	if len(high) == len(b.high) {
		return low, high, true
	}
	for len(high) > 0 {
		last, size := rune(high[len(high)-1]), 1
		if isUTF8 {
			last, size = utf8.DecodeLastRune(high)
		}
		high = slices.Clip(high[:len(high)-size])
		switch {
		case !isUTF8 && last < math.MaxUint8:
			return low, append(high, byte(last+1)), true
		case isUTF8 && last != utf8.RuneError && utf8.ValidRune(last+1):
			return low, utf8.AppendRune(high, last+1), true
		}
	}
	return nil, nil, false
}

func shorten(text []byte, isUTF8 bool) []byte {
	if len(text) <= maxIndexBytes {
		return text
	}
	end := maxIndexBytes
	for isUTF8 && end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
