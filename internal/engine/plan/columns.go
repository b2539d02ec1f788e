package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// This file matches fields to columns. A field gets, in this order: the column that the
// lineage has for it; an existing column of its name that is free or that it may borrow;
// a new column.

// offerNames makes the existing columns and the chosen names available.
func (b *builder) offerNames() error {
	if b.existing != nil {
		b.table.Name = b.existing.Name
		for _, c := range b.existing.Columns {
			b.columns[c.Name] = c
			b.namer.Offer(c.Name)
			if remembered, ok := b.record.Columns[c.Name]; ok {
				b.byPath[remembered.Path] = append(b.byPath[remembered.Path], c.Name)
			}
			if b.closed {
				b.add(c)
			}
		}
	}
	for _, name := range b.limits.Reserved {
		if !b.namer.offers(name) {
			b.namer.Reserve(name)
		}
	}
	for _, c := range b.leaving { // they are dropped only after this table's own changes
		b.namer.Reserve(c.Name)
	}
	for _, name := range b.Options.Columns.Texts {
		if options.IsPath(name) || b.namer.offers(name) {
			continue
		}
		if !b.limits.Streaming && !b.namer.allows(name) && len(b.leaving) == 0 {
			return udx.Usagef("--columns names %s, which is too long or reserved in this destination; "+
				"give the field another name with --rename, and choose that", name)
		}
		// A chosen name with a hash picks its field, even if that comes first.
		name = udx.CleanName(name)
		if b.namer.Lower {
			name = strings.ToLower(name)
		}
		b.namer.Offer(name)
	}
	return nil
}

// preferred is the name that a field would like, before any clash is settled.
func (b *builder) preferred(f *field) string {
	if f.renamed == "" && b.shortNames() {
		return f.short
	}
	return cmp.Or(f.renamed, f.Name)
}

// findOwnColumns sets aside the columns that fields are sure of, so that no field that
// comes before them can take one.
func (b *builder) findOwnColumns() error {
	for _, f := range b.fields {
		key := udx.FoldName(b.preferred(f))
		for _, other := range b.wanted[key] {
			if cmp.Or(f.renamed, other.renamed) != "" && !udx.SameName(other.Name, f.Name) {
				return udx.Usagef("--rename gives both %s and %s the name %s; rename one of them to something else",
					other.Name, f.Name, b.preferred(f))
			}
		}
		if !slices.ContainsFunc(b.wanted[key], func(other *field) bool { return other.Path == f.Path }) {
			b.wanted[key] = append(b.wanted[key], f)
			b.twins[options.WithoutNamespaces(f.Path)]++
		}
		if f.Guessed && b.record.Record != "" && f.Record != b.record.Record {
			return fmt.Errorf("table %s holds %s records, and the guess for this input is %s; name the record with --document",
				b.table.Name, b.record.Record, f.Record)
		}
	}
	if b.existing == nil {
		return nil
	}
	if b.shape.Repeats == options.JSON {
		if err := b.wrapArrays(); err != nil {
			return err
		}
	}
	claimed := map[string]bool{}
	for _, find := range []func(*field) string{b.rememberedColumn, b.exactColumn} {
		for _, f := range b.fields {
			if name := find(f); name != "" && b.own[f] == "" && !claimed[name] {
				b.own[f], claimed[name] = name, true
				b.namer.Reserve(name)
			}
		}
	}
	return nil
}

// rememberedColumn returns the column that the lineage has for a field, unless --rename
// sends the field elsewhere.
func (b *builder) rememberedColumn(f *field) (found string) {
	for _, name := range b.byPath[f.Path] {
		c := b.record.Columns[name]
		switch {
		case !b.holds(name, c, f) || b.outdated[name] || c.Arrays != f.array.isArray():
		case f.renamed != "":
			if udx.SameName(name, f.renamed) {
				return name
			}
		case found == "" || !c.Named:
			found = name
		}
	}
	return found
}

