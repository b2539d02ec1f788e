package activemq

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

const (
	// artemisLull is the silence that ends a batch. It never ends a drain.
	artemisLull = 50 * time.Millisecond
	// headerBytes is room for a message's headers in the window, which Artemis counts in bytes.
	headerBytes = 1 << 10
)

// The reasons for which a message from Artemis may not be whole.
var (
	errNotText = errors.New("over STOMP, Artemis delivers only plain text and bytes messages whole, " +
		"and this may be a map, an object, a stream or a compressed message")
	errNotSent = errors.New("it is neither a text nor a bytes message, so Artemis cannot send it over STOMP")
)

// artemis is the dialect of ActiveMQ Artemis.
//
// Its STOMP has no listing, so all questions go to its management address. It also
// reads a map or a stream as if that were text, and sends the wreck or nothing at
// all. So each message's type is looked up, and each gets its own acknowledgement:
// one for many would take the unsent ones with it.
type artemis struct {
	*inbox
	// queue is the broker's name for the queue, or for the subscription's.
	queue string
	// owed is how many messages the drain has yet to take, of the number that
	// were there when it began.
	began, owed int64

	artemisSession
}

// artemisSession is what a new connection starts without.
type artemisSession struct {
	manager *manager
	// types has the messages that this connection held at the last look.
	types map[string]messageType
}

func (a *artemis) reset() {
	if a.manager != nil {
		a.manager.conn.close()
	}
	a.artemisSession = artemisSession{}
}

func (*artemis) mayHaveHungUp() bool               { return false }
func (*artemis) avoidHangUp(context.Context) error { return nil }

func (a *artemis) begin(context.Context) (int64, error) {
	a.began, a.owed = time.Now().UnixMilli(), -1
	return a.began, nil
}

// consume opens a window of a batch and more, so that the broker sends the next
// batch while this one is stored.
func (a *artemis) consume(ctx context.Context, _ int64) (int64, error) {
	size := int64(a.source.BatchMessages)
	window := min(a.source.BatchBytes+size*headerBytes, 1<<30)
	err := a.subscribe(ctx, window)
	if err == nil && a.owed < 0 {
		a.owed, err = a.manager.number(ctx, a.queue, "messageCount")
	}
	return size, err
}

func (a *artemis) subscribe(ctx context.Context, window int64) error {
	on, err := a.aside(ctx)
	if err != nil {
		return err
	}
	a.manager = &manager{conn: on}
	if err := a.manager.open(ctx); err != nil {
		return err
	}
	destination, headers, err := a.locate(ctx)
	if err != nil {
		return err
	}
	headers = append(headers, frame.Ack, frame.AckClientIndividual,
		"consumer-window-size", strconv.FormatInt(window, 10))
	if a.source.Selector != "" {
		headers = append(headers, "selector", a.source.Selector)
	}
	a.conn.subscribe(mainSubscription, destination, headers...)
	return a.conn.roundTrip(ctx)
}

// locate finds the queue, and returns how to subscribe to it. Unless its acceptor
// has prefixes, Artemis takes /queue/orders from a STOMP producer for the whole name.
func (a *artemis) locate(ctx context.Context) (destination string, headers []string, err error) {
	kind := "getQueueNames"
	if a.broker.topic {
		kind = "getAddressNames"
	}
	name, err := a.manager.firstThatExists(ctx, kind, a.broker.name, a.broker.destination)
	if err != nil {
		return "", nil, err
	}
	if a.broker.topic {
		a.queue = a.clientID() + "." + a.source.Subscription
		name = cmp.Or(name, a.broker.name)
		return name, []string{"subscription-type", "MULTICAST", "durable-subscription-name", a.source.Subscription}, nil
	}
	if name == "" {
		a.queue = a.broker.name
		return a.queue, []string{"subscription-type", "ANYCAST"}, nil
	}
	a.queue = name
	var address, routing string
	var durable bool
	for attribute, value := range map[string]any{"address": &address, "routingType": &routing, "durable": &durable} {
		if err := a.manager.attribute(ctx, a.queue, attribute, value); err != nil {
			return "", nil, err
		}
	}
	if routing == "MULTICAST" && !durable {
		return "", nil, udx.Usagef(
			"Artemis would delete %s afterwards, since it is a multicast queue that is not durable", name)
	}
	if routing == "MULTICAST" && a.source.Selector != "" {
		return "", nil, udx.Usagef(
			"Artemis would ignore --selector, since %s is a multicast queue; give the queue itself a filter", name)
	}
	if address != name || routing == "MULTICAST" {
		name = address + "::" + name
	}
	return name, []string{"subscription-type", routing}, nil
}

func (a *artemis) next(ctx context.Context, deadline time.Time) (*frame.Frame, error) {
	if a.source.Follow {
		return a.conn.take(ctx, time.Until(deadline))
	}
	return a.conn.take(ctx, artemisLull)
}

