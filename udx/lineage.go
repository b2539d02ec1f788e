package udx

import (
	"context"
	"encoding/json"
	"errors"
)

// Lineage is what the engine remembers of a family: a main table and the tables
// that are named after it. Its keys are a table's Suffix, and then a column's name,
// or "" for the table itself. A destination only stores the entries.
type Lineage map[string]map[string]json.RawMessage

// Set stores one entry.
func (l Lineage) Set(suffix, column string, entry json.RawMessage) {
	if l[suffix] == nil {
		l[suffix] = map[string]json.RawMessage{}
	}
	l[suffix][column] = entry
}

// LineageStore is a Load that keeps lineage. Without it, fields are matched to
// columns by name alone, no type is widened, and no child table is emptied.
type LineageStore interface {
	Load
	// ReadLineage returns the newest committed lineage of the family whose main
	// table has this name. It is empty if there is none.
	ReadLineage(ctx context.Context, family string) (Lineage, error)
	// WriteLineage shuts other writers out, has update edit the newest lineage, and
	// stores the result with the rows. It is called after the last Copy. Where
	// Limits.DDLCommits, it is called before an Apply that has changes too, so that
	// the lineage is committed no later than they are.
	WriteLineage(ctx context.Context, family string, update func(Lineage) error) error
}

// ErrDenied is wrapped by a failure to read or write the lineage, or to look at a
// table's values, for want of a privilege. The load can go on after it.
var ErrDenied = errors.New("ask the database's owner for the privilege")

// Emptier is a Load that can remove the rows of a table that gets no new ones.
type Emptier interface {
	Load
	// Empty is called after Apply, for a table that the lineage proves to be the
	// job's. It reports false if it has reason to leave the table alone.
	Empty(ctx context.Context, table Table) (bool, error)
}

// TurnTaker is a Load into a database, where others may be loading the same family.
type TurnTaker interface {
	Load
	// TakeTurn waits until no replace holds the table and, if alone is set, no other
	// load that has taken its turn. It is called after Apply, and does nothing if
	// there is no such table.
	TakeTurn(ctx context.Context, table string, alone bool) error
}

// Prober is a Load that can look into an existing table, before Apply.
type Prober interface {
	Load
	// HasValues reports whether a text column holds anything but NULLs and empty
	// strings. With no column, it reports whether the table has a row.
	HasValues(ctx context.Context, table, column string) (bool, error)
}
