package activemq

import (
	"context"
	"fmt"
	"time"

	"github.com/go-stomp/stomp/v3/frame"

	"github.com/rowchute/rowchute/udx"
)

const (
	// previewBytes bounds a preview, whose messages no other consumer gets while it runs.
	previewBytes = 32 << 20
	// previewPatience is how long a preview waits for messages that are there, but not sent.
	previewPatience = 5 * time.Second
)

// browse receives messages and acknowledges none. Artemis puts them back in their
// places when the subscription ends, and does not count them as delivered.
func (a *artemis) browse(ctx context.Context, yield func(udx.Stream) error) error {
	frames, err := a.borrow(ctx)
	if err != nil {
		return err
	}
	deliveries, err := a.decode(ctx, frames)
	if err == nil && a.limit == 0 {
		err = a.leaveUnsent(ctx)
	}
	if err != nil {
		return err
	}
	a.disconnect()
	for _, m := range deliveries {
		if err := yield(m.stream); err != nil {
			return err
		}
	}
	return nil
}

// borrow receives the messages that no other consumer holds.
func (a *artemis) borrow(ctx context.Context) (frames []*frame.Frame, err error) {
	if err := a.subscribe(ctx, 2*previewBytes); err != nil {
		return nil, err
	}
	size, lastCame := 0, time.Now()
	for size < previewBytes && time.Since(lastCame) < previewPatience {
		f, err := a.conn.take(ctx, artemisLull)
		if err != nil {
			return nil, err
		}
		if f != nil {
			frames, size, lastCame = append(frames, f), size+len(f.Body)+headerBytes/4, time.Now()
			if int64(len(frames)) == a.limit {
				return frames, nil
			}
			continue
		}
		coming, err := a.isMoreComing(ctx, frames)
		if err != nil || !coming {
			return frames, err
		}
	}
	a.log.Warn(fmt.Sprintf("the queue may hold more: "+
		"a preview of Artemis ends after %d MiB, or when the broker stops sending", previewBytes>>20))
	return frames, nil
}

// isMoreComing reports whether the broker has a message to send besides those received.
func (a *artemis) isMoreComing(ctx context.Context, received []*frame.Frame) (bool, error) {
	queued, err := a.manager.hasQueued(ctx, a.queue, a.filter())
	if queued || err != nil {
		return queued, err
	}
	onTheWay, err := a.manager.heldBy(ctx, a.queue, a.conn.session)
	for _, f := range received {
		delete(onTheWay, artemisID(f))
	}
	for _, kind := range onTheWay {
		if kind.isSent() {
			return true, nil
		}
	}
	return false, err
}
