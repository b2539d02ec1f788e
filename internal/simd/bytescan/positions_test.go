package bytescan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPositionsAndSum(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var positions []uint32
	for round := range 300 {
		data := make([]byte, round*round/2)
		limit := byte(random.UintN(256))
		var want []uint32
		var sum byte
		for i := range data {
			data[i] = byte(random.UintN(256))
			sum += data[i]
			if data[i] <= limit {
				want = append(want, uint32(i))
			}
		}
		want = append(want, uint32(len(data)))
		marks := NewSet(func(c byte) bool { return c <= limit }).Mark(nil, data)
		portable := make([]uint32, len(want))
		listPortable(portable, marks, 0)
		positions = marks.Positions(positions)
		if !slices.Equal(positions, want) || !slices.Equal(portable, want) {
			t.Errorf("the positions in %d bytes are wrong", len(data))
		}
		if Sum(data) != sum || sumPortable(data) != sum {
			t.Errorf("the sum of %d bytes is %d or %d, want %d", len(data), Sum(data), sumPortable(data), sum)
		}
	}
}
