package udx

import (
	"strings"
	"unicode"
)

// CleanName turns all but a name's letters, marks and digits into "_".
func CleanName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return r
		}
		return '_'
	}, name)
}

// FoldName returns a key that is equal for names that mean the same column:
// case does not matter, and any punctuation equals "_".
func FoldName(name string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, CleanName(name))
}

// SameName reports whether two names mean the same column.
func SameName(a, b string) bool { return FoldName(a) == FoldName(b) }
