// Package columnar turns flat rows into typed columns, a block at a time, for
// the ORC and Parquet writers.
package columnar

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/rowchute/rowchute/internal/format/nested"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Vector is a run of one column. Present has a slot for each row, and the other
// slices have an entry for each slot that is not NULL.
type Vector struct {
	Type    udx.Type
	Present []bool
	// Ints holds integers, booleans as 0 and 1, the bits of floats as float64,
	// days or seconds since 1970, the low half of unscaled decimals, and the
	// lengths of text, binary, lists and maps.
	Ints []int64
	// Extra holds the nanoseconds of timestamps and the high half of decimals.
	Extra []int64
	Bytes []byte
	// Members have a slot for each entry of a list or a map, or for each struct.
	Members []Vector

	entries    int // slots in each member
	checkStamp StampCheck
}

// StampCheck refuses the timestamps that a format cannot hold.
type StampCheck func(seconds int64, nanos int) error

func newVector(t udx.Type, check StampCheck) Vector {
	v := Vector{Type: t, checkStamp: check}
	for _, m := range t.Members {
		v.Members = append(v.Members, newVector(m.Type, check))
	}
	return v
}

// pad fills the vector with NULLs up to the given number of slots.
func (v *Vector) pad(slots int) {
	if n := len(v.Present); n < slots {
		v.Present = slices.Grow(v.Present, slots-n)[:slots]
		clear(v.Present[n:])
	}
}

// add appends a value. If it fails, truncate must clear up.
func (v *Vector) add(text []byte) error {
	var n int64
	ok := true
	switch t := &v.Type; t.Kind {
	case udx.Text, udx.Binary:
		n = int64(len(text))
		if t.Chars > 0 && len(text) > t.Chars {
			ok = utf8.RuneCount(text) <= t.Chars
		}
		if ok {
			v.Bytes = append(v.Bytes, text...)
		}
	case udx.Boolean:
		if string(text) == "true" {
			n = 1
		} else {
			ok = string(text) == "false"
		}
	case udx.Integer:
		n, ok = parseInteger(text, t.Bits)
	case udx.Float:
		f, err := strconv.ParseFloat(unsafe.String(unsafe.SliceData(text), len(text)), t.Bits)
		n, ok = int64(math.Float64bits(f)), err == nil
	case udx.Decimal:
		var d Int128
		if d, ok = parseDecimal(text, t.Precision, t.Scale); ok {
			n, v.Extra = int64(d.Low), append(v.Extra, d.High)
		}
	case udx.Date, udx.Timestamp, udx.TimestampTZ:
		return v.addMoment(text)
	default:
		return v.addNested(text)
	}
	if !ok {
		return v.misfit(text)
	}
	v.Ints, v.Present = append(v.Ints, n), append(v.Present, true)
	return nil
}

func (v *Vector) misfit(text []byte) error { return fmt.Errorf("%.60q does not fit %s", text, v.Type) }

func (v *Vector) addMoment(text []byte) error {
	var m value.Moment
	if !m.Parse(text) || m.Kind != v.Type.Kind || m.Digits > v.Type.Scale || !m.Ordinary() {
		return v.misfit(text)
	}
	n := m.Time().Unix()
	if m.Kind == udx.Date {
		n /= 24 * 60 * 60
	} else {
		if v.checkStamp != nil {
			if err := v.checkStamp(n, m.Nanos); err != nil {
				return err
			}
		}
		v.Extra = append(v.Extra, int64(m.Nanos))
	}
	v.Ints, v.Present = append(v.Ints, n), append(v.Present, true)
	return nil
}

func (v *Vector) addNested(text []byte) error {
	err := nested.Walk(text, &v.Type, func(member int, text []byte, null bool) error {
		m := &v.Members[member]
		if null {
			m.Present = append(m.Present, false)
			return nil
		}
		return m.add(text)
	})
	if err != nil {
		return err
	}
	n := 1
	if v.Type.Kind != udx.Struct {
		n = len(v.Members[0].Present) - v.entries
	}
	v.entries += n
	for i := range v.Members {
		v.Members[i].pad(v.entries)
	}
	v.Ints, v.Present = append(v.Ints, int64(n)), append(v.Present, true)
	return nil
}

// Flags views booleans as bytes of 0 and 1, which can be scanned many at a time.
func Flags(slots []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(slots))), len(slots))
}

// extent returns how many values the given slots have, and the sum of their
// lengths, where the values are those at the start or the end of Ints.
func (v *Vector) extent(slots []bool, atEnd bool) (values, length int) {
	values = bytes.Count(Flags(slots), []byte{1})
	if v.Type.Kind != udx.Text && v.Type.Kind != udx.Binary && v.Members == nil {
		return values, 0
	}
	lengths := v.Ints[:values]
	if atEnd {
		lengths = v.Ints[len(v.Ints)-values:]
	}
	for _, n := range lengths {
		length += int(n)
	}
	return values, length
}

// truncate drops all but the first slots.
func (v *Vector) truncate(slots int) {
	slots = min(slots, len(v.Present))
	values, length := v.extent(v.Present[slots:], true)
	v.Present, v.Ints = v.Present[:slots], v.Ints[:len(v.Ints)-values]
	v.Extra = v.Extra[:min(len(v.Extra), len(v.Ints))]
	if v.Members == nil {
		v.Bytes = v.Bytes[:len(v.Bytes)-length]
		return
	}
	v.entries -= length
	for i := range v.Members {
		v.Members[i].truncate(v.entries)
	}
}

func (v *Vector) reset() {
	v.Present, v.Ints, v.Extra, v.Bytes, v.entries = v.Present[:0], v.Ints[:0], v.Extra[:0], v.Bytes[:0], 0
	for i := range v.Members {
		v.Members[i].reset()
	}
}

// Split returns the first slots and the rest, as views of the vector.
func (v *Vector) Split(slots int) (head, tail Vector) {
	head.Type, tail.Type = v.Type, v.Type
	values, length := v.extent(v.Present[:slots], false)
	head.Present, tail.Present = v.Present[:slots], v.Present[slots:]
	head.Ints, tail.Ints = v.Ints[:values], v.Ints[values:]
	if len(v.Extra) > 0 {
		head.Extra, tail.Extra = v.Extra[:values], v.Extra[values:]
	}
	if v.Members == nil {
		head.Bytes, tail.Bytes = v.Bytes[:length], v.Bytes[length:]
	}
	for i := range v.Members {
		h, t := v.Members[i].Split(length)
		head.Members, tail.Members = append(head.Members, h), append(tail.Members, t)
	}
	return head, tail
}

// Decimal returns the ith value of a decimal vector, unscaled.
func (v *Vector) Decimal(i int) Int128 { return Int128{High: v.Extra[i], Low: uint64(v.Ints[i])} }

// Float returns the ith value of a float vector.
func (v *Vector) Float(i int) float64 { return math.Float64frombits(uint64(v.Ints[i])) }
