package tail

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// logFile is a file as it was listed.
type logFile struct {
	// name is as the location spells it, and path has no links in it.
	name, path string
	// log is the path that the file had before it was rotated or compressed.
	log string
	status
	reach reach
	// still marks a file that has not changed for stillAfter, and closed a still
	// one that has been rotated, so that nothing more will be added.
	still, closed bool
}

// reach says how a file came to be listed, and so what is loaded from it.
type reach int

const (
	// A named file is the location's own, and is loaded whole.
	named reach = iota
	// A sibling was rotated out of the location's sight, as app.log.1 is for *.log.
	// It is loaded unless it was there before the first run.
	sibling
	// A neighbour may be the earlier target of a link. It is only finished, never begun.
	neighbour
)

// stillAfter is how long a writer may pause in a line, or go on with a rotated file.
const stillAfter = time.Minute

// live reports whether the file has its log's own name.
func (f *logFile) live() bool { return f.path == f.log }

func (f *logFile) packed() bool { return streams.Uncompressed(f.path) != f.path }

// list returns the log's files, oldest first, each once however many links lead to it.
func (f *feed) list() ([]*logFile, error) {
	find := f.findRotated
	if f.glob {
		find = f.findMatches
	}
	found, err := find()
	if err != nil {
		return nil, err
	}
	type inode struct{ device, number uint64 }
	var files []*logFile
	seen := map[inode]bool{}
	for i := 0; i < len(found); i++ {
		file := found[i]
		file.status, err = statusOf(file.name)
		switch {
		case errors.Is(err, fs.ErrNotExist): // it has just been rotated
			continue
		case err != nil:
			return nil, streams.CannotRead(file.name, err)
		case file.isFolder() && file.name == f.path:
			return nil, udx.Usagef("%s is a folder; name a log or a glob of logs, or use watch: for whole files", f.path)
		case !file.isRegular() || seen[inode{file.device, file.id.Inode}]:
			continue
		}
		seen[inode{file.device, file.id.Inode}] = true
		file.path = streams.Resolve(file.name)
		files = append(files, file)
		if _, err := os.Readlink(file.name); err == nil && file.reach == named {
			beside, err := findBeside(file.path)
			if err != nil {
				return nil, err
			}
			found = append(found, beside...)
		}
	}
	f.classify(files)
	streams.SortByAge(files, func(file *logFile) streams.Age {
		return streams.Age{Name: file.path, Modified: file.modified, Log: file.log}
	})
	return files, nil
}

// classify finds each file's log, and whether its writer has finished with it.
func (f *feed) classify(files []*logFile) {
	logs := map[string]bool{}
	for _, file := range files {
		logs[file.path] = true
	}
	folder, name := filepath.Split(f.path)
	own := filepath.Join(streams.Resolve(folder), name)
	for _, file := range files {
		log := streams.LogOf(file.path)
		switch {
		case file.name == f.path:
			file.log = file.path
		case !f.glob && streams.RotatedFrom(file.path, own):
			file.log = own
		case logs[log] || strings.ContainsFunc(filepath.Ext(log), unicode.IsLetter):
			file.log = log
		default: // part-1 is not rotated from part
			file.log = streams.Uncompressed(file.path)
		}
		file.still = time.Since(time.Unix(0, file.modified)) > stillAfter
		// A glob's app.log.20240131 may be today's log, unless there is an app.log.
		file.closed = file.still && !file.live() && (!f.glob || logs[file.log])
	}
}

// findRotated returns a log and the names that rotation gives it: fix.log.1,
// fix.log-20240131.gz. Names with the number before the extension might be other
// logs, and take a glob.
func (f *feed) findRotated() ([]*logFile, error) {
	found := []*logFile{{name: f.path}}
	paths, err := pathsBeside(f.path)
	for _, path := range paths {
		if streams.RotatedFrom(path, f.path) {
			found = append(found, &logFile{name: path})
		} else if streams.Uncompressed(path) == f.path {
			found = append(found, &logFile{name: path, reach: sibling})
		}
	}
	return found, err
}

// findMatches returns a glob's matches, and the files that matched until they were rotated.
func (f *feed) findMatches() (found []*logFile, _ error) {
	matches, err := doublestar.FilepathGlob(f.path, doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	for _, path := range matches {
		found = append(found, &logFile{name: path})
	}
	longer, err := doublestar.FilepathGlob(f.path+"[-._]*", doublestar.WithFailOnIOErrors())
	for _, path := range longer {
		if doublestar.MatchUnvalidated(f.path, streams.LogOf(path)) ||
			doublestar.MatchUnvalidated(f.path, streams.Uncompressed(path)) {
			found = append(found, &logFile{name: path, reach: sibling})
		}
	}
	return found, err
}

// findBeside returns what rotation may have left beside the target of a link.
func findBeside(target string) (found []*logFile, _ error) {
	paths, err := pathsBeside(target)
	for _, path := range paths {
		if streams.RotatedFrom(path, target) {
			found = append(found, &logFile{name: path, reach: sibling})
		} else if streams.Pattern(path) == streams.Pattern(target) {
			found = append(found, &logFile{name: path, reach: neighbour})
		}
	}
	return found, err
}

// pathsBeside returns the other paths in a file's folder.
func pathsBeside(path string) (paths []string, _ error) {
	folder, _ := filepath.Split(path)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		paths = append(paths, folder+entry.Name())
	}
	return slices.DeleteFunc(paths, func(other string) bool { return other == path }), err
}
