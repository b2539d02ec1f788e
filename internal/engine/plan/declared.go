package plan

import (
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// A schema's types count as if --type had given them, but for the cases in this file.

// bySchema reports whether a field's type is its parser's declaration, and not the user's.
func (f *field) bySchema() bool { return f.declaration == options.None && f.entries.Declared }

// mayBeJoined reports whether a field is, or lies in, a list that the input declares,
// while lists are joined. Its column must then be text from the first day.
func (p *Planner) mayBeJoined(fields []schema.Field, id udx.FieldID) bool {
	for ; id != 0 && p.Route.Repeats == options.Join; id = fields[id].Parent {
		if fields[id].Repeats {
			return true
		}
	}
	return false
}

// settleDeclared settles what a schema leaves open. It goes by the field's column if there
// is one, or else by its values.
func (f *field) settleDeclared(column udx.Type) {
	switch {
	case !f.bySchema():
		return
	case f.ZoneOptional:
		f.settleZone(column)
	case f.rule.Type.Kind == udx.Integer && f.isHuge(column):
		f.rule.Type = udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}
	}
	if f.stats != nil {
		f.stats.Rule = f.rule
	}
}

// isHuge reports whether an integer has more than 64 bits, as a certificate's serial number may.
func (f *field) isHuge(column udx.Type) bool {
	const digits = 18 // which 64 bits always hold
	return column.Kind != udx.Integer && f.stats != nil && f.stats.Whole > digits && f.stats.Seen().Kind == udx.Decimal
}

// settleZone chooses between times with a zone and without.
func (f *field) settleZone(column udx.Type) {
	zoned, plain := f.Type.Kind, f.Type.Kind-1 // each zoned kind follows its plain one
	kind := column.Kind
	if kind != zoned && kind != plain && f.stats != nil {
		kind = f.stats.Seen().Kind
	}
	switch {
	case f.array.isArray():
		f.entries = infer.Rule{}
	case kind == plain:
		f.rule.Type.Kind, f.rule.Read = plain, refusingZones(f.rule.Read)
	case kind != zoned && f.stats == nil:
		f.rule = infer.Rule{Type: udx.Type{Kind: udx.Text}}
	}
}

// refusingZones keeps a time in UTC from passing for a local one.
func refusingZones(read udx.Reader) udx.Reader {
	return func(dst, v []byte) ([]byte, bool) {
		out, ok := read(dst, v)
		var m value.Moment
		return out, ok && m.Parse(out[len(dst):]) && (m.Kind == udx.Time || m.Kind == udx.Timestamp)
	}
}
