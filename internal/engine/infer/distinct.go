package infer

import (
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

// distinctRows is how many rows an Observer looks at to count distinct values.
const distinctRows = 4096

// sketch has a bit for each hash that a column's values have had.
type sketch [64]uint64

const sketchBits = 64 * len(sketch{})

// noteDistinct takes in a batch's values, until enough rows have been seen.
func (o *Observer) noteDistinct(b *udx.Batch) {
	rows := min(len(b.Rows), distinctRows-o.sketched)
	if rows == 0 {
		return
	}
	o.sketched += rows
	for _, c := range b.Cells[:b.Rows[rows-1].End] {
		s := &o.stats[c.Field]
		if s.sketch == nil {
			s.sketch = new(sketch)
		}
		bit := xxhash.Sum64(b.Value(c)) % uint64(sketchBits)
		s.sketch[bit/64] |= 1 << (bit % 64)
	}
}

// with returns the sketch of both sets of values. Either may be nil.
func (s *sketch) with(other *sketch) *sketch {
	if s == nil {
		return other
	}
	both := *s
	for i := 0; other != nil && i < len(both); i++ {
		both[i] |= other[i]
	}
	return &both
}

// Profile says how varied the values are. It is empty unless Observer.CountDistinct was set.
func (s *Stats) Profile() udx.Profile {
	if s.sketch == nil {
		return udx.Profile{}
	}
	unset := sketchBits
	for _, word := range s.sketch {
		unset -= bits.OnesCount64(word)
	}
	// This is linear counting, which allows for values that share a bit.
	distinct := float64(sketchBits) * math.Log(float64(sketchBits)/float64(max(unset, 1)))
	return udx.Profile{Values: s.Values - s.Empty, Distinct: int(math.Round(distinct)), Sample: string(s.Sample)}
}
