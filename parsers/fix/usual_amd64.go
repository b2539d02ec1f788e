package fix

import (
	"golang.org/x/sys/cpu"

	"github.com/rowchute/rowchute/udx"
)

// These give the assembly the layout of a cell.
type cell udx.Cell //nolint:unused // in assembly

const nullFlag = uint32(udx.Null) << 16 //nolint:unused // in assembly

//go:noescape
func placePlainBMI(w *walk, slots []slot)

//go:noescape
func placeMembersBMI(w *walk, slots []slot)

// fast reports whether the assembly may run. Marks ascend, so none is too near the
// end of the data if the last is not.
func (w *walk) fast() bool { return cpu.X86.HasBMI1 && int(w.marks[len(w.marks)-1])+8 <= cap(w.data) }

func (w *walk) placePlain(slots []slot) {
	if w.fast() {
		placePlainBMI(w, slots)
	} else {
		w.placePlainPortable(slots)
	}
}

func (w *walk) placeMembers(slots []slot) {
	if w.fast() {
		placeMembersBMI(w, slots)
	} else {
		w.placeMembersPortable(slots)
	}
}
