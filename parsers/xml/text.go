package xml

import (
	"bytes"
	"slices"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

// run is a stretch of text between pieces of markup, as a range of the batch.
// One that lies in the chunk itself still has its line ends as they were written.
type run struct{ start, end uint32 }

// join is an element whose text is several runs.
type join struct {
	cell, firstRun, endRun int
	preserve               bool
}

func (s *scanner) addRun(start, end int) { s.runs = append(s.runs, run{uint32(start), uint32(end)}) }

// addText adds a run of the open element's own text, if it is not empty.
func (s *scanner) addText(start, end int) {
	if start < end {
		s.addRun(start, end)
		if from, to := trim(s.values, start, end); from < to {
			s.open.hasText = true
			s.open.seen |= seenText
			if s.open.cell == noCell {
				s.addLooseText(start, end)
			}
		}
	}
}

// addLooseText takes the text of an element that has no cell for it.
func (s *scanner) addLooseText(start, end int) {
	if s.open.opened {
		s.addMark(s.open, udx.Extends, start, end)
	} else {
		s.left++
	}
}

// characters reads text that is not blank, up to the next markup.
func (s *scanner) characters(i int) int {
	data := s.data
	if s.open.depth == 0 {
		return s.betweenDocuments(i)
	}
	if stop := s.textStops.Next(i); stop < len(data) && data[stop] == '<' {
		s.addText(s.base+i, s.base+stop)
		return stop
	}
	start, nested := len(s.values), len(s.entities) > 0
	for {
		stop := s.unescape(i, s.textStops)
		if stop == len(data) && nested || s.at(stop) == '<' {
			s.addText(start, len(s.values))
			return stop
		}
		switch c := data[stop]; {
		case c == '&':
			var e *entity
			i, e = s.reference(stop)
			if e != nil {
				s.addText(start, len(s.values))
				s.include(e, stop)
				start = len(s.values)
			}
		case c == '\r' && !nested: // one in an entity was written as a reference
			i = stop + 1
			if s.at(i) != '\n' {
				s.values = append(s.values, '\n')
			}
		default:
			if bytes.HasSuffix(data[:stop+1], []byte("]]>")) {
				s.blame(stop-2, "text holds ']]>'", "write its '>' as &gt;")
			}
			s.values, i = append(s.values, c), stop+1
		}
	}
}

// betweenDocuments passes the byte order marks of concatenated documents, and
// refuses any other text outside all elements.
func (s *scanner) betweenDocuments(i int) int {
	for i = s.skipSpace(i); i < len(s.data) && s.data[i] != '<'; i = s.skipSpace(i + len(charset.BOM)) {
		if !s.has(i, charset.BOM) {
			s.fail(i, "found %s outside any element", describeChar(s.data[i:]))
		}
	}
	return i
}

func (s *scanner) cdata(start int) int {
	if s.open.depth == 0 {
		s.fail(start, "found CDATA outside any element")
	}
	from := start + len("<![CDATA[")
	to := s.find(from, "]]>")
	if text := s.data[from:to]; len(s.entities) == 0 && bytes.IndexByte(text, '\r') >= 0 {
		at := len(s.values)
		s.values = appendLines(s.values, text)
		s.addText(at, len(s.values))
	} else {
		s.addText(s.base+from, s.base+to)
	}
	return to + len("]]>")
}

// fill gives an element's cell its text.
func (s *scanner) fill(n *node, start, end int) {
	if !n.preserve {
		start, end = trim(s.values, start, end)
	}
	switch {
	case n.cell == noCell:
		if start < end {
			n.seen |= seenText
			s.left++
		}
	case start < end || !n.qualified:
		s.cells[n.cell] = udx.Cell{Field: n.field, Start: uint32(start), End: uint32(end)}
	}
}

// finishText settles the text of the open element at its end tag.
func (s *scanner) finishText(n *node) {
	childless := s.next == &n.first
	switch {
	case n.cell == noCell || !n.hasText && !childless:
	case !n.hasText && !n.preserve || n.firstRun == len(s.runs):
		s.fill(n, 0, 0)
	case n.hasText && n.firstRun == len(s.runs)-1:
		s.fill(n, int(s.runs[n.firstRun].start), int(s.runs[n.firstRun].end))
	default:
		s.joins = append(s.joins, join{n.cell, n.firstRun, len(s.runs), n.preserve})
	}
}

// joinRuns gives text to the elements that have several runs. It takes the outer
// ones first and moves their runs side by side, so that the elements inside share
// that one copy, however deep they nest.
func (s *scanner) joinRuns() {
	joined := len(s.runs)
	for _, j := range slices.Backward(s.joins) {
		runs := s.runs[j.firstRun:j.endRun]
		if j.firstRun < joined {
			joined = j.firstRun
			for k, r := range runs {
				start := len(s.values)
				if text := s.values[r.start:r.end]; int(r.start) < s.chunk.Size {
					s.values = appendLines(s.values, text)
				} else {
					s.values = append(s.values, text...)
				}
				runs[k] = run{uint32(start), uint32(len(s.values))}
			}
		}
		start, end := int(runs[0].start), int(runs[len(runs)-1].end)
		if !j.preserve {
			start, end = trim(s.values, start, end)
		}
		c := &s.cells[j.cell]
		c.Flags, c.Start, c.End = 0, uint32(start), uint32(end)
	}
	s.joins = s.joins[:0]
}
