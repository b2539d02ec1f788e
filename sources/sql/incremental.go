package sql

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

const (
	defaultLookBackTime   = 10 * time.Minute
	defaultLookBackNumber = 1000
	// clockChange is added for a time with no zone, which may repeat an hour each autumn.
	clockChange = time.Hour
	// maxWindowRows bounds the ledger and the memory, at 8 bytes a row.
	maxWindowRows = 4_000_000
)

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
	if err := w.chooseColumns(f.request); err != nil || r.skipped {
		return err
	}
	if c.Ordered && w.past.Floor > math.MinInt64 {
		if floor := r.bound(c, w.past.Floor); floor != "" {
			r.conditions = append(r.conditions, r.above(c, floor))
		}
	}
	w.matched, r.window = make([]bool, len(w.past.hashes)), w
	return nil
}

// above returns the condition for the rows at or above a floor, and those with no point.
func (r *relation) above(c *dbms.Column, floor string) string {
	name := r.quote(c)
	condition := name + " >= " + floor
	if c.Bottomless {
		condition = "(" + condition + " OR " + name + " < " + r.moment(c.Type.Kind, time.Time{}) + ")"
	}
	return orNull(c, name, condition)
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
		identity = key
	}
	names := req.Columns
	if len(names) > 0 {
		if names = slices.Concat(names, r.paths(append(identity, w.column))); req.Mode != udx.Merge {
			names = append(names, w.past.Columns...)
		}
	}
	if err := r.choose(names, req.Renamed); err != nil {
		return err
	}
	if w.nextColumns = r.chosen; identity != nil {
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
	if w.pastColumns = w.nextColumns; slices.Equal(w.past.Columns, w.next.Columns) && slices.Equal(w.past.Types, w.next.Types) {
		return
	}
	w.past.hashes = nil
	c := &w.relation.columns[w.column]
	if n := slices.Index(w.past.Columns, c.Path); n >= 0 && w.past.Types[n] != spelling(c.Type) {
		w.past.Floor = math.MinInt64 // it may be in other units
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

// raiseFloor finds the highest value. Times in the future do not count: one wrong
// date would otherwise hide every row until then.
func (f *feed) raiseFloor(ctx context.Context, w *window) error {
	r := w.relation
	c := &r.columns[w.column]
	latest := func(kind udx.Kind) int64 {
		switch kind {
		case udx.Decimal:
			return math.MaxInt64
		case udx.TimestampTZ:
			return time.Now().Unix()
		}
		return time.Now().Add(14 * time.Hour).Unix() // now, in the zone furthest east
	}
	expression, condition := r.quote(c), ""
	if c.Ordered {
		if hasDate(c.Type.Kind) {
			condition = expression + " <= " + r.bound(c, latest(c.Type.Kind))
		}
		if c.Read == nil || hasDate(c.Type.Kind) { // in SQLite, any stray text would be the greatest
			expression = "MAX(" + expression + ")"
		}
	}
	highest := point{whole: math.MinInt64}
	err := r.eachPoint(ctx, f.conn, c, condition, func(p point) {
		if p.whole > highest.whole && p.whole <= latest(p.kind) {
			highest = p
		}
	}, expression)
	if w.next.Floor = w.past.Floor; err != nil || highest.kind == udx.Unknown {
		return err
	}
	distance, err := lookBack(f.settings.LookBack, highest.kind)
	if floor := highest.whole - distance; floor <= highest.whole { // else it has wrapped round
		if highest.kind == udx.Date {
			floor = time.Unix(floor, 0).Truncate(24 * time.Hour).Unix()
		}
		w.next.Floor = max(w.past.Floor, floor)
	}
	return err
}

// lookBack returns the setting in the units of a kind's points.
func lookBack(setting string, kind udx.Kind) (int64, error) {
	if !hasDate(kind) {
		n, err := strconv.ParseUint(cmp.Or(setting, strconv.Itoa(defaultLookBackNumber)), 10, 63)
		if err != nil {
			return 0, udx.Usagef("--look-back must be a whole number, such as 1000, for a number column")
		}
		return int64(n), nil
	}
	usual := defaultLookBackTime
	if kind == udx.Timestamp {
		usual += clockChange
	}
	d, err := time.ParseDuration(cmp.Or(setting, usual.String()))
	if err != nil || d < 0 {
		return 0, udx.Usagef("--look-back must be a duration, such as 90s or 48h, for a date or timestamp column")
	}
	return int64(math.Ceil(d.Seconds())), nil
}

// sieve is one connection's view of a window. Its indexes are into a result's rows.
type sieve struct {
	window     *window
	points     pointReader
	column     int
	past, next []int
	same       bool // whether past and next are
	spells     []udx.Reader
	scratch    []byte
}

func (w *window) newSieve(result []int) *sieve {
	places := func(columns []int) (places []int) {
		for _, i := range columns {
			places = append(places, slices.Index(result, i))
		}
		return places
	}
	s := &sieve{
		window: w, points: pointReader{column: &w.relation.columns[w.column]}, column: slices.Index(result, w.column),
		past: places(w.pastColumns), next: places(w.nextColumns), same: slices.Equal(w.pastColumns, w.nextColumns),
	}
	for _, i := range result {
		s.spells = append(s.spells, w.relation.columns[i].Spell)
	}
	return s
}

// admit reports whether a row is yet to be loaded, and remembers it if it will be
// seen again.
func (s *sieve) admit(row [][]byte) (bool, error) {
	w := s.window
	p, ok := s.points.read(row[s.column])
	if !ok {
		p.whole = math.MaxInt64
	}
	switch {
	case p.whole < w.past.Floor:
		return false, nil
	case p.whole < w.next.Floor && len(w.past.hashes) == 0:
		return true, nil
	}
	next := s.hash(row, s.next)
	past := next
	if !s.same {
		past = s.hash(row, s.past)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.whole >= w.next.Floor {
		if w.next.hashes = append(w.next.hashes, next); len(w.next.hashes) > maxWindowRows {
			return false, fmt.Errorf("%s: more than %d rows have no value of %q, or one within the look-back of the highest; choose another column or a shorter --look-back",
				w.relation, maxWindowRows, s.points.column.Path)
		}
	}
	// Equal hashes are matched from the first, so the search can pass over those in use.
	i := sort.Search(len(w.matched), func(i int) bool { return w.past.hashes[i] > past || w.past.hashes[i] == past && !w.matched[i] })
	if i == len(w.matched) || w.past.hashes[i] != past {
		return true, nil
	}
	w.matched[i] = true
	return false, nil
}

// hash is part of the ledger's format. It takes values as they are spelled, since
// their raw form changes when a column is widened.
func (s *sieve) hash(row [][]byte, columns []int) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	for _, i := range columns {
		var length [4]byte
		v := row[i]
		if v != nil {
			if spell := s.spells[i]; spell != nil {
				if spelled, ok := spell(s.scratch[:0], v); ok {
					v, s.scratch = spelled, spelled
				}
			}
			binary.LittleEndian.PutUint32(length[:], uint32(len(v)+1))
		}
		_, _ = digest.Write(length[:]) // it never fails
		_, _ = digest.Write(v)
	}
	return digest.Sum64()
}

// save records the new mark, to be stored with the rows.
func (w *window) save(ledger udx.Ledger) {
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
