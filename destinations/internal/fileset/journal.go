package fileset

import (
	"cmp"
	"context"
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
	log   *slog.Logger
}

// cleanup is a journal's content. Carrying it out twice does no harm.
type cleanup struct {
	Version int               `json:"version"`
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
	} else if err = j.write(ctx, undo, true); err == nil {
		for name, spare := range undo.Revert {
			if err == nil {
				err = duplicate(ctx, j.store, spare, name)
			}
		}
		if err == nil {
			err = reveal(ctx)
		}
		if err == nil {
			err = j.write(ctx, finish, true) // this is the commit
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
	undoErr := j.write(ctx, undo, true)
	if undoErr == nil {
		undoErr = j.carryOut(ctx, undo)
	}
	if undoErr != nil {
		return fmt.Errorf("%w: %w; some of its files may show until the next load clears up", udx.ErrCommitUnknown, err)
	}
	return err
}

func (j journal) claim(ctx context.Context) error {
	for {
		if err := j.settle(ctx); err != nil {
			return err
		}
		if err := j.write(context.WithoutCancel(ctx), cleanup{}, false); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// settle waits for another load's commit, and clears up after a dead one.
func (j journal) settle(ctx context.Context) error {
	for waits := 0; ; waits++ {
		abandoned, err := j.store.abandoned(ctx, j.name)
		if abandoned {
			err = j.recover(ctx)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || abandoned {
			return err
		}
		if waits == 30 {
			j.log.Warn("waiting for another load's commit, which is taken over if it has died", "journal", j.name, "after", leaseTime)
		}
		if err := journalBackoff.Wait(ctx, waits+1); err != nil {
			return err
		}
	}
}

func (j journal) recover(ctx context.Context) error {
	text, err := j.store.read(ctx, j.name, 0)
	if err != nil {
		return err
	}
	var c cleanup
	if err = json.Unmarshal(text, &c); err == nil {
		err = checkVersion(c.Version)
	}
	for _, name := range slices.Concat(c.Remove, slices.Collect(maps.Keys(c.Restore)), slices.Collect(maps.Keys(c.Revert)), slices.Collect(maps.Values(c.Revert))) {
		if !filepath.IsLocal(name) {
			err = cmp.Or(err, fmt.Errorf("it names %q, which is outside the destination", name))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot use the journal %s beside the destination: %w", j.name, err)
	}
	j.log.Warn("clearing up after a load that died while it committed", "files", len(c.Remove))
	return j.carryOut(ctx, c)
}

func (j journal) write(ctx context.Context, c cleanup, overwrite bool) error {
	c.Version = formatVersion
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return put(ctx, j.store, j.name, text, overwrite)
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
