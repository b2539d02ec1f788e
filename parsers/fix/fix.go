// Package fix parses logs of FIX messages, from FIX 4.0 to 5.0 SP2, into one
// row a message.
//
// A message passes through three steps: the finder sees where it starts, the
// lexer cuts it into tokens, and placement hangs the tokens on the message's
// groups as cells. A usual message takes all three at once.
package fix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/fix/internal/dictionary"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// Parser reads FIX messages.
type Parser struct {
	// Dictionaries are QuickFIX XML files, which outrank the standard.
	Dictionaries []string
	// Names is "tags" or "dictionary". With "short", the engine takes each field's Short name.
	Names string
	// Enums is "codes" or "names".
	Enums string
	// MsgTypes, if any, are the codes or names of the only messages to keep.
	MsgTypes []string
	// TablePerType gives each message type a part of its own.
	TablePerType bool
	// Strict rejects a message that breaks its dictionary.
	Strict bool
	// ShowPasswords leaves the standard's password tags unmasked.
	ShowPasswords bool
	// MaskTags are more tags to mask.
	MaskTags []string

	// Tests set these.
	chunkSize int
	thorough  bool // take no short cut
}

// New returns a parser with the default settings.
func New() *Parser { return &Parser{Names: "tags", Enums: "codes"} }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:    "fix",
		Summary: "FIX 4.0 to 5.0 SP2 messages and engine logs, one row a message",
		Examples: []string{
			"rowchute load examples/fix/orders.log --names dictionary --enums names",
			"rowchute rows examples/fix/orders.log --msg-type 8 --columns FIX55,FIX32,FIX31",
			"rowchute load examples/fix/market-data.fix --repeats tables",
		},
		Extensions: []string{".fix"},
		Sniff:      sniff,
		Params: []udx.Param{
			{Name: "dictionary", Value: &p.Dictionaries, Access: udx.ReadsFiles, Help: "A venue's FIX dictionary `files`, in QuickFIX's XML format"},
			{Name: "names", Value: &p.Names, Choices: []string{"tags", "dictionary", "short"}, Help: "Name FIX columns by tag, as FIX11, or by dictionary, as ClOrdID"},
			{Name: "enums", Value: &p.Enums, Choices: []string{"codes", "names"}, Help: "Keep FIX codes, such as 1 for a side, or give their names, such as BUY"},
			{Name: "msg_type", Value: &p.MsgTypes, Help: "Keep only these FIX message `types`, such as D,8 or ExecutionReport"},
			{Name: "table_per_type", Value: &p.TablePerType, Help: "Give each FIX message type a table of its own"},
			{Name: "strict", Value: &p.Strict, Help: "Reject a FIX message that breaks its dictionary, or whose length or checksum is wrong"},
			{Name: "show_passwords", Value: &p.ShowPasswords, Help: "Do not mask FIX passwords (tags 554, 925, 1402 and 1404)"},
			{Name: "mask_tags", Value: &p.MaskTags, Help: "More FIX `tags` to mask, such as 96 where a logon has its password there"},
		},
	}
}

// chunkBytes is small because a message's cells take more of the cache than its text.
const chunkBytes = udx.BatchBytes / 2

// Open implements udx.Parser.
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) {
	j := &job{Parser: *p, out: out, otherTypes: map[string]bool{}}
	var err error
	if j.dictionary, err = dictionary.Load(p.Dictionaries...); err != nil {
		return nil, &udx.UsageError{Err: err}
	}
	if j.secrets, err = p.secrets(); err != nil {
		return nil, err
	}
	j.runner = chunk.Runner{Out: out, Cut: cut, Size: cmp.Or(p.chunkSize, chunkBytes), NewScanner: func(fields *chunk.Fields) chunk.Scanner {
		return newScanner(j, fields)
	}}
	return j, nil
}

// job is the parser at work. Its scanners change it only as they settle.
type job struct {
	Parser
	out        udx.Sink
	dictionary *dictionary.Set
	secrets    secrets
	runner     chunk.Runner

	// column is how many bytes of the current line are settled, and midLine
	// whether they hold a message.
	column  int64
	midLine bool

	matched    bool // some message became a row or a reject
	skipped    int64
	otherTypes map[string]bool
}

// Parse implements udx.Parsing.
func (j *job) Parse(ctx context.Context, in udx.Input) error {
	j.column, j.midLine = 0, false
	return j.runner.Run(ctx, charset.NewReader(in))
}

// Finish implements udx.Finisher.
func (j *job) Finish() error {
	switch {
	case j.matched:
	case len(j.otherTypes) > 0:
		return &udx.DataError{
			Reason: "no FIX message has the type " + strings.Join(j.MsgTypes, " or "),
			Fix:    "give --msg-type one that the input holds: " + strings.Join(slices.Sorted(maps.Keys(j.otherTypes)), ", "),
		}
	case j.skipped > 0:
		return &udx.DataError{
			Reason: fmt.Sprintf("the input holds no FIX message, only %d line(s) of other text", j.skipped),
			Fix:    "check that it is a message log with fields such as 8=FIX.4.4 or 35=D, or choose another --parser",
		}
	}
	return nil
}
