// Package charset turns the text of a stream into UTF-8.
//
// Bytes that mean nothing in their charset come out as bytes that are not UTF-8,
// never as U+FFFD. A parser has to check for those anyway, and so names the
// record that holds them.
package charset

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\xef\xbb\xbf"

// Reader reads a stream without its byte order marks, and in UTF-8 if it was in
// UTF-16 or UTF-32. Any other stream passes through untouched.
type Reader struct {
	// Wide reports that the stream was UTF-16 or UTF-32, and Marked that it
	// began with a byte order mark. Either outranks a label.
	Wide, Marked bool

	in    io.Reader
	ahead []byte
	space [4]byte
	err   error
}

// NewReader reads the first few bytes of in. If that fails, Read will say so.
func NewReader(in io.Reader) *Reader {
	r := &Reader{in: in}
	r.peek()
	if decoder := wide(r.ahead); decoder != nil {
		r = &Reader{in: transform.NewReader(r, decoder), Wide: true}
		r.peek()
	}
	for bytes.HasPrefix(r.ahead, []byte(BOM)) {
		r.ahead, r.Marked = r.ahead[len(BOM):], true
		r.peek()
	}
	return r
}

func (r *Reader) peek() {
	n := copy(r.space[:], r.ahead)
	for n < len(r.space) && r.err == nil {
		var more int
		more, r.err = r.in.Read(r.space[n:])
		n += more
	}
	r.ahead = r.space[:n]
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.ahead) > 0 {
		n := copy(p, r.ahead)
		r.ahead = r.ahead[n:]
		return n, nil
	}
	if r.err != nil {
		return 0, r.err
	}
	return r.in.Read(p)
}

// Head is what a Reader would make of the first bytes of a stream. It copies
// only UTF-16 and UTF-32, whose last character may come out broken.
func Head(head []byte) []byte {
	if decoder := wide(head); decoder != nil {
		head, _, _ = transform.Bytes(decoder, head) // bad bytes are marked, not errors
	}
	return bytes.TrimLeft(head, BOM)
}

// IsWide reports whether a stream that starts so is in UTF-16 or UTF-32.
func IsWide(head []byte) bool { return wide(head) != nil }

// wide knows UTF-16 and UTF-32 by their mark, or by the zero bytes in a first
// character from ASCII, as XML 1.0 appendix F does.
func wide(head []byte) transform.Transformer {
	if len(head) < 2 {
		return nil
	}
	little := head[0] == 0xff && head[1] == 0xfe || head[0] != 0 && head[1] == 0
	switch {
	case little && len(head) >= 4 && head[2]|head[3] == 0:
		return strictly(utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM))
	case little:
		return fromUTF16{}
	case bigEndian(head):
		return fromUTF16{bigEndian: true}
	case len(head) >= 4 && head[0]|head[1] == 0 && bigEndian(head[2:]):
		return strictly(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM))
	}
	return nil
}

func bigEndian(unit []byte) bool {
	return unit[0] == 0xfe && unit[1] == 0xff || unit[0] == 0 && unit[1] != 0
}
