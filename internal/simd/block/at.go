package block

import (
	"unsafe"

	"github.com/rowchute/rowchute/udx"
)

// At returns the block at data[i:], and panics if data ends before the block. It
// makes one bounds check, where slicing and converting make three.
func At(data []byte, i uint32) *Block {
	_ = data[uint(i)+Size-1]
	return (*Block)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), i))
}

// Cursor writes cells one after another, in half the instructions that the
// compiler spends on an index.
type Cursor struct{ next *udx.Cell }

// After returns a cursor for at most n cells after those of the slice. It panics
// unless there is capacity for one more than that.
func After(cells []udx.Cell, n int) Cursor {
	return Cursor{&cells[len(cells) : len(cells)+n+1][0]}
}

// Put writes a cell, and returns the cursor past it.
func (c Cursor) Put(cell udx.Cell) Cursor {
	*c.next = cell
	return Cursor{(*udx.Cell)(unsafe.Add(unsafe.Pointer(c.next), unsafe.Sizeof(cell)))}
}

// Extend returns the slice that After was given, with the cells put since.
func (c Cursor) Extend(cells []udx.Cell) []udx.Cell {
	return cells[:(uintptr(unsafe.Pointer(c.next))-uintptr(unsafe.Pointer(unsafe.SliceData(cells))))/unsafe.Sizeof(*c.next)]
}
