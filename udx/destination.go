package udx

import (
	"context"
	"io"
	"log/slog"
	"time"
)

// Destination is where rows go.
type Destination interface {
	Plugin
	// Dialect needs no connection.
	Dialect() Dialect
	// Begin checks the settings and starts a load.
	Begin(ctx context.Context, opts LoadOptions) (Load, error)
}

// TableNamer is a Destination whose location can name the job's table.
type TableNamer interface {
	Destination
	// TableName is empty if the location leaves the name to the job.
	TableName() string
}

// Mode says what happens to a table's old rows.
type Mode string

// The modes.
const (
	Append  Mode = "append"
	Replace Mode = "replace"
	// Merge replaces the rows that have a loaded row's key. Of several loaded
	// rows with one key, the last wins.
	Merge Mode = "merge"
)

// LoadOptions are the job's wishes for a load.
type LoadOptions struct {
	// Mode is the mode of the job's own tables. A destination that lacks it
	// refuses here, before any data moves.
	Mode Mode
	// Table is the name of the job's main table.
	Table string
	// Job is the job's name, if it has one. A server's monitoring shows it, or else Table.
	Job string
	Log *slog.Logger
}

// Load is one transaction. The engine calls Table for each table, Apply once,
// Copy once for each table, then Commit; always one call at a time.
type Load interface {
	// Table describes an existing table, or returns nil. The name is as the user
	// gave it, and may start with a schema and a dot.
	Table(ctx context.Context, name string) (*Table, error)
	// Apply runs all the load's DDL. If another load's DDL gets in the way, it
	// returns ErrConflict.
	Apply(ctx context.Context, changes []Change) error
	// Copy stores rows in the table's Columns, which may be only some of those
	// that it has, and returns how many of the rows the server accepted.
	Copy(ctx context.Context, table Table, mode Mode, rows Rows) (int64, error)
	Commit(ctx context.Context) error
	// Close rolls back whatever was not committed.
	Close() error
}

// Rows are one table's flat rows. Either method reads them, once. If reading
// fails, its error is what Copy must return.
type Rows interface {
	// Each calls fn with each batch in order. The batch lasts until fn returns.
	Each(ctx context.Context, fn func(*Batch) error) error
	// Encode encodes the batches on all cores and writes them to w in order,
	// whole rows at a time. Each goroutine gets an Encoder of its own.
	Encode(ctx context.Context, w io.Writer, newEncoder func() Encoder) error
	// Column returns the column of a flat cell's Field. It is how a Schemaless
	// destination learns of columns, and is safe for concurrent use.
	Column(FieldID) Column
	// Reject sets aside a row that only the destination can tell is bad, or
	// returns the error that ends the load. The row is not counted as accepted.
	Reject(b *Batch, row int, reason error) error
}

// Encoder appends a batch's rows to dst in some format.
type Encoder func(dst []byte, b *Batch) []byte

// Table is a destination's table.
type Table struct {
	Name string
	// Suffix is what follows the main table's name in Name, such as "_line".
	Suffix  string
	Columns []Column
	// Key names the columns that identify a row: those of a merge, or else the
	// source's primary key. The engine sees that a merge's key is never NULL.
	Key []string
	// Partial marks Columns as a choice, so that a merge leaves the others alone.
	// Otherwise they are absent from the input, and become NULL.
	Partial bool
	// Afresh marks an existing table that a load has to create again, as it does a
	// file that it replaces. It is described with no Columns.
	Afresh bool
	// Children are the tables whose ParentRowID holds this table's RowID, each with
	// its Name and its own Children only. A merge replaces a row's descendants in them.
	Children []Table
	// Untouched marks one of Children that the job leaves out, whose rows a merge keeps.
	Untouched bool
}

// The columns that link a child table to its parent.
const (
	RowID       = "row_id"
	ParentRowID = "parent_row_id"
	RowPosition = "row_position"
)

// Column is a table's column. Its values fit Type and the dialect's Limits.
type Column struct {
	Name string
	Type Type
	// NotNull marks a column that refuses NULL. Default marks one that the
	// destination fills in when a load does not name it.
	NotNull, Default bool
	// Fixed marks a text or binary column that cannot be lengthened.
	Fixed bool
	// Key is the column's key in flex JSON.
	Key string
	// Comment is one printable line on the column, for DDL.
	Comment string
	// Path is where in the input the values come from, for a database that keeps
	// comments on columns.
	Path string
	// Profile is set for a new table's columns, if Limits.Profiles asks for it and the input
	// has been read.
	Profile Profile
}

// Profile is what the input has shown of a column's values.
type Profile struct {
	// Values counts all but NULLs.
	Values int64
	// Distinct is about how many of them differ, among the first few thousand.
	Distinct int
	// Sample is the start of one of them.
	Sample string
}

// Dialect is what a kind of destination can hold, and how it says so.
type Dialect interface {
	Limits() Limits
	// Store returns the type of a new column for values of type t: t's own kind
	// where that keeps every value, else a wider kind, else text. If nothing is
	// large enough, it returns the largest, and values past that are rejects.
	Store(t Type) Type
	// DDL returns a change's statements, with no final semicolons.
	DDL(Change) []string
}

// Qualifier is a Dialect whose tables' names may start with that of a schema.
type Qualifier interface {
	Dialect
	// Split parts a table's name from its schema's, which is empty if there is none.
	Split(name string) (schema, table string)
	// Join is the reverse.
	Join(schema, table string) string
}

// Limits are a dialect's traits.
type Limits struct {
	// NameBytes and Columns bound a name and a table; zero sets no bound.
	NameBytes, Columns int
	// RowBytes, if set, bounds the sum of a table's columns' lengths.
	RowBytes int
	// LowerCase has new names made lower case.
	LowerCase bool
	// Reserved has the names, in lower case, that no column may be given even in quotes.
	Reserved []string

	// These name the values that a column cannot hold although its type says so.
	NoNUL         bool // a zero byte in text
	NoMinInt      bool // -2^63
	NoOddDecimals bool // NaN and the infinities, as decimals
	NoOddFloats   bool // the same, as floats
	NoOddDates    bool // infinite dates, and years outside 1 to 9999

	// Alters marks a destination that can make every part of a Change. Any other
	// is asked only to create tables, and to add and lengthen columns.
	Alters bool
	// DDLCommits marks a destination where Apply's changes stay if the load then fails.
	DDLCommits bool
	// CommitEvery, if set, is how long a job that keeps running gathers rows by default,
	// for a destination where each commit is costly.
	CommitEvery time.Duration
	// Profiles marks a destination that lays a new table out by its columns' Profiles.
	Profiles bool

	// Streaming marks a destination that writes rows as they come, with no
	// table to size first. Where the columns are known, the job is one pass. If
	// such a Load describes a table, its columns are the job's and its types
	// count as declared.
	Streaming bool
	// Schemaless marks a destination that takes new columns at any row. Values
	// reach it as text, in one pass, and Table.Columns is empty.
	Schemaless bool
	// Sparse marks a destination whose tables declare their key at most, and whose
	// rows may have any other column. Such a column is not new to a table.
	Sparse bool
}
