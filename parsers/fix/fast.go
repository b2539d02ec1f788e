package fix

import (
	"encoding/binary"
	"slices"
)

// This file has the lexer's short cuts for what nearly all messages consist of.
// Each does nothing where it is unsure, and readFields can do without any of them.

// readHeader reads tags 8, 9 and 35, and returns where the next field starts.
func (l *lexer) readHeader() int {
	data, sep, start := l.data, byte(l.sep), l.start
	l.nextMark(start)
	if sep == '^' || l.cursor+3 >= len(l.marks) {
		return start
	}
	marks := l.marks[l.cursor : l.cursor+3]
	version, length, msgType := int(marks[0]), int(marks[1]), int(marks[2])
	if length < version+len("|9=0") || msgType < length+len("|35=A") || data[version] != sep || data[length] != sep || data[msgType] != sep ||
		string(data[version+1:version+3]) != "9=" || string(data[length+1:length+4]) != "35=" || beginBefore(data, start, version) != start {
		return start
	}
	l.tokens = append(l.tokens,
		token{l.tags.index(tagBeginString), uint32(start + len("8=")), uint32(version)},
		token{l.tags.index(tagBodyLength), uint32(version + len("|9=")), uint32(length)},
		token{l.tags.index(tagMsgType), uint32(length + len("|35=")), uint32(msgType)})
	l.begin, l.msgType, l.body, l.length = 0, 2, length+1, count(data[version+len("|9="):length])
	l.cursor += 2
	return msgType + 1
}

// readPlain reads the fields after the separator at i for as long as their tags
// are cached, and reports whether there were any.
func (l *lexer) readPlain(cache *tagCache, i int) bool {
	const most = 256
	l.nextMark(i)
	marks, n := l.marks[l.cursor:], len(l.tokens)
	marks = marks[:min(len(marks), most+1)]
	l.tokens = slices.Grow(l.tokens, most)
	more := lookUpTags(l.tokens[n:n+len(marks)-1], marks, l.data, cache)
	l.tokens, l.cursor = l.tokens[:n+more], l.cursor+more
	return more > 0
}

// lookUpPortable makes a token of what lies between each two marks. It is a function
// of its own so that the compiler keeps it all in registers.
//
//go:noinline
func lookUpPortable(tokens []token, marks []uint32, data []byte, cache *tagCache) int {
	at, ends := int(marks[0]), marks[1:][:len(tokens)]
	data = data[:len(data):len(data)]
	for k, end := range ends {
		if at+8 > len(data) {
			return k
		}
		key := cacheKey(binary.LittleEndian.Uint64(data[at : at+8]))
		slot := &cache[cachePlace(key)]
		if slot.key != key {
			return k
		}
		t := &tokens[k]
		t.tag, t.start, t.end = slot.tag, uint32(at)+slot.length, end
		at = int(end)
	}
	return len(ends)
}

// readTrailer ends the message if a CheckSum of three digits follows the mark at i.
func (l *lexer) readTrailer(i int) bool {
	const size = len("|10=000|")
	if i+size > len(l.data) || l.sep == '^' {
		return false
	}
	field := l.data[i : i+size]
	if field[0] != byte(l.sep) || string(field[1:4]) != "10=" || field[7] != byte(l.sep) || int(l.marks[l.cursor+1]) != i+size-1 {
		return false
	}
	l.trailer, l.checkSum, l.end = i+1, len(l.tokens), i+size
	l.tokens = append(l.tokens, token{l.tags.index(tagCheckSum), uint32(i + len("|10=")), uint32(i + size - 1)})
	l.cursor += 2
	return true
}
