package json

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// lenient leaves bad text to the record that holds it, and lets a repeated name
// be a list.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// checker checks the values in a chunk.
type checker struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	chunk   []byte
	final   bool
}

func (c *checker) reset(chunk []byte, final bool) { c.chunk, c.final = chunk, final }

// check returns the end of the value at p, if it is valid.
func (c *checker) check(p int) (int, error) { return c.checkIn(c.chunk, p) }

// checkIn gives jsontext the last word on any value that is not plainly valid, and has it explain the faults.
func (c *checker) checkIn(data []byte, p int) (int, error) {
	if end := skipValid(data, p); end > 0 {
		return end, nil
	}
	// Given a bytes.Buffer, the decoder reads in place.
	c.buffer = *bytes.NewBuffer(data[p:])
	c.decoder.Reset(&c.buffer, lenient...)
	value, err := c.decoder.ReadValue()
	if err == nil {
		if end := p + len(value); end < len(data) || c.final || value.Kind() != '0' {
			return end, nil
		}
		return p, errMore // the number may have more digits
	}
	fault, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return p, errMore
	}
	at := p + int(fault.ByteOffset)
	// The message quotes a character or an escape, which must be there in full.
	if !c.final && len(data)-at < len(`\ud83d\ude00`) {
		return p, errMore
	}
	return p, &syntaxError{at, "invalid JSON: " + fault.Err.Error()}
}

// habit explains a fault that comes from the syntax of JavaScript or Python.
func (e *syntaxError) habit(data []byte) string {
	starts := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.HasPrefix(data[e.at:], []byte(word)) })
	}
	switch {
	case starts("NaN", "Infinity"):
		return "; JSON has no NaN or Infinity, so write null, or have --bad-values replace read it as that"
	case e.at < len(data) && data[e.at] < ' ' && data[e.at] != '\n' && data[e.at] != '\r' && strings.Contains(e.reason, "in string"):
		return "; --bad-values replace puts U+FFFD in its place"
	case starts("//", "/*"):
		return "; JSON has no comments"
	case starts("'", "None", "True", "False"):
		return "; this may be Python's notation, which json.dump turns into JSON"
	case starts("]", "}") && (strings.Contains(e.reason, "at start of") || strings.Contains(e.reason, "a name")):
		return "; remove any comma before it"
	}
	return ""
}
