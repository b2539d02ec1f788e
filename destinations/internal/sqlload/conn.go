// Package sqlload is the udx.Load of every SQL destination: one transaction
// with its DDL, append, replace, merge and ledger. A destination supplies a
// [Conn] and the few statements of a [Flavor].
package sqlload

import (
	"context"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Conn is one session. Its errors wrap udx.ErrConflict where they are another
// load's doing.
type Conn interface {
	// Query runs SQL, and returns any rows with NULL as an empty string.
	Query(ctx context.Context, sql string) ([][]string, error)
	// Describe returns nil if there is no such table.
	Describe(ctx context.Context, name string) (*Table, error)
	// Copy adds rows to a table, and returns how many the database took.
	Copy(ctx context.Context, into Table, rows udx.Rows) (int64, error)
	// Answered reports whether an error is the database's refusal of a
	// statement, as opposed to silence.
	Answered(error) bool
	// Close ends the session, and so rolls back.
	Close() error
}

// Flavor is the SQL that differs between databases.
type Flavor struct {
	Dialect *sqldialect.Dialect
	// Begin starts a transaction whose statements each see all committed rows.
	// It is empty where a transaction is always open.
	Begin string
	// Lock spells a wait for other loads that lock the table. It is nil where
	// Begin shuts them out.
	Lock func(table string) string
	// Share, if set, spells a wait for Lock that holds up no other Share. It is nil
	// where adding rows does as much.
	Share func(table string) string
	// Indexes marks a database that has CREATE INDEX.
	Indexes bool
	// ByIndex, if set, is the format that makes a statement use an index.
	ByIndex string

	// Stage is the format of a temporary table's DDL, given its name and its
	// columns. OrderType declares its column [Order].
	Stage, OrderType string
	// Analyze, if set, is the format of what prepares a filled stage for joins,
	// given its name and its key.
	Analyze string
	// Override lets an INSERT give values to generated keys, as a bulk load may.
	Override string
	// Drops, if set, spells a query that has rows if the table may pass over an
	// inserted row with no error.
	Drops func(table string) string
}

// ddlCommits reports whether DDL ends a transaction, as it does where one is always open.
func (f *Flavor) ddlCommits() bool { return f.Begin == "" }

// Order is the column in which a merge's temporary table numbers its rows.
const Order = "rowchute_order"

// Table is a table as its database describes it.
type Table struct {
	// Name has a schema only if the table was asked for with one. Schema is where it lies.
	Name, Schema string
	Columns      []Column
	Key          []string
	// Partial is as in udx.Table.
	Partial bool
	// Stage marks a merge's temporary table. Unless the database fills in its
	// [Order], Conn.Copy must.
	Stage bool
}

// Column is a column as its database describes it.
type Column struct {
	udx.Column
	// Declared is the type in SQL.
	Declared string
	// Lossy marks a type that would silently change values in a way that no
	// udx.Type can foresee.
	Lossy bool
}

// Plain returns the table as the engine sees it.
func (t *Table) Plain() udx.Table {
	plain := udx.Table{Name: t.Name, Key: t.Key}
	for _, c := range t.Columns {
		plain.Columns = append(plain.Columns, c.Column)
	}
	return plain
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return &t.Columns[i]
}
