package plan

import (
	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/udx"
)

const microseconds = 6

// settled reports whether a type's column can be made with no look at the values.
func (p *Planner) settled(t udx.Type) bool {
	stored := p.Dialect.Store(t)
	if t.Kind == udx.Decimal && t.Precision == 0 && stored.Kind != udx.Decimal {
		return false // the values may yet fit a number column
	}
	return fit.Holds(stored, t)
}

// newType is the type of a new column.
func (p *Planner) newType(in Input) udx.Type {
	rule, stats := in.Rule, in.Stats
	given := rule.Type
	if rule.Declared && given.Kind.HasFraction() {
		given.Scale = microseconds
	}
	unbounded := infer.Sized(given.Kind) && given.Length == 0 && given.Chars == 0
	switch {
	case stats == nil && !rule.Declared && rule.Read != nil && p.Dialect.Limits().Schemaless:
		// The type is only expected, and one pass cannot check it.
		return p.Dialect.Store(udx.Type{Kind: udx.Text})
	case stats == nil:
		return p.Dialect.Store(given)
	case rule.Promised() && !stats.Joined && p.settled(given) && !unbounded:
		return p.Dialect.Store(given)
	case !rule.Declared:
		return p.measuredType(in, stats.Seen())
	case given.Kind == udx.Decimal && given.Precision == 0:
		return p.measuredType(in, udx.Type{Kind: udx.Decimal, Precision: max(stats.Whole+stats.Scale, 1), Scale: stats.Scale})
	case unbounded:
		given.Length = infer.RoomyLength(stats.Bytes)
	case given.Kind.HasFraction() && stats.Scale > microseconds:
		given.Scale = stats.Scale
		return p.measuredType(in, given)
	}
	return p.Dialect.Store(given)
}

// measuredType tries each type that would do, best first, for one that the
// destination keeps as what it is.
func (p *Planner) measuredType(in Input, seen udx.Type) udx.Type {
	candidates := []udx.Type{infer.Roomy(seen), seen}
	switch {
	case infer.Sized(seen.Kind):
		return p.Dialect.Store(candidates[0])
	case seen.Kind == udx.Decimal:
		candidates = append(candidates, udx.Type{Kind: udx.Decimal, Precision: max(in.Stats.Digits, 1), Scale: udx.AnyScale})
	case in.splitsNanos() && seen.Kind.HasFraction():
		candidates = append(candidates, udx.Type{Kind: seen.Kind, Scale: microseconds})
	}
	for _, t := range candidates {
		if stored := p.Dialect.Store(t); stored.Kind != udx.Text && t.Kind != udx.Unknown {
			return stored
		}
	}
	return p.Dialect.Store(udx.Type{Kind: udx.Text, Length: infer.RoomyLength(in.Stats.Bytes)})
}

// splitsNanos reports whether the input's times stay times where they are finer
// than their column, with the last three digits in a column beside it.
func (in Input) splitsNanos() bool {
	return in.Rule.Type.Kind.HasFraction() && in.Rule.Type.Kind != udx.Interval && in.Field.Read != nil
}

// lengthened returns the type that an existing column needs, if it is too short.
func (p *Planner) lengthened(c udx.Column, in Input) (udx.Type, bool) {
	t := c.Type
	if in.Stats == nil || c.Fixed || t.Kind != udx.Text && t.Kind != udx.Binary || fit.Holds(t, in.asText()) {
		return t, false
	}
	t = p.Dialect.Store(udx.Type{Kind: t.Kind, Length: infer.RoomyLength(in.asText().Length)})
	return t, t.Length == 0 || t.Length > c.Type.Length
}

// asText is the type of the measured values, taken as written.
func (in Input) asText() udx.Type {
	if in.base64() {
		return udx.Type{Kind: udx.Text, Length: in.Stats.Bytes*4/3 + 4}
	}
	return udx.Type{Kind: udx.Text, Length: max(in.Stats.Bytes, 1), Chars: max(in.Stats.Chars, 1)}
}