// exactColumn saves a column that has no field yet for the one that is spelled just like
// it, so that ID cannot take the column of id by coming first.
func (b *builder) exactColumn(f *field) string {
	name := b.preferred(f)
	_, exists := b.columns[name]
	_, remembered := b.record.Columns[name]
	// One pass cannot wait for later fields, and lower case says nothing of the field's own.
	if !exists || remembered || f.stats == nil || b.namer.Lower || len(b.wanted[udx.FoldName(name)]) < 2 {
		return ""
	}
	if slices.ContainsFunc(b.namer.hashes(udx.CleanName(name), f.Path), b.namer.offers) {
		return ""
	}
	return name
}

// nameOf names a field's column.
func (b *builder) nameOf(f *field) string {
	if own := b.own[f]; own != "" {
		return own
	}
	wanted := b.spelling(f)
	mayFill := func(column string) bool { return b.mayFill(column, f) }
	// The user's word goes before a column with a hash that the field may have by now.
	if f.renamed != "" {
		if name, exists := b.namer.take(wanted, mayFill); exists {
			return name
		}
	}
	name := b.namer.nameIf(wanted, f.Path, mayFill)
	if _, exists := b.columns[name]; !exists && !udx.SameName(name, wanted) {
		b.warnOfClash(f, wanted, name)
	}
	return name
}

// spelling chooses among a field's names. A short name keeps its prefixes if it would
// clash, and a table of the user's own may spell the name in either style.
func (b *builder) spelling(f *field) string {
	name := b.preferred(f)
	if f.renamed != "" || f.isLink() {
		return name
	}
	free := func(name string) bool {
		return slices.ContainsFunc(
			b.namer.offered[udx.FoldName(name)],
			func(column string) bool { return b.mayFill(column, f) },
		)
	}
	shared := len(b.wanted[udx.FoldName(name)]) > 1 && f.stats != nil
	taken := !free(name) && (b.namer.offers(name) || b.namer.taken[udx.FoldName(name)])
	if b.shortNames() && (shared || taken) {
		name = f.prefixed
	}
	if free(name) || slices.ContainsFunc(b.namer.hashes(udx.CleanName(name), f.Path), b.namer.offers) {
		return name
	}
	others := []string{f.Name, f.prefixed, f.short}
	if i := b.Options.Columns.ByPath(f.Path); i != options.None && b.closed {
		others = slices.Insert(others, 0, b.Options.Columns.Texts[i])
	}
	for _, other := range others {
		if b.wanted[udx.FoldName(other)] == nil && b.isUnclaimed(other) {
			return other
		}
	}
	return name
}

// isUnclaimed reports whether the table has a column of this name that holds no field yet.
func (b *builder) isUnclaimed(name string) bool {
	return slices.ContainsFunc(b.namer.offered[udx.FoldName(name)], func(column string) bool {
		_, exists := b.columns[column]
		_, remembered := b.record.Columns[column]
		return exists && !remembered
	})
}

// isNamed reports whether a field's name is a column's by someone's choice, as in a
// header, and not made from a path.
func (b *builder) isNamed(f *field) bool {
	return f.Always && f.Parent == 0 || f.renamed != "" || b.Route.Flat
}

// mayFill reports whether a field may have a column that is on offer. One that holds
// another field is only lent, on a day when that field is absent, and only where a person
// has named the column: by a header, a query, --rename or --columns.
func (b *builder) mayFill(column string, f *field) bool {
	owner, remembered := b.record.Columns[column]
	chosen := b.Options.Columns.ByName(column) != options.None
	switch {
	case !remembered:
		return true
	case f.isLink():
		return owner.Path == f.Path
	case owner.Path == f.Path && (b.outdated[column] || owner.Arrays != f.array.isArray()):
		return false
	case owner.Path == f.Path, owner.Path == absentPath:
		return true
	case owner.Arrays != f.array.isArray():
		return b.isNamed(f) && owner.Arrays
	case f.renamed != "" || chosen:
		return true
	case f.Name == column && !udx.SameName(owner.Path, f.Path):
		return true // rows that were printed or rejected come back under their columns' names
	case f.Name == column && b.isNamed(f):
		return true
	}
	ownersName := owner.Field
	if ownersName == "" && owner.Named {
		ownersName = owner.Path
	}
	return (owner.Named || b.isNamed(f)) && symbols(ownersName) == symbols(f.Name)
}

