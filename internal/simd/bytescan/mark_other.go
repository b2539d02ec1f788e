//go:build !amd64 && !arm64

package bytescan

func (s *Set) markVector(Marks, []byte) int { return 0 }
