package tail

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"slices"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// feed loads a slice of a file, or the rest of several, in each transaction.
type feed struct {
	source  *Source
	req     udx.Request
	path    string
	glob    bool
	rotated *regexp.Regexp

	places places
	// read has the files that had no more to give, as they were then.
	read map[string]stamp
	// unpacked is the compressed file that is being read.
	unpacked   *contents
	unpackedID string
	// behind says that the latest slice may not have been the last one.
	behind bool
	// sent counts the bytes of the open transaction.
	sent int64
}

func (f *feed) Describe() udx.Description { return udx.Description{Name: streams.GlobStem(f.path)} }

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) error {
	if f.behind, f.sent = false, 0; !f.req.Shard.Owns(0) {
		return nil
	}
	if !f.req.Browse {
		if err := f.places.load(ctx, f.req.Ledger, "tail "+f.path); err != nil {
			return err
		}
	}
	files, err := f.unread()
	for i, taken := 0, 0; i < len(files) && err == nil; i++ {
		var took, more bool
		if took, more, err = f.readFile(ctx, files[i], out); errors.Is(err, fs.ErrNotExist) || errors.Is(err, errMoved) {
			f.behind, err = true, nil // the next listing will find it
			continue
		}
		if !more {
			f.read[files[i].path] = files[i].stamp
		}
		if took {
			taken++
		}
		if !f.req.Browse && (more || f.sent >= f.source.BatchBytes || taken == follow.BatchFiles) {
			f.behind = f.behind || more || i < len(files)-1
			break
		}
	}
	return err
}

// unread returns the files that may have more to give. Unless the source follows
// them, what is added to a file that has been read waits for the next run.
func (f *feed) unread() ([]logFile, error) {
	files, err := f.list()
	read := map[string]stamp{}
	files = slices.DeleteFunc(files, func(file logFile) bool {
		then, seen := f.read[file.path]
		if seen = seen && (then == file.stamp || !f.source.Follow); seen {
			read[file.path] = then
		}
		return seen || file.size == 0
	})
	f.read = read
	return files, err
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
	f.dropUnpacked()
	return nil
}
