package fix

import (
	"github.com/rowchute/rowchute/internal/simd/bytescan"
)

const soh = 1

var caretA, pipe, controlA = []byte("^A"), []byte{'|'}, []byte{soh}

// text is bytes to find messages in. Its marks are the bytes that may end a field
// or a line, or that a value cannot simply keep.
type text struct {
	data []byte
	// last means that no more data follows.
	last bool
	// marks are positions, and end with the data's length. cursor is the index of
	// the one that was asked for last.
	marks  []uint32
	cursor int

	set  *bytescan.Set
	bits bytescan.Marks
}

func (t *text) reset(data []byte, last bool) {
	if t.set == nil {
		t.set = bytescan.NewSet(func(c byte) bool { return c == soh || c == '|' || c == '^' || endsLine(c) || c >= 0x80 })
	}
	t.bits = t.set.Mark(t.bits, data)
	t.data, t.last, t.marks, t.cursor = data, last, t.bits.Positions(t.marks), 0
}

// nextMark returns the first mark at or after i, which is never far from the last.
func (t *text) nextMark(i int) int {
	marks, k := t.marks, t.cursor
	for int(marks[k]) < i {
		k++
	}
	for k > 0 && int(marks[k-1]) >= i {
		k--
	}
	t.cursor = k
	return int(marks[k])
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }
func isDigit(c byte) bool  { return c-'0' <= 9 }
func isAlnum(c byte) bool  { return isDigit(c) || c|0x20-'a' < 26 }

// separator is the first byte of what ends a message's fields: SOH, "|" or "^A".
type separator byte

func (s separator) width() int {
	if s == '^' {
		return 2
	}
	return 1
}

func (s separator) bytes() []byte {
	switch s {
	case '^':
		return caretA
	case '|':
		return pipe
	}
	return controlA
}

// separatorAt returns the separator that starts at i, or zero.
func separatorAt(data []byte, i int) separator {
	if i < len(data) && (data[i] == soh || data[i] == '|' || data[i] == '^' && i+1 < len(data) && data[i+1] == 'A') {
		return separator(data[i])
	}
	return 0
}

// tagAt reads the "44=" at i. It returns where the value starts, or zero.
func tagAt(data []byte, i int) (tag, value int) {
	for end := min(i+10, len(data)); i < end; i++ {
		if c := data[i]; isDigit(c) {
			tag = tag*10 + int(c-'0')
		} else if c == '=' && tag > 0 {
			return tag, i + 1
		} else {
			break
		}
	}
	return 0, 0
}

// stop returns the first separator or line end at or after i.
func (t *text) stop(i int) (int, separator) {
	for i = t.nextMark(i); i < len(t.data) && !endsLine(t.data[i]); i = t.nextMark(i + 1) {
		if sep := separatorAt(t.data, i); sep != 0 {
			return i, sep
		}
	}
	return i, 0
}
