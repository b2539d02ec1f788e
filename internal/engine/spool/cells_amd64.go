package spool

import (
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// These are for the assembly.
type cell udx.Cell //nolint:unused // in assembly

const blockSize = block.Size //nolint:unused // in assembly

//go:noescape
func packShort(words []uint32, values []byte, cells []udx.Cell, data []byte) (used, size int)

// unpackCells takes a field that is past the route for one that has none.
//
//go:noescape
func unpackCells(cells []udx.Cell, words, sizes []uint32, route []udx.FieldID) (long int, dropped bool)
