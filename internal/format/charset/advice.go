package charset

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Fix is the advice for text that is not valid in its charset. Nearly any bytes are
// valid in a legacy charset, so only the user can know the right one.
const Fix = "name the charset that the file was saved in, as in --encoding windows-1252 (Western Europe), " +
	"windows-1250 (Central Europe), windows-1251 (Cyrillic), shift_jis (Japanese) or gbk (Chinese)"

// Invalid describes the first bytes of text that are not UTF-8.
func Invalid(text []byte) string {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	if bytes.HasPrefix(text, []byte(spoiled)) {
		return "the text is not valid in the charset that it is read in"
	}
	const mostShown = 8
	n := 0
	for n < min(len(text), mostShown) && text[n] >= utf8.RuneSelf {
		n++
	}
	return fmt.Sprintf("the text is not valid UTF-8: it has the bytes % X", text[:n])
}
