package intake

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/internal/tempfile"
)

// keepRandomAccess lets an archive's filter reach the file under a wrapper.
func keepRandomAccess(wrapper, under io.Reader) io.Reader {
	if file, ok := under.(streams.RandomAccess); ok {
		return struct {
			io.Reader
			streams.RandomAccess
		}{wrapper, file}
	}
	return wrapper
}

// counted adds the bytes that are read to total.
func counted(r io.Reader, total *atomic.Int64) io.Reader {
	c := &counter{Reader: r, total: total}
	if file, ok := r.(streams.RandomAccess); ok {
		return &fileCounter{counter: c, file: file}
	}
	return c
}

type counter struct {
	io.Reader
	total *atomic.Int64
	own   int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.add(int64(n))
	return n, err
}

func (c *counter) add(n int64) {
	c.own += n
	c.total.Add(n)
}

// fileCounter counts no more than the file has, though parts are read twice.
type fileCounter struct {
	*counter
	file streams.RandomAccess
	size int64
}

func (c *fileCounter) Seek(offset int64, whence int) (int64, error) {
	at, err := c.file.Seek(offset, whence)
	c.size = max(c.size, at)
	return at, err
}

func (c *fileCounter) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(p, offset)
	c.add(max(0, min(int64(n), c.size-c.own)))
	return n, err
}

// checked calls check after each read, with its size.
type checked struct {
	io.Reader
	check func(n int) error
}

func (c checked) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	return n, cmp.Or(c.check(n), err)
}

// replay lets a pipe be read from its start again, for as long as a survey may
// need that. A nil replay does nothing.
type replay struct {
	pipe      io.Reader
	kept      tempfile.Buffer
	forgotten bool
	ended     bool
}

func (r *replay) open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(io.MultiReader(r.kept.Reader(), r)), nil
}

func (r *replay) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.pipe.Read(p)
	r.ended = err == io.EOF
	if !r.forgotten {
		if _, err := r.kept.Write(p[:n]); err != nil {
			return 0, err
		}
	}
	return n, err
}

// forget stops keeping what is read from now on.
func (r *replay) forget() {
	if r != nil {
		r.forgotten = true
	}
}

// drain keeps the rest, since the pipe is about to be closed.
func (r *replay) drain() error {
	if r == nil {
		return nil
	}
	_, err := io.Copy(io.Discard, r)
	return err
}

func (r *replay) close() {
	if r != nil {
		r.kept.Close()
	}
}
