// Package unpack is what the decompressing filters share: telling a damaged
// input from one that could not be read.
package unpack

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

// Source keeps the error of the stream under a decoder, which may hide it.
type Source struct {
	// Format names the compression in messages.
	Format string
	// Err is the stream's own failure, if it has had one.
	Err error
}

// Explain turns a decoder's error into the stream's failure, or else into a
// fault of the named input.
func (s *Source) Explain(name string, err error) error {
	if s.Err != nil {
		return s.Err
	}
	if _, explained := errors.AsType[*udx.DataError](err); explained {
		return err
	}
	reason := fmt.Sprintf("the %s data is damaged (%v)", s.Format, err)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		reason = fmt.Sprintf("the %s data is cut short", s.Format)
	}
	return &udx.DataError{Position: udx.Position{Stream: name}, Reason: reason, Fix: "get a whole copy of the file"}
}

// Decoded returns what a decoder gives as an Input whose errors are explained.
func (s *Source) Decoded(ctx context.Context, name string, decoder io.Reader) udx.Input {
	return udx.Input{Name: name, Reader: readFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := decoder.Read(p)
		if err != nil && (!errors.Is(err, io.EOF) || s.Err != nil) {
			err = s.Explain(name, err)
		}
		return n, err
	})}
}

// Watch notes the result of a read from the stream.
func (s *Source) Watch(n int, err error) (int, error) {
	if err != nil && err != io.EOF { //nolint:errorlint // a failure that wraps io.EOF is no clean end
		s.Err = err
	}
	return n, err
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// Stream is Filter.Apply for a format that holds one stream, which keeps its name.
func Stream(ctx context.Context, format string, in udx.Input, next func(udx.Input) error, decode func(io.Reader) (io.Reader, error)) error {
	source := &Source{Format: format}
	buffer := buffers.Get().(*bufio.Reader)
	buffer.Reset(readFunc(func(p []byte) (int, error) { return source.Watch(in.Read(p)) }))
	defer buffers.Put(buffer)
	// No format is empty, though a decoder may take that for zero frames.
	if _, err := buffer.Peek(1); err != nil {
		return source.Explain(in.Name, err)
	}
	decoder, err := decode(buffer)
	if err != nil {
		return source.Explain(in.Name, err)
	}
	return next(source.Decoded(ctx, in.Name, decoder))
}
