//go:build !amd64

package spool

var packShort, unpackCells = packShortPortable, unpackCellsPortable
