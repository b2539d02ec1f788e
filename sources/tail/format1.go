package tail

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

// Format 1 of the ledger had a scope for each spelling of a location, and knew a
// file by 4 KiB of its start and of its end. Such an entry becomes a place when its
// file is next seen. It is then overwritten, so that no other file takes it, and so
// that a version which reads only format 1 stops instead of loading the lines again.
const (
	format1Window   = 4096
	format1Revision = "revision"
	format1Replaced = `{"format":2}`
)

type format1Place struct {
	Format int      `json:"format"`
	Offset int64    `json:"offset"`
	Lines  int64    `json:"lines"`
	Heads  []uint64 `json:"heads"`
	Tail   uint64   `json:"tail"`
	Parser string   `json:"parser"`

	scope, key string
}

// format1Places are the entries that no file has taken yet, by scope.
type format1Places struct {
	ledger  udx.Ledger
	byScope map[string][]*format1Place
}

// under returns the entries that were made under any of the locations.
func (ps *format1Places) under(ctx context.Context, locations ...string) (found []*format1Place, _ error) {
	if ps.ledger == nil {
		return nil, nil
	}
	slices.Sort(locations)
	for _, location := range slices.Compact(locations) {
		scope := "tail " + location
		if _, read := ps.byScope[scope]; !read {
			if err := ps.load(ctx, scope); err != nil {
				return nil, err
			}
		}
		found = append(found, ps.byScope[scope]...)
	}
	return found, nil
}

func (ps *format1Places) load(ctx context.Context, scope string) error {
	entries, err := ps.ledger.Get(ctx, scope)
	if err != nil {
		return err
	}
	var places []*format1Place
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if key == format1Revision || entries[key] == format1Replaced {
			continue
		}
		p := &format1Place{scope: scope, key: key}
		if json.Unmarshal([]byte(entries[key]), p) != nil || p.Format != 1 {
			return errUnknownFormat
		}
		places = append(places, p)
	}
	ps.byScope[scope] = places
	return nil
}

func (ps *format1Places) replace(ctx context.Context, p *format1Place) error {
	// The scope may have been read in an earlier transaction.
	entries, err := ps.ledger.Get(ctx, p.scope, p.key)
	if err != nil {
		return err
	}
	var now format1Place
	if json.Unmarshal([]byte(entries[p.key]), &now) != nil || now.Offset != p.Offset {
		return udx.ErrConflict
	}
	ps.ledger.Put(p.scope, p.key, format1Replaced)
	ps.ledger.Put(p.scope, format1Revision, rand.Text())
	ps.byScope[p.scope] = slices.DeleteFunc(ps.byScope[p.scope], func(other *format1Place) bool { return other == p })
	return nil
}

// migrate returns the place of a log that format 1 had begun, if any. Otherwise it
// reports whether the log is a short copy of such a one, or that one edited.
func (f *feed) migrate(ctx context.Context, log *openLog) (*place, verdict, error) {
	// The entry may have been made under this location, or under the log's own name.
	spelled := filepath.Join(filepath.Dir(log.name), filepath.Base(log.log))
	candidates, err := f.format1.under(ctx, f.path, spelled, log.log)
	if err != nil || len(candidates) == 0 {
		return nil, isNew, err
	}
	head := log.head[:min(len(log.head), format1Window)]
	heads := lineHashes(head)
	if len(head) == format1Window && (len(heads) == 0 || heads[len(heads)-1] != xxhash.Sum64(head)) {
		heads = append(heads, xxhash.Sum64(head))
	}
	var best *format1Place
	otherwise := isNew
	for _, p := range candidates {
		if !isPrefixPair(heads, p.Heads) {
			continue
		}
		isShort := log.text.size < p.Offset
		var tail uint64
		if !isShort {
			if tail, err = log.hashBefore(p.Offset, format1Window); err != nil {
				return nil, isNew, err
			}
		}
		switch {
		case !isShort && tail == p.Tail:
			if best == nil || p.Offset > best.Offset {
				best = p
			}
		case len(p.Heads) == 0 || isBanner(head):
		case isShort && !log.live():
			otherwise = isCopy
		case min(log.text.size, p.Offset) >= format1Window:
			otherwise = isEdited
		}
	}
	if best == nil {
		return nil, otherwise, nil
	}
	p := &place{Format: placeFormat, Lines: best.Lines, Parser: best.Parser}
	if err := p.moveTo(log, best.Offset); err != nil {
		return nil, isNew, err
	}
	if err := f.format1.replace(ctx, best); err != nil {
		return nil, isNew, err
	}
	return p, isNew, f.save(ctx, log, p)
}
