package verticatest

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

// dataType is a type under the name that the catalog gives it.
type dataType struct {
	base string
	// size is a length in bytes, a precision, or the digits of a second.
	size, scale int
}

// baseType has a type's number on the wire, and its usual and largest size.
type baseType struct {
	name        string
	aliases     []string
	oid         uint32
	usual, most int
}

// baseTypes has a name before any that it starts with.
var baseTypes = []baseType{
	{"boolean", []string{"bool"}, 5, 0, 0},
	{"int", []string{"integer", "bigint", "smallint", "tinyint", "int8"}, 6, 0, 0},
	{"float", []string{"double precision", "real", "float8"}, 7, 0, 0},
	{"char", nil, 8, 1, 65000},
	{"varchar", nil, 9, 80, 65000},
	{"date", nil, 10, 0, 0},
	{"timetz", []string{"time with time zone"}, 15, 6, 6},
	{"time", nil, 11, 6, 6},
	{"timestamptz", []string{"timestamp with time zone"}, 13, 6, 6},
	{"timestamp", []string{"datetime"}, 12, 6, 6},
	{"interval year to month", nil, 114, 0, 0},
	{"interval", []string{"interval day to second"}, 14, 6, 6},
	{"numeric", []string{"decimal"}, 16, 37, 1024},
	{"varbinary", []string{"bytea"}, 17, 80, 65000},
	{"uuid", nil, 20, 0, 0},
	{"long varchar", nil, 115, 1 << 20, 32_000_000},
	{"long varbinary", nil, 116, 1 << 20, 32_000_000},
	{"binary", nil, 117, 1, 65000},
}

// rowType is how the catalog names a ROW. No statement may declare a type by that name.
const rowType = "_ct_45035996273833610"

func (p *parser) dataType() (t dataType) {
	if p.accept("ROW") {
		p.list(func() {
			p.name()
			p.dataType()
		})
		return dataType{base: rowType}
	}
	i := slices.IndexFunc(baseTypes, func(b baseType) bool { return slices.ContainsFunc(b.aliases, p.accept) || p.accept(b.name) })
	if i < 0 {
		refuse("42704", "Type %q does not exist", p.peek().text)
	}
	base := baseTypes[i]
	t = dataType{base: base.name, size: base.usual}
	if t.base == "numeric" {
		t.scale = 15
	}
	if p.accept("(") {
		t.size, t.scale = p.integer(), 0
		if t.base == "numeric" && p.accept(",") {
			t.scale = p.integer()
		}
		p.expect(")")
		if t.size > base.most || t.size == 0 && !t.hasFraction() || t.scale > t.size {
			refuse("22023", "Size of type %s must be between 1 and %d", t.base, base.most)
		}
	}
	return t
}

func (t dataType) isText() bool   { return strings.HasSuffix(t.base, "char") }
func (t dataType) isBinary() bool { return strings.HasSuffix(t.base, "binary") }
func (t dataType) isLong() bool   { return strings.HasPrefix(t.base, "long") }
func (t dataType) isTime() bool   { return strings.HasPrefix(t.base, "time") }

// hasFraction reports whether the size is the digits of a second.
func (t dataType) hasFraction() bool { return t.isTime() || t.base == "interval" }

func (t dataType) String() string {
	switch {
	case t.base == "numeric":
		return fmt.Sprintf("numeric(%d,%d)", t.size, t.scale)
	case t.isText(), t.isBinary(), t.hasFraction() && t.size < 6:
		return fmt.Sprintf("%s(%d)", t.base, t.size)
	}
	return t.base
}

func (t dataType) oid() uint32 {
	if t.base == rowType { // as for a client that has not asked for complex types
		t.base = "long varchar"
	}
	return baseTypes[slices.IndexFunc(baseTypes, func(b baseType) bool { return b.name == t.base })].oid
}

// An interval's modifier has a bit for each of its fields.
const (
	yearToMonth = 1<<18 | 1<<17
	dayToSecond = 1<<19 | 1<<26 | 1<<27 | 1<<28
)

func (t dataType) modifier() int32 {
	switch {
	case t.base == "numeric":
		return int32(t.size<<16 | t.scale + 4)
	case t.isText(), t.isBinary():
		return int32(t.size + 4)
	case t.isTime():
		return int32(t.size)
	case t.base == "interval":
		return dayToSecond | int32(t.size)
	case t.base == "interval year to month":
		return yearToMonth
	}
	return -1
}

