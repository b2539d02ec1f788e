package streams

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Feed returns a feed of the request's share of files: oldest first in a merge,
// and otherwise as they are listed. name is the default table, and scope the
// files' scope in the ledger.
func (o *Options) Feed(ctx context.Context, req udx.Request, name, scope string, files []File) (udx.Feed, error) {
	f := &feed{options: o, description: udx.Description{Name: name}, log: req.Log}
	for i := range files {
		if Owns(req.Shard, files[i].Relative) {
			f.files = append(f.files, &files[i])
		}
	}
	if req.Mode == udx.Merge {
		o.Sort(f.files)
	}
	if o.Once {
		f.history = &history{Options: o, ledger: req.Ledger, scope: scope, listing: files}
		if err := cmp.Or(o.Check(req), checkVersions(files)); err != nil {
			return nil, err
		}
		var err error
		if f.files, err = f.history.unlisted(ctx, f.files); err != nil {
			return nil, err
		}
	}
	for _, file := range f.files {
		f.description.Bytes += file.Size
	}
	return f, ctx.Err()
}

// Sort puts the oldest file first.
func (o *Options) Sort(files []*File) {
	if o.FileOrder == "name" {
		slices.SortFunc(files, func(a, b *File) int { return CompareNames(a.Name, b.Name) })
		return
	}
	SortByAge(files, func(f *File) Age { return Age{Name: f.Name, Modified: f.Modified} })
}

type feed struct {
	options     *Options
	description udx.Description
	log         *slog.Logger
	files       []*File
	// history is nil without Once.
	history *history
	// warnings counts those about files with no record.
	warnings int
}

func (f *feed) Describe() udx.Description { return f.description }

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) (err error) {
	files := f.files
	f.files = nil // so that the list is freed before the commit
	if f.history != nil {
		if files, err = f.history.unloaded(ctx, files); err != nil {
			return err
		}
		out.Count("files loaded before", f.history.loaded)
		out.Count("changed files skipped", f.history.changed)
	}
	line := &lineup{feed: f, out: out}
	defer line.stop()
	return readAhead(ctx, files, func(file *fetched) error { return line.parse(ctx, file) })
}

func (f *feed) stream(fetched *fetched, out udx.Sink) udx.Stream {
	file := fetched.File
	stream := udx.Stream{
		Name: file.Name, Open: fetched.open, Fleeting: file.Fleeting, Constants: f.options.Constants(file.Name),
	}
	if f.history != nil {
		stream.Parsed = func(records int64) {
			f.parsed(file, records, out)
			file = nil
		}
	}
	return stream
}

// maxWarnings keeps a folder of empty files from filling the screen.
const maxWarnings = 10

// parsed marks a file as loaded only if it gave a record. One that gave none may
// have been read with the wrong settings, and must load once they are mended.
func (f *feed) parsed(file *File, records int64, out udx.Sink) {
	if records > 0 {
		f.history.mark(file)
		return
	}
	if f.options.Defer != nil {
		f.options.Defer(file)
		return
	}
	out.Count("files with no record", 1)
	f.warnings++
	if f.warnings <= maxWarnings {
		f.log.Warn(file.Name + " gave no record, so it is not marked as loaded")
	}
}

func (*feed) Close() error { return nil }

// Closing returns the feed with more to do on Close.
func Closing(feed udx.Feed, release func()) udx.Feed { return closing{feed, release} }

type closing struct {
	udx.Feed
	release func()
}

func (c closing) Close() error {
	c.release()
	return c.Feed.Close()
}
