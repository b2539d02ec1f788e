package pushdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

var casts = map[string]udx.Kind{
	"bool": udx.Boolean, "boolean": udx.Boolean,
	"int": udx.Integer, "int8": udx.Integer, "integer": udx.Integer,
	"numeric": udx.Decimal,
	"float":   udx.Float, "float8": udx.Float,
	"varchar": udx.Text, "long varchar": udx.Text,
	"date": udx.Date, "time": udx.Time, "timestamp": udx.Timestamp, "timestamptz": udx.TimestampTZ,
}

// literal spells a constant in the kind of the column that it is compared with,
// unless reading it might take a conversion, a rounding or the session's settings.
func literal(tokens []token, column udx.Type) (string, bool) {
	parts := split(bare(tokens), "::")
	constant := bare(parts[0])
	if len(constant) != 1 || constant[0].kind == name {
		return "", false
	}
	t := constant[0]
	// A time is rounded to its column's precision before some comparisons.
	v, digits, ok := spell(t, column.Kind)
	ok = ok && (!column.Kind.HasFraction() || digits <= column.Scale)
	return v, ok && !slices.ContainsFunc(parts[1:], func(cast []token) bool { return !keeps(cast, column.Kind, digits) })
}

// spell also returns how much room the value needs: a text's bytes, or the
// digits after a point.
func spell(t token, kind udx.Kind) (v string, digits int, ok bool) {
	switch kind {
	case udx.Boolean:
		v = strings.ToLower(t.value)
		return v, 0, v == "true" || v == "false"
	case udx.Integer:
		n, err := strconv.ParseInt(t.value, 10, 64)
		return strconv.FormatInt(n, 10), 0, err == nil
	case udx.Decimal, udx.Float:
		inner := scan(t.value)
		_, fraction, _ := strings.Cut(t.value, ".")
		return t.value, len(fraction), len(inner) == 1 && inner[0] == token{number, t.value}
	case udx.Text:
		// A backslash may or may not be an escape, by setting and by operator.
		return t.value, len(t.value), t.kind == text && !strings.Contains(t.value, `\`)
	case udx.Date, udx.Time, udx.Timestamp, udx.TimestampTZ:
		var m value.Moment
		ok = t.kind == text && m.Parse([]byte(t.value)) && m.Kind == kind
		return t.value, m.Digits, ok
	}
	return "", 0, false
}

// keeps reports whether a cast leaves a value, and the type of its comparison, as they are.
func keeps(cast []token, kind udx.Kind, digits int) bool {
	var words []string
	for ; len(cast) > 0 && !cast[0].is("("); cast = cast[1:] {
		words = append(words, strings.ToLower(cast[0].value))
	}
	to := casts[strings.Join(words, " ")]
	if to != kind && (to != udx.Integer || kind != udx.Decimal) {
		return false
	}
	// With no bounds of its own, a cast has Vertica's defaults.
	room := map[udx.Kind]int{udx.Text: 80, udx.Decimal: 15, udx.Float: digits, udx.Time: 6, udx.Timestamp: 6, udx.TimestampTZ: 6}[to]
	if len(cast) > 0 {
		inner, enclosed := inside(cast, "(", ")")
		bounds := split(inner, ",")
		last := bounds[len(bounds)-1]
		if !enclosed || len(last) != 1 {
			return false
		}
		var err error
		if room, err = strconv.Atoi(last[0].value); err != nil {
			return false
		}
		if to == udx.Decimal && len(bounds) == 1 {
			room = 0
		}
	}
	return digits <= room
}
