package activemq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// maxLeft bounds the messages that are left in a queue. A broker looks at only
// 200 at a time for one that a consumer wants.
const maxLeft = 100

// inbox is what draining and browsing share: a connection, and the means to get
// past messages that STOMP does not deliver whole.
type inbox struct {
	source  *Source
	broker  *broker
	conn    *conn
	log     *slog.Logger
	decoder *decoder
	limit   int64

	// left are the quoted ids of the messages to leave in the queue, and
	// whyLeft is what is wrong with the first.
	left    []string
	whyLeft error
}

func (in *inbox) Describe() udx.Description { return udx.Description{Name: in.broker.name} }

// clientID names the topic by default, since a broker empties a subscription that
// is asked for on another one.
func (in *inbox) clientID() string {
	if in.source.ClientID != "" || !in.broker.topic {
		return in.source.ClientID
	}
	return in.source.Subscription + "@" + in.broker.name
}

// selector picks the messages that are wanted, and meet the conditions.
func (in *inbox) selector(conditions ...string) string {
	if len(in.left) > 0 {
		conditions = append(conditions, "JMSMessageID NOT IN ("+strings.Join(in.left, ",")+")")
	}
	if len(conditions) == 0 {
		// A durable subscription loses its messages if its selector changes at all.
		return in.source.Selector
	}
	if in.source.Selector != "" {
		conditions = append(conditions, "("+in.source.Selector+")")
	}
	return strings.Join(conditions, " AND ")
}

// subscribe asks for the wanted messages. The broker is asked to transform them
// only once one needs it, since a broker that cannot do so hangs up.
func (in *inbox) subscribe(ctx context.Context, headers ...string) error {
	headers = append(headers, frame.Id, "main", frame.Destination, in.broker.destination)
	if selector := in.selector(); selector != "" {
		headers = append(headers, "selector", selector)
	}
	if in.decoder.transforming {
		headers = append(headers, "transformation", "jms-xml")
	}
	in.conn.send(frame.SUBSCRIBE, headers...)
	return in.explain(in.conn.roundTrip(ctx))
}

// explain adds what a broker leaves unsaid when it hangs up on a transformation.
func (in *inbox) explain(err error) error {
	if !errors.Is(err, errLost) || !in.decoder.transforming {
		return err
	}
	return fmt.Errorf("%w; it does that when it cannot transform a map or object message, which stays in the queue: "+
		"the broker needs xstream.jar and jettison.jar in its lib folder (on Debian, from libxstream-java and libjettison-java), "+
		"and for objects their classes, listed in org.apache.activemq.SERIALIZABLE_PACKAGES", err)
}

// avoid changes the subscription to come so that it gets past an incomplete
// message: by having it transformed, or else by leaving it in the queue.
func (in *inbox) avoid(f *frame.Frame, why error) error {
	if errors.Is(why, errUntransformed) {
		in.decoder.transforming = true
		return nil
	}
	id := f.Header.Get(frame.MessageId)
	why = fmt.Errorf("message %q stays in %s: %w; --load-incomplete loads it as it arrives", id, in.broker.destination, why)
	if in.broker.topic {
		return why
	}
	in.left = append(in.left, "'"+strings.ReplaceAll(id, "'", "''")+"'")
	in.whyLeft = cmp.Or(in.whyLeft, why)
	if len(in.left) > maxLeft {
		return in.leftError()
	}
	if in.source.Follow {
		in.log.Error(why.Error())
	}
	return nil
}

// leftError reports the messages that were left, if any.
func (in *inbox) leftError() error {
	if len(in.left) > 1 {
		return fmt.Errorf("%w (and %d more like it)", in.whyLeft, len(in.left)-1)
	}
	return in.whyLeft
}

// reconnect starts afresh, and the broker takes back what was not acknowledged.
func (in *inbox) reconnect(ctx context.Context) error {
	in.conn.close()
	c, err := in.broker.redial(ctx, in.clientID())
	if err == nil {
		in.conn = c
	}
	return err
}
