package activemq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-stomp/stomp/v3/frame"
)

// readAhead bounds the bodies that wait in memory for the next batch.
const readAhead = 8 << 20

// provokeAfter is the silence after a message at which the broker is made to show where it ends.
const provokeAfter = 2 * time.Millisecond

// mainSubscription names the subscription that the messages to load come by.
const mainSubscription = "main"

var (
	errLost    = errors.New("lost the connection to the broker")
	errRefused = errors.New("the broker says")
)

// conn is a STOMP connection. It is not built on go-stomp's
// client, which cannot wait for a receipt while messages go unread, nor give up
// such a wait. One goroutine may use it at a time.
type conn struct {
	host    host
	timeout time.Duration
	socket  net.Conn
	workers sync.WaitGroup
	// product is the kind of broker, and session its name for this connection.
	product, session string
	// mark begins each subscription and receipt id; see frameReader.
	mark string
	// consuming is set once the main subscription has been asked for.
	consuming bool

	// Receipts are numbered, and the broker gives them in order.
	asked     int64
	receipted atomic.Int64
	// mayHaveErred is set once a message may have swallowed an error. A receipt
	// then no longer proves that what came before it was carried out.
	mayHaveErred atomic.Bool

	mu       sync.Mutex
	messages []*frame.Frame
	buffered int
	// urgent lifts readAhead, to reach a receipt that lies behind messages.
	urgent bool
	// pump, if set, is sent after each pumpEvery messages.
	pump      []byte
	sincePump int
	// arrived and room wake the user and the reader.
	arrived, room chan struct{}

	alive context.Context
	fail  context.CancelCauseFunc
}

func (c *conn) lost(cause error) error {
	if errors.Is(cause, os.ErrDeadlineExceeded) {
		cause = fmt.Errorf("it has not answered for %v", c.timeout)
	}
	return fmt.Errorf("%w at %s: %s", errLost, c.host.address, cause.Error())
}

func (c *conn) read(reader *frameReader) error {
	for {
		f, err := reader.next()
		switch {
		case err != nil:
			return c.lost(err)
		case f.Command == frame.ERROR:
			return refusal(f)
		case f.Command == frame.RECEIPT:
			n, err := strconv.ParseInt(strings.TrimPrefix(f.Header.Get(frame.ReceiptId), c.mark), 10, 64)
			if err == nil { // provoke's has no number
				c.receipted.Store(n)
				wake(c.arrived)
			}
			continue
		}
		if mayHoldError(f) {
			c.mayHaveErred.Store(true)
		}
		if pump := c.pumpIfDue(); pump != nil {
			c.writeBytes(pump)
		}
		c.mu.Lock()
		c.messages = append(c.messages, f)
		c.buffered += len(f.Body)
		wake(c.arrived)
		for c.buffered > readAhead && !c.urgent {
			c.mu.Unlock()
			select {
			case <-c.room:
			case <-c.alive.Done():
				return nil
			}
			c.mu.Lock()
		}
		c.mu.Unlock()
	}
}

// startPump sends frames now, and again after each pumpEvery messages. The reader
// sends them, so that messages keep coming while the user is busy with a batch.
func (c *conn) startPump(frames ...*frame.Frame) {
	pump := encode(frames)
	c.mu.Lock()
	c.pump, c.sincePump = pump, 0
	c.mu.Unlock()
	c.writeBytes(pump)
}

func (c *conn) pumpIfDue() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sincePump++
	if c.sincePump%pumpEvery != 0 {
		return nil
	}
	return c.pump
}

func wake(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

func (c *conn) beat() {
	for ticks := time.Tick(max(c.timeout/3, time.Millisecond)); ; {
		select {
		case <-ticks:
			c.write(nil)
		case <-c.alive.Done():
			return
		}
	}
}

// write leaves a failure for the reader to find, as the broker may have said why.
// The frames leave together.
func (c *conn) write(frames ...*frame.Frame) { c.writeBytes(encode(frames)) }

func encode(frames []*frame.Frame) []byte {
	var data bytes.Buffer
	writer := frame.NewWriterSize(&data, 256)
	for _, f := range frames {
		_ = writer.Write(f)
	}
	return data.Bytes()
}

func (c *conn) writeBytes(data []byte) {
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.timeout))
	_, _ = c.socket.Write(data)
}

func (c *conn) send(command string, headers ...string) { c.write(frame.New(command, headers...)) }

func (c *conn) subscribe(name, destination string, headers ...string) {
	c.consuming = c.consuming || name == mainSubscription
	c.send(frame.SUBSCRIBE, append(headers, frame.Id, c.mark+name, frame.Destination, destination)...)
}

func (c *conn) unsubscribe(name string) { c.send(frame.UNSUBSCRIBE, frame.Id, c.mark+name) }

