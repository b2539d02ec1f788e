package infer

import (
	"encoding/binary"

	"github.com/rowchute/rowchute/internal/value"
	"github.com/rowchute/rowchute/udx"
)

// minute is the pattern of the last time that was parsed. In a log the next one
// mostly differs in its seconds alone, and then it can teach nothing.
type minute struct {
	size  int
	class class
	// Each byte of a value's words must lie between those of low and high.
	low, high [minuteBytes]byte
}

const minuteBytes = 32

// note takes v, which was parsed as m, for the pattern. The first scale digits of
// its fraction are free; any others are zeros, and stay so.
func (p *minute) note(v []byte, m *value.Moment, found class, scale int) {
	p.size = 0
	seconds := len("15:04:")
	if m.Kind >= udx.Timestamp {
		seconds += len("2006-01-02 ")
	}
	// Near the first and last years, the seconds can decide whether a time is ordinary.
	if m.Kind == udx.Date || len(v) > minuteBytes || m.Year <= 1 || m.Year >= 9999 || v[seconds-1] != ':' {
		return
	}
	copy(p.low[:], v)
	p.high = p.low
	p.low[seconds], p.high[seconds], p.low[seconds+1], p.high[seconds+1] = '0', '5', '0', '9'
	if point := seconds + 2; point < len(v) && v[point] == '.' {
		for i := point + 1; i < len(v) && i <= point+scale && v[i]-'0' <= 9; i++ {
			p.low[i], p.high[i] = '0', '9'
		}
	}
	p.size, p.class = len(v), found
}

func (p *minute) holds(v []byte) bool {
	if len(v) != p.size || len(v) < 8 {
		return false
	}
	for i := 0; i < len(v)-8; i += 8 {
		if !p.within(v, i) {
			return false
		}
	}
	return p.within(v, len(v)-8)
}

// within checks eight bytes. The bounds are ASCII, so no subtraction borrows.
func (p *minute) within(v []byte, i int) bool {
	const tops = 0x8080808080808080
	x, low, high := binary.LittleEndian.Uint64(v[i:]), binary.LittleEndian.Uint64(p.low[i:]), binary.LittleEndian.Uint64(p.high[i:])
	return ^x&((x|tops)-low)&((high|tops)-x)&tops == tops
}
