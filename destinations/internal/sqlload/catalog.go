package sqlload

import (
	"context"
	"maps"
	"slices"
)

// catalog is what a session has learnt of tables, by the names that it asked for.
type catalog map[string]description

type description struct {
	// table is nil if there is none of that name.
	table *Table
	stamp string
}

func (c catalog) names() []string { return slices.Sorted(maps.Keys(c)) }

// known returns a table's last description, if it has been asked for.
func (c catalog) known(name string) (*Table, bool) {
	d, asked := c[name]
	return d.table, asked
}

// describe asks the database, and remembers its answer.
func (c catalog) describe(ctx context.Context, conn Conn, name string) (*Table, error) {
	delete(c, name)
	table, err := conn.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	d := description{table: table}
	if table != nil {
		// Without their stamps, two descriptions of the same columns are equal.
		d.stamp, table.Stamp = table.Stamp, ""
		c[table.Name] = d
	}
	c[name] = d
	return table, nil
}

// forgetChanged forgets the tables that were created, altered, renamed or dropped since
// they were described.
func (c catalog) forgetChanged(ctx context.Context, conn Conn, names []string) error {
	stamps, err := conn.Stamps(ctx, names)
	if err != nil {
		return err
	}
	for i, name := range names {
		if c[name].stamp != stamps[i] {
			delete(c, name)
		}
	}
	return nil
}