// provoke asks for a receipt in a moment, unless it is stopped.
func (c *conn) provoke() (stop func() bool) {
	return time.AfterFunc(provokeAfter, func() {
		c.write(inTransaction(frame.BEGIN), inTransaction(frame.ABORT, frame.Receipt, c.mark))
	}).Stop
}

func acks(ids []string) []*frame.Frame {
	frames := make([]*frame.Frame, len(ids))
	for i, id := range ids {
		frames[i] = frame.New(frame.ACK, frame.Id, id)
	}
	return frames
}

// ask sends frames, and returns the number of the last one's receipt.
func (c *conn) ask(frames ...*frame.Frame) int64 {
	c.asked++
	frames[len(frames)-1].Header.Add(frame.Receipt, c.mark+strconv.FormatInt(c.asked, 10))
	c.write(frames...)
	return c.asked
}

// inTransaction makes a frame of the one transaction that is open at a time.
func inTransaction(command string, headers ...string) *frame.Frame {
	return frame.New(command, append(headers, frame.Transaction, "1")...)
}

// await waits for all the receipts that were asked for.
func (c *conn) await(ctx context.Context) error {
	c.hurry(true)
	defer c.hurry(false)
	done, err := c.wait(ctx, c.timeout, func() bool { return c.receipted.Load() == c.asked })
	if !done && err == nil {
		return c.stalled()
	}
	return err
}

// stalled gives up on a broker that owes an answer.
func (c *conn) stalled() error { return c.giveUp(os.ErrDeadlineExceeded) }

func (c *conn) giveUp(cause error) error {
	c.fail(c.lost(cause))
	return context.Cause(c.alive)
}

func (c *conn) hurry(urgent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.urgent = urgent
	wake(c.room)
}

// roundTrip proves that the broker has handled all that was sent, and that this
// connection still holds the messages that it was given.
func (c *conn) roundTrip(ctx context.Context) error {
	if c.product == productArtemis {
		// There a transaction has a session of its own, whose receipt could overtake
		// the others. A message that asks the manager nothing has no effect either.
		c.ask(frame.New(frame.SEND, frame.Destination, managementAddress))
	} else {
		c.ask(inTransaction(frame.BEGIN), inTransaction(frame.ABORT))
	}
	return c.await(ctx)
}

// wait reports whether ready came true within patience.
func (c *conn) wait(ctx context.Context, patience time.Duration, ready func() bool) (bool, error) {
	var timeout <-chan time.Time
	for !ready() {
		if timeout == nil {
			timeout = time.After(patience)
		}
		select {
		case <-c.arrived:
		case <-timeout:
			return false, nil
		case <-ctx.Done():
			return false, ctx.Err()
		case <-c.alive.Done():
			if !ready() {
				return false, context.Cause(c.alive)
			}
		}
	}
	return true, nil
}

// awaitMessage reports whether there is a message to take within patience.
func (c *conn) awaitMessage(ctx context.Context, patience time.Duration) (bool, error) {
	// What a dead connection holds is on its way to another consumer.
	if err := context.Cause(c.alive); err != nil {
		return false, err
	}
	return c.wait(ctx, patience, c.hasMessage)
}

func (c *conn) hasMessage() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.messages) > 0
}

// take returns the next message, or nil if none comes within patience.
func (c *conn) take(ctx context.Context, patience time.Duration) (*frame.Frame, error) {
	came, err := c.awaitMessage(ctx, patience)
	if !came {
		return nil, err
	}
	return c.pop(), nil
}

func (c *conn) pop() *frame.Frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.messages[0]
	c.buffered -= len(f.Body)
	c.messages[0], c.messages = nil, c.messages[1:]
	wake(c.room)
	return f
}

// reply takes a message that the broker owes, even if the connection has died since.
func (c *conn) reply(ctx context.Context) (*frame.Frame, error) {
	came, err := c.wait(ctx, c.timeout, c.hasMessage)
	switch {
	case err != nil:
		return nil, err
	case !came:
		return nil, c.stalled()
	}
	return c.pop(), nil
}

// close returns all unacknowledged messages to the broker. It waits a moment for
// the broker to agree, after which the client id is free again.
func (c *conn) close() {
	defer time.AfterFunc(min(c.timeout, 5*time.Second), func() { c.socket.Close() }).Stop()
	if c.alive.Err() == nil && c.consuming && c.product == productArtemis {
		// If a connection ends with its subscription open, Artemis counts a failed
		// delivery of the first message that it held. The tenth would dead-letter it.
		c.ask(frame.New(frame.UNSUBSCRIBE, frame.Id, c.mark+mainSubscription))
		_ = c.await(c.alive) // nothing more can be done for it
	}
	if c.alive.Err() == nil {
		c.ask(frame.New(frame.DISCONNECT))
		_ = c.await(c.alive) // closing the socket does as well
	}
	c.fail(c.lost(net.ErrClosed))
	c.socket.Close()
	c.workers.Wait()
	c.messages = nil
}
