package document

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Output takes the rows that an Assembler has made.
type Output interface {
	Count(what string, n int64)
	// Write takes a batch in which each row is a record.
	Write(*udx.Batch) error
	// WriteAssembled takes any other. It must end the job if it is the last.
	WriteAssembled(*udx.Batch, Assembled) error
	// Room is how many more records the job takes.
	Room() int64
}

// Assembled describes a batch that has other rows than whole records.
type Assembled struct {
	// Records counts the records among the rows.
	Records int64
	// Enclosing lists the rows that earlier rows lie in, and are linked to.
	Enclosing []int
	// FirstOther is the place, from 1, of the first row that is no record, if there is one.
	FirstOther int
	// Last is set if the room is used up, by a row that starts on LastLine.
	Last     bool
	LastLine int64
}

// Assembler makes rows of the pieces in which parsers send large elements.
//
// Whether an element is a list is known only once it repeats. So the first child of each
// name is held for its parent's row, and is sent as an entry of a list when a second
// comes. Such rows start with a flatten.Locator, which names the elements around them.
type Assembler struct {
	Schema *schema.Schema
	Out    Output
	// Outside and Children are as in Options.
	Outside, Children bool

	open []*element
	// serial counts the cells and rows so far, in the input's order.
	serial uint64
	// repeats marks, by field, the lists that have been found.
	repeats map[udx.FieldID]bool
	// locating is set from the first row that needs a locator. All later rows get one too,
	// so that their keys sort in the input's order.
	locating bool
	// heldBytes is the size of all that the open elements hold.
	heldBytes int
	// outsideCounts is set once the open document has something that calls for a row.
	outsideCounts bool
	// The fields of the locators are declared when they are first needed.
	recordLocators, outsideLocators locators

	// Of the batch that is being made:
	fields []schema.Field
	batch  *udx.Batch
	spare  udx.Batch
	made   Assembled
	room   int64
	left   int64 // values that are not loaded
	// entries counts those of a root that is the record. A limit applies to them, since
	// it would otherwise not shorten the job.
	entries int64
}

// element is one that is open.
type element struct {
	// fragment has its own cell and its attributes.
	fragment
	part string
	// top marks a record, or the root of a document around records.
	top bool
	// around locates what lies in it.
	around flatten.Ancestors
	text   []byte
	// held are the children for its own row. One that was sent after all is nil.
	held     []*fragment
	children map[udx.FieldID]*siblings
	records  int64
}

// siblings are an element's children of one field.
type siblings struct {
	count int64
	// first is the place in held of the only one so far, or negative.
	first int
}

type locators struct{ plain, entry udx.FieldID }

// roomyBytes is how much may be held before the lists inside a held child are sent too.
const roomyBytes = 4 << 20

const pieceFlags = udx.Opens | udx.Extends | udx.Closes

func (a *Assembler) beginStream() {
	a.open, a.heldBytes, a.entries = nil, 0, 0
}

func (a *Assembler) write(b *udx.Batch) error {
	a.fields = a.Schema.View().Fields
	if len(a.open) == 0 && !a.locating && a.onlyRecords(b) {
		return a.Out.Write(b)
	}
	in := udx.Batch{Cells: b.Cells, Rows: b.Rows}
	b.Cells, b.Rows, a.spare = slices.Grow(a.spare.Cells[:0], len(in.Cells)+len(in.Rows)), a.spare.Rows[:0], in
	a.batch, a.made, a.room, a.left = b, Assembled{}, a.Out.Room(), 0
	err := a.takeRows(&in)
	a.Out.Count(udx.LeftOutside, a.left)
	if err != nil {
		b.Release()
		return err
	}
	return a.Out.WriteAssembled(b, a.made)
}

func (a *Assembler) onlyRecords(b *udx.Batch) bool {
	for i := range b.Rows {
		if first := firstCell(b.Row(i)); first.Flags&pieceFlags != 0 || a.fields[first.Field].Part != "" {
			return false
		}
	}
	return true
}

func (a *Assembler) takeRows(in *udx.Batch) error {
	for i, row := range in.Rows {
		f := fragment{data: a.batch.Data, cells: in.Row(i), line: row.Line, serial: a.serial, borrowed: true}
		a.serial += uint64(len(f.cells)) + 1
		if err := a.take(f); err != nil {
			return err
		}
		a.made.Last = a.made.Records+a.entries >= a.room
		if a.made.Last {
			a.made.LastLine = row.Line
			break
		}
	}
	for a.made.Last && len(a.open) > 0 {
		if err := a.close(); err != nil {
			return err
		}
	}
	return nil
}

func (a *Assembler) tooLarge() error {
	fault := &udx.DataError{
		Position: udx.Position{Line: a.open[0].line},
		Reason:   fmt.Sprintf("the row that starts here is over the limit of %d MiB", udx.MaxRecordBytes>>20),
		Fix:      "choose the record with --document or --record-path",
	}
	if !a.Children {
		fault.Fix += ", or give --repeats tables"
	}
	return fault
}

