package udx

import (
	"strings"
	"unicode"
)

// CleanName turns all but a name's letters, marks and digits into "_".
func CleanName(name string) string { return strings.Map(clean, name) }

func clean(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1 && unicode.IsMark(r) {
		return r
	}
	return '_'
}

// FoldName returns a key that is equal for names that mean the same column:
// case does not matter, and any punctuation equals "_".
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || 'a' <= r && r <= 'z' {
			return r
		}
		return unicode.ToLower(unicode.ToUpper(clean(r)))
	}, name)
}

// SameName reports whether two names mean the same column.
func SameName(a, b string) bool { return FoldName(a) == FoldName(b) }
