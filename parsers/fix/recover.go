package fix

import "bytes"

// readBroken gives a message whose line ends too soon two more chances, for both
// of which BodyLength has to vouch: that a value holds the line break, and that
// a logger wrapped the message, repeating its prefix. It returns the lexer that
// has the message.
func (s *scanner) readBroken(prefix []byte) (*lexer, outcome) {
	l := &s.lexer
	if l.body == 0 || l.length < 0 || l.length > maxLength {
		return l, faulty
	}
	broken := l.message
	lineEnd, _ := l.resume(l.end)
	end := l.continuation(lineEnd)
	if end < 0 {
		return l, needsMore
	}
	if end == lineEnd {
		return l, faulty
	}
	if l.body+l.length < end {
		trailer := l.advance(l.body, l.length)
		result := l.read(l.start, l.sep, min(trailer, end))
		if result == needsMore || result == whole && l.checkSum >= 0 && l.trailer == trailer && l.end <= end {
			return l, result
		}
		l.message = broken
	}
	if s.rejoin(prefix, lineEnd, end) {
		return &s.joined, whole
	}
	return l, faulty
}

// continuation follows the lines after a message's first, which ends at lineEnd,
// to one with a CheckSum, and returns the end of that. It returns lineEnd if
// another message comes first, and -1 if it needs more data.
func (l *lexer) continuation(lineEnd int) int {
	if l.begin < 0 && l.msgType < 0 {
		return lineEnd
	}
	for end := lineEnd; end-lineEnd <= maxLength; {
		if end == len(l.data) && !l.last {
			return -1
		}
		if end == len(l.data) || !endsLine(l.data[end]) {
			break
		}
		from := l.nextLine(end)
		if end, _ = l.resume(from); end == len(l.data) && !l.last {
			return -1
		}
		line := l.data[from:end]
		if l.msgType >= 0 && hasField(line, l.sep, "35=") || bytes.Contains(line, beginPrefix) || l.opensMessage(from, end) {
			break
		}
		if hasField(line, l.sep, "10=") {
			return end
		}
	}
	return lineEnd
}

// opensMessage reports whether the first field between from and end is one that
// only a new message can have.
func (l *lexer) opensMessage(from, end int) bool {
	start := l.find(from)
	tag, _ := tagAt(l.data, start.at)
	return start.found && start.at < end && (tag == tagBeginString || tag == tagBodyLength || tag == tagMsgType && l.msgType >= 0)
}

// rejoin reads the message into s.joined from its lines up to end, without their
// prefixes. If that works, it sets the main lexer's end.
func (s *scanner) rejoin(prefix []byte, lineEnd, end int) bool {
	l, j := &s.lexer, &s.joined
	j.data = append(j.data[:0], l.data[l.start:lineEnd]...)
	for lineEnd < end {
		from := l.nextLine(lineEnd)
		lineEnd, _ = l.resume(from)
		if lineEnd-from < len(prefix) || !sameShape(l.data[from:from+len(prefix)], prefix) {
			return false
		}
		j.data = append(j.data, l.data[from+len(prefix):lineEnd]...)
	}
	j.reset(j.data, true)
	if j.read(0, l.sep, 0) != whole || j.checkSum < 0 || j.wrongLength() {
		return false
	}
	l.end = end - (len(j.data) - j.end)
	return true
}

// nextLine returns the start of the line after the one that ends at i.
func (t *text) nextLine(i int) int {
	if bytes.HasPrefix(t.data[i:], []byte("\r\n")) {
		return i + 2
	}
	return i + 1
}

// sameShape reports whether two prefixes of one length differ only in digits.
func sameShape(a, b []byte) bool {
	for i := range a {
		if a[i] != b[i] && (!isDigit(a[i]) || !isDigit(b[i])) {
			return false
		}
	}
	return true
}

// faultEnd returns the end of a bad message whose reading stopped at i, or -1 if
// more data is needed to tell.
func (l *lexer) faultEnd(i int) int {
	end, another := l.resume(i)
	switch {
	case another:
		return end
	case end == len(l.data) && !l.last:
		return -1
	case hasField(l.data[l.start:end], l.sep, "10="):
		return end
	}
	return l.continuation(end)
}
