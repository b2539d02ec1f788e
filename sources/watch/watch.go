// Package watch is the source for a drop folder. It takes each file once it is
// complete. Each loads whole or not at all, and a bad one holds up no other.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

const scheme = "watch:"

// Source is a folder that others put files into. It never changes the folder.
type Source struct {
	// Location is "watch:" and a folder or a glob.
	Location   string
	Follow     bool
	BatchAge   time.Duration
	Settle     time.Duration
	DoneSuffix string
	// Options.Once is implied.
	streams.Options
}

// New returns the source with its defaults.
func New() *Source {
	return &Source{BatchAge: follow.DefaultAge, Settle: 10 * time.Second, Options: streams.Defaults()}
}

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:     "watch",
		Summary:  "The complete files of a drop folder, each once and on its own",
		Examples: []string{"rowchute load 'watch:/srv/drop/*.xml' --to @warehouse --follow"},
		Location: &s.Location,
		Schemes:  []string{scheme},
		Params: append(s.Params(), follow.Param(&s.Follow), follow.AgeParam(&s.BatchAge),
			udx.Param{Name: "settle", Value: &s.Settle, Help: "Take a file once it has not changed for this `long`"},
			udx.Param{Name: "done_suffix", Value: &s.DoneSuffix, Help: "Take a file once another exists whose name adds this `suffix`, such as .done"}),
	}
}

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if s.Settle < 0 {
		return nil, udx.Usagef("--settle cannot be negative")
	}
	at, err := follow.OpenFiles(scheme, s.Location, s.BatchAge, req)
	if err != nil {
		return nil, err
	}
	f := &feed{source: s, req: req, root: at.Path, pattern: "**", name: filepath.Base(at.Absolute), known: map[string]*record{}, together: 1}
	if at.Glob {
		f.root, f.pattern = doublestar.SplitPattern(filepath.Clean(at.Path))
		if f.name = streams.GlobStem(at.Absolute); !doublestar.ValidatePattern(f.pattern) {
			return nil, udx.Usagef("%s is neither a folder nor a valid glob", at.Path)
		}
	}
	if f.ready, err = f.scan(); err != nil {
		return nil, err
	}
	return f, ctx.Err()
}

// drop is a file as it was listed.
type drop struct {
	path string
	stamp
}

type stamp struct {
	size int64
	// changed is in nanoseconds. Unlike the time of modification, no copy keeps it.
	changed int64
}

func look(path string) (s stamp, regular bool, err error) {
	var stat unix.Stat_t
	err = unix.Stat(path, &stat)
	return stamp{stat.Size, stat.Ctim.Nano()}, stat.Mode&unix.S_IFMT == unix.S_IFREG, err
}

// scan returns the complete files that are still to be tried, in the order of
// their names, and forgets those that have gone.
func (f *feed) scan() ([]drop, error) {
	if info, err := os.Stat(f.root); err != nil {
		return nil, fmt.Errorf("cannot watch the folder: %w", err)
	} else if !info.IsDir() {
		return nil, udx.Usagef("%s is not a folder; use tail: for a file that grows", f.root)
	}
	var ready []drop
	known := map[string]*record{}
	f.incomplete = 0
	err := doublestar.GlobWalk(visible{os.DirFS(f.root)}, f.pattern, func(relative string, _ fs.DirEntry) error {
		if streams.Hidden(relative) || f.source.passesOver(relative) || !streams.Owns(f.req.Shard, relative) {
			return nil
		}
		d := drop{path: filepath.Join(f.root, relative)}
		var regular bool
		var err error
		if d.stamp, regular, err = look(d.path); errors.Is(err, fs.ErrNotExist) || err == nil && !regular {
			return nil
		}
		if r := f.known[d.path]; r != nil && r.stamp == d.stamp {
			if known[d.path] = r; !r.due() {
				return nil
			}
		}
		if err != nil || f.source.complete(d) { // what cannot be read fails in its turn
			ready = append(ready, d)
		} else {
			f.incomplete++
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", f.root, err)
	}
	f.known = known
	slices.SortFunc(ready, func(a, b drop) int { return strings.Compare(a.path, b.path) })
	return ready, nil
}

// visible keeps a scan out of hidden folders, since lost+found may not be read.
type visible struct{ fs.FS }

func (v visible) Stat(name string) (fs.FileInfo, error) { return fs.Stat(v.FS, name) }

func (v visible) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return streams.Hidden(e.Name()) }), err
}

// passesOver reports whether a name is a marker's, or one that tools give a file
// while they write it.
func (s *Source) passesOver(name string) bool {
	working := []string{".part", ".partial", ".filepart", ".crdownload", ".tmp", ".temp", "._copying_"}
	return slices.Contains(working, strings.ToLower(filepath.Ext(name))) || strings.HasSuffix(name, "~") ||
		s.DoneSuffix != "" && strings.HasSuffix(name, s.DoneSuffix)
}

func (s *Source) complete(d drop) bool {
	if s.DoneSuffix != "" {
		// An older marker belongs to an earlier file of this name.
		marker, markerErr := os.Stat(d.path + s.DoneSuffix)
		file, err := os.Stat(d.path)
		return err == nil && markerErr == nil && !marker.ModTime().Before(file.ModTime()) && !beingWritten(d.path)
	}
	return time.Since(time.Unix(0, d.changed)) >= s.Settle && !beingWritten(d.path)
}
