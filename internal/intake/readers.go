package intake

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/tempfile"
)

type randomAccess interface {
	io.ReaderAt
	io.Seeker
}

// keepRandomAccess lets an archive's filter reach the file under a wrapper.
func keepRandomAccess(wrapper, under io.Reader) io.Reader {
	if file, ok := under.(randomAccess); ok {
		return struct {
			io.Reader
			randomAccess
		}{wrapper, file}
	}
	return wrapper
}

func counted(r io.Reader, total *atomic.Int64) io.Reader {
	return keepRandomAccess(&counter{r, total}, r)
}

type counter struct {
	io.Reader
	total *atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

// reporting calls report before each read.
type reporting struct {
	io.Reader
	report func()
}

func (r reporting) Read(p []byte) (int, error) {
	r.report()
	return r.Reader.Read(p)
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
	if r.ended = err == io.EOF; !r.forgotten {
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
