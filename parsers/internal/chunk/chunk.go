// Package chunk parses one stream on all cores.
//
// The stream is cut where a record seems to start, and the chunks are scanned
// side by side. Each is then settled in input order. If its cut or its starting
// state proves wrong, it is scanned again from the truth, so the rows never
// depend on where the cuts fell.
package chunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// Chunk is a piece of a stream, and the batch that its records go into.
type Chunk struct {
	// Data starts as the piece. A scanner may append values to it, but leaves
	// the piece as it is.
	*udx.Batch
	// Size is the piece's length.
	Size        int
	First, Last bool
	// Exact means that all earlier chunks are settled and that no other will be
	// until this one is, so the scanner may rely on the state that they left.
	Exact bool
}

// Swollen reports that the values appended to Data have far outgrown the piece.
// A scanner may then stop after any record, even in the last chunk, and is given
// the rest at once.
func (c Chunk) Swollen() bool { return len(c.Data) > c.Size+16*udx.BatchBytes }

// Scanner is one goroutine's share of a parser.
type Scanner interface {
	// Scan adds the chunk's whole records to its batch, with the IDs that its
	// Fields gave and with Line the number of line feeds before the record in
	// the chunk. It returns how many bytes it is done with; the rest come again
	// at the start of the next chunk, unless this is the last.
	//
	// The scan may be thrown away, so faults and counts are kept for Settle.
	Scan(c Chunk) (done int)
	// Holds reports whether the last Scan, which was not Exact, assumed the
	// state that the chunks before it have now left.
	Holds() bool
	// Settle makes the last Scan count: it passes on its rejects and counts,
	// publishes its state and returns its fault, if any. It may still change
	// the batch. line is the line on which the chunk starts.
	Settle(c Chunk, line int64) error
}

// Runner parses a job's streams, one after another, with the same scanners.
type Runner struct {
	Out udx.Sink
	// NewScanner is called once for each goroutine.
	NewScanner func(*Fields) Scanner
	// Cut returns where the last record in data seems to start, or zero. It may
	// run while chunks are scanned and settled.
	Cut func(data []byte) int
	// Size is how much is read for a chunk; zero means udx.BatchBytes.
	Size int

	workers []*worker
}

type worker struct {
	fields  *Fields
	scanner Scanner
	lane    udx.Lane
}

// TooLong is the reason for refusing a record past udx.MaxRecordBytes.
var TooLong = fmt.Sprintf("the record that starts here is over the limit of %d MiB", udx.MaxRecordBytes>>20)

// maxGrowth is how many times its usual size a chunk may grow in search of a cut.
const maxGrowth = 8

