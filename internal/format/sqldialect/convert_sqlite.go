package sqldialect

import (
	"fmt"

	"github.com/rowchute/rowchute/udx"
)

// sqliteExpressions rely on times being stored as text in their usual spelling. A
// column of SQLite's may hold a value of any other type too, which they keep.
type sqliteExpressions struct{}

func (sqliteExpressions) text(value string, from udx.Type) string {
	format := "%[1]s"
	switch from.Kind {
	case udx.Boolean:
		format = "CASE %[1]s WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE %[1]s END"
	case udx.Integer:
		format = "CAST(%[1]s AS TEXT)"
	case udx.Decimal:
		format = sqliteDecimalText
	case udx.Float:
		format = sqliteFloatText
	case udx.Binary:
		format = sqliteBase64
	}
	return fmt.Sprintf(format, value)
}

// sqliteDecimalText writes out a real's 15 digits with no exponent. A real with no
// fraction is too large for an integer, and has zeros after those digits.
const sqliteDecimalText = `CASE WHEN typeof(%[1]s) <> 'real' THEN CAST(%[1]s AS TEXT) ELSE (` +
	`SELECT iif(%[1]s < 0, '-', '') || CASE WHEN point > 14 THEN digits || substr(hex(zeroblob(point)), 1, point - 15) ` +
	`WHEN point > 0 THEN rtrim(rtrim(substr(digits, 1, point) || '.' || substr(digits, point + 1), '0'), '.') ` +
	`ELSE '0.' || substr(hex(zeroblob(-point)), 1, -point) || rtrim(digits, '0') END ` +
	`FROM (SELECT replace(substr(spelled, 1, 16), '.', '') AS digits, substr(spelled, 18) + 1 AS point ` +
	`FROM (SELECT format('%%.14e', abs(%[1]s)) AS spelled))) END`

// sqliteFloatText takes the fewest digits that give the value back. The flag that
// allows more than 16 of them also adds ".0" to a whole number.
const sqliteFloatText = `CASE WHEN typeof(%[1]s) <> 'real' THEN CAST(%[1]s AS TEXT) ` +
	`WHEN CAST(format('%%.15g', %[1]s) AS REAL) = %[1]s THEN format('%%.15g', %[1]s) ` +
	`WHEN CAST(format('%%.15e', %[1]s) AS REAL) = %[1]s THEN format(iif(abs(%[1]s) < 1e15, '%%.16g', '%%.15e'), %[1]s) ` +
	`ELSE format(iif(abs(%[1]s) < 1e15, '%%!.17g', '%%!.16e'), %[1]s) END`

// sqliteBase64 reads each three bytes as a number, by way of JSON5's hexadecimals.
const sqliteBase64 = `CASE WHEN length(%[1]s) = 0 THEN '' WHEN %[1]s IS NOT NULL THEN (` +
	`WITH RECURSIVE starts(byte) AS (SELECT 1 UNION ALL SELECT byte + 3 FROM starts WHERE byte + 3 <= length(%[1]s)) ` +
	`SELECT group_concat(substr(substr(substr(letters, (bits >> 18) + 1, 1) || ` +
	`substr(letters, (bits >> 12 & 63) + 1, 1) || ` +
	`substr(letters, (bits >> 6 & 63) + 1, 1) || substr(letters, (bits & 63) + 1, 1), 1, size + 1) || '==', 1, 4), '') ` +
	`FROM (SELECT ('0x' || substr(hex(substr(%[1]s, byte, 3)) || '0000', 1, 6)) ->> '$' AS bits, ` +
	`length(substr(%[1]s, byte, 3)) AS size, ` +
	`'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/' AS letters FROM starts)) END`

// widen leaves numbers to the new column's affinity.
func (sqliteExpressions) widen(value string, from, to udx.Type) string {
	zone := ""
	if to.Kind == udx.TimestampTZ {
		zone = "+00:00"
	}
	var ending string
	switch {
	case from.Kind == udx.Date && to.Kind != udx.Date:
		ending = " 00:00:00" + zone
	case from.Kind == udx.Timestamp && to.Kind == udx.TimestampTZ:
		ending = zone
	default:
		return value
	}
	return fmt.Sprintf("CASE WHEN %[1]s LIKE '%%infinity' THEN %[1]s "+
		"WHEN %[1]s LIKE '%% BC' THEN replace(%[1]s, ' BC', '%[2]s BC') ELSE %[1]s || '%[2]s' END", value, ending)
}

// quote joins an empty string to its text, which json_quote could else take for JSON.
func (sqliteExpressions) quote(text string) string {
	return respellEscapes(SQLite, "nullif(json_quote("+text+" || ''), 'null')", "char(1)")
}

func (sqliteExpressions) nest(array string, levels, depth int) string {
	// Only -> gives a single value as it is written: json_each would make 1.5 of 1.50.
	entry := fmt.Sprintf("CASE WHEN trim(level_%[1]d.value, '[],') = '' THEN level_%[1]d.value "+
		"ELSE '[' || level_%[1]d.value || ']' END", depth)
	if levels == depth {
		entry = fmt.Sprintf("'[' || iif(level_%[1]d.type = 'null', '', level_%[1]d.json -> level_%[1]d.key) || ']'", depth)
	}
	for level := depth; level > 0; level-- {
		outer := array
		if level > 1 {
			outer = fmt.Sprintf("level_%d.value", level-1)
		}
		entry = fmt.Sprintf("(SELECT '[' || coalesce(group_concat(%s, ',' ORDER BY level_%d.key), '') || ']' "+
			"FROM json_each(%s) AS level_%[2]d)", entry, level, outer)
	}
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", array, entry)
}

// earlyRowID starts with the row's own number, so that the rows keep their order.
func (sqliteExpressions) earlyRowID() string {
	return "format('%08x-%04x-4%03x-8%03x-%012x', _rowid_ >> 16 & 0xffffff, _rowid_ & 0xffff, " +
		"random() & 0xfff, random() & 0xfff, random() & 0xffffffffffff)"
}

func (sqliteExpressions) copiesTable(Alteration) bool { return true }
