package fix

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/udx"
)

// This file is a short cut past the lexer and the placer, for the usual message: it
// has tags 8, 9 and 35 first and 10 last, plain ASCII values, tags that its type has
// had before, each once, and groups that are flat and rightly counted. For any other message it
// does nothing, and the scanner gives the same rows without it.

// The first eight bytes of the usual BeginStrings, as little-endian words.
const (
	beginFIX4 = '8' | '='<<8 | 'F'<<16 | 'I'<<24 | 'X'<<32 | '.'<<40 | '4'<<48 | '.'<<56
	beginFIXT = '8' | '='<<8 | 'F'<<16 | 'I'<<24 | 'X'<<32 | 'T'<<40 | '.'<<48 | '1'<<56
)

const (
	// headerSize holds tags 8, 9 and 35, and twice that holds an ApplVerID too.
	headerSize = 32
	// mostFields is the longest usual message.
	mostFields = 4096
)

// walk is the reading of one usual message.
type walk struct {
	data  []byte
	cache *tagCache
	// marks start with the one before the next field.
	marks []uint32
	// cells has room for two more for each mark.
	cells []udx.Cell
	// message numbers the message among those of its type.
	message uint64

	// In a group, leader starts each entry, which has a cell of the field entry. left
	// entries are to come, and entries numbers the current one.
	leader  tagIndex
	entry   udx.FieldID
	left    int
	entries uint64

	// leaders are the cells after unknown tags that may count a group. lastCell is by tagIndex.
	leaders, lastCell []int
}

// scanUsual makes a row of the message at start, after the prefix at from, and
// returns where it ends. It returns zero if the message is not usual.
func (s *scanner) scanUsual(from, start int) int {
	l, w, b := &s.lexer, &s.walk, s.batch
	if len(l.data)-start < 2*headerSize {
		return 0
	}
	h := (*[2 * headerSize]byte)(l.data[start:])
	begin, version := uint32(len("8=FIX.4.4")), versionIndex{application: h[8] - '0'}
	if word := binary.LittleEndian.Uint64(h[:]); word == beginFIXT && h[8] == '.' && h[9] == '1' {
		begin, version = uint32(len("8=FIXT.1.1")), versionIndex{newest, true}
	} else if word != beginFIX4 || version.application > 4 {
		return 0
	}
	l.nextMark(start)
	marks, at, sep := l.marks[l.cursor:], uint32(start), uint32(h[begin])
	if len(marks) < 4 || sep != soh && sep != '|' {
		return 0
	}
	word := func(at uint32) uint32 { return binary.LittleEndian.Uint32(h[at%headerSize:]) }
	length, msgType := marks[1]-at, marks[2]-at
	if msgType >= headerSize || word(begin)<<8>>16 != '9'|'='<<8 || word(length) != sep|'3'<<8|'5'<<16|'='<<24 || msgType < length+uint32(len("|35=A")) {
		return 0
	}
	applVer := version.transport && string(h[msgType+1:msgType+6]) == "1128=" && h[msgType+6]-'2' <= newest && uint32(h[msgType+7]) == sep
	if applVer {
		version.application = h[msgType+6] - '2'
	}
	plan := s.plans.ofType(version, h[length+uint32(len("|35=")):msgType])
	slots := plan.root.slots
	if plan.misses > mostMisses {
		plan.misses--
		return 0
	}
	if !plan.framed || from < start && plan.prefix == 0 {
		return 0
	}

	first, size := len(b.Cells), len(b.Data)
	marks = marks[:min(len(marks), mostFields)]
	if cap(b.Cells)-first < 2*len(marks)+2 {
		b.Cells = slices.Grow(b.Cells, 2*len(marks)+2)
	}
	tally := s.tally[latin1Values]
	if from < start {
		s.addPrefix(plan, from, start)
	}
	w.data, w.cache, w.marks, w.leaders = l.data, s.tags.cache(separator(sep)), marks[2:], w.leaders[:0]
	w.cells = block.After(b.Cells, 3).
		Put(udx.Cell{Field: slots[beginStringIndex].field, Start: at + uint32(len("8=")), End: at + begin}).
		Put(udx.Cell{Field: slots[bodyLengthIndex].field, Start: at + begin + uint32(len("|9=")), End: at + length}).
		Put(udx.Cell{Field: slots[msgTypeIndex].field, Start: at + length + uint32(len("|35=")), End: at + msgType}).
		Extend(b.Cells)
	plan.root.entries++
	w.message = plan.root.entries
	trailer := s.walkBody(plan.root, byte(sep), applVer)
	if trailer == nil || len(w.leaders) > 0 && s.leaderRepeats() {
		plan.misses += 2
		b.Cells, b.Data, s.tally[latin1Values] = b.Cells[:first], b.Data[:size], tally
		return 0
	}
	plan.misses = max(plan.misses-1, 0)

	end, fields := w.marks[0], len(marks)-len(w.marks)+1
	b.Cells = append(w.cells, udx.Cell{Field: slots[checkSumIndex].field, Start: end + uint32(len("|10=")), End: end + uint32(len("|10=000"))})
	if count(h[begin+uint32(len("|9=")):length]) != int(end-at-length) {
		s.tally[wrongLengths]++
	}
	if sum := bytescan.Sum(l.data[start:end+1]) - (byte(sep)-soh)*byte(fields); int(sum) != int(trailer[4]-'0')*100+int(trailer[5]-'0')*10+int(trailer[6]-'0') {
		s.tally[wrongSums]++
	}
	s.endRow(plan, first)
	l.cursor += fields
	return int(end) + len(trailer)
}

