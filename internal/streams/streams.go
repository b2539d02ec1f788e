// Package streams is what the sources of files and objects share: shards, the
// file column, the order of files, loading each only once, and the default table name.
package streams

import (
	"context"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

// File is a file or an object that a location matched.
type File struct {
	// Name is for messages and the file column, and holds no secret.
	Name string
	// Relative is the part of the name that is the same on every machine.
	Relative string
	// ID is the file's key in the ledger, however the location was spelled.
	ID string
	// Version changes whenever the contents do. It is empty if nothing tells.
	Version string
	// Local marks a file that is cheap to read twice, and whose Version survives
	// a move but not a copy.
	Local bool
	Size  int64
	// Modified is in nanoseconds since 1970, or zero if it is not known.
	Modified int64
	// Open returns the contents as of Version, or fails.
	Open     func(ctx context.Context) (io.ReadCloser, error)
	Fleeting bool

	// fingerprint is a local file's version and digest, once a load with Once has read it.
	fingerprint string
}

// RandomAccess is what a local file's reader has too, and a zip archive needs.
type RandomAccess interface {
	io.ReaderAt
	io.Seeker
}

// Options are the settings that all sources of files have.
type Options struct {
	// FileColumn names a column for each row's file.
	FileColumn string
	// Once skips the files that the destination's ledger lists.
	Once bool
	// IfChanged says what Once does with a listed file whose contents differ:
	// "load", "skip", or else fail.
	IfChanged string
	// FileOrder is "name" if names alone tell which file is older.
	FileOrder string

	// Remains is for a caller that lists a few files of many. It reports whether the
	// loaded file of that ID is still among the many, so that its twin is a copy.
	Remains func(twin *File, id string) bool
	// Defer, if set, takes each file that gives no record under Once, in place of a warning.
	Defer func(*File)
}

// Defaults returns the options of a new source.
func Defaults() Options { return Options{IfChanged: "fail", FileOrder: "age"} }

// Params binds the options.
func (o *Options) Params() []udx.Param {
	return []udx.Param{
		{Name: "file_column", Value: &o.FileColumn, Help: "Add a column of this `name` that holds each row's file"},
		{Name: "once", Value: &o.Once, Help: "Skip the files that an earlier --once load put into this table"},
		{Name: "if_changed", Value: &o.IfChanged, Choices: []string{"fail", "load", "skip"},
			Help: "What --once does with a file that has changed since it was loaded"},
		{Name: "file_order", Value: &o.FileOrder, Choices: []string{"age", "name"},
			Help: "The order in which a merge or watch: takes files; the last one's values win"},
	}
}

// Constants returns what the options add to each row of the named file.
func (o *Options) Constants(name string) []udx.Constant {
	if o.FileColumn == "" {
		return nil
	}
	field := udx.Field{Path: filePath, Name: o.FileColumn, Type: udx.Type{Kind: udx.Text}}
	return []udx.Constant{{Field: field, Value: []byte(asText(name))}}
}

const filePath = "the row's file"

// Inside returns an archive's constants for one of its files, whose name is the
// archive's followed by rest.
func Inside(constants []udx.Constant, rest string) []udx.Constant {
	i := slices.IndexFunc(constants, func(c udx.Constant) bool { return c.Field.Path == filePath })
	if i >= 0 && rest != "" {
		constants = slices.Clone(constants)
		constants[i].Value = slices.Concat(constants[i].Value, []byte(asText(rest)))
	}
	return constants
}

// asText escapes a name that is not UTF-8, which no database would take.
func asText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strconv.Quote(name)
}

// Owns reports whether a file is in a shard. That depends on its name alone: by
// its place in the listing, a file that arrived between the starts of two shards
// would make them load others twice or not at all.
func Owns(shard udx.Shard, relative string) bool {
	return shard.Owns(int(xxhash.Sum64String(relative) >> 33))
}
