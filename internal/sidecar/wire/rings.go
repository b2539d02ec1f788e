package wire

import (
	"context"
	"io"
	"sync/atomic"
)

const (
	// ringBytes lets both rings stay in the processor's last cache.
	ringBytes = 2 << 20
	// maxPayload always finds room: the shim keeps less than a quarter of the ring
	// that it is done with, and less than a payload is skipped.
	maxPayload = ringBytes * 3 / 8
	// gulpBytes is how much work, in and out, is worth waking the shim for.
	gulpBytes = ringBytes / 2
)

// tally is a count of bytes that one goroutine raises and another awaits.
type tally struct {
	atomic.Int64
	raised chan struct{}
}

func (t *tally) raise(n int) {
	t.Add(int64(n))
	select {
	case t.raised <- struct{}{}:
	default:
	}
}

// Input asks the shim for the bytes of the COPY; call it once. Only the shim's
// EndOfInput gives io.EOF, and a read returns once ctx ends.
func (l *Link) Input(ctx context.Context) (io.ReadCloser, error) {
	return io.NopCloser(input{l, ctx}), l.write(header(readyFrame, 0))
}

type input struct {
	link *Link
	ctx  context.Context
}

func (in input) Read(p []byte) (n int, err error) {
	l := in.link
	at := l.read.Load()
	for {
		// The end comes after the last bytes, so it is looked at before them.
		ended := l.ended.Load()
		if waiting := l.arrived.Load() - at; waiting > 0 {
			p = p[:min(int64(len(p)), waiting)]
			break
		} else if ended {
			return 0, io.EOF
		}
		l.flush()
		select {
		case <-l.arrived.raised:
		case <-in.ctx.Done():
			return 0, in.ctx.Err()
		}
	}
	err = l.touch(func(memory []byte) { n = copy(p, memory[at%ringBytes:ringBytes]) })
	l.read.Add(int64(n))
	l.post(freeFrame, n)
	return n, err
}

// Output returns a writer of Data, or of Rows, each write of which must be whole rows.
// The shim learns of a write once there is enough to wake it for, with the next
// frame, or when the link has to wait.
func (l *Link) Output(t Type) io.Writer { return output{l, t} }

type output struct {
	*Link
	t Type
}

// Wake implements ordered.Waker. If the shim needs this core, it had better have
// it now than in the middle of the caller's next batch.
func (o output) Wake() {
	if o.held() >= gulpBytes {
		o.flush()
		yield()
	}
}

func (o output) Write(p []byte) (n int, err error) {
	if o.t == Rows && len(p) > maxPayload {
		if err := o.Send(Rows, p); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	o.filling.Lock()
	defer o.filling.Unlock()
	for n < len(p) {
		payload := p[n:min(len(p), n+maxPayload)]
		if err := o.place(payload); err != nil {
			return n, err
		}
		n += len(payload)
	}
	if o.held() >= 2*gulpBytes { // by a caller that never rests
		o.flush()
	}
	return n, nil
}

// place copies a payload into the ring, once there is room for it in one piece.
func (o output) place(payload []byte) error {
	at, size := o.written.Load(), int64(len(payload))
	if left := ringBytes - at%ringBytes; size > left {
		at += left
	}
	for at+size-o.freed.Load() > ringBytes {
		o.flush()
		select {
		case <-o.freed.raised:
		case <-o.ctx.Done():
			return context.Cause(o.ctx)
		}
	}
	err := o.touch(func(memory []byte) { copy(memory[ringBytes+at%ringBytes:], payload) })
	if err == nil {
		o.written.Store(at + size)
		o.post(o.t|inRing, len(payload))
	}
	return err
}
