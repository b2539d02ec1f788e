package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/fit"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// field is a field that has values, with what the options say of it.
type field struct {
	schema.Field
	id udx.FieldID
	// short is its name under --names short, and prefixed what it falls back on
	// if that clashes.
	short, prefixed string
	// renamed is the name that --rename gives it, if any.
	renamed string
	// declaration is its entry in --type, or options.None.
	declaration int
	// entries says how its single values are read. Rule is the same unless the column
	// holds arrays of them.
	entries, rule infer.Rule
	array         arrayShape
	// stats is nil if the values have not been seen yet.
	stats *infer.Stats
	isKey bool
	// hasReading is set if rule.Read is a reading that was inferred or remembered.
	hasReading bool
}

func (f *field) isLink() bool { return f.Role == schema.Link }

// resolve applies --rename and --type to a field. Shape is the zero value until it is
// known what repeats.
func (p *Planner) resolve(fields []schema.Field, id udx.FieldID, shape Shape) *field {
	f := &field{Field: fields[id], id: id, declaration: options.None, array: shape.arrays[fields[id].Column]}
	f.short, f.prefixed = shortNames(fields, id, shape)
	// Where the input has a field called row_id itself, --rename row_id=… means that one.
	isNamesake := func(other schema.Field) bool { return other.Role != schema.Link && udx.SameName(other.Name, f.Name) }
	if i := p.findRename(f); i != options.None && (!f.isLink() || !slices.ContainsFunc(fields, isNamesake)) {
		f.renamed = p.Options.Renames.Values[i]
	}
	if !f.isLink() {
		f.declaration = p.find(&p.Options.Types.Selectors, f)
	}
	f.entries = p.ruleOf(f)
	if f.bySchema() && p.mayBeJoined(fields, id) {
		f.entries = infer.Rule{Type: udx.Type{Kind: udx.Text}}
	}
	f.rule = f.entries
	if f.array.isArray() {
		f.rule = infer.Rule{Type: udx.Type{Kind: udx.JSON}}
	}
	return f
}

// Rule says how the values of a field's column are to be read.
func (p *Planner) Rule(fields []schema.Field, id udx.FieldID, shape Shape) infer.Rule {
	return p.resolve(fields, id, shape).rule
}

func (p *Planner) ruleOf(f *field) infer.Rule {
	switch {
	case f.isLink():
		return infer.Rule{Type: f.Type}
	case f.declaration != options.None:
		rule := p.Options.Types.Values[f.declaration]
		if rule.Read == nil && !infer.Sized(rule.Type.Kind) {
			rule.Read, rule.Unformatted = fit.OrLenient(f.Read, rule.Type.Kind), f.Type.Kind == udx.Unknown
		}
		return p.localized(rule, f)
	case p.Options.AllText && f.Type.Kind != udx.Binary && f.Type.Kind != udx.Text:
		return infer.Rule{Type: udx.Type{Kind: udx.Text}}
	}
	return p.localized(infer.Rule{Type: f.Type, Read: f.Read, Literal: f.Literal, Declared: f.Declared}, f)
}

// shortNames returns a field's names relative to the list whose table it is in. In the
// table of line, line/qty is qty. The values of a list such as line/tag are its last step.
func shortNames(fields []schema.Field, id udx.FieldID, shape Shape) (short, prefixed string) {
	f := fields[id]
	short, prefixed = cmp.Or(f.Short, f.Name), cmp.Or(f.Group, f.Name)
	if f.Role == schema.Link {
		return f.Name, f.Name
	}
	if !shape.Split || int(id) >= len(shape.Lists) {
		return short, prefixed
	}
	base := shape.Lists.Nearest(fields, id)
	if base == id {
		base = f.Parent
	}
	if base == 0 {
		return short, prefixed
	}
	return relative(short, shortGroup(fields[base])), relative(prefixed, group(fields[base]))
}

func relative(name, base string) string {
	return cmp.Or(strings.TrimPrefix(name, base+"_"), name)
}

// group and shortGroup are what a field calls the table that it gets if it repeats.
func group(f schema.Field) string      { return cmp.Or(f.Group, f.Name) }
func shortGroup(f schema.Field) string { return cmp.Or(f.ShortGroup, f.Short, f.Group, f.Name) }

// findRename finds a field by the names that it has before any --rename.
func (p *Planner) findRename(f *field) int {
	if !p.Options.Renames.Any() {
		return options.None
	}
	names := p.ownNames(f)
	for _, c := range p.remembered(f) {
		if !c.Named {
			names = append(names, c.name)
		}
	}
	return p.match(&p.Options.Renames.Selectors, f, names, func(string) bool { return true })
}

