package infer

import (
	"math/bits"

	"github.com/rowchute/rowchute/udx"
)

// Seen returns the narrowest type that holds all the values, once they are read
// by the rule. Its kind is Unknown if there was nothing to go by.
func (s *Stats) Seen() udx.Type {
	t := udx.Type{Kind: s.kind()}
	switch {
	case (s.Promised() || s.classes&^odd == asRead) && !s.Joined && t.Kind != udx.Decimal && !Sized(t.Kind):
		return s.Type
	case t.Kind == udx.Decimal:
		t.Precision, t.Scale = max(s.Whole+s.Scale, 1), s.Scale
	case t.Kind.HasFraction():
		t.Scale = s.Scale
	case Sized(t.Kind):
		t.Length, t.Members = max(s.Bytes, 1), s.Type.Members
	}
	if s.Joined {
		t.Members = nil
	}
	return t
}

// Sized reports whether a kind's values are bounded by their length.
func Sized(kind udx.Kind) bool { return kind == udx.Text || kind == udx.Binary || kind.IsJSON() }

func (s *Stats) kind() udx.Kind {
	expected, plain := s.Type.Kind, s.classes&^odd
	switch {
	case s.Joined:
		return udx.Text
	case s.Promised(), expected == udx.Text, expected == udx.Binary, plain&^asRead == 0:
		return expected
	case plain == integer && expected != udx.Decimal:
		return udx.Integer
	case plain&^(integer|decimal|exponent) == 0 && (plain&decimal != 0 || expected != udx.Unknown || s.Literal):
		return udx.Decimal
	case plain == momentClass(udx.Date)|momentClass(udx.Timestamp):
		return udx.Timestamp
	case plain == boolean:
		return udx.Boolean
	case plain >= firstMoment && bits.OnesCount32(uint32(plain)) == 1:
		return udx.Date + udx.Kind(bits.TrailingZeros32(uint32(plain/firstMoment)))
	}
	return udx.Text
}

func momentClass(kind udx.Kind) class { return firstMoment << (kind - udx.Date) }

// MixesMoments reports whether some values are dates, and others have a time too.
func (s *Stats) MixesMoments() bool {
	return s.classes&momentClass(udx.Date) != 0 && s.classes&momentClass(udx.Timestamp) != 0
}

// Odd reports whether a value was NaN or infinite.
func (s *Stats) Odd() bool { return s.classes&odd != 0 }

// Roomy adds headroom to a measured type, so that tomorrow's input fits too.
func Roomy(t udx.Type) udx.Type {
	switch {
	case t.Kind == udx.Decimal:
		whole := t.Precision - t.Scale + 3
		t.Scale = max(t.Scale+2, 6)
		// Databases store up to 18 and up to 37 digits at one price each.
		switch t.Precision = whole + t.Scale; {
		case t.Precision <= 18:
			t.Precision = 18
		case t.Precision <= 37:
			t.Precision = 37
		}
	case t.Kind.HasFraction() && t.Scale > 6:
		t.Scale = max(t.Scale, 9)
	case t.Kind.HasFraction():
		t.Scale = 6
	case Sized(t.Kind):
		t.Length = RoomyLength(t.Length)
	}
	return t
}

// RoomyLength is at least twice n, except that headroom alone never takes a
// column past 65,000 bytes, where Vertica needs a slower type.
func RoomyLength(n int) int {
	const ordinary = 65000
	roomy := max(64, 1<<bits.Len(uint(2*max(n, 1)-1)))
	if n <= ordinary {
		return min(roomy, ordinary)
	}
	return roomy
}
