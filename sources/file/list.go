package file

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// listing collects files, each once however many links lead to it.
type listing struct {
	guard udx.Guard
	root  string
	seen  map[string]bool // by resolved path
	files []streams.File
}

// find lists what path matches, and returns the default table's name.
func (l *listing) find(ctx context.Context, path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); err != nil && strings.ContainsAny(path, streams.Wildcards) {
		return streams.GlobStem(absolute), l.glob(ctx, path)
	}
	if err := l.allow(path); err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", streams.CannotRead(path, err)
	case info.IsDir():
		l.root = path
		return filepath.Base(absolute), l.collect(ctx, []string{path}, "the folder "+path+" holds no files")
	case info.Mode().IsRegular():
		l.root = filepath.Dir(path)
		return streams.Stem(path), l.add(ctx, []string{path})
	}
	l.files = append(l.files, namedPipe(path))
	return streams.Stem(path), nil
}

func (l *listing) glob(ctx context.Context, pattern string) error {
	l.root, _ = doublestar.SplitPattern(filepath.Clean(pattern))
	if err := l.allow(l.root); err != nil {
		return err
	}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // a link may lead in a circle
	}
	matches, err := doublestar.FilepathGlob(pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return udx.Usagef("%s is neither a file nor a valid glob", pattern)
	} else if err != nil {
		return streams.CannotRead(pattern, err)
	}
	matches = slices.DeleteFunc(matches, func(match string) bool {
		return streams.Hidden(l.relative(match)) && !streams.Hidden(l.relative(pattern))
	})
	slices.Sort(matches)
	return l.collect(ctx, matches, "no file matches "+pattern)
}

func (l *listing) collect(ctx context.Context, paths []string, ifNone string) error {
	if err := l.add(ctx, paths); err != nil {
		return err
	}
	if len(l.files) == 0 {
		return errors.New(ifNone)
	}
	slices.SortFunc(l.files, func(a, b streams.File) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// add lists files, and all that folders hold.
func (l *listing) add(ctx context.Context, paths []string) error {
	var lastFolder, resolvedFolder string
	for some := range slices.Chunk(paths, 1024) {
		for i, info := range lstatAll(some) {
			path := some[i]
			if err := errors.Join(ctx.Err(), l.allow(path)); err != nil {
				return err
			}
			var resolved string
			if info != nil && info.Mode().IsRegular() {
				// Dir would cancel a ".." against a link before it.
				folder, name := filepath.Split(path)
				if folder != lastFolder || resolvedFolder == "" {
					lastFolder, resolvedFolder = folder, streams.Resolve(folder+".")
				}
				resolved = filepath.Join(resolvedFolder, name)
			} else {
				var err error
				if info, err = os.Stat(path); err != nil {
					return streams.CannotRead(path, err)
				}
				resolved = streams.Resolve(path)
			}
			if err := l.addResolved(ctx, path, resolved, info); err != nil {
				return err
			}
		}
	}
	return nil
}

// lstatAll looks at paths on all cores. It leaves nil where that fails.
func lstatAll(paths []string) []fs.FileInfo {
	const share = 128
	infos := make([]fs.FileInfo, len(paths))
	var wg sync.WaitGroup
	for start := 0; start < len(paths); start += share {
		wg.Go(func() {
			for i := start; i < min(start+share, len(paths)); i++ {
				infos[i], _ = os.Lstat(paths[i])
			}
		})
	}
	wg.Wait()
	return infos
}

func (l *listing) addResolved(ctx context.Context, path, resolved string, info fs.FileInfo) error {
	if l.seen[resolved] {
		return nil
	}
	l.seen[resolved] = true
	if info.Mode().IsRegular() {
		file := streams.LocalFile(path, l.relative(path), resolved, info.Size(), info.ModTime().UnixNano())
		l.files = append(l.files, file)
	}
	if !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return streams.CannotRead(path, err)
	}
	folder, inside := strings.TrimPrefix(strings.TrimSuffix(path, "/")+"/", "./"), make([]string, 0, len(entries))
	for _, entry := range entries {
		if !streams.Hidden(entry.Name()) {
			inside = append(inside, folder+entry.Name())
		}
	}
	return l.add(ctx, inside)
}

func (l *listing) relative(path string) string {
	if relative, err := filepath.Rel(l.root, path); err == nil {
		return relative
	}
	return path
}

func (l *listing) allow(path string) error {
	if l.guard == nil {
		return nil
	}
	return l.guard.Path(path)
}
