package activemq

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// policyBrowseLimit is where a broker ends the listing of a queue that has a
// policy entry, unless that sets another maxBrowsePageSize.
const policyBrowseLimit = 400

func (c *classic) browse(ctx context.Context, yield func(udx.Stream) error) error {
	seen := map[string]bool{}
	for {
		err := c.browseUnseen(ctx, seen, yield)
		hungUp := errors.Is(err, errLost) && c.mayHaveHungUp()
		if !hungUp && !errors.Is(err, errUntransformed) {
			return err
		}
		if err := c.reconnect(ctx); err != nil {
			return err
		}
		if !hungUp {
			c.transforming = true
		} else if err := c.avoidHangUp(ctx); err != nil {
			return err
		}
	}
}

// browseUnseen lists the queue from its start.
func (c *classic) browseUnseen(ctx context.Context, seen map[string]bool, yield func(udx.Stream) error) error {
	// If the broker hangs up, the messages that came before that are still good.
	err := c.subscribe(ctx, "browser", "true")
	if err != nil && !errors.Is(err, errLost) {
		return err
	}
	for listed := 0; c.limit == 0 || int64(len(seen)) < c.limit; listed++ {
		f, err := c.conn.reply(ctx)
		if err != nil {
			c.passed = listed
			return err
		}
		if endsListing(f) {
			if listed == policyBrowseLimit {
				c.log.Warn("the queue may hold more: " +
					"the broker lists only 400 messages unless its maxBrowsePageSize is raised")
			}
			break
		}
		if seen[classicIdentity(f)] {
			continue
		}
		stream, doubt := c.decodeFrame(f)
		switch {
		case errors.Is(doubt, errUntransformed):
			return doubt
		case doubt != nil:
			err = c.leave(classicKey(f), f.Header.Get(frame.MessageId), doubt)
		default:
			seen[stream.Name] = true
			err = yield(stream)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endsListing knows the last frame by its lack of a timestamp header, which no
// property of a real message can take away.
func endsListing(f *frame.Frame) bool {
	_, isMessage := f.Header.Contains("timestamp")
	return !isMessage && f.Header.Get("browser") == "end"
}

// list asks for the queue's messages that match, those that consumers hold
// included, and for a last frame that ends the listing.
func (c *classic) list(on *conn, name, selector string, headers ...string) {
	on.subscribe(name, c.broker.destination, append(headers, "browser", "true", "selector", selector)...)
}

// listFirst visits up to n of the messages that match, on a connection of its own,
// until visit returns false. It reports whether the broker's listing ended first.
func (c *classic) listFirst(
	ctx context.Context, n int, selector string, visit func(*frame.Frame) bool,
) (whole bool, err error) {
	on, err := c.aside(ctx)
	if err != nil {
		return false, err
	}
	defer on.close()
	c.list(on, "first", selector, frame.Ack, frame.AckClient, prefetchHeader, strconv.Itoa(n))
	for range n {
		f, err := on.reply(ctx)
		if err != nil {
			return false, err
		}
		if endsListing(f) {
			return true, nil
		}
		if !visit(f) {
			break
		}
	}
	return false, nil
}

func (c *classic) firstWaiting(ctx context.Context) (waiting string, err error) {
	if c.broker.topic {
		return "", nil
	}
	old := fmt.Sprint("JMSActiveMQBrokerInTime <= ", c.began)
	if c.source.Selector != "" {
		if err := c.pageThrough(ctx, old); err != nil {
			return "", err
		}
	}
	_, err = c.listFirst(ctx, len(c.left)+1, c.selector(old), func(f *frame.Frame) bool {
		if !c.hasLeft(classicKey(f)) {
			waiting = fmt.Sprintf("its message %.200q", f.Header.Get(frame.MessageId))
		}
		return waiting == ""
	})
	return waiting, err
}

// census gives up if the listing is so long or so large that the broker might have cut it short.
func (c *classic) census(ctx context.Context) (map[string]bool, error) {
	if c.broker.topic {
		return nil, nil
	}
	ids, size := map[string]bool{}, 0
	whole, err := c.listFirst(ctx, smallestPage, "1 = 1", func(f *frame.Frame) bool {
		ids[classicIdentity(f)] = true
		size += len(f.Body)
		// A map or an object has a size that STOMP does not show.
		return len(f.Body) > 0 && size < 256<<10
	})
	if !whole {
		return nil, err
	}
	// The broker may not have stored another consumer's acknowledgements yet. A commit makes it.
	c.conn.ask(inTransaction(frame.BEGIN), inTransaction(frame.COMMIT))
	if err := c.conn.await(ctx); err != nil {
		return nil, err
	}
	return ids, nil
}

// pageThrough lists the messages that match. That makes the broker read them from
// its store, and so find those that a selector wants behind a page of others.
// A listing may be cut short, so each goes on from where the last one ended.
func (c *classic) pageThrough(ctx context.Context, selector string) error {
	on, err := c.aside(ctx)
	if err != nil {
		return err
	}
	defer on.close()
	for after := int64(-1); ; {
		newest := after
		c.list(on, "page", fmt.Sprint(selector, " AND JMSTimestamp > ", after))
		for {
			f, err := on.reply(ctx)
			if err != nil {
				return err
			}
			if endsListing(f) {
				break
			}
			newest = max(newest, timestamp(f))
		}
		on.unsubscribe("page")
		if newest == after {
			return nil
		}
		after = newest
	}
}

// brokerTime returns the broker's clock, with which it stamps a message sent to a
// temporary queue. Where that is not allowed, it returns this machine's.
func (c *classic) brokerTime(ctx context.Context) int64 {
	on, err := c.broker.connect(ctx, c.conn.host, "")
	if err != nil {
		return time.Now().UnixMilli()
	}
	defer on.close()
	const queue = "/temp-queue/clock"
	on.subscribe("clock", queue)
	on.send(frame.SEND, frame.Destination, queue)
	f, err := on.reply(ctx)
	if err != nil {
		return time.Now().UnixMilli()
	}
	return timestamp(f)
}