// Run parses one stream and writes its batches to Out in order.
func (r *Runner) Run(ctx context.Context, in io.Reader) error {
	s := &stream{Runner: r, in: in, line: 1}
	// A stream of one chunk needs no goroutine, which matters for small files.
	if err := s.step(ctx, r.worker(0)); err != nil || s.ended {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for i := range ordered.Workers() {
		w := r.worker(i)
		group.Go(func() error {
			for {
				if err := s.step(ctx, w); errors.Is(err, errEnded) {
					return nil
				} else if err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

func (r *Runner) worker(i int) *worker {
	if i == len(r.workers) {
		r.workers = append(r.workers, new(worker))
		r.renew(r.workers[i])
	}
	return r.workers[i]
}

func (r *Runner) renew(w *worker) {
	w.fields = newFields()
	w.scanner = r.NewScanner(w.fields)
}

var errEnded = errors.New("no chunk is left")

type stream struct {
	*Runner

	reading  sync.Mutex
	in       io.Reader
	ahead    []byte        // read, but after the last cut
	uncut    bool          // the last chunk did not end at a likely record start
	hasCut   bool          // some chunk did
	previous chan struct{} // closed when the last chunk read is settled
	ended    bool

	// Only the worker whose turn it is touches these.
	carry   []byte // the start of a record that earlier chunks did not finish
	retryAt int    // the length of carry at which a scan is worth another try
	started bool
	line    int64
}

// piece is a chunk with its place in the queue.
type piece struct {
	Chunk
	promising     bool
	turn, settled chan struct{}
	readErr       error
}

func (s *stream) step(ctx context.Context, w *worker) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, ok := s.read()
	if !ok {
		return errEnded
	}
	done := -1
	if p.promising {
		done = s.scan(w, p.Chunk)
	}
	if p.turn != nil {
		select {
		case <-p.turn:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if p.readErr != nil {
		return p.readErr
	}
	err := s.settle(w, p.Chunk, done)
	if err == nil {
		close(p.settled)
	}
	return cmp.Or(w.lane.Finish(), err)
}

func (s *stream) read() (piece, bool) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.ended {
		return piece{}, false
	}
	size := s.Size
	if size == 0 {
		size = udx.BatchBytes
	}
	b := udx.NewBatch()
	b.Data = append(b.Data, s.ahead...)
	var cut int
	var err error
	// Where cuts have been found, a long record is worth reading to its end.
	for more := true; more; more = err == nil && cut <= 0 && s.hasCut && len(b.Data) < maxGrowth*size {
		// The spare room takes values that a scanner has to rewrite.
		start, want := len(b.Data), max(size, len(b.Data)/2)
		b.Data = slices.Grow(b.Data, want+size/2)
		var n int
		n, err = fill(s.in, b.Data[start:start+want])
		b.Data = b.Data[:start+n]
		if err == nil {
			cut = s.Cut(b.Data)
		}
	}

	first := s.previous == nil
	p := piece{turn: s.previous, settled: make(chan struct{}), promising: !s.uncut}
	s.previous, s.ended, s.ahead = p.settled, err != nil, s.ahead[:0]
	if err == nil {
		s.uncut = cut <= 0
		if !s.uncut {
			s.ahead, s.hasCut = append(s.ahead, b.Data[cut:]...), true
			b.Data = b.Data[:cut]
		}
	} else if err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure, not the end
		p.readErr, p.promising = err, false
	}
	p.Chunk = Chunk{Batch: b, Size: len(b.Data), First: first, Exact: first, Last: s.ended}
	return p, true
}

// fill is io.ReadFull, except that a reader's own io.ErrUnexpectedEOF, as from a
// cut gzip file, cannot pass for the end.
func fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}

func (r *Runner) scan(w *worker, c Chunk) int {
	if w.fields.cluttered() {
		r.renew(w)
	}
	done := w.scanner.Scan(c)
	w.fields.translate(c.Cells)
	return done
}

// settle runs in input order. done is negative if the chunk was not scanned.
func (s *stream) settle(w *worker, c Chunk, done int) error {
	if done < 0 || len(s.carry) > 0 || !c.Exact && !w.scanner.Holds() {
		// The small steps of append would leave five times a long record's size behind.
		if cap(s.carry)-len(s.carry) < c.Size {
			s.carry = slices.Grow(s.carry, c.Size+min(3*len(s.carry), udx.MaxRecordBytes-len(s.carry)+maxGrowth*udx.BatchBytes))
		}
		s.carry = append(s.carry, c.Data[:c.Size]...)
		// Waiting until a long record has doubled keeps the work linear.
		if len(s.carry) < s.retryAt && !c.Last {
			c.Release()
			return nil
		}
		c, done = s.scanCarry(w, c.Batch, c.Last)
	}
	for {
		more := c.Swollen() && done > 0 && done < c.Size
		if !more {
			c.Lane = &w.lane // it takes the work of one batch only
		}
		if err := s.deliver(w, c, done); err != nil {
			return err
		}
		if !more {
			break
		}
		c, done = s.scanCarry(w, udx.NewBatch(), c.Last)
	}
	s.retryAt = min(2*len(s.carry), udx.MaxRecordBytes+1)
	if len(s.carry) > udx.MaxRecordBytes {
		return &udx.DataError{
			Position: udx.Position{Line: s.line},
			Reason:   TooLong,
			Fix:      "choose a smaller record, or look for a missing end",
		}
	}
	return nil
}

// scanCarry makes a chunk of the carry, and keeps b's buffer for the next one.
func (s *stream) scanCarry(w *worker, b *udx.Batch, last bool) (Chunk, int) {
	b.Reset()
	b.Data, s.carry = s.carry, b.Data
	c := Chunk{Batch: b, Size: len(b.Data), First: !s.started, Last: last, Exact: true}
	return c, s.scan(w, c)
}

// deliver hands on a chunk whose scan is right, and carries what it left.
func (s *stream) deliver(w *worker, c Chunk, done int) error {
	if err := w.fields.declare(c.Batch, s.line, s.Out); err != nil {
		return err
	}
	if err := w.scanner.Settle(c, s.line); err != nil {
		return err
	}
	for i := range c.Rows {
		c.Rows[i].Line += s.line
	}
	s.line += int64(bytes.Count(c.Data[:done], []byte{'\n'}))
	s.started = s.started || done > 0
	if done == 0 && len(c.Rows) == 0 {
		s.carry, c.Data = c.Data[:c.Size], s.carry
	} else {
		s.carry = append(s.carry[:0], c.Data[done:c.Size]...)
	}
	if len(c.Rows) == 0 {
		c.Release()
		return nil
	}
	return s.Out.Write(c.Batch)
}
