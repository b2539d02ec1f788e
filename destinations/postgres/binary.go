package postgres

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"regexp"
	"strconv"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// COPY's binary format moves the reading of numbers and times from the server's
// one core to all of the client's.
const (
	binaryHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"
	// A field's length is one of these if it has no value. The server refuses
	// the second, and names its row and column.
	nullField, invalidField = math.MaxUint32, math.MaxUint32 - 1
)

// binaryWriters returns what appends each column's values, or nil if a column
// has a type that only the server can read.
func binaryWriters(columns []sqlload.Column) []udx.Reader {
	bounds := regexp.MustCompile(`\(.*\)`)
	writers := make([]udx.Reader, len(columns))
	for i, c := range columns {
		writers[i] = binaryWriter(bounds.ReplaceAllString(c.Declared, ""))
		if writers[i] == nil {
			return nil
		}
	}
	return writers
}

func binaryWriter(declared string) udx.Reader {
	switch declared {
	case "text", "character varying", "character", "bytea", "json":
		return func(dst, v []byte) ([]byte, bool) { return append(dst, v...), true }
	case "jsonb":
		const version = 1
		return func(dst, v []byte) ([]byte, bool) { return append(append(dst, version), v...), true }
	case "boolean":
		return appendBoolean
	case "smallint":
		return integerWriter(16)
	case "integer":
		return integerWriter(32)
	case "bigint":
		return integerWriter(64)
	case "real":
		return func(dst, v []byte) ([]byte, bool) {
			f, err := strconv.ParseFloat(string(v), 32)
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(f))), err == nil
		}
	case "double precision":
		return func(dst, v []byte) ([]byte, bool) {
			f, err := strconv.ParseFloat(string(v), 64)
			return binary.BigEndian.AppendUint64(dst, math.Float64bits(f)), err == nil
		}
	case "numeric":
		return appendNumeric
	case "date":
		return appendDate
	case "time without time zone":
		return appendTime
	case "timestamp without time zone":
		return timestampWriter(udx.Timestamp)
	case "timestamp with time zone":
		return timestampWriter(udx.TimestampTZ)
	case "uuid":
		return appendUUID
	}
	return nil
}

func binaryEncoder(writers []udx.Reader) udx.Encoder {
	row := make([]udx.Cell, len(writers))
	return func(dst []byte, b *udx.Batch) []byte {
		for i := range b.Rows {
			b.Spread(i, row)
			dst = binary.BigEndian.AppendUint16(dst, uint16(len(row)))
			for column, cell := range row {
				dst = binary.BigEndian.AppendUint32(dst, nullField)
				if cell.Field == 0 {
					continue
				}
				out, ok := writers[column](dst, b.Value(cell))
				length := uint32(len(out) - len(dst))
				if !ok {
					length = invalidField
				}
				binary.BigEndian.PutUint32(out[len(dst)-4:], length)
				dst = out
			}
		}
		return dst
	}
}

func appendBoolean(dst, v []byte) ([]byte, bool) {
	if string(v) == "true" {
		return append(dst, 1), true
	}
	return append(dst, 0), string(v) == "false"
}

func appendSigned(dst []byte, n int64, bits int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)<<(64-bits))[:len(dst)+bits/8]
}

func integerWriter(bits int) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		n, err := strconv.ParseInt(string(v), 10, bits)
		return appendSigned(dst, n, bits), err == nil
	}
}

// epoch is the start of 2000, from which dates and timestamps count.
const epoch = 946684800

// The server's years. It checks the exact bounds; these keep the counts from wrapping.
const firstYear, lastTimestampYear, lastDateYear = -4713, 294276, 5874897

func appendDate(dst, v []byte) ([]byte, bool) {
	var m value.Moment
	if !m.Parse(v) {
		return appendInfinity(dst, v, 32)
	}
	days := (m.Time().Unix() - epoch) / (24 * 3600)
	return appendSigned(dst, days, 32), m.Kind == udx.Date && m.Year >= firstYear && m.Year <= lastDateYear
}

func appendTime(dst, v []byte) ([]byte, bool) {
	var m value.Moment
	if !m.Parse(v) {
		return appendSigned(dst, 24*3600*1e6, 64), string(v) == "24:00:00"
	}
	return appendSigned(dst, m.Time().UnixMicro(), 64), m.Kind == udx.Time && m.Digits <= 6
}

func timestampWriter(kind udx.Kind) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		var m value.Moment
		if !m.Parse(v) {
			return appendInfinity(dst, v, 64)
		}
		micros := (m.Time().Unix()-epoch)*1e6 + int64(m.Nanos/1000)
		return appendSigned(dst, micros, 64), m.Kind == kind && m.Digits <= 6 && m.Year >= firstYear && m.Year <= lastTimestampYear
	}
}

func appendInfinity(dst, v []byte, bits int) ([]byte, bool) {
	largest := int64(math.MaxInt64) >> (64 - bits)
	if string(v) == "infinity" {
		return appendSigned(dst, largest, bits), true
	}
	return appendSigned(dst, ^largest, bits), string(v) == "-infinity"
}

// appendNumeric writes how many digits of base 10,000 there are, the power of the
// first, the sign and the decimal scale, and then those digits.
func appendNumeric(dst, v []byte) ([]byte, bool) {
	var sign uint64
	switch string(v) {
	case "NaN":
		sign, v = 0xc000, nil
	case "Infinity":
		sign, v = 0xd000, nil
	case "-Infinity":
		sign, v = 0xf000, nil
	default:
		if len(v) == 0 {
			return dst, false
		}
		if v[0] == '-' {
			sign, v = 0x4000, v[1:]
		}
	}
	whole, fraction, _ := bytes.Cut(v, []byte("."))
	before, after := (len(whole)+3)/4, (len(fraction)+3)/4
	dst = binary.BigEndian.AppendUint64(dst, uint64(before+after)<<48|uint64(uint16(before-1))<<32|sign<<16|uint64(len(fraction)))
	ok := before <= 1<<15 && len(fraction) < 1<<14
	group, filled := uint16(0), 4*before-len(whole)
	for _, digits := range [...][]byte{whole, fraction, []byte("000")[:4*after-len(fraction)]} {
		for _, c := range digits {
			ok = ok && c-'0' <= 9
			group, filled = group*10+uint16(c-'0'), filled+1
			if filled == 4 {
				dst, group, filled = binary.BigEndian.AppendUint16(dst, group), 0, 0
			}
		}
	}
	return dst, ok
}

func appendUUID(dst, v []byte) ([]byte, bool) {
	for part := range bytes.SplitSeq(v, []byte("-")) {
		var err error
		if dst, err = hex.AppendDecode(dst, part); err != nil {
			return dst, false
		}
	}
	return dst, true
}
