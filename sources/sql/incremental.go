package sql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

// maxWindowRows bounds the ledger and the memory, at 8 bytes a row.
const maxWindowRows = 4_000_000

// window makes a read incremental. Every row below a floor has been loaded. Of the
// rows at or above it, those that have been loaded are known by their hashes.
// Each run raises the floor to the look-back's distance below the highest value.
// A row with no point, such as NULL, is always above the floor.
type window struct {
	relation *relation
	column   int
	scope    string
	stored   map[string]string
	past     mark
	next     mark
	// pastColumns and nextColumns are the indexes of the marks' Columns.
	pastColumns, nextColumns []int
	// byKey says that a row's hash covers only its key and its point.
	byKey bool

	mu sync.Mutex
	// matched marks the past hashes that rows have used, since equal rows count one by one.
	matched []bool
}

// resume narrows a relation to the rows that earlier loads may have missed.
func (f *feed) resume(ctx context.Context, r *relation) (err error) {
	w := &window{relation: r}
	if w.column, err = r.need("--incremental", f.settings.Incremental); err != nil {
		return err
	}
	c := &r.columns[w.column]
	// SQLite keeps its dates as text.
	if kind := c.Type.Kind; !hasDate(kind) && !slices.Contains([]udx.Kind{udx.Integer, udx.Decimal, udx.Float, udx.Text}, kind) {
		return udx.Usagef("--incremental needs a number, date or timestamp column, and %q is of type %s", c.Path, c.Type)
	}
	if kind := c.Type.Kind; kind != udx.Text && c.Read == nil {
		if _, err := lookBack(f.settings.LookBack, kind); err != nil {
			return err
		}
	}
	w.scope = f.scope(r, c.Path)
	if w.stored, err = f.request.Ledger.Get(ctx, w.scope); err != nil {
		return err
	}
	if w.past, err = loadMark(w.stored); err != nil {
		return err
	}
	r.window = w
	return w.chooseColumns(f.request)
}

// scope names what is read. The SQL may hold anything, so only its hash is stored.
func (f *feed) scope(r *relation, column string) string {
	shard := f.request.Shard
	if shard.Count <= 1 {
		shard = udx.Shard{}
	}
	schema := cmp.Or(r.schema, f.location.SearchPath)
	what := fmt.Sprintf("%q %d/%d", []string{f.place(), schema, r.table, r.query, trimWhere(f.settings.Where), column}, shard.Index, shard.Count)
	return fmt.Sprintf("sql %.60s %016x", r.name(), xxhash.Sum64String(what))
}

// chooseColumns decides what tells one row from another. In an append, a row whose
// key and point have been loaded must not come again, whatever else has changed.
// Otherwise any change makes a new row.
func (w *window) chooseColumns(req udx.Request) error {
	r := w.relation
	var identity []int
	if key := r.key(); len(key) > 0 && req.Mode != udx.Merge {
		identity, w.byKey = key, true
	}
	names := req.Columns
	if len(names) > 0 {
		names = slices.Concat(names, r.paths(append(identity, w.column)))
		if req.Mode != udx.Merge {
			names = append(names, w.past.Columns...)
		}
	}
	if err := r.choose(names, req.Renamed); err != nil {
		return err
	}
	w.nextColumns = r.chosen
	if identity != nil {
		w.nextColumns = append(identity, w.column)
	}
	w.next.Columns = r.paths(w.nextColumns)
	for _, i := range w.nextColumns {
		w.next.Types = append(w.next.Types, spelling(r.columns[i].Type))
	}
	if req.Mode == udx.Merge {
		w.forgetIfAltered()
		return nil
	}
	for n, name := range w.past.Columns {
		i, change := r.find(name), "has gone"
		if i >= 0 {
			now := spelling(r.columns[i].Type)
			if now == w.past.Types[n] {
				w.pastColumns = append(w.pastColumns, i)
				continue
			}
			change = fmt.Sprintf("has changed from %s to %s", w.past.Types[n], now)
		}
		return fmt.Errorf("column %q %s, so the rows that were loaded last cannot be recognised; load once with --mode merge, or restore the column", name, change)
	}
	return nil
}

// forgetIfAltered has the window merged again, which does no harm, unless the past
// hashes would show every change.
func (w *window) forgetIfAltered() {
	w.pastColumns = w.nextColumns
	if slices.Equal(w.past.Columns, w.next.Columns) && slices.Equal(w.past.Types, w.next.Types) {
		return
	}
	w.past.hashes = nil
	c := &w.relation.columns[w.column]
	if n := slices.Index(w.past.Columns, c.Path); n >= 0 && w.past.Types[n] != spelling(c.Type) {
		w.past = emptyMark() // it may be in other units
	}
}

// spelling names a type by what decides how its values are written, so that a
// wider integer or a longer text is no change.
func spelling(t udx.Type) string {
	switch {
	case t.Kind == udx.Float:
		return fmt.Sprint(t.Kind, cmp.Or(t.Bits, 64))
	case t.Scale > 0:
		return fmt.Sprintf("%s of scale %d", t.Kind, t.Scale)
	}
	return t.Kind.String()
}

// save records the new mark, to be stored with the rows.
func (w *window) save(ledger udx.Ledger) {
	w.next.Witnesses = sample(w.next.Witnesses)
	if len(w.next.Witnesses) == 0 {
		w.next.Witnesses = w.past.Witnesses // an emptied source may yet restart
	}
	entries := w.next.entries()
	for key, v := range entries {
		if w.stored[key] != v {
			ledger.Put(w.scope, key, v)
		}
	}
	for key := range w.stored {
		if _, ok := entries[key]; !ok {
			ledger.Delete(w.scope, key)
		}
	}
}
