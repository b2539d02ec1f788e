package postgres

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

const (
	moneyOID = 790
	// header is added to a length or a precision to make a type's modifier.
	header = 4
)

// column maps a type whose values come as text. A domain has its base's OID.
func column(oid uint32, modifier int) dbms.Column {
	clock := func(kind udx.Kind) udx.Type {
		if modifier < 0 {
			return udx.Type{Kind: kind, Scale: 6}
		}
		return udx.Type{Kind: kind, Scale: modifier}
	}
	c := dbms.Of(udx.Text)
	switch oid {
	case pgtype.BoolOID:
		c.Type.Kind, c.Spell = udx.Boolean, dbms.Boolean
	case pgtype.Int2OID:
		return dbms.Integer(16)
	case pgtype.Int4OID:
		return dbms.Integer(32)
	case pgtype.Int8OID:
		return dbms.Integer(0)
	case pgtype.OIDOID:
		return dbms.Of(udx.Integer)
	case pgtype.Float4OID:
		return dbms.Float(32)
	case pgtype.Float8OID:
		return dbms.Float(0)
	case pgtype.NumericOID:
		if modifier < header {
			return dbms.AnyDecimal()
		}
		// The scale is the low 11 bits, with a sign.
		return dbms.Decimal((modifier-header)>>16, int(int16(modifier-header)<<5>>5))
	case moneyOID:
		c = dbms.AnyDecimal()
		c.Select, c.Ordered = dbms.Around("", "::numeric"), false
	case pgtype.TextOID, pgtype.VarcharOID:
		c.Bytewise, c.Seekable = dbms.Around("", ` COLLATE "C"`), true
		fallthrough
	case pgtype.BPCharOID:
		c.Type.Chars = max(modifier-header, 0)
	case pgtype.ByteaOID:
		c.Type.Kind = udx.Binary
		c.Spell = func(dst, v []byte) ([]byte, bool) { return dbms.Hex(dst, v[len(`\x`):]) }
	case pgtype.DateOID:
		return dbms.Sorted(udx.Type{Kind: udx.Date}, nil)
	case pgtype.TimeOID:
		c = dbms.Expected(clock(udx.Time))
		c.Ordered = true
	case pgtype.TimetzOID:
		return dbms.Expected(clock(udx.TimeTZ))
	case pgtype.TimestampOID:
		return dbms.Sorted(clock(udx.Timestamp), nil)
	case pgtype.TimestamptzOID:
		return dbms.Sorted(clock(udx.TimestampTZ), nil)
	case pgtype.IntervalOID:
		c.Type, c.Fix = udx.Type{Kind: udx.Interval, Scale: 6}, "cast the column to text in --query"
		c.Spell = func(dst, v []byte) ([]byte, bool) { return append(dst, v...), !value.IsInfiniteTime(v) }
	case pgtype.UUIDOID:
		return dbms.Of(udx.UUID)
	case pgtype.JSONOID, pgtype.JSONBOID:
		return dbms.Of(udx.JSON)
	default:
		c.Opaque = true
	}
	return c
}

// pack asks for the binary form of the types that the server, which is the
// slower side, takes longest to spell.
func pack(oid uint32, c dbms.Column) dbms.Column {
	var spell udx.Reader
	switch oid {
	case pgtype.ByteaOID:
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		spell = func(dst, v []byte) ([]byte, bool) { return strconv.AppendInt(dst, integer(v), 10), true }
	case pgtype.Float4OID, pgtype.Float8OID:
		spell = spellFloat
	case pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		c.Earliest = new(time.Time)
		spell = func(dst, v []byte) ([]byte, bool) { return appendMoment(dst, v, c.Type.Kind), true }
	default:
		return c
	}
	c.Packed, c.Spell = true, spell
	return c
}

func integer(v []byte) int64 {
	switch len(v) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(v)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(v)))
	}
	return int64(binary.BigEndian.Uint64(v))
}

func spellFloat(dst, v []byte) ([]byte, bool) {
	if len(v) == 4 {
		return value.AppendFloat(dst, float64(math.Float32frombits(uint32(integer(v)))), 32), true
	}
	return value.AppendFloat(dst, math.Float64frombits(uint64(integer(v))), 64), true
}

// appendMoment spells a count of days or of microseconds since the year 2000.
func appendMoment(dst, v []byte, kind udx.Kind) []byte {
	const epoch = 946684800
	n, most := integer(v), int64(math.MaxInt64>>(64-8*len(v)))
	switch {
	case n == most:
		return append(dst, "infinity"...)
	case n == -most-1:
		return append(dst, "-infinity"...)
	case kind == udx.Date:
		return value.AppendTime(dst, time.Unix(epoch+n*86400, 0).UTC(), kind)
	}
	return value.AppendTime(dst, time.Unix(epoch+n/1e6, n%1e6*1e3).UTC(), kind)
}

// arrayColumn maps an array to JSON rather than to a list, since each value may
// have its own number of dimensions.
func arrayColumn(elementOID uint32) dbms.Column {
	element := column(elementOID, -1)
	if element.Select != nil {
		element = dbms.Of(udx.Text)
	}
	c := dbms.Of(udx.JSON)
	c.Fix = "JSON cannot keep an array's own bounds, so cast the column to text in --query"
	c.Spell = func(dst, v []byte) ([]byte, bool) {
		ok := v[0] == '{'
		for ok && len(v) > 0 {
			switch v[0] {
			case '{':
				dst, v = append(dst, '['), v[1:]
			case '}':
				dst, v = append(dst, ']'), v[1:]
			case ',':
				dst, v = append(dst, ','), v[1:]
			default:
				dst, v, ok = appendElement(dst, v, &element)
			}
		}
		return dst, ok
	}
	return c
}

// appendElement appends the element that starts v as JSON, and returns the rest of v.
func appendElement(dst, v []byte, element *dbms.Column) (out, rest []byte, ok bool) {
	start, end := len(dst), 1
	if v[0] == '"' {
		for ; v[end] != '"'; end++ {
			if v[end] == '\\' {
				end++
			}
			dst = append(dst, v[end])
		}
		end++
	} else if end = bytes.IndexAny(v, ",}"); string(v[:end]) == "NULL" {
		return append(dst, "null"...), v[end:], true
	} else {
		dst = append(dst, v[:end]...)
	}
	dst, ok = dbms.RespellAsJSON(dst, start, element)
	return dst, v[end:], ok
}
