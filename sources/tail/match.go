package tail

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rowchute/rowchute/internal/streams"
)

// Neither its name, its inode nor its contents alone tell which log a file is.
// Rotation changes names, copying and compressing change inodes, and two logs may
// start with the same lines. So each place has one holder, and a file is:
//
//  1. the holder of a place, if it has the same inode and still starts with the text;
//  2. the heir of a place, if it starts with the text and the holder has gone;
//  3. a copy, if another file has all of its text and more than chance explains that;
//  4. otherwise a new log.
//
// Files are matched oldest first, so a rotated file inherits before its successor can.

// verdict is what a file with no place is.
type verdict int

const (
	isNew verdict = iota
	isCopy
	isEdited
)

// match is what there is to do with a file.
type match struct {
	// place is nil if the file is passed over.
	place *place
	// original is the file that this one is a copy of, if that still exists.
	original *logFile
	// settled marks a copy that can never have anything to give.
	settled bool
}

// candidate is a place with the same first record as the file being matched.
type candidate struct {
	*place
	// continued says that the file starts with all of the place's text.
	continued bool
	// heldBy is the file that holds the place now, or nil.
	heldBy *logFile
}

func (f *feed) match(ctx context.Context, log *openLog) (match, error) {
	alike, err := f.places.alike(ctx, log)
	if err != nil {
		return match{}, err
	}
	own, err := ownPlace(log, alike)
	if own != nil || err != nil || log.reach == neighbour {
		return match{place: own}, err
	}
	candidates, err := f.candidates(ctx, log, alike)
	if err != nil {
		return match{}, err
	}
	if inherited := f.inheritance(log, candidates); inherited != nil {
		return match{place: inherited}, nil
	}
	copied, err := f.findOriginal(ctx, log, candidates)
	if copied.original != nil || err != nil {
		return copied, err
	}
	migrated, earlier, err := f.migrate(ctx, log)
	if migrated != nil || err != nil {
		return match{place: migrated}, err
	}
	switch max(earlier, judgeRemnant(log, candidates)) {
	case isEdited:
		return match{}, fmt.Errorf("%s starts like a log that was loaded, but has been cut short or edited since; "+
			"move it away, and load what is missing by hand", log.name)
	case isCopy:
		return match{settled: true}, nil
	}
	if f.predatesJob(log.logFile) {
		return match{}, nil
	}
	return match{place: &place{Format: placeFormat}}, nil
}

// ownPlace returns the place that the log holds. A file that is truncated and
// refilled keeps its inode, so the text has to agree too.
func ownPlace(log *openLog, alike []*place) (own *place, _ error) {
	for _, p := range alike {
		if p.File != log.id || own != nil && own.Offset > p.Offset {
			continue
		}
		continued, err := log.startsWith(p.Offset, p.fingerprint)
		if err != nil {
			return nil, err
		}
		if continued {
			own = p
		}
	}
	return own, nil
}

// candidates returns the places that share more with the log than a banner, or all their text.
func (f *feed) candidates(ctx context.Context, log *openLog, alike []*place) (found []candidate, _ error) {
	for _, p := range alike {
		c := candidate{place: p}
		var err error
		if c.continued, err = log.startsWith(p.Offset, p.fingerprint); err != nil {
			return nil, err
		}
		if !log.fingerprint.startsLike(p.fingerprint) && len(log.sharedStart(p.fingerprint)) < editedBytes {
			continue
		}
		if c.heldBy, err = f.findHolder(ctx, p); err != nil {
			return nil, err
		}
		found = append(found, c)
	}
	return found, nil
}

// findHolder returns the file that still holds a place. It may be another job's.
func (f *feed) findHolder(ctx context.Context, p *place) (*logFile, error) {
	file := f.listed[p.File]
	if file == nil {
		now, err := statusOf(p.Path)
		if err != nil || now.id != p.File {
			return nil, nil //nolint:nilerr // a file that cannot be found holds nothing
		}
		file = &logFile{name: p.Path, path: p.Path, log: p.Log, status: now}
	}
	if file.packed() != p.Packed {
		return nil, nil
	}
	if file.packed() { // and so never changes
		return file, nil
	}
	other, err := openText(ctx, file)
	if err != nil {
		return nil, err
	}
	defer other.text.Close()
	holds, err := other.startsWith(p.Offset, p.fingerprint)
	if !holds {
		return nil, err
	}
	return file, err
}

