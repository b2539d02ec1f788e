package udx

// DocumentParser is a Parser of a format whose records may lie inside a larger
// document, as in XML and JSON. The engine opens it with OpenDocuments. Open is
// the same with the zero Layout.
type DocumentParser interface {
	Parser
	// Choice says how far the record is settled for a job whose first stream has
	// this name.
	Choice(stream string) RecordChoice
	OpenDocuments(out Sink, layout Layout) (Parsing, error)
}

// RecordChoice is what a parser's settings say about the record.
type RecordChoice uint8

// The choices.
const (
	// AnyRecord leaves the choice to the engine.
	AnyRecord RecordChoice = iota
	// InnerRecord does too, but the settings ask for values from around the record.
	// The parser takes those by itself, and sends nothing of DocumentPart.
	InnerRecord
	// GivenRecord allows no guess.
	GivenRecord
)

// Layout tells a DocumentParser how to divide its documents.
type Layout struct {
	// Record is the Field.Record that the table remembers, or the Field.AsRecord that
	// the engine has guessed. The parser's own setting comes first. With neither, and
	// in a queue's message, the record is the root.
	Record string
	// Surroundings is the Field.Surroundings that the table remembers.
	Surroundings string
	// Survey asks for the root as the record, with nothing from around it, whatever the
	// parser's settings are. The engine guesses the record from such rows.
	Survey bool
	// Guessed is passed on as Field.Guessed.
	Guessed bool
	// Outside asks for what lies outside the records, as fields of DocumentPart with
	// paths from the root. The elements around the records are then sent in pieces. It
	// is honoured only for a Record that is spelled as a Field.AsRecord. Values that are
	// not sent are counted as LeftOutside.
	Outside bool
	// PieceBytes, if positive, is the size past which an element outside the records
	// is sent in pieces. With SplitRecords, so is a record.
	PieceBytes   int
	SplitRecords bool
	// Whole, if set, picks the paths whose element or object is one value, in JSON.
	// It is called from many goroutines.
	Whole func(path string) bool
}

// DocumentPart is the Field.Part of what lies outside the records.
const DocumentPart = "document"

// LeftOutside is the Sink.Count of the values outside the records that are not loaded.
const LeftOutside = "values left outside the records"

// An element that is sent in pieces takes several rows, which these flags on a row's
// first cell tell apart. The rows between Opens and Closes are the element's children,
// one a row, each whole or again in pieces:
//
//	<order id="7">   order (Opens), @id
//	<line n="1"/>    line, line/@n
//	<line n="2"/>    line, line/@n
//	</order>         order (Closes)
const (
	// Opens marks an element that stays open. Its attributes follow in the same row.
	Opens Flags = 1 << (iota + 8)
	// Extends marks more of the open element's own text.
	Extends
	// Closes marks the end of the open element.
	Closes
)

// ListParsing is a Parsing that can tell an empty list of records from an input
// that names no record, such as an API's error reply. Only an empty list may
// empty a table.
type ListParsing interface {
	Parsing
	// EmptyList is called after the job's last stream, if there was no record.
	EmptyList() bool
}
