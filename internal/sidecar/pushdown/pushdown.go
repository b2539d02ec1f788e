// Package pushdown reads the predicates that Vertica hands to the parser of an
// external table. They come as SQL text, none of which ever reaches a source:
// what is understood becomes a [udx.Predicate], and the rest is left to Vertica.
package pushdown

import (
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/sidecar/typed"
	"github.com/rowchute/rowchute/udx"
)

// maxBytes bounds the work on one predicate, which is quadratic in its nesting.
const maxBytes = 16 << 10

// Parse returns conditions that every row which satisfies the predicate meets.
// Locale is the session's, which decides how Vertica compares text.
func Parse(predicate string, columns []typed.Column, locale string) []udx.Predicate {
	if len(predicate) > maxBytes {
		return nil
	}
	p := parser{columns, locale == "" || strings.Contains(strings.ToLower(locale), "collation=binary")}
	return p.conjunction(scan(predicate))
}

type parser struct {
	columns []typed.Column
	binary  bool
}

func (p parser) conjunction(tokens []token) (found []udx.Predicate) {
	tokens = bare(tokens)
	// Beside any of these, an AND does not join two conditions that must both hold.
	if find(tokens, func(t token) bool { return t.is("or") || t.is("between") || t.is("case") }) >= 0 {
		return nil
	}
	parts := split(tokens, "and")
	if len(parts) == 1 {
		if predicate, ok := p.comparison(tokens); ok {
			return []udx.Predicate{predicate}
		}
		return nil
	}
	for _, part := range parts {
		found = append(found, p.conjunction(part)...)
	}
	return found
}

// operators gives each operator's name, and its name with the sides swapped.
var operators = map[string][2]string{
	"=": {"=", "="}, "<>": {"<>", "<>"}, "!=": {"<>", "<>"},
	"<": {"<", ">"}, "<=": {"<=", ">="}, ">": {">", "<"}, ">=": {">=", "<="},
	"~~": {"like"}, "like": {"like"}, "in": {"in"}, "is": {"is"},
}

func (p parser) comparison(tokens []token) (udx.Predicate, bool) {
	at := find(tokens, func(t token) bool { return t.kind == symbol && operators[strings.ToLower(t.value)][0] != "" })
	if at < 0 {
		return udx.Predicate{}, false
	}
	names, left, right := operators[strings.ToLower(tokens[at].value)], tokens[:at], tokens[at+1:]
	op, column := names[0], p.column(left)
	if column == nil {
		op, column, right = names[1], p.column(right), left
	}
	if column == nil || op == "" {
		return udx.Predicate{}, false
	}
	predicate := udx.Predicate{Column: column.Name, Op: op, Kind: column.Type.Kind}
	if op == "is" {
		predicate.Op = "is null"
		if take(&right, "not") {
			predicate.Op = "is not null"
		}
		return predicate, take(&right, "null") && len(right) == 0
	}
	if predicate.Kind == udx.Text && (column.Padded || !p.binary) {
		return predicate, false
	}
	constants, ok := [][]token{right}, true
	switch {
	case op == "=" && take(&right, "any"):
		predicate.Op, right = "in", bare(right)
		ok = take(&right, "array")
		constants, ok = list(right, "[", "]", ok)
	case op == "in":
		constants, ok = list(right, "(", ")", true)
	}
	for _, constant := range constants {
		value, known := literal(constant, column.Type)
		predicate.Values, ok = append(predicate.Values, value), ok && known
	}
	return predicate, ok && (op != "like" || predicate.Kind == udx.Text)
}

func list(tokens []token, open, close string, ok bool) ([][]token, bool) {
	items, enclosed := inside(tokens, open, close)
	return split(items, ","), ok && enclosed
}

// column reads a name, which its table's may precede. A cast changes what a
// comparison means, so a column under one is not recognised.
func (p parser) column(tokens []token) *typed.Column {
	parts := split(bare(tokens), ".")
	if slices.ContainsFunc(parts, func(part []token) bool { return len(part) != 1 || part[0].kind > name }) {
		return nil
	}
	last := parts[len(parts)-1][0]
	if last.is("true") || last.is("false") || last.is("null") {
		return nil
	}
	for i := range p.columns {
		if strings.EqualFold(p.columns[i].Name, last.value) {
			return &p.columns[i]
		}
	}
	return nil
}

// Mentions returns a test of whether a predicate, or a list of names, may use a column.
func Mentions(sql string) func(column string) bool {
	tokens, names := scan(sql), map[string]bool{}
	for _, t := range tokens {
		if t.kind <= name {
			names[udx.FoldName(t.value)] = true
		}
	}
	return func(column string) bool { return tokens == nil || names[udx.FoldName(column)] }
}
