package parquetfile

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// groupValues is how many values are bit-packed together.
const groupValues = 8

// appendHybrid appends values of the given width in Parquet's mix of runs and
// bit-packed groups. No group is padded, so more values may be appended later.
func appendHybrid[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	for len(values) > 0 {
		packed := 0
		for len(values)-packed >= groupValues && !startsRun(values[packed:]) {
			packed += groupValues
		}
		if packed > 0 {
			dst = binary.AppendUvarint(dst, uint64(packed/groupValues<<1|1))
			dst, values = appendPacked(dst, values[:packed], width), values[packed:]
			continue
		}
		run := runLength(values)
		dst = binary.AppendUvarint(dst, uint64(run<<1))
		for shift := 0; shift < width; shift += 8 {
			dst = append(dst, byte(uint32(values[0])>>shift))
		}
		values = values[run:]
	}
	return dst
}

// startsRun reports whether a whole group is one value.
func startsRun[T uint8 | uint32](values []T) bool {
	v := (*[groupValues]T)(values)
	return (v[0]^v[1])|(v[0]^v[2])|(v[0]^v[3])|(v[0]^v[4])|(v[0]^v[5])|(v[0]^v[6])|(v[0]^v[7]) == 0
}

// runLength counts the values that equal the first. It compares their bytes with
// those one value further on, a word at a time, since sparse columns are all runs.
func runLength[T uint8 | uint32](values []T) int {
	size := int(unsafe.Sizeof(values[0]))
	next := bytesOf(values[1:])
	previous := bytesOf(values)[:len(next)]
	i := 0
	for ; i+8 <= len(next); i += 8 {
		differences := binary.LittleEndian.Uint64(previous[i:]) ^ binary.LittleEndian.Uint64(next[i:])
		if differences != 0 {
			return 1 + (i+bits.TrailingZeros64(differences)/8)/size
		}
	}
	for i < len(next) && previous[i] == next[i] {
		i++
	}
	return 1 + i/size
}

func bytesOf[T uint8 | uint32](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// appendPacked appends values at width bits each, the lowest bit first.
func appendPacked[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	var pending uint64
	count := 0
	for _, v := range values {
		pending |= uint64(v) << (count & 63)
		count += width
		if count >= 32 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(pending))
			pending, count = pending>>32, count-32
		}
	}
	for ; count > 0; count -= 8 {
		dst, pending = append(dst, byte(pending)), pending>>8
	}
	return dst
}
