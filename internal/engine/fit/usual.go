package fit

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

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
	// keepsNumbers is set if a plain number that fits needs no change.
	keepsNumbers bool
}

func (c *Column) shortcut() shortcut {
	s := c.bounds()
	s.keepsNumbers = s.kind == udx.Decimal && (c.Read == nil || c.KeepsPlain)
	return s
}

func (c *Column) bounds() shortcut {
	if c.Care != Check || c.Base64 || c.Nanos != 0 || c.Nulls.HasDigits() {
		return shortcut{}
	}
	s := shortcutInto(c.Type)
	if c.Declared.Kind == udx.Unknown {
		return s
	}
	if declared := shortcutInto(c.Declared); declared.kind == s.kind {
		return shortcut{kind: s.kind, whole: min(s.whole, declared.whole), scale: min(s.scale, declared.scale)}
	}
	return shortcut{}
}

// declaredText reports whether only its length can keep a value out.
func (c *Column) declaredText() bool {
	return c.Type.Kind == udx.Text && c.Declared.Kind == udx.Text && c.From.Kind != udx.Binary && c.Read == nil &&
		c.Entry == nil &&
		!c.Base64
}

func shortcutInto(t udx.Type) shortcut {
	switch {
	case t.Kind == udx.Integer:
		return shortcut{kind: udx.Decimal, whole: integerDigits(t.Bits) - 1}
	case t.Kind == udx.Decimal && t.Precision == 0:
		return shortcut{kind: udx.Decimal, whole: math.MaxInt, scale: math.MaxInt}
	case t.Kind == udx.Decimal && t.Scale != udx.AnyScale:
		return shortcut{kind: udx.Decimal, whole: t.Precision - t.Scale, scale: t.Scale}
	case t.Kind >= udx.Date && t.Kind <= udx.TimestampTZ:
		return shortcut{kind: t.Kind, scale: t.Scale}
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

// keepsShortNumber reports whether a cell is a plain number of up to 16 digits and
// point that fits as it is. It tests all the bytes at once, since a loop that ends
// at a different digit in each row spends its time on mispredicted branches.
func (s *shortcut) keepsShortNumber(data []byte, cell udx.Cell) bool {
	const window = 16
	if !s.keepsNumbers || cell.Flags&udx.Joined != 0 || int(cell.Start)+window+1 > len(data) {
		return false
	}
	signBytes := (uint32(data[cell.Start]^'-') - 1) >> 31
	v, size := (*[window]byte)(data[cell.Start+signBytes:]), cell.End-cell.Start-signBytes
	if size-1 >= window {
		return false
	}
	others := (nonDigits(v[:8]) | nonDigits(v[8:])<<8) & (1<<size - 1)
	whole, scale := int(size), 0
	if others != 0 {
		whole = bits.TrailingZeros32(others)
		scale = int(size) - whole - 1
		if others&(others-1) != 0 || v[whole%window] != '.' || whole == 0 || scale == 0 {
			return false
		}
	}
	// "007" and "-0" are not plain.
	return whole <= s.whole && scale <= s.scale && (v[0] != '0' || whole == 1 && signBytes == 0)
}

// nonDigits has a bit for each of eight bytes that is no digit. A byte outside
// ASCII may set the next one's too.
func nonDigits(eight []byte) uint32 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64(eight) ^ '0'*ones
	flags := (word | (word + (0x80-10)*ones)) >> 7 & ones
	return uint32(flags * 0x0102040810204080 >> 56)
}

// fitUsual fits a cell as fitValue would, or leaves it as it is and returns false.
func (f *Fitter) fitUsual(b *udx.Batch, cell *udx.Cell, c *Column, v []byte) bool {
	s := &f.shortcuts[cell.Field-1]
	if s.kind == udx.Unknown || cell.Flags&udx.Joined != 0 || len(v) == 0 {
		return false
	}
	if c.Read == nil || s.keepsNumbers {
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
