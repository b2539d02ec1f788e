package xsd

import (
	"bytes"
	"strconv"
	"time"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// The readers take the spellings that XML Schema allows. An attribute's value may have
// spaces around it.

func readNumber(dst, v []byte) ([]byte, bool) {
	if value.IsOddNumber(v) {
		return dst, false
	}
	return value.ReadNumber(dst, v)
}

func readInteger(dst, v []byte) ([]byte, bool) {
	out, ok := readNumber(dst, v)
	_, fraction, _ := bytes.Cut(out[len(dst):], []byte{'.'})
	return out, ok && len(bytes.Trim(fraction, "0")) == 0
}

// readFloat gives the nearest float, which is what the schema says that the digits mean.
func readFloat(dst, v []byte) ([]byte, bool) {
	v = bytes.TrimSpace(v)
	switch string(v) {
	case "INF", "+INF", "-INF", "NaN":
	default:
		if len(bytes.Trim(v, "0123456789+-.eE")) > 0 || bytes.ContainsAny(v, "xX_") {
			return dst, false
		}
	}
	f, err := strconv.ParseFloat(string(v), 64)
	return value.AppendFloat(dst, f, 64), err == nil
}

func readBoolean(dst, v []byte) ([]byte, bool) {
	switch string(bytes.TrimSpace(v)) {
	case "true", "1":
		return append(dst, "true"...), true
	case "false", "0":
		return append(dst, "false"...), true
	}
	return dst, false
}

// readDate takes the day as it is written, and leaves out its zone, for which a date has no place.
func readDate(dst, v []byte) ([]byte, bool) {
	v = bytes.TrimSpace(v)
	var m value.Moment
	day, zone := v[:min(len(v), len(time.DateOnly))], v[min(len(v), len(time.DateOnly)):]
	if len(zone) > 0 && (!m.Parse(append([]byte("00:00:00"), zone...)) || zone[0] == '.') {
		day = v
	}
	return append(dst, day...), m.Parse(day) && m.Kind == udx.Date
}

// readTime reads a time or a dateTime. It spells the midnight that ends a day, 24:00:00,
// as the start of the next.
func readTime(dst, v []byte) ([]byte, bool) {
	v = bytes.TrimSpace(v)
	var m value.Moment
	if m.Parse(v) {
		return append(dst, v...), m.Kind != udx.Date
	}
	start := bytes.Replace(v, []byte("24:00:00"), []byte("00:00:00"), 1)
	if !m.Parse(start) || m.Hour+m.Minute+m.Second+m.Digits > 0 {
		return dst, false
	}
	return value.AppendTime(dst, m.Local().AddDate(0, 0, 1), m.Kind), true
}
