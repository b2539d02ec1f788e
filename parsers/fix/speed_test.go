package fix

import (
	"bytes"
	"os"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

type discard struct{ udxtest.Recorder }

func (*discard) Write(b *udx.Batch) error {
	b.Release()
	return nil
}

// BenchmarkParse reads the log that FIX_LOG names, or else the examples.
func BenchmarkParse(b *testing.B) {
	log := bytes.Repeat([]byte(example(b, "orders.log")+example(b, "market-data.fix")), 5000)
	if path := os.Getenv("FIX_LOG"); path != "" {
		var err error
		if log, err = os.ReadFile(path); err != nil {
			b.Fatal(err)
		}
	}
	parsing, err := New().Open(new(discard))
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		if err := parsing.Parse(b.Context(), udx.Input{Reader: bytes.NewReader(log)}); err != nil {
			b.Fatal(err)
		}
	}
}
