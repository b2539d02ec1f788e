package parquetfile

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// lengthBytes is the size of the length before each text, and before a page's levels.
const lengthBytes = 4

// appendPlain appends a vector's values in the plain encoding. Booleans take a
// byte each, until their page ends.
func appendPlain(dst []byte, v *columnar.Vector, physical format.Type) []byte {
	little := binary.LittleEndian
	dst = slices.Grow(dst, len(v.Ints)*max(valueBytes(physical), lengthBytes)+len(v.Bytes))
	switch {
	case physical == format.ByteArray:
		text := v.Bytes
		for _, length := range v.Ints {
			dst, text = columnar.AppendText(little.AppendUint32(dst, uint32(length)), text[:length]), text[length:]
		}
	case physical == format.Boolean:
		for _, n := range v.Ints {
			dst = append(dst, byte(n))
		}
	case physical == format.Int32:
		for _, n := range v.Ints {
			dst = little.AppendUint32(dst, uint32(n))
		}
	case physical == format.Float:
		for i := range v.Ints {
			dst = little.AppendUint32(dst, math.Float32bits(float32(v.Float(i))))
		}
	case physical == format.FixedLenByteArray:
		for i, low := range v.Ints {
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(v.Extra[i])), uint64(low))
		}
	case v.Type.Kind == udx.Timestamp, v.Type.Kind == udx.TimestampTZ:
		for i, seconds := range v.Ints {
			dst = little.AppendUint64(dst, uint64(seconds*1e6+v.Extra[i]/1e3))
		}
	default:
		for _, n := range v.Ints {
			dst = little.AppendUint64(dst, uint64(n))
		}
	}
	return dst
}

// valueBytes is the size of each value that appendPlain writes, or zero for text.
func valueBytes(physical format.Type) int {
	switch physical {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.FixedLenByteArray:
		return wideDecimalBytes
	}
	return 0
}

// cutText splits the first text off plain values.
func cutText(plain []byte) (text, rest []byte) {
	end := lengthBytes + binary.LittleEndian.Uint32(plain)
	return plain[lengthBytes:end], plain[end:]
}

// integerAt reads the first of plain integers of 4 or 8 bytes.
func integerAt(plain []byte, size int) int64 {
	if size == 4 {
		return int64(int32(binary.LittleEndian.Uint32(plain)))
	}
	return int64(binary.LittleEndian.Uint64(plain))
}
