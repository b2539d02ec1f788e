package fileset

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

type load struct {
	Settings
	format    Format
	options   udx.LoadOptions
	fileBytes int
	store     store
	journal   journal
	// id makes the names of the load's files unique, and sorts them by time.
	id     string
	tables map[string]*table
	// scratch holds the files that have no draft, one after the other.
	scratch tempfile.Buffer
	files   []pendingFile
	// update, if set, is stored by the commit, which removes the files of the tables
	// whose suffixes are in emptied.
	update  func(udx.Lineage) error
	emptied []string
}

// table is a file or a folder.
type table struct {
	name    string
	columns []udx.Column
	// partitionBy is nil unless the table is partitioned.
	partitionBy []string
	// found is the manifest as the load found it, and manifest as it will be.
	found, manifest []byte
	// replace and copied say what Copy did.
	replace, copied bool
}

type pendingFile struct {
	name string
	// The content is in the draft, if there is one, and else in the load's scratch.
	draft        *draft
	offset, size int64
	overwrite    bool
}

const idTime = "20060102T150405Z"

func newLoadID() string {
	return time.Now().UTC().Format(idTime) + "-" + strings.ToLower(rand.Text()[:12])
}

// start finds out, before any data moves, whether the load can succeed.
func (l *load) start(ctx context.Context) error {
	unlock, err := l.store.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := l.journal.settle(ctx); err != nil {
		return err
	}
	main, err := l.table(ctx, "")
	if err != nil {
		return err
	}
	if l.IsFolder() {
		return nil
	}
	return l.checkFile(ctx, main.name, l.options.Mode == udx.Replace)
}

func (l *load) url(name string) string {
	parent, _ := l.split("")
	return parent + name
}

// table returns the table that has a suffix, reading its manifest the first time.
func (l *load) table(ctx context.Context, suffix string) (*table, error) {
	_, name := l.split(suffix)
	if t := l.tables[name]; t != nil {
		return t, nil
	}
	t := &table{name: name}
	var err error
	if t.found, err = l.readManifest(ctx, t); err != nil {
		return nil, err
	}
	switch {
	case l.IsFolder():
		if _, err := l.store.read(ctx, name, 1); err == nil {
			return nil, udx.Usagef("%s is a file, so it cannot be a folder of files: move it away, or choose another name", l.url(name))
		}
	case t.found != nil:
		return nil, l.folderError(name)
	}
	if t.found != nil && l.options.Mode != udx.Replace {
		if t.columns, t.partitionBy, err = decodeManifest(t.found); err != nil {
			return nil, fmt.Errorf("cannot use %s/%s: %w", l.url(name), manifestName, err)
		}
	}
	l.tables[name] = t
	return t, nil
}

func (l *load) folderError(name string) error {
	return udx.Usagef("%[1]s is a folder: end the path with a slash, as in %[1]s/, to load into it", l.url(name))
}

func (l *load) readManifest(ctx context.Context, t *table) ([]byte, error) {
	text, err := l.store.read(ctx, t.name+"/"+manifestName, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// signatureReach is how far from either end of a file its Signature may be.
const signatureReach = 256 << 10

// checkFile refuses a table that is one file if writing it would lose data.
func (l *load) checkFile(ctx context.Context, name string, replace bool) error {
	for _, reach := range []int64{-signatureReach, signatureReach} {
		part, err := l.store.read(ctx, name, reach)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case errors.Is(err, errFolder):
			return l.folderError(name)
		case err != nil:
			return err
		case !replace:
			return fmt.Errorf("%s exists, and rows cannot be added to a finished file: use --mode replace, "+
				"or load into a folder, whose path ends in %s/ and which gains a file each time", l.url(name), l.format.Extension)
		case bytes.Contains(part, []byte(Signature)):
			return nil
		}
	}
	return fmt.Errorf("%s was not written by rowchute, so it is not replaced: remove it, or choose another name", l.url(name))
}

// Table implements udx.Load. A table that is to be replaced starts afresh.
func (l *load) Table(ctx context.Context, name string) (*udx.Table, error) {
	var suffix string
	if name != l.options.Table {
		suffix = "_" + strings.TrimPrefix(name, l.options.Table+"_")
	}
	t, err := l.table(ctx, suffix)
	if err != nil {
		return nil, err
	}
	exists := t.found != nil
	if !l.IsFolder() {
		_, err := l.store.read(ctx, t.name, 1)
		exists = !errors.Is(err, fs.ErrNotExist)
	}
	if !exists {
		return nil, nil
	}
	return &udx.Table{Name: name, Suffix: suffix, Columns: slices.Clone(t.columns), Afresh: t.columns == nil}, nil
}

// Apply implements udx.Load.
func (l *load) Apply(ctx context.Context, changes []udx.Change) error {
	if slices.ContainsFunc(changes, func(c udx.Change) bool { return c.Create }) {
		l.options.Log.Info("-- That SQL has not been run. Run it in the database that is to query the files.")
	}
	for _, c := range changes {
		t, err := l.table(ctx, c.Table.Suffix)
		if err != nil {
			return err
		}
		if c.Create && t.columns != nil {
			return udx.Usagef("cannot tell whether %s holds table %s: name the load with --table", l.url(t.name), c.Table.Name)
		} else if c.Create {
			t.columns, t.partitionBy = slices.Clone(c.Table.Columns), nil
			keys, err := findColumns(t.columns, l.PartitionBy)
			if err != nil && c.Table.Suffix == "" {
				return err
			} else if err != nil {
				l.options.Log.Info(fmt.Sprintf("table %s lacks the partition columns, so it is not partitioned", c.Table.Name))
			}
			for _, key := range keys {
				t.partitionBy = append(t.partitionBy, t.columns[key].Name)
			}
		}
		t.columns = append(t.columns, c.Add...)
		for _, longer := range c.Lengthen {
			t.columns[slices.Index(sqldialect.Names(t.columns), longer.Name)].Type = longer.Type
		}
	}
	return nil
}

// Copy implements udx.Load.
func (l *load) Copy(ctx context.Context, given udx.Table, mode udx.Mode, rows udx.Rows) (int64, error) {
	t, err := l.table(ctx, given.Suffix)
	if err != nil {
		return 0, err
	}
	t.replace, t.copied = mode == udx.Replace, true
	if _, lacks := findColumns(t.columns, l.PartitionBy); len(l.PartitionBy) > 0 && (lacks == nil || given.Suffix == "") &&
		!slices.EqualFunc(l.PartitionBy, t.partitionBy, udx.SameName) {
		return 0, udx.Usagef("%s is partitioned by %q, not by %q: leave --partition-by out, or use --mode replace",
			l.url(t.name), t.partitionBy, l.PartitionBy)
	}
	if l.IsFolder() {
		t.manifest, err = encodeManifest(t.columns, t.partitionBy)
	} else {
		err = l.checkFile(ctx, t.name, t.replace)
	}
	if err != nil {
		return 0, err
	}
	w, err := newTableWriter(l, t, given.Columns, rows)
	if err != nil {
		return 0, err
	}
	err = w.write(ctx)
	return w.accepted, err
}

// Close implements udx.Load.
func (l *load) Close() error {
	l.store.close()
	for _, f := range l.files {
		if f.draft != nil {
			f.draft.close()
		}
	}
	return l.scratch.Close()
}
