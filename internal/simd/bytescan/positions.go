package bytescan

import (
	"math/bits"
	"slices"
)

// Positions lists the marked positions in order, reusing the space of dst. Where
// marks are dense, a loop over the list is much quicker than Next.
func (m Marks) Positions(dst []uint32) []uint32 {
	const block = 256 // words, so that the room for them all is small
	dst = dst[:0]
	for w := 0; w < len(m); w += block {
		words := m[w:min(w+block, len(m))]
		dst = slices.Grow(dst, 64*len(words)+spare)
		dst = dst[:len(dst)+list(dst[len(dst):cap(dst)], words, uint32(w*64))]
	}
	return dst
}

// spare is how many entries list may write past the last position.
const spare = 16

func listPortable(dst []uint32, words Marks, base uint32) int {
	n := 0
	for _, word := range words {
		for ; word != 0; word &= word - 1 {
			dst[n] = base + uint32(bits.TrailingZeros64(word))
			n++
		}
		base += 64
	}
	return n
}
