package activemq

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// The reasons for which a message from Classic may not be whole.
var (
	errUntransformed = errors.New("it may be a map or an object")
	errEmpty         = errors.New("it has no body, and over STOMP an empty message cannot be told " +
		"from a stream message, whose body no broker delivers")
	errGarbled = errors.New("the broker's STOMP connector has replaced an emoji or a zero byte in a map " +
		"or a property, where only text and bytes bodies keep them")
	errMayHoldError = errors.New("its text holds a zero byte and then a STOMP error frame, " +
		"which cannot be told from the broker's own")
)

// garbled is what the broker makes of such a character in a Java string.
const garbled = "\uFFFD\uFFFD"

// maxIDBytes is far more than any id of the broker's own making takes.
const maxIDBytes = 1000

// classicIdentity tells a message from all others. Ids in ActiveMQ's own form do that. One
// that a producer chose, over AMQP or in a property of that name, may be used again.
func classicIdentity(f *frame.Frame) string {
	id := f.Header.Get(frame.MessageId)
	// The form is ID:HOST:CONNECTION:SESSION:PRODUCER:NUMBER.
	if strings.HasPrefix(id, "ID:") && strings.Count(id, ":") >= 5 && len(id) <= maxIDBytes {
		return id
	}
	return uniqueIdentity(id, f)
}

// classicKey is the same whether the message is transformed or not.
func classicKey(f *frame.Frame) string {
	return f.Header.Get(frame.MessageId) + " " + f.Header.Get("timestamp")
}

// isPlainID reports whether a selector can name the id.
func isPlainID(id string) bool { return len(id) <= maxIDBytes && !strings.ContainsRune(id, 0) }

// decodeFrame returns the reason for which a message may not be whole, if there is one.
func (c *classic) decodeFrame(f *frame.Frame) (s udx.Stream, doubt error) {
	s = c.decoder.start(f, classicIdentity(f))
	m := s.Message
	if slices.ContainsFunc(s.Constants, func(header udx.Constant) bool { return isGarbled(header.Value) }) {
		doubt = errGarbled
	}
	// Only a bytes message has a length, unless its producer gave text one.
	isBytes := hasTrueLength(f) && !strings.EqualFold(f.Header.Get("amq-msg-type"), "text")
	switch {
	case isBytes:
		c.decoder.place(&s, hasTextType(f))
	case len(f.Body) == 0 && c.givenUp:
		return s, errUntransformable
	case len(f.Body) == 0 && !c.transforming:
		return s, errUntransformed
	case c.transforming && f.Header.Get(transformationHeader) == "jms-map-xml":
		var entries []udx.Constant
		entries, m.Err = decodeMap(f.Body)
		m.Decoded, s.Constants = true, append(s.Constants, entries...)
		if isGarbled(f.Body) {
			doubt = errGarbled
		}
	default:
		if len(f.Body) == 0 {
			doubt = errEmpty
		}
		m.Body = fromJava(f.Body)
		c.decoder.place(&s, true)
		c.decoder.markAsUnicode(m)
	}
	if mayHoldError(f) {
		doubt = errMayHoldError
	}
	if c.source.LoadIncomplete {
		return s, nil
	}
	return s, doubt
}

func isGarbled(text []byte) bool { return bytes.Contains(text, []byte(garbled)) }
