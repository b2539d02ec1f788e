package sidecar

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
)

// link is the sidecar's end of one call's connection.
//
// The shim cancels by closing. A call notices that wherever it is: when it reads
// the input, when it writes, or else through watch, which reads whenever the
// call does not.
type link struct {
	conn   *net.UnixConn
	from   *bufio.Reader
	cancel context.CancelCauseFunc

	input   wire.Input
	watched chan error // the result of the watch in progress
	writing sync.Mutex
}

func newLink(conn *net.UnixConn, cancel context.CancelCauseFunc) *link {
	_ = conn.SetWriteBuffer(1 << 20) // it only saves wake-ups
	l := &link{conn: conn, from: bufio.NewReader(conn), cancel: cancel}
	l.input.From = l.from
	return l
}

// watch waits in the background for the shim's next byte, or for it to close.
func (l *link) watch() {
	watched := make(chan error, 1)
	l.watched = watched
	go func() {
		_, err := l.from.Peek(1)
		if err != nil {
			err = wire.ErrClosed
			l.cancel(err)
		}
		watched <- err
	}()
}

// await takes reading back from watch.
func (l *link) await() error {
	if l.watched == nil {
		return nil
	}
	err := <-l.watched
	l.watched = nil
	return err
}

// openInput asks the shim for the bytes of the COPY. A read returns once ctx ends.
func (l *link) openInput(ctx context.Context) (io.ReadCloser, error) {
	stop := context.AfterFunc(ctx, func() { _ = l.conn.SetReadDeadline(time.Now()) }) // fails only if closed
	return &relayed{link: l, ctx: ctx, stop: stop}, l.send(wire.Ready, nil)
}

type relayed struct {
	*link
	ctx   context.Context
	stop  func() bool
	ended bool
}

func (r *relayed) Read(p []byte) (n int, err error) {
	if r.ended {
		return 0, io.EOF
	}
	if err = r.await(); err == nil {
		n, err = r.input.Read(p)
	}
	if r.ended = errors.Is(err, io.EOF); r.ended {
		r.stop()
		r.watch()
	} else if err != nil && r.ctx.Err() != nil {
		err = r.ctx.Err()
	}
	return n, err
}

func (r *relayed) Close() error {
	r.stop()
	return nil
}

// sync returns once Vertica has taken everything sent so far. The input must have ended.
func (l *link) sync() error {
	if err := l.send(wire.Sync, nil); err != nil {
		return err
	}
	if err := l.await(); err != nil {
		return err
	}
	t, _, err := wire.ReadHeader(l.from)
	if err == nil && t != wire.Taken {
		err = fmt.Errorf("the shim sent a frame of type %q in place of its receipt", t)
	}
	return err
}

func (l *link) write(parts ...[]byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	buffers := net.Buffers(parts)
	if _, err := buffers.WriteTo(l.conn); err != nil {
		// Half a frame may have gone, so nothing can follow it.
		_ = l.conn.CloseWrite()
		return wire.ErrClosed
	}
	return nil
}

func (l *link) send(t wire.Type, payload []byte) error {
	return l.write(wire.AppendHeader(nil, t, len(payload)), payload)
}

// log writes to the UDx log, a line at a time since Vertica cuts long entries.
func (l *link) log(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		_ = l.send(wire.Log, []byte(secret.Redact(strings.TrimSuffix(line, "\n")))) // the next frame fails too
	}
}

// writerFunc is an io.Writer that takes all or nothing.
type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) {
	if err := f(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// frames takes whole frames.
func (l *link) frames() io.Writer { return writerFunc(func(p []byte) error { return l.write(p) }) }

// data takes the bytes of a source or a filter.
func (l *link) data() io.Writer {
	return writerFunc(func(p []byte) error { return l.send(wire.Data, p) })
}
