package bytescan

import "golang.org/x/sys/cpu"

//go:noescape
func markAVX2(set *Set, dst *uint64, data *byte, words int)

//go:noescape
func markSparseAVX2(only *[16]byte, flip uint64, dst *uint64, data *byte, words int)

// markVector fills the words of dst for which data has 64 bytes, and returns
// how many it filled.
func (s *Set) markVector(dst Marks, data []byte) int {
	words := len(data) / 64
	if words == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	if s.sparse {
		markSparseAVX2(&s.only, s.flip, &dst[0], &data[0], words)
	} else {
		markAVX2(s, &dst[0], &data[0], words)
	}
	return words
}
