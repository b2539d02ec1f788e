package watch

import (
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

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// drop is what has become of a file in the folder, since it last changed.
type drop struct {
	stamp
	// done marks a file that is loaded, or has been found to hold no record.
	done bool
	// alone marks a file that needs a transaction of its own.
	alone bool
	// warned marks a file that has been reported for holding up a merge.
	warned bool

	failures               int
	triedTwice, filesFault bool
	retryAt                time.Time
	// commitsBefore is the feed's count of commits when the file first failed.
	commitsBefore int
}

type stamp struct {
	size int64
	// The times are in nanoseconds. A copy may keep modified, but never changed.
	modified, changed int64
}

func look(path string) (s stamp, regular bool, err error) {
	var stat unix.Stat_t
	err = unix.Stat(path, &stat)
	return stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}, stat.Mode&unix.S_IFMT == unix.S_IFREG, err
}

// scan queues the complete files that are still to be tried, oldest first.
func (f *feed) scan() error {
	files, err := f.list()
	if err != nil {
		return err
	}
	f.source.Sort(files)
	f.queue, f.screened, f.incomplete = nil, false, 0
	merging, anyDue := f.req.Mode == udx.Merge, false
	for i, file := range files {
		d := f.drops[file.Name]
		arriving := f.source.arriving(file.Name, d.stamp)
		if arriving && merging {
			// Its values would overwrite those of the newer files, so they wait for it.
			f.incomplete += int64(len(files) - i)
			if stalled := time.Since(time.Unix(0, d.changed)) > time.Minute; stalled && !d.warned {
				f.req.Log.Warn("newer files wait, since " + file.Name + " is still arriving")
				d.warned = true
			}
			break
		}
		if arriving || !f.source.marked(file.Name) {
			f.incomplete++
			continue
		}
		due := time.Now().After(d.retryAt)
		anyDue = anyDue || due
		// For the same reason, a file that the destination refused gets a try before any newer one.
		if due || merging && !d.filesFault {
			f.queue = append(f.queue, file)
		}
	}
	if !anyDue {
		f.queue = nil
	}
	return nil
}

// list returns the files that are not done with, and forgets those that have gone.
func (f *feed) list() (files []*streams.File, _ error) {
	info, err := os.Stat(f.root)
	if err != nil {
		return nil, fmt.Errorf("cannot watch the folder: %w", err)
	}
	if !info.IsDir() {
		return nil, udx.Usagef("%s is not a folder; use tail: for a file that grows", f.root)
	}
	drops := map[string]*drop{}
	visit := func(relative string, _ fs.DirEntry) error {
		if streams.Hidden(relative) || f.source.passesOver(relative) || !streams.Owns(f.req.Shard, relative) {
			return nil
		}
		// A file that cannot be looked at is listed, and fails in its turn.
		path := filepath.Join(f.root, relative)
		now, regular, err := look(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && (!regular || now.size == 0) {
			return nil
		}
		d := f.drops[path]
		if d == nil || d.stamp != now {
			d = &drop{stamp: now}
		}
		drops[path] = d
		if !d.done {
			files = append(files, new(streams.LocalFile(path, relative, streams.Resolve(path), now.size, now.modified)))
		}
		return nil
	}
	err = doublestar.GlobWalk(visible{os.DirFS(f.root)}, f.pattern, visit,
		doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", f.root, err)
	}
	f.drops = drops
	return files, nil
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

// arriving reports whether a file's sender may still be at work on it.
func (s *Source) arriving(path string, now stamp) bool {
	vouchedFor := s.DoneSuffix != "" && s.marked(path)
	return !vouchedFor && time.Since(time.Unix(0, now.changed)) < s.Settle || beingWritten(path)
}

// marked reports whether a file has its marker, if it needs one.
func (s *Source) marked(path string) bool {
	if s.DoneSuffix == "" {
		return true
	}
	marker, markerErr := os.Stat(path + s.DoneSuffix)
	file, err := os.Stat(path)
	// An older marker belongs to an earlier file of this name.
	return err == nil && markerErr == nil && !marker.ModTime().Before(file.ModTime())
}
