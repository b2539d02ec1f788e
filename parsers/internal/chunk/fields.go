package chunk

import (
	"errors"
	"math"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Fields are the fields that one scanner has met, under IDs of its own. A field
// is declared only when a settled chunk uses it, so columns come in input order
// and a wrong guess leaves none behind.
type Fields struct {
	fields []func() (udx.Field, error)
	ids    []udx.FieldID // by own ID; zero until declared
	// same counts the leading own IDs, with zero, that equal the job's.
	same int
	// highest is the highest of the job's IDs, and so no less than the fields in use.
	highest udx.FieldID
	// pending are the cells of the last scan that still hold own IDs.
	pending []uint32
}

func newFields() *Fields {
	return &Fields{fields: make([]func() (udx.Field, error), 1), ids: make([]udx.FieldID, 1), same: 1}
}

// Add returns the ID to put in the field's cells; its Parent is such an ID too.
// It returns zero if there are far more fields than a job may have, which the
// scanner reports as a fault.
func (f *Fields) Add(field udx.Field) udx.FieldID {
	return f.AddLater(func() (udx.Field, error) { return field, nil })
}

// AddLater is Add for a field that is described only as it is declared, which
// happens in input order and never beside a Settle.
func (f *Fields) AddLater(describe func() (udx.Field, error)) udx.FieldID {
	if len(f.fields) > math.MaxUint16 {
		return 0
	}
	f.fields, f.ids = append(f.fields, describe), append(f.ids, 0)
	return udx.FieldID(len(f.fields) - 1)
}

// Len is the number of fields added.
func (f *Fields) Len() int { return len(f.fields) - 1 }

// cluttered reports that many of the fields are wrong guesses, or other spellings
// of one field, so that the scanner had better start afresh.
func (f *Fields) cluttered() bool { return f.Len() > int(f.highest)*3/2+4096 }

// translate gives cells the job's IDs where those are known.
func (f *Fields) translate(cells []udx.Cell) {
	f.pending = f.pending[:0]
	if f.same == len(f.ids) {
		return
	}
	for i := range cells {
		if id := f.ids[cells[i].Field]; id != 0 {
			cells[i].Field = id
		} else {
			f.pending = append(f.pending, uint32(i))
		}
	}
}

// declare finishes what translate began, for a batch whose chunk starts on line.
func (f *Fields) declare(b *udx.Batch, line int64, out udx.Sink) error {
	for _, i := range f.pending {
		id, err := f.id(b.Cells[i].Field, out)
		if err != nil {
			return locate(err, b.Rows, int(i), line)
		}
		b.Cells[i].Field = id
	}
	for f.same < len(f.ids) && int(f.ids[f.same]) == f.same {
		f.same++
	}
	return nil
}

// locate gives a fault that has no line that of the record with the cell.
func locate(err error, rows []udx.Row, cell int, line int64) error {
	var fault *udx.DataError
	row := slices.IndexFunc(rows, func(r udx.Row) bool { return r.End > cell })
	if errors.As(err, &fault) && fault.Line == 0 && row >= 0 {
		fault.Line = line + rows[row].Line
	}
	return err
}

// id returns the job's ID for one of the scanner's, and declares the field if need be.
func (f *Fields) id(own udx.FieldID, out udx.Sink) (udx.FieldID, error) {
	if own == 0 || f.ids[own] != 0 {
		return f.ids[own], nil
	}
	field, err := f.fields[own]()
	if err == nil {
		field.Parent, err = f.id(field.Parent, out)
	}
	if err == nil {
		f.ids[own], err = out.Declare(field)
		f.highest = max(f.highest, f.ids[own])
	}
	return f.ids[own], err
}
