package file

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rowchute/rowchute/internal/streams"
)

// pipeBytes is the most that Linux lets any user put in a pipe.
const pipeBytes = 1 << 20

func standardInput(in io.Reader) streams.File {
	return streams.File{Name: "standard input", Fleeting: true, Open: func(ctx context.Context) (io.ReadCloser, error) {
		return relay(ctx, func(_ context.Context, w io.Writer) error { return drain(w, in) }), nil
	}}
}

func namedPipe(path string) streams.File {
	pump := func(ctx context.Context, w io.Writer) error {
		in, err := openPipe(ctx, path)
		if err != nil {
			return streams.CannotRead(path, err)
		}
		defer in.Close()
		defer context.AfterFunc(ctx, func() { in.Close() })()
		return drain(w, in)
	}
	return streams.File{Name: path, Relative: filepath.Base(path), Fleeting: true, Open: func(ctx context.Context) (io.ReadCloser, error) {
		return relay(ctx, pump), nil
	}}
}

// openPipe waits for a writer. Once ctx ends it plays one, as often as it takes
// for the open to have begun.
func openPipe(ctx context.Context, path string) (*os.File, error) {
	var opened atomic.Bool
	defer opened.Store(true)
	defer context.AfterFunc(ctx, func() {
		for ; !opened.Load(); time.Sleep(10 * time.Millisecond) {
			if writer, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
				writer.Close()
			}
		}
	})()
	return os.Open(path)
}

func drain(w io.Writer, in io.Reader) error {
	if f, ok := in.(*os.File); ok {
		widenPipe(f)
	}
	_, err := io.CopyBuffer(w, struct{ io.Reader }{in}, make([]byte, pipeBytes))
	return err
}

// relay returns what pump writes. Its reads return when ctx ends, even if pump
// is blocked.
func relay(ctx context.Context, pump func(context.Context, io.Writer) error) io.ReadCloser {
	ctx, cancel := context.WithCancel(ctx)
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		err := pump(ctx, w)
		w.CloseWithError(cmp.Or(ctx.Err(), err))
	}()
	return relayed{r, cancel}
}

type relayed struct {
	io.Reader
	cancel context.CancelFunc
}

func (r relayed) Close() error {
	r.cancel()
	return nil
}
