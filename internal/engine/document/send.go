package document

import (
	"fmt"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// sendTop sends a record, or the row of the document around the records.
func (a *Assembler) sendTop(f fragment, part string) error {
	at := flatten.Locator{Serial: f.serial}
	if part == udx.DocumentPart {
		counts := a.outsideCounts
		a.outsideCounts = false
		if !counts {
			a.Schema.Documents.Vacant = append(a.Schema.Documents.Vacant, f.serial)
			return nil
		}
		a.Schema.Documents.Any = true
		return a.send(f, part, schema.Locator, at)
	}
	a.made.Records++
	a.entries = 0
	if parent := a.innermost(); parent != nil {
		parent.records++
		parent.encloses = a.Children
		at.Position, at.Ancestors = parent.records, parent.around
	}
	return a.send(f, part, schema.Locator, at)
}

func (a *Assembler) sendEntry(parent *element, f fragment, position int64) error {
	parent.encloses = true
	if parent.part == udx.DocumentPart {
		a.outsideCounts = true
	} else if a.fields[f.cells[0].Field].AsRecord != "" {
		a.entries++
	}
	at := flatten.Locator{Serial: f.serial, Position: position, Ancestors: parent.around}
	return a.send(f, parent.part, schema.EntryLocator, at)
}

func (a *Assembler) send(f fragment, part string, role schema.Role, at flatten.Locator) error {
	b := a.batch
	if err := a.locate(b, part, role, at); err != nil {
		return err
	}
	if f.borrowed {
		b.Cells = append(b.Cells, f.cells...)
	} else {
		f.copyTo(b)
	}
	if f.encloses {
		a.made.Enclosing = append(a.made.Enclosing, len(b.Rows))
	}
	b.EndRow(f.line)
	if a.made.FirstOther == 0 && (part != "" || role == schema.EntryLocator) {
		a.made.FirstOther = len(b.Rows)
	}
	return nil
}

// locate adds a locator's cell, which only child tables need.
func (a *Assembler) locate(b *udx.Batch, part string, role schema.Role, at flatten.Locator) error {
	if !a.locating {
		return nil
	}
	field, err := a.locator(part, role)
	at.AddTo(b, field)
	return err
}

func (a *Assembler) locator(part string, role schema.Role) (udx.FieldID, error) {
	ids := &a.recordLocators
	if part != "" {
		ids = &a.outsideLocators
	}
	id := &ids.plain
	if role == schema.EntryLocator {
		id = &ids.entry
	}
	if *id != 0 {
		return *id, nil
	}
	var err error
	*id, err = a.Schema.Declare(udx.Field{Part: part, Path: fmt.Sprintf("locator %d", role), Hollow: true}, role)
	return *id, err
}
