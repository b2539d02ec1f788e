// Package fit sees that each value enters its column unchanged in meaning:
// nothing is rounded, cut or reinterpreted.
package fit

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"math"

	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Care is how much work a column's values need.
type Care uint8

// The levels of care.
const (
	// Pass is for values that are known to fit as they are.
	Pass Care = iota
	// Guard is for typed values that fit unless they are long or unusual.
	Guard
	// Convert is for values that are known to fit once Read has respelled them.
	// Any that it cannot read stay as they are.
	Convert
	// Check is for all others.
	Check
)

// Column is a destination's column, and how values get into it.
type Column struct {
	udx.Column
	Care Care
	// From is the type of the values that arrive, if it is known.
	From udx.Type
	// Read respells a value. If Strict is set, one that it cannot read is a
	// misfit; otherwise it is taken as it is.
	Read   udx.Reader
	Strict bool
	// Nulls are the words that stand for NULL here.
	Nulls value.NullWords
	// Currency, if set, keeps amounts in another currency than the first out of the column.
	Currency *Currency
	// KeepsPlain is set if Read never changes the value of a plain number.
	KeepsPlain bool
	// Declared, if known, is a type that values must fit as well as the column's.
	Declared udx.Type
	// Base64 has binary values enter a text column as base64, as in joined lists.
	Base64 bool
	// Nanos is the column that takes the digits of a time past microseconds.
	Nanos udx.FieldID
	// Entry, if set, is what each entry of the values, which are JSON arrays, must fit.
	Entry *Column
	// Required is set if a row must have a value here.
	Required bool
	// Advice, if set, says what to do about a value that needs a wider column.
	Advice string
}

// Fitter is one goroutine's means to fit rows to a table.
type Fitter struct {
	Columns []Column
	Limits  udx.Limits
	// Nulled counts the words that were read as NULL.
	Nulled int64

	safe           []uint32 // by cell's field: the longest value that fits unseen
	shortcuts      []shortcut
	respelled      []respelling
	hasNUL         bool
	picos          int // of the last time, past its microseconds
	scratch, spare []byte
	array          []byte
	cells          []udx.Cell
}

// Fit rewrites a batch of flat rows. It drops each row that skip, if set, picks
// out or that has a misfit, after showing it to drop as it came.
func (f *Fitter) Fit(b *udx.Batch, skip func(udx.Row) bool, drop func(udx.Row, []udx.Cell, *Misfit)) {
	required, idle := 0, true
	for i := range f.Columns {
		if f.Columns[i].Required {
			required++
		}
		idle = idle && f.Columns[i].Care == Pass
	}
	f.hasNUL = !idle && f.Limits.NoNUL && bytes.IndexByte(b.Data, 0) >= 0
	f.safe, f.shortcuts = append(f.safe[:0], math.MaxUint32), f.shortcuts[:0]
	for i := range f.Columns {
		f.safe, f.shortcuts = append(f.safe, f.safeLength(&f.Columns[i])), append(f.shortcuts, f.Columns[i].shortcut())
	}
	if skip == nil && required == 0 && (idle || f.fitInPlace(b)) {
		return
	}
	f.cells = f.cells[:0]
	kept, start := b.Rows[:0], 0
	for _, row := range b.Rows {
		cells, first := b.Cells[start:row.End], len(f.cells)
		start = row.End
		if skip != nil && skip(row) {
			drop(row, cells, nil)
			continue
		}
		misfit := f.fitRow(b, cells)
		if misfit == nil && required > 0 {
			misfit = f.missing(f.cells[first:], required)
		}
		if misfit != nil {
			drop(row, cells, misfit)
			f.cells = f.cells[:first]
			continue
		}
		row.End = len(f.cells)
		kept = append(kept, row)
	}
	b.Rows, b.Cells, f.cells = kept, f.cells, b.Cells
}

