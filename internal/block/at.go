package block

import "unsafe"

// At returns the block at data[i:], and panics if data ends before the block. It
// makes one bounds check, where slicing and converting make three.
func At(data []byte, i uint32) *Block {
	_ = data[uint(i)+Size-1]
	return (*Block)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), i))
}
