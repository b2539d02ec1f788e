package streams

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/udx"
)

// DefaultTimeout is how long a server may stay silent.
const DefaultTimeout = time.Minute

// TimeoutParam binds that setting.
func TimeoutParam(timeout *time.Duration) udx.Param {
	return udx.Param{Name: "download_timeout", Value: timeout, Help: "How long a download may stall before it is resumed or fails; 0 waits for ever"}
}

// Get requests a file from offset on, and fails unless it is the same file as at
// first. It returns the whole file's size, or -1 if the protocol marks the end.
type Get func(ctx context.Context, offset int64) (body io.ReadCloser, size int64, err error)

// Final marks an error of Get that another try would not mend.
func Final(err error) error { return finalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// ErrChanged is Get's error for a file that is no longer the same.
var ErrChanged = Final(errors.New("it changed while it was being read; run the load again"))

// maxTries is how many requests in a row may bring nothing.
const maxTries = 4

var downloadBackoff = backoff.Policy{First: 400 * time.Millisecond, Max: 2 * time.Second}

// Download starts to read a file, and resumes where the connection breaks or
// stays silent for timeout. It ends in io.EOF only if the file is whole.
func Download(ctx context.Context, name string, timeout time.Duration, get Get) (io.ReadCloser, error) {
	d := &download{ctx: ctx, name: name, timeout: timeout, get: get}
	if err := d.connect(nil); err != nil {
		return nil, err
	}
	return d, nil
}

type download struct {
	ctx     context.Context
	name    string
	timeout time.Duration
	get     Get

	body         io.ReadCloser
	request      context.Context
	cancel       context.CancelCauseFunc
	offset, size int64
	tries        int
	err          error
}

// connect makes a request, after the one that failed with cause, if any.
func (d *download) connect(cause error) error {
	for {
		if cause != nil {
			d.Close()
			if _, final := errors.AsType[finalError](cause); final || d.tries == maxTries {
				return d.explain(cause)
			}
			if d.tries > 0 {
				_ = downloadBackoff.Wait(d.ctx, d.tries) // the context is checked below
			}
		}
		if err := d.ctx.Err(); err != nil {
			return err
		}
		d.tries++
		d.request, d.cancel = context.WithCancelCause(d.ctx)
		cause = d.watch(func() (err error) {
			d.body, d.size, err = d.get(d.request, d.offset)
			return err
		})
		if cause == nil {
			return nil
		}
	}
}

var errStalled = errors.New("the server sent nothing for the --download-timeout")

// watch times only the wait for the server, so a slow reader is no stall.
func (d *download) watch(wait func() error) error {
	if cancel := d.cancel; d.timeout > 0 {
		defer time.AfterFunc(d.timeout, func() { cancel(errStalled) }).Stop()
	}
	err := wait()
	if err != nil && !errors.Is(err, io.EOF) && d.request.Err() != nil {
		return context.Cause(d.request)
	}
	return err
}

func (d *download) Read(p []byte) (n int, _ error) {
	for n == 0 && d.err == nil && len(p) > 0 {
		err := d.watch(func() (err error) {
			n, err = d.body.Read(p)
			return err
		})
		d.offset += int64(n)
		if n > 0 {
			d.tries = 0
		}
		switch {
		case err == nil:
		case errors.Is(err, io.EOF) && (d.size < 0 || d.offset == d.size):
			d.err = io.EOF
		case d.size >= 0 && d.offset >= d.size: // all is there, but its checksum or length is wrong
			d.err = d.explain(err)
		default:
			d.err = d.connect(err)
		}
	}
	return n, d.err
}

// explain does not wrap an end of file, which a caller could take for this one's.
func (d *download) explain(err error) error {
	switch {
	case d.ctx.Err() != nil:
		return d.ctx.Err()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the connection was closed")
	}
	if d.offset > 0 {
		return fmt.Errorf("the download of %s broke off after %d bytes: %w", d.name, d.offset, err)
	}
	return fmt.Errorf("cannot read %s: %w", d.name, err)
}

func (d *download) Close() error {
	if d.body != nil {
		d.body.Close()
		d.body = nil
	}
	d.cancel(nil)
	return nil
}