// mostMisses is how far a type's unusual messages may outweigh its usual ones
// before most of them skip the attempt.
const mostMisses = 16

// trailerAt returns the CheckSum field after the mark at i, with both its separators.
func trailerAt(data []byte, i uint32, sep byte) *[len("|10=000|")]byte {
	if int(i)+8 > len(data) {
		return nil
	}
	t := (*[8]byte)(data[i:])
	if binary.LittleEndian.Uint32(t[:]) != uint32(sep)|'1'<<8|'0'<<16|'='<<24 || t[7] != sep || max(t[4]-'0', t[5]-'0', t[6]-'0') > 9 {
		return nil
	}
	return t
}

// walkBody places the fields up to the trailer, which it returns. applVer means that
// the first of them is the ApplVerID.
func (s *scanner) walkBody(root *scope, sep byte, applVer bool) *[8]byte {
	for w := &s.walk; ; applVer = false {
		w.placePlain(root.slots)
		if trailer := trailerAt(w.data, w.marks[0], sep); trailer != nil {
			return trailer
		}
		tag, value := s.nextField(sep)
		if int(tag) >= len(root.slots) {
			return nil
		}
		info, slot, text := &s.tags.list[tag], &root.slots[tag], w.data[value:w.marks[1]]
		harmless := info.number == tagText && !info.secret && info.Length == 0 && bytes.IndexByte(text, '=') < 0
		if slot.role == unplaced || slot.seen == w.message || info.special && !harmless && (!applVer || info.suspect) {
			return nil
		}
		slot.seen = w.message
		w.marks, w.cells = w.marks[1:], append(w.cells, udx.Cell{Field: slot.field, Start: value, End: w.marks[1]})
		if slot.role == counter && !s.walkGroup(root.groups[tag], count(text), sep) {
			return nil
		}
		if slot.role == mayCount && count(text) > 1 {
			w.leaders = append(w.leaders, len(w.cells))
		}
	}
}

// nextField returns the next field's tag and where its value starts, or noTag.
func (s *scanner) nextField(sep byte) (tagIndex, uint32) {
	w := &s.walk
	if at := int(w.marks[0]); len(w.marks) > 1 && w.data[at] == sep {
		if number, value := tagAt(w.data, at+1); value != 0 && w.data[at+1] != '0' {
			return s.tags.known(number), uint32(value)
		}
	}
	return noTag, 0
}

// leaderRepeats reports whether the tag of any of the possible leaders comes again.
func (s *scanner) leaderRepeats() bool {
	w, tagOf := &s.walk, s.plans.tagOf
	w.lastCell = slices.Grow(w.lastCell[:0], len(s.tags.list))[:len(s.tags.list)]
	for i := w.leaders[0]; i < len(w.cells); i++ {
		if tag := tagOf[w.cells[i].Field]; tag != noTag {
			w.lastCell[tag] = i
		}
	}
	return slices.ContainsFunc(w.leaders, func(i int) bool { return i < len(w.cells) && w.lastCell[tagOf[w.cells[i].Field]] != i })
}

// walkGroup places a group of n entries, and reports whether it surely ends there.
func (s *scanner) walkGroup(g *scope, n int, sep byte) bool {
	w, base := &s.walk, g.entries
	if w.leader, _ = s.nextField(sep); n <= 0 || g.entry == 0 {
		return false
	}
	w.entry, w.left, w.entries = g.entry, n, base
	w.placeMembers(g.slots)
	g.entries = w.entries
	after := checkSumIndex
	if trailerAt(w.data, w.marks[0], sep) == nil {
		after, _ = s.nextField(sep)
	}
	return w.left == 0 && after != w.leader && int(after) < len(g.slots) && g.slots[after].home == topLevel && g.slots[after].seen <= base
}

// cached returns the next field's slot in the cache, if it has one.
func (w *walk) cached() *cacheSlot {
	if len(w.marks) < 2 || int(w.marks[0])+8 > len(w.data) {
		return nil
	}
	return w.cache.find(w.data[w.marks[0]:])
}

func (w *walk) add(field udx.FieldID, found *cacheSlot) {
	w.marks, w.cells = w.marks[1:], append(w.cells, udx.Cell{Field: field, Start: w.marks[0] + found.length, End: w.marks[1]})
}

// placePlainPortable places fields for as long as they are cached, plain and new to the message.
func (w *walk) placePlainPortable(slots []slot) {
	for found := w.cached(); found != nil && int(found.tag) < len(slots) && slots[found.tag].role == plain; found = w.cached() {
		s := &slots[found.tag]
		if s.seen == w.message {
			return
		}
		s.seen = w.message
		w.add(s.field, found)
	}
}

// placeMembersPortable is placer.placeMembers for fields that are cached.
func (w *walk) placeMembersPortable(slots []slot) {
	for found := w.cached(); found != nil && int(found.tag) < len(slots) && slots[found.tag].member; found = w.cached() {
		s := &slots[found.tag]
		if found.tag == w.leader && w.left > 0 {
			w.left, w.entries = w.left-1, w.entries+1
			w.cells = append(w.cells, udx.Cell{Field: w.entry, Flags: udx.Null})
		} else if s.seen == w.entries {
			return
		}
		s.seen = w.entries
		w.add(s.field, found)
	}
}
