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
	return Refusal(name, reason, "get a whole copy of the file")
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

// Buffer returns the stream with its failures watched, and a function to call
// once that is no longer read.
func (s *Source) Buffer(in io.Reader) (_ *bufio.Reader, release func()) {
	buffer := buffers.Get().(*bufio.Reader)
	buffer.Reset(readFunc(func(p []byte) (int, error) { return s.Watch(in.Read(p)) }))
	return buffer, func() { buffers.Put(buffer) }
}

// Refusal is the fault of a whole input.
func Refusal(name, reason, fix string) error {
	return &udx.DataError{Position: udx.Position{Stream: name}, Reason: reason, Fix: fix}
}
