package infer

import "github.com/rowchute/rowchute/udx"

// After returns the statistics as they would be had the input begun with the values
// of a column of type t, whose numbers had up to whole digits before the point. So a
// day that has only 1E5 is a day of numbers if the days before it had decimals.
func (s Stats) After(t udx.Type, whole int) Stats {
	switch t.Kind {
	case udx.Integer:
		s.classes |= integer
	case udx.Decimal:
		s.classes |= decimal
	default:
		return s
	}
	s.Whole, s.Digits = max(s.Whole, whole), max(s.Digits, whole)
	return s
}
