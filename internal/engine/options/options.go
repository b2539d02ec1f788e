// Package options holds what the user asked of a job, parsed and checked. Every
// stage of the engine reads it, and none changes it.
package options

import (
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Repeats says what becomes of a field that occurs more than once in a record.
type Repeats string

// The ways to store repeats. The zero value leaves the choice to the route.
const (
	Join   Repeats = "join"
	JSON   Repeats = "json"
	Tables Repeats = "tables"
)

// The choices of --new-columns, --new-types and --if-dropped.
const (
	Add    = "add"
	Ignore = "ignore"
	Fail   = "fail"
	Own    = "own"
	Widen  = "widen"
	Load   = "load"
)

// DefaultDelimiter joins values unless the user names another.
const DefaultDelimiter = ","

// Options mirror the settings of rowchute.Job, which documents them.
type Options struct {
	Table string
	Mode  udx.Mode

	Key, Columns, Lists Selectors
	Renames             Assignments[string]
	Types               Assignments[infer.Rule]

	NewColumns, NewTypes, IfDropped string
	AllText, ShortNames             bool
	Repeats                         Repeats
	// Nulls is empty unless --null was given.
	Nulls value.NullWords
	// ReplacesNUL is the engine's part of --bad-values replace.
	ReplacesNUL     bool
	Pick, Delimiter string

	MaxRejects  int64
	RejectsFile string
	// DivertsRejects is set if the caller takes every bad record itself.
	DivertsRejects bool

	Limit      int64
	Shard      udx.Shard
	Predicates []udx.Predicate
	Browse     bool
	Profile    bool
	// Preview plans new tables and stores nothing, with no connection to the destination.
	Preview bool
}

// AllowsRejects reports whether the job goes on after a bad record.
func (o *Options) AllowsRejects() bool { return o.MaxRejects > 0 || o.DivertsRejects }

// Assignments give a value to the fields that each selector names.
type Assignments[T any] struct {
	Selectors
	Values []T
}

// ParseRenames reads the OLD=NEW pairs of --rename.
func ParseRenames(pairs []string) (Assignments[string], error) {
	return parsePairs("--rename", "OLD=NEW", pairs, func(name string) (string, error) { return name, nil })
}

// ParseTypes reads the COL=TYPE pairs of --type.
func ParseTypes(pairs []string) (Assignments[infer.Rule], error) {
	return parsePairs("--type", "COL=TYPE", pairs, func(text string) (infer.Rule, error) {
		t, read, err := value.ParseType(text)
		_, format, _ := strings.Cut(text, ":")
		return infer.Rule{Type: t, Read: read, Declared: true, Format: format}, err
	})
}

func parsePairs[T any](flag, form string, pairs []string, parse func(string) (T, error)) (Assignments[T], error) {
	var parsed Assignments[T]
	var fields, texts []string
	for _, pair := range pairs {
		// What follows the last "=" of a URL may be a password, which no error must repeat.
		if strings.Contains(WithoutNamespaces(pair), "://") {
			return parsed, udx.Usagef("%s needs %s, not a URL", flag, form)
		}
		// A path may hold "=" itself, as in field[@name="price"].
		at := strings.LastIndexByte(pair, '=')
		if at <= 0 || at == len(pair)-1 {
			return parsed, udx.Usagef("%s needs %s, not %q", flag, form, pair)
		}
		field, text := pair[:at], pair[at+1:]
		same := func(other string) bool { return other == field || !IsPath(field) && udx.SameName(other, field) }
		if i := slices.IndexFunc(fields, same); i >= 0 && texts[i] != text {
			return parsed, udx.Usagef("%s names %s twice, as %s and as %s; keep one", flag, field, texts[i], text)
		}
		v, err := parse(text)
		if err != nil {
			return parsed, udx.Usagef("%s %s: %w", flag, field, err)
		}
		fields, texts = append(fields, field), append(texts, text)
		parsed.Values = append(parsed.Values, v)
	}
	parsed.Selectors = NewSelectors(fields)
	return parsed, nil
}

// SourceNames returns what the source calls columns that may have been renamed,
// and the columns that were.
func (o *Options) SourceNames(columns []string) (names, renamed []string) {
	names = slices.Clone(columns)
	for i, name := range o.Renames.Values {
		at := slices.IndexFunc(columns, func(c string) bool { return udx.SameName(c, name) })
		if at >= 0 {
			names, renamed = append(names, o.Renames.Texts[i]), append(renamed, columns[at])
		}
	}
	if slices.ContainsFunc(names, IsPattern) {
		return nil, nil // the source cannot tell which are needed
	}
	return names, renamed
}
