package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Wishes are what the user said about columns.
type Wishes struct {
	// Columns, if any, are the only ones wanted, in order.
	Columns []string
	Key     []string
	// NewColumns is add, ignore or fail.
	NewColumns string
	AllText    bool

	// These are by folded name.
	renames  map[string]string
	declared map[string]infer.Rule
}

// Rename takes an OLD=NEW.
func (w *Wishes) Rename(pair string) error {
	old, name, _ := strings.Cut(pair, "=")
	if old == "" || name == "" {
		return udx.Usagef("--rename needs OLD=NEW, not %q", pair)
	}
	if w.renames == nil {
		w.renames = map[string]string{}
	}
	w.renames[udx.FoldName(old)] = name
	return nil
}

// Declare takes a COL=TYPE.
func (w *Wishes) Declare(pair string) error {
	name, text, ok := strings.Cut(pair, "=")
	if !ok {
		return udx.Usagef("--type needs COL=TYPE, not %q", pair)
	}
	t, read, err := value.ParseType(text)
	if err != nil {
		return udx.Usagef("--type %s: %w", name, err)
	}
	if w.declared == nil {
		w.declared = map[string]infer.Rule{}
	}
	w.declared[udx.FoldName(name)] = infer.Rule{Type: t, Read: read, Declared: true}
	return nil
}

// SourceNames returns what the source calls columns that may have been renamed,
// and the columns that were.
func (w *Wishes) SourceNames(columns []string) (names, renamed []string) {
	names = slices.Clone(columns)
	for old, name := range w.renames {
		if i := slices.IndexFunc(columns, func(c string) bool { return udx.SameName(c, name) }); i >= 0 {
			names, renamed = append(names, old), append(renamed, columns[i])
		}
	}
	return names, renamed
}

// lookup finds a field by either of the names that it may have been given.
func lookup[T any](p *Planner, byName map[string]T, name, path string) (T, bool) {
	if len(byName) > 0 {
		if found, ok := byName[udx.FoldName(p.namer().hashed(udx.CleanName(name), path))]; ok {
			return found, true
		}
	}
	found, ok := byName[udx.FoldName(name)]
	return found, ok
}

func (p *Planner) nameOf(f udx.Field) string {
	renamed, _ := lookup(p, p.renames, f.Name, f.Path)
	return cmp.Or(renamed, f.Name)
}

func (p *Planner) isRenamed(f udx.Field) bool {
	_, renamed := lookup(p, p.renames, f.Name, f.Path)
	return renamed
}

func (p *Planner) isNewName(name string) bool {
	for _, renamed := range p.renames {
		if udx.SameName(renamed, name) {
			return true
		}
	}
	return false
}

// Rule says how a field's values are to be read.
func (p *Planner) Rule(f udx.Field) infer.Rule {
	rule, ok := lookup(p, p.declared, p.nameOf(f), f.Path)
	if !ok && !p.isNewName(f.Name) {
		rule, ok = lookup(p, p.declared, f.Name, f.Path)
	}
	if ok {
		if rule.Read == nil && !infer.Sized(rule.Type.Kind) {
			rule.Read = fit.OrLenient(f.Read, rule.Type.Kind)
		}
		return rule
	}
	if p.AllText && f.Type.Kind != udx.Binary && f.Type.Kind != udx.Text {
		return infer.Rule{Type: udx.Type{Kind: udx.Text}}
	}
	return infer.Rule{Type: f.Type, Read: f.Read, Literal: f.Literal}
}

// Unused returns the names in --columns, --rename and --type that match none of
// the fields or of the columns made from them.
func (p *Planner) Unused(tables []*Table) []string {
	used := map[string]bool{}
	for _, t := range tables {
		for _, name := range t.seen {
			used[udx.FoldName(name)] = true
		}
	}
	names := slices.Clone(p.Columns)
	for name := range p.renames {
		names = append(names, name)
	}
	for name := range p.declared {
		names = append(names, name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return used[udx.FoldName(name)] })
	slices.Sort(names)
	return slices.Compact(names)
}
