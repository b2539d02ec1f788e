package fit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

var (
	errOtherKind = errors.New("it is not of that type")
	errSpelling  = errors.New("its spelling would be lost")
	errReading   = errors.New("it cannot be read for certain in the way that the column's other values are")
	errRange     = errors.New("it is out of range")
	errRounded   = errors.New("it would be rounded")
	errNoSuch    = errors.New("the destination has no such value")
	errNUL       = errors.New("the destination's text cannot hold a zero byte")
)

// check returns v in the spelling of the type to, or why it would not survive.
// The result may lie in f.spare.
func (f *Fitter) check(c *Column, to *udx.Type, v []byte) ([]byte, error) {
	switch to.Kind {
	case udx.Integer, udx.Decimal, udx.Float:
		return f.checkNumber(c, to, v)
	case udx.Date, udx.Time, udx.TimeTZ, udx.Timestamp, udx.TimestampTZ:
		return f.checkMoment(c, to, v)
	case udx.Boolean:
		var ok bool
		f.spare, ok = value.ReadBoolean(f.spare[:0], v)
		return f.spare, unless(ok, errOtherKind)
	case udx.UUID:
		return v, unless(len(v) == 36 && uuid.Validate(string(v)) == nil, errOtherKind)
	case udx.Interval:
		_, fraction, _ := bytes.Cut(v, []byte{'.'})
		if len(bytes.TrimRight(fraction, "0S")) > to.Scale {
			return v, errRounded
		}
		return v, unless(v[0] == 'P', errOtherKind)
	case udx.JSON:
		if !c.From.Kind.IsJSON() && !json.Valid(v) {
			return v, errOtherKind
		}
	case udx.List, udx.Map, udx.Struct:
		if c.From.Kind != to.Kind {
			return v, errOtherKind
		}
	}
	return v, f.checkText(c, to, v)
}

func unless(ok bool, err error) error {
	if ok {
		return nil
	}
	return err
}

func (f *Fitter) checkText(c *Column, to *udx.Type, v []byte) error {
	switch {
	case to.Length > 0 && len(v) > to.Length:
		return fmt.Errorf("it has %d bytes", len(v))
	case to.Kind == udx.Binary:
	case to.Chars > 0 && len(v) > to.Chars && utf8.RuneCount(v) > to.Chars:
		return fmt.Errorf("it has %d characters", utf8.RuneCount(v))
	case c.From.Kind == udx.Binary && !utf8.Valid(v):
		return errors.New("it is not UTF-8")
	case f.hasNUL && bytes.IndexByte(v, 0) >= 0:
		return errNUL
	}
	return nil
}

func (f *Fitter) checkNumber(c *Column, to *udx.Type, v []byte) ([]byte, error) {
	written := v
	whole, scale, ok := value.Plain(v)
	if !ok {
		if value.IsOddNumber(v) {
			has := to.Kind == udx.Float && !f.Limits.NoOddFloats || to.Kind == udx.Decimal && !f.Limits.NoOddDecimals
			return v, unless(has, errNoSuch)
		}
		if f.spare, ok = value.ReadNumber(f.spare[:0], v); !ok {
			return v, errOtherKind
		}
		numeric := c.From.Kind == udx.Decimal || c.From.Kind == udx.Float || to.Kind == udx.Float
		if !numeric || !value.IsExponentForm(v) && string(v) != "-0" {
			return v, errSpelling
		}
		v = f.spare
		whole, scale, _ = value.Plain(v)
	}
	switch {
	case to.Kind == udx.Float:
		return written, f.checkFloat(v, scale, cmp.Or(to.Bits, 64))
	case to.Kind == udx.Integer:
		v, scale = value.TrimScale(v, scale, 0)
		if scale > 0 {
			return v, errRounded
		}
		if whole < integerDigits(to.Bits) {
			return v, nil
		}
		n, err := strconv.ParseInt(string(v), 10, cmp.Or(to.Bits, 64))
		return v, unless(err == nil && (n != -1<<63 || !f.Limits.NoMinInt), errRange)
	case to.Precision == 0:
		return v, nil
	case to.Scale == udx.AnyScale:
		return v, unless(whole+scale <= to.Precision || value.Significant(v) <= to.Precision && whole+scale < 100, errRounded)
	}
	v, scale = value.TrimScale(v, scale, to.Scale)
	if scale > to.Scale {
		return v, errRounded
	}
	return v, unless(whole <= to.Precision-to.Scale, errRange)
}

// checkFloat lets a number through if the nearest float prints as that number.
func (f *Fitter) checkFloat(plain []byte, scale, bits int) error {
	nearest, err := strconv.ParseFloat(string(plain), bits)
	if err != nil {
		return errRange
	}
	plain, _ = value.TrimScale(plain, scale, 0)
	var space [64]byte
	printed := strconv.AppendFloat(space[:0], nearest, 'f', -1, bits)
	return unless(bytes.Equal(bytes.TrimPrefix(plain, []byte{'-'}), bytes.TrimPrefix(printed, []byte{'-'})), errRounded)
}

// finestDigits is how many digits of a second fit a column together with its column of
// nanoseconds, which has a fraction only if it was made for picoseconds.
func (f *Fitter) finestDigits(c *Column) int {
	if f.Columns[c.Nanos-1].Type.Kind == udx.Integer {
		return 9
	}
	return 12
}

func appendNanos(dst []byte, picos int) []byte {
	if picos%1000 == 0 {
		return strconv.AppendInt(dst, int64(picos/1000), 10)
	}
	return fmt.Appendf(dst, "%d.%03d", picos/1000, picos%1000)
}

func (f *Fitter) checkMoment(c *Column, to *udx.Type, v []byte) ([]byte, error) {
	var m value.Moment
	if !m.Parse(v) {
		if value.IsInfiniteTime(v) && to.Kind != udx.Time && to.Kind != udx.TimeTZ {
			return v, unless(!f.Limits.NoOddDates, errNoSuch)
		}
		var ok bool
		if f.spare, ok = value.ReadOtherTime(f.spare[:0], v); !ok || !m.Parse(f.spare) {
			return v, errOtherKind
		}
		v = f.spare
	}
	respell := m.Kind != to.Kind
	zoned := m.Kind == udx.TimeTZ || m.Kind == udx.TimestampTZ
	switch {
	case !respell, m.Kind == udx.Date && to.Kind == udx.Timestamp:
	case zoned && m.Kind-1 == to.Kind:
		// A format that fixes UTC, as FIX does, loses nothing with its zone.
		if m.Offset != 0 || c.Read == nil {
			return v, errors.New("its zone would be lost")
		}
	case m.Kind+1 == to.Kind && m.Kind != udx.Date && !zoned:
		return v, errors.New("it has no zone")
	default:
		return v, errOtherKind
	}
	if f.Limits.NoOddDates && !m.Ordinary() {
		return v, errNoSuch
	}
	if c.Nanos != 0 && m.Digits <= f.finestDigits(c) {
		picos := m.Nanos%1000*1000 + m.Picos
		m.Nanos -= m.Nanos % 1000
		f.picos = max(f.picos, picos) // a declared value is checked twice, and has lost them by the second time
		respell, m.Digits = respell || picos != 0, min(m.Digits, 6)
	}
	if m.Digits > to.Scale {
		return v, errRounded
	}
	if respell {
		f.spare = value.AppendTime(f.spare[:0], m.Local(), to.Kind)
		return f.spare, nil
	}
	return v, nil
}
