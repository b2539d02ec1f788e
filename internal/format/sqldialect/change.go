package sqldialect

import (
	"fmt"

	"github.com/rowchute/rowchute/udx"
)

// DDL implements udx.Dialect.
func (d *Dialect) DDL(c udx.Change) []string {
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
