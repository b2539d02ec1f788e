package udx

import (
	"fmt"
	"strings"
)

// Kind is a family of types. Each constant gives its values' spelling.
type Kind uint8

// The kinds.
const (
	Unknown     Kind = iota // as written in the input, in UTF-8; the engine infers the type
	Boolean                 // true, false
	Integer                 // -12
	Decimal                 // -12.50, never an exponent; NaN, Infinity, -Infinity
	Float                   // 1.5, 1e+300; NaN, Infinity, -Infinity
	Text                    // UTF-8
	Binary                  // the bytes themselves
	Date                    // 2024-01-31; 0044-03-15 BC; infinity, -infinity
	Time                    // 23:59:59, 23:59:59.123456789
	TimeTZ                  // a Time, then Z, +02, +02:00 or +00:53:28
	Timestamp               // a Date's digits, a space or T, a Time, then BC if so; infinity, -infinity
	TimestampTZ             // a Timestamp with a TimeTZ
	Interval                // ISO 8601, each part signed: P1Y2M-3DT4H5M6.5S
	UUID                    // 36 characters
	JSON                    // a JSON text
	List                    // a JSON array
	Map                     // a JSON object
	Struct                  // a JSON object
	Other                   // a destination's own type, whose text the destination checks
)

var kindNames = [...]string{
	"unknown", "boolean", "integer", "decimal", "float", "text", "binary", "date", "time", "timetz",
	"timestamp", "timestamptz", "interval", "uuid", "json", "list", "map", "struct", "other",
}

func (k Kind) String() string { return kindNames[k] }

// HasFraction reports whether the kind's values have fractions of a second.
func (k Kind) HasFraction() bool { return k >= Time && k <= Interval }

// IsJSON reports whether the kind's values are spelled as JSON.
func (k Kind) IsJSON() bool { return k >= JSON && k <= Struct }

// AnyScale is the Scale of a decimal whose point floats.
const AnyScale = -1

// Type is a kind with its bounds. A zero Length, Chars, Precision or Bits sets
// no bound of its own.
type Type struct {
	Kind Kind
	// Length bounds Text and Binary in bytes, and Chars bounds Text in characters.
	Length, Chars int
	// Precision is a Decimal's digits: significant ones where Scale is AnyScale.
	Precision int
	// Scale is a Decimal's digits after the point, or a time's digits of a second.
	Scale int
	// Bits is the width of an Integer or a Float; zero means 64.
	Bits int
	// Members are a List's element, a Map's key and value, or a Struct's fields.
	// Inside their JSON, numbers and booleans are bare (NaN and the infinities
	// are strings), Binary is base64, and all else is a string in its spelling.
	Members []Member
}

// Member is a part of a List, Map or Struct.
type Member struct {
	Name string
	Type Type
}

// String spells the type for messages: text(80), decimal(12,2).
func (t Type) String() string {
	switch {
	case t.Kind == Decimal && t.Precision > 0 && t.Scale == AnyScale:
		return fmt.Sprintf("decimal of %d digits", t.Precision)
	case t.Kind == Decimal && t.Precision > 0:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Chars > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Chars)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	case t.Bits > 0 && t.Bits < 64:
		return fmt.Sprintf("%d-bit %s", t.Bits, t.Kind)
	case t.Kind.HasFraction():
		return fmt.Sprintf("%s(%d)", t.Kind, t.Scale)
	case len(t.Members) > 0:
		members := make([]string, len(t.Members))
		for i, m := range t.Members {
			members[i] = strings.TrimSpace(m.Name + " " + m.Type.String())
		}
		return fmt.Sprintf("%s<%s>", t.Kind, strings.Join(members, ", "))
	}
	return t.Kind.String()
}
