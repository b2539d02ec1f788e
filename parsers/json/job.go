package json

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// job is what a parser's scanners share.
type job struct {
	out    udx.Sink
	layout udx.Layout
	decode charset.Decoder
	runner chunk.Runner

	// path is the record path with each name followed by a dot, and record the same as
	// Field.Record has it.
	path, record string
	// named is set if the user gave the path, and stars if it has any.
	named, stars bool
	loadsOutside bool
	ancestors    ancestors
	inheritor    *inheritor

	// settled is what the last settled chunk left. Scanners take it as a guess.
	settled atomic.Pointer[checkpoint]
	start   checkpoint
	column  int64 // the characters settled since the last line feed
	message bool

	// Of the job's files:
	records int
	longest list // in the first record
	// keyed is the members of the first record that look like records themselves.
	keyed list
	// doubtful is set by a file that has no record, and no empty list of them either.
	doubtful bool
}

type checkpoint struct {
	state
	// seam is the text from a comma to the first name of the record after it, as
	// this stream spells it, and gap is the record's offset in it.
	seam []byte
	gap  int
}

// chosen ends the Field.Record of records that the user chose, whose surroundings are
// not loaded on later days either.
const chosen = "[*]"

func (j *job) chooseRecord(p *Parser) {
	j.named = p.RecordPath != ""
	switch {
	case j.named:
		j.record = strings.TrimSuffix("$."+plainPath(p.RecordPath), ".") + chosen
	case strings.HasPrefix(j.layout.Record, "$"): // any other is that of an XML table
		j.record = j.layout.Record
	}
	path := plainPath(j.record)
	if path == "" {
		return
	}
	j.path, j.stars = path+".", strings.Contains("."+path+".", ".*.")
	for _, asked := range p.Ancestors {
		j.ancestors = append(j.ancestors, plainPath(asked))
	}
	j.loadsOutside = j.inherits() || j.layout.Outside && !strings.HasSuffix(j.record, chosen)
}

// plainPath takes a path that may be spelled as in jq or JSONPath.
func plainPath(path string) string {
	path = strings.NewReplacer("[]", "", "[*]", "").Replace(path)
	if path == "$" || strings.HasPrefix(path, "$.") {
		path = path[1:]
	}
	return strings.TrimPrefix(path, ".")
}

func (j *job) inherits() bool { return len(j.ancestors) > 0 }

// splitsRecords is false where values from outside are added to each record's row.
func (j *job) splitsRecords() bool {
	return j.layout.SplitRecords && !j.inherits() && !j.stars && !j.message
}

// opens returns the flag for the row of a loaded container. One that is only entered for
// an ancestor's value stays held for the records after it.
func (j *job) opens(c container) udx.Flags {
	if j.inherits() && c.at == offPath {
		return inherited
	}
	return udx.Opens
}

// heldBytes is how far into a top-level value its rows are held back.
func (j *job) heldBytes() int {
	if j.layout.PieceBytes > 0 && j.layout.PieceBytes < udx.BatchBytes {
		return j.layout.PieceBytes
	}
	return wholeBytes
}

// Parse implements udx.Parsing.
func (j *job) Parse(ctx context.Context, in udx.Input) error {
	j.settled.Store(&j.start)
	j.column, j.message = 0, in.Message
	if j.inherits() {
		j.inheritor.beginStream()
	}
	before := j.records
	if err := j.runner.Run(ctx, j.decode(in)); err != nil || j.records > before {
		return err
	}
	return j.explainNoRecords(j.settled.Load().progress)
}

func (j *job) explainNoRecords(end progress) error {
	path := strings.TrimSuffix(j.path, ".")
	quiet := end.usual && j.layout.Record == j.record
	switch {
	case end.complaint != "":
		return &udx.DataError{
			Reason: fmt.Sprintf("there is no record at %q, and the member %q reports a failure", path, end.complaint),
			Fix:    "fetch the input again",
		}
	case end.unmatched && !end.found && !quiet:
		return &udx.DataError{
			Reason: fmt.Sprintf("nothing is at the record path %q", path),
			Fix:    "the input holds " + cmp.Or(strings.TrimSuffix(end.holds, ", "), "no members"),
		}
	}
	j.doubtful = j.doubtful || !end.hasList
	return nil
}

// EmptyList implements udx.ListParsing.
func (j *job) EmptyList() bool { return !j.doubtful }

// noteRecords counts those of a chunk that is being settled.
func (j *job) noteRecords(s *scanner) {
	if j.records == 0 && j.path != "" && !j.named {
		j.out.Note("record", strings.TrimSuffix(j.path, "."))
	}
	j.records += s.records
	// The start of a record that is read in pieces says too little for a hint.
	if j.records == 1 && !s.loadingRecord() && !j.layout.Survey && !j.message {
		j.longest = s.longest
		j.keyed.path, j.keyed.items = keyedByID(&s.root)
	}
}

// manyKeys is how many members of an object that is keyed by id are too many for columns.
const manyKeys = 500

// Finish implements udx.Finisher. One record that holds many objects is more often
// a wrapper around the rows than a row.
func (j *job) Finish() error {
	if j.inherits() && j.records > 0 {
		if missing := j.inheritor.missing(j.ancestors); len(missing) > 0 {
			j.out.Note("ancestor values not found", strings.Join(missing, ", "))
		}
	}
	const hint = "--record-path %s makes a row of each of the %d objects there"
	switch {
	case j.records == 0 && j.path != "":
		j.out.Note("no records", fmt.Sprintf("there is none at %q", strings.TrimSuffix(j.path, ".")))
	case j.records != 1:
	case j.keyed.items >= manyKeys && j.layout.Guessed:
		return &udx.DataError{
			Reason: "the input is one object that is keyed by id, which would give columns for each id",
			Fix:    fmt.Sprintf(hint, "'"+j.path+j.keyed.path+"'", j.keyed.items),
		}
	case j.keyed.items > j.longest.items:
		j.out.Note("the input is one record", fmt.Sprintf(hint, "'"+j.path+j.keyed.path+"'", j.keyed.items))
	case j.longest.items > 1 && !strings.ContainsAny(j.longest.path, `"[`):
		j.out.Note("the input is one record", fmt.Sprintf(hint, j.path+j.longest.path, j.longest.items))
	}
	return nil
}

func (j *job) cut(data []byte) int {
	if last := j.settled.Load(); len(last.open) > 0 && len(last.seam) > 0 {
		if i := bytes.LastIndex(data, last.seam); i >= 0 {
			return i + last.gap
		}
	}
	return bytes.LastIndex(data, []byte("\n{")) + 1
}
