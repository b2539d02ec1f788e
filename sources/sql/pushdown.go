package sql

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// The most that every database takes in a number and in an IN list.
const maxLiteralDigits, maxListItems = 38, 1000

// push adds the predicates that the database is known to understand as they are meant.
func (r *relation) push(predicates []udx.Predicate) {
	if r.fragile() {
		return
	}
	for _, p := range predicates {
		if i := r.find(p.Column); i >= 0 {
			if condition := r.translate(&r.columns[i], p); condition != "" {
				r.conditions = append(r.conditions, condition)
			}
		}
	}
}

func (r *relation) translate(c *dbms.Column, p udx.Predicate) string {
	name, op := r.quote(c), strings.ToUpper(p.Op)
	switch {
	case op == "IS NULL" || op == "IS NOT NULL":
		if c.Opaque || c.Read != nil { // where Read is set, an empty string may become NULL
			return ""
		}
		return exactly(c, name) + " " + op
	case op == "IN" && len(p.Values) > 0 && len(p.Values) <= maxListItems:
	case len(p.Values) != 1:
		return ""
	case op == "LIKE":
		// Databases differ over escapes, and over whether _ is a byte or a character.
		if !r.dialect.Like || p.Kind != udx.Text || strings.ContainsAny(p.Values[0], `_\`) {
			return ""
		}
	case !slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, op):
		return ""
	}
	literals := make([]string, len(p.Values))
	for i, v := range p.Values {
		literals[i] = r.literal(c, p.Kind, v)
		if literals[i] == "" {
			return ""
		}
	}
	test := " " + op + " " + literals[0]
	if op == "IN" {
		test = " IN (" + strings.Join(literals, ", ") + ")"
	}
	switch {
	case p.Kind != udx.Text:
		return name + test
	case c.Seekable && (op == "=" || op == "IN"):
		return name + test + " AND " + c.Bytewise(name) + test
	}
	return c.Bytewise(name) + test
}

// literal spells a constant, or returns "" if comparing it with the column could
// mean something else. Floats are left out: databases differ over NaN, and over
// how a narrow one is widened.
func (r *relation) literal(c *dbms.Column, kind udx.Kind, v string) string {
	exact := func(kind udx.Kind) bool { return kind == udx.Integer || kind == udx.Decimal }
	switch {
	case kind == udx.Text && c.Bytewise != nil:
		if utf8.ValidString(v) && !strings.Contains(v, "\x00") {
			return r.dialect.Text(v)
		}
	case !c.Ordered || c.Rounded:
	case exact(kind) && exact(c.Type.Kind):
		if whole, scale, ok := value.Plain([]byte(v)); ok && whole+scale <= maxLiteralDigits {
			return v
		}
	case kind == c.Type.Kind:
		var m value.Moment
		if m.Parse([]byte(v)) && m.Kind == kind && m.Digits <= 6 {
			return r.moment(kind, m.Time())
		}
	}
	return ""
}

// moment spells a time, or returns "" if not every database knows its year.
func (r *relation) moment(kind udx.Kind, t time.Time) string {
	if t.Year() < 1 || t.Year() > 9999 {
		return ""
	}
	return r.dialect.Moment(kind, string(value.AppendTime(nil, t.UTC(), min(kind, udx.Timestamp))))
}
