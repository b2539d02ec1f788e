package verticatest

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

type tokenKind uint8

const (
	word tokenKind = iota + 1
	quotedName
	literal
	number
	symbol
)

// token's text has no quotes.
type token struct {
	kind tokenKind
	text string
}

func (t token) is(keyword string) bool {
	return (t.kind == word || t.kind == symbol) && strings.EqualFold(t.text, keyword)
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

// fold makes names that Vertica takes for the same equal, quoted or not.
func fold(name string) string { return strings.ToLower(name) }

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\s+|--[^\n]*|/\*.*?\*/|[eE]'(?:[^'\\]|''|\\.)*'|'(?:[^']|'')*'|"(?:[^"]|"")+"|` +
		`[\pL_][\pL\pN_$]*|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|::|<>|!=|<=|>=|\|\||[-+*/%=<>(),.;])`)
})

// scan splits text into statements.
func scan(text string) (statements []*parser) {
	open := new(parser)
	for text += "\n;"; text != ""; {
		match := tokenPattern().FindString(text)
		if match == "" {
			refuse("42601", "Syntax error at or near %.20q", text)
		}
		text = text[len(match):]
		t := token{symbol, match}
		switch first := match[0]; {
		case first <= ' ', strings.HasPrefix(match, "--"), strings.HasPrefix(match, "/*"):
			continue
		case first == ';':
			if len(open.tokens) > 0 {
				statements, open = append(statements, open), new(parser)
			}
			continue
		case first == '"':
			t = token{quotedName, strings.ReplaceAll(match[1:len(match)-1], `""`, `"`)}
		case first == '\'':
			t = token{literal, strings.ReplaceAll(match[1:len(match)-1], "''", "'")}
		case strings.HasSuffix(match, "'"):
			t = token{literal, strings.NewReplacer("''", "'", `\\`, `\`, `\'`, "'", `\n`, "\n", `\t`, "\t").Replace(match[2 : len(match)-1])}
		case first >= '0' && first <= '9':
			t.kind = number
		case first >= 'A' && first != '|':
			t.kind = word
		}
		if t.isName() && len(t.text) > 128 {
			refuse("42622", "Identifier %q is %d octets long. Maximum limit is 128 octets", t.text, len(t.text))
		}
		open.tokens = append(open.tokens, t)
	}
	return statements
}

// parser holds the tokens that are left of a statement.
type parser struct{ tokens []token }

func (p *parser) peek() (t token) {
	if len(p.tokens) > 0 {
		t = p.tokens[0]
	}
	return t
}

func (p *parser) fail() { refuse("42601", "Syntax error at or near %q", p.peek().text) }

// take consumes a token of the given kind.
func (p *parser) take(kind tokenKind) string {
	t := p.peek()
	if t.kind != kind || len(p.tokens) == 0 {
		p.fail()
	}
	p.tokens = p.tokens[1:]
	return t.text
}

// accept consumes the phrase if it comes next.
func (p *parser) accept(phrase string) bool {
	words := strings.Fields(phrase)
	for i, w := range words {
		if i >= len(p.tokens) || !p.tokens[i].is(w) {
			return false
		}
	}
	p.tokens = p.tokens[len(words):]
	return true
}

func (p *parser) expect(phrase string) {
	if !p.accept(phrase) {
		p.fail()
	}
}

func (p *parser) end() {
	if len(p.tokens) > 0 {
		p.fail()
	}
}

func (p *parser) name() string {
	if !p.peek().isName() {
		p.fail()
	}
	return p.take(p.peek().kind)
}

func (p *parser) names() (names []string) {
	for more := true; more; more = p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

// tableName gives a schema outside the default namespace as the catalog does: NAMESPACE.SCHEMA.
func (p *parser) tableName() (schema, name string) {
	parts := p.dottedName()
	return strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]
}

func (p *parser) dottedName() []string {
	parts := []string{p.name()}
	for p.accept(".") {
		parts = append(parts, p.name())
	}
	if len(parts) == 3 && (fold(parts[0]) == Database || fold(parts[0]) == "default_namespace") {
		return parts[1:]
	}
	return parts
}

// list reads items between brackets.
func (p *parser) list(item func()) {
	p.expect("(")
	for first := true; !p.accept(")"); first = false {
		if !first {
			p.expect(",")
		}
		item()
	}
}

func (p *parser) integer() int {
	n, err := strconv.Atoi(p.take(number))
	if err != nil {
		p.fail()
	}
	return n
}

// constant reads a literal's text, or nil for NULL.
func (p *parser) constant() *string {
	var text string
	switch t := p.peek(); {
	case p.accept("NULL"):
		return nil
	case p.accept("-"):
		text = "-" + p.take(number)
	case t.kind == literal, t.kind == number, t.is("TRUE"), t.is("FALSE"):
		text = p.take(t.kind)
	default:
		p.fail()
	}
	return &text
}
