package document

import "github.com/rowchute/rowchute/udx"

// fragment is an element with all that is in it.
type fragment struct {
	data  []byte
	cells []udx.Cell
	line  int64
	// serial is one less than that of its first cell.
	serial uint64
	// encloses is set if rows that have been sent lie in it.
	encloses bool
	// borrowed is set if data is the batch's.
	borrowed bool
}

func (f *fragment) size() int { return len(f.data) + 12*len(f.cells) }

// owned returns a fragment that outlasts the batch.
func (f *fragment) owned() fragment {
	if !f.borrowed {
		return *f
	}
	var own udx.Batch
	f.copyTo(&own)
	return fragment{data: own.Data, cells: own.Cells, line: f.line, serial: f.serial}
}

func (f *fragment) copyTo(b *udx.Batch) {
	for _, c := range f.cells {
		b.Add(c.Field, f.data[c.Start:c.End])
		b.Cells[len(b.Cells)-1].Flags = c.Flags
	}
}
