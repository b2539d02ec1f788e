package plan

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Namer gives names that are legal, short enough and all different.
type Namer struct {
	// Bytes is the longest name; zero sets no bound.
	Bytes int
	Lower bool

	// free holds the folded names of what exists or was asked for, and has not
	// been given out, each with its spellings.
	free  map[string][]string
	taken map[string]bool
	// kept holds the offered names that only their own spelling may take.
	kept map[string]bool
	// barred, if set, picks out the offered names that cannot be taken now.
	barred func(name string) bool
}

// Offer makes a name that exists already available to whatever it matches.
func (n *Namer) Offer(name string) {
	if n.free == nil {
		n.free = map[string][]string{}
	}
	key := udx.FoldName(name)
	n.free[key] = append(n.free[key], name)
}

// Reserve keeps a name from being given out, even if it is on offer.
func (n *Namer) Reserve(name string) {
	delete(n.free, udx.FoldName(name))
	n.mark(name)
}

func (n *Namer) keep(name string) {
	if n.kept == nil {
		n.kept = map[string]bool{}
	}
	n.kept[name] = true
}

// allows reports whether a new name needs no hash.
func (n *Namer) allows(name string) bool {
	return !n.taken[udx.FoldName(name)] && (n.Bytes == 0 || len(name) <= n.Bytes)
}

// Name names what lies at path. If its plain name is taken or too long, it gets
// a hash of the path, and it keeps that name wherever the name is on offer.
func (n *Namer) Name(name, path string) string {
	plain := cmp.Or(udx.CleanName(name), "column")
	for _, candidate := range []string{n.hashed(plain, path), name, plain} {
		if offered, ok := n.take(candidate); ok {
			return offered
		}
	}
	if n.Lower {
		plain = strings.ToLower(plain)
	}
	for name = plain; !n.allows(name) || len(n.free[udx.FoldName(name)]) > 0; path += "'" {
		name = n.hashed(plain, path)
		if offered, ok := n.take(name); ok {
			return offered
		}
	}
	n.mark(name)
	return name
}

func (n *Namer) take(name string) (string, bool) {
	key := udx.FoldName(name)
	spellings := n.free[key]
	if n.barred != nil {
		spellings = slices.DeleteFunc(slices.Clone(spellings), n.barred)
	}
	best := slices.Index(spellings, name)
	if best < 0 {
		best = slices.IndexFunc(spellings, func(spelling string) bool { return !n.kept[spelling] })
	}
	if best < 0 {
		return "", false
	}
	name = spellings[best]
	at := slices.Index(n.free[key], name)
	n.free[key] = slices.Delete(n.free[key], at, at+1)
	n.mark(name)
	return name, true
}

func (n *Namer) mark(name string) {
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	n.taken[udx.FoldName(name)] = true
}

// hashed is part of what users have stored: a change would move their columns.
func (n *Namer) hashed(name, path string) string {
	suffix := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(path)))
	if room := n.Bytes - len(suffix); n.Bytes > 0 && len(name) > room {
		name = strings.ToValidUTF8(name[:max(room, 0)], "")
	}
	return name + suffix
}
