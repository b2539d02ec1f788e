package activemq

import (
	"context"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// maxBatch keeps the prefetch, which is two batches, in reason.
const maxBatch = 1_000_000

// batch is the messages of one transaction.
type batch struct {
	streams []udx.Stream
	// ids are the messages' identities, and ackIDs what the broker knows them by.
	ids, ackIDs []string
	// full says that the batch ended at one of its bounds, stamped that it has
	// a timestamp, and old that one is from before the drain began.
	full, stamped, old bool
}

// take collects a batch, which is empty if the broker has nothing to give.
func (d *drain) take(ctx context.Context) (*batch, error) {
	for {
		if err := d.subscribe(ctx); err != nil {
			return nil, err
		}
		frames, full, err := d.receive(ctx)
		if err != nil {
			return nil, err
		}
		deliveries, err := d.dialect.decode(ctx, frames)
		if err != nil {
			return nil, err
		}
		if len(deliveries) > 0 || !full && !d.stale {
			return d.newBatch(deliveries, full), nil
		}
	}
}

// subscribe makes a subscription unless there is a good one.
func (d *drain) subscribe(ctx context.Context) (err error) {
	if d.stale {
		if err := d.reconnect(ctx); err != nil {
			return err
		}
	}
	if d.largestBatch == 0 {
		d.largestBatch, err = d.dialect.consume(ctx, d.remaining())
	}
	return err
}

// remaining is how many more messages the drain may take; zero if there is no limit.
func (d *drain) remaining() int64 {
	if d.limit == 0 {
		return 0
	}
	return d.limit - d.taken
}

// receive takes frames until a batch is full, or the broker has no more.
func (d *drain) receive(ctx context.Context) (frames []*frame.Frame, full bool, err error) {
	size := d.largestBatch
	if d.limit > 0 {
		size = min(size, d.remaining())
	}
	deadline := time.Now().Add(d.source.BatchAge)
	for bytes := int64(0); int64(len(frames)) < size && bytes < d.source.BatchBytes; {
		if len(frames) > 0 && time.Now().After(deadline) {
			break
		}
		f, err := d.dialect.next(ctx, deadline)
		if f == nil {
			return frames, false, err
		}
		frames, bytes = append(frames, f), bytes+int64(len(f.Body))
	}
	return frames, true, nil
}

func (d *drain) newBatch(deliveries []delivery, full bool) *batch {
	n := len(deliveries)
	b := &batch{streams: make([]udx.Stream, n), ids: make([]string, n), ackIDs: make([]string, n), full: full}
	for i, m := range deliveries {
		b.streams[i], b.ids[i], b.ackIDs[i] = m.stream, m.stream.Name, m.ackID
		b.stamped = b.stamped || m.sent > 0
		b.old = b.old || m.sent > 0 && m.sent <= d.began
	}
	return b
}
