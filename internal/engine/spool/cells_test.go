package spool

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

func TestTheInnerLoopsDoWhatThePortableOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := new(udx.Batch)
		for range rapid.IntRange(0, 9).Draw(t, "cells") {
			size := rapid.OneOf(rapid.IntRange(0, 50), rapid.IntRange(shortSize-1, shortSize+1)).Draw(t, "size")
			b.Add(udx.FieldID(rapid.IntRange(1, 3).Draw(t, "field")), rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "value"))
			b.Cells[len(b.Cells)-1].Flags = udx.Flags(rapid.IntRange(0, 7).Draw(t, "flags"))
		}
		n, room, data := len(b.Cells), rapid.IntRange(0, 1000).Draw(t, "room"), slices.Grow(b.Data, block.Size)
		words, wantWords, values, wantValues := make([]uint32, n), make([]uint32, n), make([]byte, room), make([]byte, room)
		used, size := packShort(words, values, b.Cells, data)
		wantUsed, wantSize := packShortPortable(wantWords, wantValues, b.Cells, data)
		if used != wantUsed || !slices.Equal(words, wantWords) || !bytes.Equal(values[:size], wantValues[:wantSize]) {
			t.Fatalf("packed %x and %q, want %x and %q", words, values[:size], wantWords, wantValues[:wantSize])
		}

		words = slices.Insert(words[:used], used/2, cellWord(udx.Cell{Field: 1}, longSize))
		cells, wantCells, sizes, route := make([]udx.Cell, used+1), make([]udx.Cell, used+1), []uint32{99999}, []udx.FieldID{0, 7, 8, 0}
		long, dropped := unpackCells(cells, words, sizes, route)
		wantLong, wantDropped := unpackCellsPortable(wantCells, words, sizes, route)
		if long != wantLong || dropped != wantDropped || !slices.Equal(cells, wantCells) {
			t.Fatalf("unpacked %v, want %v", cells, wantCells)
		}
	})
}