// base64 reports whether binary values have to be spelled as they are in a list.
func (in Input) base64() bool {
	return in.Rule.Type.Kind == udx.Binary && in.Stats != nil && in.Stats.Joined
}

// approach decides how a field's values get into a column. It reports doubt
// where some of them may not.
func (p *Planner) approach(c *fit.Column, in Input) (doubt bool) {
	rule, to := in.Rule, c.Type
	verbatim := to.Kind == udx.Text || to.Kind == udx.Binary
	if in.Field.Read == nil {
		c.From = in.Field.Type
	}
	switch {
	case rule.Declared:
		c.Read, c.Strict = rule.Read, rule.Read != nil
		if c.Declared = rule.Type; c.Declared.Kind.HasFraction() {
			c.Declared.Scale = 9
		}
	case p.Declaring && !verbatim:
		c.Read = fit.OrLenient(in.Field.Read, to.Kind)
	case !verbatim:
		c.Read = rule.Read
	}
	c.KeepsPlain = !rule.Declared && (in.Field.Read == nil || in.Field.Type.Kind == udx.Integer || in.Field.Type.Kind == udx.Decimal)
	if in.Stats == nil {
		return p.approachUnmeasured(c, in)
	}

	stats, seen := in.Stats, in.Stats.Seen()
	c.Base64 = in.base64()
	if c.From.Kind == udx.Unknown {
		c.From = seen
	}
	fits := stats.Values == stats.Empty || fit.Holds(to, seen)
	if verbatim {
		fits = fit.Holds(to, in.asText()) && (seen.Kind != udx.Binary || to.Kind == udx.Binary)
	}
	if c.Nanos != 0 {
		fits = seen.Kind == to.Kind
	}
	if rule.Declared && c.Declared.Kind != udx.Text {
		fits = fits && !verbatim && fit.Holds(c.Declared, seen)
	} else if rule.Declared {
		fits = fits && fit.Holds(c.Declared, in.asText())
	}
	switch {
	case !fits, stats.HasNUL && to.Kind != udx.Binary, stats.Odd() && !verbatim:
		c.Care = fit.Check
		return true
	case c.Nanos != 0, c.Base64, (stats.Respell || stats.MixesMoments()) && !verbatim:
		c.Care = fit.Check
	case rule.Promised() && !verbatim && !in.Always && fit.Unusual(to.Kind, p.Dialect.Limits()):
		c.Care = fit.Guard
		return !p.Flat
	case c.Read != nil && stats.Changed, stats.Empty > 0 && c.EmptyIsNull():
		c.Care = fit.Convert
	}
	return false
}

// declareEntries applies a declared type to each entry of a column's arrays, and
// reports whether there is one.
func (p *Planner) declareEntries(c *fit.Column, in Input) bool {
	rule := p.Rule(in.Field)
	if !rule.Declared || rule.Type.Kind == udx.JSON {
		return false
	}
	if rule.Type.Kind.HasFraction() {
		rule.Type.Scale = 9
	}
	c.Care = fit.Check
	c.Entry = &fit.Column{Column: udx.Column{Name: c.Name, Type: rule.Type}, Read: rule.Read, Strict: rule.Read != nil}
	return true
}

func (p *Planner) approachUnmeasured(c *fit.Column, in Input) (doubt bool) {
	rule, to, limits := in.Rule, c.Type, p.Dialect.Limits()
	plainText := to.Kind == udx.Text && to.Chars == 0
	switch {
	case rule.Declared, c.Nanos != 0:
		c.Care = fit.Check
	case rule.Type.Kind == udx.Binary && plainText && !p.Flat:
		c.Care, c.Base64 = fit.Check, true
	case p.Flat && rule.Promised() && fit.Holds(to, rule.Type):
		if fit.Unusual(to.Kind, limits) {
			c.Care = fit.Guard
		}
		return false
	case !plainText || rule.Type.Kind == udx.Binary:
		c.Care = fit.Check
	case to.Length > 0 || limits.NoNUL:
		c.Care = fit.Guard
	case rule.Read != nil && !limits.Schemaless:
		c.Care, c.Read = fit.Convert, rule.Read
	}
	return true
}
