package wire

import (
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/ordered"
)

// pair returns a link, and a check of the next bytes that its shim receives.
func pair(t *testing.T) (*Link, func(want string)) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	var ends [2]net.Conn
	for i, fd := range fds {
		file := os.NewFile(uintptr(fd), "socket")
		if ends[i], err = net.FileConn(file); err != nil {
			t.Fatal(err)
		}
		file.Close()
		t.Cleanup(func() { ends[i].Close() })
	}
	if err := ends[1].SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	l := NewLink(t.Context(), ends[0].(*net.UnixConn))
	l.memory = make([]byte, 2*ringBytes)
	return l, func(want string) {
		t.Helper()
		got := make([]byte, len(want))
		if _, err := io.ReadFull(ends[1], got); err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}

func write(t *testing.T, out io.Writer, size int) {
	t.Helper()
	if _, err := out.Write(make([]byte, size)); err != nil {
		t.Fatal(err)
	}
}

func frame(t Type, size int) string { return string(header(t, size)) }

func TestHeldFramesGoAtAWakeOrAheadOfTheNextFrame(t *testing.T) {
	l, expect := pair(t)
	out := l.Output(Data)
	write(t, out, gulpBytes)
	out.(ordered.Waker).Wake()
	expect(frame('d', maxPayload) + frame('d', gulpBytes-maxPayload))
	write(t, out, 2)
	out.(ordered.Waker).Wake()
	if l.held() != 2 {
		t.Error("the shim was woken for two bytes")
	}
	if err := l.Send(Done, nil); err != nil {
		t.Fatal(err)
	}
	expect(frame('d', 2) + frame(Done, 0))
}

func TestHeldFramesGoBeforeAWait(t *testing.T) {
	l, expect := pair(t)
	go func() { _, _ = l.Output(Data).Write(make([]byte, 3*maxPayload)) }() // it waits until the test ends
	expect(strings.Repeat(frame('d', maxPayload), 2))

	l.arrived.raise(2)
	go func() { _, _ = io.ReadAll(input{l, t.Context()}) }() // so does this
	expect(frame(freeFrame, 2))
}
