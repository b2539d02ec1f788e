package infer

import (
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// tally is the part of a column's statistics that every value touches.
type tally struct {
	values int64
	// A value of up to this length teaches nothing, unless it is empty or has one of the flags.
	longest uint32
	flags   udx.Flags
}

// skipPortable counts cells, and stops after the first that may teach something. It
// returns that cell's index.
func skipPortable(cells []udx.Cell, data []byte, tallies []tally, known *patterns) int {
	for i, c := range cells {
		if c.Flags&udx.Null != 0 {
			continue
		}
		t, size := &tallies[c.Field], c.End-c.Start
		t.values++
		if size-1 < t.longest && c.Flags&t.flags == 0 {
			continue
		}
		if key, v := patternKey(c), data[c.Start:c.End]; size > block.Size || !known.place(key, v).matches(key, v) {
			return i
		}
	}
	return len(cells)
}
