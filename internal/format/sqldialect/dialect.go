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
	// namespaces marks one where a schema's name may itself follow a name and a dot.
	namespaces bool
	// comments marks a database that keeps comments on columns.
	comments bool
	// indexLink, if set, spells the index on a child table's link to its parent.
	indexLink func(d *Dialect, table string) string
	// indexesLater is set if DDL leaves that index out.
	indexesLater bool
	// design is the user's, for a database that spreads tables over nodes.
	design Design
	// create spells CREATE TABLE.
	create func(*Dialect, udx.Table) string
}

var _ udx.Qualifier = (*Dialect)(nil)

// Limits implements udx.Dialect.
func (d *Dialect) Limits() udx.Limits { return d.limits }

// Store implements udx.Dialect.
func (d *Dialect) Store(t udx.Type) udx.Type { return d.store(t) }

// createDDL spells a new table, and all that comes with one.
func (d *Dialect) createDDL(t udx.Table) []string {
	statements := []string{d.create(d, t)}
	for _, c := range t.Columns {
		statements = append(statements, d.commentDDL(t.Name, c)...)
	}
	if index := d.LinkIndex(t); index != "" && !d.indexesLater {
		statements = append(statements, index)
	}
	return statements
}

// commentDDL has the database remember where a new column's values come from, if it can.
func (d *Dialect) commentDDL(table string, c udx.Column) []string {
	if !d.comments || c.Path == "" {
		return nil
	}
	path := d.Literal(strings.Map(printable, c.Path))
	return []string{fmt.Sprintf("COMMENT ON COLUMN %s.%s IS %s", d.QuoteTable(table), Quote(c.Name), path)}
}

// LinkIndex spells the index on a new child table's link to its parent. It is empty for
// any other table, and where the database has no indexes.
func (d *Dialect) LinkIndex(t udx.Table) string {
	id := d.store(udx.Type{Kind: udx.UUID}).Kind
	isLink := func(c udx.Column) bool { return c.Name == udx.ParentRowID && d.store(c.Type).Kind == id }
	if d.indexLink == nil || !slices.ContainsFunc(t.Columns, isLink) {
		return ""
	}
	return d.indexLink(d, t.Name)
}

// IndexingLater returns the dialect for a load that runs LinkIndex itself, after the first rows.
func (d *Dialect) IndexingLater() *Dialect {
	later := *d
	later.indexesLater = true
	return &later
}

// addDDL spells a new column of an existing table, and all that comes with one.
// The old rows will hold NULL, so the column cannot refuse it.
func (d *Dialect) addDDL(table string, c udx.Column) []string {
	add := fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", d.QuoteTable(table), Quote(c.Name), d.typeName(c.Type))
	return append([]string{add}, d.commentDDL(table, c)...)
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
//
// With namespaces, a.b.c is the table c in the schema a.b, and a."b.c" the table b.c in the
// schema a. An ending may follow the quotes, as in a child table's name.
func (d *Dialect) Split(name string) (schema, table string) {
	schema, table, _ = strings.Cut(name, ".")
	if !d.schemas || schema == "" || table == "" {
		return "", name
	}
	if !d.namespaces {
		return schema, table
	}
	if inner, rest, _ := strings.Cut(table, "."); inner != "" && inner[0] != '"' && rest != "" {
		schema, table = schema+"."+inner, rest
	}
	if end := strings.LastIndex(table, `"`); table[0] == '"' && strings.Contains(table[:end], ".") {
		table = table[1:end] + table[end+1:]
	}
	return schema, table
}

// Join is the reverse of Split.
func (d *Dialect) Join(schema, table string) string {
	switch {
	case schema == "":
		return table
	case d.namespaces && strings.Contains(table, "."):
		return schema + `."` + table + `"`
	}
	return schema + "." + table
}

// QuoteTable quotes a table's name, which may start with a schema and a dot.
func (d *Dialect) QuoteTable(name string) string {
	schema, table := d.Split(name)
	if schema == "" {
		return Quote(table)
	}
	return d.QuoteSchema(schema) + "." + Quote(table)
}

// QuoteSchema quotes a schema's name, which may start with a namespace and a dot.
func (d *Dialect) QuoteSchema(name string) string {
	if namespace, schema, nested := strings.Cut(name, "."); nested && d.namespaces {
		return Quote(namespace) + "." + Quote(schema)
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
