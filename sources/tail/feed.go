package tail

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// feed loads a slice of a file, or the rest of several, in each transaction.
type feed struct {
	source *Source
	req    udx.Request
	path   string
	glob   bool

	places  places
	format1 format1Places
	// since is the time of the newest file at the table's first run, or zero until it is read.
	since int64
	// sinceSaved says that the ledger has it.
	sinceSaved bool

	// listed has the files of the latest listing, and live the named ones that are not rotated.
	listed map[fileID]*logFile
	live   []*logFile
	// finished has the files that had no more to give.
	finished map[fileID]finish
	// unpacked is the compressed file that is being read, over several transactions.
	unpacked *openLog

	// behind says that the latest slice may not have been the last one.
	behind bool
	// sent counts the bytes of the open transaction.
	sent int64
}

// finish is a file as it was when it had no more to give. A copy has none only
// for as long as its original stays as it was.
type finish struct{ file, original *logFile }

func (f *feed) Describe() udx.Description { return udx.Description{Name: streams.GlobStem(f.path)} }

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) error {
	f.behind, f.sent, f.places.current = false, 0, map[string]bool{}
	if !f.req.Shard.Owns(0) {
		return nil
	}
	files, err := f.unread()
	if err != nil || len(files) == 0 {
		return err
	}
	if err := f.readSince(ctx); err != nil {
		return err
	}
	for i, file := range files {
		more, err := f.readFile(ctx, file, out)
		if errors.Is(err, errMoved) && f.req.Browse {
			continue
		}
		// Newer files wait for the next listing, which finds the file under its new name.
		if errors.Is(err, errMoved) {
			f.behind = true
			return nil
		}
		if err != nil {
			return err
		}
		if !f.req.Browse && (more || f.sent >= f.source.BatchBytes || i+1 == follow.BatchFiles) {
			f.behind = more || i+1 < len(files)
			return nil
		}
	}
	return nil
}

// unread lists the files, and returns those that may have more to give. Unless the
// source follows them, what is added to a finished file waits for the next run.
func (f *feed) unread() ([]*logFile, error) {
	files, err := f.list()
	if err != nil {
		return nil, err
	}
	f.listed, f.live = map[fileID]*logFile{}, nil
	for _, file := range files {
		f.listed[file.id] = file
		if file.live() && file.reach == named {
			f.live = append(f.live, file)
		}
	}
	changed := func(then *logFile) bool {
		return then != nil && (f.listed[then.id] == nil || *f.listed[then.id] != *then)
	}
	for id, then := range f.finished {
		if f.source.Follow && (changed(then.file) || changed(then.original)) {
			delete(f.finished, id)
		}
	}
	return slices.DeleteFunc(files, func(file *logFile) bool {
		then, finished := f.finished[file.id]
		return finished && then.file.device == file.device || file.size == 0
	}), nil
}

// readSince finds out when the table's first run was, which may be now.
func (f *feed) readSince(ctx context.Context) error {
	if f.since != 0 {
		return nil
	}
	entries, err := f.places.get(ctx, sinceKey)
	if stored, found := entries[sinceKey]; found {
		f.since, err = strconv.ParseInt(stored, 10, 64)
		f.sinceSaved = true
		return err
	}
	for _, file := range f.listed {
		f.since = max(f.since, file.modified)
	}
	return err
}

// predatesJob reports whether a file is an archive that the location never named.
func (f *feed) predatesJob(file *logFile) bool {
	return file.reach != named && file.modified <= f.since
}

// save has the open transaction store a log's place.
func (f *feed) save(ctx context.Context, log *openLog, p *place) error {
	if !f.sinceSaved {
		f.places.put(sinceKey, strconv.FormatInt(f.since, 10))
		f.sinceSaved = true
	}
	return f.places.save(ctx, log, p)
}

func (f *feed) Committed(ctx context.Context) (more bool, err error) {
	if f.behind || !f.source.Follow {
		return f.behind, nil
	}
	return follow.Until(ctx, f.source.BatchAge, func() (bool, error) {
		files, err := f.unread()
		return len(files) > 0 && f.req.Shard.Owns(0), err
	})
}

func (f *feed) Close() error {
	if f.unpacked != nil {
		f.unpacked.text.Close()
		f.unpacked = nil
	}
	return nil
}
