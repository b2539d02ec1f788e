package mysql

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/value"
)

// The codes of the types that are not sent as strings.
const (
	typeTiny, typeShort, typeLong, typeFloat, typeDouble       = 1, 2, 3, 4, 5
	typeTimestamp, typeLongLong, typeInt24, typeDate, typeTime = 7, 8, 9, 10, 11
	typeDateTime, typeYear                                     = 12, 13
)

// fixedSizes has the size of each type that has one.
var fixedSizes = [256]uint8{typeTiny: 1, typeShort: 2, typeYear: 2, typeLong: 4, typeInt24: 4, typeFloat: 4, typeLongLong: 8, typeDouble: 8}

// field is a result's column.
type field struct {
	code     byte
	unsigned bool
	// digits are those of a second.
	digits int
}

// decodeRow fills row with the text of a binary row's values, which lie in the
// packet or in scratch.
func decodeRow(row [][]byte, scratch []byte, fields []field, packet []byte) (ok bool) {
	const reserved = 2 // bits that start the map of NULLs
	end := 1 + (len(fields)+reserved+7)/8
	if len(packet) < end {
		return false
	}
	nulls, rest := packet[1:end], packet[end:]
	for i := range fields {
		if bit := uint(i + reserved); nulls[bit/8]>>(bit%8)&1 != 0 {
			row[i] = nil
			continue
		}
		f, start := &fields[i], len(scratch)
		if size := int(fixedSizes[f.code]); size > 0 {
			if len(rest) < size {
				return false
			}
			scratch, rest = f.appendNumber(scratch, rest[:size]), rest[size:]
			row[i] = scratch[start:]
			continue
		}
		if row[i], rest, ok = cutString(rest); !ok {
			return false
		}
		switch f.code {
		case typeDate, typeDateTime, typeTimestamp, typeTime:
			scratch = f.appendMoment(scratch, row[i])
			row[i] = scratch[start:]
		}
	}
	return len(rest) == 0
}

func littleEndian(v []byte) uint64 {
	switch len(v) {
	case 8:
		return binary.LittleEndian.Uint64(v)
	case 4:
		return uint64(binary.LittleEndian.Uint32(v))
	}
	var n uint64
	for i, b := range v {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func (f *field) appendNumber(dst, v []byte) []byte {
	n, unused := littleEndian(v), 64-8*len(v)
	switch {
	case f.code == typeFloat:
		return value.AppendFloat(dst, float64(math.Float32frombits(uint32(n))), 32)
	case f.code == typeDouble:
		return value.AppendFloat(dst, math.Float64frombits(n), 64)
	case f.unsigned:
		return strconv.AppendUint(dst, n, 10)
	}
	return strconv.AppendInt(dst, int64(n<<unused)>>unused, 10)
}

func appendPair(dst []byte, n byte) []byte { return append(dst, '0'+n/10, '0'+n%10) }

// appendMoment spells a date or a time, whether or not it is a real one.
func (f *field) appendMoment(dst, v []byte) []byte {
	var parts [12]byte // the server leaves out the last ones if they are zero
	copy(parts[:], v)
	clock := parts[4:]
	if f.code == typeTime {
		if parts[0] != 0 {
			dst = append(dst, '-')
		}
		clock = parts[5:]
		hours := littleEndian(parts[1:5])*24 + uint64(clock[0])
		if hours >= 100 {
			dst = strconv.AppendUint(dst, hours/100, 10)
		}
		clock[0] = byte(hours % 100)
	} else {
		year := binary.LittleEndian.Uint16(parts[:])
		dst = appendPair(appendPair(dst, byte(year/100)), byte(year%100))
		dst = appendPair(append(appendPair(append(dst, '-'), parts[2]), '-'), parts[3])
		if f.code == typeDate {
			return dst
		}
		dst = append(dst, ' ')
	}
	dst = appendPair(append(appendPair(append(appendPair(dst, clock[0]), ':'), clock[1]), ':'), clock[2])
	if f.digits == 0 {
		return dst
	}
	micros := binary.LittleEndian.Uint32(clock[3:])
	dst = appendPair(appendPair(appendPair(append(dst, '.'), byte(micros/1e4)), byte(micros/100%100)), byte(micros%100))
	return dst[:len(dst)-6+f.digits]
}

// cutNumber reads a length-encoded integer.
func cutNumber(v []byte) (n uint64, rest []byte, ok bool) {
	if len(v) == 0 {
		return 0, nil, false
	}
	if v[0] < 0xfb {
		return uint64(v[0]), v[1:], true
	}
	size := [...]int{0, 2, 3, 8, 0}[v[0]-0xfb]
	if size == 0 || len(v) <= size {
		return 0, nil, false
	}
	return littleEndian(v[1 : 1+size]), v[1+size:], true
}

// cutString reads a length-encoded string.
func cutString(v []byte) (text, rest []byte, ok bool) {
	n, v, ok := cutNumber(v)
	if !ok || n > uint64(len(v)) {
		return nil, nil, false
	}
	return v[:n], v[n:], true
}
