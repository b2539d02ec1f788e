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
	trailer, result := l.claimedTrailer(lineEnd)
	switch {
	case result == needsMore:
		return l, needsMore
	case result == whole:
		if result = l.read(broken.start, broken.sep, trailer); result == whole || result == needsMore {
			return l, result
		}
		l.message = broken
	}
	result = s.rejoin(prefix, lineEnd)
	if result == whole {
		return &s.joined, whole
	}
	return l, result
}

// claimedTrailer returns where BodyLength puts the CheckSum. The outcome is whole
// if that is right, and no other message starts between from and there.
func (l *lexer) claimedTrailer(from int) (int, outcome) {
	limit := min(len(l.data), l.body+l.sep.width()*l.length)
	next := len(l.data) + 1
	if i := bytes.Index(l.data[min(from, limit):limit], beginPrefix); i >= 0 {
		next = from + i
	}
	if l.body+l.length > next {
		return 0, faulty
	}
	at := l.advance(l.body, l.length)
	switch {
	case at > next && next <= len(l.data):
		return 0, faulty
	case at+len("10=") > len(l.data) && !l.last:
		return 0, needsMore
	case at < from || at > len(l.data) || separatorAt(l.data, at-l.sep.width()) != l.sep || !bytes.HasPrefix(l.data[at:], []byte("10=")):
		return 0, faulty
	}
	return at, whole
}

// rejoin reads the message from its lines without their prefixes, into s.joined.
// On success the main lexer's end is the message's end.
func (s *scanner) rejoin(prefix []byte, lineEnd int) outcome {
	l := &s.lexer
	buffer := append(s.joined.data[:0], l.data[l.start:lineEnd]...)
	for scanned := 0; len(buffer) <= l.body-l.start+l.sep.width()*l.length+len("10=000^A"); {
		from := l.nextLine(lineEnd)
		end, another := l.resume(from)
		if end == len(l.data) && !l.last {
			return needsMore
		}
		if another || end-from <= len(prefix) || !sameShape(l.data[from:from+len(prefix)], prefix) {
			break
		}
		from += len(prefix)
		buffer, lineEnd = append(buffer, l.data[from:end]...), end
		// The tag may be split between the lines, and a line may end inside its value.
		if i := bytes.Index(buffer[scanned:], []byte(string(l.sep.bytes())+"10=")); i < 0 {
			scanned = max(0, len(buffer)-len("^A10"))
			continue
		} else if len(buffer) < scanned+i+l.sep.width()+len("10=000") {
			continue
		}
		s.joined.reset(buffer, true)
		if j := &s.joined; j.read(0, l.sep, 0) == whole && j.checkSum >= 0 && !j.wrongLength() && len(buffer)-j.end <= end-from {
			l.end = end - (len(buffer) - j.end)
			return whole
		}
		break
	}
	return faulty
}

// nextLine returns the start of the line after the one that ends at i.
func (t *text) nextLine(i int) int {
	if bytes.HasPrefix(t.data[i:], []byte("\r\n")) {
		return i + 2
	}
	return min(i+1, len(t.data))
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
// more data is needed to tell. The lines after its own are part of it if they
// lead to a CheckSum with no sign of another message.
func (l *lexer) faultEnd(i int) int {
	end, another := l.resume(i)
	if another {
		return end
	}
	if end == len(l.data) && !l.last {
		return -1
	}
	if l.sep == 0 || hasField(l.data[min(i, max(l.start, l.trailer)):end], l.sep, "10=") {
		return end
	}
	for to := end; to-end < maxLength; {
		from := l.nextLine(to)
		if to, another = l.resume(from); !another && to == len(l.data) && !l.last {
			return -1
		}
		line := l.data[from:to]
		if another || from == len(l.data) || bytes.Contains(line, beginPrefix) || hasField(line, l.sep, "35=") || l.find(from).startsMessage(l.data) {
			break
		}
		if hasField(line, l.sep, "10=") {
			return to
		}
	}
	return end
}

// startsMessage reports whether the first field is one that opens messages.
func (s start) startsMessage(data []byte) bool {
	tag, _ := tagAt(data, s.at)
	return s.found && (tag == tagBeginString || tag == tagBodyLength || tag == tagMsgType || tag == tagApplVerID)
}
