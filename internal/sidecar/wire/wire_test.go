package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func encode(version int, c *Call) []byte {
	frame := Begin(nil, TypeCall)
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
	End(frame)
	return frame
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
	for n := HeaderBytes; n < len(frame); n++ {
		cut := bytes.Clone(frame[:n])
		if _, err := ReadCall(bytes.NewReader(cut)); !errors.Is(err, ErrClosed) {
			t.Errorf("a connection cut at %d gave %v", n, err)
		}
		End(cut)
		if _, err := ReadCall(bytes.NewReader(cut)); !errors.Is(err, errMalformed) {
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

const input = "D\x02\x00\x00\x00ab" + "D\x00\x00\x00\x00" + "D\x01\x00\x00\x00c" + "E\x00\x00\x00\x00"

func TestOnlyTheEndFrameEndsTheInput(t *testing.T) {
	if err := iotest.TestReader(&Input{From: strings.NewReader(input)}, []byte("abc")); err != nil {
		t.Fatal(err)
	}
	for n := range len(input) {
		if _, err := io.ReadAll(&Input{From: strings.NewReader(input[:n])}); !errors.Is(err, ErrClosed) {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func FuzzConnection(f *testing.F) {
	f.Add(append(encode(Version, sample), input...))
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
		if _, err := io.ReadAll(&Input{From: r}); err == nil && !bytes.HasSuffix(data[:len(data)-r.Len()], []byte("E\x00\x00\x00\x00")) {
			t.Fatal("the input ended with no end frame")
		}
	})
}
