package charset

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/transform"

	"github.com/rowchute/rowchute/udx"
)

// Decoder wraps a stream so that it reads as UTF-8.
type Decoder func(io.Reader) io.Reader

// Param binds the setting that names the input's charset.
func Param(label *string) udx.Param {
	return udx.Param{Name: "encoding", Value: label, Help: "The `charset` of XML, JSON or CSV that has no byte order mark, such as windows-1252; it outranks an XML declaration"}
}

// Given returns the decoder for that setting, whose default is UTF-8. A byte order
// mark outranks it, so that a folder may hold files of both kinds.
func Given(label string) (Decoder, error) {
	decode, err := Lookup(cmp.Or(label, "utf-8"))
	if err != nil {
		return nil, udx.Usagef("--encoding: %w", err)
	}
	return func(in io.Reader) io.Reader {
		text := NewReader(in)
		if text.Wide || text.Marked {
			return text
		}
		return decode(text)
	}, nil
}

// Lookup finds a charset by its IANA or WHATWG name. The decoder for a Unicode
// label returns its stream as it is: a Reader knows UTF-16 and UTF-32 from the
// bytes, and many a file that is labelled so has since been saved as UTF-8.
func Lookup(label string) (Decoder, error) {
	name := strings.ToLower(strings.TrimSpace(label))
	switch strings.TrimSuffix(strings.TrimSuffix(strings.ReplaceAll(name, "-", ""), "le"), "be") {
	case "utf8", "utf16", "utf32", "unicode", "ucs2", "ucs4", "iso10646ucs2", "iso10646ucs4":
		return func(in io.Reader) io.Reader { return in }, nil
	}
	name = cmp.Or(codePages[name], name)
	enc, _ := ianaindex.IANA.Encoding(name) // nil for a name that is unknown or has no decoder
	if enc == nil {
		enc, _ = htmlindex.Get(name)
	}
	if enc == nil || enc == encoding.Replacement {
		return nil, fmt.Errorf("the encoding %q is not known", label)
	}
	return func(in io.Reader) io.Reader { return transform.NewReader(in, strictly(enc)) }, nil
}

// codePages has the names that Windows and Python use, and neither registry does.
var codePages = map[string]string{"cp874": "windows-874", "cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5"}

// spoiled takes the place of a replacement that is not in the input.
const replacement, spoiled = string(utf8.RuneError), "\xff\xff\xff"

// strict spoils each U+FFFD that its decoder made up.
type strict struct {
	transform.Transformer
	// spelled is the charset's own U+FFFD. The few charsets that have one keep
	// no state, so their input can be decoded twice.
	spelled []byte
}

func strictly(enc encoding.Encoding) transform.Transformer {
	spelled, _ := enc.NewEncoder().Bytes([]byte(replacement)) // nil if there is none
	return strict{enc.NewDecoder(), spelled}
}

func (s strict) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = s.Transformer.Transform(dst, src, atEOF)
	for rest := dst[:nDst]; ; {
		at := bytes.Index(rest, []byte(replacement))
		if at < 0 {
			return nDst, nSrc, err
		}
		end, genuine := at+len(replacement), false
		if len(s.spelled) > 0 {
			src = s.after(rest[:at], src)
			genuine = bytes.HasPrefix(src, s.spelled)
			src = s.after(rest[at:end], src)
		}
		if !genuine {
			copy(rest[at:], spoiled)
		}
		rest = rest[end:]
	}
}

// after returns the part of src that follows what was decoded into text.
func (s strict) after(text, src []byte) []byte {
	_, used, _ := s.Transformer.Transform(text, src, true) // it stops for lack of room
	return src[used:]
}
