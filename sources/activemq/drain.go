package activemq

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/udx"
)

const sweepEvery = 10 * time.Second

// returnTime lets the broker put a lost connection's messages back. A connection that
// came sooner would get later messages first, and in a merge an old value would win.
const returnTime = 500 * time.Millisecond

// drain consumes a queue or a subscription, one batch to a transaction.
type drain struct {
	*inbox
	*progress

	// began is the broker's time at the start. A drain owes the messages that
	// were there by then.
	began int64
	batch *batch
	// finished says that the messages are done with, and only the ledger is left to clear.
	finished bool
	// stuck is the first message that the broker lists but has not sent.
	stuck      string
	stuckSince time.Time
	swept      time.Time

	// largestBatch is the subscription's, and zero while there is none.
	largestBatch int64
}

func (d *drain) begin(ctx context.Context, ledger udx.Ledger) (err error) {
	scope := "activemq " + d.broker.destination
	if d.broker.topic {
		scope += " " + d.clientID() + " " + d.source.Subscription
	}
	d.ids.ledger, d.ids.scope, d.ids.dropping = ledger, scope, 0
	d.finished = d.limit > 0 && d.taken >= d.limit
	d.began, err = d.dialect.begin(ctx)
	return err
}

func (d *drain) Read(ctx context.Context, _ string, out udx.Output) error {
	d.batch = new(batch)
	if d.finished {
		d.ids.prune()
		return nil
	}
	if err := d.ids.inherit(ctx); err != nil {
		return err
	}
	if d.broker.topic && d.largestBatch == 0 {
		if err := d.ids.keepSelector(ctx, d.source.Selector); err != nil {
			return err
		}
	}
	fresh, err := d.takeFresh(ctx)
	for start := time.Now(); d.survives(err) && time.Since(start) < d.source.Timeout; {
		if err = d.recover(ctx, err); err == nil {
			fresh, err = d.takeFresh(ctx)
		}
	}
	if err != nil {
		return err
	}
	if d.ids.pruneDue() {
		d.ids.prune()
	}
	out.Count("messages", int64(len(fresh)))
	out.Count("messages already loaded", int64(len(d.batch.ids)-len(fresh)))
	for _, stream := range fresh {
		if err := out.Parse(ctx, stream); err != nil {
			return err
		}
	}
	return nil
}

// takeFresh takes a batch, and returns its messages that were not loaded before.
func (d *drain) takeFresh(ctx context.Context) (fresh []udx.Stream, err error) {
	if d.batch, err = d.take(ctx); err != nil {
		return nil, err
	}
	return d.ids.admit(ctx, d.conn, d.batch)
}

// survives reports whether the drain goes on after an error, on a new connection.
func (d *drain) survives(err error) bool {
	return errors.Is(err, errLost) && (d.broker.failover || d.dialect.mayHaveHungUp())
}

func (d *drain) recover(ctx context.Context, cause error) error {
	hungUp := d.dialect.mayHaveHungUp()
	if !hungUp {
		d.log.Warn("connecting again", "error", cause)
		d.disconnect()
		if err := backoff.Sleep(ctx, returnTime); err != nil {
			return err
		}
	}
	err := d.reconnect(ctx)
	if err == nil && hungUp {
		err = d.dialect.avoidHangUp(ctx)
	}
	return err
}

func (d *drain) reconnect(ctx context.Context) error {
	d.largestBatch = 0
	return d.inbox.reconnect(ctx)
}

// Committed acknowledges the batch. It also does all the long waiting, since no
// transaction is open meanwhile.
func (d *drain) Committed(ctx context.Context) (more bool, err error) {
	d.ids.committed()
	d.batch.streams = nil
	if len(d.batch.ids) > 0 {
		d.ids.acknowledged(d.conn, d.dialect.acknowledge(d.batch.ackIDs), d.batch.ids)
		d.taken += int64(len(d.batch.ids))
	}
	if !d.finished {
		more, err = d.hasMore(ctx)
		switch {
		case more || d.survives(err) && (d.limit == 0 || d.taken < d.limit):
			return true, nil
		case err != nil:
			return false, err
		}
		d.disconnect()
		d.finished = true
		if d.ids.countGone() > 0 {
			return true, nil
		}
	}
	*d.progress = progress{}
	return false, d.leftError()
}

// hasMore reports false only once the broker has confirmed every acknowledgement.
func (d *drain) hasMore(ctx context.Context) (bool, error) {
	switch {
	case d.limit > 0 && d.taken >= d.limit:
		return false, d.conn.await(ctx)
	case d.stale || d.dialect.owesMore(d.batch):
		d.stuck = ""
		return true, nil
	case d.source.Follow:
		err := d.idle(ctx)
		return err == nil, err
	}
	for {
		if err := d.conn.await(ctx); err != nil {
			return false, err
		}
		waiting, err := d.dialect.firstWaiting(ctx)
		if err != nil {
			return false, err
		}
		if waiting == "" {
			return false, d.sweep(ctx)
		}
		if waiting != d.stuck {
			d.stuck, d.stuckSince = waiting, time.Now()
		} else if time.Since(d.stuckSince) > d.source.Timeout {
			return false, fmt.Errorf("%s is not empty, but for %v the broker has not sent %s; "+
				"another consumer may be holding it, or the queue may be paused",
				d.broker.destination, d.source.Timeout, waiting)
		}
		if came, err := d.conn.awaitMessage(ctx, 100*time.Millisecond); came || err != nil {
			return came, err
		}
	}
}

// idle waits for a message, or for the time to prune the ledger.
func (d *drain) idle(ctx context.Context) error {
	for {
		if time.Since(d.swept) > sweepEvery {
			if err := d.sweep(ctx); err != nil {
				return err
			}
		}
		if d.ids.pruneDue() {
			return nil
		}
		if came, err := d.conn.awaitMessage(ctx, time.Second); came || err != nil {
			return err
		}
	}
}

// sweep finds the ids that earlier runs left in the ledger, and whose messages
// are no longer in the queue.
func (d *drain) sweep(ctx context.Context) error {
	d.swept = time.Now()
	if len(d.ids.inherited) == 0 {
		return nil
	}
	if err := d.conn.await(ctx); err != nil {
		return err
	}
	present, err := d.dialect.census(ctx)
	if present == nil {
		return err
	}
	d.ids.keepOnly(d.conn.host, present)
	return nil
}
