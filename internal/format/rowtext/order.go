package rowtext

import (
	"math/bits"

	"github.com/rowchute/rowchute/udx"
)

// sorter puts a flat row's cells in the order of their columns, in time that does not
// grow with the columns that the row lacks.
type sorter struct {
	byField []udx.Cell
	present []uint64
}

func (s *sorter) sort(row []udx.Cell) {
	sorted, highest := true, udx.FieldID(0)
	for _, c := range row {
		sorted, highest = sorted && c.Field > highest, max(highest, c.Field)
	}
	if sorted {
		return
	}
	if words := int(highest)/64 + 1; words > len(s.present) {
		s.byField, s.present = make([]udx.Cell, 64*words), make([]uint64, words)
	}
	for _, c := range row {
		s.byField[c.Field] = c
		s.present[c.Field/64] |= 1 << (c.Field % 64)
	}
	row = row[:0]
	for w, word := range s.present[:highest/64+1] {
		for s.present[w] = 0; word != 0; word &= word - 1 {
			row = append(row, s.byField[w*64+bits.TrailingZeros64(word)])
		}
	}
}
