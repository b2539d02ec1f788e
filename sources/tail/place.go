package tail

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/udx"
)

// The ledger has one scope for all of a table's logs, so the spelling of a location
// does not matter. Only single entries are read, so jobs on different logs do not
// conflict, and old logs cost nothing.
//
//	KEY          how many places have this startKey
//	KEY N        the Nth of them, from 0
//	packed ID    a compressed file that has nothing more to give
//	since        the time of the newest file at the first run
const (
	scope       = "tail"
	sinceKey    = "since"
	placeFormat = 2
)

// place is how far one text has been loaded, and which file held it then.
type place struct {
	Format int   `json:"format"`
	Offset int64 `json:"offset"`
	Lines  int64 `json:"lines"`
	// The fingerprint is that of the text before Offset.
	fingerprint
	// Banner says that this text is no more than a banner.
	Banner bool `json:"banner,omitempty"`
	// Parser is that of the first record, once there is one.
	Parser string `json:"parser,omitempty"`
	holder

	// key is empty until the place is saved, and stored is the entry's value.
	key, stored string
}

// holder is the file in which a place's text was last seen.
type holder struct {
	File     fileID `json:"file"`
	Modified int64  `json:"modified"`
	// Path and Log are as in logFile.
	Path   string `json:"path"`
	Log    string `json:"log"`
	Packed bool   `json:"packed,omitempty"`
}

func holderOf(file *logFile) holder {
	return holder{File: file.id, Modified: file.modified, Path: file.path, Log: file.log, Packed: file.packed()}
}

func (h holder) rotated() bool { return h.Path != h.Log }

// moveTo makes the place stand for the log's text before offset.
func (p *place) moveTo(log *openLog, offset int64) (err error) {
	p.Offset, p.Banner, p.holder = offset, log.bannerUpTo(offset), holderOf(log.logFile)
	p.fingerprint, err = log.fingerprintAt(offset)
	return err
}

// places are the ledger's entries that this run has needed.
type places struct {
	// ledger is nil when browsing.
	ledger  udx.Ledger
	byStart map[string][]*place
	// current has the keys that the open transaction has read or written. The
	// engine fails it if another run changes an entry that it has read.
	current map[string]bool
}

func (ps *places) get(ctx context.Context, keys ...string) (map[string]string, error) {
	if ps.ledger == nil || len(keys) == 0 {
		return nil, nil
	}
	for _, key := range keys {
		ps.current[key] = true
	}
	return ps.ledger.Get(ctx, scope, keys...)
}

func (ps *places) put(key, value string) {
	if ps.ledger != nil {
		ps.current[key] = true
		ps.ledger.Put(scope, key, value)
	}
}

func placeKey(start string, n int) string { return start + " " + strconv.Itoa(n) }

// alike returns the places whose texts have the same first record as a log.
func (ps *places) alike(ctx context.Context, log *openLog) ([]*place, error) {
	start := log.startKey()
	known := ps.byStart[start]
	if ps.ledger == nil || ps.current[start] {
		return known, nil
	}
	// Logs with a banner all start alike, so the others are read only if another run has been here.
	keys := []string{start}
	for _, p := range known {
		if p.File == log.id {
			keys = append(keys, p.key)
		}
	}
	entries, err := ps.get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	count, err := strconv.Atoi(cmp.Or(entries[start], "0"))
	if err != nil {
		return nil, errUnknownFormat
	}
	outdated := slices.ContainsFunc(known, func(p *place) bool { return p.File == log.id && entries[p.key] != p.stored })
	if count == len(known) && !outdated {
		return known, nil
	}
	ps.byStart[start], err = ps.load(ctx, start, count)
	return ps.byStart[start], err
}

var errUnknownFormat = errors.New("the ledger's entries for tail: are in an unknown format; " +
	"use the version of rowchute that wrote them")

func (ps *places) load(ctx context.Context, start string, count int) (loaded []*place, _ error) {
	var keys []string
	for n := range count {
		keys = append(keys, placeKey(start, n))
	}
	entries, err := ps.get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		p := &place{key: key, stored: entries[key]}
		if json.Unmarshal([]byte(p.stored), p) != nil || p.Format != placeFormat {
			return nil, errUnknownFormat
		}
		loaded = append(loaded, p)
	}
	return loaded, nil
}

// save has the open transaction store a log's place.
func (ps *places) save(ctx context.Context, log *openLog, p *place) error {
	if p.key == "" {
		start := log.startKey()
		p.key = placeKey(start, len(ps.byStart[start]))
		ps.byStart[start] = append(ps.byStart[start], p)
		ps.put(start, strconv.Itoa(len(ps.byStart[start])))
	} else if ps.ledger != nil && !ps.current[p.key] {
		entries, err := ps.get(ctx, p.key)
		if err != nil {
			return err
		}
		if entries[p.key] != p.stored {
			return udx.ErrConflict
		}
	}
	value, _ := json.Marshal(p) // numbers and strings always encode
	p.stored = string(value)
	ps.put(p.key, p.stored)
	return nil
}

// packedKey identifies a compressed file without unpacking it.
func packedKey(file *logFile) string {
	return fmt.Sprintf("packed %d %d %d %d", file.id.Inode, file.id.Born, file.size, file.modified)
}
