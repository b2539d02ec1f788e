package infer

import (
	"golang.org/x/sys/cpu"

	"github.com/rowchute/rowchute/udx"
)

// skipUsual is skipPortable, for data with a block of spare capacity.
func skipUsual(cells []udx.Cell, data []byte, tallies []tally, known *patterns) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		return skipPortable(cells, data, tallies, known)
	}
	return skipAVX2(cells, data, tallies, known)
}

//go:noescape
func skipAVX2(cells []udx.Cell, data []byte, tallies []tally, known *patterns) int

// These give the assembly the layout of a cell.
type cell udx.Cell //nolint:unused // in assembly

const nullFlag = uint32(udx.Null) << 16 //nolint:unused // in assembly
