package activemq

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-stomp/stomp/v3/frame"
)

const (
	prefetchHeader = "activemq.prefetchSize"

	// queueLull is the silence after which a queue is nudged, and topicLull the
	// one after which a subscription, which cannot be listed, counts as read.
	queueLull = 5 * time.Millisecond
	topicLull = 250 * time.Millisecond
	// smallestPage is a run of messages that may have ended with the broker's page.
	smallestPage = 100
	// pumpEvery is somewhat less than the two pages, of 200 by default, that keepAwake releases.
	pumpEvery = 300
)

// classic is the dialect of ActiveMQ Classic.
type classic struct {
	*inbox
	began int64

	transformation
	// holding is set once a message has to be left. An acknowledgement usually covers all
	// earlier messages, so from then on each gets its own, and the ones to leave get none.
	holding bool

	classicSession
}

// classicSession is what a new connection starts without.
type classicSession struct {
	acksSingly bool
	nudging    bool
	sinceNudge int
}

func (c *classic) reset() { c.classicSession = classicSession{} }

func (c *classic) begin(ctx context.Context) (int64, error) {
	c.began = c.brokerTime(ctx)
	return c.began, nil
}

// consume asks for two batches, so that the broker sends the next while this one is stored.
func (c *classic) consume(ctx context.Context, limit int64) (int64, error) {
	size := int64(c.source.BatchMessages)
	prefetch := 2 * size
	if c.carefulFor > 0 {
		size = min(size, smallestPage)
		prefetch = size
	}
	if limit > 0 {
		prefetch = min(prefetch, limit)
	}
	ack := frame.AckClient
	c.acksSingly = c.holding
	if c.acksSingly {
		ack, prefetch = frame.AckClientIndividual, prefetch+maxLeft
	}
	headers := []string{frame.Ack, ack, prefetchHeader, strconv.FormatInt(prefetch, 10)}
	if c.broker.topic {
		headers = append(headers, "activemq.subscriptionName", c.source.Subscription)
	}
	if err := c.subscribe(ctx, headers...); err != nil {
		return 0, err
	}
	c.keepAwake()
	return size, nil
}

// keepAwake keeps a queue sending. Whatever the prefetch, a queue sends one page of
// messages and then waits until something wakes it. A JMS client does that with
// acknowledgements, but ours must wait for the commit. A consumer that comes and
// goes does it too, once for each, so one is made that matches nothing.
func (c *classic) keepAwake() {
	if c.broker.topic {
		return
	}
	id := c.conn.mark + "wake"
	c.conn.startPump(
		frame.New(frame.SUBSCRIBE, frame.Id, id, frame.Destination, c.broker.destination,
			"selector", "1 = 0", frame.Ack, frame.AckClient),
		frame.New(frame.UNSUBSCRIBE, frame.Id, id))
}

// subscribe asks for the wanted messages.
func (c *classic) subscribe(ctx context.Context, headers ...string) error {
	if selector := c.selector(); selector != "" {
		headers = append(headers, "selector", selector)
	}
	if c.transforming {
		headers = append(headers, transformationHeader, "jms-xml")
	}
	c.conn.subscribe(mainSubscription, c.broker.destination, headers...)
	return c.conn.roundTrip(ctx)
}

// selector picks the messages that are wanted, and meet the conditions.
func (c *classic) selector(conditions ...string) string {
	if len(c.excluded) > 0 {
		conditions = append(conditions, "JMSMessageID NOT IN ("+strings.Join(c.excluded, ",")+")")
	}
	if len(conditions) == 0 {
		// A durable subscription loses its messages if its selector changes at all.
		return c.source.Selector
	}
	if c.source.Selector != "" {
		conditions = append(conditions, "("+c.source.Selector+")")
	}
	return strings.Join(conditions, " AND ")
}

// A silent queue may be empty, or only asleep. So next nudges it with a listing that
// matches nothing. The end of that listing comes behind whatever the nudge released.
func (c *classic) next(ctx context.Context, deadline time.Time) (*frame.Frame, error) {
	for caughtUp := false; ; {
		patience := queueLull
		switch {
		case c.nudging:
			patience = c.source.Timeout
		case c.source.Follow && (c.broker.topic || c.sinceNudge < smallestPage):
			patience, caughtUp = time.Until(deadline), true
		case c.broker.topic:
			patience = topicLull
		}
		f, err := c.conn.take(ctx, patience)
		switch {
		case err != nil:
			return nil, err
		case f != nil && !endsListing(f):
			c.sinceNudge++
			return f, nil
		case f != nil:
			c.conn.unsubscribe("nudge")
			c.nudging, caughtUp = false, c.sinceNudge == 0
		case c.nudging:
			return nil, c.conn.stalled()
		case caughtUp:
			return nil, nil
		case c.broker.topic:
			if err := c.conn.roundTrip(ctx); err != nil {
				return nil, err
			}
			caughtUp = true
		default:
			c.list(c.conn, "nudge", "1 = 0")
			c.nudging, c.sinceNudge = true, 0
		}
	}
}

func (c *classic) decode(_ context.Context, frames []*frame.Frame) ([]delivery, error) {
	deliveries := make([]delivery, 0, len(frames))
	for _, f := range frames {
		stream, doubt := c.decodeFrame(f)
		switch {
		case doubt == nil:
			deliveries = append(deliveries, deliveryOf(f, stream))
		case errors.Is(doubt, errUntransformed):
			c.transforming, c.stale = true, true
			return deliveries, nil
		case !c.acksSingly:
			c.holding, c.stale = true, true
			return deliveries, nil
		default:
			if err := c.leave(classicKey(f), f.Header.Get(frame.MessageId), doubt); err != nil {
				return nil, err
			}
		}
	}
	if c.carefulFor > 0 {
		c.carefulFor = max(0, c.carefulFor-len(frames))
		c.stale = c.carefulFor == 0
	}
	return deliveries, nil
}

// A broker takes quadratic time over acknowledgements in a transaction, but only
// a commit makes it flush its store; so acknowledge gives just the last message one.
func (c *classic) acknowledge(ackIDs []string) int64 {
	defer c.keepAwake()
	last := len(ackIDs) - 1
	earlier := ackIDs[:last]
	if !c.acksSingly {
		earlier = ackIDs[max(0, last-1):last]
	}
	return c.conn.ask(append(acks(earlier),
		inTransaction(frame.BEGIN), inTransaction(frame.ACK, frame.Id, ackIDs[last]), inTransaction(frame.COMMIT))...)
}

func (c *classic) owesMore(b *batch) bool {
	if c.broker.topic {
		// Messages come in order, so after a batch of new ones the old ones are over.
		return b.old || b.full && !b.stamped
	}
	return b.old && b.full
}
