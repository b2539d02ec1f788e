package pushdown

import (
	"regexp"
	"strings"
	"sync"
)

type tokenKind uint8

const (
	symbol tokenKind = iota // punctuation, an operator, or a bare word
	name                    // in double quotes
	text                    // in single quotes
	number
)

type token struct {
	kind  tokenKind
	value string
}

var nextToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:'(?:[^']|'')*'|"(?:[^"]|"")+"|-?\d+(?:\.\d+)?\b|[\pL_][\pL\pN_$]*|::|[<>=!~*]+|[(),.\[\]])`)
})

// scan returns nil for text with a token that it does not know.
func scan(sql string) (tokens []token) {
	for sql = strings.TrimSpace(sql); sql != ""; sql = strings.TrimSpace(sql) {
		t := token{value: nextToken().FindString(sql)}
		if t.value == "" {
			return nil
		}
		sql = sql[len(t.value):]
		switch first := t.value[:1]; {
		case first == "'" || first == `"`:
			t.kind, t.value = text, strings.ReplaceAll(t.value[1:len(t.value)-1], first+first, first)
			if first == `"` {
				t.kind = name
			}
		case first == "-" || first >= "0" && first <= "9":
			t.kind = number
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func (t token) is(word string) bool { return t.kind == symbol && strings.EqualFold(t.value, word) }

// take removes the words from the front of the tokens, if they are all there.
func take(tokens *[]token, words ...string) bool {
	for i, word := range words {
		if i >= len(*tokens) || !(*tokens)[i].is(word) {
			return false
		}
	}
	*tokens = (*tokens)[len(words):]
	return true
}

// find returns the index of the first token outside any brackets that match
// accepts, or -1.
func find(tokens []token, match func(token) bool) int {
	depth := 0
	for i, t := range tokens {
		if t.is(")") || t.is("]") {
			depth--
		}
		if depth == 0 && match(t) {
			return i
		}
		if t.is("(") || t.is("[") {
			depth++
		}
	}
	return -1
}

func index(tokens []token, word string) int {
	return find(tokens, func(t token) bool { return t.is(word) })
}

// split cuts the tokens at each separator outside brackets.
func split(tokens []token, separator string) (parts [][]token) {
	for i := index(tokens, separator); i >= 0; i = index(tokens, separator) {
		parts, tokens = append(parts, tokens[:i]), tokens[i+1:]
	}
	return append(parts, tokens)
}

// inside returns what lies between a pair of brackets that encloses all the tokens.
func inside(tokens []token, open, close string) ([]token, bool) {
	if len(tokens) < 2 || !tokens[0].is(open) || index(tokens, close) != len(tokens)-1 {
		return tokens, false
	}
	return tokens[1 : len(tokens)-1], true
}

// bare removes any parentheses around all the tokens.
func bare(tokens []token) []token {
	for enclosed := true; enclosed; {
		tokens, enclosed = inside(tokens, "(", ")")
	}
	return tokens
}
