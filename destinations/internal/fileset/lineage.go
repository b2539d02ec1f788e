package fileset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

var (
	_ udx.LineageStore = (*load)(nil)
	_ udx.Emptier      = (*load)(nil)
)

// storedLineage is a hidden file beside the destination.
type storedLineage struct {
	Version int         `json:"version"`
	Tables  udx.Lineage `json:"tables"`
}

// lineageName is the file of the family whose main table has the suffix.
func (l *load) lineageName(suffix string) string {
	_, name := l.split(suffix)
	return "." + name + ".lineage"
}

// ReadLineage implements udx.LineageStore. Only a family that is named after the
// load's own table has a known place.
func (l *load) ReadLineage(ctx context.Context, family string) (udx.Lineage, error) {
	lineage := udx.Lineage{}
	suffix, ok := strings.CutPrefix(family, l.options.Table)
	if !ok {
		return lineage, nil
	}
	text, err := l.store.read(ctx, l.lineageName(suffix), 0)
	if errors.Is(err, fs.ErrNotExist) {
		return lineage, nil
	}
	var stored storedLineage
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err == nil {
		err = checkVersion(stored.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", l.url(l.lineageName(suffix)), err)
	}
	maps.Copy(lineage, stored.Tables)
	return lineage, nil
}

// WriteLineage implements udx.LineageStore. A lone file needs none, since a later
// load can only replace it.
func (l *load) WriteLineage(_ context.Context, _ string, update func(udx.Lineage) error) error {
	hasSiblings := false
	for name, t := range l.tables {
		_, main := l.split("")
		hasSiblings = hasSiblings || t.copied && name != main
	}
	if l.IsFolder() || hasSiblings {
		l.update = update
	}
	return nil
}

// Empty implements udx.Emptier. It leaves a file that rowchute did not write.
func (l *load) Empty(ctx context.Context, table udx.Table) (bool, error) {
	_, name := l.split(table.Suffix)
	if !l.IsFolder() && (l.checkFile(ctx, name, false) == nil || l.checkFile(ctx, name, true) != nil) {
		return false, ctx.Err()
	}
	l.emptied = append(l.emptied, table.Suffix)
	return true, nil
}

// planLineage adds the lineage's share to a commit's plan.
func (l *load) planLineage(ctx context.Context, finish *cleanup) error {
	if l.update == nil && len(l.emptied) == 0 {
		return nil
	}
	lineage, err := l.ReadLineage(ctx, l.options.Table)
	if err == nil && l.update != nil {
		err = l.update(lineage)
	}
	if err != nil {
		return err
	}
	for _, suffix := range l.emptied {
		_, name := l.split(suffix)
		old, err := l.ownFiles(ctx, name)
		if err != nil {
			return err
		}
		finish.Remove = append(finish.Remove, old...)
		if !l.IsFolder() { // the file is gone, and its name is free for anyone
			delete(lineage, suffix)
		}
	}
	text, err := json.MarshalIndent(storedLineage{formatVersion, lineage}, "", "  ")
	finish.Restore = map[string][]byte{l.lineageName(""): text}
	return err
}
