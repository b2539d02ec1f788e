package fit

import (
	"bytes"
	"math"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// shortcut is what it takes to see that an ordinary number or time fits a column
// whose Care is Check. The zero shortcut lets nothing through.
type shortcut struct {
	// kind is Decimal for any number.
	kind udx.Kind
	// whole and scale are the digits that are sure to fit, before and after the point.
	whole, scale int
}

func (c *Column) shortcut() shortcut {
	if c.Care != Check || c.Base64 || c.Nanos != 0 || c.Nulls.HasDigits() {
		return shortcut{}
	}
	s := shortcutInto(c.Type)
	if c.Declared.Kind == udx.Unknown {
		return s
	}
	if declared := shortcutInto(c.Declared); declared.kind == s.kind {
		return shortcut{s.kind, min(s.whole, declared.whole), min(s.scale, declared.scale)}
	}
	return shortcut{}
}

// declaredText reports whether only its length can keep a value out.
func (c *Column) declaredText() bool {
	return c.Type.Kind == udx.Text && c.Declared.Kind == udx.Text && c.From.Kind != udx.Binary && c.Read == nil && c.Entry == nil && !c.Base64
}

func shortcutInto(t udx.Type) shortcut {
	switch {
	case t.Kind == udx.Integer:
		return shortcut{udx.Decimal, integerDigits(t.Bits) - 1, 0}
	case t.Kind == udx.Decimal && t.Precision == 0:
		return shortcut{udx.Decimal, math.MaxInt, math.MaxInt}
	case t.Kind == udx.Decimal && t.Scale != udx.AnyScale:
		return shortcut{udx.Decimal, t.Precision - t.Scale, t.Scale}
	case t.Kind >= udx.Date && t.Kind <= udx.TimestampTZ:
		return shortcut{t.Kind, 0, t.Scale}
	}
	return shortcut{}
}

func (s *shortcut) admits(v []byte) bool {
	if s.kind == udx.Decimal {
		whole, scale, ok := value.Plain(v)
		return ok && whole <= s.whole && scale <= s.scale
	}
	var m value.Moment
	return m.Parse(v) && m.Kind == s.kind && m.Digits <= s.scale && m.Ordinary()
}

// fitUsual fits a cell as fitValue would, or leaves it as it is and returns false.
func (f *Fitter) fitUsual(b *udx.Batch, cell *udx.Cell, c *Column, v []byte) bool {
	s := &f.shortcuts[cell.Field-1]
	if s.kind == udx.Unknown || cell.Flags&udx.Joined != 0 || len(v) == 0 {
		return false
	}
	if c.Read == nil || c.KeepsPlain && s.kind == udx.Decimal {
		return s.admits(v)
	}
	data, ok := c.Read(b.Data, v)
	if !ok || !s.admits(data[len(b.Data):]) {
		return false
	}
	if !bytes.Equal(v, data[len(b.Data):]) && c.Currency.admit(v) != nil {
		return false
	}
	b.Data, cell.Start, cell.End = data, uint32(len(b.Data)), uint32(len(data))
	return true
}
