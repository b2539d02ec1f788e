//go:build !amd64

package bytescan

func list(dst []uint32, words Marks, base uint32) int { return listPortable(dst, words, base) }

func sumVector([]byte) (byte, bool) { return 0, false }
