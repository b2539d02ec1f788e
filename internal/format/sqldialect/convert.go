package sqldialect

import (
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// expressions is the SQL in which one database converts stored values. Each value
// is SQL too, and may be repeated. NULL stays NULL throughout.
type expressions interface {
	// text spells a value as its Kind says, with no zeros at the end of a fraction.
	text(value string, from udx.Type) string
	// widen converts a value to a type that is not text.
	widen(value string, from, to udx.Type) string
	// quote makes a JSON string of text, with the escapes of rowtext.AppendJSONString.
	quote(text string) string
	// nest puts each entry that lies inside depth levels of a JSON array into an
	// array of its own. An entry with no value in it becomes, or stays, empty.
	nest(array string, levels, depth int) string
	// earlyRowID is a new UUID that sorts before those which hold the time of a load.
	earlyRowID() string
	// copiesTable reports whether an alteration is beyond ALTER TABLE.
	copiesTable(Alteration) bool
}

func (d *Dialect) expressions() expressions {
	switch d.Name {
	case Postgres.Name:
		return postgresExpressions{d}
	case SQLite.Name:
		return sqliteExpressions{}
	}
	return verticaExpressions{d}
}

// Convert spells a value in its new type.
func (d *Dialect) Convert(value string, r udx.Retyping) string {
	sql, from, to := d.expressions(), r.From, r.Column.Type
	switch {
	case r.Unused:
		return fmt.Sprintf("CAST(NULL AS %s)", d.typeName(to))
	case r.Wrap != nil:
		value, from = wrap(sql, value, from, *r.Wrap), udx.Type{Kind: udx.Text}
	}
	if d.store(to).Kind == udx.Text {
		return sql.text(value, from)
	}
	return sql.widen(value, from, to)
}

// wrap spells the text of a value's JSON array.
func wrap(sql expressions, value string, from udx.Type, w udx.Wrapping) string {
	text := sql.text(value, from)
	if w.Depth > 0 {
		for added := range w.Add {
			text = sql.nest(text, w.Levels+added, w.Depth)
		}
		return text
	}
	switch kind := from.Kind; {
	case w.Levels > 0, kind.IsJSON(), w.Bare && (kind == udx.Boolean || kind == udx.Integer):
	case w.Bare && (kind == udx.Decimal || kind == udx.Float):
		const oddInQuotes = `CASE WHEN %[1]s IN ('NaN', 'Infinity', '-Infinity') THEN '"' || %[1]s || '"' ELSE %[1]s END`
		text = fmt.Sprintf(oddInQuotes, text)
	case kind == udx.Text, kind == udx.Other:
		text = sql.quote(text)
	default: // no other kind's spelling needs an escape
		text = `'"' || ` + text + ` || '"'`
	}
	return fmt.Sprintf("'%s' || %s || '%s'", strings.Repeat("[", w.Add), text, strings.Repeat("]", w.Add))
}

// entryPattern is a regular expression for the entries of a JSON array that are
// themselves arrays of so many levels, or single values. Its one group is the entry,
// and is empty for a null. It relies on all single values lying at the same depth:
// so it starts at an entry before it can start inside one of its strings.
func entryPattern(levels int) string {
	const quoted = `"[^"\\]*(?:\\.[^"\\]*)*"`
	if levels == 0 {
		return `null|(` + quoted + `|[^\[\], "n][^\[\],"]*)`
	}
	const content = `(?:` + quoted + `|[^\[\]"])`
	array, filled := `\[`+content+`*\]`, `\[`+content+`+\]`
	for range levels - 1 {
		others := `(?:` + array + `|[, ])*`
		array, filled = `\[`+others+`\]`, `\[`+others+filled+others+`\]`
	}
	return "(" + filled + ")"
}

// respellEscapes turns the \b and \f of a JSON string into \u0008 and \u000c. The
// stand-in is SQL for a character that the string cannot hold, which hides each
// escaped backslash meanwhile.
func respellEscapes(d *Dialect, quoted, standIn string) string {
	for _, step := range [][2]string{
		{d.Literal(`\\`), standIn},
		{d.Literal(`\b`), d.Literal(`\u0008`)},
		{d.Literal(`\f`), d.Literal(`\u000c`)},
		{standIn, d.Literal(`\\`)},
	} {
		quoted = fmt.Sprintf("replace(%s, %s, %s)", quoted, step[0], step[1])
	}
	return quoted
}

// trimFraction takes the zeros off the end of text that has a point, and then the point.
func trimFraction(text string) string { return "RTRIM(RTRIM(" + text + ", '0'), '.')" }

func booleanText(value string) string {
	return fmt.Sprintf("CASE WHEN %[1]s THEN 'true' WHEN NOT %[1]s THEN 'false' END", value)
}
