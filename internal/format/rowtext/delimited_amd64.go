package rowtext

import (
	"golang.org/x/sys/cpu"

	"github.com/rowchute/rowchute/udx"
)

var hasVector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// writeRows does what spread and appendRow do, for one row after another, the
// first of which starts at cells[start]. It gives up on the row in which it passes
// out[limit], and returns how many rows it finished and their size.
//
//go:noescape
func writeRows(e *delimited, out *byte, limit int, data *byte, cells []udx.Cell, start int, rows []udx.Row) (done, size int)

// These give the assembly the layout of a batch.
type (
	row  udx.Row  //nolint:unused // in assembly
	cell udx.Cell //nolint:unused // in assembly
)
