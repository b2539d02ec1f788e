package fix

import (
	"bytes"
	"regexp"
)

// This file reads the messages of logs that spell the separator in their own way, such
// as ";", "<SOH>" or " | ". Each is copied with SOH in its place, and read from the copy.

// spelledStart has, between the version and the next tag, what may be a separator, and
// then the rest of the second field.
var spelledStart = regexp.MustCompile(`^8=FIXT?\.\d\.\d(?:SP\d)?([^\d\r\n][^=\r\n]{0,9}?)(?:9=\d+|35=[[:alnum:]]+)`)

// findSpelled returns the first message that starts before end and has a separator of
// its own. The same text must follow both of its first two fields.
func findSpelled(data []byte, from, end int) (at int, separator []byte) {
	i := bytes.Index(data[from:end], beginPrefix)
	if i < 0 {
		return 0, nil
	}
	message := data[from+i:]
	match := spelledStart.FindSubmatch(message[:min(len(message), 48)])
	if match == nil || !bytes.HasPrefix(message[len(match[0]):], match[1]) {
		return 0, nil
	}
	if sep := separatorAt(match[1], 0); sep != 0 && sep.width() == len(match[1]) {
		return 0, nil
	}
	return from + i, match[1]
}

// readSpelled reads the message at start into s.joined, and sets the main lexer's end.
func (s *scanner) readSpelled(start int, separator []byte) outcome {
	l, j := &s.lexer, &s.joined
	var end int
	j.data, end = respell(j.data[:0], l.data[start:], separator)
	// What comes just after the message can change where it ends.
	rest := l.data[start+end:]
	if !l.last && len(rest) < len(separator)+len(beginPrefix) && !bytes.ContainsAny(rest, "\r\n") {
		return needsMore
	}
	l.message = message{start: start, end: start + end}
	j.reset(j.data, true)
	return j.read(0, soh, 0)
}

// respell appends the message that data starts with, and returns where it ends: after
// its CheckSum, or else at the next message or line. The separator counts only before
// a tag, so that a Text of "sorry; too late" stays whole.
func respell(dst, data, separator []byte) (out []byte, end int) {
	i := 0
	for i < len(data) && !endsLine(data[i]) {
		if data[i] != separator[0] || !bytes.HasPrefix(data[i:], separator) {
			dst, i = append(dst, data[i]), i+1
			continue
		}
		next := i + len(separator)
		tag, value := tagAt(data, next)
		switch {
		case tag == tagCheckSum:
			end = value + digits(data[value:min(value+3, len(data))])
			dst = append(append(dst, soh), data[next:end]...)
			return dst, end + separatorLength(data[end:], separator)
		case tag == tagBeginString, next == len(data) || endsLine(data[next]):
			return append(dst, soh), next
		case tag != 0:
			dst, i = append(dst, soh), next
		default:
			dst, i = append(dst, data[i]), i+1
		}
	}
	return dst, i
}

// separatorLength measures the separator that data starts with, which at the end of a
// line may have lost its spaces.
func separatorLength(data, separator []byte) int {
	for _, spelling := range [...][]byte{separator, bytes.TrimRight(separator, " ")} {
		if bytes.HasPrefix(data, spelling) {
			return len(spelling)
		}
	}
	return 0
}
