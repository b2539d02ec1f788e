package lineage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/udx"
)

// Version is the format that Encode writes. Version 1 had entries for columns only.
const Version = 2

// tableEntry is the column name under which a table's own entry is stored.
const tableEntry = ""

// Decode reads a stored lineage of any version.
func Decode(stored udx.Lineage) (Family, error) {
	family := Family{}
	for suffix, entries := range stored {
		t := &Table{Columns: map[string]Column{}}
		if entry := entries[tableEntry]; entry != nil {
			if err := decodeEntry(suffix, tableEntry, entry, t); err != nil {
				return nil, err
			}
		}
		if t.Version > Version {
			return nil, fmt.Errorf("the lineage has format %d, which a newer rowchute wrote; "+
				"this one reads up to format %d, so upgrade it", t.Version, Version)
		}
		for name, entry := range entries {
			if name == tableEntry {
				continue
			}
			var c firstVersion
			if err := decodeEntry(suffix, name, entry, &c); err != nil {
				return nil, err
			}
			t.Columns[name] = c.migrate(t)
		}
		if t.Version == 0 && t.Repeats == "" {
			t.markJoined()
		}
		t.Version = Version
		family[suffix] = t
	}
	return family, nil
}

func decodeEntry(suffix, column string, entry json.RawMessage, into any) error {
	if err := json.Unmarshal(entry, into); err != nil {
		return fmt.Errorf("the lineage's entry %q is damaged; delete it: %w", suffix+"."+column, err)
	}
	return nil
}

// firstVersion is a column's entry with what version 1 also kept there.
type firstVersion struct {
	Column
	Part    string          `json:"part"`
	Record  string          `json:"record"`
	Repeats options.Repeats `json:"repeats"`
	// Lists had the levels of an array, or on a child's parent_row_id the table's lists.
	Lists []string `json:"lists"`
}

// markJoined takes a table of version 1 that has neither keys nor arrays for one whose
// repeats were joined. Which of its columns they went into is not known.
func (t *Table) markJoined() {
	t.Repeats = options.Join
	for name, c := range t.Columns {
		c.Joined = true
		t.Columns[name] = c
	}
}

// migrate moves what concerns the whole table there, and returns the rest.
func (c firstVersion) migrate(t *Table) Column {
	t.Part, t.Record = cmp.Or(t.Part, c.Part), cmp.Or(t.Record, c.Record)
	t.Repeats = cmp.Or(t.Repeats, c.Repeats)
	switch {
	case c.Repeats == options.JSON:
		c.Arrays, c.Levels = true, c.Lists
	case len(c.Lists) > 0:
		t.Lists = c.Lists
	}
	return c.Column
}

// Update is what one load changes in a family's lineage.
type Update struct {
	// Family is the name of the main table.
	Family string
	edits  []edit
}

// edit takes an entry from what the load was planned with to something else. Either
// is nil if there is no entry.
type edit struct {
	suffix, column string
	from, to       json.RawMessage
}

// Diff returns what it takes for the stored lineage to say what tables do. It leaves
// other tables' entries alone.
func Diff(family string, stored udx.Lineage, tables Family) Update {
	update := Update{Family: family}
	for suffix, t := range tables {
		entries := map[string]json.RawMessage{tableEntry: encode(t)}
		for name, c := range t.Columns {
			entries[name] = encode(c)
		}
		for name, entry := range entries {
			if !same(entry, stored[suffix][name]) {
				update.edits = append(update.edits, edit{suffix, name, stored[suffix][name], entry})
			}
		}
		for name, entry := range stored[suffix] {
			if entries[name] == nil {
				update.edits = append(update.edits, edit{suffix, name, entry, nil})
			}
		}
	}
	return update
}

func encode(entry any) json.RawMessage {
	text, _ := json.Marshal(entry) // these types always can be
	return text
}

// same ignores the indentation that a file gives its entries.
func same(a, b json.RawMessage) bool {
	if bytes.Equal(a, b) {
		return true
	}
	var compactA, compactB bytes.Buffer
	return json.Compact(&compactA, a) == nil && json.Compact(&compactB, b) == nil &&
		bytes.Equal(compactA.Bytes(), compactB.Bytes())
}

// Changes reports whether there is anything to store.
func (u Update) Changes() bool { return len(u.edits) > 0 }

// Apply edits the newest lineage. If another load has meanwhile changed one of the same
// entries in another way, it returns udx.ErrConflict. Applying it twice does no harm.
func (u Update) Apply(now udx.Lineage) error {
	for _, e := range u.edits {
		current := now[e.suffix][e.column]
		switch {
		case current != nil && !same(current, e.from) && !same(current, e.to):
			return fmt.Errorf("the lineage of %s%s: %w", u.Family, e.suffix, udx.ErrConflict)
		case e.to == nil:
			delete(now[e.suffix], e.column)
		default:
			now.Set(e.suffix, e.column, e.to)
		}
	}
	return nil
}
