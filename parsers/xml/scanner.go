package xml

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// state is all that one chunk leaves to the next.
type state struct {
	// open is the innermost open element. In the job's state it belongs to any
	// scanner's tree, and is nil at the start of a stream.
	open   *node
	dtd    *dtd
	prolog prolog
}

// prolog is how far a document has come that has no element yet.
type prolog uint8

const (
	noProlog prolog = iota
	afterDeclaration
	afterDoctype
)

// scanner is one goroutine's share of a job. It implements chunk.Scanner.
type scanner struct {
	source
	state
	// next guesses the start tag to come.
	next *guess[node]
	// cells and values are the batch's Cells and Data while it is scanned.
	cells  []udx.Cell
	values []byte
	runs   []run
	joins  []join
	// tag is the attributes of the start tag being read, and tags counts those read.
	tag  []*attribute
	tags uint64

	// whole is the open element that must not be split between chunks, if any:
	// a piece, or an ancestor's value.
	whole       *node
	recordStart int
	// opening is set if the next piece is to be opened.
	opening bool
	left    int64 // values that are not loaded
	// done is the last point from which another chunk could carry on.
	done     checkpoint
	entered  []*node // outer elements and records, since done
	entities []expansion
	expanded int // what the DTD has added since done

	inDoctype bool
	flaw      *fault
	text      []byte // the chunk, even while an entity is the source
	valid     bool   // text is UTF-8
	suspects  bytescan.Marks
	illegal   int // the next character in text that XML forbids

	chunk   chunk.Chunk
	assumed state
	// line is how many of lineFeeds come before lineAt, where the last record starts.
	lineFeeds    bytescan.Marks
	line, lineAt int
	// What Settle passes on:
	met       []*node // outer elements and records
	moves     []move
	rejects   []*fault
	fatal     *fault
	endColumn int64

	spareCells []udx.Cell

	tree
	folder
	job  *job
	sets byteSets
	html map[string]string // the HTML entities met so far
}

// checkpoint is a position outside any record, and what had been found by then.
type checkpoint struct {
	state
	at                          int
	cells, rows, moves, rejects int
	expanded, left              int64
}

func newScanner(j *job, fields *chunk.Fields) *scanner {
	return &scanner{job: j, tree: tree{fields: fields}, sets: newByteSets(), html: map[string]string{}}
}

// Scan implements chunk.Scanner.
func (s *scanner) Scan(c chunk.Chunk) int {
	s.begin(c)
	s.fatal = s.run(true)
	for s.fatal == nil && s.opening {
		s.fatal = s.run(false)
	}
	c.Data, c.Cells, c.Rows = s.values, s.cells[:s.done.cells], c.Rows[:s.done.rows]
	s.moves, s.rejects = s.moves[:s.done.moves], s.rejects[:s.done.rejects]
	s.endColumn = charset.ColumnAfter(0, c.Data[:s.done.at])
	return s.done.at
}

func (s *scanner) begin(c chunk.Chunk) {
	data := c.Data[:c.Size]
	if c.Exact {
		s.assumed = s.job.progress.state
	} else {
		s.assumed = s.job.outlook.Load().assume(data)
	}
	if !c.Last {
		data = withoutPartialRune(data)
	}
	for _, n := range s.met {
		n.met, n.count, n.seen = false, 0, 0
	}
	s.chunk, s.cells, s.values = c, c.Cells, c.Data
	s.lineFeeds, s.line, s.lineAt = s.sets.lineFeeds.Mark(s.lineFeeds, data), 0, 0
	s.runs, s.joins, s.entities, s.met, s.moves, s.rejects = s.runs[:0], s.joins[:0], s.entities[:0], s.met[:0], s.moves[:0], s.rejects[:0]
	s.whole, s.flaw, s.expanded, s.entered, s.done = nil, nil, 0, s.entered[:0], checkpoint{}
	s.tag, s.opening, s.inDoctype, s.left = s.tag[:0], false, false, 0
	s.load(data, 0, &s.sets)
	s.checkChars()
	s.beginFolding()
}

