package activemq

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// policyBrowseLimit is where a broker ends the listing of a queue that has a
// policy entry, unless that sets another maxBrowsePageSize.
const policyBrowseLimit = 400

// browser lists a queue and consumes nothing.
type browser struct {
	*inbox
	owned bool
}

func (b *browser) Read(ctx context.Context, _ string, out udx.Output) error {
	if !b.owned {
		return nil
	}
	if err := b.subscribe(ctx, "browser", "true"); err != nil {
		return err
	}
	seen := map[string]bool{}
	for b.limit == 0 || int64(len(seen)) < b.limit {
		f, err := b.conn.reply(ctx)
		if err != nil {
			return b.explain(err)
		}
		if endsListing(f) {
			if len(seen)+len(b.left) == policyBrowseLimit {
				b.log.Warn("the queue may hold more: the broker lists only 400 messages unless its maxBrowsePageSize is raised")
			}
			break
		}
		if seen[identity(f)] {
			continue
		}
		stream, why := b.decoder.decode(f)
		if why != nil {
			err = b.restart(ctx, f, why)
		} else {
			seen[stream.Name] = true
			err = out.Parse(ctx, stream)
		}
		if err != nil {
			return err
		}
	}
	if err := b.leftError(); err != nil {
		return out.Reject(&udx.DataError{Reason: err.Error()})
	}
	return nil
}

func (b *browser) restart(ctx context.Context, f *frame.Frame, why error) error {
	if err := b.avoid(f, why); err != nil {
		return err
	}
	if err := b.reconnect(ctx); err != nil {
		return err
	}
	return b.subscribe(ctx, "browser", "true")
}

func (b *browser) Close() error {
	b.conn.close()
	return nil
}

func endsListing(f *frame.Frame) bool {
	return f.Header.Get(frame.MessageId) == "0" && f.Header.Get("browser") == "end"
}

// list asks for the queue's messages that match, those that consumers hold
// included, and for a last frame that ends the listing.
func (in *inbox) list(c *conn, id, selector string, headers ...string) {
	c.send(frame.SUBSCRIBE, append(headers, frame.Id, id, frame.Destination, in.broker.destination, "browser", "true", "selector", selector)...)
}

// aside opens a second connection, for a question that no message gets in the way of.
func (in *inbox) aside(ctx context.Context) (*conn, error) {
	c, err := in.broker.connect(ctx, in.conn.host, "")
	if err != nil {
		return nil, cmp.Or(in.conn.roundTrip(ctx), fmt.Errorf("cannot make a second connection to the broker at %s: %w", in.conn.host.address, err))
	}
	return c, nil
}

// firstWaiting returns the id of the first wanted message in the queue that
// reached the broker by the time cutoff, or "" if the broker says there is none.
func (in *inbox) firstWaiting(ctx context.Context, cutoff int64) (string, error) {
	c, err := in.aside(ctx)
	if err != nil {
		return "", err
	}
	defer c.close()
	old := fmt.Sprint("JMSActiveMQBrokerInTime <= ", cutoff)
	if in.source.Selector != "" {
		if err := in.pageThrough(ctx, c, old); err != nil {
			return "", err
		}
	}
	in.list(c, "first", in.selector(old), frame.Ack, frame.AckClient, prefetchHeader, "1")
	f, err := c.reply(ctx)
	if err != nil || endsListing(f) {
		return "", err
	}
	return f.Header.Get(frame.MessageId), nil
}

// census returns the ids of all the messages in the queue. It returns nil if the
// listing is so long or so large that the broker might have cut it short.
func (in *inbox) census(ctx context.Context) (map[string]bool, error) {
	c, err := in.aside(ctx)
	if err != nil {
		return nil, err
	}
	defer c.close()
	in.list(c, "census", "1 = 1", frame.Ack, frame.AckClient, prefetchHeader, strconv.Itoa(smallestPage))
	ids := map[string]bool{}
	for size := 0; len(ids) < smallestPage && size < 256<<10; {
		f, err := c.reply(ctx)
		if err != nil {
			return nil, err
		}
		if endsListing(f) {
			return ids, nil
		}
		// A map or an object has a size that STOMP does not show.
		if len(f.Body) == 0 {
			break
		}
		ids[identity(f)] = true
		size += len(f.Body)
	}
	return nil, nil
}

// pageThrough lists the messages that match. That makes the broker read them from
// its store, and so find those that a selector wants behind a page of others.
// A listing may be cut short, so each goes on from where the last one ended.
func (in *inbox) pageThrough(ctx context.Context, c *conn, selector string) error {
	for after := int64(-1); ; {
		newest := after
		in.list(c, "page", fmt.Sprint(selector, " AND JMSTimestamp > ", after))
		for {
			f, err := c.reply(ctx)
			if err != nil {
				return err
			}
			if endsListing(f) {
				break
			}
			newest = max(newest, timestamp(f))
		}
		c.send(frame.UNSUBSCRIBE, frame.Id, "page")
		if newest == after {
			return nil
		}
		after = newest
	}
}

// brokerTime returns the broker's clock, with which it stamps a message sent to a
// temporary queue. Where that is not allowed, it returns this machine's.
func (in *inbox) brokerTime(ctx context.Context) int64 {
	if c, err := in.broker.connect(ctx, in.conn.host, ""); err == nil {
		defer c.close()
		const queue = "/temp-queue/clock"
		c.send(frame.SUBSCRIBE, frame.Id, "clock", frame.Destination, queue)
		c.send(frame.SEND, frame.Destination, queue)
		if f, err := c.reply(ctx); err == nil {
			return timestamp(f)
		}
	}
	return time.Now().UnixMilli()
}

// timestamp is when the producer sent a message, in milliseconds; 0 if it does not say.
func timestamp(f *frame.Frame) int64 {
	ms, _ := strconv.ParseInt(f.Header.Get("timestamp"), 10, 64)
	return ms
}
