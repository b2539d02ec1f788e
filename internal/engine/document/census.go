package document

import (
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// census counts what the guess of the record rests on: which elements repeat within
// one document, and how many values they hold. It takes a parser's rows in order.
type census struct {
	schema *schema.Schema
	// tallies is indexed by field. The first stands for the root.
	tallies []tally
	// record, unless the root is the record, stands for the elements that the parser
	// takes as records. What lies inside them cannot change the guess.
	record *tally

	// open has the fields of the elements that are open, with zero for the root.
	open []udx.FieldID
	// inRecord is how many of them are a record or lie in one.
	inRecord int
	// documents counts the roots, and roots those of the current stream.
	documents, roots int64
	rootRepeats      bool
	cells            int
}

type tally struct {
	candidate
	parent   udx.FieldID
	depth    int
	document int64 // the last one in which it occurred
	repeats  bool
	values   int64
	// incidental values, such as xsi:schemaLocation, are not counted.
	incidental bool
}

// candidate is a field as a possible record. The zero candidate is the root.
type candidate struct {
	record      string
	usual, list bool
}

func newCensus(fields *schema.Schema, record candidate) *census {
	c := &census{schema: fields, tallies: make([]tally, 1)}
	if record.record != "" {
		c.record = &tally{candidate: record}
	}
	return c
}

func (c *census) beginStream() { c.roots, c.open, c.inRecord = 0, c.open[:0], 0 }

// certain reports that no more input can change the guess.
func (c *census) certain() bool { return c.rootRepeats }

func (c *census) add(b *udx.Batch) {
	fields := c.schema.View().Fields
	for _, f := range fields[len(c.tallies):] {
		c.tallies = append(c.tallies, tally{
			candidate:  candidate{record: f.AsRecord, usual: f.Usual, list: f.Repeats},
			parent:     f.Parent,
			depth:      c.tallies[f.Parent].depth + 1,
			incidental: f.Incidental,
		})
	}
	c.cells += len(b.Cells)
	for i := 0; i < len(b.Rows) && !c.certain(); i++ {
		c.addRow(fields, b.Row(i))
	}
}

func (c *census) addRow(fields []schema.Field, cells []udx.Cell) {
	first := firstCell(cells)
	switch {
	case first.Flags&udx.Closes != 0:
		c.open, c.inRecord = c.open[:len(c.open)-1], max(c.inRecord-1, 0)
		return
	case first.Flags&udx.Extends != 0:
		return
	case len(c.open) == 0:
		c.documents++
		c.roots++
		c.rootRepeats = c.roots > 1
		first.Field = 0
	}

	inRecord := c.record != nil && len(c.open) > 0 && fields[first.Field].Part != udx.DocumentPart
	if inRecord {
		c.addToRecord(cells)
	} else {
		for _, cell := range cells {
			t := &c.tallies[cell.Field]
			t.occur(c.documents)
			if cell.Flags&udx.Null == 0 {
				t.values++
			}
		}
	}
	if first.Flags&udx.Opens != 0 {
		c.open = append(c.open, first.Field)
		if inRecord {
			c.inRecord++
		}
	}
}

func (c *census) addToRecord(cells []udx.Cell) {
	if c.inRecord == 0 {
		c.record.parent = c.open[len(c.open)-1]
		c.record.depth = c.tallies[c.record.parent].depth + 1
		c.record.occur(c.documents)
	}
	nulls := 0
	for _, cell := range cells {
		nulls += int(cell.Flags & udx.Null)
	}
	c.record.values += int64(len(cells) - nulls)
}

func (t *tally) occur(document int64) {
	t.repeats = t.repeats || t.list || t.document == document
	t.document = document
}

// guess chooses the record. It is the one element that repeats at the shallowest level
// where any does, if that holds most of the values or needsMost is false. Otherwise it
// is the format's usual record, unless an element around that repeats. Otherwise it is
// the root. A list inside the usual record does not take its place.
func (c *census) guess(needsMost bool) candidate {
	if c.rootRepeats {
		return candidate{}
	}
	tallies := c.totals()
	var shallowest []tally
	var usual tally
	for _, t := range tallies {
		if t.record == "" || t.document == 0 {
			continue
		}
		if t.usual && !c.liesIn(t, repeats) && (usual.record == "" || t.values > usual.values) {
			usual = t
		}
		switch {
		case !t.repeats:
		case len(shallowest) == 0 || t.depth < shallowest[0].depth:
			shallowest = append(shallowest[:0], t)
		case t.depth == shallowest[0].depth:
			shallowest = append(shallowest, t)
		}
	}
	if len(shallowest) != 1 || c.liesIn(shallowest[0], isUsual) {
		return usual.candidate
	}
	if needsMost && 2*shallowest[0].values <= tallies[0].values {
		return usual.candidate
	}
	return shallowest[0].candidate
}

// totals returns the tallies, each with the values of all that lies in it.
func (c *census) totals() []tally {
	tallies := append([]tally(nil), c.tallies...)
	if c.record != nil {
		tallies = append(tallies, *c.record)
	}
	for id := len(tallies) - 1; id > 0; id-- { // parents come first
		if t := tallies[id]; !t.incidental {
			tallies[t.parent].values += t.values
		}
	}
	return tallies
}

func repeats(t tally) bool { return t.repeats }
func isUsual(t tally) bool { return t.usual }

// liesIn reports whether any element around t passes a test.
func (c *census) liesIn(t tally, test func(tally) bool) bool {
	for id := t.parent; id != 0; id = c.tallies[id].parent {
		if test(c.tallies[id]) {
			return true
		}
	}
	return false
}

// firstCell returns the zero Cell for a record that has none, such as JSON's {}.
func firstCell(cells []udx.Cell) udx.Cell {
	if len(cells) == 0 {
		return udx.Cell{}
	}
	return cells[0]
}