func (f *Fitter) safeLength(c *Column) uint32 {
	switch {
	case c.Care == Pass:
		return math.MaxUint32
	case c.Care == Guard && c.Type.Kind == udx.Text && !f.hasNUL:
		return uint32(min(cmp.Or(c.Type.Length, math.MaxUint32), math.MaxUint32))
	case c.Care == Check && c.declaredText() && !f.hasNUL:
		bound := func(t udx.Type) int { return min(cmp.Or(t.Length, math.MaxUint32), cmp.Or(t.Chars, math.MaxUint32)) }
		return uint32(min(bound(c.Type), bound(c.Declared), math.MaxUint32))
	}
	return 0
}

// isSafe is false for an empty value, whose length less one wraps around.
func isSafe(safe []uint32, cell udx.Cell) bool { return cell.End-cell.Start-1 < safe[cell.Field] }

// fitInPlace fits all the cells, unless one has to be dropped or checked in full.
// Then it leaves them as they came.
func (f *Fitter) fitInPlace(b *udx.Batch) bool {
	safe, cells := f.safe, b.Cells
	f.respelled = f.respelled[:0]
	for i := range cells {
		cell := &cells[i]
		if isSafe(safe, *cell) || f.shortcuts[cell.Field-1].keepsShortNumber(b.Data, *cell) {
			continue
		}
		start, end := cell.Start, cell.End
		if !f.fitQuickly(b, cell) {
			for _, was := range f.respelled {
				cells[was.index].Start, cells[was.index].End = was.start, was.end
			}
			return false
		}
		if cell.Start != start {
			f.respelled = append(f.respelled, respelling{i, start, end})
		}
	}
	return true
}

type respelling struct {
	index      int
	start, end uint32
}

func (f *Fitter) fitQuickly(b *udx.Batch, cell *udx.Cell) bool {
	c, v := &f.Columns[cell.Field-1], b.Value(*cell)
	switch {
	case c.Care == Guard:
		return !f.hasNUL && c.usual(v)
	case c.Care == Check:
		return f.fitUsual(b, cell, c, v)
	case c.Care != Convert || len(v) == 0:
		return c.Care == Pass
	case c.Nulls != nil && c.Nulls.Has(v):
		return false
	case c.Read != nil && cell.Flags&udx.Joined == 0:
		if data, ok := c.Read(b.Data, v); ok {
			b.Data, cell.Start, cell.End = data, uint32(len(b.Data)), uint32(len(data))
		}
	}
	return true
}

func (f *Fitter) fitRow(b *udx.Batch, cells []udx.Cell) *Misfit {
	out, safe := f.cells, f.safe
	for i := range cells {
		if isSafe(safe, cells[i]) {
			out = append(out, cells[i])
			continue
		}
		cell := cells[i]
		c, start := &f.Columns[cell.Field-1], len(b.Data)
		if f.fitQuickly(b, &cell) {
			out = append(out, cell)
			continue
		}
		v := b.Value(cell)
		if len(v) == 0 && c.EmptyIsNull() {
			continue
		}
		if c.Nulls.Has(v) {
			f.Nulled++
			continue
		}
		f.picos = -1
		fitted, err := f.fitValue(c, v, cell.Flags)
		if err != nil {
			return &Misfit{Column: c, Value: string(v[:min(len(v), 60)]), Why: err}
		}
		if !bytes.Equal(fitted, v) {
			b.Data = append(b.Data, fitted...)
			cell.Start, cell.End = uint32(start), uint32(len(b.Data))
		}
		out = append(out, cell)
		if f.picos >= 0 {
			start = len(b.Data)
			b.Data = appendNanos(b.Data, f.picos)
			out = append(out, udx.Cell{Field: c.Nanos, Start: uint32(start), End: uint32(len(b.Data))})
		}
	}
	f.cells = out
	return nil
}

// EmptyIsNull reports whether the column has no such value as "".
func (c *Column) EmptyIsNull() bool {
	kind := c.Type.Kind
	if c.Declared.Kind != udx.Unknown {
		kind = c.Declared.Kind
	}
	return kind != udx.Text && kind != udx.Binary
}

