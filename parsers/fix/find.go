package fix

import (
	"bytes"
	"encoding/binary"

	"github.com/rowchute/rowchute/internal/format/charset"
)

var (
	beginPrefix = []byte("8=FIX")
	newline     = []byte{'\n'}
)

// start is where a message seems to begin on a line.
type start struct {
	// at is the line's end if nothing was found.
	at    int
	found bool
	// sep is zero if the message has no separator.
	sep separator
	// spelled is the separator if it is none of the usual three.
	spelled []byte
	// fault is why the message is bad, if its start already shows that.
	fault string
}

// find looks for a message in the line from i on. One starts at a BeginString,
// or else at the first thing that looks like a field.
func (t *text) find(i int) start {
	data := t.data
	var before separator
	for from, previous := i, i; ; {
		end, sep := t.stop(i)
		begin, next := -1, end+sep.width()
		if sep != 0 {
			begin = beginBefore(data, i, end)
		}
		if begin < 0 || next == len(data) || !isDigit(data[next]) {
			if at, spelled := findSpelled(data, i, end); spelled != nil {
				return start{at: at, found: true, spelled: spelled}
			}
		}
		switch {
		case sep == 0:
			return findStump(data, i, end)
		case begin >= 0:
			return start{at: begin, found: true, sep: sep}
		}
		at, tag := firstField(data, i, end)
		second, _ := tagAt(data, next)
		follows := at == i && before != 0
		switch {
		case tag == tagBeginString && bytes.HasPrefix(data[next:], []byte(" 9=")):
			return start{at: at, found: true, fault: otherSeparator}
		case tag == 0:
		case sep == '|' && (second == 0 || second == tagBeginString) && (tag != tagCheckSum || !follows):
			// A pipe is common in other text, so one field proves nothing.
		case follows && bytes.IndexByte(data[from:at], '=') >= 0:
			return start{at: previous, found: true, sep: sep, fault: garbledStart}
		case follows && before != '|':
			return start{at: at, found: true, sep: sep, fault: garbledStart}
		default:
			return start{at: at, found: true, sep: sep}
		}
		previous, i, before = i, next, sep
	}
}

const (
	otherSeparator = "the message's first two fields do not end in the same separator"
	garbledStart   = "the message's first field is missing or garbled"
)

// beginBefore returns the start of the BeginString field that ends at end, or -1.
func beginBefore(data []byte, from, end int) int {
	if at := end - len("8=FIX.4.4"); at >= from && binary.LittleEndian.Uint64(data[at:]) == beginFIX4 {
		return at
	}
	from = max(from, end-len("8=FIXT.5.0SP2")-2)
	i := bytes.LastIndex(data[from:end], beginPrefix)
	if i < 0 {
		return -1
	}
	version := data[from+i+len(beginPrefix) : end]
	for _, c := range version {
		if c != '.' && !isAlnum(c) {
			return -1
		}
	}
	if bytes.IndexByte(version, '.') < 0 {
		return -1
	}
	return from + i
}

// firstField finds the first word in data[from:end] that starts like a field.
func firstField(data []byte, from, end int) (at, tag int) {
	for at = from; at < end; at++ {
		if isDigit(data[at]) && (at == from || !isAlnum(data[at-1])) {
			if tag, _ = tagAt(data, at); tag != 0 {
				return at, tag
			}
		}
	}
	return 0, 0
}

// findStump looks in the last stretch of a line, which has no separator, for a
// message that was cut in its first field or has some other separator.
func findStump(data []byte, from, end int) start {
	lastWord := from + bytes.LastIndexAny(data[from:end], " \t") + 1
	for i := from; ; i++ {
		var tag int
		i, tag = firstField(data, i, end)
		if tag == 0 {
			return start{at: end}
		}
		if tag != tagBeginString || i > from && isAlnum(data[i-1]) {
			continue
		}
		rest := data[i:end]
		if bytes.HasPrefix(rest, beginPrefix) && bytes.Contains(rest[:min(len(rest), 24)], []byte("9=")) {
			return start{at: i, found: true, fault: otherSeparator}
		}
		if i >= lastWord {
			return start{at: i, found: true, fault: "the message is cut short in its first field"}
		}
	}
}

