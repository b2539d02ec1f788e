package typed

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// This file has short cuts for the values that fill most tables. Each returns
// false for any other value, which then goes the long way.

// maxUsualScale keeps eight digits, scaled, within 64 bits.
const maxUsualScale = 10

var powersOfTen = [maxUsualScale + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}

// usualNumber returns v[:size] times 10^scale, if it has at most eight digits and
// point. No branch depends on its length or sign, which come at random.
func usualNumber(v *[9]byte, size uint32, scale int) (int64, bool) {
	const ones = 0x0101010101010101
	negative := (uint32(v[0]^'-') - 1) >> 31
	size -= negative
	if size-1 >= 8 {
		return 0, false
	}
	// The shift drops what follows the number, and gives it leading zeros.
	word := (binary.LittleEndian.Uint64(v[negative:]) ^ '0'*ones) << ((64 - 8*size) % 64)
	if others := (word | (word + (0x80-10)*ones)) & (0x80 * ones); others != 0 {
		point := uint(bits.TrailingZeros64(others)) &^ 7 % 64
		scale -= int(7 - point/8)
		if others&(others-1) != 0 || byte(word>>point) != '.'^'0' || scale < 0 {
			return 0, false
		}
		word = word>>point>>8<<point<<8 | word&(1<<point-1)<<8
	}
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	word = word * (10000<<32 + 1) >> 32
	return int64(word) * powersOfTen[scale] * (1 - 2*int64(negative)), true
}

// longerNumber is usualNumber for a plain number of over eight bytes, such as a
// coordinate or a long id. It reads two runs of up to eight digits: those before
// and after the point, or else the last eight digits and those before them.
func longerNumber(v *[short]byte, size uint32, scale int) (int64, bool) {
	const ones = 0x0101010101010101
	// The lowest byte that is zero here is the first point after the first byte.
	word := binary.LittleEndian.Uint64(v[1:]) ^ '.'*ones
	point := uint32(1 + bits.TrailingZeros64((word-ones)&^word&(0x80*ones))/8)
	firstEnd, lastStart, firstScale, lastScale := point, point+1, scale, scale-int(size-point-1)
	if point > 8 || point >= size {
		firstEnd, lastStart, firstScale, lastScale = size-8, size-8, scale+8, scale
	}
	if lastScale < 0 || firstScale > maxUsualScale || size > 17 || v[lastStart] == '-' {
		return 0, false
	}
	if firstEnd == lastStart && bytes.IndexByte(v[lastStart:size], '.') >= 0 {
		return 0, false
	}
	first, firstOK := usualNumber((*[9]byte)(v[:]), firstEnd, firstScale)
	last, lastOK := usualNumber((*[9]byte)(v[lastStart:]), size-lastStart, lastScale)
	if v[0] == '-' {
		last = -last
	}
	return first + last, firstOK && lastOK
}

// usualTimestamp reads v[:size], which is known to be a timestamp, if its year has
// four digits and any zone is UTC.
func usualTimestamp(v *[short]byte, size uint32) (int64, bool) {
	const clockEnd = uint32(len("2006-01-02 15:04:05"))
	if size < clockEnd || v[4] != '-' {
		return 0, false
	}
	if v[size-1] == 'Z' {
		size--
	} else if string(v[size-6:size]) == "+00:00" {
		size -= 6
	}
	var micros int64
	if size != clockEnd {
		var ok bool
		if size < clockEnd || v[clockEnd] != '.' {
			return 0, false
		}
		if micros, ok = usualNumber((*[9]byte)(v[clockEnd:]), size-clockEnd, 6); !ok {
			return 0, false
		}
	}
	two := func(at int) uint32 { return uint32(v[at])*10 + uint32(v[at+1]) - '0'*11 }
	// Years that start in March end with their leap day.
	months := (two(0)*100+two(2))*12 + two(5) - 3
	year := months / 12
	const daysTo2000 = 730426
	days := int64(year*365+year/4-year/100+year/400+(153*(months%12)+2)/5+two(8)) - daysTo2000
	return (days*secondsPerDay+int64(two(11)*3600+two(14)*60+two(17)))*second + micros, true
}
