package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// Loading the days one by one must give the table that loading them together would. So
// an existing column gets the type that holds its earlier values and today's, if rowchute
// may change it.

// adapt adds an existing column to the plan, with the changes that a field needs of it.
func (b *builder) adapt(c udx.Column, f *field) udx.FieldID {
	was, may := c, b.mayRetype(c)
	remembered := b.record.Columns[c.Name]
	var outgrown *Outgrown
	if may && b.awaitsValues(c, f) {
		c.Type = b.newType(f)
		cause := "it has held no value so far"
		b.change.Retype = append(b.change.Retype, udx.Retyping{Column: c, From: was.Type, Unused: true, Cause: cause})
	} else if needs, differs := b.needs(c, f); differs {
		outgrown = &Outgrown{Was: fit.Column{Column: was}, Needs: needs}
		b.approach(&outgrown.Was, f)
		outgrown.Was.Care = fit.Check
		may = may && !b.respellsKey(was, needs, f)
		// Keys that would be merged into one are no misfits, so rejects cannot take them.
		outgrown.Spared = may && needs.Kind == udx.Text && b.SparesText && !f.isIdentifier()
		outgrown.Widened = may && !outgrown.Spared && (!f.rule.Declared || needs.Kind == b.newType(f).Kind)
		if outgrown.Widened {
			c.Type = needs
			b.change.Retype = append(b.change.Retype, udx.Retyping{Column: c, From: was.Type})
		}
	} else if longer, differs := b.lengthened(c, f); differs && !c.Fixed {
		c.Type = longer
		b.change.Lengthen = append(b.change.Lengthen, c)
	} else if differs && (may || b.limits.Alters && f.bySchema() && b.record.Maker == lineage.Rowchute) {
		// It cannot be lengthened in place, as for a column that a Vertica table is segmented on
		c.Type = longer
		b.change.Retype = append(b.change.Retype, udx.Retyping{Column: c, From: was.Type, Cause: "it is too short"})
	}
	if may && c.NotNull && !f.NotNull && !f.isKey && b.Route.Flat && !slices.Contains(b.existing.Key, c.Name) {
		c.NotNull = false
		b.change.Nullable = append(b.change.Nullable, c.Name)
	}
	if may && remembered.Typing == lineage.Inferred {
		remembered.Type = lineage.TypeName(c.Type)
		if f.rule.Declared && c.Type.Kind == b.newType(f).Kind {
			remembered.Typing = lineage.Declared
		}
	}
	b.record.Columns[c.Name] = remembered
	b.noteValues(c.Name, f)
	id := b.add(c)
	if outgrown != nil {
		outgrown.Column = id
		b.table.Outgrown = append(b.table.Outgrown, *outgrown)
		b.table.Fits[id-1].Advice = b.advice(was, outgrown.Needs, f)
	}
	return id
}

// respellsKey reports whether a change to text could give stored keys another spelling than
// the input has, so that a merge would add their records again.
func (b *builder) respellsKey(c udx.Column, needs udx.Type, f *field) bool {
	kind := c.Type.Kind
	asWritten := kind == udx.Integer || kind == udx.Decimal || kind == udx.Date && b.record.Columns[c.Name].Reading == ""
	return f.isKey && b.table.Mode == udx.Merge && needs.Kind == udx.Text && !asWritten
}

// isOwnType reports whether rowchute inferred a column's type, in a table that it made.
func (b *builder) isOwnType(c udx.Column) bool {
	remembered := b.record.Columns[c.Name]
	return b.record.Maker == lineage.Rowchute && remembered.Typing == lineage.Inferred &&
		remembered.Type == lineage.TypeName(c.Type)
}

func (b *builder) mayRetype(c udx.Column) bool {
	switch {
	case !b.limits.Alters || b.Options.NewTypes == options.Fail:
		return false
	case b.Options.NewTypes == options.Widen:
		return b.record.Columns[c.Name].Typing != lineage.Declared
	}
	return b.isOwnType(c)
}

// advice says how a column that is not widened could come to hold the values.
func (b *builder) advice(c udx.Column, needs udx.Type, f *field) string {
	name := Declaration(needs)
	switch {
	case b.closed || b.limits.Sparse:
		return "change the column's type to " + name
	case !b.limits.Alters:
		return fmt.Sprintf("files are never rewritten, so load all the input again with --mode replace and --type %s=%s, "+
			"or with a --schema that gives the type", c.Name, name)
	case b.record.Columns[c.Name].Typing == lineage.Declared:
		return fmt.Sprintf("its type was declared, so only you can change it to %s, in the database", name)
	case b.respellsKey(c, needs, f):
		return fmt.Sprintf("as text its stored keys would no longer match the input's, so load all the input again "+
			"into a new table with --type %s=text", c.Name)
	case b.isOwnType(c):
		return fmt.Sprintf("it would become %s without --new-types fail or --max-rejects", name)
	}
	return fmt.Sprintf("--new-types widen changes it to %s", name)
}

// Declaration spells a type as --type reads it.
func Declaration(t udx.Type) string {
	if t.Kind == udx.Decimal && t.Precision > 0 && t.Scale != udx.AnyScale {
		return t.String()
	}
	return t.Kind.String()
}

