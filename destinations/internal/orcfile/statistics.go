package orcfile

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// statistics describe a row group, a stripe or a file of one column. Readers
// skip whatever these rule out, so a range may be too wide but never too narrow.
type statistics struct {
	values  uint64
	hasNull bool
	// low and high bound integers, dates, lengths and decimals. A timestamp has
	// its second in High and its nanoseconds in Low.
	low, high columnar.Int128
	// sum adds up integers, trues or lengths.
	sum       int64
	overflows bool
	// A NaN is left out of the range, and shows in the sum.
	lowFloat, highFloat, sumFloat float64
	// lowText and highText are cut to just past maxBoundBytes.
	lowText, highText []byte
	// lateBMP marks text that has characters from U+E000 to U+FFFF.
	lateBMP bool
}

const (
	statisticsBytes = int(unsafe.Sizeof(statistics{}))
	maxBoundBytes   = 1024
)

func measure(v *columnar.Vector) statistics {
	s := statistics{values: uint64(len(v.Ints))}
	if s.values == 0 {
		return s
	}
	switch v.Type.Kind {
	case udx.Float:
		s.lowFloat, s.highFloat = math.Inf(1), math.Inf(-1)
		for i := range v.Ints {
			f := v.Float(i)
			s.sumFloat += f
			if !math.IsNaN(f) {
				s.lowFloat, s.highFloat = min(s.lowFloat, f), max(s.highFloat, f)
			}
		}
	case udx.Text:
		s.measureText(v)
	case udx.Decimal:
		s.measurePairs(v.Extra, v.Ints)
	case udx.Timestamp, udx.TimestampTZ:
		s.measurePairs(v.Ints, v.Extra)
	default:
		s.low.High, s.high.High = slices.Min(v.Ints), slices.Max(v.Ints)
		for _, n := range v.Ints {
			s.add(n)
		}
	}
	return s
}

func (s *statistics) add(n int64) {
	sum := s.sum + n
	s.sum, s.overflows = sum, s.overflows || (sum^s.sum)&(sum^n) < 0
}

func (s *statistics) measurePairs(highs, lows []int64) {
	s.low = columnar.Int128{High: highs[0], Low: uint64(lows[0])}
	s.high = s.low
	for i := range highs {
		s.widen(columnar.Int128{High: highs[i], Low: uint64(lows[i])})
	}
}

func (s *statistics) widen(n columnar.Int128) {
	if n.Less(s.low) {
		s.low = n
	} else if s.high.Less(n) {
		s.high = n
	}
}

func (s *statistics) measureText(v *columnar.Vector) {
	text := v.Bytes
	low, high := text[:v.Ints[0]], text[:v.Ints[0]]
	for _, n := range v.Ints {
		value := text[:n]
		text = text[n:]
		if n > 0 && len(low) > 0 && value[0] > low[0] && value[0] < high[0] {
			continue
		}
		if bytes.Compare(value, low) < 0 {
			low = value
		} else if bytes.Compare(value, high) > 0 {
			high = value
		}
	}
	s.lowText, s.highText = bytes.Clone(low[:min(len(low), maxBoundBytes+1)]), bytes.Clone(high[:min(len(high), maxBoundBytes+1)])
	s.sum = int64(len(v.Bytes))
	s.lateBMP = bytes.IndexByte(v.Bytes, 0xEE) >= 0 || bytes.IndexByte(v.Bytes, 0xEF) >= 0
}

func (s *statistics) merge(other *statistics) {
	hasNull := s.hasNull || other.hasNull
	if s.values == 0 {
		*s = *other
	} else if other.values > 0 {
		s.values += other.values
		s.widen(other.low)
		s.widen(other.high)
		s.add(other.sum)
		s.overflows = s.overflows || other.overflows
		s.lowFloat, s.highFloat = min(s.lowFloat, other.lowFloat), max(s.highFloat, other.highFloat)
		s.sumFloat += other.sumFloat
		if bytes.Compare(other.lowText, s.lowText) < 0 {
			s.lowText = other.lowText
		}
		if bytes.Compare(other.highText, s.highText) > 0 {
			s.highText = other.highText
		}
		s.lateBMP = s.lateBMP || other.lateBMP
	}
	s.hasNull = hasNull
}

