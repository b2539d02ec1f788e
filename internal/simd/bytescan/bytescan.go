// Package bytescan finds chosen bytes in a buffer with vector instructions.
//
// A scanner marks a whole buffer once, and then steps from mark to mark, which
// costs far less than a search for each short value.
package bytescan

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Set is a set of byte values.
type Set struct {
	// A byte is a member if the entries for its two nibbles share a bit.
	low, high [16]byte
	// A sparse set, or its complement if flip is all ones, is ASCII bytes that all
	// differ in the low nibble. One look-up in only then does.
	only   [16]byte
	flip   uint64
	sparse bool
}

// NewSet returns the set of the bytes for which member is true. It panics if
// the sixteen runs of sixteen bytes show more than eight non-empty patterns.
func NewSet(member func(byte) bool) *Set {
	if cpu.IsBigEndian {
		panic("bytescan: marks need a little-endian processor")
	}
	var s Set
	var patterns []uint16
	for high := range 16 {
		var pattern uint16
		for low := range 16 {
			if member(byte(high<<4 | low)) {
				pattern |= 1 << low
			}
		}
		if pattern == 0 {
			continue
		}
		class := slices.Index(patterns, pattern)
		if class < 0 {
			class, patterns = len(patterns), append(patterns, pattern)
		}
		if class >= 8 {
			panic("bytescan: the set is too varied")
		}
		s.high[high] = 1 << class
		for low := range 16 {
			s.low[low] |= byte(pattern>>low&1) << class
		}
	}
	s.sparse = s.fillOnly(true)
	if !s.sparse {
		s.sparse, s.flip = s.fillOnly(false), ^uint64(0)
	}
	return &s
}

// fillOnly lists the members or the others by low nibble, if they are sparse.
func (s *Set) fillOnly(members bool) bool {
	const none = 0x80
	s.only = [16]byte(bytes.Repeat([]byte{none}, 16))
	for c := range 256 {
		if s.Has(byte(c)) == members {
			if c >= none || s.only[c&15] != none {
				return false
			}
			s.only[c&15] = byte(c)
		}
	}
	return true
}

// Of returns the set of the given bytes.
func Of(members ...byte) *Set {
	return NewSet(func(c byte) bool { return slices.Contains(members, c) })
}

// Has reports whether c is in the set.
func (s *Set) Has(c byte) bool { return s.low[c&15]&s.high[c>>4] != 0 }

// Marks has a bit for each byte of a buffer: bit i%64 of word i/64. A spare word
// follows, so that the bits from any position on can be read with one load.
type Marks []uint64

// Mark marks the members in data, reusing the space of dst. The position just
// past the data is marked too, so that Next always finds something.
func (s *Set) Mark(dst Marks, data []byte) Marks {
	words := len(data)/64 + 1
	dst = slices.Grow(dst[:0], words+1)[:words+1]
	done := s.markVector(dst, data)
	s.markPortable(dst[done:], data[done*64:])
	dst[words-1] |= 1 << (len(data) % 64)
	return dst
}

func (s *Set) markPortable(dst Marks, data []byte) {
	clear(dst)
	for i, c := range data {
		if s.Has(c) {
			dst[i/64] |= 1 << (i % 64)
		}
	}
}

// reach is how many positions from covers, at least.
const reach = 56

// from returns the bits from position i on. Loading them from the nearest byte,
// and not word, spares short searches a branch that could not be predicted.
func (m Marks) from(i int) uint64 {
	_ = m[uint(i)/64+1]
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(m)), i>>3)) >> (i & 7)
}

// Next returns the first marked position at or after i, which is the data's
// length if no member is left. i must not exceed that length.
func (m Marks) Next(i int) int {
	for ; ; i += reach {
		if word := m.from(i); word != 0 {
			return i + bits.TrailingZeros64(word)
		}
	}
}

// Within returns the first marked position in [i, end), or else one at or after
// end. Unlike Next, it looks no further than it has to.
func (m Marks) Within(i, end int) int {
	for ; i < end; i += reach {
		if word := m.from(i); word != 0 {
			return i + bits.TrailingZeros64(word)
		}
	}
	return i
}

// Near reports whether any of the n positions from i on is marked. n is at most 56.
func (m Marks) Near(i, n int) bool { return m.from(i)&(1<<(n&63)-1) != 0 }

// Count returns how many positions in [i, end) are marked.
func (m Marks) Count(i, end int) int {
	last := uint(end) / 64
	n := bits.OnesCount64(m[last]&(1<<(uint(end)%64)-1)) - bits.OnesCount64(m[uint(i)/64]&(1<<(uint(i)%64)-1))
	for _, word := range m[uint(i)/64 : last] {
		n += bits.OnesCount64(word)
	}
	return n
}
