// Package intake is the udx.Output of a job. It runs streams through filters and
// parsers, numbers the records, and hands them on in batches of a good size.
package intake

import (
	"bufio"
	"context"
	"errors"
	"maps"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/engine/document"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Intake takes in the records of one transaction.
type Intake struct {
	Schema  *schema.Schema
	Filters []udx.Filter
	Parsers []udx.Parser
	// Limit, if positive, is the most records that one Read takes.
	Limit int64
	// Documents says how XML and JSON documents are divided into records.
	Documents document.Options
	// OnReject takes a bad record, and OnBadMessage a message that cannot be parsed.
	OnReject     func(*udx.DataError) error
	OnBadMessage func(*Origin, *udx.DataError) error
	// OnProgress is called as records are handed on, and as a survey reads.
	OnProgress func(bytes, records int64)

	bytes atomic.Int64

	// parsing lets one stream at a time at the fields that follow.
	parsing  sync.Mutex
	parsings []udx.Parsing // by parser; opened when first needed
	sink     streamSink
	waiting  []*stream // surveyed, and not yet parsed
	// retained are the streams that have been parsed, for a job that may start over. It
	// cannot once an input is spent. again is set between its two Reads.
	retained     []*stream
	spent, again bool
	assembler    *document.Assembler
	heads        [maxLayers + 1]*bufio.Reader
	// bytesBefore is the bytes that had been parsed when the survey began.
	bytesBefore int64
	streams     int64
	fleeting    bool
	hadFiles    bool
	hadContent  bool

	knownMaskers []masker // nil until a message needs them

	// writing keeps the records in order.
	writing sync.Mutex
	emit    func(*udx.Batch) error
	small   *udx.Batch // small batches, gathered
	// rows counts the records, and the other rows of documents. Each has a number.
	records, rows int64
	enclosing     []int64
	stopAt        int64
	full          bool    // the limit is reached
	direct        *Origin // of rows that a source writes itself

	mu      sync.Mutex
	origins []*Origin
	// counts are the sources', and parserCounts go if the job starts over.
	counts, parserCounts map[string]int64
	notes                map[string]string
}

// Origin is a stream that gave the records First to Last.
type Origin struct {
	udx.Stream
	First, Last int64
	// Number counts the streams that the sources have sent, from 1.
	Number int
	// Rereadable marks a stream that is better parsed again than spooled. No
	// batch mixes its records with another's.
	Rereadable bool

	// parsing is set for a plain file, which can be parsed again.
	parsing udx.Parsing
	// firstOther is its first row that is no record. From there on, the numbers of rows
	// are not those of its records.
	firstOther int64
}

var errLimit = errors.New("the limit on records is reached")

// Read reads one part of the feeds, and gives emit each batch to keep.
func (in *Intake) Read(ctx context.Context, feeds []udx.Feed, part string, emit func(*udx.Batch) error) error {
	in.emit, in.direct, in.stopAt = emit, &Origin{Stream: udx.Stream{Name: part}}, 0
	in.full = false
	if in.Limit > 0 {
		in.stopAt = in.records + in.Limit
	}
	err := in.read(ctx, feeds, part)
	if errors.Is(err, ErrStartOver) {
		return err
	}
	in.Close()
	// A source may wrap the error beyond recognition.
	if err != nil && !in.full {
		return err
	}
	return in.flush()
}

func (in *Intake) read(ctx context.Context, feeds []udx.Feed, part string) error {
	if in.again {
		feeds, in.again = nil, false
	}
	for _, feed := range feeds {
		if err := feed.Read(ctx, part, in); err != nil {
			return err
		}
	}
	if err := in.parseWaiting(ctx); err != nil {
		return err
	}
	if err := in.revise(); err != nil {
		return err
	}
	for _, parsing := range in.parsings {
		// Messages are judged one by one.
		if f, ok := parsing.(udx.Finisher); ok && in.hadFiles {
			if err := f.Finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Declare implements udx.Sink.
func (in *Intake) Declare(f udx.Field) (udx.FieldID, error) {
	id, err := in.Schema.Declare(f, schema.Content)
	if f.Always && err == nil {
		in.writing.Lock()
		defer in.writing.Unlock()
		in.Schema.Note([]udx.Cell{{Field: id}})
	}
	return id, err
}

// Write implements udx.Sink.
func (in *Intake) Write(b *udx.Batch) error { return in.accept(b, in.direct) }

// Reject implements udx.Sink.
func (in *Intake) Reject(e *udx.DataError) error { return in.OnReject(e) }

// Count implements udx.Sink.
func (in *Intake) Count(what string, n int64) { in.count(&in.counts, what, n) }

func (in *Intake) count(counts *map[string]int64, what string, n int64) {
	if n == 0 {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if *counts == nil {
		*counts = map[string]int64{}
	}
	(*counts)[what] += n
}

// Note implements udx.Sink.
func (in *Intake) Note(what, value string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.notes == nil {
		in.notes = map[string]string{}
	}
	in.notes[what] = value
}

// Totals are what an intake has taken in.
type Totals struct {
	Records, Bytes, Streams int64
	Counts                  map[string]int64
	Notes                   map[string]string
	// Fleeting is set if a stream was read that cannot be read again.
	Fleeting bool
	// Blank is set if there were files, and none had anything in it.
	Blank bool
	// NamesNoRecord is set if the files have no record, and no empty list of them either.
	NamesNoRecord bool
}

// Totals may be called when no Read is running.
func (in *Intake) Totals() Totals {
	counts := map[string]int64{}
	maps.Copy(counts, in.counts)
	for what, n := range in.parserCounts {
		counts[what] += n
	}
	return Totals{
		Records: in.records, Bytes: in.bytes.Load(), Streams: in.streams, Counts: counts, Notes: maps.Clone(in.notes),
		Fleeting: in.fleeting, Blank: in.hadFiles && !in.hadContent, NamesNoRecord: in.namesNoRecord(),
	}
}

// Locate returns where a row came from.
func (in *Intake) Locate(row udx.Row) (udx.Position, *Origin) {
	in.mu.Lock()
	defer in.mu.Unlock()
	i := sort.Search(len(in.origins), func(i int) bool { return in.origins[i].First > row.Record })
	if i == 0 {
		return udx.Position{}, new(Origin)
	}
	origin := in.origins[i-1]
	position := udx.Position{Stream: origin.Name, Line: row.Line}
	if origin.firstOther == 0 || row.Record < origin.firstOther {
		position.Record = row.Record - origin.First + 1
	}
	return position, origin
}

func (in *Intake) accept(b *udx.Batch, from *Origin) error {
	in.writing.Lock()
	defer in.writing.Unlock()
	full := in.stopAt > 0 && in.records+int64(len(b.Rows)) >= in.stopAt
	if full {
		b.Rows = b.Rows[:in.stopAt-in.records]
	}
	in.records, in.full = in.records+int64(len(b.Rows)), full
	if err := in.number(b, from); err != nil {
		return err
	}
	if full {
		return errLimit
	}
	return nil
}

func (in *Intake) number(b *udx.Batch, from *Origin) error {
	if len(b.Rows) == 0 {
		b.Release()
		return nil
	}
	b.Cells = b.Cells[:b.Rows[len(b.Rows)-1].End]
	if err := in.addConstants(b, from.Constants); err != nil {
		return err
	}
	in.Schema.Note(b.Cells)
	if from.First == 0 {
		in.mu.Lock()
		from.First, from.Rereadable = in.rows+1, from.parsing != nil && in.stopAt == 0 && wordy(b)
		in.origins = append(in.origins, from)
		in.mu.Unlock()
	}
	for i := range b.Rows {
		in.rows++
		b.Rows[i].Record = in.rows
		b.Rows[i].Line += from.Line
	}
	from.Last = in.rows

	if from.Rereadable || len(b.Data)+4*len(b.Cells) >= udx.BatchBytes/8 {
		if err := in.flush(); err != nil {
			return err
		}
		return in.send(b)
	}
	if in.small == nil {
		in.small = udx.NewBatch()
	}
	gather(in.small, b)
	if in.small.Full() {
		return in.flush()
	}
	return nil
}

// gather moves the rows of src to the end of dst.
func gather(dst, src *udx.Batch) {
	shift := uint32(len(dst.Data))
	for _, row := range src.Rows {
		row.End += len(dst.Cells)
		dst.Rows = append(dst.Rows, row)
	}
	for _, c := range src.Cells {
		c.Start, c.End = c.Start+shift, c.End+shift
		dst.Cells = append(dst.Cells, c)
	}
	dst.Data = append(dst.Data, src.Data...)
	src.Release()
}

func (in *Intake) flush() error {
	b := in.small
	if b == nil {
		return nil
	}
	in.small = nil
	return in.send(b)
}

func (in *Intake) send(b *udx.Batch) error {
	if in.OnProgress != nil {
		in.OnProgress(in.bytes.Load(), in.records)
	}
	return in.emit(b)
}

// addConstants ends each row with the constants, as fields of the row's own part.
func (in *Intake) addConstants(b *udx.Batch, constants []udx.Constant) error {
	if len(constants) == 0 {
		return nil
	}
	values := make([]udx.Cell, len(constants))
	for i, c := range constants {
		values[i].Start = uint32(len(b.Data))
		b.Data = append(b.Data, c.Value...)
		values[i].End = uint32(len(b.Data))
	}
	spare := udx.NewBatch()
	defer spare.Release()
	fields, part, start := in.Schema.View().Fields, "", 0
	for i := range b.Rows {
		cells, previous := b.Cells[start:b.Rows[i].End], part
		part = ""
		if len(cells) > 0 {
			part = fields[cells[0].Field].Part
		}
		for k := 0; k < len(constants) && (i == 0 || part != previous); k++ {
			field := constants[k].Field
			field.Part = part
			var err error
			if values[k].Field, err = in.Schema.Declare(field, schema.Constant); err != nil {
				return err
			}
		}
		spare.Cells = append(spare.Cells, cells...)
		if len(cells) == 0 || fields[cells[0].Field].Role != schema.EntryLocator {
			spare.Cells = append(spare.Cells, values...)
		}
		start, b.Rows[i].End = b.Rows[i].End, len(spare.Cells)
	}
	b.Cells, spare.Cells = spare.Cells, b.Cells
	return nil
}
