package bytescan

//go:noescape
func markNEON(set *Set, dst *uint64, data *byte, words int)

// markVector fills the words of dst for which data has 64 bytes, and returns
// how many it filled.
func (s *Set) markVector(dst Marks, data []byte) int {
	words := len(data) / 64
	if words > 0 {
		markNEON(s, &dst[0], &data[0], words)
	}
	return words
}
