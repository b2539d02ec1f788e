package xml

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// lineage is the --ancestors setting. Each path starts at an anchor: an element
// that encloses records.
type lineage struct {
	selector   *selector // nil if there is no such setting
	parentName bool
	paths      []string // by step
	// found are the last steps that have matched, and enclosing the first steps
	// whose element has held a record.
	found, enclosing stepSet
}

func parseLineage(paths []string) (l lineage, err error) {
	if len(paths) > 0 {
		l.selector = new(selector)
	}
	for _, path := range paths {
		if path == ".." {
			l.parentName = true
			continue
		}
		ok := l.selector.parse(path)
		for k := len(l.paths); k < len(l.selector.steps); k++ {
			st, first := l.selector.steps[k], l.selector.starts>>k&1 != 0
			ok = ok && st.anywhere == first && (!st.isAttribute || st.last && !first)
			l.paths = append(l.paths, path)
		}
		if !ok {
			return l, udx.Usagef("--ancestors cannot be %q: expected an element that encloses the records, or a path from it, such as page, page/title or account/@no", path)
		}
	}
	return l, nil
}

func (l *lineage) classify(n *node) {
	for k := range l.selector.steps {
		if l.selector.starts>>k&1 != 0 && l.selector.steps[k].matches(n) {
			n.anchors |= 1 << k
		}
	}
	live := n.parent.ancestors
	if n.anchors != 0 {
		n.role, live = anchor, n.anchors
	} else {
		n.wanted = n.parent.wanted
	}
	next, matched := l.selector.advance(live, n)
	n.ancestors, n.wanted = next&^l.selector.starts, n.wanted|matched
	if n.role != anchor && n.ancestors|n.wanted != 0 {
		n.role = kept
	}
}

// wants returns the paths that ask for an attribute of n.
func (l *lineage) wants(n *node, attribute string) stepSet {
	wanted := n.wanted
	for live := n.ancestors; live != 0; live &= live - 1 {
		k := bits.TrailingZeros64(uint64(live))
		if st := &l.selector.steps[k]; st.isAttribute && st.matchesName(attribute) {
			wanted |= 1 << k
		}
	}
	return wanted
}

// check reports the paths that gave nothing. A value may be optional, but an
// anchor that holds no record is a mistake.
func (l *lineage) check(out udx.Sink, parent string) error {
	var missing []string
	for k, path := range l.paths {
		st := l.selector.steps[k]
		if (l.selector.starts&^l.enclosing)>>k&1 != 0 {
			fix := "start the path at an element that encloses the records"
			if parent != "" {
				fix += ", as in " + parent + "/" + path
			}
			return &udx.DataError{Reason: fmt.Sprintf("--ancestors has %s, but no record is inside an element %s", path, st.name), Fix: fix}
		}
		if st.last && l.found>>k&1 == 0 {
			missing = append(missing, path)
		}
	}
	if missing != nil {
		out.Note("ancestor values not found", strings.Join(missing, ", "))
	}
	return nil
}

// A scan cannot know the values of elements that opened before its chunk. It
// leaves the cells of those it does meet between the records' cells, and notes
// its moves, for Settle to replay.

// move is a record, or the start or end of an anchor or a kept element.
type move struct {
	node     *node
	leaving  bool
	from, to int // the cells of a record, or of a start tag
	at       int
}

func (s *scanner) enterAncestor(n *node, start int) {
	s.moves = append(s.moves, move{node: n, from: n.cell, to: len(s.cells), at: s.inChunk(start)})
	if n.role == anchor || n.wanted == 0 {
		n.cell = noCell
	} else if s.whole == nil {
		s.whole = n
	}
}

// enterHeir starts a record, which shows that the open elements are not values.
func (s *scanner) enterHeir(n *node) {
	for p := n.parent; p != nil; p = p.parent {
		p.cell = noCell
	}
	if s.job.lineage.parentName && n.depth > 1 {
		if s.parentName == 0 {
			s.parentName = s.addField(func() (udx.Field, error) {
				return s.job.finishField(nil, udx.Field{Path: "local-name(..)", Name: "parent_name"})
			}, s.recordStart)
		}
		start, end := s.addValue(n.parent.local)
		s.cells = append(s.cells, udx.Cell{Field: s.parentName, Start: start, End: end})
	}
}