// find returns the entry of a flag that names a field: by its column, by its own name
// or by its path.
func (p *Planner) find(flag *options.Selectors, f *field) int {
	if !flag.Any() {
		return options.None
	}
	var names []string
	if f.renamed != "" {
		names = append(newNamer(p.Dialect.Limits()).hashes(udx.CleanName(f.renamed), f.Path), f.renamed)
	} else {
		for _, c := range p.remembered(f) {
			names = append(names, c.name)
		}
	}
	// With --rename a=b,b=a, the name a means the field that is to be called so.
	return p.match(flag, f, append(names, p.ownNames(f)...), func(text string) bool {
		isNewName := func(name string) bool { return udx.SameName(name, text) }
		return isNewName(f.renamed) || !slices.ContainsFunc(p.Options.Renames.Values, isNewName)
	})
}

func (p *Planner) match(flag *options.Selectors, f *field, names []string, accepts func(text string) bool) int {
	for _, name := range names {
		i := flag.ByName(name)
		if i == options.None || !accepts(flag.Texts[i]) {
			continue
		}
		// Once id and ID have a column each, a flag that says id does not reach ID.
		text := flag.Texts[i]
		spelledSo := slices.ContainsFunc(names, func(name string) bool { return name == text || udx.CleanName(name) == text })
		if spelledSo || !p.namesAnother(text, f) {
			return i
		}
	}
	if i := flag.ByPath(f.Path, names...); i != options.None && !f.isLink() && accepts(flag.Texts[i]) {
		return i
	}
	return options.None
}

// ownNames returns the names by which the user may know a field, the most exact first.
// A field keeps the name that it had when it got its column. Its name today counts too,
// unless that is a prefix's doing and used to mean another field.
func (p *Planner) ownNames(f *field) []string {
	var plain []string
	for _, c := range p.remembered(f) {
		if c.Field != "" {
			plain = append(plain, c.Field)
		}
		plain = append(plain, c.Former...)
	}
	if !f.Aliased || !p.namesAnother(f.Name, f) {
		plain = append(plain, f.Name)
	}
	if p.shortNames() {
		plain = append(plain, f.prefixed, f.short, cmp.Or(f.Short, f.Name))
	}
	var names []string
	for _, name := range plain {
		names = append(names, newNamer(p.Dialect.Limits()).hashes(udx.CleanName(name), f.Path)...)
	}
	return append(names, plain...)
}

// namesAnother reports whether the lineage knows a name, spelled just so, for other
// fields only.
func (p *Planner) namesAnother(name string, f *field) bool {
	holders := p.Memory.holders[name]
	return len(holders) > 0 && !slices.ContainsFunc(holders, func(at place) bool { return at.path == f.Path })
}

// remembered returns the columns that hold a field, in any of the family's tables.
func (p *Planner) remembered(f *field) (columns []rememberedColumn) {
	for _, c := range p.Memory.columns[place{f.Part, f.Path}] {
		if p.holds(c.name, c.Column, f) {
			columns = append(columns, c)
		}
	}
	return columns
}

// holds reports whether a column is a field's own. Formats share paths, so the XML
// element id, named id_text, must not pass for a CSV file's id. Only a field whose name
// varies with prefixes and the like is known by its path alone.
func (p *Planner) holds(name string, c lineage.Column, f *field) bool {
	switch {
	case c.Path != f.Path:
		return false
	case f.Aliased:
		return true
	case c.Field != "":
		return udx.SameName(c.Field, f.Name)
	}
	// Version 1 of the lineage did not keep the field's name.
	spellings := append(newNamer(p.Dialect.Limits()).hashes(udx.CleanName(f.Name), f.Path), f.Name)
	return c.Named || slices.ContainsFunc(spellings, func(s string) bool { return udx.SameName(s, name) })
}

// vocabulary is all the names and paths that a flag could have meant.
type vocabulary struct{ names, paths []string }

// unmatched returns the entries of --columns, --rename and --type that name nothing in
// the tables or in the lineage.
func (p *Planner) unmatched(tables []*Table) (entries []string) {
	o := p.Options
	if !o.Columns.Any() && !o.Renames.Any() && !o.Types.Any() {
		return nil
	}
	var all vocabulary
	for _, t := range tables {
		all.names, all.paths = append(all.names, t.known.names...), append(all.paths, t.known.paths...)
	}
	for at, columns := range p.Memory.columns {
		all.paths = append(all.paths, at.path)
		for _, c := range columns {
			all.names = append(append(all.names, c.name, c.Field), c.Former...)
		}
	}
	names, paths := map[string]bool{}, map[string]bool{}
	for _, name := range all.names {
		names[udx.FoldName(name)] = true
	}
	for _, path := range all.paths {
		paths[path], paths[options.WithoutNamespaces(path)] = true, true
	}
	for _, text := range slices.Concat(o.Columns.Texts, o.Renames.Texts, o.Types.Texts) {
		if !names[udx.FoldName(text)] && !paths[text] && !all.fits(text) {
			entries = append(entries, text)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// fits reports whether an entry is a pattern that matches anything.
func (v vocabulary) fits(text string) bool {
	if !options.IsPattern(text) {
		return false
	}
	pattern := options.NewSelectors([]string{text})
	return slices.ContainsFunc(slices.Concat(v.paths, v.names), func(path string) bool {
		return pattern.ByPath(path) != options.None
	})
}
