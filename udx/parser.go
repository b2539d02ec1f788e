package udx

import (
	"context"
	"io"
)

// Input is an open stream of bytes. It ends in io.EOF only if it is whole.
type Input struct {
	// Name is the stream's name for messages, such as a file's path.
	Name string
	// Message tells a parser that the stream is one of a queue's messages. Each
	// must parse the same way whatever batch it is in, so nothing may be guessed.
	Message bool
	io.Reader
}

// Filter turns a stream into other streams.
type Filter interface {
	Plugin
	// Apply calls next with each stream that in holds, one at a time: one for a
	// compressed file, many for an archive. It returns the first error.
	Apply(ctx context.Context, in Input, next func(Input) error) error
}

// Parser turns streams into batches.
type Parser interface {
	Plugin
	// Open checks the settings and starts a job whose batches go to out.
	Open(out Sink) (Parsing, error)
}

// Parsing is a parser at work on one job. Its methods are called one at a time,
// and leave no goroutine behind.
type Parsing interface {
	// Parse reads one stream, whose rows do not depend on how it is cut into
	// reads. A record that is bad in itself goes to Sink.Reject. An error means
	// that the rest of the stream cannot be trusted; a *DataError blames the
	// input, and the job may go on to another stream.
	Parse(ctx context.Context, in Input) error
}

// Surveyor is a Parsing that has to see the input before it can parse it.
type Surveyor interface {
	Parsing
	// Surveying reports whether it wants to see more.
	Surveying() bool
	// Survey reads as much of a stream as it needs. It is given the job's
	// streams in order while Surveying is true; then Parse is given them all.
	Survey(ctx context.Context, in Input) error
}

// Finisher is a Parsing with something to say about the input as a whole, such
// as that none of it matched.
type Finisher interface {
	Parsing
	// Finish is called after the job's last stream.
	Finish() error
}

// Sink takes records. Its methods are safe for concurrent use, and rows keep
// the order of the calls to Write.
type Sink interface {
	// Declare returns a field's ID, which is the same each time that the field
	// is declared. Columns take the order of their first declarations.
	Declare(Field) (FieldID, error)
	// Write takes over the batch, whether it fails or not.
	Write(*Batch) error
	// Reject sets a bad record aside, or returns the error that ends the job.
	Reject(*DataError) error
	// Count adds to a figure in the summary, such as "lines with no message".
	Count(what string, n int64)
	// Note puts a finding in the summary, such as the record that was guessed.
	Note(what, value string)
}
