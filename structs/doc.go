// Package structs maps Go values to rows and back.
//
// A [Schema] comes from a struct's fields, with [Of], or is declared column by
// column, with [Declare]. It makes a slice or an iterator a source for any
// destination, and it is what the typed ORC writer and the typed tables take.
// Types are inspected once, when the schema is made; only Go maps are walked by
// reflection after that. A schema is safe for concurrent use.
//
// # Tags
//
// A tag is a column's name, which defaults to the field's, and then options:
//
//	ID     int64     `rowchute:"id,key"`
//	Name   string    `rowchute:",length=50"`
//	Salary Decimal   `rowchute:"salary,precision=10,scale=2"`
//	Hired  time.Time `rowchute:"hired,date"`
//	Cache  []byte    `rowchute:"-"`
//
// The options are:
//
//	key           part of the primary key, in the order of the columns
//	length=N      at most N characters of text, or N bytes of binary
//	decimal       a string, a float or an encoding.TextMarshaler is a decimal
//	precision=N   a decimal of N digits; the default is 38
//	scale=N       digits after a decimal's point (10) or of a time's second (9)
//	date          a time.Time is the day that its own clock shows
//	timestamp     a time.Time is what its own clock shows, with no zone
//	number        an enum is its number, and not its name
//	convert=NAME  the converter of that name comes first
//
// On a slice, a map or a pointer they apply to the elements. Other options are
// kept in [Column.Options] for the packages that know them.
//
// # Types
//
//	bool, floats, integers        the same, of the same width; uint64 is decimal(20,0)
//	string, []byte, [N]byte       text, binary
//	Decimal, big.Rat, big.Int     decimal
//	time.Time, time.Duration      timestamp with zone, nanoseconds
//	encoding.TextMarshaler        text
//	integer with a String method  text: an enum by its name (see Enum)
//	slice, array, map, struct     list, list, map, struct
//	pointer, sql.Null and kin     the element, or NULL
//
// The fields of an embedded struct count as the outer struct's own. A nil slice
// or map is NULL. Any other type needs a [Converter].
//
// Nothing is rounded or cut: a value that does not fit its column is an error.
// Where a destination keeps only microseconds and a time has more, its last
// three digits go to a column NAME_nanos.
package structs