// encode returns the ColumnStatistics message.
func (s *statistics) encode(t *udx.Type) message {
	m := message{}.uint(1, s.values).bool(10, s.hasNull)
	var field int
	var typed message
	switch t.Kind {
	case udx.Boolean:
		return m.bytes(5, typed.packed(1, uint64(s.sum)))
	case udx.Binary:
		return m.bytes(8, typed.sint(1, s.sum))
	case udx.Struct:
		return m
	case udx.Integer:
		field, typed = 2, typed.sint(1, s.low.High).sint(2, s.high.High)
		if !s.overflows {
			typed = typed.sint(3, s.sum)
		}
	case udx.Float:
		field, typed = 3, s.encodeFloats()
	case udx.Text:
		field, typed = 4, s.encodeText()
		if typed == nil {
			return m
		}
	case udx.Decimal:
		field, typed = 6, typed.text(1, s.low.Text(t.Scale)).text(2, s.high.Text(t.Scale))
	case udx.Date:
		field, typed = 7, typed.sint(1, s.low.High).sint(2, s.high.High)
	case udx.Timestamp, udx.TimestampTZ:
		field, typed = 9, s.encodeTimestamps()
	case udx.List, udx.Map:
		field, typed = 12, typed.uint(1, uint64(s.low.High)).uint(2, uint64(s.high.High)).uint(3, uint64(s.sum))
	}
	if s.values == 0 {
		typed = nil
	}
	return m.bytes(field, typed)
}

func (s *statistics) encodeFloats() message {
	low, high := s.lowFloat, s.highFloat
	if low > high {
		low, high = math.NaN(), math.NaN()
	}
	// SQL's zeros are equal, but Java's reader puts -0 below 0.
	if low == 0 {
		low = math.Copysign(0, -1)
	}
	if high == 0 {
		high = math.Abs(high)
	}
	return message{}.double(1, low).double(2, high).double(3, s.sumFloat)
}

func (s *statistics) encodeTimestamps() message {
	// Spark compares the range with a constant in the Julian calendar, where the
	// same date is up to two days earlier before 200, and ten later before 1582.
	const day, year200, gregorianStart = 24 * 60 * 60, -55850601600, -12219292800
	low, high := s.low, s.high
	if low.High < year200 {
		low.High -= 2 * day
	}
	if high.High < gregorianStart {
		high.High += 10 * day
	}
	millis := func(t columnar.Int128) int64 { return t.High*1000 + int64(t.Low/1e6) }
	return message{}.sint(3, millis(low)).sint(4, millis(high)).uint(5, low.Low%1e6+1).uint(6, high.Low%1e6+1)
}

// encodeText returns the StringStatistics, or nil if the text has no upper bound.
func (s *statistics) encodeText() message {
	m := message{}.sint(3, s.sum)
	if low := s.boundPrefix(s.lowText); len(low) == len(s.lowText) {
		m = m.bytes(1, low)
	} else {
		m = m.bytes(4, low)
	}
	high := s.boundPrefix(s.highText)
	if len(high) == len(s.highText) {
		return m.bytes(2, high)
	}
	for len(high) > 0 {
		last, size := utf8.DecodeLastRune(high)
		high = high[:len(high)-size]
		if last < 0xD7FF {
			return m.bytes(5, utf8.AppendRune(slices.Clip(high), last+1))
		}
	}
	return nil
}

// boundPrefix returns as much of an extreme as a bound can use. Java's reader
// compares in UTF-16, where characters past U+FFFF come before those from U+E000
// up, so where the two may meet a bound stops short of both.
func (s *statistics) boundPrefix(text []byte) []byte {
	if s.lateBMP {
		if i := slices.IndexFunc(text, func(c byte) bool { return c >= 0xEE }); i >= 0 {
			text = text[:i]
		}
	}
	n := min(len(text), maxBoundBytes)
	for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}
