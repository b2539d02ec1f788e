package columnar

import (
	"cmp"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/udx"
)

// Block is a run of rows, by column.
type Block struct {
	Rows    int
	Columns []Vector
	bytes   int
}

// Encoder writes blocks as a file. It keeps nothing of a block.
type Encoder interface {
	Encode(*Block) error
	Close() error
}

// A block this large keeps all cores busy for far longer than it takes to start them.
const blockBytes = 2 << 20

// Writer fills one block while its encoder works on another.
type Writer struct {
	columns    []udx.Column
	encoder    Encoder
	limit      int
	open, busy *Block
	encoding   errgroup.Group
	// spans has the values of the rows that are being added, by column.
	spans [][]span
}

// NewWriter returns a writer of columns whose types come from Store. The encoder
// holds about bufferBytes before it writes them out. The check may be nil.
func NewWriter(columns []udx.Column, encoder Encoder, bufferBytes int, check StampCheck) *Writer {
	w := &Writer{columns: columns, encoder: encoder, limit: min(blockBytes, bufferBytes), open: new(Block), busy: new(Block)}
	w.spans = make([][]span, len(columns))
	for _, c := range columns {
		w.open.Columns = append(w.open.Columns, newVector(c.Type, check))
		w.busy.Columns = append(w.busy.Columns, newVector(c.Type, check))
	}
	return w
}

// Write adds a batch of flat rows. A row that the format cannot hold is left
// out, and reject says whether to go on.
func (w *Writer) Write(b *udx.Batch, reject func(row int, reason error) error) error {
	// Rows are added many at a time. If one of them fails, they are added singly, up to singlyUntil.
	for row, singlyUntil := 0, 0; row < len(b.Rows); {
		most := len(b.Rows) - row
		if row < singlyUntil {
			most = 1
		}
		count, err := w.add(b, row, most)
		switch {
		case err != nil && count > 1:
			singlyUntil = row + count
			continue
		case err != nil:
			err = reject(row, err)
		case w.open.bytes >= w.limit:
			err = w.flush()
		}
		if err != nil {
			return err
		}
		row += count
	}
	return nil
}

// add takes up to most rows, or fewer if they fill the block, and adds all or none of them.
// It goes column by column, since one type at a time suits the processor's caches and predictions.
func (w *Writer) add(b *udx.Batch, first, most int) (count int, _ error) {
	block, spans := w.open, w.spans
	for i := range spans {
		spans[i] = spans[i][:0]
	}
	bytes := block.bytes
	for ; count < most && (count == 0 || bytes < w.limit); count++ {
		cells := b.Row(first + count)
		bytes += len(spans) + 8*len(cells)
		for _, c := range cells {
			spans[c.Field-1] = append(spans[c.Field-1], span{uint32(block.Rows + count), c.Start, c.End})
			bytes += int(c.End - c.Start)
		}
	}
	for i := range spans {
		if err := block.Columns[i].addAll(b.Data, spans[i]); err != nil {
			for j := range i + 1 {
				block.Columns[j].truncate(block.Rows)
			}
			return count, fmt.Errorf("column %s: %w", w.columns[i].Name, err)
		}
	}
	block.Rows, block.bytes = block.Rows+count, bytes
	return count, nil
}

func (w *Writer) flush() error {
	if err := w.encoding.Wait(); err != nil || w.open.Rows == 0 {
		return err
	}
	full := w.open
	w.open, w.busy = w.busy, full
	w.encoding.Go(func() error {
		for i := range full.Columns {
			full.Columns[i].pad(full.Rows)
		}
		err := w.encoder.Encode(full)
		full.Rows, full.bytes = 0, 0
		for i := range full.Columns {
			full.Columns[i].reset()
		}
		return err
	})
	return nil
}

// Close ends the file. It must be called after a failure too.
func (w *Writer) Close() error {
	if err := cmp.Or(w.flush(), w.encoding.Wait()); err != nil {
		return err
	}
	return w.encoder.Close()
}

// Parallel calls work with each number below n, on all cores.
func Parallel(n int, work func(i int) error) error {
	var group errgroup.Group
	var taken atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			for i := int(taken.Add(1)); i <= n && err == nil; i = int(taken.Add(1)) {
				err = work(i - 1)
			}
			return err
		})
	}
	return group.Wait()
}
