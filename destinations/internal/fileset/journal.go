package fileset

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/udx"
)

// A commit gives up after commitTime, and its undoing after cleanupTime. So where
// nothing tells whether a journal's load is alive, it is dead after leaseTime.
const (
	commitTime  = 5 * time.Minute
	cleanupTime = 2 * time.Minute
	leaseTime   = 10 * time.Minute
)

// journalBackoff paces a commit that waits for another's journal to go.
var journalBackoff = backoff.Policy{First: 10 * time.Millisecond, Max: 500 * time.Millisecond}

// journal is a file beside the destination that exists during a commit of
// several steps. It keeps other commits out, and says at every moment how to
// leave the destination whole if the load dies.
type journal struct {
	store store
	name  string
	// owner is the id of this load.
	owner string
	log   *slog.Logger
}

// cleanup is a journal's content. Carrying it out twice does no harm.
type cleanup struct {
	Version int `json:"version"`
	// Owner is the load that wrote the journal. Nonce makes each write differ from
	// all others, since S3 tells versions apart by their content.
	Owner   string            `json:"owner,omitempty"`
	Nonce   string            `json:"nonce,omitempty"`
	Restore map[string][]byte `json:"restore,omitempty"`
	// Revert names a spare copy of each file that is overwritten. One that is
	// missing has not been made yet, or has been put back.
	Revert map[string]string `json:"revert,omitempty"`
	Remove []string          `json:"remove,omitempty"`
}

// run makes reveal all or nothing. Plan is called once no other commit can run.
func (j journal) run(ctx context.Context, plan func(context.Context) (undo, finish cleanup, _ error), reveal func(context.Context) error) error {
	if err := j.claim(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commitTime)
	defer cancel()
	undo, finish, err := plan(ctx)
	if err != nil {
		undo = cleanup{}
	} else if err = j.rewrite(ctx, undo); err == nil {
		for name, spare := range undo.Revert {
			if err == nil {
				err = duplicate(ctx, j.store, spare, name)
			}
		}
		if err == nil {
			err = reveal(ctx)
		}
		if err == nil {
			err = j.rewrite(ctx, finish) // this is the commit
		}
	}

	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	if err == nil {
		if err := j.carryOut(ctx, finish); err != nil {
			j.log.Warn("the rows are loaded, but the next load has to clear up, and any replaced files are still there", "error", err)
		}
		return nil
	}
	// A write that failed may yet have arrived, and must not remove the old files.
	undoErr := j.rewrite(ctx, undo)
	if undoErr == nil {
		undoErr = j.carryOut(ctx, undo)
	}
	if undoErr != nil {
		return fmt.Errorf("%w: %w; some of its files may show until the next load clears up", udx.ErrCommitUnknown, err)
	}
	if errors.Is(err, errUnanswered) {
		return fmt.Errorf("%w: %w; the load was undone, but that file may yet appear", udx.ErrCommitUnknown, err)
	}
	return err
}

func (j journal) claim(ctx context.Context) error {
	for {
		if err := j.settle(ctx); err != nil {
			return err
		}
		err := put(context.WithoutCancel(ctx), j.store, j.name, j.encode(cleanup{}), false)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// settle waits for another load's commit, and clears up after a dead one.
func (j journal) settle(ctx context.Context) error {
	for waits := 0; ; waits++ {
		found, err := j.store.readJournal(ctx, j.name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if found.abandoned {
			err := j.takeOver(ctx, found)
			if !errors.Is(err, errTaken) {
				return err
			}
		}
		if waits == 30 {
			j.log.Warn("waiting for another load's commit, which is taken over if it has died", "journal", j.name, "after", leaseTime)
		}
		if err := journalBackoff.Wait(ctx, waits+1); err != nil {
			return err
		}
	}
}

var errTaken = errors.New("another load has taken over the journal")

// takeOver makes a dead load's journal this load's own, and carries it out. Of
// several loads that found it, only one can.
func (j journal) takeOver(ctx context.Context, found foundJournal) error {
	c, err := j.decode(found.text)
	if err != nil {
		return err
	}
	if err := j.swap(ctx, found, c); err != nil {
		return err
	}
	j.log.Warn("clearing up after a load that died while it committed", "files", len(c.Remove))
	ctx, cancel := context.WithTimeout(ctx, commitTime)
	defer cancel()
	return j.carryOut(ctx, c)
}

// rewrite changes this load's journal. It fails if the load was paused for so
// long that another took it for dead.
func (j journal) rewrite(ctx context.Context, c cleanup) error {
	found, err := j.store.readJournal(ctx, j.name)
	if err != nil {
		return err
	}
	current, err := j.decode(found.text)
	if err != nil {
		return err
	}
	if current.Owner != j.owner {
		return errTaken
	}
	return j.swap(ctx, found, c)
}

func (j journal) swap(ctx context.Context, found foundJournal, c cleanup) error {
	err := j.store.swapJournal(ctx, j.name, found.version, j.encode(c))
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return errTaken
	}
	return err
}

func (j journal) encode(c cleanup) []byte {
	c.Version, c.Owner, c.Nonce = formatVersion, j.owner, rand.Text()
	text, _ := json.Marshal(c) // strings and bytes always encode
	return text
}

func (j journal) decode(text []byte) (c cleanup, _ error) {
	err := json.Unmarshal(text, &c)
	if err == nil {
		err = checkVersion(c.Version)
	}
	names := slices.AppendSeq(slices.Clone(c.Remove), maps.Keys(c.Restore))
	for name, spare := range c.Revert {
		names = append(names, name, spare)
	}
	for _, name := range names {
		if !filepath.IsLocal(name) {
			err = cmp.Or(err, fmt.Errorf("it names %q, which is outside the destination", name))
		}
	}
	if err != nil {
		return c, fmt.Errorf("cannot use the journal %s beside the destination: %w", j.name, err)
	}
	return c, nil
}

func (j journal) carryOut(ctx context.Context, c cleanup) error {
	for name, content := range c.Restore {
		if err := put(ctx, j.store, name, content, true); err != nil {
			return err
		}
	}
	for name, spare := range c.Revert {
		if err := duplicate(ctx, j.store, name, spare); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	err := each(ctx, len(c.Remove), func(ctx context.Context, i int) error { return j.store.remove(ctx, c.Remove[i]) })
	if err := cmp.Or(err, j.store.sync()); err != nil {
		return err
	}
	return j.store.remove(ctx, j.name)
}