// usual is a quick test that a typed value is none of those that Limits name.
func (c *Column) usual(v []byte) bool {
	if len(v) == 0 {
		return !c.EmptyIsNull()
	}
	switch last := v[len(v)-1]; c.Type.Kind {
	case udx.Integer:
		return len(v) < len("-9223372036854775808")
	case udx.Decimal, udx.Float:
		return last <= '9'
	case udx.Date, udx.Timestamp, udx.TimestampTZ:
		return len(v) > 4 && v[4] == '-' && v[0] > '0' && v[0] < '9' && last != 'C'
	}
	return c.Type.Length == 0 || len(v) <= c.Type.Length
}

func (f *Fitter) fitValue(c *Column, v []byte, flags udx.Flags) ([]byte, error) {
	switch {
	case flags&udx.Joined != 0:
		if c.EmptyIsNull() {
			return nil, errors.New("the field repeats in this record")
		}
	case c.Entry != nil:
		var err error
		if v, err = f.fitEntries(c.Entry, v); err != nil {
			return nil, err
		}
	case c.Base64:
		f.scratch = base64.StdEncoding.AppendEncode(f.scratch[:0], v)
		v = f.scratch
	case c.Read != nil:
		if err := c.Currency.admit(v); err != nil {
			return nil, err
		}
		var ok bool
		if f.scratch, ok = c.Read(f.scratch[:0], v); ok && len(f.scratch) > 0 {
			if !c.holdsAsWritten(v, f.scratch) {
				v = f.scratch
			}
		} else if c.Strict {
			return nil, c.unread()
		}
	}
	if c.Declared.Kind != udx.Unknown {
		checked, err := f.check(c, &c.Declared, v)
		if err != nil {
			return nil, err
		}
		f.scratch = append(f.scratch[:0], checked...) // the next check reuses f.spare
		v = f.scratch
	}
	return f.check(c, &c.Type, v)
}

func (c *Column) unread() error {
	if c.Declared.Kind != udx.Unknown {
		return errors.New("it is not in the declared format")
	}
	return errReading
}

// holdsAsWritten reports whether the column is one of numbers, and the field's reader
// made something else of a number. The FIX date 20260131 meets such a column if its
// tag was in no dictionary when the table was made.
func (c *Column) holdsAsWritten(written, read []byte) bool {
	if c.Strict || c.Type.Kind < udx.Integer || c.Type.Kind > udx.Float {
		return false
	}
	_, _, wasNumber := value.Plain(written)
	_, _, isNumber := value.Plain(read)
	return wasNumber && !isNumber
}

func (f *Fitter) missing(row []udx.Cell, required int) *Misfit {
	for _, cell := range row {
		if f.Columns[cell.Field-1].Required {
			required--
		}
	}
	if required == 0 {
		return nil
	}
	has := map[udx.FieldID]bool{}
	for _, cell := range row {
		has[cell.Field] = true
	}
	for i := range f.Columns {
		if f.Columns[i].Required && !has[udx.FieldID(i+1)] {
			return &Misfit{Column: &f.Columns[i], Null: true}
		}
	}
	return nil
}

// Unusual reports whether a column of a kind may be given values that limits refuse.
func Unusual(kind udx.Kind, limits udx.Limits) bool {
	switch kind {
	case udx.Integer:
		return limits.NoMinInt
	case udx.Decimal:
		return limits.NoOddDecimals
	case udx.Float:
		return limits.NoOddFloats
	case udx.Date, udx.Timestamp, udx.TimestampTZ:
		return limits.NoOddDates
	}
	return limits.NoNUL && kind != udx.Binary && infer.Sized(kind)
}

// OrLenient returns a reader that tries read, and then the usual spellings of
// values that were declared to be of a kind.
func OrLenient(read udx.Reader, kind udx.Kind) udx.Reader {
	lenient := value.Lenient(kind)
	if read == nil {
		return lenient
	}
	return func(dst, v []byte) ([]byte, bool) {
		if out, ok := read(dst, v); ok || lenient == nil {
			return out, ok
		}
		return lenient(dst, v)
	}
}
