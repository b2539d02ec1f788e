// Package tail is the source for a growing log of FIX messages or JSON lines. It
// follows the log across rotation, and keeps its place in the ledger.
package tail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/udx"
)

const scheme = "tail:"

// Source is a log and its rotated copies.
type Source struct {
	// Location is "tail:" and the log's path, or a glob of logs.
	Location   string
	Follow     bool
	BatchBytes int64
	BatchAge   time.Duration
}

// New returns the source with its defaults.
func New() *Source { return &Source{BatchBytes: follow.DefaultBytes, BatchAge: follow.DefaultAge} }

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:     "tail",
		Summary:  "What is new in a growing log of FIX messages or JSON lines, across rotation",
		Examples: []string{"rowchute load tail:/var/log/fix/messages.log --to @warehouse --follow"},
		Location: &s.Location,
		Schemes:  []string{scheme},
		Params:   []udx.Param{follow.Param(&s.Follow), follow.BytesParam(&s.BatchBytes), follow.AgeParam(&s.BatchAge)},
	}
}

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	switch {
	case s.BatchBytes < 1:
		return nil, udx.Usagef("--batch-bytes must be positive")
	case slices.Contains([]string{".csv", ".tsv", ".xml"}, strings.ToLower(filepath.Ext(s.Location))):
		return nil, udx.Usagef("%s cannot be read in parts; it must be FIX messages or JSON lines", s.Location)
	}
	at, err := follow.OpenFiles(scheme, s.Location, s.BatchAge, req)
	if err != nil {
		return nil, err
	}
	f := &feed{source: s, req: req, path: at.Absolute, glob: at.Glob, read: map[string]stamp{}}
	if files, err := f.list(); err != nil {
		return nil, err
	} else if len(files) == 0 && !s.Follow && !f.glob {
		return nil, fmt.Errorf("cannot read %s: %w", f.path, fs.ErrNotExist)
	}
	return f, ctx.Err()
}

// logFile is a file as it was listed.
type logFile struct {
	path string
	stamp
	// current marks the file that has the log's own name.
	current bool
}

type stamp struct {
	size     int64
	modified time.Time
	// closed marks a rotated file that has lain still, so that its last line is whole.
	closed bool
}

// closeAfter is how long a writer may go on with a file that has been rotated.
const closeAfter = time.Minute

// list returns the log's files, oldest first.
func (f *feed) list() ([]logFile, error) {
	paths, err := f.paths()
	if err != nil {
		return nil, err
	}
	var files []logFile
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // it has just been rotated
		case err != nil:
			return nil, err
		case info.IsDir() && path == f.path:
			return nil, udx.Usagef("%s is a folder; name a log or a glob of logs, or use watch: for whole files", path)
		case info.Mode().IsRegular():
			closed := !f.glob && path != f.path && time.Since(info.ModTime()) > closeAfter
			files = append(files, logFile{path, stamp{info.Size(), info.ModTime(), closed}, path == f.path})
		}
	}
	slices.SortStableFunc(files, func(a, b logFile) int { return cmp.Compare(a.modified.UnixNano(), b.modified.UnixNano()) })
	return files, nil
}

// paths are a glob's matches, or else a log and the names that rotation gives
// it: fix.log.1, fix.log-20240131.gz, fix.log.2024-01-31. Names with the number
// before the extension might be other logs, and take a glob.
func (f *feed) paths() ([]string, error) {
	if f.glob {
		return doublestar.FilepathGlob(f.path, doublestar.WithFailOnIOErrors())
	}
	folder, name := filepath.Split(f.path)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	if f.rotated == nil {
		f.rotated = regexp.MustCompile(`^([-._]\d[-\d_.:T]*|\.old)(\.(gz|zst|bz2|xz|lz4|zip))?$`)
	}
	var paths []string
	for _, e := range entries {
		if suffix, ok := strings.CutPrefix(e.Name(), name); ok && f.rotated.MatchString(suffix) {
			paths = append(paths, folder+e.Name())
		}
	}
	return append(paths, f.path), nil
}
