package sqldialect

import (
	"fmt"

	"github.com/rowchute/rowchute/udx"
)

// PostgresSpelling has a transaction spell floats and intervals as Convert expects,
// whatever the server's settings.
const PostgresSpelling = "SET LOCAL extra_float_digits = 1; SET LOCAL intervalstyle = iso_8601"

type postgresExpressions struct{ *Dialect }

func (p postgresExpressions) text(value string, from udx.Type) string {
	// JSON has times in the ISO style, whatever DateStyle says.
	iso := func(moment string) string { return "translate(to_json(" + moment + ") #>> '{}', 'T', ' ')" }
	switch from.Kind {
	case udx.Text:
		return value
	case udx.Decimal:
		return "trim_scale(" + value + "::numeric)::text"
	case udx.Float:
		return p.widen(value, from, udx.Type{Kind: udx.Float}) + "::text"
	case udx.Binary:
		return "translate(encode(" + value + ", 'base64'), chr(10), '')"
	case udx.Date, udx.Timestamp:
		return iso(value)
	case udx.TimestampTZ:
		utc := iso(value + " AT TIME ZONE 'UTC'")
		return fmt.Sprintf("regexp_replace(%s, '([0-9])( BC)?$', %s)", utc, p.Literal(`\1+00:00\2`))
	case udx.TimeTZ:
		return "(" + value + " AT TIME ZONE 'UTC')::time::text || '+00:00'"
	}
	return value + "::text"
}

func (p postgresExpressions) widen(value string, from, to udx.Type) string {
	switch {
	case from.Kind == udx.Float && (from.Bits == 32 || to.Kind != udx.Float):
		value += "::text" // a cast would make 0.10000000149 of 0.1, or keep only 15 digits
	case to.Kind == udx.TimestampTZ && from.Kind != to.Kind:
		return value + "::timestamp AT TIME ZONE 'UTC'"
	}
	return fmt.Sprintf("CAST(%s AS %s)", value, p.typeName(to))
}

func (p postgresExpressions) quote(text string) string {
	return respellEscapes(p.Dialect, "to_json("+text+"::text)::text", "chr(1)")
}

func (p postgresExpressions) nest(array string, levels, depth int) string {
	return fmt.Sprintf("regexp_replace(%s, %s, %s, 'g')", array, p.Literal(entryPattern(levels-depth)), p.Literal(`[\1]`))
}

// earlyRowID starts with the row's place on disk, so that the rows keep their order.
func (postgresExpressions) earlyRowID() string {
	const place = "((ctid::text::point)[0] * 2048 + (ctid::text::point)[1])::bigint"
	return "(lpad(to_hex(" + place + "), 12, '0') || right(gen_random_uuid()::text, 23))::uuid"
}

func (postgresExpressions) copiesTable(Alteration) bool { return false }
