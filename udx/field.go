package udx

// FieldID names a declared field. IDs start at 1.
type FieldID uint16

// MaxFields is the most fields that one job can declare.
const MaxFields = 30000

// Field is one place in the input's records: an XML element or attribute, a FIX
// tag or group entry, a JSON member, a result column. Fields form a tree, and
// Part, Parent and Path together are a field's identity.
//
// A field of Unknown type becomes a column once a cell gives it a value. Every
// field in a feed's Description becomes one.
type Field struct {
	// Part sends the record to a table of its own, named after the main table
	// and the part: a FIX message type, or one of many copied tables. All the
	// fields of one record have the same part.
	Part string
	// Parent is the field whose occurrences hold this one; zero is the record.
	Parent FieldID
	// Path says where values come from, as the user would: "price/@currency",
	// "tag 44". It is the same on every run, and fields with equal paths share
	// a column.
	Path string
	// Separator follows Path in the paths of the fields inside this one; the default is ".".
	Separator string
	// Name is the column's name. The engine turns its punctuation into "_" and
	// settles clashes and lengths.
	Name string
	// Key is the field's key in flex JSON, if that is not its column's name.
	Key string
	// Group names the child table that the field gets if it repeats; the
	// default is Name.
	Group string
	// Short and ShortGroup stand in for Name and Group under --names short, if they
	// differ. The engine drops the name of a child table's list from their start.
	Short, ShortGroup string
	// Repeats marks a list, even where it has one entry. Any field that occurs
	// twice in one parent is a list too.
	Repeats bool
	// Hollow promises that the field only holds others, and never has a value.
	Hollow bool
	// Always makes the field a column even if it gets no value, as a name in a
	// header is. It must be declared in input order, outside any Write.
	Always bool
	// Literal promises that each value that is not flagged Quoted is a JSON number
	// or boolean, which it then stays inside a JSON array.
	Literal bool
	// Locale says how far the field's numbers may be written by a country's custom.
	Locale Locale
	// Aliased marks a field whose Name may differ from input to input, as prefixes
	// do. It keeps the column that an earlier load gave its Path.
	Aliased bool
	// Record names the kind of record that Path starts from, if an input has several.
	// Surroundings says where in a document it lay. The table remembers both, in the
	// parser's own spelling, for the Layout of later loads.
	Record, Surroundings string
	// AsRecord is the Layout.Record that would make this field the record, if any would.
	// It is set only where Path starts at the root of a document.
	AsRecord string
	// Usual marks the element that is the record by the format's custom, as item is in XML.
	Usual bool
	// Incidental marks a value that says nothing of the data, such as xsi:schemaLocation.
	Incidental bool
	// Guessed marks a field of a record that the parser chose by itself. It is
	// never added to an existing table, and fills no column of another Record.
	Guessed bool

	// Type, if known, promises that each value is spelled as its Kind says and
	// lies within its bounds, unless Read is set.
	Type Type
	// Declared makes Type and Read count as if the user had given them by --type: a
	// value that does not fit is a bad record, and the column's type never changes.
	Declared bool
	// ZoneOptional marks a Declared TimeTZ or TimestampTZ whose values may instead all
	// lack a zone. The first ones decide which of the two the column is for.
	ZoneOptional bool
	// Read makes Type.Kind an expectation and not a promise: values arrive as
	// written, and Read respells them. If one cannot be read, a new column is text.
	Read Reader
	// NotNull and Primary carry a source table's constraints. Primary is the
	// field's place in the primary key, from 1.
	NotNull bool
	Primary int
}

// Locale is what a format tells about the spelling of its numbers.
type Locale uint8

// The locales.
const (
	// NoLocale is for formats in which 1,5 is never a number.
	NoLocale Locale = iota
	// AnyLocale is for what a spreadsheet may have saved. The decimal mark is a point
	// unless the values show otherwise.
	AnyLocale
	// CommaLocale is AnyLocale with a sign of decimal commas, such as semicolons between
	// the fields. Only the values can show that the mark is a point.
	CommaLocale
)

// Reader appends value to dst in its Kind's spelling, or reports that it is no
// such value. It is called from many goroutines.
type Reader func(dst, value []byte) ([]byte, bool)
