package infer

import (
	"bytes"
	"encoding/binary"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// pattern is a value that was classified, widened to those that differ from it
// only in digits that can teach nothing. Most values of a column match one of a few.
type pattern struct {
	// Each byte is at most its span above low.
	low, span block.Block
	// key has the field, the flags and the size.
	key uint32
	// If paired is set, each pair is in range too.
	paired bool
	pairs  [3]pair
}

// pair bounds a number of two digits, such as a month, read as a big-endian word.
type pair struct{ at, low, span uint16 }

// patterns has each in the place that its key and its digits hash to.
type patterns [1 << patternBits]pattern

const (
	patternBits              = 12
	patternMultiplier uint64 = 0x9e3779b97f4a7c15
	keySizeShift             = 24
)

func patternKey(c udx.Cell) uint32 {
	return uint32(c.Field) | uint32(c.Flags)<<16 | (c.End-c.Start)<<keySizeShift
}

// place hashes where the digits are. A zero in the first two bytes counts as none,
// since "0.5" and "1.5" need patterns of their own.
func (ps *patterns) place(key uint32, v []byte) *pattern {
	var digits uint64
	for i, c := range v {
		if c-'1' < 9 || c == '0' && i > 1 {
			digits |= 1 << i
		}
	}
	return &ps[(digits<<32|uint64(key))*patternMultiplier>>(64-patternBits)]
}

func (p *pattern) matches(key uint32, v []byte) bool {
	for i, c := range v {
		if c-p.low[i] > p.span[i] {
			return false
		}
	}
	if p.key != key {
		return false
	}
	for _, pair := range p.pairs {
		if p.paired && binary.BigEndian.Uint16(v[pair.at:])-pair.low > pair.span {
			return false
		}
	}
	return true
}

var anything = block.Block(bytes.Repeat([]byte{0xff}, block.Size))

// exactly makes the pattern match v alone.
func (p *pattern) exactly(key uint32, v []byte) {
	*p = pattern{key: key, span: anything}
	clear(p.span[:copy(p.low[:], v)])
}

func (p *pattern) free(at int, low, high byte) { p.low[at], p.span[at] = low, high-low }

// widenNumber frees the digits of a plain number, all but a leading zero.
func (p *pattern) widenNumber(v []byte) {
	low := byte('1')
	for i, c := range v {
		if c-low <= '9'-low {
			p.free(i, low, '9')
		}
		if c != '-' {
			low = '0'
		}
	}
}

// widenMoment frees the digits of v, which was read as the moment m, spelled as read.
// The first scale digits of the fraction are free; any others are zeros, and stay so.
func (p *pattern) widenMoment(v, read []byte, m *value.Moment, scale int) {
	const clockAt, clockSize = len("2006-01-02 "), len("15:04:05")
	dated, same := m.Kind == udx.Date || m.Kind >= udx.Timestamp, bytes.Equal(v, read)
	// Near the first and last years, any digit can decide whether a time is ordinary.
	if dated && (m.Year < 1000 || m.Year >= 9900 || read[4] != '-') {
		return
	}
	if dated && same {
		p.free(2, '0', '9')
		p.free(3, '0', '9')
		p.freePair(0, len("2006-"), "01", "12")
		p.freePair(1, len("2006-01-"), "01", "28") // later days depend on the month
	}
	at := 0
	if dated {
		at = clockAt
	}
	if len(read) < at+clockSize || read[at+len("15:04")] != ':' {
		return
	}
	if same {
		p.freePair(2, at, "00", "23")
	} else if at = bytes.Index(v, read[at:at+clockSize]); at < 0 {
		return
	}
	for _, tens := range [...]int{at + len("15:"), at + len("15:04:")} {
		p.free(tens, '0', '5')
		p.free(tens+1, '0', '9')
	}
	if point := at + clockSize; point < len(v) && v[point] == '.' {
		for i := point + 1; i < len(v) && i <= point+scale && v[i]-'0' <= 9; i++ {
			p.free(i, '0', '9')
		}
	}
}

func (p *pattern) freePair(i, at int, low, high string) {
	word := func(s string) uint16 { return uint16(s[0])<<8 | uint16(s[1]) }
	bounds := pair{uint16(at), word(low), word(high) - word(low)}
	p.pairs[i] = bounds
	if !p.paired {
		p.paired, p.pairs = true, [...]pair{bounds, bounds, bounds}
	}
	p.free(at, '0', '9')
	p.free(at+1, '0', '9')
}
