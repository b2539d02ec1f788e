package activemq

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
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

var errLost = errors.New("lost the connection to the broker")

// conn is a STOMP connection. It is built on go-stomp's frames and not on its
// client, which cannot wait for a receipt while messages go unread, nor give up
// such a wait. One goroutine may use it at a time.
type conn struct {
	host    host
	timeout time.Duration
	socket  net.Conn
	workers sync.WaitGroup

	// Receipts are numbered, and the broker gives them in order.
	asked     int64
	receipted atomic.Int64

	mu       sync.Mutex
	messages []*frame.Frame
	buffered int
	// urgent lifts readAhead, to reach a receipt that lies behind messages.
	urgent bool
	// arrived and room wake the user and the reader.
	arrived, room chan struct{}

	alive context.Context
	fail  context.CancelCauseFunc
}

func (b *broker) connect(ctx context.Context, h host, clientID string) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, b.timeout/time.Duration(len(b.hosts)))
	defer cancel()
	dial := new(net.Dialer).DialContext
	if h.tls {
		dial = (&tls.Dialer{Config: b.tls}).DialContext
	}
	socket, err := dial(ctx, "tcp", h.address)
	if err != nil {
		if errors.As(err, new(x509.UnknownAuthorityError)) {
			err = fmt.Errorf("%w; name its certificate authority with --broker-ca-file", err)
		}
		return nil, err
	}
	c := &conn{
		host: h, timeout: b.timeout, socket: socket,
		arrived: make(chan struct{}, 1), room: make(chan struct{}, 1),
	}
	c.alive, c.fail = context.WithCancelCause(context.Background())
	watched := &watchedReader{Conn: socket}
	reader := frame.NewReaderSize(watched, 64<<10)
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	beats, err := c.greet(reader, b, clientID)
	if !stop() {
		err = errors.New("it does not answer")
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	if beats > 0 {
		watched.timeout = max(b.timeout, 3*beats) // the first beat may take two intervals
	}
	c.workers.Go(func() { c.fail(c.read(reader)) })
	c.workers.Go(c.beat)
	return c, nil
}

// greet logs in, and returns the interval of the broker's heart-beats.
func (c *conn) greet(reader *frame.Reader, b *broker, clientID string) (time.Duration, error) {
	name, _, _ := net.SplitHostPort(c.host.address) // it was joined from these parts
	headers := []string{
		frame.AcceptVersion, "1.2", frame.Host, name,
		frame.HeartBeat, fmt.Sprintf("%d,%d", c.timeout.Milliseconds(), c.timeout.Milliseconds()/3),
	}
	if b.user != "" {
		headers = append(headers, frame.Login, b.user, frame.Passcode, b.password)
	}
	if clientID != "" {
		headers = append(headers, "client-id", clientID)
	}
	c.send(frame.CONNECT, headers...)
	reply, err := reader.Read()
	switch {
	case err != nil || reply == nil:
		return 0, errors.New(`the port does not speak STOMP: it may be OpenWire (usually 61616), or want TLS or a client certificate; ` +
			`use the STOMP port, which <transportConnector name="stomp" uri="stomp://0.0.0.0:61613"/> in activemq.xml enables`)
	case reply.Command != frame.CONNECTED:
		return 0, refusal(reply)
	case !strings.HasPrefix(reply.Header.Get(frame.Server), "ActiveMQ/"):
		// Another broker would take a request to browse for one to consume.
		return 0, fmt.Errorf("it is %q, and only ActiveMQ Classic can be drained safely", reply.Header.Get(frame.Server))
	}
	beats, _, err := frame.ParseHeartBeat(reply.Header.Get(frame.HeartBeat))
	return beats, err
}

func refusal(f *frame.Frame) error {
	return fmt.Errorf("the broker says %.300q", f.Header.Get(frame.Message))
}

// watchedReader fails once not even a heart-beat has come for timeout.
type watchedReader struct {
	net.Conn
	timeout time.Duration
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if r.timeout > 0 {
		_ = r.SetReadDeadline(time.Now().Add(r.timeout)) // on a closed socket, Read fails too
	}
	return r.Conn.Read(p)
}

func (c *conn) lost(cause error) error {
	if errors.Is(cause, os.ErrDeadlineExceeded) {
		cause = fmt.Errorf("it has not answered for %v", c.timeout)
	}
	return fmt.Errorf("%w at %s: %s", errLost, c.host.address, cause.Error())
}

func (c *conn) read(reader *frame.Reader) error {
	for {
		f, err := reader.Read()
		switch {
		case err != nil:
			return c.lost(err)
		case f == nil: // a heart-beat
			continue
		case f.Command == frame.ERROR:
			return refusal(f)
		case f.Command == frame.RECEIPT:
			n, _ := strconv.ParseInt(f.Header.Get(frame.ReceiptId), 10, 64) // it is a number of ours
			c.receipted.Store(n)
			wake(c.arrived)
			continue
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
func (c *conn) write(frames ...*frame.Frame) {
	var data bytes.Buffer
	writer := frame.NewWriterSize(&data, 256)
	for _, f := range frames {
		_ = writer.Write(f)
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.timeout))
	_, _ = c.socket.Write(data.Bytes())
}

func (c *conn) send(command string, headers ...string) { c.write(frame.New(command, headers...)) }

// ask sends frames, and returns the number of the last one's receipt.
func (c *conn) ask(frames ...*frame.Frame) int64 {
	c.asked++
	frames[len(frames)-1].Header.Add(frame.Receipt, strconv.FormatInt(c.asked, 10))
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
func (c *conn) stalled() error {
	c.fail(c.lost(os.ErrDeadlineExceeded))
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
	c.ask(inTransaction(frame.BEGIN), inTransaction(frame.ABORT))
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

// peek returns the next message, or nil if none comes within patience.
func (c *conn) peek(ctx context.Context, patience time.Duration) (next *frame.Frame, err error) {
	// What a dead connection holds is on its way to another consumer.
	if err := context.Cause(c.alive); err != nil {
		return nil, err
	}
	_, err = c.wait(ctx, patience, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.messages) > 0 {
			next = c.messages[0]
		}
		return next != nil
	})
	return next, err
}

// pop drops the message that peek returned.
func (c *conn) pop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffered -= len(c.messages[0].Body)
	c.messages[0], c.messages = nil, c.messages[1:]
	wake(c.room)
}

// reply takes a message that the broker owes.
func (c *conn) reply(ctx context.Context) (*frame.Frame, error) {
	f, err := c.peek(ctx, c.timeout)
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, c.stalled()
	}
	c.pop()
	return f, nil
}

// close returns all unacknowledged messages to the broker. It waits a moment for
// the broker to agree, after which the client id is free again.
func (c *conn) close() {
	defer time.AfterFunc(2*time.Second, func() { c.socket.Close() }).Stop()
	if c.alive.Err() == nil {
		c.ask(frame.New(frame.DISCONNECT))
		_ = c.await(c.alive) // closing the socket does as well
	}
	c.fail(c.lost(net.ErrClosed))
	c.socket.Close()
	c.workers.Wait()
	c.messages = nil
}
