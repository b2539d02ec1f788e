package thrift

import (
	"context"
	"io"
	"sync"

	"github.com/rowchute/rowchute/internal/format/seqfile"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// maxHeld is how many batches and rejects a worker makes before its turn. A piece
// that swells further is finished in its turn, so that memory stays bounded.
const maxHeld = 64

var pieces = sync.Pool{New: func() any { return new(seqfile.Piece) }}

// file is what the workers share of one SequenceFile.
type file struct {
	*job
	header  *seqfile.Header
	keys    *keyColumn
	records int64 // handed on so far
}

type worker struct {
	decoder
	unpacker seqfile.Unpacker
	held     []result
	// records and skipped count records and unknown fields since the last hand-over.
	records, skipped int64
	more             bool
}

// result is a batch or a reject.
type result struct {
	batch  *udx.Batch
	reject *udx.DataError
}

func (j *job) parseFile(ctx context.Context, r *seqfile.Reader) (err error) {
	f := &file{job: j, header: &r.Header}
	if j.KeyColumn != "" {
		if f.keys, err = newKeyColumn(j.declare, j.KeyColumn, r.KeyClass); err != nil {
			return err
		}
	}
	started := 0
	return ordered.Run(ctx, func(_ context.Context, submit ordered.Submit[*seqfile.Piece]) error {
		for {
			piece := pieces.Get().(*seqfile.Piece)
			err := r.Next(piece)
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure, not the end
				pieces.Put(piece)
				return nil
			}
			if err == nil {
				err = submit(piece, nil)
			}
			if err != nil {
				return err
			}
		}
	}, func() ordered.Worker[*seqfile.Piece] {
		started++
		if started > len(j.workers) {
			j.workers = append(j.workers, new(worker))
		}
		w := j.workers[started-1]
		return ordered.Worker[*seqfile.Piece]{
			Work: func(piece *seqfile.Piece) error {
				w.unpacker.Start(f.header, piece)
				w.scan(f)
				return nil
			},
			Finish: func(piece *seqfile.Piece) error {
				defer pieces.Put(piece)
				return w.finish(f)
			},
		}
	})
}

// scan decodes the piece's records until they end or enough are held.
func (w *worker) scan(f *file) {
	w.held, w.records, w.skipped, w.batch = w.held[:0], 0, 0, udx.NewBatch()
	for len(w.held) < maxHeld {
		var key, value []byte
		key, value, w.more = w.unpacker.Next()
		if !w.more {
			break
		}
		w.records++
		b := w.batch
		cells, data := len(b.Cells), len(b.Data)
		if err := w.row(f, key, value); err != nil {
			b.Cells, b.Data = b.Cells[:cells], b.Data[:data]
			fault := reject(err, value)
			fault.Record = w.records
			w.held = append(w.held, result{reject: fault})
			if len(value) > udx.BatchBytes {
				break
			}
			continue
		}
		w.skipped += w.unknown
		b.EndRow(0)
		if b.Full() {
			if len(b.Data)+len(b.Cells) > 4*udx.BatchBytes {
				break
			}
			w.held, w.batch = append(w.held, result{batch: b}), udx.NewBatch()
		}
	}
	if len(w.batch.Rows) == 0 {
		w.batch.Release()
		return
	}
	w.held = append(w.held, result{batch: w.batch})
}

func (w *worker) row(f *file, key, value []byte) error {
	record, compact, ok := unframe(value)
	if !ok {
		return errFraming
	}
	if f.Protocol != "auto" {
		compact = f.Protocol == "compact"
	}
	if err := w.decode(f.root, record, compact); err != nil || f.keys == nil {
		return err
	}
	return w.key(f.keys, key)
}

func (w *worker) finish(f *file) (err error) {
	for ; ; w.scan(f) {
		for _, r := range w.held {
			if r.batch != nil {
				err = f.out.Write(r.batch)
			} else {
				r.reject.Record += f.records
				err = f.out.Reject(r.reject)
			}
			if err != nil {
				return err
			}
		}
		f.records += w.records
		f.countUnknown(w.skipped)
		if !w.more {
			return w.unpacker.Err()
		}
	}
}
