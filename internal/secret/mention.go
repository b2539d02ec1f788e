package secret

import (
	"slices"
	"strconv"
	"strings"
)

// RedactMentions masks the passwords of any locations among values, wherever text
// repeats them. It is for an error that echoes what the user gave, such as a URL in
// place of a command. Redact alone could not tell where such a password ends.
func RedactMentions(text string, values []string) string {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return !strings.Contains(value, "://") && !strings.HasPrefix(value, "jdbc:") && !IsLogin(value)
	})
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	quoted := func(value string) string {
		value = strconv.Quote(value)
		return value[1 : len(value)-1]
	}
	var pairs []string
	for _, value := range values {
		if masked := RedactLocation(value); masked != value {
			pairs = append(pairs, quoted(value), quoted(masked), value, masked)
			// A flag that takes a list cuts the value at its commas.
			if first, _, cut := strings.Cut(value, ","); cut && !strings.HasPrefix(masked, first) {
				pairs = append(pairs, quoted(first), quoted(masked), first, masked)
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
