package options

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Selectors are the entries of a flag that names fields. Each is a column's name, a
// field's path, or a pattern in which * stands for any text. The methods return an
// entry's index, or None.
type Selectors struct {
	Texts []string

	exact, folded map[string]int
	patterns      []pattern
}

// None is the index of no selector.
const None = -1

type pattern struct {
	index int
	match *regexp.Regexp
}

// NewSelectors indexes a flag's entries.
func NewSelectors(texts []string) Selectors {
	s := Selectors{Texts: texts, exact: map[string]int{}, folded: map[string]int{}}
	for i, text := range slices.Backward(texts) { // so that the first of two wins
		s.exact[text] = i
		if IsPattern(text) {
			s.patterns = slices.Insert(s.patterns, 0, pattern{i, compile(text)})
		} else {
			s.folded[udx.FoldName(text)] = i
		}
	}
	return s
}

// compile lets */Amt and *.amt match at the top of a record too.
func compile(text string) *regexp.Regexp {
	start := ""
	if strings.HasPrefix(text, "*/") || strings.HasPrefix(text, "*.") {
		start, text = "(.*"+regexp.QuoteMeta(text[1:2])+")?", text[2:]
	}
	return regexp.MustCompile(
		"(?is)^" + start + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(text, "?")), `\*`, ".*") + "$",
	)
}

// IsPattern reports whether an entry may name any number of fields.
func IsPattern(text string) bool { return strings.Contains(text, "*") }

// IsPath reports whether an entry is plainly a path or a pattern, and so no name
// for a new column.
func IsPath(text string) bool { return strings.ContainsAny(text, "*/@") }

// Any reports whether the flag was given.
func (s *Selectors) Any() bool { return len(s.Texts) > 0 }

// HasPatterns reports whether any entry is a pattern.
func (s *Selectors) HasPatterns() bool { return len(s.patterns) > 0 }

// ByName finds the entry that is spelled as the name, or else means the same column.
func (s *Selectors) ByName(name string) int {
	if !s.Any() {
		return None
	}
	if i, ok := s.exact[name]; ok {
		return i
	}
	if i, ok := s.folded[udx.FoldName(name)]; ok {
		return i
	}
	return None
}

// namespaces are the parts of an XML path that a user need not type.
var namespaces = regexp.MustCompile(`\{[^}]*\}`)

// ByPath finds the entry that is the path, or else the first pattern that matches
// the path or one of the names.
func (s *Selectors) ByPath(path string, names ...string) int {
	if !s.Any() {
		return None
	}
	paths := []string{path, WithoutNamespaces(path)}
	for _, path := range paths {
		if i, ok := s.exact[path]; ok {
			return i
		}
	}
	for _, p := range s.patterns {
		if slices.ContainsFunc(paths, p.match.MatchString) || slices.ContainsFunc(names, p.match.MatchString) {
			return p.index
		}
	}
	return None
}

// WithoutNamespaces turns {urn:a}b/c into b/c.
func WithoutNamespaces(path string) string {
	if !strings.Contains(path, "{") {
		return path
	}
	return namespaces.ReplaceAllString(path, "")
}

// Distinct refuses a flag that names one column twice.
func (s *Selectors) Distinct(flag string) error {
	for i, text := range s.Texts {
		if !IsPattern(text) && s.folded[udx.FoldName(text)] != i {
			return udx.Usagef("%s names %s twice", flag, text)
		}
	}
	return nil
}
