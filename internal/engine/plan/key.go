package plan

import (
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// keyColumns collects the columns of a table's key as its fields are placed.
type keyColumns struct {
	entries options.Selectors
	// columns has those of each entry. A pattern may have several.
	columns [][]string
}

// newKeyColumns takes the user's key, or else the source's, or else for a merge the
// table's. A child table has none.
func (b *builder) newKeyColumns() keyColumns {
	entries := b.Options.Key
	if !entries.Any() {
		entries = options.NewSelectors(b.sourceKey())
	}
	if !entries.Any() && b.existing != nil && b.table.Mode == udx.Merge {
		entries = options.NewSelectors(b.existing.Key)
	}
	if b.parent != nil || b.isDocument() {
		entries = options.Selectors{}
	}
	return keyColumns{entries, make([][]string, len(entries.Texts))}
}

// sourceKey returns the names of the source's primary key, if all of it is loaded.
func (b *builder) sourceKey() (names []string) {
	primary := slices.DeleteFunc(slices.Clone(b.fields), func(f *field) bool { return f.Primary == 0 })
	slices.SortFunc(primary, func(x, y *field) int { return x.Primary - y.Primary })
	for i, f := range primary {
		unchosen := b.Options.Columns.Any() && b.find(&b.Options.Columns, f) == options.None
		if unchosen || f.Primary != i+1 {
			return nil // a part of a key is no key
		}
		names = append(names, b.preferred(f))
	}
	return names
}

// claim reports whether a field is part of the key, and notes its column if so.
func (k keyColumns) claim(b *builder, f *field, column string) bool {
	i := options.None
	if f.Primary > 0 && !b.Options.Key.Any() && len(k.columns) > 0 && k.isSources(b) {
		i = f.Primary - 1
	} else if k.entries.Any() && !f.isLink() {
		i = b.entryFor(&k.entries, f, column)
	}
	if i != options.None {
		k.columns[i] = append(k.columns[i], column)
	}
	return i != options.None
}

func (k keyColumns) isSources(b *builder) bool { return slices.Equal(k.entries.Texts, b.sourceKey()) }

// settleKey makes the key's columns refuse NULL.
func (b *builder) settleKey() error {
	if b.rows == 0 && !b.Route.Flat && !b.closed && len(b.fields) == 0 {
		return nil
	}
	var key []int
	for i, entry := range b.keys.entries.Texts {
		columns := b.keys.columns[i]
		if len(columns) == 0 {
			columns = []string{entry}
		}
		for _, name := range columns {
			key = append(key, b.index(name))
		}
		if !slices.Contains(key, -1) {
			continue
		}
		if !b.Options.Key.Any() && b.table.Mode != udx.Merge {
			return nil // a part of the source's key is no key
		}
		return fmt.Errorf("the key column %s has no values in the input for table %s; check --key", entry, b.table.Name)
	}
	if len(key) == 0 && b.table.Mode == udx.Merge {
		return udx.Usagef("--mode merge needs --key, since neither the source nor table %s has a primary key", b.table.Name)
	}
	for _, i := range key {
		c := &b.table.Fits[i]
		if !c.NotNull {
			c.Required, b.table.Doubtful = true, b.table.Doubtful || !b.Route.Flat
		}
		b.table.Key = append(b.table.Key, c.Name)
	}
	return nil
}

// requireAbsent makes bad records of a batch in which none has a column that needs
// a value. To fail instead would stop a queue at that batch for good.
func (b *builder) requireAbsent() {
	if !b.Batched || b.existing == nil || b.rows == 0 {
		return
	}
	for _, c := range b.existing.Columns {
		entry := b.keys.entries.ByName(c.Name)
		if remembered, ok := b.record.Columns[c.Name]; ok && entry == options.None {
			entry = b.keys.entries.ByPath(remembered.Path)
		}
		needed := c.NotNull && !c.Default || entry != options.None
		chosen := !b.Options.Columns.Any() || b.Options.Columns.ByName(c.Name) != options.None
		if !needed || !chosen || b.index(c.Name) >= 0 {
			continue
		}
		id := b.add(c)
		b.table.Fits[id-1].Required, b.table.Doubtful = true, true
		if entry != options.None {
			b.keys.columns[entry] = append(b.keys.columns[entry], c.Name)
		}
	}
}
