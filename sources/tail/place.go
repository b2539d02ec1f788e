package tail

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

const (
	placeFormat = 1
	// revisionKey is the entry that every transaction changes, so that two runs conflict.
	revisionKey = "revision"
	// window is how much of a file's start, and of what lies before its offset, identifies it.
	window = 4096
)

// place is how far one file has been loaded. Rotation renames, copies, truncates
// and compresses files, so a file is known by its contents alone.
type place struct {
	key    string
	Format int   `json:"format"`
	Offset int64 `json:"offset"`
	Lines  int64 `json:"lines"`
	// Heads are the hashes of the file up to the end of each of its first lines,
	// and Tail is that of the bytes before Offset. The bytes may hold a password.
	Heads []uint64 `json:"heads"`
	Tail  uint64   `json:"tail"`
	// Parser is that of the file's first record, once there is one.
	Parser string `json:"parser,omitempty"`
	// Packed identifies a compressed file that has no more than this.
	Packed string `json:"packed,omitempty"`
}

func headHashes(head []byte) (hashes []uint64) {
	const mostLines = 64
	for i, b := range head {
		if b == '\n' && len(hashes) < mostLines || i == window-1 {
			hashes = append(hashes, xxhash.Sum64(head[:i+1]))
		}
	}
	return hashes
}

// places are the ledger's entries for one log.
type places struct {
	ledger          udx.Ledger
	scope, revision string
	all             []*place
	// byStart has the places by their first line's hash, or under zero if they had no line.
	byStart map[uint64][]*place
}

func (ps *places) add(p *place) {
	if ps.all == nil {
		ps.byStart = map[uint64][]*place{}
	}
	var start uint64
	if len(p.Heads) > 0 {
		start = p.Heads[0]
	}
	ps.all, ps.byStart[start] = append(ps.all, p), append(ps.byStart[start], p)
}

// load reads the entries, unless this run was the last to write them.
func (ps *places) load(ctx context.Context, ledger udx.Ledger, scope string) error {
	ps.ledger, ps.scope = ledger, scope
	entries, err := ledger.Get(ctx, scope, revisionKey)
	if err != nil || entries[revisionKey] == ps.revision {
		return err
	}
	if entries, err = ledger.Get(ctx, scope); err != nil {
		return err
	}
	ps.revision, ps.all = entries[revisionKey], nil
	for key, value := range entries {
		if key == revisionKey {
			continue
		}
		p := &place{key: key}
		if json.Unmarshal([]byte(value), p) != nil || p.Format != placeFormat {
			return fmt.Errorf("the ledger's entries for %s are in an unknown format; use the version of rowchute that wrote them", scope)
		}
		ps.add(p)
	}
	return nil
}

// save has the open transaction store a place.
func (ps *places) save(p *place) {
	if p.key == "" {
		p.key = rand.Text()
		ps.add(p)
	}
	if ps.ledger != nil {
		value, _ := json.Marshal(p) // numbers and strings always encode
		ps.revision = rand.Text()
		ps.ledger.Put(ps.scope, p.key, string(value))
		ps.ledger.Put(ps.scope, revisionKey, ps.revision)
	}
}

// find returns a file's place, which is new if none of it has been loaded. It
// returns nil for an incomplete copy of what has been loaded.
func (ps *places) find(file logFile, c *contents) (*place, error) {
	head, err := c.before(min(c.size, window))
	if err != nil {
		return nil, err
	}
	heads := headHashes(head)
	best := &place{Format: placeFormat}
	var isCopy, isRewritten bool
	alike := ps.all
	if len(heads) > 0 {
		alike = slices.Concat(ps.byStart[heads[0]], ps.byStart[0])
	}
	for _, p := range alike {
		shared := min(len(heads), len(p.Heads))
		if !slices.Equal(heads[:shared], p.Heads[:shared]) {
			continue
		}
		sameWindow := min(c.size, p.Offset) >= window
		if c.size < p.Offset {
			// Logs may start alike, so a short current one is new.
			isCopy = isCopy || shared > 0 && !file.current
			isRewritten = isRewritten || sameWindow && file.current
			continue
		}
		tail, err := c.before(p.Offset)
		if err != nil {
			return nil, err
		}
		if xxhash.Sum64(tail) != p.Tail {
			isRewritten = isRewritten || sameWindow
		} else if p.Offset > best.Offset {
			best = p
		}
	}
	switch {
	case best.Offset > 0:
	case isRewritten:
		return nil, fmt.Errorf("%s starts like a log that was loaded, but has been cut short or edited since; "+
			"move it away, and load what is missing by hand", file.path)
	case isCopy:
		return nil, nil
	}
	return best, nil
}

// advance moves a place on, over lines, to offset.
func (p *place) advance(c *contents, offset, lines int64) error {
	head, err := c.before(min(offset, window))
	if err != nil {
		return err
	}
	tail, err := c.before(offset)
	p.Offset, p.Lines, p.Heads, p.Tail = offset, p.Lines+lines, headHashes(head), xxhash.Sum64(tail)
	return err
}
