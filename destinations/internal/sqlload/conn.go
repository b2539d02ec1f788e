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
// load's doing, and a [Refusal] where a row's values may be the cause.
type Conn interface {
	// Query runs SQL, and returns any rows with NULL as an empty string.
	Query(ctx context.Context, sql string) ([][]string, error)
	// Describe returns nil if there is no such table.
	Describe(ctx context.Context, name string) (*Table, error)
	// Stamps returns the [Table.Stamp] that each table has now, in one query. That
	// of an absent table is empty. Even with no names, it fails if the session is over.
	Stamps(ctx context.Context, names []string) ([]string, error)
	// Copy adds rows to a table, and returns how many the database took.
	Copy(ctx context.Context, into Table, rows udx.Rows) (int64, error)
	// Answered reports whether an error is the database's refusal of a
	// statement, as opposed to silence.
	Answered(error) bool
	// Rollback ends the open transaction, if there is one.
	Rollback(ctx context.Context) error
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
	// IndexLink, if set, spells the index on a new table's udx.ParentRowID. It is nil
	// where the dialect's own statement can always be run.
	IndexLink func(ctx context.Context, conn Conn, table string) (string, error)
	// CheckNow, if set, makes constraints that would wait for the commit act at once.
	CheckNow string
	// Refusal is how a Copy answers a row that breaks the rules of a [Column.Picky] column.
	Refusal udx.Refusal
	// Admit, if set, returns an error for a table that the job must not load.
	Admit func(*Table) error

	// Temporary spells a new temporary table, given the SQL of its columns and the
	// ones that it will be joined on. Any older one of its name must go.
	Temporary func(name, columns string, key []Column) []string
	// OrderType declares a stage's [Table.Order].
	OrderType string
	// Analyze, if set, is the format of what prepares a filled stage for joins,
	// given its name and its key.
	Analyze string
	// Age, if set, is a hidden column that is larger in rows that were committed later.
	Age string
	// SparesRows has a merge leave alone the rows whose values are as they were, where to
	// rewrite one leaves a delete vector.
	SparesRows bool
	// Override lets an INSERT give values to generated keys, as a bulk load may.
	Override string
	// Drops, if set, spells a query that has rows if the table may pass over an
	// inserted row with no error.
	Drops func(table string) string
}

// ddlCommits reports whether DDL ends a transaction, as it does where one is always open.
func (f *Flavor) ddlCommits() bool { return f.Begin == "" }

// Table is a table as its database describes it.
type Table struct {
	// Name has a schema only if the table was asked for with one. Schema is where it lies.
	Name, Schema string
	Columns      []Column
	Key          []string
	// Partial is as in udx.Table.
	Partial bool
	// Order is set for a stage, and names the column that numbers its rows. Unless the
	// database fills that in, Conn.Copy must.
	Order string
	// Label names the job and the load that a Copy is part of, in letters, digits and underscores.
	Label string
	// Address names the columns, often hidden, that tell two equal rows apart.
	Address []string
	// References has the name of the table that each foreign key refers to, with no
	// schema, by the name of the constraint.
	References map[string]string
	// Stamp changes whenever the description might. Only a Conn sets it.
	Stamp string
}

// Column is a column as its database describes it.
type Column struct {
	udx.Column
	// Declared is the type in SQL.
	Declared string
	// Lossy marks a type that would silently change values in a way that no
	// udx.Type can foresee.
	Lossy bool
	// Collation is the COLLATE clause, with a space before it, of a column that has one.
	Collation string
	// Generated marks a column that the database computes from others, and Identity
	// one that it numbers and that no statement may fill.
	Generated, Identity bool
	// Unnamed marks a type that the catalog does not spell in SQL, and that no COPY
	// of text can fill.
	Unnamed bool
	// Picky marks a column with rules that only the database can check.
	Picky bool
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
