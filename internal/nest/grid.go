package nest

import (
	"slices"

	"github.com/rowchute/rowchute/internal/block"
	"github.com/rowchute/rowchute/udx"
)

// This file has the joiner's short cut for the usual list: its entries follow one
// another, and hold plain fields, each at most once. Such a list is a grid, with a
// lane for each field, and a column is one lane read from top to bottom.

const gridLanes, gridEntries = 64, 1024

// entry has the place of each lane's value. It is all zero between lists.
type entry [gridLanes]span

type span struct{ start, end uint32 }

// lane is a field's place in the grid of the list head, which is zero if it has none.
type lane struct {
	bit    uint64
	head   udx.FieldID
	index  uint8
	wanted bool
	last   uint8 // of a head: the highest index in its grid
}

// giveLanes gives one to each outermost list and to the fields directly in it.
func (j *joiner) giveLanes() {
	j.lanes = append(j.lanes[:0], make([]lane, len(j.nodes))...)
	for id, n := range j.nodes { // parents come first
		l := &j.lists[id]
		switch parent := &j.lanes[l.parent]; {
		case !n.listed || l.quickSlots == 0:
		case !j.nodes[l.parent].listed:
			j.lanes[id] = lane{head: udx.FieldID(id), bit: 1, wanted: n.out != 0}
		case parent.head == l.parent && parent.last < gridLanes-1:
			parent.last++
			j.lanes[id] = lane{head: l.parent, index: parent.last, bit: 1 << parent.last, wanted: n.out != 0}
		}
	}
}

// joinRegular flattens a record if all its lists are grids, and else does nothing.
func (j *joiner) joinRegular(b *udx.Batch, record []udx.Cell) bool {
	j.record++
	cells, size := len(j.flat), len(b.Data)
	for record = j.placePlain(record); len(record) > 0; record = j.placePlain(record) {
		head, ok := record[0].Field, false
		if j.lanes[head].head == head && j.nodes[head].seen != j.record {
			j.nodes[head].seen = j.record
			record, ok = j.joinGrid(b, record)
		}
		if !ok || len(b.Data) > maxFlatBytes {
			j.flat, b.Data = j.flat[:cells], b.Data[:size]
			return false
		}
	}
	return true
}

// joinGrid joins the list that cells start with, and returns the rest.
func (j *joiner) joinGrid(b *udx.Batch, cells []udx.Cell) (rest []udx.Cell, ok bool) {
	if most := min(len(cells), gridEntries); most > len(j.grid) {
		j.grid = make([]entry, min(2*most, gridEntries))
	}
	used := j.fillGrid(cells)
	grid := j.grid[:j.entries]
	if used < len(cells) && j.lanes[cells[used].Field].head == cells[0].Field {
		clear(grid)
		return nil, false
	}
	flat := j.flat[len(j.flat):][:j.columns]
	j.flat = j.flat[:len(j.flat)+len(flat)]
	for i := range flat {
		c := &flat[i]
		*c = cells[j.firsts[i]]
		if l := &j.lists[c.Field]; l.shared {
			column := &j.lists[l.column]
			if column.columnSeen == j.record {
				clear(grid)
				return nil, false
			}
			column.columnSeen = j.record
		}
		index, start := j.lanes[c.Field].index, len(b.Data)
		if c.Field = j.nodes[c.Field].out; len(grid) > 1 {
			b.Data = appendLane(b.Data, grid, index, j.delimiter[0])
			c.Flags, c.Start, c.End = udx.Joined, uint32(start), uint32(len(b.Data))
		} else {
			grid[0][index] = span{}
		}
	}
	return cells[used:], true
}

// fillGrid enters cells until one does not fit, and notes each lane's first value.
func (j *joiner) fillGrid(cells []udx.Cell) (used int) {
	lanes, head := j.lanes, cells[0].Field
	var (
		current           = &j.grid[0]
		inEntry, inColumn uint64 // a bit for each lane
	)
	j.columns, j.entries = 0, 0
	for i := range cells {
		c := &cells[i]
		l := &lanes[c.Field]
		if c.Field == head {
			if j.entries == len(j.grid) {
				return i
			}
			current, inEntry = &j.grid[j.entries], 0
			j.entries++
		} else if l.head != head || inEntry&l.bit != 0 {
			return i
		}
		if inEntry |= l.bit; c.Flags&udx.Null != 0 || !l.wanted {
			continue
		}
		current[l.index%gridLanes] = span{c.Start, c.End}
		if inColumn&l.bit == 0 {
			inColumn |= l.bit
			j.firsts[j.columns] = i
			j.columns++
		}
	}
	return len(cells)
}

// appendLane appends a lane's values, which lie in data, and clears the lane.
func appendLane(data []byte, grid []entry, index uint8, delimiter byte) []byte {
	for {
		data = slices.Grow(data, (len(grid)+1)*(block.Size+1))
		done, end := appendShort(data[:cap(data)], uint32(len(data)), grid, index, delimiter)
		if data, grid = data[:end], grid[done:]; len(grid) == 0 {
			return data[:end-1]
		}
		v := &grid[0][index]
		data, grid, *v = append(append(data, data[v.start:v.end]...), delimiter), grid[1:], span{}
	}
}

// appendShort writes values from data[end] on, until one is long.
//
//go:noinline
func appendShort(data []byte, end uint32, grid []entry, index uint8, delimiter byte) (int, uint32) {
	index %= gridLanes
	for i := range grid {
		v := &grid[i][index]
		size := v.end - v.start
		if size >= block.Size {
			return i, end
		}
		room := block.At(data, end)
		block.Move(room, block.At(data, v.start))
		room[size], *v = delimiter, span{}
		end += size + 1
	}
	return len(grid), end
}
