// Package sqldialect says what Vertica, PostgreSQL and SQLite can hold, and
// spells their SQL. It needs no driver.
package sqldialect

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rowchute/rowchute/udx"
)

// Dialect is the udx.Dialect of one database.
type Dialect struct {
	// Name is the database's, as its maker writes it.
	Name string

	limits   udx.Limits
	store    func(udx.Type) udx.Type
	typeName func(udx.Type) string
	// schemas marks a database where a dot follows a schema's name, and escapes
	// one where a setting decides what a backslash in a plain literal means.
	schemas, escapes bool
	// create spells CREATE TABLE.
	create func(*Dialect, udx.Table) string
}

// Limits implements udx.Dialect.
func (d *Dialect) Limits() udx.Limits { return d.limits }

// Store implements udx.Dialect.
func (d *Dialect) Store(t udx.Type) udx.Type { return d.store(t) }

// createDDL spells a new table, and all that comes with one.
func (d *Dialect) createDDL(t udx.Table) []string {
	return []string{d.create(d, t)}
}

// addDDL spells a new column of an existing table, and all that comes with one.
// The old rows will hold NULL, so the column cannot refuse it.
func (d *Dialect) addDDL(table string, c udx.Column) []string {
	add := fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", d.QuoteTable(table), Quote(c.Name), d.typeName(c.Type))
	return []string{add}
}

// createTable spells a table's columns and primary key, with keyOptions after the key.
func (d *Dialect) createTable(t udx.Table, keyOptions string) string {
	var sql strings.Builder
	fmt.Fprintf(&sql, "CREATE TABLE %s (\n", d.QuoteTable(t.Name))
	lines, width := make([]string, len(t.Columns)), 0
	for i, c := range t.Columns {
		lines[i] = Quote(c.Name) + " " + d.typeName(c.Type)
		if c.NotNull || slices.Contains(t.Key, c.Name) {
			lines[i] += " NOT NULL"
		}
		if i < len(lines)-1 || len(t.Key) > 0 {
			lines[i] += ","
		}
		width = max(width, len([]rune(lines[i])))
	}
	for i, c := range t.Columns {
		if c.Comment != "" {
			lines[i] = fmt.Sprintf("%-*s -- %s", width, lines[i], strings.Map(printable, c.Comment))
		}
		fmt.Fprintf(&sql, "  %s\n", lines[i])
	}
	if len(t.Key) > 0 {
		fmt.Fprintf(&sql, "  PRIMARY KEY (%s)%s\n", QuoteAll(t.Key), keyOptions)
	}
	return sql.String() + ")"
}

func plainCreate(d *Dialect, t udx.Table) string { return d.createTable(t, "") }

// printable keeps a sample value from ending its comment.
func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return ' '
}

// HasSchemas reports whether the database keeps its tables in schemas.
func (d *Dialect) HasSchemas() bool { return d.schemas }

// Split parts a table's name from its schema's, which is empty if there is none.
func (d *Dialect) Split(name string) (schema, table string) {
	if schema, table, ok := strings.Cut(name, "."); ok && d.schemas && schema != "" && table != "" {
		return schema, table
	}
	return "", name
}

// QuoteTable quotes a table's name, which may start with a schema and a dot.
func (d *Dialect) QuoteTable(name string) string {
	if schema, table := d.Split(name); schema != "" {
		return Quote(schema) + "." + Quote(table)
	}
	return Quote(name)
}

// Literal spells text as a string constant.
func (d *Dialect) Literal(text string) string {
	literal := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if d.escapes && strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(literal, `\`, `\\`)
	}
	return literal
}

// Quote spells an identifier, the same way in all three databases.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteAll spells a list of identifiers.
func QuoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// Names returns the names of columns.
func Names(columns []udx.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// microseconds is how many digits of a second Vertica and PostgreSQL keep.
const microseconds = 6