func (a *artemis) decode(ctx context.Context, frames []*frame.Frame) ([]delivery, error) {
	deliveries := make([]delivery, 0, len(frames))
	for _, f := range frames {
		id := artemisID(f)
		kind, err := a.typeOf(ctx, id)
		if err != nil {
			return nil, err
		}
		// If it was noted as never sent, it is here after all.
		if a.source.LoadIncomplete {
			a.unleave(id)
		}
		if !arrivesWhole(f, kind) && !a.source.LoadIncomplete {
			if err := a.leave(id, id, errNotText); err != nil {
				return nil, err
			}
			continue
		}
		// The id begins with the consumer's number, which is not the message's own.
		f.Header.Set(frame.MessageId, id)
		// A broker that has lost its journal counts from 1 again, so an id alone is not enough.
		stream := a.decoder.start(f, uniqueIdentity(id, f))
		isBytes := kind == typeBytes || sentAsBytes(f)
		a.decoder.place(&stream, !isBytes || hasTextType(f))
		if !isBytes {
			a.decoder.markAsUnicode(stream.Message)
		}
		deliveries = append(deliveries, deliveryOf(f, stream))
	}
	return deliveries, nil
}

// artemisID returns the broker's number for a message.
func artemisID(f *frame.Frame) string {
	id := f.Header.Get(frame.MessageId)
	return id[strings.LastIndexByte(id, ',')+1:]
}

// sentAsBytes tells bytes from text. Both have a length, but that of text is the last header.
func sentAsBytes(f *frame.Frame) bool {
	for i := range f.Header.Len() {
		name, _ := f.Header.GetAt(i)
		if name == frame.ContentLength || name == frame.MessageId {
			return name == frame.ContentLength
		}
	}
	return false
}

func arrivesWhole(f *frame.Frame, kind messageType) bool {
	if f.Header.Get("_AMQ_LARGE_COMPRESSED") == "true" {
		return false
	}
	switch kind {
	case typeText:
		return !sentAsBytes(f)
	case typeBytes:
		return true
	case typeUnlisted:
		// What is left of a map or an object is nothing, or begins with a zero.
		return sentAsBytes(f) || len(f.Body) > 0 && !bytes.HasPrefix(f.Body, []byte{0})
	}
	return false
}

func (a *artemis) typeOf(ctx context.Context, id string) (messageType, error) {
	if _, known := a.types[id]; !known {
		if err := a.lookUpTypes(ctx); err != nil {
			return 0, err
		}
	}
	kind, known := a.types[id]
	if !known {
		return 0, a.conn.giveUp(errors.New("it has taken back a message that it sent"))
	}
	return kind, nil
}

func (a *artemis) lookUpTypes(ctx context.Context) (err error) {
	a.types, err = a.manager.heldBy(ctx, a.queue, a.conn.session)
	return err
}

func (a *artemis) acknowledge(ackIDs []string) int64 {
	a.owed = max(0, a.owed-int64(len(ackIDs)))
	return a.conn.ask(acks(ackIDs)...)
}

func (a *artemis) owesMore(b *batch) bool { return b.full && (a.owed > 0 || b.old) }

// filter picks the messages that a drain owes. Artemis keeps only the producer's
// time, which may be wrong, so that counts only once enough messages are taken.
func (a *artemis) filter() string {
	var conditions []string
	if a.source.Selector != "" && !a.broker.topic {
		conditions = append(conditions, "("+a.source.Selector+")")
	}
	if a.began > 0 && a.owed == 0 {
		conditions = append(conditions, fmt.Sprint("AMQTimestamp > 0 AND AMQTimestamp <= ", a.began))
	}
	return strings.Join(conditions, " AND ")
}

// firstWaiting looks at the queue first, and then at what consumers hold, since a message moves in that order.
func (a *artemis) firstWaiting(ctx context.Context) (string, error) {
	queued, err := a.manager.hasQueued(ctx, a.queue, a.filter())
	if err != nil {
		return "", err
	}
	if err := a.leaveUnsent(ctx); err != nil {
		return "", err
	}
	var held int
	if err := a.manager.call(ctx, "queue."+a.queue, "countDeliveringMessages", &held, a.filter()); err != nil {
		return "", err
	}
	if !queued && held <= len(a.left) {
		return "", nil
	}
	acknowledged, err := a.manager.number(ctx, a.queue, "messagesAcknowledged")
	return fmt.Sprintf("the message after the %d that are acknowledged", acknowledged), err
}

// leaveUnsent notes the messages that the broker counts as held by this connection, but may never send.
func (a *artemis) leaveUnsent(ctx context.Context) error {
	if err := a.lookUpTypes(ctx); err != nil {
		return err
	}
	for id, kind := range a.types {
		if kind.isSent() {
			continue
		}
		if err := a.leave(id, id, errNotSent); err != nil {
			return err
		}
	}
	return nil
}

// census can tell only that the queue is empty. Its count of messages dips while
// a consumer gives some back, so the totals that came and went must agree as well.
func (a *artemis) census(ctx context.Context) (map[string]bool, error) {
	counts := map[string]int64{}
	// What went is read before what came, so that a change in between cannot look like an empty queue.
	names := []string{"messagesAcknowledged", "messagesExpired", "messagesKilled", "messagesAdded", "messageCount"}
	for _, name := range names {
		n, err := a.manager.number(ctx, a.queue, name)
		if err != nil {
			return nil, err
		}
		counts[name] = n
	}
	gone := counts["messagesAcknowledged"] + counts["messagesExpired"] + counts["messagesKilled"]
	if counts["messageCount"] > 0 || counts["messagesAdded"] > gone {
		return nil, nil
	}
	return map[string]bool{}, nil
}
