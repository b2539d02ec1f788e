package fix

import (
	"slices"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// placer turns a message's tokens into cells, each in its group's entry.
//
// The dictionary is only a guide. Venues add tags to groups, and whole groups,
// so a tag's neighbours decide where it belongs if the dictionary does not.
type placer struct {
	*planner
	data   []byte
	tokens []token
	cells  []udx.Cell
	// next gives for each token the next one with its tag, or the number of
	// tokens. It is empty until the message needs it.
	next        []int32
	first       []int32 // by tagIndex
	wrongCounts int64
	repeated    repeatedTags
}

// maxDepth is how deep groups nest. The standard needs five levels.
const maxDepth = 16

// place adds the tokens to the open row, and returns how many groups had another
// number of entries than their count said.
func (p *placer) place(b *udx.Batch, root *scope, tokens []token) int64 {
	// Each token makes a cell, and may open an entry.
	root.entries++
	first := len(b.Cells)
	cells, i := placePlain(slices.Grow(b.Cells, 2*len(tokens)+1), tokens, root)
	b.Cells = cells
	if i == len(tokens) {
		return 0
	}
	p.data, p.tokens, p.cells = b.Data, tokens, cells
	p.next, p.wrongCounts = p.next[:0], 0
	for i < len(tokens) {
		i = p.placeOne(root, i, &run{})
		cells, more := placePlain(p.cells, tokens[i:], root)
		p.cells, i = cells, i+more
	}
	b.Cells = p.repeated.collapse(p.data, p.cells, first, p.wrongCounts > 0)
	return p.wrongCounts
}

// placePlain places top-level tokens until one needs a closer look, and says how
// many. It is a function of its own so that it stays in registers.
//
//go:noinline
func placePlain(cells []udx.Cell, tokens []token, root *scope) ([]udx.Cell, int) {
	out, slots, message := block.After(cells, len(tokens)), root.slots, root.entries
	for _, t := range tokens {
		if uint(t.tag) >= uint(len(slots)) {
			break
		}
		s := &slots[t.tag]
		if s.role != plain || s.seen == message {
			break
		}
		s.seen = message
		out = out.Put(udx.Cell{Field: s.field, Start: t.start, End: t.end})
	}
	placed := out.Extend(cells)
	return placed, len(placed) - len(cells)
}

// run is one occurrence of a group, or the zero value for the top level.
type run struct {
	outer *run
	depth int
	// leader is the tag that starts each entry, and led its latest token.
	leader tagIndex
	led    int
	// left counts the entries still to come, and base is the scope's entries
	// before the first.
	left int
	base uint64
	// settled is the token before which strangers are known to be in the entry.
	settled int
}

// placeOne places token i in a scope, with the group that it counts, if any. It
// returns the next token to place.
func (p *placer) placeOne(sc *scope, i int, r *run) int {
	t := p.tokens[i]
	s := p.slot(sc, t.tag)
	if s.role == unplaced {
		p.declare(sc, t.tag, s)
	}
	if s.seen == sc.entries && s.role != counter {
		p.repeated.add(len(p.cells), s.home == here)
	}
	s.seen = sc.entries
	p.cells = append(p.cells, udx.Cell{Field: s.field, Start: t.start, End: t.end})
	i++
	if s.role == plain || i == len(p.tokens) || r.depth == maxDepth {
		return i
	}
	n := count(p.data[t.start:t.end])
	if s.role == mayCount {
		if n < 2 || n > len(p.tokens)-i || p.following(i-1) < p.limit(r) || !p.repeats(i, n, r) {
			return i
		}
	} else if !p.opens(sc.groups[t.tag], i, n, r) {
		if n != 0 {
			p.wrongCounts++
		}
		return i
	}
	return p.placeGroup(p.group(sc, t.tag), i, &run{outer: r, depth: r.depth + 1, leader: p.tokens[i].tag, left: n})
}

// opens reports whether token i starts the first entry of a group of n.
func (p *placer) opens(g *scope, i, n int, outer *run) bool {
	s := p.slot(g, p.tokens[i].tag)
	switch {
	case outer.leads(p.tokens[i].tag):
		return false
	case s.home == here:
		return n > 0 || !s.outer
	case s.home == nowhere && n == 1:
		return true
	}
	return n > 1 && p.repeats(i, n, outer)
}

// leads reports whether a tag starts the entries of the run or of one around it.
func (r *run) leads(tag tagIndex) bool {
	for ; r.outer != nil; r = r.outer {
		if r.leader == tag {
			return true
		}
	}
	return false
}

// repeats reports whether token i is the first of just n with its tag in the
// current entry of r.
func (p *placer) repeats(i, n int, r *run) bool {
	if r.leads(p.tokens[i].tag) {
		return false
	}
	for end := p.limit(r); i < end && n >= 0; i = p.following(i) {
		n--
	}
	return n == 0
}

// limit returns the token at which the current entry of r ends at the latest.
func (p *placer) limit(r *run) int {
	end := len(p.tokens)
	for ; r.outer != nil; r = r.outer {
		if r.left > 0 {
			end = min(end, p.following(r.led))
		}
	}
	return end
}

// following returns the next token with the tag of token i.
func (p *placer) following(i int) int {
	if n := len(p.tokens); len(p.next) == 0 {
		p.next = slices.Grow(p.next, n)[:n]
		p.first = slices.Grow(p.first[:0], len(p.tags.list))[:len(p.tags.list)]
		for _, t := range p.tokens {
			p.first[t.tag] = int32(n)
		}
		for k := n - 1; k >= 0; k-- {
			first := &p.first[p.tokens[k].tag]
			p.next[k], *first = *first, int32(k)
		}
	}
	return int(p.next[i])
}

// placeGroup places the entries that start at token i, and returns the token after them.
func (p *placer) placeGroup(g *scope, i int, r *run) int {
	r.base = g.entries
	for i < len(p.tokens) {
		i = p.placeMembers(g, i, r)
		if i == len(p.tokens) {
			break
		}
		tag := p.tokens[i].tag
		s := p.slot(g, tag)
		if tag == r.leader {
			if r.left <= 0 && g.entries > r.base && (s.outer || s.home != here) {
				break
			}
			g.entries++
			r.left, r.led = r.left-1, i
			p.cells = append(p.cells, udx.Cell{Field: g.entry, Flags: udx.Null})
		} else if !p.stays(g, s, i, r) {
			break
		}
		i = p.placeOne(g, i, r)
	}
	if r.left != 0 {
		p.wrongCounts++
	}
	return i
}

// placeMembers is the common case of placeGroup: plain members, each once in an
// entry, and no more entries than were counted.
//
//go:noinline
func (p *placer) placeMembers(g *scope, i int, r *run) int {
	tokens, slots, leader, entry := p.tokens[i:], g.slots, r.leader, g.entries
	out := block.After(p.cells, 2*len(tokens))
	for _, t := range tokens {
		if uint(t.tag) >= uint(len(slots)) {
			break
		}
		s := &slots[t.tag]
		if !s.member {
			break
		}
		if t.tag == leader {
			if r.left <= 0 {
				break
			}
			entry++
			r.left, r.led = r.left-1, i
			out = out.Put(udx.Cell{Field: g.entry, Flags: udx.Null})
		} else if s.seen == entry {
			break
		}
		s.seen, out = entry, out.Put(udx.Cell{Field: s.field, Start: t.start, End: t.end})
		i++
	}
	g.entries, p.cells = entry, out.Extend(p.cells)
	return i
}

// stays reports whether token i, which does not start an entry, is part of the
// current one.
func (p *placer) stays(g *scope, s *slot, i int, r *run) bool {
	tag := p.tokens[i].tag
	again := s.seen == g.entries
	switch {
	case r.outer.leads(tag):
		return false
	case s.home == here && (!again || !s.outer), i < r.settled:
		return true
	case r.left > 0 && p.following(r.led) < p.limit(r.outer):
		return true // it lies between two entries
	case s.seen > r.base:
		return !again // an earlier entry had it
	case s.home != nowhere:
		return false
	case g.layout == nil && g.wider == nil && p.tags.list[tag].Type == "":
		return p.slot(g.parent, tag).seen <= r.outer.base || r.outer.outer == nil
	}
	// A stranger in the last entry is part of it if a member comes after it.
	for k := i + 1; k < len(p.tokens); k++ {
		tag := p.tokens[k].tag
		if s := p.slot(g, tag); s.home != nowhere || s.seen > r.base || r.leads(tag) {
			if s.outer || s.seen == g.entries || r.leads(tag) {
				return false
			}
			r.settled = k
			return true
		}
	}
	return false
}
