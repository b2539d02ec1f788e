// Package kv is what the key-value stores, DynamoDB and HBase, have in common:
// rows that are written by key, side by side and with no transaction.
package kv

import (
	"context"
	"hash/maphash"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/backoff"
	"golang.org/x/sync/semaphore"
)

// Row has a value for each column, in its kind's spelling, and nil for NULL.
type Row [][]byte

// Item is a row as one store takes it. It shares no memory with the row.
type Item struct {
	// Key is equal for the items that the store takes for the same row.
	Key   string
	Bytes int
	Value any
}

// Table is a store's table, seen through a list of columns. It is safe for
// concurrent use.
type Table interface {
	// Encode fails if the store cannot hold the row.
	Encode(Row) (Item, error)
	// Key is Encode for Get and Delete, and looks only at the row's key.
	Key(Row) (Item, error)
	// BatchItems is the most that Put and Delete take. No two may have one key.
	BatchItems() int
	Put(context.Context, []Item) error
	Delete(context.Context, []Item) error
	// Get returns nil if there is no such row.
	Get(context.Context, Item) (Row, error)
	// Keys visits every row's key, whether its values can be read or not.
	Keys(ctx context.Context, visit func(Item) error) error
	// Shares divides the rows among scans that can run side by side.
	Shares(context.Context) ([]Scan, error)
}

// Scan visits the rows of one share. A row lasts until visit returns.
type Scan func(ctx context.Context, visit func(Row) error) error

// Lanes is how many requests are under way at once, unless the user says otherwise.
const Lanes = 8

// sendingBytes bounds the batches that wait or are under way, so large items go fewer at a time.
const batchBytes, sendingBytes = 1 << 20, 16 << 20

// Write sends the items that produce adds, in batches and side by side. All the
// items of one key take the same lane, so the last of them wins.
func Write(ctx context.Context, batchItems int, send func(context.Context, []Item) error,
	produce func(ctx context.Context, add func(Item) error) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var lanes [Lanes]lane
	room := semaphore.NewWeighted(sendingBytes)
	for i := range lanes {
		queue := make(chan batch, 1)
		lanes[i] = lane{queue: queue, room: room, places: map[string]int{}}
		group.Go(func() error {
			for b := range queue {
				if err := send(ctx, b.items); err != nil {
					return err
				}
				room.Release(b.weight())
			}
			return nil
		})
	}
	group.Go(func() error {
		seed := maphash.MakeSeed()
		err := produce(ctx, func(item Item) error {
			l := &lanes[maphash.String(seed, item.Key)%Lanes]
			l.add(item)
			if len(l.items) < batchItems && l.bytes < batchBytes {
				return nil
			}
			return l.flush(ctx)
		})
		for i := range lanes {
			if err == nil {
				err = lanes[i].flush(ctx)
			}
			close(lanes[i].queue)
		}
		return err
	})
	return group.Wait()
}

type batch struct {
	items []Item
	bytes int
}

func (b batch) weight() int64 { return int64(min(b.bytes, sendingBytes)) }

type lane struct {
	batch
	places map[string]int
	queue  chan batch
	room   *semaphore.Weighted
}

func (l *lane) add(item Item) {
	l.bytes += item.Bytes
	if i, ok := l.places[item.Key]; ok {
		l.items[i] = item
		return
	}
	l.places[item.Key], l.items = len(l.items), append(l.items, item)
}

func (l *lane) flush(ctx context.Context) error {
	if len(l.items) == 0 {
		return nil
	}
	if err := l.room.Acquire(ctx, l.weight()); err != nil {
		return err
	}
	select {
	case l.queue <- l.batch:
		l.batch = batch{}
		clear(l.places)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SideBySide works on each share, at most limit at once, until the first error.
func SideBySide[S any](ctx context.Context, shares []S, limit int, work func(context.Context, S) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, share := range shares {
		group.Go(func() error { return work(ctx, share) })
	}
	return group.Wait()
}

// Backoff is the pause after the nth failure in a row, from 1.
func Backoff(n int) time.Duration {
	return backoff.Policy{First: 40 * time.Millisecond, Max: 10 * time.Second}.Pause(n)
}