// symbols returns what a name has besides its words and the marks between them. The
// headers "price $" and "price €" differ in them, and so are two columns.
func symbols(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSymbol(r) || r == '%' || r == '#' {
			return r
		}
		return -1
	}, name)
}

// warnOfClash tells of a field that did not get the existing column of its name.
func (b *builder) warnOfClash(f *field, wanted, name string) {
	at := slices.IndexFunc(b.existingColumns(), func(c udx.Column) bool { return udx.SameName(c.Name, wanted) })
	if at < 0 {
		return
	}
	column := b.existing.Columns[at].Name
	owner, remembered := b.record.Columns[column]
	if !remembered {
		return
	}
	path, ownersPath := f.Path, owner.Path
	if options.WithoutNamespaces(path) != options.WithoutNamespaces(ownersPath) {
		path, ownersPath = options.WithoutNamespaces(path), options.WithoutNamespaces(ownersPath)
	}
	warning := fmt.Sprintf("column %s of %s holds %s, so %s is named %s", column, b.table.Name, ownersPath, path, name)
	if owner.Path == f.Path {
		warning = fmt.Sprintf("%s now repeats where it did not, so its arrays are named %s and column %s of %s keeps the "+
			"earlier values; --lists on a table's first load avoids this", options.WithoutNamespaces(path), name, column, b.table.Name)
	} else if b.namer.offers(column) {
		warning += fmt.Sprintf("; if they are the same field, give --rename %s=%s", name, column)
	}
	b.table.Warnings = append(b.table.Warnings, warning)
}

func (b *builder) existingColumns() []udx.Column {
	if b.existing == nil {
		return nil
	}
	return b.existing.Columns
}

// noteNames keeps every name by which the user may have meant a field.
func (b *builder) noteNames(f *field, column string) {
	o := b.Options
	if o.Columns.Any() || o.Renames.Any() || o.Types.Any() {
		known := &b.table.known
		known.names, known.paths = append(append(known.names, column), b.ownNames(f)...), append(known.paths, f.Path)
	}
}

// noteValues has the lineage say which field a column holds, and what its values were like.
func (b *builder) noteValues(name string, f *field) {
	c := b.record.Columns[name]
	// A field that only borrows the column leaves it to its owner.
	if c.Path == "" || c.Path == absentPath || c.Named && !b.isNamed(f) && c.Path != f.Path {
		c.Path, c.Field, c.Named = f.Path, f.Name, b.isNamed(f)
		c.Arrays, c.Levels = f.array.isArray(), f.array.levels
	}
	if c.Path == f.Path {
		c.Bare = f.Literal || f.Read == nil && f.Type.Kind != udx.Unknown || f.entries.Declared
		c.Bare = c.Bare && !f.isLink() && !b.Route.Flat
	}
	c.Reading = cmp.Or(f.reading(), c.Reading)
	c.Intact = c.Intact || f.Record != "" && c.Path == f.Path && b.declaresWhole(f.Path)
	b.record.Record = cmp.Or(b.record.Record, f.Record)
	if b.record.Record == f.Record && !b.id.Child && b.part == "" {
		b.record.Surroundings = cmp.Or(b.record.Surroundings, f.Surroundings)
	}
	if s := f.stats; s != nil {
		c.Joined = c.Joined || s.Joined
		c.Unused = c.Unused && s.Values == s.Empty
		if kind := s.Seen().Kind; c.Typing == lineage.Inferred && !b.Route.Flat &&
			(kind == udx.Integer || kind == udx.Decimal) {
			c.Whole = max(c.Whole, s.Whole)
		}
	}
	b.record.Columns[name] = c
}

// warnOfTwin tells of a field that a --type reaches by the name of another column.
// Values are read before the columns are named, so it cannot be left out.
func (b *builder) warnOfTwin(column string, f *field) {
	if f.declaration == options.None {
		return
	}
	entry := b.Options.Types.Texts[f.declaration]
	if !udx.SameName(entry, column) && udx.SameName(entry, b.preferred(f)) && b.index(entry) >= 0 {
		b.table.Warnings = append(b.table.Warnings, fmt.Sprintf("the --type of column %s also reads the field %s; "+
			"--type %s=TYPE declares that one", b.table.Fits[b.index(entry)].Name, b.shownPath(f), column))
	}
}
