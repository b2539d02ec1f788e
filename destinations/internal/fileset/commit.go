package fileset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rowchute/rowchute/udx"
)

const partPrefix = "part-"

// isPart reports whether rowchute named a file in a folder.
func isPart(name string) bool {
	fields := strings.Split(strings.TrimPrefix(path.Base(name), partPrefix), "-")
	_, err := time.Parse(idTime, fields[0])
	return err == nil && len(fields) == 3 && strings.HasPrefix(path.Base(name), partPrefix) && strings.Count(fields[2], ".") == 1
}

// Commit implements udx.Load.
func (l *load) Commit(ctx context.Context) error {
	if len(l.tables) == 1 && len(l.files) == 0 && l.options.Mode != udx.Replace {
		return nil
	}
	if err := l.store.create(); err != nil {
		return err
	}
	unlock, err := l.store.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	hidden := make([]staged, len(l.files))
	defer discard(ctx, hidden)
	err = each(ctx, len(l.files), func(ctx context.Context, i int) (err error) {
		f := l.files[i]
		if f.draft != nil {
			hidden[i], err = f.draft.stage(ctx, f.name)
		} else {
			hidden[i], err = l.store.stage(ctx, f.name, io.NewSectionReader(&l.scratch, f.offset, f.size))
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(l.files) == 1 && !l.IsFolder() && l.update == nil && len(l.emptied) == 0 {
		if err := l.checkFile(ctx, l.files[0].name, l.files[0].overwrite); err != nil {
			return err
		}
		if err = hidden[0].reveal(ctx, l.files[0].overwrite); errors.Is(err, errUnanswered) {
			return fmt.Errorf("%w: %w", udx.ErrCommitUnknown, err)
		}
		return cmp.Or(err, l.store.sync())
	}
	return l.journal.run(ctx, l.plan, func(ctx context.Context) error { return l.reveal(ctx, hidden) })
}

// plan checks that nothing has changed under the load. It returns what undoes
// the commit, and what completes it once the new files are all there.
func (l *load) plan(ctx context.Context) (undo, finish cleanup, _ error) {
	undo.Revert = map[string]string{}
	for i, f := range l.files {
		if !l.IsFolder() {
			if err := l.checkFile(ctx, f.name, f.overwrite); err != nil {
				return undo, finish, err
			}
		}
		made := f.name
		if f.overwrite {
			if _, err := l.store.read(ctx, f.name, 1); err == nil {
				made = fmt.Sprintf(".replaced-%s-%d", l.id, i)
				undo.Revert[f.name], finish.Remove = made, append(finish.Remove, made)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return undo, finish, err
			}
		}
		undo.Remove = append(undo.Remove, made)
	}
	if err := l.planLineage(ctx, &finish); err != nil {
		return undo, finish, err
	}
	if l.options.Mode == udx.Replace && !slices.ContainsFunc(slices.Collect(maps.Values(l.tables)), func(t *table) bool { return t.copied }) {
		// An empty input has no columns to write, but still replaces the old rows.
		_, name := l.split("")
		old, err := l.ownFiles(ctx, name)
		return undo, cleanup{Remove: append(old, finish.Remove...)}, err
	}
	undo.Restore = map[string][]byte{}
	for _, t := range l.tables {
		if t.manifest == nil {
			continue
		}
		now, err := l.readManifest(ctx, t)
		if err == nil && !t.replace && !bytes.Equal(now, t.found) && !bytes.Equal(now, t.manifest) {
			err = fmt.Errorf("the columns of %s changed: %w", l.url(t.name), udx.ErrConflict)
		}
		if err != nil {
			return undo, finish, err
		}
		switch name := t.name + "/" + manifestName; {
		case now == nil:
			undo.Remove = append(undo.Remove, name)
		case !bytes.Equal(now, t.manifest):
			undo.Restore[name] = now
		}
		t.found = now
		if t.replace {
			old, err := l.ownFiles(ctx, t.name)
			if err != nil {
				return undo, finish, err
			}
			finish.Remove = append(finish.Remove, old...)
		}
	}
	return undo, finish, nil
}

// ownFiles returns the files of a table that rowchute wrote.
func (l *load) ownFiles(ctx context.Context, table string) ([]string, error) {
	if !l.IsFolder() {
		return []string{table}, l.checkFile(ctx, table, true)
	}
	names, err := l.store.list(ctx, table)
	return slices.DeleteFunc(names, func(name string) bool { return !isPart(name) }), err
}

func (l *load) reveal(ctx context.Context, hidden []staged) error {
	// A kill shows a part of the load only between the first reveal and the last.
	if err := cmp.Or(each(ctx, len(hidden), func(_ context.Context, i int) error { return hidden[i].ready() }), l.store.sync()); err != nil {
		return err
	}
	err := each(ctx, len(hidden), func(ctx context.Context, i int) error { return hidden[i].reveal(ctx, l.files[i].overwrite) })
	for _, t := range l.tables {
		if err == nil && t.manifest != nil && !bytes.Equal(t.manifest, t.found) {
			err = put(ctx, l.store, t.name+"/"+manifestName, t.manifest, true)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: %w", udx.ErrConflict, err)
	}
	return err
}