// ancestors is the values that a record would get at some point in a stream.
type ancestors struct {
	held udx.Batch
	open []holding
}

// holding is an open anchor or kept element, and where its values start.
type holding struct {
	cell, data int
	anchors    stepSet
	hasRecords bool
}

// inherit gives the chunk's rows their ancestors' values.
func (s *scanner) inherit(c chunk.Chunk, line int64) error {
	a, l := &s.job.progress.ancestors, &s.job.lineage
	cells, rows, size := c.Cells, c.Rows, len(c.Data)
	c.Cells, c.Rows, s.spareCells = s.spareCells[:0], rows[:0], cells
	base := 0 // where the held values are in the batch, if they are
	for _, m := range s.moves {
		var f *fault
		switch {
		case m.leaving:
			f, base = a.leave(m.node), 0
		case m.node.role != record:
			a.open = append(a.open, holding{cell: len(a.held.Cells), data: len(a.held.Data), anchors: m.node.anchors})
			f, base = a.hold(c.Batch, cells[m.from:m.to]), 0
		default:
			for k := range a.open {
				a.open[k].hasRecords, l.enclosing = true, l.enclosing|a.open[k].anchors
			}
			if base == 0 {
				base, c.Data = len(c.Data), append(c.Data, a.held.Data...)
			}
			for _, held := range a.held.Cells {
				held.Start, held.End = held.Start+uint32(base), held.End+uint32(base)
				c.Cells = append(c.Cells, held)
			}
			c.Cells = append(c.Cells, cells[m.from:m.to]...)
			c.EndRow(rows[0].Line)
			rows = rows[1:]
		}
		if f != nil {
			f.at = m.at
			return (&cursor{data: c.Data, line: line, column: s.job.progress.column}).locate(f)
		}
		// The rows may be many times as large as the chunk.
		if len(c.Data)-size+4*len(c.Cells) > size+4*udx.BatchBytes {
			if err := s.job.out.Write(clone(c.Batch, line)); err != nil {
				return err
			}
			c.Data, c.Cells, c.Rows, base = c.Data[:size], c.Cells[:0], c.Rows[:0], 0
		}
	}
	return nil
}

// clone copies a chunk's batch, which starts at line.
func clone(b *udx.Batch, line int64) *udx.Batch {
	out := udx.NewBatch()
	out.Data, out.Cells = append(out.Data, b.Data...), append(out.Cells, b.Cells...)
	for _, row := range b.Rows {
		out.Rows = append(out.Rows, udx.Row{End: row.End, Line: line + row.Line})
	}
	return out
}

func (a *ancestors) hold(b *udx.Batch, cells []udx.Cell) *fault {
	for _, c := range cells {
		a.held.Add(c.Field, b.Value(c))
		a.held.Cells[len(a.held.Cells)-1].Flags = c.Flags
		if len(a.held.Data)+len(a.held.Cells) > maxAncestorBytes {
			return &fault{
				reason: fmt.Sprintf("the values that --ancestors asks for are over the limit of %d MiB", maxAncestorBytes>>20),
				fix:    "name their paths one by one",
			}
		}
	}
	return nil
}

// leave drops the values of an element that later records are outside of. It
// refuses a value that earlier records should have had.
func (a *ancestors) leave(n *node) *fault {
	last := len(a.open) - 1
	h := a.open[last]
	a.open = a.open[:last]
	if n.role == kept && !h.hasRecords {
		if !a.open[last-1].hasRecords {
			return nil
		}
		if slices.ContainsFunc(a.held.Cells[h.cell:], func(c udx.Cell) bool { return c.Start < c.End }) {
			return &fault{
				reason: fmt.Sprintf("--ancestors asks for %s/%s, which comes after records that would lack it", n.parent.name.Text, n.name.Text),
				fix:    "name only paths that come before the records, or load the enclosing element with --repeats tables",
			}
		}
	}
	a.held.Cells, a.held.Data = a.held.Cells[:h.cell], a.held.Data[:h.data]
	return nil
}
