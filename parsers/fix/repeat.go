package fix

import (
	"bytes"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// repeatedTags finds the tags that a message merely sent twice. Engines do that
// with the header when they resend, and 34=7|34=7 is the number 7, not a list.
type repeatedTags struct {
	// repeats are the cells whose tag came before in the same message or entry, in order.
	repeats []repeat
	// firstCell gives, by field, the cell that a repeat would be a repeat of.
	firstCell []int
}

type repeat struct {
	cell, first int
	// listed means that the dictionary has the tag in this very place.
	listed bool
}

func (r *repeatedTags) add(cell int, listed bool) {
	r.repeats = append(r.repeats, repeat{cell: cell, listed: listed})
}

// collapse drops the repeats of each tag that has one value throughout, from the
// message whose cells begin at start. It keeps those that may be the entries of a group
// that was not recognised: all if a group was miscounted, and those of unlisted tags if
// any tag has several values.
func (r *repeatedTags) collapse(data []byte, cells []udx.Cell, start int, miscounted bool) []udx.Cell {
	defer func() { r.repeats = r.repeats[:0] }()
	if len(r.repeats) == 0 || miscounted {
		return cells
	}
	r.findFirsts(cells, start)
	varied := map[int]bool{}
	for _, again := range r.repeats {
		a, b := cells[again.first], cells[again.cell]
		if !bytes.Equal(data[a.Start:a.End], data[b.Start:b.End]) {
			varied[again.first] = true
		}
	}
	for _, again := range r.repeats {
		if !varied[again.first] && (again.listed || len(varied) == 0) {
			cells[again.cell].Field = 0
		}
	}
	kept := slices.DeleteFunc(cells[start:], func(c udx.Cell) bool { return c.Field == 0 })
	return cells[:start+len(kept)]
}

func (r *repeatedTags) findFirsts(cells []udx.Cell, start int) {
	for i, left := start, r.repeats; len(left) > 0; i++ {
		field := int(cells[i].Field)
		if field >= len(r.firstCell) {
			r.firstCell = append(r.firstCell, make([]int, field+1-len(r.firstCell))...)
		}
		if i == left[0].cell {
			left[0].first = r.firstCell[field]
			left = left[1:]
		} else {
			r.firstCell[field] = i
		}
	}
}
