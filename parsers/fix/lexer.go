package fix

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
)

// token is a field of a message, whose value is data[start:end].
type token struct {
	tag        tagIndex
	start, end uint32
}

// outcome is how the reading of a message ended.
type outcome uint8

const (
	whole     outcome = iota
	needsMore         // the data ends, and more is to come
	lineBreak         // its line ends before it does
	faulty
)

// message is what the lexer has read of one message.
type message struct {
	sep separator
	// end is just past the message or, if it is not whole, where reading stopped.
	start, end int
	// BodyLength measures from body to trailer. body is zero if there is none.
	body, trailer int
	// length is the BodyLength, or -1 if that is no number.
	length int
	// These are indexes of tokens, or -1.
	begin, msgType, applVer, encoding, checkSum int
	// inner counts the separators inside data fields.
	inner int
	// overrun is the start of a data field that seems to run into the next message.
	overrun int
	fault   string
}

// maxLength is the most that a length field is believed, as input that far
// ahead has to be held to check it.
const maxLength = 16 << 20

// lexer cuts messages into tokens.
type lexer struct {
	text
	message
	tags   *tagTable
	tokens []token
	// odd lists the tokens whose values may need rewriting.
	odd []int
}

func (l *lexer) value(token int) []byte { return l.data[l.tokens[token].start:l.tokens[token].end] }

func (l *lexer) fail(at int, format string, args ...any) outcome {
	l.end, l.fault = at, fmt.Sprintf(format, args...)
	return faulty
}

// read cuts up the message at start. Line breaks before through are in its values.
func (l *lexer) read(start int, sep separator, through int) outcome {
	result := l.readFields(start, sep, through)
	if l.overrun != 0 && result != needsMore && (result != whole || l.checkSum < 0 || l.wrongSum()) {
		return l.fail(l.overrun, "the message is cut short in a data field")
	}
	return result
}

func (l *lexer) readFields(start int, sep separator, through int) outcome {
	l.message = message{} // a fuller literal is built elsewhere and copied, which is slow
	l.sep, l.start = sep, start
	l.begin, l.msgType, l.applVer, l.encoding, l.checkSum = -1, -1, -1, -1, -1
	l.tokens, l.odd = l.tokens[:0], l.odd[:0]
	data, width, cache := l.data, sep.width(), l.tags.cache(sep)
	for field := start; ; {
		if field > start && l.readPlain(cache, field-width) {
			// Its last value ends at a mark, which need not be the separator.
			t := &l.tokens[len(l.tokens)-1]
			l.endValue(t, through)
			if separatorAt(data, int(t.end)) != sep {
				return l.noTrailer(int(t.end), false, lineBreak)
			}
			field = int(t.end) + width
		}
		number, value := tagAt(data, field)
		if value == 0 {
			return l.noTag(field)
		}
		n := len(l.tokens)
		l.tokens = append(l.tokens, token{l.tags.index(number), uint32(value), uint32(l.nextMark(value))})
		t := &l.tokens[n]
		l.endValue(t, through)
		info := &l.tags.list[t.tag]
		if !info.special {
			cache.add(sep, number, t.tag)
		}
		switch info.number {
		case tagCheckSum:
			l.trailer, l.checkSum = field, n
			return l.readCheckSum(t)
		case tagBeginString:
			if n > 0 {
				l.tokens, l.odd = l.tokens[:n], slices.DeleteFunc(l.odd, func(k int) bool { return k == n })
				return l.noTrailer(field, true, faulty)
			}
			l.begin = 0
			if beginBefore(data, start, int(t.end)) != start {
				return l.fail(start+1, "tag 8 is not a FIX version")
			}
		case tagBodyLength:
			if l.body != 0 || n > 1 && beginBefore(data, start+1, int(l.tokens[n-1].end)) >= 0 {
				return l.spliced(n)
			}
			l.body, l.length = int(t.end)+width, count(l.value(n))
		case tagMsgType:
			if l.msgType >= 0 {
				return l.spliced(n)
			}
			l.msgType = n
		case tagMessageEncoding:
			l.encoding = n
		case tagApplVerID:
			l.applVer = n
		}
		if info.suspect {
			if len(l.odd) == 0 || l.odd[len(l.odd)-1] != n {
				l.odd = append(l.odd, n)
			}
			if n > 0 && l.tags.list[l.tokens[n-1].tag].number == info.Length {
				if result := l.readData(t, count(l.value(n-1)), info); result != whole {
					return result
				}
			}
		}
		if separatorAt(data, int(t.end)) != sep {
			return l.noTrailer(int(t.end), false, lineBreak)
		}
		field = int(t.end) + width
	}
}

