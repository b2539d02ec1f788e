package xml

import (
	"bufio"
	"context"
	"errors"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// job is what a parser's scanners share.
type job struct {
	Parser
	out     udx.Sink
	record  *selector
	guessed bool
	pivots  []pivot
	lineage lineage
	runner  *chunk.Runner
	given   charset.Decoder

	// Of the stream that is being read:
	head     *bufio.Reader
	encoding encoding

	// These change, and yet may be read out of turn.
	outlook atomic.Pointer[outlook]
	folds   atomic.Bool

	// Only a scanner whose turn it is touches these.
	progress progress
	census   census
	prefixes map[string]string // by namespace, the prefix that records used first
	records  int64
	parent   string // the name of the first record's
	barren   int64  // streams with no record
}

// progress is what the settled chunks of a stream have left.
type progress struct {
	state
	column                   int64 // characters since the last line feed
	bytes, expanded, records int64
	ancestors                ancestors
}

// seek starts afresh with another record.
func (j *job) seek(record *selector) {
	j.record, j.census = record, census{}
	j.outlook.Store(new(outlook))
	j.runner = &chunk.Runner{
		Out:        j.out,
		Size:       j.chunkSize,
		NewScanner: func(fields *chunk.Fields) chunk.Scanner { return newScanner(j, fields) },
		Cut:        func(data []byte) int { return j.outlook.Load().cut(data) },
	}
}

// Surveying implements udx.Surveyor.
func (j *job) Surveying() bool { return len(j.record.steps) == 0 && !j.census.hasItem }

// errSurveyed ends a survey that has seen enough.
var errSurveyed = errors.New("the record is known")

// Survey implements udx.Surveyor.
func (j *job) Survey(ctx context.Context, in udx.Input) error {
	if in.Message {
		return nil
	}
	err := j.read(ctx, in)
	if _, bad := errors.AsType[*udx.DataError](err); bad || errors.Is(err, errSurveyed) {
		return nil // Parse will come to the same fault
	}
	return err
}

// Parse implements udx.Parsing.
func (j *job) Parse(ctx context.Context, in udx.Input) error {
	if len(j.record.steps) == 0 {
		if err := j.chooseRecord(in); err != nil {
			return err
		}
	}
	err := j.read(ctx, in)
	j.records += j.progress.records
	if err == nil && j.progress.records == 0 {
		j.barren++
	}
	return err
}

func (j *job) chooseRecord(in udx.Input) (err error) {
	// A message is one record, whatever it repeats and whichever batch it is in.
	c := choice{name: "the root of each message", selector: "/*", certain: true}
	if !in.Message {
		if j.census.size == 0 {
			return nil // there is no element to guess from, or to miss
		}
		if c, err = j.census.guess(); err != nil {
			return err
		}
	}
	record, err := parseSelector("the guessed record", c.selector)
	if err != nil {
		return err
	}
	j.seek(record)
	if j.guessed = !c.certain; c.name != "" {
		j.out.Note("record", c.name)
	}
	return nil
}

func (j *job) read(ctx context.Context, in udx.Input) error {
	j.progress = progress{}
	j.census.stream++
	text, err := j.decode(in)
	if err != nil {
		return err
	}
	return j.runner.Run(ctx, text)
}

// Finish implements udx.Finisher.
func (j *job) Finish() error {
	if j.records > 0 {
		j.out.Count("XML inputs with no record", j.barren)
		j.barren = 0
		return j.lineage.check(j.out, j.parent)
	}
	if j.census.size == 0 {
		return nil
	}
	if j.Document == "" || j.census.vacant(j.record) {
		j.out.Note("no records", "the input holds only "+j.census.list())
		return nil
	}
	fault := &udx.DataError{
		Reason: "no element matches --document " + j.Document + "; the input holds " + j.census.list(),
		Fix:    "name one of those, or leave --document out",
	}
	if t := j.census.named(j.Document); t != nil {
		fault.Fix = "case matters, so try --document " + t.name
	}
	return fault
}
