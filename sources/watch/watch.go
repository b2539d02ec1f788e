// Package watch is the source for a drop folder. It takes each file once it is
// complete. Each loads whole or not at all, and a bad one holds up no other.
package watch

import (
	"context"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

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
	f := &feed{source: s, req: req, root: at.Path, pattern: "**", name: filepath.Base(at.Absolute), batchLimit: 1}
	if at.Glob {
		f.root, f.pattern = doublestar.SplitPattern(filepath.Clean(at.Path))
		f.name = streams.GlobStem(at.Absolute)
		if !doublestar.ValidatePattern(f.pattern) {
			return nil, udx.Usagef("%s is neither a folder nor a valid glob", at.Path)
		}
	}
	if err := f.scan(); err != nil {
		return nil, err
	}
	return f, ctx.Err()
}
