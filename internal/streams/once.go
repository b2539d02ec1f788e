package streams

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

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

const (
	// maxTwinBytes keeps an entry within what any ledger holds.
	maxTwinBytes = 4000
	// keysPerRead bounds the entries that are in memory at once.
	keysPerRead = 2000
)

// ChangedError reports a file that differs from the loaded one of its name.
type ChangedError struct{ Name string }

func (e *ChangedError) Error() string {
	return e.Name + " has changed since it was loaded; " +
		"use --if-changed load to load all of it again, or --if-changed skip to leave it out"
}

// history decides which files a load with Once takes, and marks them as loaded.
type history struct {
	*Options
	ledger udx.Ledger
	scope  string
	// listing has the files of every shard, and versions their versions by ID, once needed.
	listing  []File
	versions map[string]string
	// earlier has, by ID, the digests that changed or touched files had when they were loaded.
	earlier map[string]string
	// twins has the entry for each fingerprint that several files have.
	twins map[string]entry

	loaded, changed int64
}

// Check refuses a request that the options cannot serve. It needs no listing.
func (o *Options) Check(req udx.Request) error {
	if !o.Once {
		return nil
	}
	if req.Ledger == nil {
		return udx.Usagef("--once needs a load into a database, where it keeps the list of files")
	}
	if req.Mode == udx.Replace {
		return udx.Usagef("--once cannot be used with --mode replace, which would drop the rows of the files that it skips")
	}
	if req.Limit > 0 {
		return udx.Usagef("--once cannot be used with --limit, which would leave part of a file unloaded for good")
	}
	return nil
}

func checkVersions(files []File) error {
	for _, f := range files {
		if f.Version == "" {
			return udx.Usagef("--once cannot tell whether %s has changed; save it to a file and load that", f.Name)
		}
	}
	return nil
}

// Unlisted returns those of files that the ledger does not list as they are now.
// It asks for their entries alone, so the ledger's size costs nothing.
func Unlisted(ctx context.Context, ledger udx.Ledger, scope string, files []*File) ([]*File, error) {
	return (&history{ledger: ledger, scope: scope}).unlisted(ctx, files)
}

// unlisted reads no file, since a feed may be opened only to learn its name.
func (h *history) unlisted(ctx context.Context, files []*File) (unlisted []*File, _ error) {
	h.earlier = map[string]string{}
	for some := range slices.Chunk(files, keysPerRead) {
		ids := make([]string, len(some))
		for i, f := range some {
			ids[i] = asText(f.ID)
		}
		entries, err := h.get(ctx, ids)
		if err != nil {
			return nil, err
		}
		for i, f := range some {
			before, known := entries[ids[i]]
			if before.Version == f.Version {
				h.loaded++
				continue
			}
			if known {
				h.earlier[ids[i]] = before.Digest
			}
			unlisted = append(unlisted, f)
		}
	}
	return unlisted, nil
}

// unloaded returns those of the unlisted files that are to be loaded. It marks
// the ones that were only moved or touched.
func (h *history) unloaded(ctx context.Context, files []*File) (wanted []*File, _ error) {
	if err := h.findTwins(ctx, files); err != nil {
		return nil, err
	}
	var same []*File
	for _, f := range files {
		now := entryOf(f)
		earlier, known := h.earlier[now.ID]
		twin, hasTwin := h.twins[f.fingerprint]
		var moved bool
		if twin.ID != "" {
			now.Twins, moved = h.othersOf(f, twin)
		}
		switch {
		case moved, f.Local && now.Digest == earlier:
			same = append(same, f)
		case !known, h.IfChanged == "load":
			wanted = append(wanted, f)
		case h.IfChanged == "skip":
			h.changed++
			continue
		default:
			return nil, &ChangedError{f.Name}
		}
		if hasTwin {
			h.twins[f.fingerprint] = now
		}
	}
	for _, f := range same {
		h.loaded++
		h.mark(f)
	}
	h.listing, h.versions, h.earlier = nil, nil, nil
	return wanted, nil
}

// findTwins gives local files their fingerprints, and notes those that are in the
// ledger or shared.
func (h *history) findTwins(ctx context.Context, files []*File) error {
	if len(files) == 0 || !files[0].Local { // then none is
		return nil
	}
	fingerprints := make([]string, 0, len(files))
	err := readAhead(ctx, files, func(f *fetched) error {
		digest, err := digest(ctx, f)
		f.fingerprint = "#" + f.Version + " " + digest
		fingerprints = append(fingerprints, f.fingerprint)
		return err
	})
	if err != nil {
		return err
	}
	h.twins = map[string]entry{}
	slices.Sort(fingerprints)
	for i := 1; i < len(fingerprints); i++ {
		if fingerprints[i] == fingerprints[i-1] {
			h.twins[fingerprints[i]] = entry{}
		}
	}
	for some := range slices.Chunk(slices.Compact(fingerprints), keysPerRead) {
		entries, err := h.get(ctx, some)
		if err != nil {
			return err
		}
		maps.Copy(h.twins, entries)
	}
	return nil
}

func entryOf(f *File) entry {
	digest := strings.TrimPrefix(f.fingerprint, "#"+f.Version+" ")
	return entry{Format: entryFormat, ID: asText(f.ID), Version: f.Version, Digest: digest}
}

// othersOf returns the loaded files that have a file's fingerprint, less the one
// that it is or was moved from, and whether there is such a one.
func (h *history) othersOf(file *File, twin entry) (ids []string, found bool) {
	ids = append([]string{twin.ID}, twin.Twins...)
	i := slices.Index(ids, asText(file.ID))
	if i < 0 {
		i = slices.IndexFunc(ids, func(id string) bool {
			return h.listedVersion(id) != twin.Version && (h.Remains == nil || !h.Remains(file, id))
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

func (h *history) listedVersion(id string) string {
	if h.versions == nil {
		h.versions = make(map[string]string, len(h.listing))
		for _, f := range h.listing {
			h.versions[asText(f.ID)] = f.Version
		}
	}
	return h.versions[id]
}

func (h *history) get(ctx context.Context, keys []string) (map[string]entry, error) {
	values, err := h.ledger.Get(ctx, h.scope, keys...)
	if err != nil {
		return nil, err
	}
	entries := make(map[string]entry, len(values))
	for key, value := range values {
		var e entry
		if json.Unmarshal([]byte(value), &e) != nil || e.Format != entryFormat {
			return nil, fmt.Errorf("the ledger's entry for %s is in an unknown format; "+
				"use the version of rowchute that wrote it", key)
		}
		entries[key] = e
	}
	return entries, nil
}

// mark has the open transaction count a file as loaded.
func (h *history) mark(f *File) {
	e := entryOf(f)
	value := e.encode()
	h.ledger.Put(h.scope, e.ID, value)
	if twin, hasTwin := h.twins[f.fingerprint]; hasTwin {
		value = twin.encode()
	}
	if f.Local {
		h.ledger.Put(h.scope, f.fingerprint, value)
	}
}

func (e entry) encode() string {
	value, _ := json.Marshal(e) // strings and numbers always encode
	return string(value)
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
