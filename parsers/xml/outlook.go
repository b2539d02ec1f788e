package xml

import (
	"bytes"
	"slices"
)

// outlook is what the settled chunks suggest about those to come. It is never
// changed, only replaced.
type outlook struct {
	// landmarks are the elements at which to cut, shallowest first: the less that
	// is open at a cut, the less there is to get wrong.
	landmarks []landmark
	dtd       *dtd
}

type landmark struct {
	opening []byte // "<name"
	node    *node
}

const maxLandmarks = 4

// starts reports whether data starts with the landmark's tag.
func (l landmark) starts(data []byte) bool {
	return len(data) > len(l.opening) && bytes.HasPrefix(data, l.opening) && endsName(data[len(l.opening)])
}

// cut returns the start of a landmark's tag near the end of data, or zero.
func (o *outlook) cut(data []byte) int {
	// Searching forward is many times faster than searching back.
	for end, window := len(data), 4<<10; end > 0; end, window = end-window, 4*window {
		for _, l := range o.landmarks {
			for i := max(1, end-window); ; i++ {
				skip := bytes.Index(data[i:min(end+len(l.opening), len(data))], l.opening)
				if skip < 0 {
					break
				}
				i += skip
				if l.starts(data[i:]) {
					return i
				}
			}
		}
	}
	return 0
}

// assume returns the likely state at the start of a chunk that cut made.
func (o *outlook) assume(data []byte) state {
	for _, l := range o.landmarks {
		if l.starts(data) {
			return state{open: l.node.parent, dtd: o.dtd}
		}
	}
	return state{dtd: o.dtd}
}

// after returns the outlook once a chunk has met these outer elements and records.
func (o *outlook) after(met []*node, d *dtd) *outlook {
	met = slices.DeleteFunc(slices.Clone(met), func(n *node) bool { return n.count < 2 && (n.role != record || n.cell == noCell) })
	if len(met) == 0 {
		return &outlook{landmarks: o.landmarks, dtd: d}
	}
	slices.SortStableFunc(met, func(a, b *node) int { return a.depth - b.depth })
	next := &outlook{dtd: d}
	for _, n := range met[:min(len(met), maxLandmarks)] {
		// What repeats inside a repeat is seldom the better cut, unless it is the record.
		if n.depth == met[0].depth || n.role == record {
			next.landmarks = append(next.landmarks, landmark{[]byte("<" + n.name.Text), n})
		}
	}
	return next
}
