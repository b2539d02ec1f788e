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
}

// NewWriter returns a writer of columns whose types come from Store. The encoder
// holds about bufferBytes before it writes them out. The check may be nil.
func NewWriter(columns []udx.Column, encoder Encoder, bufferBytes int, check StampCheck) *Writer {
	w := &Writer{columns: columns, encoder: encoder, limit: min(blockBytes, bufferBytes), open: new(Block), busy: new(Block)}
	for _, c := range columns {
		w.open.Columns = append(w.open.Columns, newVector(c.Type, check))
		w.busy.Columns = append(w.busy.Columns, newVector(c.Type, check))
	}
	return w
}

// Write adds a batch of flat rows. A row that the format cannot hold is left
// out, and reject says whether to go on.
func (w *Writer) Write(b *udx.Batch, reject func(row int, reason error) error) error {
	for i := range b.Rows {
		err := w.add(b, b.Row(i))
		if err != nil {
			err = reject(i, err)
		} else if w.open.bytes >= w.limit {
			err = w.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) add(b *udx.Batch, cells []udx.Cell) error {
	block := w.open
	bytes := len(block.Columns) + 8*len(cells)
	for _, c := range cells {
		v := &block.Columns[c.Field-1]
		v.pad(block.Rows)
		if err := v.add(b.Value(c)); err != nil {
			for _, c := range cells {
				block.Columns[c.Field-1].truncate(block.Rows)
			}
			return fmt.Errorf("column %s: %w", w.columns[c.Field-1].Name, err)
		}
		bytes += int(c.End - c.Start)
	}
	block.Rows++
	block.bytes += bytes
	return nil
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
