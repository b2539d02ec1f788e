package columnar

import (
	"cmp"

	"github.com/rowchute/rowchute/udx"
)

// MaxPrecision is the most digits that a decimal column has.
const MaxPrecision = 38

// Limits are the traits that ORC and Parquet share. Names are kept short enough
// for Vertica's external tables.
func Limits() udx.Limits { return udx.Limits{NameBytes: 128, NoOddDecimals: true, NoOddDates: true} }

// Store returns the type of a column that keeps every value of type t, in a
// format whose timestamps have the given digits of a second. Vectors have only
// such types.
func Store(t udx.Type, digits int) udx.Type {
	switch t.Kind {
	case udx.Boolean, udx.Date:
		return udx.Type{Kind: t.Kind}
	case udx.Text, udx.Binary:
		return t
	case udx.Integer:
		for _, bits := range []int{8, 16, 32} {
			if t.Bits > 0 && t.Bits <= bits {
				return udx.Type{Kind: t.Kind, Bits: bits}
			}
		}
		return udx.Type{Kind: t.Kind}
	case udx.Float:
		if t.Bits == 32 {
			return t
		}
		return udx.Type{Kind: t.Kind}
	case udx.Decimal:
		if precision := max(t.Precision, t.Scale); t.Precision > 0 && t.Scale >= 0 && precision <= MaxPrecision {
			return udx.Type{Kind: t.Kind, Precision: precision, Scale: t.Scale}
		}
	case udx.Timestamp, udx.TimestampTZ:
		if t.Scale <= digits {
			return udx.Type{Kind: t.Kind, Scale: digits}
		}
	case udx.List, udx.Map, udx.Struct:
		if len(t.Members) > 0 {
			stored := udx.Type{Kind: t.Kind}
			for _, m := range t.Members {
				stored.Members = append(stored.Members, udx.Member{Name: m.Name, Type: Store(m.Type, digits)})
			}
			return stored
		}
	}
	if t.Kind.HasFraction() || t.Kind == udx.UUID {
		t.Length = cmp.Or(t.Length, 80)
	}
	return udx.Type{Kind: udx.Text, Length: t.Length}
}
