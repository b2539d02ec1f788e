// Package flatten turns records, whose fields nest and repeat, into flat rows. It
// is the one place that knows what becomes of a repeat: a joined list, a JSON
// array, or the rows of a child table.
package flatten

import (
	"fmt"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Flattener is one goroutine's means to flatten batches.
type Flattener interface {
	// Flatten rewrites the batch's rows, and returns the table of each. The
	// result lasts until the next call.
	Flatten(b *udx.Batch) ([]Table, error)
}

// Table is a flat row's table. A child table is known by its list's field, and
// a record's table by any top-level field of its part, or zero if it has none.
type Table struct {
	Field udx.FieldID
	Child bool
}

// Route gives the ID that a column's cells get, or zero to drop them. Each
// flattener calls it for the columns in the order of their first values.
type Route func(column udx.FieldID) udx.FieldID

const (
	// maxFlatBytes bounds a flattened batch, whose offsets have 32 bits.
	maxFlatBytes = 4 * udx.MaxRecordBytes
	// maxPadding bounds a batch's empty slots, which grow as entries times columns.
	maxPadding = 64 << 20
)

// TooLargeError reports a record whose lists pass either bound.
type TooLargeError struct{ Row udx.Row }

func (*TooLargeError) Error() string {
	return fmt.Sprintf(
		"as columns, the record's lists take over %d MiB, or over %d MiB in empty slots",
		maxFlatBytes>>20,
		maxPadding>>20,
	)
}

func partOf(record []udx.Cell) Table {
	if len(record) == 0 {
		return Table{}
	}
	return Table{Field: record[0].Field}
}

// Lists says which fields are lists, by ID.
type Lists []bool

// Above returns the nearest list that holds a field, or zero.
func (l Lists) Above(fields []schema.Field, id udx.FieldID) udx.FieldID {
	for id = fields[id].Parent; id != 0 && !l[id]; {
		id = fields[id].Parent
	}
	return id
}

// Nearest is the field itself if it is a list, or else the list Above it.
func (l Lists) Nearest(fields []schema.Field, id udx.FieldID) udx.FieldID {
	if l[id] {
		return id
	}
	return l.Above(fields, id)
}
