package spool

import (
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// This file has the two inner loops, which some processors have in assembly.

// shortSize is the longest value that is quicker moved in blocks than by a call.
const shortSize = 256

func cellWord(c udx.Cell, size uint32) uint32 {
	return uint32(c.Field) | uint32(c.Flags)<<flagsShift | size<<sizeShift
}

// packShortPortable packs cells until one is long or values has little room left. It
// says how many, and the size of their values. data has a block of spare capacity.
func packShortPortable(words []uint32, values []byte, cells []udx.Cell, data []byte) (used, size int) {
	data = data[:cap(data)]
	for i, c := range cells {
		n := c.End - c.Start
		if n > shortSize || size > len(values)-shortSize-block.Size {
			return i, size
		}
		for k := uint32(0); k < n; k += block.Size {
			block.Move(block.At(values, uint32(size)+k), block.At(data, c.Start+k))
		}
		words[i], size = cellWord(c, n), size+int(n)
	}
	return len(cells), size
}

// unpackCellsPortable makes a cell of each word. It says how many of the sizes it took
// for long values, and whether any cell has no route.
func unpackCellsPortable(cells []udx.Cell, words, sizes []uint32, route []udx.FieldID) (long int, dropped bool) {
	at := uint32(0)
	for i, word := range words {
		field, size := route[uint16(word)], word>>sizeShift
		if size == longSize {
			size, long = sizes[long], long+1
		}
		cells[i] = udx.Cell{Field: field, Flags: udx.Flags(word % (1 << sizeShift) >> flagsShift), Start: at, End: at + size}
		at, dropped = at+size, dropped || field == 0
	}
	return long, dropped
}
