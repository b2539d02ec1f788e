package activemq

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// decoder turns frames into streams.
type decoder struct {
	source       *Source
	headers      []udx.Field
	text, binary udx.Field
	// declaration matches an XML declaration that names an encoding.
	declaration *regexp.Regexp
}

func newDecoder(s *Source) *decoder {
	d := &decoder{
		source:      s,
		text:        udx.Field{Path: "the message's text", Name: "body", Type: udx.Type{Kind: udx.Text}},
		binary:      udx.Field{Path: "the message's bytes", Name: "body", Type: udx.Type{Kind: udx.Binary}},
		declaration: regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([^"']*)`),
	}
	if s.Body == bodyAuto {
		d.binary.Name = "body_bytes"
	}
	for _, name := range s.Headers {
		field := udx.Field{Path: "header " + name, Name: name}
		switch name {
		case frame.MessageId, "correlation-id":
			field.Type.Kind = udx.Text
		case "timestamp":
			field.Name, field.Type = "message_timestamp", udx.Type{Kind: udx.TimestampTZ, Scale: 3}
		}
		d.headers = append(d.headers, field)
	}
	return d
}

// uniqueIdentity tells a message from all others, where its id alone may be used again.
func uniqueIdentity(id string, f *frame.Frame) string {
	return fmt.Sprintf("%.80s %d %016x", id, timestamp(f), xxhash.Sum64(fromJava(f.Body)))
}

// timestamp is when the producer sent a message, in milliseconds; 0 if it does not say.
func timestamp(f *frame.Frame) int64 {
	ms, _ := strconv.ParseInt(f.Header.Get("timestamp"), 10, 64)
	return ms
}

func hasTextType(f *frame.Frame) bool {
	return strings.HasPrefix(f.Header.Get(frame.ContentType), "text/")
}

// start makes a stream of a frame's body and of the headers that are wanted.
func (d *decoder) start(f *frame.Frame, identity string) udx.Stream {
	s := udx.Stream{Name: identity, Message: &udx.Message{Body: f.Body}}
	for i, name := range d.source.Headers {
		value, present := f.Header.Contains(name)
		if name == "timestamp" {
			sent := timestamp(f)
			value, present = time.UnixMilli(sent).UTC().Format("2006-01-02 15:04:05.000Z"), sent > 0 && sent < 1e14
		}
		if present {
			s.Constants = append(s.Constants, udx.Constant{Field: d.headers[i], Value: []byte(value)})
		}
	}
	return s
}

// place sends the body to a parser or to a column.
func (d *decoder) place(s *udx.Stream, isText bool) {
	m, mode := s.Message, d.source.Body
	if mode == bodyParse {
		return
	}
	column := udx.Constant{Field: d.binary, Value: m.Body}
	if mode != bodyBytes && (isText || mode == bodyText) {
		if utf8.Valid(m.Body) {
			column.Field = d.text
		} else if mode == bodyText {
			m.Err = errors.New("the body is not UTF-8 text; --body bytes loads it as it is")
		}
	}
	if mode == bodyAuto {
		m.Otherwise = []udx.Constant{column}
	} else {
		m.Decoded, s.Constants = true, append(s.Constants, column)
	}
}

// markAsUnicode is for text, which JMS carries as Unicode. XML may still name the
// encoding of the file that it came from, and a byte-order mark outranks that.
func (d *decoder) markAsUnicode(m *udx.Message) {
	if !m.Decoded && d.misdeclared(m.Body) {
		m.Body = append([]byte("\uFEFF"), m.Body...)
	}
}

func (d *decoder) misdeclared(text []byte) bool {
	if !bytes.HasPrefix(text, []byte("<?xml")) || bytes.HasPrefix(text, []byte(`<?xml version="1.0" encoding="UTF-8"`)) {
		return false
	}
	match := d.declaration.FindSubmatch(text)
	return match != nil && !bytes.EqualFold(match[1], []byte("utf-8")) && utf8.Valid(text)
}

// fromJava turns Java's modified UTF-8, which has two bytes for a zero and six
// for a character past U+FFFF, into UTF-8. Any other invalid bytes stay.
func fromJava(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	surrogate := func(b []byte) rune {
		if b[0] != 0xED || b[1]&0xC0 != 0x80 || b[2]&0xC0 != 0x80 {
			return 0
		}
		return 0xD000 | rune(b[1]&0x3F)<<6 | rune(b[2]&0x3F)
	}
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		if len(text) >= 2 && text[0] == 0xC0 && text[1] == 0x80 {
			out, text = append(out, 0), text[2:]
			continue
		}
		if len(text) >= 6 {
			if r := utf16.DecodeRune(surrogate(text), surrogate(text[3:])); r != utf8.RuneError {
				out, text = utf8.AppendRune(out, r), text[6:]
				continue
			}
		}
		out, text = append(out, text[0]), text[1:]
	}
	return out
}
