package xml

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

// encoding is what is known of a stream's charset.
type encoding struct {
	label string // as the first declaration has it
	// outranked means that --encoding, a byte order mark or the bytes themselves decided.
	outranked bool
}

// declarationBytes is how far into a stream its declaration is looked for.
const declarationBytes = 1024

// decode returns the stream in UTF-8.
func (j *job) decode(in io.Reader) (io.Reader, error) {
	if j.Encoding != "" {
		in = j.given(in)
	}
	text := charset.NewReader(in)
	if j.head == nil {
		j.head = bufio.NewReaderSize(nil, declarationBytes)
	}
	j.head.Reset(text)
	head, err := j.head.Peek(declarationBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	j.encoding = encoding{label: labelIn(head), outranked: j.Encoding != "" || text.Wide || text.Marked}
	if j.encoding.outranked || family(j.encoding.label) == "" {
		return j.head, nil
	}
	decoder, err := charset.Lookup(j.encoding.label)
	if err != nil {
		return nil, &udx.DataError{
			Position: udx.Position{Line: 1},
			Reason:   err.Error(),
			Fix:      charset.Fix,
		}
	}
	return decoder(j.head), nil
}

// labelIn finds the encoding in a leading declaration. The scanner checks the syntax.
func labelIn(head []byte) string {
	declaration, ok := bytes.CutPrefix(bytes.TrimLeft(head, whitespace), []byte("<?xml"))
	if !ok || len(declaration) == 0 || !isSpace(declaration[0]) {
		return ""
	}
	declaration, _, _ = bytes.Cut(declaration, []byte("?>"))
	_, value, _ := bytes.Cut(declaration, []byte("encoding"))
	value = bytes.TrimLeft(value, whitespace+`="'`)
	return string(value[:max(0, bytes.IndexAny(value, `"'`))])
}

// family is equal for labels that differ only in spelling, and empty for those
// under which bytes that can be read as ASCII are read as UTF-8.
func family(label string) string {
	name := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(label, "-", ""), "_", ""))
	switch name {
	case "utf8", "utf16", "usascii", "ascii":
		return ""
	}
	return name
}

// admits reports whether a later document in the stream may have this label.
func (e encoding) admits(label string) bool {
	return label == e.label || family(label) == family(e.label) || e.outranked && family(label) == ""
}
