package sqldialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// DDL implements udx.Dialect. Where the database cannot alter a column, the real
// statements depend on all that the table has, so DDL gives their effect and says so.
func (d *Dialect) DDL(c udx.Change) []string {
	statements := d.Extend(c)
	if c.NumberRows {
		statements = append(statements, d.NumberRows(c.Table.Name))
	}
	statements = append(statements, d.Alter(Alteration{Table: c.Table.Name, Nullable: c.Nullable, Retype: c.Retype})...)
	if c.Move != nil {
		statements = append(statements, d.Move(c.Table.Name, *c.Move))
		statements = append(statements, d.Alter(Vacate(*c.Move))...)
	}
	return statements
}

// Extend spells the parts of a change that leave all stored values as they are:
// a new table, new columns and longer ones.
func (d *Dialect) Extend(c udx.Change) []string {
	if c.Create {
		return d.createDDL(c.Table)
	}
	var statements []string
	for _, column := range c.Add {
		statements = append(statements, d.addDDL(c.Table.Name, column)...)
	}
	for _, column := range c.Lengthen {
		statements = append(statements, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s",
			d.QuoteTable(c.Table.Name), Quote(column.Name), d.typeName(column.Type)))
	}
	return statements
}

// TypeName spells a type.
func (d *Dialect) TypeName(t udx.Type) string { return d.typeName(t) }

// NumberRows spells the statement that gives a RowID to each row that has none.
func (d *Dialect) NumberRows(table string) string {
	return fmt.Sprintf("UPDATE %s SET %s = %s WHERE %[2]s IS NULL",
		d.QuoteTable(table), Quote(udx.RowID), d.expressions().earlyRowID())
}

// Alteration is what happens to the columns that a table already has.
type Alteration struct {
	Table          string
	Nullable, Drop []string
	Retype         []udx.Retyping
}

// Vacate returns what a move does to the parent table.
func Vacate(m udx.Move) Alteration {
	a := Alteration{Table: m.From}
	for _, c := range m.Columns {
		a.Drop = append(a.Drop, c.From.Name)
	}
	return a
}

// Empty reports whether nothing happens.
func (a Alteration) Empty() bool { return len(a.Nullable)+len(a.Drop)+len(a.Retype) == 0 }

// Retyping returns the last change of a column's type, or nil.
func (a Alteration) Retyping(column string) *udx.Retyping {
	for i, r := range slices.Backward(a.Retype) {
		if r.Column.Name == column {
			return &a.Retype[i]
		}
	}
	return nil
}

// converted spells a column's value after each change of its type in turn.
func (d *Dialect) converted(value, column string, a Alteration) string {
	plain := value
	for _, r := range a.Retype {
		if r.Column.Name != column {
			continue
		}
		if value != plain {
			value = "(" + value + ")"
		}
		value = d.Convert(value, r)
	}
	return value
}

// Alter spells an alteration. All its values change in one statement, since each
// statement may rewrite the table.
func (d *Dialect) Alter(a Alteration) (statements []string) {
	alter := "ALTER TABLE " + d.QuoteTable(a.Table) + " "
	for _, name := range a.Nullable {
		statements = append(statements, alter+"ALTER COLUMN "+Quote(name)+" DROP NOT NULL")
	}
	var comments string
	var clauses []string
	for i, r := range a.Retype {
		if r.Cause != "" {
			comments += "-- " + strings.Map(printable, r.Column.Name+": "+r.Cause) + "\n"
		}
		if name := Quote(r.Column.Name); a.Retyping(r.Column.Name) == &a.Retype[i] {
			clauses = append(clauses, fmt.Sprintf("ALTER COLUMN %s SET DATA TYPE %s USING %s",
				name, d.typeName(r.Column.Type), d.converted(name, r.Column.Name, a)))
		}
	}
	for _, name := range a.Drop {
		clauses = append(clauses, "DROP COLUMN "+Quote(name))
	}
	if len(clauses) > 0 {
		statements = append(statements, alter+strings.Join(clauses, ",\n  "))
	}
	if d.expressions().copiesTable(a) {
		comments += "-- In " + d.Name + " the table is replaced by a copy, to this effect:\n"
	}
	if len(statements) > 0 {
		statements[0] = comments + statements[0]
	}
	return statements
}

// Move spells the statement that copies a move's values into the child table.
func (d *Dialect) Move(child string, m udx.Move) string {
	columns, query := d.MovedRows(d.QuoteTable(m.From), m)
	return fmt.Sprintf("INSERT INTO %s (%s) %s", d.QuoteTable(child), QuoteAll(columns), query)
}

// MovedRows spells the query for the rows that a move gives the child table, and
// names its columns. Parent is SQL: a table, or a query in brackets.
func (d *Dialect) MovedRows(parent string, m udx.Move) (columns []string, query string) {
	id := "t." + Quote(udx.RowID)
	columns = []string{udx.RowID, udx.ParentRowID, udx.RowPosition}
	values := []string{id, id, "1"}
	var present []string
	for _, c := range m.Columns {
		old := "t." + Quote(c.From.Name)
		columns = append(columns, c.To.Name)
		values = append(values, d.Convert(old, udx.Retyping{Column: c.To, From: c.From.Type, Unused: c.Unused}))
		present = append(present, old+" IS NOT NULL")
	}
	from := parent + " AS t"
	for i, inner := range m.Inner {
		// It is a join because Vertica restricts subqueries inside an OR.
		link := fmt.Sprintf("inner_%d.%s", i+1, Quote(udx.ParentRowID))
		from += fmt.Sprintf(" LEFT JOIN (SELECT DISTINCT %s FROM %s) AS inner_%d ON %s = %s",
			Quote(udx.ParentRowID), d.QuoteTable(inner), i+1, link, id)
		present = append(present, link+" IS NOT NULL")
	}
	if len(present) == 0 {
		present = []string{"FALSE"}
	}
	return columns, Select(columns, values, from) + " WHERE " + strings.Join(present, " OR ")
}

// Select spells a query that gives each value the name of its column.
func Select(columns, values []string, from string) string {
	named := make([]string, len(columns))
	for i, column := range columns {
		named[i] = values[i] + " AS " + Quote(column)
	}
	return "SELECT " + strings.Join(named, ", ") + " FROM " + from
}

// Converted spells the values of columns once an alteration has retyped them, for
// a query that calls their table t.
func (d *Dialect) Converted(columns []string, a Alteration) []string {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = d.converted("t."+Quote(column), column, a)
	}
	return values
}