// awaitsValues reports whether a column is text only for want of values, and now gets
// some of another kind. The lineage knows of this job's loads alone, so the table is asked.
func (b *builder) awaitsValues(c udx.Column, f *field) bool {
	remembered := b.record.Columns[c.Name]
	if !remembered.Unused || remembered.Arrays || c.Type.Kind != udx.Text || f.stats == nil ||
		f.stats.Values == f.stats.Empty || b.newType(f).Kind == udx.Text {
		return false
	}
	source := b.source(c.Name)
	return !b.ask.Used(source.Table, source.Name)
}

// needs returns the narrowest type that holds both a column's values and a field's, if
// the column's own type does not.
func (b *builder) needs(c udx.Column, f *field) (udx.Type, bool) {
	old, whole := c.Type, b.record.Columns[c.Name].Whole
	if !b.mayOutgrow(old, f) {
		return old, false
	}
	merged, seen := *f, f.rule.Type
	if f.stats != nil {
		stats := f.stats.After(old, whole)
		merged.stats, seen = &stats, stats.Seen()
		if seen.Kind == udx.Integer && !f.rule.Promised() {
			seen.Bits = bitsFor(stats.Whole)
		}
	}
	today := b.newType(&merged)
	if f.rule.Declared {
		seen = today
	}
	keptAsText := merged.isIdentifier() && b.isOwnType(c)
	if !keptAsText && (fit.Holds(old, seen) || old.Kind == udx.Timestamp && seen.Kind == udx.Date) {
		return old, false
	}
	wider := b.wider(old, today, whole)
	if wider.Kind == udx.Text {
		// Any number or time is spelled in 40 bytes, unless it has more digits.
		length := max(old.Precision+len("-0."), 40)
		if f.stats != nil {
			length = max(length, infer.RoomyLength(f.stats.Bytes))
		} else if today.Kind == udx.Text {
			length = max(length, cmp.Or(today.Length, 1<<30))
		}
		wider = b.Dialect.Store(udx.Type{Kind: udx.Text, Length: max(length, infer.RoomyLength(1))})
	}
	return wider, !fit.Holds(old, wider) || old.Kind != wider.Kind
}

// mayOutgrow reports whether anything is known of a field's values that could call for
// another type. Inference knows only some kinds, so it cannot judge a UUID or a float.
func (b *builder) mayOutgrow(old udx.Type, f *field) bool {
	kind := old.Kind
	switch {
	case infer.Sized(kind) || kind == udx.Other || f.rule.Type.Kind == udx.Binary || f.isLink():
		return false
	case f.splitsNanos() && f.stats != nil && f.stats.Seen().Kind == kind:
		return false
	case f.stats == nil:
		return b.Route.Flat && f.rule.Promised() && b.settled(f.rule.Type)
	case f.rule.Promised():
		return true
	}
	return f.stats.Values > f.stats.Empty && kind != udx.Float && kind < udx.Interval
}

// wider returns a type for the values of two others, both as the destination stores them.
func (b *builder) wider(old, today udx.Type, whole int) udx.Type {
	isNumber := func(t udx.Type) bool { return t.Kind == udx.Integer || t.Kind == udx.Decimal }
	switch {
	case isNumber(old) && isNumber(today) && (old.Kind == udx.Decimal || today.Kind == udx.Decimal):
		if today.Kind == udx.Integer {
			today = b.Dialect.Store(udx.Type{Kind: udx.Decimal, Precision: wholeDigits(today)})
		}
		if today.Kind != udx.Decimal || today.Scale == udx.AnyScale {
			return today
		}
		scale := max(old.Scale, today.Scale)
		whole = max(cmp.Or(whole, wholeDigits(old)), wholeDigits(today))
		return b.Dialect.Store(udx.Type{Kind: udx.Decimal, Precision: whole + scale, Scale: scale})
	case old.Kind == today.Kind && fit.Holds(old, today):
		return old
	case old.Kind == today.Kind, old.Kind == udx.Date && today.Kind == udx.Timestamp:
		return today
	}
	return udx.Type{Kind: udx.Text}
}

// wholeDigits is the most digits that a number type has before its point.
func wholeDigits(t udx.Type) int {
	if t.Kind == udx.Decimal {
		return t.Precision - max(t.Scale, 0)
	}
	return len(fmt.Sprint(uint64(1) << (cmp.Or(t.Bits, 64) - 1)))
}

// bitsFor is the width of an integer that holds any number of so many digits.
func bitsFor(digits int) int {
	switch {
	case digits <= 4:
		return 16
	case digits <= 9:
		return 32
	}
	return 64
}

// lengthened returns the type that an existing column needs, if it is too short.
func (p *Planner) lengthened(c udx.Column, f *field) (udx.Type, bool) {
	t := c.Type
	if f.stats == nil || t.Kind != udx.Text && t.Kind != udx.Binary || fit.Holds(t, f.asText()) {
		return t, false
	}
	t = p.Dialect.Store(udx.Type{Kind: t.Kind, Length: infer.RoomyLength(f.asText().Length)})
	return t, t.Length == 0 || t.Length > c.Type.Length
}
