package activemq

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// maxLeft bounds the messages that are left in a queue. Classic looks at only
// 200 at a time for one that a consumer wants.
const maxLeft = 100

// inbox is what draining and browsing share: a connection, and the record of the
// messages that stay in the queue because STOMP does not deliver them whole.
type inbox struct {
	source  *Source
	broker  *broker
	conn    *conn
	dialect dialect
	log     *slog.Logger
	decoder *decoder
	// limit, unless it is zero, is the most messages to read.
	limit int64

	// stale is set once the subscription has to be made anew, on a new connection.
	stale bool
	left  []leftMessage
}

type leftMessage struct {
	// key tells the message from others, whatever form its body is sent in.
	key string
	why error
}

func (in *inbox) open(ctx context.Context) (err error) {
	in.conn, err = in.broker.dial(ctx, in.clientID())
	if err != nil {
		return err
	}
	if in.conn.product == productArtemis {
		in.dialect = &artemis{inbox: in}
	} else {
		in.dialect = &classic{inbox: in}
	}
	// Another host of the same URL must not be read in the wrong dialect.
	in.broker.product = in.conn.product
	return nil
}

func (in *inbox) Describe() udx.Description { return udx.Description{Name: in.broker.name} }

// Close returns all unacknowledged messages to the broker.
func (in *inbox) Close() error {
	in.disconnect()
	return nil
}

func (in *inbox) disconnect() {
	in.conn.close()
	in.dialect.reset()
}

// clientID names the topic by default, since Classic empties a subscription that
// is asked for on another one.
func (in *inbox) clientID() string {
	if in.source.ClientID != "" || !in.broker.topic {
		return in.source.ClientID
	}
	return in.source.Subscription + "@" + in.broker.name
}

// reconnect starts afresh, and the broker takes back what was not acknowledged.
func (in *inbox) reconnect(ctx context.Context) error {
	in.disconnect()
	c, err := in.broker.redial(ctx, in.clientID())
	if err == nil {
		in.conn, in.stale = c, false
	}
	return err
}

// aside opens a second connection, for a question that no message gets in the way of.
func (in *inbox) aside(ctx context.Context) (*conn, error) {
	c, err := in.broker.connect(ctx, in.conn.host, "")
	if err == nil {
		return c, nil
	}
	// If the first is lost too, the drain can fail over.
	if lost := in.conn.roundTrip(ctx); lost != nil {
		return nil, lost
	}
	return nil, fmt.Errorf("cannot make a second connection to the broker at %s: %w", in.conn.host.address, err)
}

// deliveryOf pairs a stream with what its frame says of it.
func deliveryOf(f *frame.Frame, stream udx.Stream) delivery {
	return delivery{stream: stream, ackID: f.Header.Get(frame.Ack), sent: timestamp(f)}
}

// leave notes that a message stays in the queue. It fails once too many do.
func (in *inbox) leave(key, id string, why error) error {
	if in.hasLeft(key) {
		return nil
	}
	advice := "; --load-incomplete loads it as it arrives"
	if errors.Is(why, errUntransformable) || errors.Is(why, errNotSent) {
		advice = ""
	}
	why = fmt.Errorf("message %.200q stays in %s: %w%s", id, in.broker.destination, why, advice)
	in.left = append(in.left, leftMessage{key, why})
	if len(in.left) > maxLeft {
		return in.leftError()
	}
	if in.source.Follow {
		in.log.Error(why.Error())
	}
	return nil
}

func (in *inbox) hasLeft(key string) bool {
	return slices.ContainsFunc(in.left, func(m leftMessage) bool { return m.key == key })
}

// unleave forgets a message that was left, and has come after all.
func (in *inbox) unleave(key string) {
	in.left = slices.DeleteFunc(in.left, func(m leftMessage) bool { return m.key == key })
}

// leftError reports the messages that were left, if any.
func (in *inbox) leftError() error {
	switch len(in.left) {
	case 0:
		return nil
	case 1:
		return in.left[0].why
	}
	return fmt.Errorf("%w (and %d more like it)", in.left[0].why, len(in.left)-1)
}

// browser lists a queue and consumes nothing.
type browser struct {
	*inbox
	owned bool
}

func (b *browser) Read(ctx context.Context, _ string, out udx.Output) error {
	if !b.owned {
		return nil
	}
	err := b.dialect.browse(ctx, func(s udx.Stream) error { return out.Parse(ctx, s) })
	if err != nil {
		return err
	}
	if err := b.leftError(); err != nil {
		return out.Reject(&udx.DataError{Reason: err.Error()})
	}
	return nil
}
