// Package dbms is what the SQL source needs of a database, and the parts that
// its dialects share. Each package beside it describes one database.
package dbms

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rowchute/rowchute/udx"
)

// Dialect is one kind of database.
type Dialect struct {
	// Prepare takes the properties that it knows from a location, and fills in
	// the location's defaults. It does not connect.
	Prepare func(*Location) (Connector, error)

	// Quote spells a name, and Text a string.
	Quote, Text func(string) string
	// Moment spells a date, a time or a timestamp. A zoned one is given in UTC,
	// without its zone.
	Moment func(kind udx.Kind, text string) string
	// KeepOrder, if set, rewrites a query so that it stays sorted as a subquery.
	KeepOrder func(query string) string
	// Limit cuts a SELECT statement to n rows.
	Limit func(statement string, n int64) string
	// Bucket returns an expression that spreads a column's values over the numbers
	// from 0 to n-1, in the same way in every session.
	Bucket func(column string, kind udx.Kind, n int) string

	// Tables returns a query for the tables of a schema, whatever its case, or
	// for those that need none. Its columns are the schema, the name, and a mark
	// that is Ordinary, by default 1, for a table that a pattern may match.
	Tables   func(schema string) string
	Ordinary string
	// Constraints, if set, returns a query for a table's columns: the name, 1 if
	// it is NOT NULL, its place in the primary key, and a length for Refine. Each
	// column that it lists is read, even if SELECT * leaves it out.
	Constraints func(schema, table string) string
	// Refine, if set, has the last word on a table's column.
	Refine func(c *Column, length int)

	// ValidText says that the server checks its text to be UTF-8.
	ValidText bool
	// Like says that LIKE is exact on a column's Bytewise form.
	Like bool
	// FussySubqueries says that a subquery with ORDER BY or WITH may be refused, or slow.
	FussySubqueries bool
	// Serial says that nothing is gained by reading on several connections.
	Serial bool
}

// Connector opens a connection that only reads, from one snapshot if it can.
type Connector func(context.Context) (Conn, error)

// Querier runs queries.
type Querier interface {
	// Query calls fn with each row, whose values last until fn returns; NULL is
	// nil. Without columns, values are text. After an error, it serves no more.
	Query(ctx context.Context, query string, columns []Column, fn func(row [][]byte) error) error
}

// Conn is a connection. It serves one call at a time.
type Conn interface {
	Querier
	// Describe returns a query's columns, and refuses any other statement.
	Describe(ctx context.Context, query string) ([]Column, error)
	Close() error
}

// ErrStale is wrapped by a Conn whose snapshot cannot see a table's rows. A new
// connection's may.
var ErrStale = errors.New("its rows were replaced after the snapshot was taken, and would look absent; run the load again")

// Sharer is a Conn whose snapshot other connections can share.
type Sharer interface {
	Conn
	Share(ctx context.Context) (Connector, error)
}

// Column is a result's column, and the way to read it exactly.
type Column struct {
	udx.Field
	// Select, if set, returns the expression to read in place of the column.
	Select func(column string) string
	// Spell, if set, turns what Conn.Query gives into the spelling of the
	// column's kind. A value that it refuses is a reject, and Fix says what to do.
	Spell udx.Reader
	Fix   string
	// Packed asks for the values in the server's binary form.
	Packed bool
	// Unreadable, if set, names a type that cannot be read exactly.
	Unreadable string

	// Ordered says that the server compares the column with a number or a Moment
	// just as its values, once read, would compare. Rounded limits that to whole
	// seconds.
	Ordered, Rounded bool
	// Earliest, if set, is the type's first real value. What is no real date, such
	// as 0000-00-00, sorts before it.
	Earliest *time.Time
	// Opaque says that even IS NULL may mean something else, as it does for a row.
	Opaque bool
	// Bytewise, if set, returns an expression that compares as the text's UTF-8
	// bytes do. Seekable says that the column's own equality, which can use an
	// index, holds whenever that one does.
	Bytewise func(column string) string
	Seekable bool
}

// Typed returns a column that needs no respelling.
func Typed(t udx.Type) Column { return Column{Field: udx.Field{Type: t}} }

// Of returns a column of a kind with no bounds.
func Of(kind udx.Kind) Column { return Typed(udx.Type{Kind: kind}) }

// Sorted returns a column that is Ordered.
func Sorted(t udx.Type, spell udx.Reader) Column {
	return Column{Field: udx.Field{Type: t}, Spell: spell, Ordered: true}
}

// Integer returns an integer column.
func Integer(bits int) Column { return Sorted(udx.Type{Kind: udx.Integer, Bits: bits}, nil) }

// Float returns a floating-point column.
func Float(bits int) Column { return Sorted(udx.Type{Kind: udx.Float, Bits: bits}, nil) }

// Decimal returns a column of NUMERIC(precision, scale), whose scale may be
// negative or more than its precision.
func Decimal(precision, scale int) Column {
	return Sorted(udx.Type{Kind: udx.Decimal, Precision: max(precision-min(scale, 0), scale), Scale: max(scale, 0)}, nil)
}

// AnyDecimal returns a column of decimals with no bounds.
func AnyDecimal() Column { return Sorted(udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}, nil) }

// Expected returns a column of a date or time type that can also hold other
// values, such as 24:00:00. If it does, a new table gets a text column.
func Expected(t udx.Type) Column {
	return Column{Field: udx.Field{Type: t, Read: CheckMoment(t.Kind)}}
}

// Around returns a function that puts an expression between two texts.
func Around(before, after string) func(string) string {
	return func(expression string) string { return before + expression + after }
}

// Enclose puts text between two marks, and doubles the closing one inside it.
func Enclose(opening, text, closing string) string {
	return opening + strings.ReplaceAll(text, closing, closing+closing) + closing
}

// Backquote spells a name for MySQL and Spark.
func Backquote(name string) string { return Enclose("`", name, "`") }

// Text spells a string as standard SQL does.
func Text(text string) string { return Enclose("'", text, "'") }

// Moment spells a moment as PostgreSQL does.
func Moment(kind udx.Kind, text string) string {
	if kind == udx.TimestampTZ {
		text += "+00"
	}
	return strings.ToUpper(kind.String()) + " " + Text(text)
}

// Limit appends a LIMIT clause.
func Limit(statement string, n int64) string { return statement + " LIMIT " + strconv.FormatInt(n, 10) }

// Subquery puts a user's SQL, which may end in a comment, in brackets.
func Subquery(query string) string { return "(" + query + "\n)" }

// CheckWidth fails if a result has other columns than Conn.Query was given.
func CheckWidth(width int, columns []Column) error {
	if columns != nil && len(columns) != width {
		return fmt.Errorf("the result has %d columns, and had %d a moment ago", width, len(columns))
	}
	return nil
}

// Strings runs a query with a small result. NULL is the empty string.
func Strings(ctx context.Context, conn Querier, query string) ([][]string, error) {
	var rows [][]string
	err := conn.Query(ctx, query, nil, func(row [][]byte) error {
		texts := make([]string, len(row))
		for i, v := range row {
			texts[i] = string(v)
		}
		rows = append(rows, texts)
		return nil
	})
	return rows, err
}
