package wire_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/sidecar/wire"
)

// shim plays Vertica's end of a call, by the package's description of it.
type shim struct {
	*testing.T
	conn   *net.UnixConn
	frames *bufio.Reader
	memory []byte

	ready                           bool
	sent, freed, received, returned int
	outcome
}

type outcome struct {
	// end is Done or Error, or zero if the connection closed before either.
	end        wire.Type
	message    string
	data, rows []byte
	rejects    int
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, socket string, call *wire.Call) *shim {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	s := &shim{T: t, conn: conn}
	s.frames = bufio.NewReader(s)
	s.write(wire.Encode(wire.Version, call))
	return s
}

// write ignores a sidecar that has stopped listening, whose reason is yet to be read.
func (s *shim) write(frame []byte) { _, _ = s.conn.Write(frame) }

func (s *shim) Read(p []byte) (int, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	n, attached, _, _, err := s.conn.ReadMsgUnix(p, control)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		s.Fatal("the call hangs")
	}
	if attached > 0 {
		messages, err := syscall.ParseSocketControlMessage(control)
		must(s, err)
		files, err := syscall.ParseUnixRights(&messages[0])
		must(s, err)
		s.memory, err = syscall.Mmap(files[0], 0, 2*wire.RingBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
		must(s, errors.Join(err, syscall.Close(files[0])))
		s.Cleanup(func() { must(s, syscall.Munmap(s.memory)) })
	}
	return max(n, 0), err
}

// receive takes one frame, and returns false once the call is over.
func (s *shim) receive() bool {
	if s.end != 0 {
		return false
	}
	t, size, err := wire.ReadHeader(s.frames)
	if err != nil {
		return false
	}
	var payload []byte
	switch t {
	case 'F':
		s.freed += size
		if s.freed > s.sent {
			s.Fatalf("%d of %d bytes were freed", s.freed, s.sent)
		}
	case 'd', 'r':
		if left := wire.RingBytes - s.received%wire.RingBytes; size > left {
			s.received += left
		}
		payload = bytes.Clone(s.memory[wire.RingBytes+s.received%wire.RingBytes:][:size])
		s.received += size
		if s.received-s.returned >= wire.RingBytes/4 {
			s.write(wire.Header('F', s.received-s.returned))
			s.returned = s.received
		}
	default:
		payload = make([]byte, size)
		if _, err := io.ReadFull(s.frames, payload); err != nil {
			return false
		}
	}
	switch t {
	case 'M', 'F', 'L':
	case 'G':
		s.ready = true
	case 'd', wire.Data:
		s.data = append(s.data, payload...)
	case 'r', wire.Rows:
		s.rows = append(s.rows, payload...)
	case 'J':
		s.rejects++
	case wire.Done, wire.Error:
		s.end, s.message = t, string(payload)
	default:
		s.Fatalf("the sidecar sent a frame of type %q", t)
	}
	return s.end == 0
}

// offer sends input, if the call comes to want it.
func (s *shim) offer(input []byte) {
	for len(input) > 0 {
		if !s.ready || s.sent-s.freed == wire.RingBytes {
			if !s.receive() {
				return
			}
			continue
		}
		n := copy(s.memory[s.sent%wire.RingBytes:wire.RingBytes], input[:min(len(input), s.freed+wire.RingBytes-s.sent)])
		s.write(wire.Header('d', n))
		input, s.sent = input[n:], s.sent+n
	}
}

func (s *shim) endInput() {
	for !s.ready && s.receive() {
	}
	s.write(wire.Header('E', 0))
}

// garble sends any bytes at all, and then nothing more.
func (s *shim) garble(frames []byte) {
	s.sent += len(frames) * wire.RingBytes // they may claim to fill the ring
	s.write(frames)
	_ = s.conn.CloseWrite() // the sidecar may have closed first
}

func (s *shim) finish() outcome {
	for s.receive() {
	}
	return s.outcome
}
