package intake

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rowchute/rowchute/udx"
)

// A stream may be unpacked this far ahead of its parser.
const pieceBytes, piecesAhead = 64<<10 - bytes.MinRead, 128

// Prepare implements udx.Preparer. It goes by the name, so that no plain file is opened twice.
func (in *Intake) Prepare(ctx context.Context, s udx.Stream) (prepared udx.Stream, stop func()) {
	named := func(f udx.Filter) bool {
		_, decompresses := f.(udx.Decompressor)
		return decompresses && slices.Contains(f.Spec().Extensions, extension(s.Name))
	}
	if s.Fleeting || s.Message != nil || !slices.ContainsFunc(in.Filters, named) {
		return s, func() {}
	}
	ahead := startUnpacking(ctx, s, in.Filters, &in.bytes)
	prepared = s
	prepared.Open = func(ctx context.Context) (io.ReadCloser, error) {
		if ahead != nil && ahead.take() {
			return ahead, nil
		}
		return s.Open(ctx)
	}
	return prepared, func() {
		ahead.Close()
		ahead = nil // the stream itself is kept until the commit
	}
}

// unpackedAhead is what a stream's outermost filter gives, from a goroutine of its own.
type unpackedAhead struct {
	pieces chan *unpackedPiece
	// err follows the last piece.
	err    error
	cancel func()
	// total gets the stream's own bytes as their piece is read, so that progress follows the parser.
	total *atomic.Int64

	taken   bool
	current *unpackedPiece
}

type unpackedPiece struct {
	bytes.Buffer
	packedBytes int64
}

var (
	piecePool = sync.Pool{New: func() any { return new(unpackedPiece) }}
	headPool  = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, udx.SniffBytes) }}
)

func startUnpacking(ctx context.Context, s udx.Stream, filters []udx.Filter, total *atomic.Int64) *unpackedAhead {
	ctx, cancel := context.WithCancel(ctx)
	a := &unpackedAhead{pieces: make(chan *unpackedPiece, piecesAhead), cancel: cancel, total: total}
	go func() {
		defer close(a.pieces)
		a.err = a.unpack(ctx, s, filters)
	}()
	return a
}

func (a *unpackedAhead) unpack(ctx context.Context, s udx.Stream, filters []udx.Filter) error {
	r, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	var packedBytes atomic.Int64
	buffer := headPool.Get().(*bufio.Reader)
	defer headPool.Put(buffer)
	head, whole, err := peek(counted(r, &packedBytes), buffer)
	if err != nil {
		return err
	}
	filter, _ := chooseFilter(filters, s.Name, head, 0)
	if _, decompresses := filter.(udx.Decompressor); !decompresses {
		return nil
	}
	return filter.Apply(ctx, udx.Input{Name: s.Name, Reader: whole}, func(inner udx.Input) (err error) {
		for err == nil {
			piece := piecePool.Get().(*unpackedPiece)
			piece.Reset()
			_, err = io.CopyN(piece, inner, pieceBytes)
			piece.packedBytes = packedBytes.Swap(0)
			select {
			case a.pieces <- piece:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if err == io.EOF { //nolint:errorlint // a failure that wraps io.EOF is no clean end
			return nil
		}
		return err
	})
}

// take reports whether the stream is to be read from here, as it can be once. One
// that gave no piece is opened again in the usual way, which explains any failure.
func (a *unpackedAhead) take() bool {
	if a.taken {
		return false
	}
	a.taken = true
	return a.next()
}

func (a *unpackedAhead) next() bool {
	if a.current != nil {
		piecePool.Put(a.current)
	}
	a.current = <-a.pieces
	if a.current != nil {
		a.total.Add(a.current.packedBytes)
	}
	return a.current != nil
}

func (a *unpackedAhead) Read(p []byte) (int, error) {
	for a.current == nil || a.current.Len() == 0 {
		if !a.next() {
			return 0, cmp.Or(a.err, io.EOF)
		}
	}
	return a.current.Read(p)
}

// Close returns once the stream is closed.
func (a *unpackedAhead) Close() error {
	a.cancel()
	if a.current != nil {
		piecePool.Put(a.current)
		a.current = nil
	}
	for piece := range a.pieces {
		piecePool.Put(piece)
	}
	return nil
}
