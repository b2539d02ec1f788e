package activemq

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-stomp/stomp/v3/frame"
)

const (
	testMark = "MARK7Q2X"
	receipt  = "RECEIPT\nreceipt-id:" + testMark + "1\n\n\x00\n"
)

func classicFrame(body string) string {
	return "MESSAGE\nnote:ends in zero\x00\ncontent-length:3\nsubscription:" + testMark + "main\nack:1\n\n" + body + "\x00\n"
}

func readerOf(in io.Reader) *frameReader {
	return &frameReader{in: in, mark: []byte(testMark), provoke: func() func() bool { return func() bool { return true } }}
}

func wantBodies(t *testing.T, bodies []string, heartBeats int) {
	t.Helper()
	var wire string
	for _, body := range bodies {
		wire += classicFrame(body) + strings.Repeat("\n", heartBeats)
	}
	wire += receipt
	for _, in := range []io.Reader{strings.NewReader(wire), iotest.OneByteReader(strings.NewReader(wire))} {
		r := readerOf(in)
		var got []string
		for {
			f, err := r.next()
			must(t, err)
			if f.Command == frame.RECEIPT {
				break
			}
			got = append(got, string(f.Body))
		}
		if !slices.Equal(got, bodies) {
			t.Fatalf("got %.200q, want %.200q", got, bodies)
		}
	}
}

func TestNoBodyCanPassForTheEndOfItsFrame(t *testing.T) {
	pieces := []string{"\x00", "\n", "\x00\n", "MESSAGE\n", "RECEIPT\n", "ERROR\n", "subscription:main\n", "\n\n", "text"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		bodies := make([]string, 1+random.IntN(4))
		for i := range bodies {
			for range random.IntN(8) {
				bodies[i] += pieces[random.IntN(len(pieces))]
			}
		}
		wantBodies(t, bodies, random.IntN(3))
	}
	wantBodies(t, []string{"a", strings.Repeat("large\x00\n", frameBuffer/2), "b"}, 0)
}

func FuzzFrames(f *testing.F) {
	f.Add("a\x00\nMESSAGE\n\n", "\x00")
	f.Fuzz(func(t *testing.T, first, second string) {
		for r := readerOf(strings.NewReader(first + testMark + second)); ; {
			if got, err := r.next(); err != nil || got.Command == frame.ERROR {
				break
			}
		}
		if !strings.Contains(first+second, testMark) {
			wantBodies(t, []string{first, second}, 1)
		}
	})
}

func TestAMessageIsNotWholeUntilAFrameFollowsIt(t *testing.T) {
	if f, err := readerOf(strings.NewReader(classicFrame("cut"))).next(); err == nil {
		t.Errorf("got %q", f.Body)
	}
	const refusal = "ERROR\nmessage:no room\n\n\x00\n"
	f, err := readerOf(strings.NewReader(classicFrame("text") + refusal)).next()
	if err != nil || f.Header.Get(frame.Message) != "no room" {
		t.Errorf("a broker's last words gave %v, %v", f, err)
	}
	f, err = readerOf(strings.NewReader(classicFrame("text") + refusal + receipt)).next()
	if err != nil || !mayHoldError(f) {
		t.Errorf("an error passed for part of a message: %v, %v", f, err)
	}
}
