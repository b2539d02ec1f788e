package wire

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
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

	// These count the bytes that have passed through the shim's ring and the sidecar's.
	arrived, freed tally
	read, written  atomic.Int64
	ended          atomic.Bool
	taken          chan struct{}

	// posted are frames that are held back until a good moment to wake the shim,
	// and postedBytes is how much they carry or are about.
	posting     sync.Mutex
	posted      []byte
	postedBytes int

	writing sync.Mutex
	// filling keeps payloads in the order of their frames.
	filling sync.Mutex
}

// NewLink wraps a connection. Until Open, it can only send an Error.
func NewLink(ctx context.Context, conn *net.UnixConn) *Link {
	l := &Link{conn: conn, ctx: ctx, taken: make(chan struct{}, 1)}
	l.arrived.raised, l.freed.raised = make(chan struct{}, 1), make(chan struct{}, 1)
	return l
}

// Open follows the Call: it shares the memory, and listens to the shim until the
// connection closes. Cancel must end the link's context.
func (l *Link) Open(cancel context.CancelCauseFunc) error {
	const size = 2 * ringBytes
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
	for {
		t, size, err := readHeader(from)
		switch {
		case err != nil:
			return err
		case t == Data|inRing && !l.ended.Load() && l.arrived.Load()+int64(size)-l.read.Load() <= ringBytes:
			l.arrived.raise(size)
		case t == endOfInput && size == 0 && !l.ended.Swap(true):
			l.arrived.raise(0)
		case t == freeFrame && l.freed.Load()+int64(size) <= l.written.Load():
			l.freed.raise(size)
		case t == takenFrame && size == 0 && len(l.taken) == 0:
			l.taken <- struct{}{}
		default:
			return fmt.Errorf("the shim sent a frame of type %q out of turn", t)
		}
	}
}

// touch calls use with the shared memory, unless the link is closed.
func (l *Link) touch(use func(memory []byte)) error {
	l.mapped.RLock()
	defer l.mapped.RUnlock()
	if l.memory == nil {
		return ErrClosed
	}
	use(l.memory)
	return nil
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

// Log writes to the UDx log, a line at a time since Vertica cuts long entries.
func (l *Link) Log(text string) {
	var frames []byte
	for line := range strings.Lines(text) {
		frames = AppendString(append(frames, byte(logFrame)), strings.TrimSuffix(line, "\n"))
	}
	_ = l.write(frames) // the next frame fails too
}

// rejectBytes is how much of rejects is worth a write.
const rejectBytes = 32 << 10

// Reject has Vertica reject a record.
func (l *Link) Reject(reason string, record []byte) error {
	start := binary.LittleEndian.AppendUint32(AppendString(nil, reason), uint32(len(record)))
	size := len(start) + len(record)
	if size > rejectBytes {
		return l.write(header(rejectFrame, size), start, record)
	}
	if l.post(rejectFrame, size, start, record) > rejectBytes {
		return l.write()
	}
	return nil
}

// post holds a frame back, and returns the length of all that are held.
func (l *Link) post(t Type, size int, payload ...[]byte) int {
	l.posting.Lock()
	defer l.posting.Unlock()
	l.posted = append(l.posted, header(t, size)...)
	for _, part := range payload {
		l.posted = append(l.posted, part...)
	}
	l.postedBytes += size
	return len(l.posted)
}

func (l *Link) held() int {
	l.posting.Lock()
	defer l.posting.Unlock()
	return l.postedBytes
}

// flush sends the posted frames, or leaves them to whoever is writing now.
func (l *Link) flush() {
	for l.held() > 0 && l.writing.TryLock() {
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
	l.posted, l.postedBytes = nil, 0
	l.posting.Unlock()
	if _, err := buffers.WriteTo(l.conn); err != nil {
		_ = l.conn.CloseWrite() // half a frame may have gone, so nothing can follow it
		return ErrClosed
	}
	return nil
}
