package plan

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/udx"
)

// Namer gives names that are legal, short enough and all different.
type Namer struct {
	// Bytes is the longest name; zero sets no bound.
	Bytes int
	Lower bool

	// offered holds the folded names of what exists or was asked for, and has not
	// been given out, each with its spellings.
	offered map[string][]string
	taken   map[string]bool
}

func newNamer(limits udx.Limits) *Namer {
	return &Namer{Bytes: limits.NameBytes, Lower: limits.LowerCase}
}

// Offer makes a name that exists already available to whatever matches it.
func (n *Namer) Offer(name string) {
	if n.offered == nil {
		n.offered = map[string][]string{}
	}
	key := udx.FoldName(name)
	n.offered[key] = append(n.offered[key], name)
}

// Reserve keeps a name from being given out, even if it is on offer.
func (n *Namer) Reserve(name string) {
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	key := udx.FoldName(name)
	n.taken[key] = true
	if at := slices.Index(n.offered[key], name); at >= 0 {
		n.offered[key] = slices.Delete(n.offered[key], at, at+1)
	}
}

func (n *Namer) offers(name string) bool { return len(n.offered[udx.FoldName(name)]) > 0 }

// allows reports whether a new name needs no hash.
func (n *Namer) allows(name string) bool {
	return !n.taken[udx.FoldName(name)] && (n.Bytes == 0 || len(name) <= n.Bytes)
}

// Name names what lies at path. If its plain name is taken or too long, it gets
// a hash of the path, and it keeps that name wherever the name is on offer.
func (n *Namer) Name(name, path string) string {
	return n.nameIf(name, path, func(string) bool { return true })
}

// nameIf is Name, but takes only the offered names that may accepts.
func (n *Namer) nameIf(name, path string, may func(offered string) bool) string {
	plain := cmp.Or(udx.CleanName(name), "column")
	for _, candidate := range append(n.hashes(plain, path), name, plain) {
		if offered, ok := n.take(candidate, may); ok {
			return offered
		}
	}
	if n.Lower {
		plain = strings.ToLower(plain)
	}
	for name = plain; !n.allows(name) || n.offers(name); path += "'" {
		name = n.hashes(plain, path)[0]
		if offered, ok := n.take(name, may); ok {
			return offered
		}
	}
	n.Reserve(name)
	return name
}

// take gives out the offered spelling of a name, the very same one if there is a choice.
func (n *Namer) take(name string, may func(string) bool) (string, bool) {
	spellings := n.offered[udx.FoldName(name)]
	if !slices.Contains(spellings, name) || !may(name) {
		at := slices.IndexFunc(spellings, may)
		if at < 0 {
			return "", false
		}
		name = spellings[at]
	}
	n.Reserve(name)
	return name, true
}

// hashes returns a name with the hash of its path: first as a new one is spelled, and
// then as tables may have it. This is part of what users have stored, so a change would
// move their columns.
//
// A name that is too long loses its middle, since its end is what tells it from its
// siblings. Tables may also have it cut at the end.
func (n *Namer) hashes(name, path string) []string {
	hash := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(path)))
	room := max(n.Bytes-len(hash), 0)
	if n.Bytes == 0 || len(name) <= room {
		return []string{name + hash}
	}
	cut := strings.ToValidUTF8(name[:room], "") + hash
	if room < len("a_b") {
		return []string{cut}
	}
	head := strings.ToValidUTF8(name[:max(room/4, min(room/2, utf8.UTFMax))], "")
	tail := strings.ToValidUTF8(name[len(name)-(room-len(head)-1):], "")
	return []string{head + hash + "_" + strings.TrimPrefix(tail, "_"), cut}
}

// TableNames names the tables of a family.
type TableNames struct {
	// Main is the job's table. It is empty if the source's parts name the tables alone.
	Main    string
	Dialect udx.Dialect
}

// MainTable is the name of the table that has no suffix.
func (n TableNames) MainTable() string { return cmp.Or(n.Main, "data") }

// WithSuffix is the name of the table that has a suffix.
func (n TableNames) WithSuffix(suffix string) string {
	if n.Main == "" && suffix != "" {
		return suffix[1:]
	}
	return n.MainTable() + suffix
}

// Bare returns a table's name without its schema's.
func (n TableNames) Bare(table string) string {
	if qualifier, ok := n.Dialect.(udx.Qualifier); ok {
		_, table = qualifier.Split(table)
	}
	return table
}

// Beside is the whole name of a table that lies in the main table's schema.
func (n TableNames) Beside(bare string) string {
	qualifier, ok := n.Dialect.(udx.Qualifier)
	if !ok {
		return bare
	}
	schema, _ := qualifier.Split(n.Main)
	return qualifier.Join(schema, bare)
}

// Default names the main table after its source.
func (n TableNames) Default(source string) string {
	return newNamer(n.Dialect.Limits()).Name(source, source)
}

// endings returns a namer of what follows the main table's name and "_".
func (n TableNames) endings() *Namer {
	namer := newNamer(n.Dialect.Limits())
	if n.Main != "" && namer.Bytes > 0 {
		namer.Bytes = max(namer.Bytes-len(n.Bare(n.Main))-1, len("_01234567"))
	}
	return namer
}