// readPlain reads the fields after the separator at i for as long as their tags
// are cached, and reports whether there were any.
func (l *lexer) readPlain(cache *tagCache, i int) bool {
	l.nextMark(i)
	data, tokens := l.data, l.tokens
	for _, end := range l.marks[l.cursor+1:] {
		if i+8 > len(data) {
			break
		}
		found := cache.find(data[i:])
		if found == nil {
			break
		}
		tokens, i = append(tokens, token{found.tag, uint32(i) + found.length, end}), int(end)
	}
	more := len(tokens) - len(l.tokens)
	l.tokens, l.cursor = tokens, l.cursor+more
	return more > 0
}

// endValue moves the end of the last token, which is at a mark, past any marks
// that are part of its value.
func (l *lexer) endValue(t *token, through int) {
	end := int(t.end)
	for end < len(l.data) && separatorAt(l.data, end) != l.sep && (!endsLine(l.data[end]) || end < through) {
		end = l.nextMark(end + 1)
	}
	if end > int(t.end) {
		t.end, l.odd = uint32(end), append(l.odd, len(l.tokens)-1)
	}
}

// count reads a length or a number of entries. It returns -1 for anything else.
func count(digits []byte) int {
	n := 0
	for _, c := range digits {
		if !isDigit(c) || n > 1<<40 {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	if len(digits) == 0 {
		return -1
	}
	return n
}

// advance returns the position n bytes of the message after i, where "^A" is
// one byte. It is past the data if that ends first.
func (l *lexer) advance(i, n int) int {
	end := i + n
	for l.sep == '^' && end < len(l.data) {
		i = l.nextMark(i)
		if i >= end {
			break
		}
		if separatorAt(l.data, i) == '^' {
			end++
		}
		i++
	}
	return end
}

// readData moves the end of a data field to where its length says.
func (l *lexer) readData(t *token, length int, info *tagInfo) outcome {
	if length < 0 || length > maxLength {
		return l.fail(int(t.start), "tag %d, the length of tag %d, is not a number of up to %d", info.Length, info.number, maxLength)
	}
	end := l.advance(int(t.start), length)
	if end+l.sep.width() > len(l.data) && !l.last {
		return needsMore
	}
	if end > len(l.data) || end < len(l.data) && separatorAt(l.data, end) != l.sep {
		return l.fail(int(t.start), "tag %d does not end after the %d bytes that tag %d gives it", info.number, length, info.Length)
	}
	t.end = uint32(end)
	value := l.data[t.start:end]
	l.inner += bytes.Count(value, l.sep.bytes())
	if i := bytes.LastIndex(value, beginPrefix); i >= 0 && l.overrun == 0 {
		at := int(t.start) + i
		if next, _ := l.resume(at); next == at && (!hasField(value[i:], l.sep, "10=") || bytes.ContainsAny(value[:i], "\r\n")) {
			l.overrun = int(t.start)
		}
	}
	return whole
}

// readCheckSum ends the message. Its last separator may be missing, and then
// other text may follow at once.
func (l *lexer) readCheckSum(t *token) outcome {
	value := l.data[t.start:t.end]
	closed := separatorAt(l.data, int(t.end)) == l.sep
	l.end = int(t.end) + l.sep.width()
	if closed && (len(value) <= 3 || len(value) <= 8 && !bytes.ContainsAny(value, " =")) {
		return whole
	}
	if int(t.end) == len(l.data) && !l.last {
		return needsMore
	}
	n := 0
	for n < min(3, len(value)) && isDigit(value[n]) && !bytes.HasPrefix(value[n:], beginPrefix) {
		n++
	}
	if n == 0 {
		l.end = int(t.start)
		return l.cutShort(lineBreak)
	}
	t.end = t.start + uint32(n)
	l.end = int(t.end)
	return whole
}

// noTag handles a field at i that does not start with a tag.
func (l *lexer) noTag(i int) outcome {
	end, sep := l.stop(i)
	switch {
	case sep == 0 && end == len(l.data) && !l.last:
		return needsMore
	case sep == 0 && (len(trim(l.data[i:end])) == 0 || l.body != 0 && l.length <= i-l.body && l.advance(l.body, l.length) == i):
		// The rest of the line is blank, or BodyLength shows it to be a suffix.
		return l.noTrailer(i, true, lineBreak)
	case sep == 0:
		l.end = end
		return l.cutShort(lineBreak)
	case beginBefore(l.data, i, end) >= 0:
		l.end = i
		return l.cutShort(faulty)
	case len(l.tokens) == 0:
		return l.fail(i, garbledStart)
	}
	// The field is not quoted, as it may be the rest of a password.
	return l.fail(i, "the field after tag %d is not of the form tag=value", l.tags.list[l.tokens[len(l.tokens)-1].tag].number)
}

// noTrailer handles a message that stops at end with no CheckSum. closed means
// that a separator ends its last field.
func (l *lexer) noTrailer(end int, closed bool, otherwise outcome) outcome {
	if end == len(l.data) && !l.last {
		return needsMore
	}
	l.end, l.trailer = end, end
	if !closed {
		l.trailer += l.sep.width()
	}
	short := !closed && l.begin >= 0
	if l.body != 0 {
		short = l.bodyLength() < l.length || !closed && l.bodyLength() != l.length
	}
	if short || l.msgType < 0 {
		return l.cutShort(otherwise)
	}
	return whole
}

func (l *lexer) cutShort(result outcome) outcome {
	l.fault = "the message is cut short"
	if n := len(l.tokens); n > 0 {
		l.fault += fmt.Sprintf(" after tag %d", l.tags.list[l.tokens[n-1].tag].number)
	}
	return result
}

// spliced handles a second BodyLength or MsgType, which is token n. As a rule the
// message was cut in the field before, and the next one starts inside that.
func (l *lexer) spliced(n int) outcome {
	before := l.tokens[n-1]
	if at := beginBefore(l.data, l.start+1, int(before.end)); at >= 0 {
		l.end, l.tokens = at, l.tokens[:n-1]
		return l.cutShort(faulty)
	}
	return l.fail(int(before.end), "tag %d comes twice, as if two messages had run together", l.tags.list[l.tokens[n].tag].number)
}

// bodyLength is what BodyLength should be.
func (l *lexer) bodyLength() int {
	if l.sep != '^' || l.body >= l.trailer {
		return l.trailer - l.body
	}
	n := l.trailer - l.body - bytes.Count(l.data[l.body:min(l.trailer, l.end)], caretA)
	if l.trailer > l.end {
		n-- // the last separator, which is missing
	}
	return n
}

func (l *lexer) wrongLength() bool { return l.body != 0 && l.bodyLength() != l.length }

// wrongSum checks the CheckSum as if each separator were SOH. In a data field a
// pipe may be either.
func (l *lexer) wrongSum() bool {
	excess := int(l.sep) - soh
	if l.sep == '^' {
		excess += 'A'
	}
	sum := int(bytescan.Sum(l.data[l.start:l.trailer])) - excess*l.checkSum
	given := count(l.value(l.checkSum))
	return given != (sum-excess*l.inner)&0xff && given != sum&0xff
}
