package mysql

import (
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

const uint64Digits = 20

func column(t dbms.DriverType, nullZeroDates bool) dbms.Column {
	precision, scale := t.Digits()
	clock := func(kind udx.Kind) udx.Type { return udx.Type{Kind: kind, Scale: min(scale, 6)} }
	c := dbms.Of(udx.Text)
	switch t.Name {
	case "TINYINT":
		return dbms.Integer(8)
	case "SMALLINT", "UNSIGNED TINYINT":
		return dbms.Integer(16)
	case "MEDIUMINT", "INT", "UNSIGNED SMALLINT", "UNSIGNED MEDIUMINT":
		return dbms.Integer(32)
	case "BIGINT", "UNSIGNED INT":
		return dbms.Integer(0)
	case "UNSIGNED BIGINT":
		return dbms.Decimal(uint64Digits, 0)
	case "YEAR": // not Ordered: the server takes 24 to mean 2024
		c.Type = udx.Type{Kind: udx.Integer, Bits: 16}
	case "BIT":
		c.Type, c.Select = udx.Type{Kind: udx.Decimal, Precision: uint64Digits}, dbms.Around("CAST(", " AS UNSIGNED)")
	case "DECIMAL":
		c = dbms.Decimal(precision, scale)
		c.Spell = value.ReadNumber // for ZEROFILL
	case "FLOAT":
		return dbms.Float(32)
	case "DOUBLE":
		return dbms.Float(0)
	case "DATE":
		return dated(udx.Type{Kind: udx.Date}, realDate, nullZeroDates)
	case "DATETIME":
		return dated(clock(udx.Timestamp), realDate, nullZeroDates)
	case "TIMESTAMP":
		return dated(clock(udx.TimestampTZ), dbms.InUTC(realDate), nullZeroDates)
	case "TIME":
		c = dbms.Expected(clock(udx.Time))
		c.Ordered = true
	case "JSON":
		return dbms.Of(udx.JSON)
	case "GEOMETRY", "VECTOR":
		return dbms.Of(udx.Binary)
	default:
		if strings.HasSuffix(t.Name, "BLOB") || strings.HasSuffix(t.Name, "BINARY") {
			return dbms.Of(udx.Binary)
		}
		c.Bytewise = dbms.Around("CAST(CONVERT(", " USING utf8mb4) AS BINARY)")
	}
	return c
}

// realDate refuses a date or a timestamp with a zero part, or a day such as 02-30.
func realDate(dst, v []byte) ([]byte, bool) {
	year, month, day := v[:4], v[5:7], v[8:10]
	if string(year) == "0000" || string(month) == "00" || string(day) == "00" {
		return dst, false
	}
	return append(dst, v...), day[0] < '2' || day[0] == '2' && day[1] < '9' || new(value.Moment).Parse(v)
}

func dated(t udx.Type, spell udx.Reader, nullZeroDates bool) dbms.Column {
	c := dbms.Sorted(t, spell)
	c.Earliest = new(time.Time)
	if t.Kind == udx.TimestampTZ {
		// MySQL takes even a zero TIMESTAMP to be later than any time before the type's range.
		*c.Earliest = time.Unix(1, 0)
	}
	c.Fix = "cast the column to CHAR in --query, or add zeroDateTimeBehavior=convertToNull to the URL to read 0000-00-00 as NULL"
	if nullZeroDates {
		c.Select = func(column string) string { return "IF(" + column + " + 0 = 0, NULL, " + column + ")" }
	}
	return c
}

// refine adds the lengths, which the driver does not report.
func refine(c *dbms.Column, length int) {
	switch c.Type.Kind {
	case udx.Text:
		c.Type.Chars = length
	case udx.Binary:
		c.Type.Length = length
	case udx.Decimal:
		if length > 0 && length < 64 { // a BIT
			c.Type = udx.Type{Kind: udx.Integer}
		}
	case udx.Date, udx.Timestamp, udx.TimestampTZ:
		c.NotNull = c.NotNull && c.Select == nil
	}
}