func (a *Assembler) take(f fragment) error {
	first := firstCell(f.cells)
	part := a.fields[first.Field].Part
	if part == udx.DocumentPart {
		a.noteOutside(f.cells)
		if !a.Outside {
			return nil
		}
	}
	switch {
	case first.Flags&udx.Closes != 0:
		return a.close()
	case first.Flags&udx.Extends != 0:
		e := a.innermost()
		e.text = append(e.text, f.data[first.Start:first.End]...)
		return a.charge(int(first.End - first.Start))
	}
	parent := a.innermost()
	top := parent == nil || parent.part != part
	if !top {
		if err := a.announce(parent, first.Field); err != nil {
			return err
		}
	}
	switch {
	case first.Flags&udx.Opens != 0:
		return a.enter(f, part, top)
	case top:
		return a.sendTop(f, part)
	}
	return a.addChild(parent, f)
}

func (a *Assembler) noteOutside(cells []udx.Cell) {
	for _, c := range cells {
		switch {
		case c.Flags&udx.Null != 0 || a.fields[c.Field].Incidental:
		case a.Outside:
			a.outsideCounts = true
		default:
			a.left++
		}
	}
}

func (a *Assembler) innermost() *element {
	if len(a.open) == 0 {
		return nil
	}
	return a.open[len(a.open)-1]
}

// announce counts a child that is about to start. If it is the second of its name,
// the first is sent ahead of it.
func (a *Assembler) announce(parent *element, field udx.FieldID) error {
	s := parent.children[field]
	if s == nil {
		s = &siblings{first: -1}
		parent.children[field] = s
	}
	s.count++
	if s.count != 2 {
		return nil
	}
	a.outsideCounts = a.outsideCounts || parent.part == udx.DocumentPart
	if !a.Children {
		return nil
	}
	if a.repeats == nil {
		a.repeats = map[udx.FieldID]bool{}
	}
	a.repeats[field] = true
	if s.first < 0 {
		return nil
	}
	first := parent.held[s.first]
	parent.held[s.first], a.heldBytes = nil, a.heldBytes-first.size()
	return a.sendEntry(parent, *first, 1)
}

func (a *Assembler) enter(f fragment, part string, top bool) error {
	e := &element{fragment: f.owned(), part: part, top: top, children: map[udx.FieldID]*siblings{}}
	e.cells[0].Flags &^= udx.Opens
	a.locating = a.Children
	if top && a.Children {
		locator, err := a.locator(part, schema.Locator)
		if err != nil {
			return err
		}
		e.around = e.around.With(locator, f.serial)
	} else if a.Children {
		e.around = a.innermost().around.With(f.cells[0].Field, f.serial+1)
	}
	a.open = append(a.open, e)
	return a.charge(e.size())
}

// close ends the innermost element, which becomes a fragment with all that it held.
func (a *Assembler) close() error {
	e := a.innermost()
	a.open = a.open[:len(a.open)-1]
	a.heldBytes -= e.size() + len(e.text)
	whole := udx.Batch{Data: e.data, Cells: e.cells}
	if text := bytes.Trim(e.text, " \t\r\n"); len(text) > 0 {
		own := &whole.Cells[0]
		whole.Data = append(whole.Data, text...)
		own.Flags, own.Start, own.End = 0, uint32(len(e.data)), uint32(len(whole.Data))
	}
	for _, child := range e.held {
		if child == nil {
			continue
		}
		a.heldBytes -= child.size()
		if err := a.locate(&whole, e.part, schema.Locator, flatten.Locator{Serial: child.serial}); err != nil {
			return err
		}
		child.copyTo(&whole)
	}
	f := fragment{data: whole.Data, cells: whole.Cells, line: e.line, serial: e.serial, encloses: e.encloses}
	parent := a.innermost()
	if parent != nil {
		parent.encloses = parent.encloses || e.encloses
	}
	if e.top {
		return a.sendTop(f, e.part)
	}
	return a.addChild(parent, f)
}

// addChild takes a child that has been announced, and is complete.
func (a *Assembler) addChild(parent *element, f fragment) error {
	field := f.cells[0].Field
	s := parent.children[field]
	switch {
	case a.Children && (a.repeats[field] || a.fields[field].Repeats):
		return a.sendEntry(parent, f, s.count)
	case a.Children && a.heldBytes > roomyBytes && f.borrowed && len(f.cells) > 1:
		return a.takeApart(f, parent.part)
	}
	held := f.owned()
	s.first, parent.held = len(parent.held), append(parent.held, &held)
	return a.charge(held.size())
}

// takeApart treats a whole element as if it had come in pieces. Otherwise a document of
// many different tables, each of them small, would be held until its end.
func (a *Assembler) takeApart(f fragment, part string) error {
	own := f
	own.cells = f.cells[:1]
	if err := a.enter(own, part, false); err != nil {
		return err
	}
	isChild := func(c udx.Cell) bool { return a.fields[c.Field].Parent == f.cells[0].Field }
	for start, end := 1, 2; start < len(f.cells); start, end = end, end+1 {
		for end < len(f.cells) && !isChild(f.cells[end]) {
			end++
		}
		child := f
		child.cells, child.serial = f.cells[start:end], f.serial+uint64(start)
		if err := a.announce(a.innermost(), child.cells[0].Field); err != nil {
			return err
		}
		if err := a.addChild(a.innermost(), child); err != nil {
			return err
		}
	}
	return a.close()
}

func (a *Assembler) charge(size int) error {
	a.heldBytes += size
	if a.heldBytes > udx.MaxRecordBytes {
		return a.tooLarge()
	}
	return nil
}
