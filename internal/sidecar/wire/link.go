package wire

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"syscall"
)

// Link is the sidecar's end of one call. Its methods are safe for concurrent use.
type Link struct {
	conn *net.UnixConn
	// ctx ends with the call, and at once if the shim closes.
	ctx context.Context

	// mapped is held to touch memory, which is nil once it is unmapped.
	mapped sync.RWMutex
	memory []byte

	filled chan int      // the size of each of the shim's slots, until the input's end
	lent   chan struct{} // one for each slot that the shim has yet to free
	taken  chan struct{}

	// posted are frames about slots, held back until a good moment to wake the shim.
	posting sync.Mutex
	posted  []byte

	writing sync.Mutex
	// filling keeps slots in the order of their frames, and guards next.
	filling sync.Mutex
	next    int
}

// NewLink wraps a connection. Until Open, it can only send an Error.
func NewLink(ctx context.Context, conn *net.UnixConn) *Link {
	return &Link{conn: conn, ctx: ctx, filled: make(chan int, slots), lent: make(chan struct{}, slots), taken: make(chan struct{}, 1)}
}

// Open follows the Call: it shares the memory, and listens to the shim until the
// connection closes. Cancel must end the link's context.
func (l *Link) Open(cancel context.CancelCauseFunc) error {
	const size = 2 * slots * slotBytes
	file, err := newMemory(size)
	if err == nil {
		defer file.Close()
		l.memory, err = syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	}
	if err != nil {
		return fmt.Errorf("cannot share memory with Vertica: %w", err)
	}
	if _, _, err := l.conn.WriteMsgUnix(header(memoryFrame, 0), syscall.UnixRights(int(file.Fd())), nil); err != nil {
		return ErrClosed
	}
	go func() { cancel(l.listen(bufio.NewReaderSize(l.conn, 256))) }()
	return nil
}

// Close frees the memory and closes the connection.
func (l *Link) Close() error {
	l.mapped.Lock()
	defer l.mapped.Unlock()
	if l.memory != nil {
		_ = syscall.Munmap(l.memory) // it fails only for a range that is not a mapping
		l.memory = nil
	}
	return l.conn.Close()
}

// listen never waits for the call, so it sees a cancel whatever the call is doing.
func (l *Link) listen(from io.Reader) error {
	for ended := false; ; {
		t, size, err := readHeader(from)
		switch {
		case err != nil:
			return err
		case t == Data|inSlot && !ended && size <= slotBytes && len(l.filled) < slots:
			l.filled <- size
		case t == endOfInput && !ended && size == 0:
			ended = true
			close(l.filled)
		case t == freeFrame && size == 0 && len(l.lent) > 0:
			<-l.lent
		case t == takenFrame && size == 0 && len(l.taken) == 0:
			l.taken <- struct{}{}
		default:
			return fmt.Errorf("the shim sent a frame of type %q out of turn", t)
		}
	}
}

// touch calls use with the nth slot, unless the link is closed.
func (l *Link) touch(n int, use func(slot []byte)) error {
	l.mapped.RLock()
	defer l.mapped.RUnlock()
	if l.memory == nil {
		return ErrClosed
	}
	use(l.memory[n*slotBytes:][:slotBytes])
	return nil
}

// Input asks the shim for the bytes of the COPY; call it once. Only the shim's
// EndOfInput gives io.EOF, and a read returns once ctx ends.
func (l *Link) Input(ctx context.Context) (io.ReadCloser, error) {
	return io.NopCloser(&input{link: l, ctx: ctx}), l.write(header(readyFrame, 0))
}

type input struct {
	link           *Link
	ctx            context.Context
	slot, at, size int
}

func (in *input) Read(p []byte) (n int, err error) {
	if in.at == in.size {
		if len(in.link.filled) == 0 {
			in.link.flush()
		}
		select {
		case size, more := <-in.link.filled:
			if !more {
				return 0, io.EOF
			}
			in.at, in.size = 0, size
		case <-in.ctx.Done():
			return 0, in.ctx.Err()
		}
	}
	err = in.link.touch(in.slot, func(slot []byte) { n = copy(p, slot[in.at:in.size]) })
	if in.at += n; in.at == in.size && err == nil {
		in.slot = (in.slot + 1) % slots
		in.link.post(freeFrame, 0)
	}
	return n, err
}

// Sync returns once Vertica has taken everything sent so far.
func (l *Link) Sync() error {
	if err := l.write(header(syncFrame, 0)); err != nil {
		return err
	}
	select {
	case <-l.taken:
	case <-l.ctx.Done():
	}
	return context.Cause(l.ctx)
}

// Send sends a frame through the socket.
func (l *Link) Send(t Type, payload []byte) error { return l.write(header(t, len(payload)), payload) }

// Reject has Vertica reject a record.
func (l *Link) Reject(reason string, record []byte) error {
	return l.Send(rejectFrame, AppendString(AppendString(nil, reason), record))
}

func (l *Link) post(t Type, size int) {
	l.posting.Lock()
	defer l.posting.Unlock()
	l.posted = append(l.posted, header(t, size)...)
}

func (l *Link) hasPosted() bool {
	l.posting.Lock()
	defer l.posting.Unlock()
	return len(l.posted) > 0
}

// flush sends the posted frames, or leaves them to whoever is writing now.
func (l *Link) flush() {
	for l.hasPosted() && l.writing.TryLock() {
		_ = l.writeLocked() // the shim then closes, which ends the call
		l.writing.Unlock()
	}
}

func (l *Link) write(parts ...[]byte) error {
	defer l.flush()
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.writeLocked(parts...)
}

func (l *Link) writeLocked(parts ...[]byte) error {
	l.posting.Lock()
	buffers := append(net.Buffers{l.posted}, parts...)
	l.posted = nil
	l.posting.Unlock()
	if _, err := buffers.WriteTo(l.conn); err != nil {
		_ = l.conn.CloseWrite() // half a frame may have gone, so nothing can follow it
		return ErrClosed
	}
	return nil
}

// Output returns a writer of Data, or of Rows, each write of which must be whole rows.
// The shim learns of a write at the writer's Wake, with the next frame, or when
// the link has to wait.
func (l *Link) Output(t Type) io.Writer { return output{l, t} }

type output struct {
	*Link
	t Type
}

// Wake implements ordered.Waker. If the shim needs this core, it had better have
// it now than in the middle of the caller's next batch.
func (o output) Wake() {
	o.flush()
	yield()
}

func (o output) Write(p []byte) (n int, err error) {
	if o.t == Rows && len(p) > slotBytes {
		if err := o.Send(Rows, p); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	o.filling.Lock()
	defer o.filling.Unlock()
	for n < len(p) && err == nil {
		if len(o.lent) == slots {
			o.flush()
		}
		select {
		case o.lent <- struct{}{}:
		case <-o.ctx.Done():
			return n, context.Cause(o.ctx)
		}
		var size int
		if err = o.touch(slots+o.next, func(slot []byte) { size = copy(slot, p[n:]) }); err == nil {
			o.post(o.t|inSlot, size)
		}
		n, o.next = n+size, (o.next+1)%slots
	}
	return n, err
}
