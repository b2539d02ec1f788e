package rowchute

import (
	"cmp"
	"log/slog"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/udx"
)

// Job is a load. Start from NewJob, which sets the defaults.
type Job struct {
	// Name, if set, is shown by the monitoring of a destination that has any.
	Name    string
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
	NewTypes       string
	IfDropped      string
	Names          string
	Columns        []string
	Rename         []string
	Types          string
	Declare        []string
	Null           []string
	BadValues      string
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
	// paced leaves it to the destination how often sources that keep running commit.
	paced bool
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
	return &Job{
		Mode: udx.Append, NewColumns: options.Add, NewTypes: options.Own, IfDropped: options.Fail,
		Types: "infer", BadValues: "refuse", FieldDelimiter: options.DefaultDelimiter,
	}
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
		{Name: "new_types", Value: &j.NewTypes, Choices: []string{"own", "widen", "fail"},
			Help: "widen the types that rowchute inferred, or those of any table, or none"},
		{Name: "if_dropped", Value: &j.IfDropped, Choices: []string{"fail", "load", "skip"},
			Help: "what happens to input that the ledger counts as loaded into a table that no longer exists"},
		{Name: "names", Value: &j.Names, Choices: []string{"tags", "dictionary", "short"},
			Help: "give a new table short names, such as customer_name; for FIX, tags is FIX11 and dictionary ClOrdID"},
		{Name: "columns", Value: &j.Columns, Help: "keep only these `COLUMNS`, in this order"},
		{Name: "rename", Value: &j.Rename, Help: "give a column another name, as `OLD=NEW`"},
		{
			Name:    "types",
			Value:   &j.Types,
			Choices: []string{"infer", "text"},
			Help:    "infer types, or keep every value as written",
		},
		{Name: "type", Value: &j.Declare,
			Help: "declare a column as `COL=TYPE`, such as id=integer, day=date:DD/MM/YYYY or price=decimal(12,2):comma"},
		{Name: "null", Value: &j.Null,
			Help: "the `WORDS` that are NULL in a column of numbers or dates; for CSV the default is NULL,\\N,NA,N/A,#N/A"},
		udx.BadValuesParam(&j.BadValues),
		{Name: "repeats", Value: &j.Repeats, Choices: []string{"join", "json", "tables"},
			Help: "join repeated values, or make JSON arrays or child tables of them; a load makes tables, and rows arrays"},
		{Name: "lists", Value: &j.Lists,
			Help: "`NAMES` such as invoice_line that are lists even where they do not repeat"},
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
	o, err := j.options()
	if err != nil {
		return err
	}
	// Whatever the source and the table turn out to be, these refusals stand.
	_, err = route.Choose(&o, route.Facts{Limits: j.Destination.Dialect().Limits()})
	return err
}

// options validates the settings, and returns them as the engine takes them.
func (j *Job) options() (options.Options, error) {
	if len(j.Sources) == 0 || j.Destination == nil {
		return options.Options{}, udx.Usagef("a job needs a source and a destination")
	}
	for _, p := range j.Params() {
		if len(p.Choices) > 0 {
			if err := p.Set(p.String()); err != nil {
				return options.Options{}, err
			}
		}
	}
	renames, renamesErr := options.ParseRenames(j.Rename)
	types, typesErr := options.ParseTypes(j.Declare)
	if err := cmp.Or(renamesErr, typesErr, j.readShard()); err != nil {
		return options.Options{}, err
	}
	o := options.Options{
		Table: j.Table, Mode: cmp.Or(j.Mode, udx.Append), Renames: renames, Types: types,
		Key: options.NewSelectors(j.Key), Columns: options.NewSelectors(j.Columns), Lists: options.NewSelectors(j.Lists),
		NewColumns: cmp.Or(j.NewColumns, options.Add), NewTypes: cmp.Or(j.NewTypes, options.Own),
		IfDropped: cmp.Or(j.IfDropped, options.Fail), AllText: j.Types == "text", ShortNames: j.Names == "short",
		Repeats: options.Repeats(j.Repeats), Pick: j.Pick, Delimiter: j.FieldDelimiter,
		Nulls: j.Null, ReplacesNUL: j.BadValues == udx.ReplaceBadValues,
		MaxRejects: j.MaxRejects, RejectsFile: j.RejectsFile, DivertsRejects: j.OnReject != nil,
		Limit: j.Limit, Shard: j.Shard, Predicates: j.Predicates, Browse: j.Browse, Profile: j.Profile,
	}
	return o, route.Check(&o)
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
