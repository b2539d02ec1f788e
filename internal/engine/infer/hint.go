package infer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Hint says why a column that looks like dates or numbers is text, and how to change that.
type Hint struct {
	Example
	// Why completes a sentence that starts with the value.
	Why string
	// Types are the declarations that would read the column, of which the user picks one.
	Types []string
	// Null, if set, is the list for --null that would give the column a type.
	Null []string
	// Rejects is how many values no declaration reads.
	Rejects int64
}

// Hint explains a settled column that has become text. It reports false for ordinary text.
func (s *Stats) Hint() (Hint, bool) {
	l := &s.local
	if s.Declared || s.Joined || l.many || 2*l.spoilers > s.Values-s.Empty-l.nulls {
		return Hint{}, false
	}
	var h Hint
	typed := *s
	typed.classes = l.classes
	kind := typed.kind()
	switch {
	case isNumber(kind):
		h = s.numberHint()
	case kind >= udx.Date && kind <= udx.TimestampTZ:
		h = s.dateHint(kind)
	default:
		return h, false
	}
	h.Rejects = l.spoilers
	if h.Why == "" && l.spoilers > 0 && !isCode([]byte(l.spoiler.Value)) {
		h.Example, h.Why = l.spoiler, "is not a number"
		if !isNumber(kind) {
			h.Why = "is not a " + kind.String()
		}
		if !l.varied && !strings.ContainsAny(l.spoiler.Value, `,"'([0123456789`) {
			h.Null = append(slices.Clone(s.Nulls), strings.TrimSpace(l.spoiler.Value))
			if l.nulls == 0 {
				h.Null = h.Null[len(s.Nulls):]
			}
		}
	}
	return h, h.Why != ""
}

func (s *Stats) numberHint() (h Hint) {
	l := &s.local
	for _, mark := range value.Marks {
		if !l.marks[mark].ruledOut && (s.Reading == "" || s.Reading == mark.String()) {
			h.Types = append(h.Types, "decimal:"+mark.String())
		}
	}
	if !l.twoNumbers.found() && len(h.Types) > 1 {
		h.Types = []string{"decimal"}
	}
	switch {
	case l.currencies[1] != "":
		return Hint{Example: l.amount, Why: "is in a column that mixes " + strings.Join(l.currencies[:], " and ")}
	case len(h.Types) == 0:
		return Hint{Example: l.first, Why: "is in a column that has both decimal points and decimal commas"}
	case l.amount.found():
		h.Example, h.Why = l.amount, "is an amount as it is printed"
	case len(h.Types) > 1:
		h.Example, h.Why = l.twoNumbers, "could have a decimal point or a decimal comma"
	case s.Reading == "" && l.marks[value.Point].ruledOut:
		h.Example, h.Why = l.first, "has a decimal comma, but another column has a point"
	case s.Reading == "" && l.spaced.found():
		h.Example, h.Why = l.spaced, "could be a number or a code"
	case l.scientific.found() && l.marks[value.Point].classes&decimal == 0:
		h.Example, h.Why = l.scientific, "has an exponent, and no plain decimal stands beside it"
		h.Types = []string{"decimal"}
	case s.LongNumber.found() && s.Scale > 0 && l.spoilers == 0:
		h.Example, h.Why, h.Types = s.LongNumber, "has more digits than the destination keeps in a decimal", nil
		if isFloat(h.Value) {
			h.Types = []string{"float"}
		}
	}
	return h
}

// isFloat reports whether a number is just what some float prints as.
func isFloat(number string) bool {
	nearest, err := strconv.ParseFloat(number, 64)
	return err == nil && strconv.FormatFloat(nearest, 'f', -1, 64) == number
}

func (s *Stats) dateHint(kind udx.Kind) (h Hint) {
	l := &s.local
	if !l.unordered.found() {
		return Hint{Types: []string{kind.String()}}
	}
	for _, order := range l.orders() {
		h.Types = append(h.Types, kind.String()+":"+order.String())
	}
	switch {
	case len(h.Types) == 0:
		h.Example, h.Why = l.unordered, "is in a column that has dates in several orders"
	case l.shortYear.found():
		h.Example, h.Why = l.shortYear, "has a year of two digits"
	case s.Reading == "":
		h.Example, h.Why = l.unordered, "could have the day or the month first"
	}
	return h
}
