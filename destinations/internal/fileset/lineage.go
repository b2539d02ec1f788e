package fileset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// storedLineage is a hidden file beside the destination.
type storedLineage struct {
	Version int            `json:"version"`
	Tables  lineage.Record `json:"tables"`
}

func (l *load) lineageName() string {
	_, name := l.split("")
	return "." + name + ".lineage"
}

// ReadLineage implements lineage.Store.
func (l *load) ReadLineage(ctx context.Context) (lineage.Record, error) {
	var stored storedLineage
	text, err := l.store.read(ctx, l.lineageName(), 0)
	if errors.Is(err, fs.ErrNotExist) {
		return lineage.Record{}, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err == nil {
		err = checkVersion(stored.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", l.url(l.lineageName()), err)
	}
	record := lineage.Record{}
	maps.Copy(record, stored.Tables)
	return record, nil
}

// WriteLineage implements lineage.Store. A lone file needs none, since a later
// load can only replace it.
func (l *load) WriteLineage(_ context.Context, update lineage.Update) error {
	if _, main := update.New[""]; l.IsFolder() || !main || len(update.New) > 1 {
		l.update = &update
	}
	return nil
}

// Empty implements lineage.Store. It leaves a file that rowchute did not write.
func (l *load) Empty(ctx context.Context, was udx.Table) (bool, error) {
	_, name := l.split(was.Suffix)
	if !l.IsFolder() && (l.checkFile(ctx, name, false) == nil || l.checkFile(ctx, name, true) != nil) {
		return false, ctx.Err()
	}
	l.emptied = append(l.emptied, name)
	return true, nil
}

// planLineage adds the lineage's share to a commit's plan.
func (l *load) planLineage(ctx context.Context, finish *cleanup) error {
	for _, name := range l.emptied {
		old, err := l.ownFiles(ctx, name)
		if err != nil {
			return err
		}
		finish.Remove = append(finish.Remove, old...)
	}
	if l.update == nil {
		return nil
	}
	record, err := l.ReadLineage(ctx)
	if err == nil {
		err = l.update.Apply(record)
	}
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(storedLineage{formatVersion, record}, "", "  ")
	finish.Restore = map[string][]byte{l.lineageName(): text}
	return err
}
