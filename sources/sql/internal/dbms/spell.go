package dbms

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Boolean reads 1, 0, t, f, true and false.
func Boolean(dst, v []byte) ([]byte, bool) {
	switch string(v) {
	case "1", "t", "true":
		return append(dst, "true"...), true
	case "0", "f", "false":
		return append(dst, "false"...), true
	}
	return dst, false
}

// Hex reads bytes in hexadecimal.
func Hex(dst, v []byte) ([]byte, bool) {
	dst, err := hex.AppendDecode(dst, v)
	return dst, err == nil
}

// CheckMoment returns a reader that passes only real values of a date or time kind.
func CheckMoment(kind udx.Kind) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		var m value.Moment
		return append(dst, v...), m.Parse(v) && m.Kind == kind
	}
}

// InUTC returns a reader for timestamps that are in UTC but do not say so.
func InUTC(read udx.Reader) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		dst, ok := read(dst, v)
		if era, bc := bytes.CutSuffix(dst, []byte(" BC")); bc {
			return append(era, "+00 BC"...), ok
		}
		return append(dst, "+00"...), ok
	}
}

// YearsAndMonths reads an interval as standard SQL spells it: -1-2.
func YearsAndMonths(dst, v []byte) ([]byte, bool) { return interval(dst, v, "-", "Y", "M") }

// DaysAndTime reads an interval as standard SQL spells it: -1 02:03:04.5.
func DaysAndTime(dst, v []byte) ([]byte, bool) { return interval(dst, v, " ::", "DT", "H", "M", "S") }

func interval(dst, v []byte, separators string, units ...string) ([]byte, bool) {
	v, negative := bytes.CutPrefix(bytes.TrimPrefix(v, []byte("+")), []byte("-"))
	dst = append(dst, 'P')
	for i, unit := range units {
		part := v
		if i < len(separators) {
			part, v, _ = bytes.Cut(v, []byte(separators[i:i+1]))
		}
		whole, fraction, _ := bytes.Cut(part, []byte("."))
		n, err := strconv.ParseUint(string(whole), 10, 63)
		if err != nil || len(bytes.Trim(fraction, "0123456789")) > 0 {
			return dst, false
		}
		fraction = bytes.TrimRight(fraction, "0")
		if negative && (n > 0 || len(fraction) > 0) {
			dst = append(dst, '-')
		}
		dst = strconv.AppendUint(dst, n, 10)
		if len(fraction) > 0 {
			dst = append(append(dst, '.'), fraction...)
		}
		dst = append(dst, unit...)
	}
	return dst, true
}

// RespellAsJSON replaces dst[start:], a raw value of the column, with its JSON.
func RespellAsJSON(dst []byte, start int, c *Column) ([]byte, bool) {
	// Each step appends to dst, which serves as scratch space.
	from, ok := start, true
	if c.Spell != nil {
		from = len(dst)
		dst, ok = c.Spell(dst, dst[start:])
	}
	end := len(dst)
	dst = rowtext.AppendJSON(dst, dst[from:], c.Type.Kind)
	return append(dst[:start], dst[end:]...), ok
}
