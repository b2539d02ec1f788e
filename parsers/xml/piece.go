package xml

import (
	"github.com/rowchute/rowchute/udx"
)

// A piece is an element that becomes one row of a batch: a record, or a child of an
// opened element. An element is opened if it encloses records, or if it proves too large
// to be one piece. Its start tag, its own text and its end tag then take a row each, as
// udx.Opens describes.

// beginPiece follows the start tag of an element that no piece holds.
func (s *scanner) beginPiece(n *node, start int) {
	s.whole, s.recordStart = n, s.inChunk(start)
	if s.flawed(s.recordStart) {
		s.checkOuter(s.recordStart, n.cell > s.done.cells)
	}
	n.opens = s.opening || n.enclosesRecords()
	s.opening = false
}

func (n *node) enclosesRecords() bool { return n.role == outside && n.records != 0 }

// openPiece sends the start tag that has just been read.
func (s *scanner) openPiece(n *node) {
	s.cells[n.cell].Flags |= udx.Opens
	s.endRow(s.recordStart)
	n.open()
	n.cell, n.opens, s.whole = noCell, false, nil
}

// open has the scanner watch for n's children, each of which may be a piece.
func (n *node) open() {
	if n.opened {
		return
	}
	n.opened = true
	for _, child := range n.children {
		child.watched = true
		for _, variant := range child.variants {
			variant.watched = true
		}
	}
}

// addMark sends a row that says more of the opened element n.
func (s *scanner) addMark(n *node, flags udx.Flags, start, end int) {
	s.cells = append(s.cells, udx.Cell{Field: n.field, Flags: flags, Start: uint32(start), End: uint32(end)})
	s.endRow(s.lineAt)
}

func (s *scanner) endPiece(n *node, end int) {
	s.whole, n.opens = nil, false
	if len(s.cells)-n.cell > udx.MaxRecordCells {
		panic(s.overfull())
	}
	if len(s.joins) > 0 {
		s.joinRuns()
	}
	if s.folding {
		clear(s.slots)
	}
	if len(s.entities) > 0 {
		end++ // a flaw is placed at the entity's reference, as the record is
	}
	if s.flawed(end) {
		flaw := s.takeFlaw(end)
		flaw.record = s.text[s.recordStart:end]
		s.rejects, s.cells = append(s.rejects, flaw), s.cells[:n.cell]
		return
	}
	if own := &s.cells[n.cell]; n.enclosesRecords() && own.Start == own.End {
		own.Flags = udx.Null // <orders/> lacks records, and is no empty string
	}
	if s.job.lineage.selector != nil {
		s.moves = append(s.moves, move{node: n, from: n.cell, to: len(s.cells)})
	}
	s.endRow(s.recordStart)
}

// endRow ends a row that starts at a position in the chunk.
func (s *scanner) endRow(start int) {
	s.line, s.lineAt = s.line+s.lineFeeds.Count(s.lineAt, start), start
	s.chunk.Rows = append(s.chunk.Rows, udx.Row{End: len(s.cells), Line: int64(s.line)})
}

// shouldOpen reports whether the piece in which the chunk has ended is better opened
// than waited for. Prose is not, since its text takes in that of its children.
func (s *scanner) shouldOpen() bool {
	n, j := s.whole, s.job
	if n == nil || j.layout.PieceBytes == 0 || len(s.data)-s.recordStart < j.layout.PieceBytes {
		return false
	}
	hasChildren := s.open.depth > n.depth || s.open == n && s.next != &n.first
	mayOpen := n.role == outside || j.splitsRecords()
	return hasChildren && mayOpen && !n.hasText && !n.asJSON
}

// reopen goes back to the start of the unfinished piece, to open it.
func (s *scanner) reopen() {
	d := &s.done
	s.state, s.next = d.state, &d.open.first
	s.cells, s.chunk.Rows = s.cells[:d.cells], s.chunk.Rows[:d.rows]
	s.runs, s.joins, s.entered = s.runs[:0], s.joins[:0], s.entered[:0]
	s.whole, s.flaw, s.expanded, s.opening = nil, nil, 0, true
	s.illegal = s.nextIllegal(d.at)
	clear(s.slots)
}

// isBlankRoot reports whether the chunk is a whole stream whose one row is a root with
// nothing in it, as in <orders xsi:schemaLocation="…"/>. Such an export has no record.
func (s *scanner) isBlankRoot() bool {
	c := s.chunk
	if !c.First || !c.Last || len(c.Rows) != 1 || !s.job.takesRoot() || c.Cells[0].Start != c.Cells[0].End {
		return false
	}
	incidental := 0
	for _, a := range s.tag {
		if a.incidental {
			incidental++
		}
	}
	return len(c.Cells) == 1+incidental
}
