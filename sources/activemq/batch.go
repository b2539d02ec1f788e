package activemq

import (
	"context"
	"strconv"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

const (
	prefetchHeader = "activemq.prefetchSize"
	// maxBatch keeps the prefetch, which is two batches, in reason.
	maxBatch = 1_000_000

	// queueLull is the silence after which a queue is nudged, and topicLull the
	// one after which a subscription, which cannot be listed, counts as read.
	queueLull = 5 * time.Millisecond
	topicLull = 250 * time.Millisecond
	// smallestPage is a run of messages that may have ended with the broker's page.
	smallestPage = 100
)

// batch is the messages of one transaction.
type batch struct {
	streams []udx.Stream
	ids     []string
	bytes   int64
	// lastAcks are the ack ids of the last message but one, and of the last.
	lastAcks [2]string
	// full says that the batch ended at one of its bounds, stamped that it has
	// a timestamp, and old that one is from before the drain began.
	full, stamped, old bool
}

// take collects a batch, which is empty if the broker has nothing to give.
func (d *drain) take(ctx context.Context) (*batch, error) {
	size := int64(d.source.BatchMessages)
	if d.limit > 0 {
		size = min(size, d.limit-d.taken)
	}
	b := new(batch)
	for deadline := time.Now().Add(d.source.BatchAge); int64(len(b.ids)) < size && b.bytes < d.source.BatchBytes; {
		if !d.subscribed {
			if err := d.consume(ctx); err != nil {
				return nil, err
			}
		}
		if len(b.ids) > 0 && time.Now().After(deadline) {
			break
		}
		f, err := d.next(ctx, deadline)
		if f == nil {
			return b, d.explain(err)
		}
		stream, why := d.decoder.decode(f)
		if why != nil {
			// An acknowledgement covers all earlier messages, so none may follow this one.
			if len(b.ids) > 0 {
				break
			}
			if err := d.avoid(f, why); err != nil {
				return nil, err
			}
			if err := d.reconnect(ctx); err != nil {
				return nil, err
			}
			continue
		}
		d.conn.pop()
		d.sinceNudge++
		b.streams, b.ids = append(b.streams, stream), append(b.ids, stream.Name)
		b.bytes += int64(len(f.Body))
		b.lastAcks = [2]string{b.lastAcks[1], f.Header.Get(frame.Ack)}
		if !b.old {
			sent := timestamp(f)
			b.stamped, b.old = b.stamped || sent > 0, sent > 0 && sent <= d.began
		}
	}
	b.full = true
	return b, nil
}

// consume subscribes. The broker sends the next batch while this one is stored.
func (d *drain) consume(ctx context.Context) error {
	prefetch := 2 * int64(d.source.BatchMessages)
	if d.limit > 0 {
		prefetch = min(prefetch, d.limit-d.taken)
	}
	headers := []string{frame.Ack, frame.AckClient, prefetchHeader, strconv.FormatInt(prefetch, 10)}
	if d.broker.topic {
		headers = append(headers, "activemq.subscriptionName", d.source.Subscription)
	}
	d.subscribed = true
	return d.subscribe(ctx, headers...)
}

// next peeks at the next message. It returns nil once the batch should end: in a
// drain, when the broker has no more to give; while following, at the deadline.
//
// A queue sends a few hundred messages and then waits, whatever the prefetch, until
// something wakes it. So it is nudged with a listing that matches nothing. The end
// of that listing comes behind whatever messages the nudge released.
func (d *drain) next(ctx context.Context, deadline time.Time) (*frame.Frame, error) {
	for caughtUp := false; ; {
		patience := queueLull
		switch {
		case d.nudging:
			patience = d.source.Timeout
		case d.source.Follow && (d.broker.topic || d.sinceNudge < smallestPage):
			patience, caughtUp = time.Until(deadline), true
		case d.broker.topic:
			patience = topicLull
		}
		f, err := d.conn.peek(ctx, patience)
		switch {
		case err != nil:
			return nil, err
		case f != nil && !endsListing(f):
			return f, nil
		case f != nil:
			d.conn.pop()
			d.conn.send(frame.UNSUBSCRIBE, frame.Id, "nudge")
			d.nudging, caughtUp = false, d.sinceNudge == 0
		case d.nudging:
			return nil, d.conn.stalled()
		case caughtUp:
			return nil, nil
		case d.broker.topic:
			if err := d.conn.roundTrip(ctx); err != nil {
				return nil, err
			}
			caughtUp = true
		default:
			d.list(d.conn, "nudge", "1 = 0")
			d.nudging, d.sinceNudge = true, 0
		}
	}
}

// acknowledge returns the number of the receipt that proves the batch gone for
// good. A broker takes quadratic time over acknowledgements in a transaction, but
// only a commit makes it flush its store; so just the last message gets one.
func (c *conn) acknowledge(b *batch) int64 {
	if b.lastAcks[0] != "" {
		c.send(frame.ACK, frame.Id, b.lastAcks[0])
	}
	return c.ask(inTransaction(frame.BEGIN), inTransaction(frame.ACK, frame.Id, b.lastAcks[1]), inTransaction(frame.COMMIT))
}

// flush has the broker write its store to disk.
func (c *conn) flush(ctx context.Context) error {
	c.ask(inTransaction(frame.BEGIN), inTransaction(frame.COMMIT))
	return c.await(ctx)
}
