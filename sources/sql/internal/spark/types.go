package spark

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// column maps a type by the name that DESCRIBE gives it.
func column(name string) dbms.Column {
	t, rest := parseType(name)
	if t == nil || rest != "" {
		return dbms.Column{Unreadable: name}
	}
	if t.members == nil {
		return t.Column
	}
	c := t.Column
	c.Select = func(column string) string {
		return "to_json(" + t.portable(column, 0) + ", map('ignoreNullFields', 'false'))"
	}
	c.Spell, c.Fix = t.spell, "cast the column in --query"
	return c
}

// scalar maps a type that has no members.
func scalar(name string) dbms.Column {
	c := dbms.Of(udx.Text)
	var precision, scale int
	if n, _ := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale); n == 2 {
		c = dbms.Decimal(precision, scale)
		c.Spell = value.ReadNumber // Java may use an exponent
		return c
	}
	switch word, rest, _ := strings.Cut(name, " "); {
	case name == "boolean":
		return dbms.Of(udx.Boolean)
	case name == "tinyint":
		return dbms.Integer(8)
	case name == "smallint":
		return dbms.Integer(16)
	case name == "int":
		return dbms.Integer(32)
	case name == "bigint":
		return dbms.Integer(0)
	case name == "float":
		return dbms.Float(32)
	case name == "double":
		return dbms.Float(0)
	case name == "binary":
		return dbms.Of(udx.Binary)
	case name == "date":
		return dbms.Sorted(udx.Type{Kind: udx.Date}, spellDate)
	case name == "timestamp_ntz":
		return dbms.Sorted(udx.Type{Kind: udx.Timestamp, Scale: 6}, spellDate)
	case name == "timestamp":
		return dbms.Sorted(udx.Type{Kind: udx.TimestampTZ, Scale: 6}, dbms.InUTC(spellDate))
	case word == "interval" && (strings.HasPrefix(rest, "year") || rest == "month"):
		return interval("YEAR TO MONTH", dbms.YearsAndMonths)
	case word == "interval" && rest != "":
		return interval("DAY TO SECOND", dbms.DaysAndTime)
	case name == "variant":
		c.Type.Kind, c.Select = udx.JSON, dbms.Around("to_json(", ")")
	case word == "string" || strings.Contains(word, "char("):
		// As a string, bytes that are not UTF-8 would be replaced on the way.
		c.Select = dbms.Around("CAST(", " AS BINARY)")
		if rest == "" {
			// A CHAR column calls itself a string too, and compares with padding.
			c.Bytewise, c.Seekable = dbms.Around("concat(", ", '')"), true
		}
	default:
		c.Select = dbms.Around("CAST(", " AS STRING)")
	}
	return c
}

// interval reads the likes of INTERVAL '-1-2' YEAR TO MONTH.
func interval(fields string, read udx.Reader) dbms.Column {
	c := dbms.Typed(udx.Type{Kind: udx.Interval, Scale: 6})
	c.Select = dbms.Around("CAST(CAST(", " AS INTERVAL "+fields+") AS STRING)")
	c.Spell = func(dst, v []byte) ([]byte, bool) {
		_, v, _ = bytes.Cut(v, []byte("'"))
		v, _, _ = bytes.Cut(v, []byte("'"))
		return read(dst, v)
	}
	return c
}

// spellDate respells the years of ISO 8601, which have signs and a year 0.
func spellDate(dst, v []byte) ([]byte, bool) {
	v = bytes.TrimPrefix(v, []byte("+"))
	if len(v) < len("2006-01-02") || v[0] != '-' && string(v[:5]) != "0000-" {
		return append(dst, v...), len(v) >= len("2006-01-02")
	}
	end := 1 + bytes.IndexByte(v[1:], '-')
	year, err := strconv.Atoi(string(v[:end]))
	return fmt.Appendf(dst, "%04d%s BC", 1-year, v[end:]), err == nil
}
