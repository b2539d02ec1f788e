// Package block moves short values as blocks of a fixed size, spare bytes and
// all. That takes two instructions, where copy takes a call that also empties
// the registers of the loop around it.
package block

// Size is the longest value that fits a block.
const Size = 32

// Block is the room that a move needs, on both sides.
type Block = [Size]byte

// Move copies src to dst, which must not overlap.
func Move(dst, src *Block) {
	// The compiler inlines no larger move between places that it cannot tell apart.
	*(*[Size / 2]byte)(dst[:]) = [Size / 2]byte(src[:])
	*(*[Size / 2]byte)(dst[Size/2:]) = [Size / 2]byte(src[Size/2:])
}
