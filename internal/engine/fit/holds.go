package fit

import (
	"cmp"

	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/udx"
)

// Holds reports whether a column of type to takes every value of type from as it
// is spelled, apart from those that a dialect's Limits name.
func Holds(to, from udx.Type) bool {
	switch {
	case to.Kind == udx.Other:
		return from.Kind != udx.Binary
	case infer.Sized(to.Kind):
		return holdsText(to, from)
	case to.Kind == udx.Decimal && from.Kind == udx.Integer:
		return holdsDigits(to, udx.Type{Precision: integerDigits(from.Bits)})
	case to.Kind != from.Kind:
		return false
	case to.Kind == udx.Decimal:
		return holdsDigits(to, from)
	case to.Kind == udx.Integer, to.Kind == udx.Float:
		return cmp.Or(to.Bits, 64) >= cmp.Or(from.Bits, 64)
	}
	return to.Scale >= from.Scale
}

func holdsText(to, from udx.Type) bool {
	switch {
	case to.Kind == udx.Text && from.Kind == udx.Binary,
		to.Kind == udx.JSON && !from.Kind.IsJSON(),
		to.Kind > udx.JSON && to.Kind != from.Kind:
		return false
	}
	bytes := cmp.Or(from.Length, 4*from.Chars, spelledLength(from))
	chars := cmp.Or(from.Chars, bytes)
	return (to.Length == 0 || bytes > 0 && bytes <= to.Length) && (to.Chars == 0 || chars > 0 && chars <= to.Chars)
}

// spelledLength bounds the length of a type's values, or is zero.
func spelledLength(t udx.Type) int {
	switch {
	case t.Kind == udx.UUID:
		return 36
	case t.Kind == udx.Decimal && t.Precision > 0 && t.Scale != udx.AnyScale:
		return max(t.Precision+len("-0."), len("-Infinity"))
	}
	return 0
}

func holdsDigits(to, from udx.Type) bool {
	switch {
	case to.Precision == 0:
		return true
	case from.Precision == 0:
		return false
	case to.Scale == udx.AnyScale:
		return from.Precision <= to.Precision
	}
	return from.Scale != udx.AnyScale && from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale
}

func integerDigits(bits int) int {
	switch bits {
	case 8:
		return 3
	case 16:
		return 5
	case 32:
		return 10
	}
	return 19
}
