package streams

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

const entryFormat = 1

// entry is what the ledger knows of a file. It is kept under the file's ID and,
// so that a local file is known after a move, under its fingerprint.
type entry struct {
	Format  int    `json:"format"`
	ID      string `json:"file"`
	Version string `json:"version"`
	Digest  string `json:"digest,omitempty"`
	// Twins are the other loaded files that have the fingerprint, newest first.
	Twins []string `json:"twins,omitempty"`
}

// maxTwinBytes keeps an entry within what any ledger holds.
const maxTwinBytes = 4000

func (e entry) fingerprint() string { return "#" + e.Version + " " + e.Digest }

// history decides which files a load with Once takes.
type history struct {
	ledger           udx.Ledger
	scope, ifChanged string
	remains          func(id string) bool

	// before is what the ledger holds, and versions what the listing does, in
	// every shard. Both are by ID.
	before   map[string]entry
	versions map[string]string

	entries         []entry
	loaded, changed int64
}

func (*history) check(req udx.Request, files []File) error {
	if req.Ledger == nil {
		return udx.Usagef("--once needs a load into a database, where it keeps the list of files")
	}
	if req.Mode == udx.Replace {
		return udx.Usagef("--once cannot be used with --mode replace, which would drop the rows of the files that it skips")
	}
	if req.Limit > 0 {
		return udx.Usagef("--once cannot be used with --limit, which would leave part of a file unloaded for good")
	}
	for _, f := range files {
		if f.Version == "" {
			return udx.Usagef("--once cannot tell whether %s has changed; save it to a file and load that", f.Name)
		}
	}
	return nil
}

// suspects returns those of files that the ledger does not list as they are now.
// It reads none of them, since a feed may be opened only to learn its name.
func (h *history) suspects(ctx context.Context, files, all []File) (_ []File, err error) {
	h.versions = make(map[string]string, len(all))
	for _, f := range all {
		h.versions[asText(f.ID)] = f.Version
	}
	ids := make([]string, len(files))
	for i, f := range files {
		ids[i] = asText(f.ID)
	}
	if h.before, err = h.get(ctx, ids); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f File) bool { return h.before[asText(f.ID)].Version == f.Version })
	h.loaded = int64(len(ids) - len(files))
	return files, nil
}

// unloaded returns those of the suspects that are to be loaded.
func (h *history) unloaded(ctx context.Context, suspects []File) (wanted []File, err error) {
	entries := make([]entry, len(suspects))
	for i, f := range suspects {
		entries[i] = entry{Format: entryFormat, ID: asText(f.ID), Version: f.Version}
	}
	var fingerprints []string
	if len(suspects) > 0 && suspects[0].Local { // then all are
		err = readAhead(ctx, suspects, func(f *fetched) (err error) {
			e := &entries[len(fingerprints)]
			e.Digest, err = digest(ctx, f)
			fingerprints = append(fingerprints, e.fingerprint())
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	twins, err := h.get(ctx, fingerprints)
	if err != nil {
		return nil, err
	}
	for i, f := range suspects {
		now := entries[i]
		before, known := h.before[now.ID]
		var moved bool
		if twin, ok := twins[now.fingerprint()]; ok {
			now.Twins, moved = h.othersOf(now, twin)
		}
		switch {
		case moved, f.Local && now.Digest == before.Digest:
			h.loaded++
		case !known, h.ifChanged == "load":
			wanted = append(wanted, f)
		case h.ifChanged == "skip":
			h.changed++
			continue
		default:
			return nil, fmt.Errorf("%s has changed since it was loaded; use --if-changed load to load all of it again, or --if-changed skip to leave it out", f.Name)
		}
		if h.entries = append(h.entries, now); f.Local {
			twins[now.fingerprint()] = now
		}
	}
	return wanted, nil
}

// othersOf returns the loaded files that have a file's fingerprint, less the one
// that it is or was moved from, and whether there is such a one.
func (h *history) othersOf(file, twin entry) (ids []string, found bool) {
	ids = append([]string{twin.ID}, twin.Twins...)
	i := slices.Index(ids, file.ID)
	if i < 0 {
		i = slices.IndexFunc(ids, func(id string) bool {
			return h.versions[id] != twin.Version && (h.remains == nil || !h.remains(id))
		})
	}
	if i >= 0 {
		ids = slices.Delete(ids, i, i+1)
	}
	size := 0
	return slices.DeleteFunc(ids, func(id string) bool {
		size += len(id)
		return size > maxTwinBytes
	}), i >= 0
}

func (h *history) get(ctx context.Context, keys []string) (map[string]entry, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values, err := h.ledger.Get(ctx, h.scope, keys...)
	if err != nil {
		return nil, err
	}
	entries := make(map[string]entry, len(values))
	for key, value := range values {
		var e entry
		if json.Unmarshal([]byte(value), &e) != nil || e.Format != entryFormat {
			return nil, fmt.Errorf("the ledger's entry for %s is in an unknown format; use the version of rowchute that wrote it", key)
		}
		entries[key] = e
	}
	return entries, nil
}

func (h *history) record(out udx.Sink) {
	for _, e := range h.entries {
		value, _ := json.Marshal(e) // strings and numbers always encode
		if e.Digest != "" {
			h.ledger.Put(h.scope, e.fingerprint(), string(value))
		}
		if e.Twins != nil {
			e.Twins = nil
			value, _ = json.Marshal(e)
		}
		h.ledger.Put(h.scope, e.ID, string(value))
	}
	out.Count("files loaded before", h.loaded)
	out.Count("changed files skipped", h.changed)
}

func digest(ctx context.Context, f *fetched) (string, error) {
	in, err := f.open(ctx)
	if err != nil {
		return "", err
	}
	defer in.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, in)
	return strconv.FormatUint(hash.Sum64(), 16), err
}
