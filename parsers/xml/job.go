package xml

import (
	"bufio"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/parsers/internal/mend"
	"github.com/rowchute/rowchute/udx"
)

// job is what a parser's scanners share.
type job struct {
	// Parser's Document is the record's selector, wherever that came from.
	Parser
	out    udx.Sink
	layout udx.Layout
	record *selector
	// named is set if the user gave the selector.
	named, loadsOutside bool
	pivots              []pivot
	lineage             lineage
	runner              *chunk.Runner
	given               charset.Decoder

	// Of the stream that is being read:
	head     *bufio.Reader
	encoding encoding
	message  bool

	// These change, and yet may be read out of turn.
	outlook atomic.Pointer[outlook]
	folds   atomic.Bool

	// Only a scanner whose turn it is touches these.
	progress progress
	census   census
	prefixes map[string]string // by namespace, the prefix that records used first
	records  int64
	parent   string // the name of the first record's
	// hasUsualRoot is set by a record that is named as the table remembers its root.
	hasUsualRoot bool
	barren       int64 // streams with no record
}

// progress is what the settled chunks of a stream have left.
type progress struct {
	state
	column                   int64 // characters since the last line feed
	bytes, expanded, records int64
	ancestors                ancestors
}

// anyRoot selects the root of each document.
const anyRoot = "/*"

// plainPath matches what Field.AsRecord is set to: names from the root, with no test.
var plainPath = regexp.MustCompile(`^/\*(/[^/*|\[]+)+$`)

func (j *job) chooseRecord() (err error) {
	j.named = j.Document != ""
	if !j.named {
		j.Document = j.layout.Record
	}
	// A table that was filled from JSON remembers a path that starts with "$".
	if j.Document == "" || !j.named && j.Document[0] == '$' {
		j.Document, j.layout.Surroundings = anyRoot, ""
	}
	j.loadsOutside = j.layout.Outside && !j.named && len(j.Ancestors) == 0 && plainPath.MatchString(j.Document)
	j.record, err = parseSelector("--document", j.Document)
	return err
}

// takesRoot reports whether the root is the record for want of any other.
func (j *job) takesRoot() bool { return !j.named && j.Document == anyRoot && !j.message }

// splitsRecords is false with --ancestors, which adds to each row as if it were a record.
func (j *job) splitsRecords() bool {
	return j.layout.SplitRecords && len(j.Ancestors) == 0 && !j.message
}

// Parse implements udx.Parsing.
func (j *job) Parse(ctx context.Context, in udx.Input) error {
	j.progress, j.message = progress{}, in.Message
	j.census.stream++
	text, err := j.decode(in)
	if err != nil {
		return err
	}
	if j.BadValues == udx.ReplaceBadValues {
		text = mend.XML(text, j.out)
	}
	err = j.runner.Run(ctx, text)
	j.records += j.progress.records
	if err == nil && j.progress.records == 0 {
		j.barren++
	}
	return err
}

// countRecords counts the records that start in a chunk.
func (j *job) countRecords(met []*node) {
	for _, n := range met {
		if n.role != record || n.count == 0 {
			continue
		}
		if j.records+j.progress.records == 0 {
			j.noteRecord(n)
		}
		j.progress.records += int64(n.count)
		j.hasUsualRoot = j.hasUsualRoot || n.local == j.layout.Surroundings
	}
}

func (j *job) noteRecord(first *node) {
	j.parent = first.parent.local
	switch {
	case j.named:
	case j.message:
		j.out.Note("record", "the root of each message")
	default:
		j.out.Note("record", first.local)
	}
}

// Finish implements udx.Finisher.
func (j *job) Finish() error {
	switch {
	case j.records == 0:
		return j.explainNoRecords()
	case j.takesRoot() && j.layout.Surroundings != "" && !j.hasUsualRoot:
		usual, found := j.layout.Surroundings, j.census.rootName()
		return &udx.DataError{
			Reason: fmt.Sprintf("the table holds %s records, but the input's root is %s", usual, found),
			Fix:    "choose another --table, or give --document '/*' to load it there",
		}
	}
	j.out.Count("XML inputs with no record", j.barren)
	j.barren = 0
	return j.lineage.check(j.out, j.parent)
}

func (j *job) explainNoRecords() error {
	c := &j.census
	if c.size == 0 {
		return nil
	}
	if j.takesRoot() || c.vacant(j.record) || j.isQuiet() {
		j.out.Note("no records", "the input holds only "+c.list())
		return nil
	}
	if !j.named {
		return &udx.DataError{
			Reason: fmt.Sprintf("the table holds %s records, but the input has only %s", j.record.lastName(), c.list()),
			Fix:    "name one of those with --document, or choose another --table",
		}
	}
	fault := &udx.DataError{
		Reason: "no element matches --document " + j.Document + "; the input holds " + c.list(),
		Fix:    "name one of those, or leave --document out",
	}
	if t := c.named(j.Document); t != nil {
		fault.Fix = "case matters, so try --document " + t.name
	}
	return fault
}

// isQuiet reports whether an input with no record is like those that filled the table in
// all else. A table of the first release remembers only the record's local name.
func (j *job) isQuiet() bool {
	root, _, _ := strings.Cut(j.layout.Surroundings, "/")
	name := j.record.lastName()
	if root == "" {
		return j.layout.Record == name && j.census.count(name) == 0 && !j.census.reportsError()
	}
	return j.layout.Record == j.Document && root == j.census.rootName() && !j.census.reportsError()
}

// EmptyList implements udx.ListParsing.
func (j *job) EmptyList() bool {
	c := &j.census
	if c.size == 0 || c.reportsError() {
		return false
	}
	if j.takesRoot() {
		return c.rootName() == j.layout.Surroundings
	}
	return c.hasEmptyList(j.record) || c.isEmptyAt(j.layout.Surroundings)
}