// reading says how a COPY reads a field.
type reading struct{ hex, enforceLength bool }

// read turns text into the value that is stored: an int64, bytes, or the text
// that Vertica would print. It rounds and cuts where Vertica does.
func (t dataType) read(text string, how reading) any {
	v, ok := t.convert(text, how)
	if !ok {
		refuse("22V04", "Invalid %s value %.60q", t, text)
	}
	return v
}

func (t dataType) convert(text string, how reading) (v any, ok bool) {
	switch t.base {
	case "boolean":
		i := slices.Index([]string{"f", "t", "false", "true", "0", "1", "n", "y", "no", "yes"}, fold(text))
		return int64(i % 2), i >= 0
	case "int":
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil && n != math.MinInt64
	case "float":
		f, err := strconv.ParseFloat(text, 64)
		return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(fmt.Sprint(f)), err == nil
	case "numeric":
		exact, ok := new(big.Rat).SetString(text)
		if !ok || strings.Trim(text, "0123456789+-.eE") != "" || strings.Contains(text, "/") {
			return nil, false
		}
		rounded := exact.FloatString(t.scale)
		whole, _, _ := strings.Cut(strings.TrimLeft(rounded, "-0"), ".")
		return rounded, len(whole) <= t.size-t.scale
	case "uuid":
		id, err := uuid.Parse(text)
		return id.String(), err == nil
	case "interval", "interval year to month":
		return text, strings.Trim(text, "0123456789-:. ") == ""
	}
	if t.isTime() || t.base == "date" {
		return t.convertTime(text)
	}
	if how.hex {
		digits, marked := strings.CutPrefix(text, "0x") // the manual shows no other form
		data, err := hex.DecodeString(digits)
		if err != nil || !marked {
			return nil, false
		}
		text = string(data)
	}
	if t.isText() && !utf8.ValidString(text) || len(text) > t.size && how.enforceLength {
		return nil, false
	}
	text = text[:min(len(text), t.size)]
	if padding := map[string]string{"char": " ", "binary": "\x00"}[t.base]; padding != "" {
		text += strings.Repeat(padding, t.size-len(text))
	}
	if t.isBinary() {
		return []byte(text), true
	}
	return strings.ToValidUTF8(text, ""), true
}

func (t dataType) convertTime(text string) (string, bool) {
	if strings.HasPrefix(t.base, "timestamp") && strings.TrimPrefix(text, "-") == "infinity" {
		return text, true
	}
	layout := map[string]string{"date": time.DateOnly, "time": time.TimeOnly, "timetz": time.TimeOnly}[t.base]
	if layout == "" {
		layout, text = time.DateTime, strings.Replace(text, "T", " ", 1)
		if len(text) == len(time.DateOnly) {
			text += " 00:00:00"
		}
	}
	for _, zone := range []string{"", "Z07", "Z07:00"} {
		moment, err := time.Parse(layout+zone, text)
		if err != nil {
			continue
		}
		if t.base == "date" {
			return moment.Format(layout), true
		}
		moment = moment.Round(time.Duration(math.Pow10(9 - t.size)))
		if t.base == "timestamptz" {
			moment = moment.UTC()
		}
		// A type with no zone ignores one in its input.
		text = moment.Format(layout + ".999999")
		if strings.HasSuffix(t.base, "tz") {
			text += strings.TrimSuffix(moment.Format("-07:00"), ":00")
		}
		return text, true
	}
	return "", false
}

// spell returns a stored value as the wire has it.
func (t dataType) spell(v any) string {
	if t.base == "boolean" {
		return map[any]string{int64(0): "f", int64(1): "t"}[v]
	}
	if f, err := strconv.ParseFloat(fmt.Sprint(v), 64); t.base == "float" && err == nil && !math.IsInf(f, 0) {
		return strconv.FormatFloat(f, 'g', 15, 64)
	}
	data, ok := v.([]byte)
	if !ok {
		return fmt.Sprint(v)
	}
	var text []byte
	for _, c := range data {
		switch {
		case c == '\\':
			text = append(text, c, c)
		case c < ' ' || c > '~':
			text = fmt.Appendf(text, `\%03o`, c)
		default:
			text = append(text, c)
		}
	}
	return string(text)
}
