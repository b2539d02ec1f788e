package rowchute

import (
	"cmp"
	"log/slog"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// Job is a load. Start from NewJob, which sets the defaults.
type Job struct {
	Sources []udx.Source
	// Filters are applied to the streams that they recognise. One that
	// recognises none is applied to all.
	Filters []udx.Filter
	// Parsers are chosen among by a stream's name and first bytes. If there is
	// only one, it gets every stream.
	Parsers     []udx.Parser
	Destination udx.Destination

	// Params describes each of these settings.
	Table          string
	Mode           udx.Mode
	Key            []string
	NewColumns     string
	IfDropped      string
	Columns        []string
	Rename         []string
	Types          string
	Declare        []string
	Repeats        string
	Lists          []string
	Pick           string
	FieldDelimiter string
	MaxRejects     int64
	RejectsFile    string
	Limit          int64
	Shard          udx.Shard

	// Predicates are offered to the sources, which may or may not apply them.
	Predicates []udx.Predicate
	// Browse leaves a queue's messages where they are.
	Browse bool
	// Profile infers a table for Summary.Inferred even where rows go through in one pass.
	Profile bool

	// OnReject, if set, takes every bad record and bad message, one at a time,
	// instead of the rejects file and table. An error from it ends the job.
	OnReject func(*udx.DataError) error
	// OnProgress, if set, is called often, from one goroutine at a time for each stage.
	OnProgress func(Progress)
	// OnCommit, if set, is told what each transaction did.
	OnCommit func(Summary)
	// Log gets the DDL and any warnings; nil discards them.
	Log *slog.Logger

	shard string // as given to Params
}

// Progress is how far a stage has got.
type Progress struct {
	// Stage is "reading" or, after inference, "loading".
	Stage string
	// Done and Total count bytes if InBytes is set, and else rows. Total is
	// zero if it is not known.
	Done, Total int64
	InBytes     bool
}

// NewJob returns a job with the default settings and no plugins.
func NewJob() *Job {
	return &Job{Mode: udx.Append, NewColumns: "add", IfDropped: "fail", Types: "infer", Repeats: "join", FieldDelimiter: ","}
}

// Params binds the job's own settings, as a plugin's Spec does.
func (j *Job) Params() []udx.Param {
	return []udx.Param{
		{Name: "table", Value: &j.Table, Help: "the `NAME` of the table; the default comes from the source"},
		{Name: "mode", Value: (*string)(&j.Mode), Choices: []string{"append", "replace", "merge"},
			Help: "what happens to the table's old rows"},
		{Name: "key", Value: &j.Key, Help: "the `COLUMNS` that identify a row; the default is the source's primary key"},
		{Name: "new_columns", Value: &j.NewColumns, Choices: []string{"add", "ignore", "fail"},
			Help: "what happens to fields that an existing table lacks"},
		{Name: "if_dropped", Value: &j.IfDropped, Choices: []string{"fail", "load", "skip"},
			Help: "what happens to input that the ledger counts as loaded into a table that no longer exists"},
		{Name: "columns", Value: &j.Columns, Help: "keep only these `COLUMNS`, in this order"},
		{Name: "rename", Value: &j.Rename, Help: "give a column another name, as `OLD=NEW`"},
		{Name: "types", Value: &j.Types, Choices: []string{"infer", "text"}, Help: "infer types, or keep every value as written"},
		{Name: "type", Value: &j.Declare,
			Help: "declare a column as `COL=TYPE`, such as id=integer, day=date:DD/MM/YYYY or price=decimal(12,2):comma"},
		{Name: "repeats", Value: &j.Repeats, Choices: []string{"join", "json", "tables"},
			Help: "join repeated values, or make JSON arrays or child tables of them"},
		{Name: "lists", Value: &j.Lists,
			Help: "with --repeats json or tables, `NAMES` such as invoice_line that are lists even where they do not repeat"},
		{Name: "pick", Value: &j.Pick, Help: "keep only this `TABLE`, where the input gives several"},
		{Name: "field_delimiter", Value: &j.FieldDelimiter, Help: "the `TEXT` between joined values"},
		{Name: "max_rejects", Value: &j.MaxRejects, Help: "set up to `N` bad records aside instead of failing"},
		{Name: "rejects_file", Value: &j.RejectsFile, Access: udx.OwnerOnly,
			Help: "the `FILE` to which bad records are added; the default is TABLE.rejects.jsonl"},
		{Name: "limit", Value: &j.Limit, Help: "stop after `N` records"},
		{Name: "shard", Value: &j.shard, Help: "read only share `I/N` of the files or partitions, counting from 0"},
	}
}

// Check validates the job's own settings, as Run does first. It opens nothing.
func (j *Job) Check() error {
	_, err := j.check()
	return err
}

// check validates the settings, and returns those that concern columns.
func (j *Job) check() (plan.Wishes, error) {
	w := plan.Wishes{Columns: j.Columns, Key: j.Key, NewColumns: j.NewColumns, AllText: j.Types == "text"}
	for _, p := range j.Params() {
		if len(p.Choices) > 0 {
			if err := p.Set(p.String()); err != nil {
				return w, err
			}
		}
	}
	for _, pair := range j.Rename {
		if err := w.Rename(pair); err != nil {
			return w, err
		}
	}
	for _, pair := range j.Declare {
		if err := w.Declare(pair); err != nil {
			return w, err
		}
	}
	if err := cmp.Or(distinct("--columns", j.Columns), distinct("--key", j.Key)); err != nil {
		return w, err
	}
	if err := j.readShard(); err != nil {
		return w, err
	}
	switch {
	case len(j.Sources) == 0 || j.Destination == nil:
		return w, udx.Usagef("a job needs a source and a destination")
	case j.MaxRejects < 0 || j.Limit < 0:
		return w, udx.Usagef("--max-rejects and --limit cannot be negative")
	case j.Repeats == "tables" && (j.Mode == udx.Merge || len(j.Key) > 0):
		return w, udx.Usagef("child tables have keys of their own and cannot be merged; use --repeats json with --key")
	case j.Repeats == "join" && len(j.Lists) > 0:
		return w, udx.Usagef("--lists needs --repeats json or --repeats tables")
	case j.Mode == udx.Replace && j.Shard.Count > 1:
		return w, udx.Usagef("with --mode replace, each shard would delete the rows of the others; empty the table first, and append")
	}
	return w, nil
}

func distinct(flag string, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[udx.FoldName(name)] {
			return udx.Usagef("%s names %s twice", flag, name)
		}
		seen[udx.FoldName(name)] = true
	}
	return nil
}

func (j *Job) readShard() error {
	if j.shard == "" {
		return nil
	}
	index, count, _ := strings.Cut(j.shard, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 0 || i >= n {
		return udx.Usagef("--shard needs I/N with I from 0 to N-1, not %q", j.shard)
	}
	j.Shard = udx.Shard{Index: i, Count: n}
	return nil
}
