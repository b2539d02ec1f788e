package plan

import (
	"cmp"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/udx"
)

// These are digits of a second.
const microseconds, nanoseconds = 6, 9

// settled reports whether a type's column can be made with no look at the values.
func (p *Planner) settled(t udx.Type) bool {
	stored := p.Dialect.Store(t)
	if t.Kind == udx.Decimal && t.Precision == 0 && stored.Kind != udx.Decimal {
		return false // the values may yet fit a number column
	}
	return fit.Holds(stored, t)
}

// newType is the type of a new column.
func (p *Planner) newType(f *field) udx.Type {
	rule, stats := f.rule, f.stats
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
	case f.isIdentifier():
		return p.measuredType(f, udx.Type{Kind: udx.Text, Length: stats.Bytes})
	case !rule.Declared:
		return p.measuredType(f, stats.Seen())
	case given.Kind == udx.Decimal && (given.Precision == 0 || f.bySchema() && p.Dialect.Store(given).Kind != udx.Decimal):
		// A schema's amounts allow more digits than SQLite's numbers have, and seldom use them.
		return p.measuredType(f, udx.Type{Kind: udx.Decimal, Precision: max(stats.Whole+stats.Scale, 1), Scale: stats.Scale})
	case unbounded:
		given.Length = infer.RoomyLength(stats.Bytes)
	case given.Kind.HasFraction() && stats.Scale > microseconds:
		given.Scale = stats.Scale
		return p.measuredType(f, given)
	}
	return p.Dialect.Store(given)
}

// measuredType tries each type that would do, best first, for one that the
// destination keeps as what it is.
func (p *Planner) measuredType(f *field, seen udx.Type) udx.Type {
	candidates := []udx.Type{infer.Roomy(seen), seen}
	switch {
	case infer.Sized(seen.Kind):
		return p.Dialect.Store(candidates[0])
	case seen.Kind == udx.Decimal:
		candidates = append(candidates, udx.Type{Kind: udx.Decimal, Precision: max(f.stats.Digits, 1), Scale: udx.AnyScale})
	case f.splitsNanos() && seen.Scale > nanoseconds:
		candidates = []udx.Type{{Kind: seen.Kind, Scale: microseconds}}
	case f.splitsNanos() && seen.Kind.HasFraction():
		candidates = append(candidates, udx.Type{Kind: seen.Kind, Scale: microseconds})
	}
	for _, t := range candidates {
		if stored := p.Dialect.Store(t); stored.Kind != udx.Text && t.Kind != udx.Unknown {
			return stored
		}
	}
	return p.Dialect.Store(udx.Type{Kind: udx.Text, Length: infer.RoomyLength(f.stats.Bytes)})
}

// isIdentifier reports whether a key has to stay text, since its type would make one
// value of two: the sections 1.1 and 1.10 are the same number.
func (f *field) isIdentifier() bool {
	if !f.isKey || f.stats == nil || f.rule.Type.Kind != udx.Unknown {
		return false
	}
	return f.stats.Seen().Kind == udx.Decimal && (f.stats.Scale > 0 || f.stats.Respell)
}

// splitsNanos reports whether a field's times stay times where they are finer
// than their column, with the last three digits in a column beside it.
func (f *field) splitsNanos() bool {
	return f.rule.Type.Kind.HasFraction() && f.rule.Type.Kind != udx.Interval && f.Read != nil
}

// asText is the type of the measured values, taken as written.
func (f *field) asText() udx.Type {
	if f.base64() {
		return udx.Type{Kind: udx.Text, Length: f.stats.Bytes*4/3 + 4}
	}
	return udx.Type{Kind: udx.Text, Length: max(f.stats.Bytes, 1), Chars: max(f.stats.Chars, 1)}
}

// base64 reports whether binary values have to be spelled as they are in a list.
func (f *field) base64() bool {
	return f.rule.Type.Kind == udx.Binary && f.stats != nil && f.stats.Joined
}

// approach decides how a field's values get into a column. It reports doubt
// where some of them may not.
func (p *Planner) approach(c *fit.Column, f *field) (doubt bool) {
	rule, to := f.rule, c.Type
	verbatim := to.Kind == udx.Text || to.Kind == udx.Binary
	if f.Read == nil {
		c.From = f.Type
	}
	switch {
	case rule.Declared:
		c.Read, c.Strict = rule.Read, rule.Read != nil
		c.Declared = rule.Type
		if c.Declared.Kind.HasFraction() {
			c.Declared.Scale = 9
		}
	case p.Route.TableDeclares && !verbatim:
		c.Read = fit.OrLenient(f.Read, to.Kind)
	case !verbatim:
		c.Read, c.Strict = rule.Read, f.hasReading
	}
	kind := cmp.Or(c.Declared.Kind, to.Kind)
	if infer.TakesNullWords(kind) && (f.stats == nil || f.stats.Nulled > 0) {
		c.Nulls = rule.Nulls
	}
	if kind >= udx.Integer && kind <= udx.Float && c.Read != nil {
		c.Currency = new(fit.Currency)
	}
	c.KeepsPlain = !rule.Declared && !f.hasReading &&
		(f.Read == nil || f.Type.Kind == udx.Integer || f.Type.Kind == udx.Decimal)
	if f.stats == nil {
		return p.approachUnmeasured(c, f)
	}

	stats, seen := f.stats, f.stats.Seen()
	c.Base64 = f.base64()
	if c.From.Kind == udx.Unknown {
		c.From = seen
	}
	fits := stats.Values == stats.Empty || fit.Holds(to, seen)
	if verbatim {
		fits = fit.Holds(to, f.asText()) && (seen.Kind != udx.Binary || to.Kind == udx.Binary)
	}
	if c.Nanos != 0 {
		fits = seen.Kind == to.Kind
	}
	if rule.Declared && c.Declared.Kind != udx.Text {
		fits = fits && !verbatim && fit.Holds(c.Declared, seen)
	} else if rule.Declared {
		fits = fits && fit.Holds(c.Declared, f.asText())
	}
	switch {
	case !fits, stats.HasCurrency, stats.HasNUL && to.Kind != udx.Binary, stats.Odd() && !verbatim:
		c.Care = fit.Check
		return true
	case c.Nanos != 0, c.Base64, (stats.Respell || stats.MixesMoments()) && !verbatim:
		c.Care = fit.Check
	case rule.Promised() && !verbatim && !f.isLink() && fit.Unusual(to.Kind, p.Dialect.Limits()):
		c.Care = fit.Guard
		return !p.Route.Flat
	case c.Read != nil && stats.Changed, stats.Empty > 0 && c.EmptyIsNull():
		c.Care = fit.Convert
	}
	return false
}

// declareEntries applies a declared type to each entry of a column's arrays, and
// reports whether there is one.
func (p *Planner) declareEntries(c *fit.Column, f *field) bool {
	rule := f.entries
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

func (p *Planner) approachUnmeasured(c *fit.Column, f *field) (doubt bool) {
	rule, to, limits := f.rule, c.Type, p.Dialect.Limits()
	plainText := to.Kind == udx.Text && to.Chars == 0
	switch {
	case rule.Declared, c.Nanos != 0:
		c.Care = fit.Check
	case rule.Type.Kind == udx.Binary && plainText && !p.Route.Flat:
		c.Care, c.Base64 = fit.Check, true
	case p.Route.Flat && rule.Promised() && fit.Holds(to, rule.Type):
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