// resume returns where to go on after a fault at i: at the next message on the
// line that surely is one, or else at the line's end.
func (t *text) resume(i int) (at int, message bool) {
	for {
		end, sep := t.stop(i)
		if sep == 0 {
			return end, false
		}
		at, i = beginBefore(t.data, i, end), end+sep.width()
		if second, _ := tagAt(t.data, i); at >= 0 && (second == tagBodyLength || second == tagMsgType) {
			return at, true
		}
	}
}

// captioned returns the start of the next line if the line that ends at
// lineEnd introduces a message there: the message is indented or in brackets. It
// returns 0 if not, and -1 if more data is needed to tell.
func (t *text) captioned(lineEnd int) int {
	const mostLead = 16
	if lineEnd == len(t.data) {
		return 0
	}
	next := t.nextLine(lineEnd)
	ahead := t.data[next:min(next+mostLead+len(beginPrefix), len(t.data))]
	message := bytes.TrimLeft(ahead, " \t([<")
	switch {
	case len(message) < len(beginPrefix) && len(ahead) < mostLead+len(beginPrefix) && !t.last:
		return -1
	case t.data[next-1] != '\n', !bytes.HasPrefix(message, beginPrefix):
		return 0
	case len(message) < len(ahead):
		return next
	}
	return 0
}

// trim drops blanks, and the NULs and BOMs that crashed or joined logs hold.
func trim(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	for len(b) > 0 {
		if b[0] <= ' ' {
			b = b[1:]
		} else if len(b) >= len(charset.BOM) && string(b[:len(charset.BOM)]) == charset.BOM {
			b = b[len(charset.BOM):]
		} else {
			break
		}
	}
	return b
}

// cut returns where the last line or, in a stream with none, the last message starts.
func cut(data []byte) int {
	tail := max(0, len(data)-4096)
	if i := bytes.LastIndexByte(data[tail:], '\n'); i >= 0 {
		return tail + i + 1
	}
	if bytes.IndexByte(data, '\n') >= 0 {
		return bytes.LastIndexByte(data, '\n') + 1
	}
	return bytes.LastIndex(data, beginPrefix)
}

// sniff claims a stream that has a message near its start, unless the message
// is a value in XML, JSON or CSV.
func sniff(head []byte) bool {
	// Each header of a queue's messages is tried, so most must be turned away at once.
	if bytes.IndexByte(head, '=') < 0 {
		return false
	}
	head = trim(charset.Head(head))
	if len(head) < 2 || head[0] == '{' || head[0] == '<' && !isDigit(head[1]) {
		return false
	}
	if rest := trim(head[1:]); head[0] == '[' && len(rest) > 0 && bytes.IndexByte([]byte(`{["`), rest[0]) >= 0 {
		return false
	}
	var t text
	t.reset(head, true)
	firstLine, _, _ := bytes.Cut(head, newline)
	for i := 0; i < len(head); i++ {
		s := t.find(i)
		if !s.found {
			i = s.at
			continue
		}
		i, _ = t.resume(s.at + 1)
		if s.spelled != nil ||
			s.sep != 0 && (bytes.HasPrefix(head[s.at:], beginPrefix) || hasField(head[s.at:i], s.sep, "35=")) {
			before := bytes.TrimSuffix(head[:s.at], []byte{'"'})
			underHeader := len(before) > len(firstLine) && bytes.IndexByte([]byte(",;\t"), before[len(before)-1]) >= 0
			return !underHeader || bytes.IndexByte(firstLine, before[len(before)-1]) < 0
		}
		i--
	}
	return false
}

// hasField reports whether a field in b starts with prefix, such as "35=".
func hasField(b []byte, sep separator, prefix string) bool {
	return bytes.HasPrefix(b, []byte(prefix)) || bytes.Contains(b, []byte(string(sep.bytes())+prefix))
}
