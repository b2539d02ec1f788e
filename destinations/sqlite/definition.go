package sqlite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
)

// definition is a CREATE statement that SQLite has accepted. It is edited as
// text, so that all which an edit does not touch stays as its author wrote it.
type definition string

// token is a word, a quoted name, a literal or a symbol, and where it lies.
type token struct {
	text       string
	start, end int
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|"(?:[^"]|"")*"|'(?:[^']|'')*'|` + "`(?:[^`]|``)*`" +
		`|\[[^\]]*\]|[\w$\x{80}-\x{10ffff}]+|\S`)
})

func tokenize(sql string) (tokens []token) {
	for _, at := range tokenPattern().FindAllStringIndex(sql, -1) {
		if text := sql[at[0]:at[1]]; !strings.HasPrefix(text, "--") && !strings.HasPrefix(text, "/*") {
			tokens = append(tokens, token{text, at[0], at[1]})
		}
	}
	return tokens
}

func (t token) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(t.text, word) })
}

// name is the token without its quotes.
func (t token) name() string {
	quote := t.text[:1]
	if len(t.text) < 2 || !strings.Contains("\"'`[", quote) {
		return t.text
	}
	inside := t.text[1 : len(t.text)-1]
	if quote == "[" {
		return inside
	}
	return strings.ReplaceAll(inside, quote+quote, quote)
}

func (d definition) has(word string) bool {
	return slices.ContainsFunc(tokenize(string(d)), func(t token) bool { return t.is(word) })
}

func (d definition) mentions(names ...string) bool {
	return slices.ContainsFunc(tokenize(string(d)), func(t token) bool { return token{text: t.name()}.is(names...) })
}

func (d definition) selectsAll() bool {
	tokens := tokenize(string(d))
	for i, t := range tokens {
		if t.is("*") && tokens[i-1].is("SELECT", "DISTINCT", "ALL", ",", ".") {
			return true
		}
	}
	return false
}

// countsColumns reports whether the number of a query's columns matters: under a view's
// list of names, beside another query, or in an INSERT.
func (d definition) countsColumns() bool {
	return tokenize(string(d))[3].is("(") || slices.ContainsFunc([]string{"UNION", "INTERSECT", "EXCEPT", "INTO"}, d.has)
}

// element is a column or a constraint of the table. Its last token is the comma or
// the bracket after it.
type element []token

func (d definition) elements() (all []element) {
	var open element
	depth := 0
	for _, t := range tokenize(string(d)) {
		if depth > 0 {
			open = append(open, t)
		}
		switch {
		case depth == 1 && t.is(")"):
			return append(all, open)
		case depth == 1 && t.is(","):
			all, open = append(all, open), nil
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		}
	}
	return nil
}

// constraintWords are the words that can follow a column's type.
var constraintWords = []string{
	"CONSTRAINT", "PRIMARY", "NOT", "NULL", "UNIQUE", "CHECK", "DEFAULT", "COLLATE", "REFERENCES", "GENERATED", "AS",
}

// edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

func (d definition) altered(a sqldialect.Alteration) (definition, error) {
	if tokens := tokenize(string(d)); !tokens[1].is("TABLE") {
		return "", fmt.Errorf("%s is no ordinary table, so its columns cannot change", a.Table)
	}
	var edits []edit
	var lastKept element
	for _, e := range d.elements() {
		name := e[0].name()
		if e[0].is("CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN") {
			name = ""
		}
		if slices.Contains(a.Drop, name) {
			edits = append(edits, e.dropped(d))
			continue
		}
		if r := a.Retyping(name); r != nil {
			edits = append(edits, e.retyped(sqldialect.SQLite.TypeName(r.Column.Type)))
		}
		if slices.Contains(a.Nullable, name) {
			edits = append(edits, e.nullable()...)
		}
		lastKept = e
	}
	if end := lastKept[len(lastKept)-1]; end.is(",") {
		edits = append(edits, edit{start: end.start, end: end.end})
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	for _, e := range slices.Backward(edits) {
		d = d[:e.start] + definition(e.text) + d[e.end:]
	}
	return d, nil
}

// dropped takes a column out, with its comma and the comment after that.
func (e element) dropped(d definition) edit {
	last := e[len(e)-1]
	if last.is(")") {
		return edit{start: e[0].start, end: last.start}
	}
	next := tokenize(string(d[last.end:]))[0]
	return edit{start: e[0].start, end: last.end + next.start}
}

func (e element) retyped(declared string) edit {
	end := 1
	for end < len(e)-1 && !e[end].is(constraintWords...) {
		end++
	}
	return edit{e[0].end, e[end-1].end, " " + declared}
}

// nullable takes out each [CONSTRAINT name] NOT NULL [ON CONFLICT action].
func (e element) nullable() (edits []edit) {
	depth := 0
	for i, t := range e {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth == 0 && t.is("NOT") && e[i+1].is("NULL"):
			first, last := i, i+1
			if i > 2 && e[i-2].is("CONSTRAINT") {
				first = i - 2
			}
			if e[last+1].is("ON") {
				last += 3
			}
			edits = append(edits, edit{start: e[first-1].end, end: e[last].end})
		}
	}
	return edits
}

// constraintsOn describes the constraints and generated columns that use a column
// whose name starts with the prefix.
func (d definition) constraintsOn(prefix string) (found []string) {
	uses := func(t token) bool { return strings.HasPrefix(t.name(), prefix) }
	for _, e := range d.elements() {
		for _, t := range e {
			switch {
			case uses(e[0]) && t.is("UNIQUE", "CHECK", "REFERENCES"):
				found = append(found, "its "+strings.ToUpper(t.text)+" constraint")
			case uses(e[0]), !uses(t), e[0].is("PRIMARY"):
			case e[0].is("CONSTRAINT"):
				found = append(found, "constraint "+e[1].name())
			case e[0].is("UNIQUE", "CHECK", "FOREIGN"):
				found = append(found, "the table's "+strings.ToUpper(e[0].text)+" constraint")
			default:
				found = append(found, "the definition of column "+e[0].name())
			}
		}
	}
	return found
}
