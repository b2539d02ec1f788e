package xml

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// Some programs number a new prefix for each record, which would grow a new branch
// of the tree each time. Once that is seen, numbered prefixes are folded: the tree
// knows them as slots, counted from the start of each record.

const (
	// foldAfter is how many such bindings a scanner meets before that.
	foldAfter = 1000
	// slotMark is around a slot's number. It is not allowed in XML.
	slotMark = "\x02"
)

type folder struct {
	folding bool
	slots   map[string]int // by the prefix as written
	folded  []byte
}

// mayFold is false if the settings could tell one prefix from another, or make
// the record depend on more than its name.
func (p *Parser) mayFold() bool {
	return len(p.Ancestors) == 0 && !strings.ContainsAny(p.Document, ":[") && !strings.Contains(strings.Join(p.Pivot, ""), ":")
}

// beginFolding starts a chunk. A tree that has numbered prefixes as they are
// written is of no use once they are folded.
func (s *scanner) beginFolding() {
	folding := s.job.folds.Load() && s.assumed.dtd == nil
	if folding && !s.folding {
		s.root, s.slots = nil, map[string]int{}
	}
	s.folding = folding
	clear(s.slots)
}

// fold returns the tree's name for an element or attribute of a record. It lasts
// until the next call.
func (s *scanner) fold(name []byte) (_ []byte, folded bool) {
	start, end := 0, bytes.IndexByte(name, ':')
	if end > 0 && string(name[:end]) == "xmlns" {
		start, end = end+1, len(name)
	}
	if end <= start || name[end-1]-'0' > 9 || start == 0 && end == len(name)-1 {
		return name, false
	}
	slot, ok := s.slots[string(name[start:end])]
	if !ok {
		// One that is bound outside the record is the same in all of them.
		prefix := string(name[start:end])
		if nameLength(name[start:end]) < len(prefix) || strings.Contains(prefix, ":") || s.open.resolve(prefix) != prefix {
			return name, false
		}
		slot = len(s.slots)
		s.slots[prefix] = slot
	}
	s.folded = strconv.AppendInt(append(append(s.folded[:0], name[:start]...), slotMark...), int64(slot), 10)
	s.folded = append(append(s.folded, slotMark...), name[end:]...)
	return s.folded, true
}

// foldedChild returns the element that is called name at i, if that is folded.
func (s *scanner) foldedChild(name []byte, i int) *node {
	key, folded := s.fold(name)
	if !folded {
		return nil
	}
	n := s.open.children[string(key)]
	if n == nil {
		s.newName(i)
		n = s.child(s.open, string(key), i)
	}
	if !s.mayFoldIn(n) {
		clear(s.slots)
		return nil
	}
	return n
}

// mayFoldIn reports whether n is, or lies in, a piece that ends in this chunk. Slots do
// not last longer.
func (s *scanner) mayFoldIn(n *node) bool {
	return n.role != skipped && !n.enclosesRecords() && !s.opening
}

// isFoldedName reports whether name is the open element's, as it was written.
func (s *scanner) isFoldedName(name []byte) bool {
	if s.folding && s.whole != nil {
		name, _ = s.fold(name)
	}
	return string(name) == s.open.name.Text
}

// unfold puts the prefixes of the open record back into a text.
func (s *scanner) unfold(text string) string {
	if strings.Contains(text, slotMark) {
		for prefix, slot := range s.slots {
			text = strings.ReplaceAll(text, slotMark+strconv.Itoa(slot)+slotMark, prefix)
		}
	}
	return text
}

// isLoose reports whether a name has a folded prefix that is not bound at n.
func (n *node) isLoose(name string) bool {
	prefix, _ := splitName(name)
	return strings.HasPrefix(prefix, slotMark) && n.resolve(prefix) == prefix
}

// bindLoose adds to the key of a start tag's variant, so that a prefix which is
// never bound still stands for itself.
func (s *scanner) bindLoose(name string) {
	prefix, _ := splitName(name)
	binds := func(a *attribute) bool { return strings.TrimPrefix(a.name, "xmlns:") == prefix }
	if !slices.ContainsFunc(s.tag, binds) {
		s.key = append(s.key, "xmlns:"+prefix+"\x00"+s.unfold(prefix)+"\x00"...)
	}
}