// inheritance returns the longest place that passes to the log.
func (f *feed) inheritance(log *openLog, candidates []candidate) (longest *place) {
	for _, c := range candidates {
		if c.continued && f.inherits(log, c) && (longest == nil || c.Offset > longest.Offset) {
			longest = c.place
		}
	}
	return longest
}

// inherits reports whether a log that starts with a place's text is that text in another file.
func (f *feed) inherits(log *openLog, c candidate) bool {
	hasNoMore := log.text.size == c.Offset
	switch {
	case c.heldBy != nil:
		// The holder is a backup, which came first only because it is older.
		return !hasNoMore && f.listed[c.File] != nil && c.heldBy.size == c.Offset && isUnique(log, c.place)
	case hasNoMore && log.modified == c.Modified:
		return true // it was moved to another disk, or compressed
	case c.rotated() && c.Banner:
		return hasNoMore && log.log == c.Log && log.packed() && !c.Packed
	case c.rotated():
		return hasNoMore || !log.live()
	}
	return !c.Banner || isNamedAfter(log.path, c.Log)
}

// isUnique reports whether the text that a log shares with a place can be no other
// log's. A log's successor under the same name is always another.
func isUnique(log *openLog, p *place) bool {
	return log.path != p.Log && hasTimes(log.head[:min(p.Offset, int64(len(log.head)))])
}

// isNamedAfter reports whether a path is one that a copy of a log might get, as
// app.log.1, app-20240131.log and old/app.log.bak are for app.log.
func isNamedAfter(path, log string) bool {
	name, logName := filepath.Base(path), filepath.Base(log)
	return len(name) > len(logName) && strings.HasPrefix(name, strings.TrimSuffix(logName, filepath.Ext(logName)))
}

// findOriginal looks for a listed file of which the log is a copy, whole or so far.
func (f *feed) findOriginal(ctx context.Context, log *openLog, candidates []candidate) (match, error) {
	for _, c := range candidates {
		original := f.listed[c.File]
		if c.heldBy == nil || original == nil {
			continue
		}
		if !isUnique(log, c.place) && !mayBeCopy(log.logFile, original) {
			continue
		}
		copied, err := isCopyOf(ctx, log, original)
		if copied || err != nil {
			settled := c.Offset >= log.text.size && !log.bannerUpTo(log.text.size)
			return match{original: original, settled: settled}, err
		}
	}
	// A live log comes after its copy, so it may have no place yet.
	for _, original := range f.live {
		if !mayBeCopy(log.logFile, original) {
			continue
		}
		copied, err := isCopyOf(ctx, log, original)
		if copied || err != nil {
			return match{original: original}, err
		}
	}
	return match{}, nil
}

// mayBeCopy goes by names and times of birth.
func mayBeCopy(file, original *logFile) bool {
	if original.live() {
		// A file that was renamed is older than its successor, and a copy is younger than its original.
		return isNamedAfter(file.path, original.path) && original.id.Born <= file.id.Born
	}
	return file.id != original.id && !file.live() && file.log == original.log
}

func isCopyOf(ctx context.Context, log *openLog, file *logFile) (bool, error) {
	original, err := openText(ctx, file)
	if err != nil {
		return false, err
	}
	defer original.text.Close()
	agrees, err := original.startsWith(log.text.size, log.fingerprint)
	if !agrees || !log.bannerUpTo(log.text.size) {
		return agrees, err
	}
	// A banner proves nothing, unless the file is being compressed, or copied and not yet truncated.
	isCompressed := streams.Uncompressed(log.path) == streams.Uncompressed(original.path)
	isUnfinished := original.text.size == log.text.size || log.head[len(log.head)-1] != '\n'
	return isCompressed || original.live() && isUnfinished, nil
}

// editedBytes is how much a file must share with a lost place to be its text, edited.
const editedBytes = 4096

// judgeRemnant says whether the log is what is left of a place that no file holds.
func judgeRemnant(log *openLog, candidates []candidate) (v verdict) {
	for _, c := range candidates {
		shared := log.sharedStart(c.fingerprint)
		if c.heldBy != nil || c.continued || isBanner(shared) {
			continue
		}
		isShort := log.text.size < c.Offset && log.fingerprint.startsLike(c.fingerprint)
		switch {
		case isShort && !c.rotated() && isNamedAfter(log.path, c.Log):
			return isCopy // lines were loaded between the copying and the truncating
		case len(shared) >= editedBytes && (log.id == c.File || log.path == c.Path && log.live()):
			v = isEdited
		}
	}
	return v
}
