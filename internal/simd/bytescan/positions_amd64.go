package bytescan

import "golang.org/x/sys/cpu"

//go:noescape
func listBMI(dst *uint32, words *uint64, count int, base uint32) int

func list(dst []uint32, words Marks, base uint32) int {
	if !cpu.X86.HasBMI1 || !cpu.X86.HasPOPCNT {
		return listPortable(dst, words, base)
	}
	return listBMI(&dst[0], &words[0], len(words), base)
}

//go:noescape
func sumAVX2(data []byte) byte

func sumVector(data []byte) (byte, bool) {
	if len(data) < 32 || !cpu.X86.HasAVX2 {
		return 0, false
	}
	return sumAVX2(data), true
}