func withoutPartialRune(data []byte) []byte {
	for i := len(data) - 1; i >= max(0, len(data)-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return data[:i]
		}
	}
	return data
}

// run scans as far as it can from the last checkpoint, and returns the fault that
// stopped it, if any.
func (s *scanner) run(first bool) (fatal *fault) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case *fault:
			fatal = stop
		case truncated:
			if len(s.entities) > 0 {
				fatal = s.newFault(0, "the XML is not well formed: markup is left unfinished", "")
			} else if !s.chunk.Last && s.shouldOpen() {
				s.reopen()
			} else if n := s.whole; n != nil && n.cell != noCell && len(s.cells)-n.cell > udx.MaxRecordCells {
				fatal = s.overfull()
			} else if s.chunk.Last {
				fatal = s.unfinished()
			}
		default:
			panic(stop)
		}
	}()
	if first {
		s.state = s.assumed
		s.open = s.resume(s.assumed.open)
		s.next, s.done.state = &s.open.first, s.state
	}
	if s.content(s.done.at) == len(s.data) && (s.open.depth > 0 || s.prolog != noProlog) {
		panic(truncated{})
	}
	return nil
}

// commit makes a checkpoint, and reports whether the batch has room for more.
func (s *scanner) commit(i int) (more bool) {
	if s.flawed(i) {
		s.checkOuter(i, len(s.cells) > s.done.cells)
	}
	if len(s.joins) > 0 {
		s.joinRuns()
	}
	d := &s.done
	d.state, d.at, d.expanded, d.left = s.state, i, d.expanded+int64(s.expanded), s.left
	d.cells, d.rows, d.moves, d.rejects = len(s.cells), len(s.chunk.Rows), len(s.moves), len(s.rejects)
	for _, n := range s.entered {
		n.count++
	}
	s.runs, s.entered, s.expanded = s.runs[:0], s.entered[:0], 0
	if len(s.values) == len(s.chunk.Data) {
		return true
	}
	s.chunk.Data = s.values
	return !s.chunk.Swollen()
}

// Holds implements chunk.Scanner. The prolog does not matter, since a chunk that
// is scanned out of turn starts with a tag.
func (s *scanner) Holds() bool {
	truth := s.job.progress.state
	return s.fatal == nil && samePath(s.assumed.open, truth.open) && s.assumed.dtd.equals(truth.dtd)
}

// Settle implements chunk.Scanner.
func (s *scanner) Settle(c chunk.Chunk, line int64) error {
	j, p := s.job, &s.job.progress
	if j.records+p.records == 0 {
		j.census.add(s.met)
	}
	if s.fatal == nil && s.isBlankRoot() {
		c.Rows = nil
	} else {
		j.countRecords(s.met)
	}
	j.out.Count(udx.LeftOutside, s.done.left)
	place := cursor{data: c.Data, line: line, column: p.column}
	for _, f := range s.rejects {
		if err := j.out.Reject(place.locate(f)); err != nil {
			return err
		}
	}
	if len(s.moves) > 0 {
		if err := s.inherit(c, line); err != nil {
			return err
		}
	}
	if s.fatal != nil {
		return place.locate(s.fatal)
	}
	p.bytes, p.expanded = p.bytes+int64(s.done.at), p.expanded+s.done.expanded
	if p.expanded > 4*maxExpansion+maxAmplification*p.bytes {
		return place.locate(&fault{at: s.done.at, reason: fmt.Sprintf("entities make the input over %d times as large, which is the limit", maxAmplification)})
	}
	if bytes.IndexByte(c.Data[:s.done.at], '\n') >= 0 {
		p.column = 0
	}
	p.state, p.column = s.done.state, p.column+s.endColumn
	if !c.Last {
		j.outlook.Store(j.outlook.Load().after(s.met, p.dtd))
	}
	return nil
}
