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
	var line, record int64
	for range 60 {
		b := new(udx.Batch)
		var packer Packer
		for range 1 + random.IntN(60) {
			for range random.IntN(5) {
				size := []int{0, 7, 16, 17, 33, shortSize, shortSize + 1, longSize - 1, longSize, 9000}[random.IntN(10)]
				b.Add(udx.FieldID(1+random.IntN(300)), bytes.Repeat([]byte{byte(random.Uint32())}, size))
				b.Cells[len(b.Cells)-1].Flags = []udx.Flags{0, 0, udx.Joined, udx.Quoted}[random.IntN(4)]
			}
			b.AddNull(2)
			line, record = line+random.Int64()>>random.IntN(64)-1, record+random.Int64N(20)
			b.Rows = append(b.Rows, udx.Row{End: len(b.Cells), Line: line, Record: record})
		}
		for from := 0; from < len(b.Rows); {
			to := from + 1 + random.IntN(len(b.Rows)-from)
			packer.Add(b, from, to)
			from = to
		}
		block, err := s.Write(random.IntN(9), &packer)
		if err != nil {
			t.Fatal(err)
		}
		s.Add(7, block)
		batches = append(batches, b)
	}
	for i, want := range batches {
		got := new(udx.Batch)
		if err := s.Blocks(7)[i].Read(nil, got); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Rows, want.Rows) || !slices.EqualFunc(got.Cells, want.Cells, func(x, y udx.Cell) bool {
			return x.Field == y.Field && x.Flags == y.Flags && bytes.Equal(got.Value(x), want.Value(y))
		}) {
			t.Fatalf("batch %d differs", i)
		}
	}
}

func TestCellsWithNoRouteAreDroppedFromRowsOfAnyWidth(t *testing.T) {
	b := new(udx.Batch)
	for _, width := range []int{0, 1, 2, 1 << lineShift, 3} {
		for i := range width {
			b.Add(udx.FieldID(1+i%2), []byte{byte(i % 2)})
		}
		b.EndRow(1)
	}
	var s Spool
	var packer Packer
	packer.Add(b, 0, len(b.Rows))
	block, _ := s.Write(0, &packer)
	got := new(udx.Batch)
	if err := block.Read([]udx.FieldID{0, 0, 9}, got); err != nil {
		t.Fatal(err)
	}
	for i := range b.Rows {
		if row := got.Row(i); len(row) != len(b.Row(i))/2 || slices.ContainsFunc(row, func(c udx.Cell) bool { return c.Field != 9 || got.Value(c)[0] != 1 }) {
			t.Errorf("row %d is %v", i, row)
		}
	}
}
