package udx

import (
	"context"
	"io"
	"log/slog"
)

// Source is where data comes from.
type Source interface {
	Plugin
	// Open checks the settings and connects. It moves no data. If ctx has ended it
	// must not connect, and should still report a UsageError: `serve --check` relies on that.
	Open(ctx context.Context, req Request) (Feed, error)
}

// Request is what a job asks of a source.
type Request struct {
	// Columns, if any, are the only ones needed, as SameName compares them. A
	// source may send others, and passes over names that it lacks.
	Columns []string
	// Renamed are those of Columns that the job gives to fields of other names, so
	// a source need not have them. The fields' own names are in Columns too.
	Renamed []string
	// Predicates may be applied, each on its own, by a source that gives them
	// the same meaning.
	Predicates []Predicate
	// Limit, if positive, is the most records needed from each part.
	Limit int64
	// Shard is this reader's share. A source that cannot divide its data gives
	// all of it to the shard whose Index is 0.
	Shard Shard
	// Browse forbids consuming: Committed will not be called.
	Browse bool
	// Mode is how the rows will be loaded.
	Mode Mode
	// Ledger is nil where the destination keeps none.
	Ledger Ledger
	Log    *slog.Logger
}

// Shard is one of Count disjoint shares, numbered from 0. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// Owns reports whether the nth file, partition or segment belongs to the shard.
func (s Shard) Owns(n int) bool { return s.Count <= 1 || n%s.Count == s.Index }

// Predicate compares a column with constants, as SQL does: text is compared byte
// by byte, and NULL matches only "is null".
type Predicate struct {
	Column string
	// Op is =, <>, <, <=, >, >=, in, like, "is null" or "is not null".
	Op string
	// Values are in Kind's spelling.
	Kind   Kind
	Values []string
}

// Feed is an open source. It serves one transaction of the destination.
type Feed interface {
	Describe() Description
	// Read sends the data to out. If the Description has Fields, it is called
	// at most once for each of their parts; otherwise once, with "".
	Read(ctx context.Context, part string, out Output) error
	// Close releases the feed. Whatever was not acknowledged stays at the source.
	Close() error
}

// Acknowledger is a Feed whose source must hear of the commit, such as a queue.
type Acknowledger interface {
	Feed
	// Committed is called once all that Read sent is durable. If it reports
	// more, Read is called again for another transaction.
	Committed(ctx context.Context) (more bool, err error)
}

// Recoverer is an Acknowledger whose transactions do not depend on each other,
// such as one for each file of a drop folder.
type Recoverer interface {
	Acknowledger
	// Failed is called in place of Committed when a transaction fails, unless the
	// job was cancelled. If it returns no error, the job goes on.
	Failed(ctx context.Context, cause error) (more bool, err error)
}

// Description is what a feed knows before it is read.
type Description struct {
	// Name is the default name of the table.
	Name string
	// Bytes and Records are the expected totals, for progress; zero if unknown.
	Bytes, Records int64
	// Fields, if any, are all the fields: flat, typed, and declared for the feed
	// in this order. Such rows can stream to the destination with no inference.
	Fields []Field
}

// Output takes a source's rows or its bytes.
type Output interface {
	Sink
	// Parse runs a stream through the job's filters and parser. It may put the
	// work off until Read returns, unless the stream is Fleeting.
	Parse(ctx context.Context, s Stream) error
}

// Stream is a file, an object or a message.
type Stream struct {
	// Name says where the bytes come from, and holds no secret.
	Name string
	// Open returns the bytes from their start. A read must return once ctx ends.
	Open func(ctx context.Context) (io.ReadCloser, error)
	// Fleeting marks a stream that can be opened only once, and only before
	// Parse returns, such as a pipe.
	Fleeting bool
	// Parser names the stream's parser, if the job has several, where neither its
	// name nor its first bytes would show it.
	Parser string
	// Parsed, if set, is told how many records the stream gave, rejects included.
	// It is called before the commit, but perhaps after Read has returned, and
	// never at the same time as that of another stream. It may change the Ledger.
	Parsed func(records int64)
	// Line is the number of lines that come before the stream in its file.
	Line int64
	// Constants are added to each of the stream's records.
	Constants []Constant

	// Message is set instead of Open for a queue's message, which loads whole
	// or not at all. If any of it cannot be parsed or does not fit, it goes to
	// the rejects table in the same transaction, and the job goes on.
	Message *Message
}

// Message is a stream that is held in memory until the transaction ends.
type Message struct {
	Body []byte
	// Decoded marks a message whose one record is the stream's Constants, so
	// that Body is only kept for the rejects table.
	Decoded bool
	// Otherwise, if set, and the stream's Constants are the message's one record
	// where the job names no parser and none recognises Body.
	Otherwise []Constant
	// Err, if set, sends the message straight to the rejects table.
	Err error
}

// Constant is a value of a flat field that comes from outside the record.
type Constant struct {
	Field Field
	Value []byte
}
