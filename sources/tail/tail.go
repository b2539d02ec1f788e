// Package tail is the source for a growing log of FIX messages or JSON lines. It
// follows the log across rotation, and keeps its place in the ledger.
package tail

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	f := &feed{source: s, req: req, path: at.Absolute, glob: at.Glob, finished: map[fileID]finish{}}
	f.places.byStart, f.format1.byScope = map[string][]*place{}, map[string][]*format1Place{}
	if !req.Browse {
		f.places.ledger, f.format1.ledger = req.Ledger, req.Ledger
	}
	files, err := f.list()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 && !s.Follow && !f.glob {
		return nil, fmt.Errorf("cannot read %s: %w", f.path, fs.ErrNotExist)
	}
	return f, ctx.Err()
}
