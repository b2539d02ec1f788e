package value

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Lenient returns the reader for values that were declared to be of a kind, or
// nil if the kind has only one spelling.
func Lenient(kind udx.Kind) udx.Reader {
	switch kind {
	case udx.Integer, udx.Decimal:
		return readUngrouped
	case udx.Float:
		return readFloat
	case udx.Boolean:
		return readFlag
	case udx.Date:
		return readCompactDate
	}
	return nil
}

func readFloat(dst, v []byte) ([]byte, bool) {
	if IsExponentForm(v) {
		return append(dst, v...), true
	}
	return readUngrouped(dst, v)
}

func readFlag(dst, v []byte) ([]byte, bool) {
	switch strings.ToLower(string(bytes.TrimSpace(v))) {
	case "true", "t", "yes", "y", "1":
		return append(dst, "true"...), true
	case "false", "f", "no", "n", "0":
		return append(dst, "false"...), true
	}
	return dst, false
}

func readCompactDate(dst, v []byte) ([]byte, bool) {
	if len(v) == len("20060102") && allDigits(v) {
		return append(dst, v[0], v[1], v[2], v[3], '-', v[4], v[5], '-', v[6], v[7]), true
	}
	return append(dst, v...), true
}

// Suggest returns a declaration of a kind that would read v, or nothing. Where
// only the user can know the format, it has the choices or an example.
func Suggest(kind udx.Kind, v []byte) string {
	reads := func(read udx.Reader) bool {
		_, ok := read(nil, v)
		return ok
	}
	var m Moment
	switch {
	case kind == udx.Boolean && reads(readFlag):
		return kind.String()
	case kind >= udx.Integer && kind <= udx.Float && (reads(Comma.ReadAmount) || reads(Point.ReadAmount)):
		return kind.String() + ":comma (1.234,5) or :point (1,234.5)"
	case kind >= udx.Date && kind <= udx.TimestampTZ && bytes.ContainsAny(v, "0123456789") && !m.Parse(v):
		examples := [...]string{udx.Date: "DD/MM/YYYY", udx.Time: "HH.MI", udx.TimeTZ: "HH.MITZ",
			udx.Timestamp: "DD/MM/YYYY HH:MI", udx.TimestampTZ: "DD/MM/YYYY HH:MITZ"}
		return fmt.Sprintf("%s:FORMAT, with a format such as '%s',", kind, examples[kind])
	}
	return ""
}

var declarable = map[string]udx.Kind{
	"boolean": udx.Boolean, "bool": udx.Boolean,
	"integer": udx.Integer, "int": udx.Integer, "bigint": udx.Integer,
	"decimal": udx.Decimal, "numeric": udx.Decimal,
	"float": udx.Float, "double": udx.Float,
	"text": udx.Text, "varchar": udx.Text, "binary": udx.Binary, "varbinary": udx.Binary,
	"date": udx.Date, "time": udx.Time, "timetz": udx.TimeTZ,
	"timestamp": udx.Timestamp, "timestamptz": udx.TimestampTZ,
	"uuid": udx.UUID, "json": udx.JSON,
}

// ParseType reads a declaration such as decimal(12,2), decimal:comma or
// date:DD/MM/YYYY. The reader is nil unless there is a format.
func ParseType(text string) (udx.Type, udx.Reader, error) {
	text, format, _ := strings.Cut(text, ":")
	parts := regexp.MustCompile(`^\s*(\w+)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,4})\s*)?\))?\s*$`).FindStringSubmatch(text)
	if parts == nil || declarable[strings.ToLower(parts[1])] == udx.Unknown {
		return udx.Type{}, nil, fmt.Errorf("%q is no type: choose from boolean, integer, decimal(P,S), float, text(N), "+
			"binary(N), date, time, timetz, timestamp, timestamptz, uuid and json", text)
	}
	t := udx.Type{Kind: declarable[strings.ToLower(parts[1])]}
	size, _ := strconv.Atoi(parts[2]) // zero where there is none
	scale, _ := strconv.Atoi(parts[3])
	switch {
	case t.Kind == udx.Decimal && parts[2] == "":
		t.Scale = udx.AnyScale
	case t.Kind == udx.Decimal && size > 0 && scale <= size:
		t.Precision, t.Scale = size, scale
	case (t.Kind == udx.Text || t.Kind == udx.Binary) && parts[3] == "":
		t.Length = size
	case parts[2] != "":
		return t, nil, fmt.Errorf("%s cannot have the size in %q", t.Kind, text)
	}
	if format == "" {
		return t, nil, nil
	}
	read, err := formatReader(t.Kind, strings.Trim(format, `"`))
	return t, read, err
}
