package orc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/rowchute/rowchute/destinations/internal/fileset"
	"github.com/rowchute/rowchute/structs"
	"github.com/rowchute/rowchute/udx"
)

// Writer writes Go values as one ORC file. It is not safe for concurrent use.
//
// For folders, partitions, S3 and files that appear only when they are whole,
// load the schema's Slice or Seq into a Destination instead.
type Writer[T any] struct {
	schema *structs.Schema[T]
	file   fileset.File
	batch  udx.Batch
	// flushed counts the values before the batch.
	flushed int
	err     error
}

var errClosed = errors.New("orc: the writer is closed")

// NewWriter starts a file. What encoding leaves empty has its default.
func NewWriter[T any](out io.Writer, schema *structs.Schema[T], encoding Encoding) (*Writer[T], error) {
	d := New()
	format, err := newFormat(Encoding{
		Compression: cmp.Or(encoding.Compression, d.Compression),
		StripeSize:  cmp.Or(encoding.StripeSize, d.StripeSize),
	})
	if err != nil {
		return nil, err
	}
	var columns []udx.Column
	for _, c := range schema.Columns() {
		columns = append(columns, udx.Column{Name: c.Name, Type: d.Dialect().Store(c.Type)})
	}
	return &Writer[T]{schema: schema, file: format.NewFile(out, columns, math.MaxInt)}, nil
}

// Write adds values, and may be called any number of times. After an error, the
// writer takes no more and Close fails.
func (w *Writer[T]) Write(values ...T) error {
	for i := 0; i < len(values) && w.err == nil; i++ {
		if err := w.schema.AppendRow(&w.batch, &values[i]); err != nil {
			w.err = w.refuse(len(w.batch.Rows), err)
		} else if w.batch.Full() || i == len(values)-1 {
			w.err = w.file.Write(&w.batch, w.refuse)
			w.flushed += len(w.batch.Rows)
			w.batch.Reset()
		}
	}
	return w.err
}

func (w *Writer[T]) refuse(row int, reason error) error {
	return fmt.Errorf("orc: value %d: %w", w.flushed+row+1, reason)
}

// Close ends the file, but does not close the io.Writer. If it fails, what was
// written lacks rows and should be removed.
func (w *Writer[T]) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	err := cmp.Or(w.err, w.file.Close())
	w.err = errClosed
	return err
}
