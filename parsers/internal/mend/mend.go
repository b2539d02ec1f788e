// Package mend does what --bad-values replace asks of the parsers: it replaces the values
// that JSON and XML do not allow before they are parsed, so the parsers stay strict.
package mend

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/rowchute/rowchute/udx"
)

// JSON reads UTF-8 with null for each NaN and infinity, and U+FFFD for each control
// character inside a string.
func JSON(in io.Reader, out udx.Sink) io.Reader {
	return transform.NewReader(in, &mender{out: out, step: new(jsonState).step})
}

// XML reads UTF-8 with U+FFFD for each character that XML does not allow, whether it is
// there itself or as a reference such as &#x0E;.
func XML(in io.Reader, out udx.Sink) io.Reader {
	return transform.NewReader(in, &mender{out: out, step: new(xmlState).step})
}

const (
	replacement = string(utf8.RuneError)
	// lookAhead is how much a step sees, unless the stream ends first.
	lookAhead = 16
)

// mender is a transform.Transformer.
type mender struct {
	transform.NopResetter
	out udx.Sink
	// step takes the first size bytes of text, and gives what replaces them, if anything.
	step func(text []byte) (size int, with string)
}

func (m *mender) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	var replaced int64
	for nSrc < len(src) && err == nil {
		switch {
		case len(src)-nSrc < lookAhead && !atEOF:
			err = transform.ErrShortSrc
		case len(dst)-nDst < lookAhead:
			err = transform.ErrShortDst
		default:
			size, with := m.step(src[nSrc:min(nSrc+lookAhead, len(src))])
			if with == "" {
				nDst += copy(dst[nDst:], src[nSrc:nSrc+size])
			} else {
				nDst += copy(dst[nDst:], with)
				replaced++
			}
			nSrc += size
		}
	}
	if replaced > 0 {
		m.out.Count(udx.ReplacedValues, replaced)
	}
	return nDst, nSrc, err
}

type jsonState struct{ inString bool }

func (s *jsonState) step(text []byte) (size int, with string) {
	switch c := text[0]; {
	case c == '"':
		s.inString = !s.inString
	case c == '\n' || c == '\r':
		s.inString = false // a line that was cut must not spoil the next
	case s.inString && c == '\\' && len(text) > 1 && text[1] >= ' ':
		return 2, ""
	case s.inString && c < ' ':
		return 1, replacement
	case !s.inString && (c == 'N' || c == 'I' || c == '-'):
		for _, word := range [...]string{"NaN", "-NaN", "Infinity", "-Infinity"} {
			if bytes.HasPrefix(text, []byte(word)) {
				return len(word), "null"
			}
		}
	}
	return 1, ""
}

type xmlState struct {
	// closing ends the CDATA, comment or instruction that is open. A reference is only text there.
	closing string
}

var (
	reference = regexp.MustCompile(`^&#(?:x([[:xdigit:]]+)|(\d+));`)
	literals  = [...][2]string{{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}}
)

func (s *xmlState) step(text []byte) (size int, with string) {
	r, size := utf8.DecodeRune(text)
	switch {
	case isForbidden(r):
		return size, replacement
	case s.closing != "":
		if bytes.HasPrefix(text, []byte(s.closing)) {
			size, s.closing = len(s.closing), ""
		}
	case r == '<':
		for _, literal := range literals {
			if bytes.HasPrefix(text, []byte(literal[0])) {
				size, s.closing = len(literal[0]), literal[1]
			}
		}
	case r == '&':
		if match := reference.FindSubmatch(text); match != nil && isForbidden(referenced(match[1], match[2])) {
			return len(match[0]), replacement
		}
	}
	return size, ""
}

func referenced(hexadecimal, decimal []byte) rune {
	digits, base := hexadecimal, 16
	if digits == nil {
		digits, base = decimal, 10
	}
	code, _ := strconv.ParseInt(string(digits), base, 32) // the parser refuses one that is too large
	return rune(code)
}

func isForbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
}
