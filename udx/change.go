package udx

// Change is the DDL that one table needs. A load's changes come parents first, and
// the parts of each take effect in the order of the fields below.
type Change struct {
	// Table has the columns of a new table, or only the name of an existing one.
	Table  Table
	Create bool
	// Add and Lengthen hold columns of an existing table, with their new types.
	Add, Lengthen []Column
	// NumberRows gives each row that has no RowID a new one, which sorts before
	// those of later loads. It comes with a table's first child.
	NumberRows bool
	// Nullable names columns that must stop refusing NULL.
	Nullable []string
	// Retype holds columns whose values have to be converted. A column that is
	// named twice goes through both changes in turn.
	Retype []Retyping
	// Move, if set, fills this child table with values that its parent has held.
	Move *Move
}

// Retyping gives a column another type, and keeps what its values mean. A date
// becomes its midnight. A value that becomes text gets its Kind's spelling, with
// no zeros at the end of a fraction, and in UTC if it has a zone; Binary becomes
// base64. The destination makes a text column longer if those spellings need it.
type Retyping struct {
	// Column has the column's name and its new type.
	Column Column
	// From is the type that the column has now.
	From Type
	// Unused promises that the column has held only NULLs and empty strings, so
	// that it can take any type. Empty strings become NULL.
	Unused bool
	// Wrap, if set, turns the values into JSON arrays.
	Wrap *Wrapping
	// Cause names the value that needs the change, and where it is in the input.
	Cause string
}

// Wrapping gives a column one more level of JSON array, of one entry. NULL stays NULL.
type Wrapping struct {
	// Levels is how many levels of arrays the values have now; zero for single values.
	Levels int
	// Depth is how many of those lie outside the new level. With Levels 1, [1,2]
	// becomes [[1,2]] at Depth 0, and [[1],[2]] at Depth 1. Add is how many levels
	// come in at that place, and is at least 1. An entry there that is null becomes
	// [], and one with only empty arrays in it stays as it is.
	Depth, Add int
	// Bare leaves a single number or boolean unquoted. Otherwise it becomes a string.
	Bare bool
}

// Move takes the earlier values of a field that has begun to repeat from a parent
// table into a child table. Each parent row that has any of them gets one child row,
// at RowPosition 1, and the old columns are then dropped.
//
// That child row has its parent's RowID as its own. So the tables of lists inside
// the field, whose parent changes, need no change themselves.
type Move struct {
	// From is the parent table, which has its RowID by now. If lists inside one
	// another begin to repeat on the same day, the values move down a step at a
	// time: the table between has their columns until the next change drops them.
	From string
	// Columns are the columns that move. To's type holds every value of From's, as
	// in a Retyping.
	Columns []MovedColumn
	// Inner names the child tables of lists inside the field. A parent row that has
	// rows in one gets a child row too, even if its moved columns are all NULL.
	Inner []string
}

// MovedColumn is a column of a parent table, and the child's column that takes its values.
type MovedColumn struct {
	From, To Column
	// Unused is as in Retyping.
	Unused bool
}
