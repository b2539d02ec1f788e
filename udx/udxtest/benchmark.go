package udxtest

import (
	"bytes"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

// Benchmark times a parser that needs no survey on one stream, again and again
// in one job, and throws the rows away.
func Benchmark(b *testing.B, p udx.Parser, input []byte) {
	b.Helper()
	parsing, err := p.Open(new(discard))
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	for err == nil && b.Loop() {
		err = parsing.Parse(b.Context(), udx.Input{Name: "input", Reader: bytes.NewReader(input)})
	}
	if err != nil {
		b.Fatal(err)
	}
}

type discard struct{ Recorder }

func (*discard) Write(b *udx.Batch) error {
	b.Release()
	return nil
}
