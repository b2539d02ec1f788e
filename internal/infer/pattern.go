package infer

import (
	"encoding/binary"

	"github.com/rowchute/rowchute/internal/value"
	"github.com/rowchute/rowchute/udx"
)

// pattern is the shape of the last time that was parsed. The next one mostly
// differs in its digits alone, and then it can teach nothing.
type pattern struct {
	size  int
	hour  int // where the clock starts
	class class
	// Each byte of a value's words must lie between those of low and high.
	low, high [patternBytes]byte
}

const patternBytes = 32

// note takes v, which was parsed as m, for the pattern. The first scale digits of
// its fraction are free; any others are zeros, and stay so.
func (p *pattern) note(v []byte, m *value.Moment, found class, scale int) {
	p.size = 0
	seconds := len("15:04:")
	if m.Kind >= udx.Timestamp {
		seconds += len("2006-01-02 ")
	}
	// Near the first and last years, any digit can decide whether a time is ordinary.
	if m.Kind == udx.Date || len(v) > patternBytes || m.Year < 1000 || m.Year >= 9900 || v[seconds-1] != ':' {
		return
	}
	copy(p.low[:], v)
	p.high = p.low
	free := func(at int, tens byte) { p.low[at], p.high[at], p.low[at+1], p.high[at+1] = '0', tens, '0', '9' }
	p.hour = seconds - len("15:04:")
	free(p.hour, '2')
	free(p.hour+3, '5')
	free(seconds, '5')
	if p.hour > 0 {
		free(len("20"), '9')
		free(len("2006-"), '1')
		free(len("2006-01-"), '2')
	}
	if point := seconds + 2; point < len(v) && v[point] == '.' {
		for i := point + 1; i < len(v) && i <= point+scale && v[i]-'0' <= 9; i++ {
			p.low[i], p.high[i] = '0', '9'
		}
	}
	p.size, p.class = len(v), found
}

func (p *pattern) holds(v []byte) bool {
	if len(v) != p.size || len(v) < 8 {
		return false
	}
	for i := 0; i < len(v)-8; i += 8 {
		if !p.within(v, i) {
			return false
		}
	}
	number := func(at int) byte { return (v[at]-'0')*10 + v[at+1] - '0' }
	// Days past the 28th depend on the month, and are left to the parser.
	return p.within(v, len(v)-8) && number(p.hour) < 24 &&
		(p.hour == 0 || number(len("2006-"))-1 < 12 && number(len("2006-01-"))-1 < 28)
}

// within checks eight bytes. The bounds are ASCII, so no subtraction borrows.
func (p *pattern) within(v []byte, i int) bool {
	const tops = 0x8080808080808080
	x, low, high := binary.LittleEndian.Uint64(v[i:]), binary.LittleEndian.Uint64(p.low[i:]), binary.LittleEndian.Uint64(p.high[i:])
	return ^x&((x|tops)-low)&((high|tops)-x)&tops == tops
}
