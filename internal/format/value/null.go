package value

import (
	"slices"
	"strings"
)

// NullWords are the words that stand for NULL in a column that is not text.
type NullWords []string

// UsualNullWords are those that databases, spreadsheets and R write into CSV.
var UsualNullWords = NullWords{"NULL", `\N`, "NA", "N/A", "#N/A"}

// Has reports whether v is one of the words, or only spaces, in a list that has any.
func (words NullWords) Has(v []byte) bool {
	if len(words) == 0 {
		return false
	}
	v = trimBlanks(v)
	for _, word := range words {
		if word == string(v) {
			return true
		}
	}
	return len(v) == 0
}

// HasDigits reports whether a word could pass for a number or a date, as -999 does.
func (words NullWords) HasDigits() bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.ContainsAny(word, "0123456789") })
}
