package spool

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

func TestBatchesComeBackFromMemoryAndDisk(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	var s Spool
	defer s.Close()
	var batches []*udx.Batch
	for range 60 {
		b := new(udx.Batch)
		var packed []byte
		for row := range 1 + random.IntN(60) {
			for range random.IntN(5) {
				size := []int{0, 7, 32, 33, 64, 65, 253, 254, 255, 9000}[random.IntN(10)]
				b.Add(udx.FieldID(1+random.IntN(300)), bytes.Repeat([]byte{byte(random.Uint32())}, size))
				b.Cells[len(b.Cells)-1].Flags = []udx.Flags{0, 0, udx.Joined, udx.Quoted}[random.IntN(4)]
			}
			b.AddNull(2)
			b.Rows = append(b.Rows, udx.Row{End: len(b.Cells), Line: random.Int64(), Record: random.Int64()})
			packed = AppendRow(packed, b, row)
		}
		if err := s.Write(7, packed); err != nil {
			t.Fatal(err)
		}
		batches = append(batches, b)
	}
	route := make([]udx.FieldID, 301)
	for i := range route {
		route[i] = udx.FieldID(i)
	}
	for i, want := range batches {
		got := new(udx.Batch)
		if err := s.Read(s.Blocks(7)[i], route, got); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Rows, want.Rows) || !slices.EqualFunc(got.Cells, want.Cells, func(x, y udx.Cell) bool {
			return x.Field == y.Field && x.Flags == y.Flags && bytes.Equal(got.Value(x), want.Value(y))
		}) {
			t.Fatalf("batch %d differs", i)
		}
	}
}
