package activemq

import (
	"context"
	"errors"
	"strings"

	"github.com/go-stomp/stomp/v3/frame"
)

const (
	transformationHeader = "transformation"
	// maxExcludedBytes keeps a selector within the broker's limit for a header.
	maxExcludedBytes = 8 << 10
)

// errUntransformable adds what a broker leaves unsaid when it hangs up.
var errUntransformable = errors.New("it has no body over STOMP, and the broker hangs up when it is asked " +
	"to transform such a message: for a map or an object it needs xstream.jar and jettison.jar in its lib folder " +
	"(on Debian, from libxstream-java and libjettison-java), " +
	"and for an object its class, listed in org.apache.activemq.SERIALIZABLE_PACKAGES")

// transformation is how far Classic is asked to turn maps and objects into XML.
// Without that they come with no body. But a broker that fails to transform a
// message closes the connection, and does not say which message it was.
//
// So transforming begins only once a message needs it. After a hang-up, the
// message at fault is sought at the head of the queue, and excluded by a selector.
// If it is not there, the messages are taken a few at a time until it is. If it
// cannot be found or excluded, as in a subscription, transforming is given up, and
// every message that has no body stays.
type transformation struct {
	transforming, givenUp bool
	// excluded are the quoted ids of the messages that the broker hangs up on.
	excluded []string
	// carefulFor is how many more messages are to be taken a few at a time.
	carefulFor int
	// passed is how many messages a browser had been sent when the broker hung up.
	passed int
}

func (c *classic) mayHaveHungUp() bool { return c.transforming }

func (c *classic) avoidHangUp(ctx context.Context) error {
	culprit, err := c.findCulprit(ctx)
	switch {
	case err != nil:
		return err
	case culprit != nil:
		id := culprit.Header.Get(frame.MessageId)
		c.excluded, c.carefulFor = append(c.excluded, quoteID(id)), 0
		return c.leave(classicKey(culprit), id, errUntransformable)
	case c.carefulFor == 0:
		// It was among the messages that were asked for, unless the connection just broke.
		c.carefulFor = 2 * c.source.BatchMessages
	default:
		c.transformation = transformation{givenUp: true, excluded: c.excluded}
	}
	return nil
}

// findCulprit returns the first message near the head of the queue that the broker hangs up on, if any.
func (c *classic) findCulprit(ctx context.Context) (*frame.Frame, error) {
	if c.broker.topic || len(c.selector()) > maxExcludedBytes {
		return nil, nil
	}
	var suspects []*frame.Frame
	listed := 0
	_, err := c.listFirst(ctx, c.passed+smallestPage+maxLeft, c.selector("1 = 1"), func(f *frame.Frame) bool {
		listed++
		if listed > c.passed && len(f.Body) == 0 && isPlainID(f.Header.Get(frame.MessageId)) {
			suspects = append(suspects, f)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	on, err := c.aside(ctx)
	if err != nil {
		return nil, err
	}
	defer on.close()
	for _, suspect := range suspects {
		err := c.transformOne(ctx, on, suspect.Header.Get(frame.MessageId))
		if errors.Is(err, errLost) {
			// The message is to blame only if the broker itself is still there.
			return suspect, c.conn.roundTrip(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (c *classic) transformOne(ctx context.Context, on *conn, id string) error {
	c.list(on, "suspect", "JMSMessageID = "+quoteID(id), transformationHeader, "jms-xml")
	defer on.unsubscribe("suspect")
	for {
		f, err := on.reply(ctx)
		if err != nil || endsListing(f) {
			return err
		}
	}
}

func quoteID(id string) string { return "'" + strings.ReplaceAll(id, "'", "''") + "'" }
