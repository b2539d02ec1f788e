package sqlload_test

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
)

// update changes the ledger as the engine does, and commits if told to.
func (db database) update(commit bool, change func(udx.LedgerStore) (udx.LedgerChange, error)) error {
	ctx := db.Context()
	load, err := db.destination().Begin(ctx, udx.LoadOptions{Mode: udx.Append, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer load.Close()
	store := load.(udx.LedgerStore)
	if err := errors.Join(store.CreateLedger(ctx), load.Apply(ctx, nil), store.LockLedger(ctx)); err != nil {
		return err
	}
	c, err := change(store)
	if err = errors.Join(err, store.WriteLedger(ctx, c)); err != nil || !commit {
		return err
	}
	return load.Commit(ctx)
}

func (db database) write(commit bool, c udx.LedgerChange) {
	db.Helper()
	db.must(db.update(commit, func(udx.LedgerStore) (udx.LedgerChange, error) { return c, nil }))
}

func (db database) remembers(scope string, keys []string, want map[string]string) {
	db.Helper()
	load := db.begin(udx.Append)
	defer load.Close()
	got, err := load.(udx.LedgerStore).ReadLedger(db.Context(), scope, keys)
	if err != nil || !maps.Equal(got, want) {
		db.Errorf("the ledger has %d entries, want %d: %.200s (error: %v)", len(got), len(want), fmt.Sprint(got), err)
	}
}

func TestLedger(t *testing.T) {
	eachDatabase(t, func(db database) {
		long := strings.Repeat("größe/", 20000)
		db.remembers(long, nil, nil)
		entries := map[string]string{"": "", long: long, long + "x": "1", "a\x00\xff'\\|\n": `\N`, "A": "upper", "a": "lower"}
		db.write(true, udx.LedgerChange{Scope: long, Put: entries})
		db.write(true, udx.LedgerChange{Scope: "other", Put: map[string]string{"a": "other"}})
		db.write(false, udx.LedgerChange{Scope: long, Put: map[string]string{"a": "rolled back"}, Delete: []string{"A"}})
		db.remembers(long, nil, entries)
		db.remembers(long, []string{"a", "absent"}, map[string]string{"a": "lower"})

		db.write(true, udx.LedgerChange{Scope: long, Put: map[string]string{"a": "new"}, Delete: []string{"A"}})
		delete(entries, "A")
		entries["a"] = "new"
		db.remembers(long, nil, entries)
		db.remembers("other", nil, map[string]string{"a": "other"})

		many := map[string]string{}
		for i := range 2500 {
			many[fmt.Sprint("ID:", i)] = ""
		}
		for range 2 {
			db.write(true, udx.LedgerChange{Scope: "queue", Put: many})
		}
		db.remembers("queue", slices.Collect(maps.Keys(many)), many)
	})
}

func TestTheLedgerLockLosesNoUpdate(t *testing.T) {
	eachDatabase(t, func(db database) {
		increment := func(store udx.LedgerStore) (udx.LedgerChange, error) {
			entries, err := store.ReadLedger(db.Context(), "s", []string{"n"})
			n, _ := strconv.Atoi(entries["n"])
			time.Sleep(10 * time.Millisecond) // room for another job to get in between
			return udx.LedgerChange{Scope: "s", Put: map[string]string{"n": fmt.Sprint(n + 1)}}, err
		}
		db.together(func(int) error { return errors.Join(db.update(true, increment), db.update(true, increment)) })
		db.remembers("s", nil, map[string]string{"n": "8"})
	})
}

func TestANewerLedgerIsRefused(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.write(true, udx.LedgerChange{})
		db.query("UPDATE rowchute_ledger SET content = '2' WHERE entry = 'format'")
		store := db.begin(udx.Append).(udx.LedgerStore)
		_, err := store.ReadLedger(db.Context(), "s", nil)
		db.fails(err, "rowchute_ledger", "newer rowchute")
		db.fails(store.CreateLedger(db.Context()), "newer rowchute")
	})
}
