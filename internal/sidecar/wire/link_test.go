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
	l.memory = make([]byte, 2*slots*slotBytes)
	return l, func(want string) {
		t.Helper()
		got := make([]byte, len(want))
		if _, err := io.ReadFull(ends[1], got); err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestHeldFramesGoAtAWakeOrAheadOfTheNextFrame(t *testing.T) {
	l, expect := pair(t)
	out := l.Output(Data)
	if _, err := io.WriteString(out, "ab"); err != nil {
		t.Fatal(err)
	}
	out.(ordered.Waker).Wake()
	expect(slot)
	if _, err := io.WriteString(out, "cd"); err != nil {
		t.Fatal(err)
	}
	if err := l.Send(Done, nil); err != nil {
		t.Fatal(err)
	}
	expect(slot + "Z\x00\x00\x00\x00")
}

func TestHeldFramesGoBeforeAWait(t *testing.T) {
	l, expect := pair(t)
	go func() { _, _ = l.Output(Data).Write(make([]byte, slots*slotBytes+1)) }() // it waits until the test ends
	expect(strings.Repeat(string(header(Data|inSlot, slotBytes)), slots))

	l.filled <- 2
	go func() { _, _ = io.ReadAll(&input{link: l, ctx: t.Context()}) }() // so does this
	expect("F\x00\x00\x00\x00")
}
