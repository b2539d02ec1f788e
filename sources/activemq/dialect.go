package activemq

import (
	"context"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

// dialect is all that differs between the two brokers, Classic and Artemis. Each
// works on its inbox's connection. Batches and the ledger are the same for both.
type dialect interface {
	// begin notes what a drain owes, and returns the time in milliseconds. The
	// drain owes the messages that were there by then.
	begin(ctx context.Context) (int64, error)
	// consume subscribes, for a drain that is to take no more than limit messages
	// unless that is zero. It returns the largest batch that the broker will fill.
	consume(ctx context.Context, limit int64) (int64, error)
	// next takes the next message. It returns nil once the batch should end: in a
	// drain, when the broker has no more to give; while following, at the deadline.
	next(ctx context.Context, deadline time.Time) (*frame.Frame, error)
	// decode reads the frames that next gave. It may stop short, if the subscription
	// cannot get past one of them; the inbox is then stale.
	decode(ctx context.Context, frames []*frame.Frame) ([]delivery, error)
	// acknowledge returns the number of the receipt that proves the messages gone for good.
	acknowledge(ackIDs []string) int64

	// owesMore reports whether a batch itself shows that the drain must go on.
	owesMore(b *batch) bool
	// firstWaiting names a message that the drain still owes, or returns "" if the
	// broker says that there is none. The name stays the same while nothing moves.
	firstWaiting(ctx context.Context) (string, error)
	// census returns the identities of all the messages that the broker may yet
	// send to anyone, or nil if it cannot tell.
	census(ctx context.Context) (map[string]bool, error)

	// browse gives yield the wanted messages, and consumes none.
	browse(ctx context.Context, yield func(udx.Stream) error) error

	// mayHaveHungUp reports whether one message may have made the broker close the
	// connection. If so, avoidHangUp is called once there is a new connection.
	mayHaveHungUp() bool
	avoidHangUp(ctx context.Context) error
	// reset drops all that belonged to the connection.
	reset()
}

// delivery is a message that has come whole.
type delivery struct {
	stream udx.Stream
	ackID  string
	// sent is the producer's timestamp, or zero.
	sent int64
}
