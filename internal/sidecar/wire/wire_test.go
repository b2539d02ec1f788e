package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
)

func encode(version int, c *Call) []byte {
	frame := header(callFrame, 0)
	number := func(n int) { frame = binary.LittleEndian.AppendUint32(frame, uint32(n)) }
	text := func(texts ...string) {
		for _, s := range texts {
			frame = AppendString(frame, s)
		}
	}
	number(version)
	number(map[bool]int{true: 1}[c.Plan])
	text(c.Function, c.Node, c.Locale)
	number(len(c.List))
	text(c.List...)
	number(len(c.Params))
	for _, p := range c.Params {
		text(p.Name, p.Value)
	}
	number(len(c.Columns))
	for _, column := range c.Columns {
		text(column.Name, column.Type)
		number(column.Size)
		number(column.Scale)
	}
	return resized(frame)
}

// These let the session's tests play the shim.
var (
	Encode     = encode
	Header     = header
	ReadHeader = readHeader
)

const RingBytes = ringBytes

func resized(frame []byte) []byte {
	return append(header(Type(frame[0]), len(frame)-headerBytes), frame[headerBytes:]...)
}

var sample = &Call{
	Plan: true, Function: "XmlParser", Node: "n1", Locale: "en", List: []string{"n1", "n2"},
	Params: []Param{{"document", "book"}}, Columns: []Column{{"at", "timestamp", 0, -1}},
}

func TestCallIsWholeOrRefused(t *testing.T) {
	frame := encode(Version, sample)
	if got, err := ReadCall(bytes.NewReader(frame)); err != nil || !reflect.DeepEqual(got, sample) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for n := headerBytes; n < len(frame); n++ {
		cut := bytes.Clone(frame[:n])
		if _, err := ReadCall(bytes.NewReader(cut)); !errors.Is(err, ErrClosed) {
			t.Errorf("a connection cut at %d gave %v", n, err)
		}
		if _, err := ReadCall(bytes.NewReader(resized(cut))); !errors.Is(err, errMalformed) {
			t.Errorf("a payload cut at %d gave %v", n, err)
		}
	}
}

func TestAnotherVersionIsNamed(t *testing.T) {
	_, err := ReadCall(bytes.NewReader(encode(7, sample)))
	if err == nil || !strings.Contains(err.Error(), "speaks protocol 7") {
		t.Fatal(err)
	}
}

const (
	some   = "d\x02\x00\x00\x00"
	end    = "E\x00\x00\x00\x00"
	frames = some + some + end
)

// hear returns why a link stopped listening to the frames, and whether its input had ended.
func hear(t *testing.T, frames io.Reader) (ended bool, err error) {
	l := NewLink(t.Context(), nil)
	err = l.listen(frames)
	return l.ended.Load(), err
}

func TestOnlyTheEndFrameEndsTheInput(t *testing.T) {
	for n := range len(frames) + 1 {
		if ended, err := hear(t, strings.NewReader(frames[:n])); ended != (n == len(frames)) || !errors.Is(err, ErrClosed) {
			t.Errorf("cut at %d: %v, %v", n, ended, err)
		}
	}
}

func TestFramesOutOfTurnEndTheCall(t *testing.T) {
	for _, frames := range []string{end + end, end + some, frame('d', ringBytes) + some, frame(freeFrame, 1), "C\x00\x00\x00\x00"} {
		if _, err := hear(t, strings.NewReader(frames)); errors.Is(err, ErrClosed) {
			t.Errorf("%q was accepted", frames)
		}
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(append(encode(Version, sample), frames...))
	f.Add(encode(Version, &Call{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := bytes.NewReader(data)
		call, err := ReadCall(r)
		if err != nil {
			return
		}
		if again, err := ReadCall(bytes.NewReader(encode(Version, call))); err != nil || !reflect.DeepEqual(again, call) {
			t.Fatalf("%+v came back as %+v, %v", call, again, err)
		}
		if ended, _ := hear(t, r); ended && !bytes.Contains(data, []byte(end)) {
			t.Fatal("the input ended with no end frame")
		}
	})
}
