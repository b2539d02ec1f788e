package json

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/internal/format/charset"
)

// lenient leaves bad text to the record that holds it, and lets a repeated name
// be a list.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// maxMasked keeps a huge record from being held twice.
const maxMasked = 8 << 20

// checker has jsontext check the values in a chunk.
type checker struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	chunk   []byte
	final   bool
	// masked, unless it is empty, is the chunk with a "?" for each byte outside ASCII.
	// That is just as valid, and the decoder reads it several times as fast.
	masked []byte
}

func (c *checker) reset(chunk []byte, final bool) {
	c.chunk, c.final, c.masked = chunk, final, c.masked[:0]
	if sample := chunk[:min(len(chunk), 4096)]; charset.Count(sample) > len(sample)*15/16 || len(chunk) > maxMasked {
		return
	}
	c.masked = append(c.masked, chunk...)
	for rest := c.masked; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		high := word >> 7 & 0x0101010101010101
		binary.LittleEndian.PutUint64(rest, word&^(high*0xFF)|high*'?')
	}
}

// check returns the end of the value at p, if it is valid.
func (c *checker) check(p int) (int, error) {
	if len(c.masked) > 0 {
		// A fault's message has to quote the real text.
		if end, err := c.checkIn(c.masked, p); err == nil {
			return end, nil
		}
	}
	return c.checkIn(c.chunk, p)
}

func (c *checker) checkIn(data []byte, p int) (int, error) {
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
