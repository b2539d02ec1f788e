// Package file is the source for files, folders, globs, named pipes and standard
// input.
package file

import (
	"context"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// Source reads the files that a path matches, in the order of their names, or in
// a merge oldest first.
type Source struct {
	// Path is a file, a folder, a glob, a file: URL, or "-" for Stdin.
	Path string
	// Stdin is read by a goroutine that outlives a cancelled job until its Read
	// returns.
	Stdin io.Reader
	streams.Options

	guard udx.Guard
}

// New returns a source with the default settings.
func New() *Source { return &Source{Stdin: os.Stdin, Options: streams.Defaults()} }

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:    "file",
		Summary: "Files, folders, globs, named pipes and standard input",
		Examples: []string{
			"rowchute load export.xml.gz",
			"rowchute load 'logs/**/*.log' --once --file-column file",
			"cat orders.csv | rowchute rows - --parser csv",
		},
		Params:   s.Params(),
		Location: &s.Path,
		Schemes:  []string{"", "file:"},
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if err := s.Check(req); err != nil {
		return nil, err
	}
	name, files, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	return s.Feed(ctx, req, name, streams.LocalScope, files)
}

// find returns the default table's name and the files.
func (s *Source) find(ctx context.Context) (string, []streams.File, error) {
	if s.Path == "-" {
		if s.guard != nil {
			return "", nil, udx.Usagef("standard input cannot be read from SQL; name a file")
		}
		return "stdin", []streams.File{standardInput(s.Stdin)}, nil
	}
	path, err := localPath(s.Path)
	if err != nil {
		return "", nil, err
	}
	l := &listing{guard: s.guard, seen: map[string]bool{}}
	name, err := l.find(ctx, path)
	return name, l.files, err
}

func localPath(location string) (string, error) {
	const scheme = "file:"
	if location == "" {
		return "", udx.Usagef("the name of a file is missing")
	}
	if len(location) <= len(scheme) || !strings.EqualFold(location[:len(scheme)], scheme) {
		return location, nil
	}
	rest, isURL := strings.CutPrefix(location[len(scheme):], "//")
	if !isURL {
		return rest, nil
	}
	path, err := url.PathUnescape(strings.TrimPrefix(rest, "localhost"))
	if err != nil || !strings.HasPrefix(path, "/") {
		return "", udx.Usagef("%s is not the URL of a local file; write file:///PATH, or just the path", location)
	}
	return path, nil
}
