package flatten

import "github.com/rowchute/rowchute/udx"

// These give the assembly the layout of a cell.
type cell udx.Cell //nolint:unused // in assembly

const nullFlag = uint32(udx.Null) << 16 //nolint:unused // in assembly

//go:noescape
func placePlain(j *joiner, cells []udx.Cell) (used int)

//go:noescape
func placeListed(j *joiner, data []byte, cells []udx.Cell) (used int, slots uint32)
