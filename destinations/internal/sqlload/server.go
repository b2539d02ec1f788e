package sqlload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// Server holds the settings of a destination that is reached over the network.
type Server struct {
	// URL says where the database is.
	URL string
	// PasswordFile, or else ROWCHUTE_PASSWORD, gives the password if the URL has none.
	PasswordFile string
	// ConnectTimeout bounds the login, and ServerTimeout each later wait for the
	// server. Zero sets no bound.
	ConnectTimeout, ServerTimeout time.Duration
}

// NewServer returns the default settings.
func NewServer() Server { return Server{ConnectTimeout: 30 * time.Second, ServerTimeout: time.Hour} }

// Params binds the settings, apart from the URL.
func (s *Server) Params() []udx.Param {
	return []udx.Param{
		{Name: "password_file", Value: &s.PasswordFile, Access: udx.OwnerOnly,
			Help: "Read the destination's password from this `file`, instead of from ROWCHUTE_PASSWORD"},
		{Name: "connect_timeout", Value: &s.ConnectTimeout,
			Help: "Give up if logging in to the destination takes longer than this"},
		{Name: "server_timeout", Value: &s.ServerTimeout,
			Help: "Give up if the destination takes longer than this over one statement or lock, or takes no rows for that long; 0 waits for ever"},
	}
}

// Password returns the password that is given outside the URL, if any.
func (s *Server) Password() (string, error) {
	return secret.Password(s.PasswordFile, "ROWCHUTE_PASSWORD")
}

// Connecting bounds a login.
func (s *Server) Connecting(ctx context.Context) (context.Context, context.CancelFunc) {
	return within(ctx, s.ConnectTimeout, "--connect-timeout")
}

// Waiting bounds a statement.
func (s *Server) Waiting(ctx context.Context) (context.Context, context.CancelFunc) {
	return within(ctx, s.ServerTimeout, "--server-timeout")
}

func within(ctx context.Context, limit time.Duration, flag string) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the server did not answer within %s; if it is only slow, raise %s", limit, flag))
}

var errRefused = errors.New("the server takes no more rows")

// Stream pipes what produce writes to consume, which hands it to the server. No
// read spans two writes. Time that produce spends on its own does not count
// against the timeout, and its error comes back as it is.
func (s *Server) Stream(ctx context.Context, produce func(context.Context, io.Writer) error, consume func(context.Context, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// watch ends the stream if the server is silent until stop is called.
	watch := func() (stop func()) {
		waiting, release := s.Waiting(ctx)
		unhook := context.AfterFunc(waiting, func() { cancel(context.Cause(waiting)) })
		return func() {
			unhook()
			release()
		}
	}
	r, w := io.Pipe()
	consumed := make(chan error, 1)
	go func() {
		err := consume(ctx, r)
		r.CloseWithError(errRefused)
		consumed <- err
	}()
	// Whoever is blocked on the pipe must notice the end.
	defer context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })()

	refused := false
	err := produce(ctx, writerFunc(func(p []byte) (int, error) {
		defer watch()()
		n, err := w.Write(p)
		refused = refused || err != nil
		return n, err
	}))
	if err != nil && !refused && ctx.Err() == nil {
		cancel(err)
		<-consumed //nolint:errcheck // only an echo of err
		return err
	}
	w.CloseWithError(err)
	defer watch()()
	switch serverErr := <-consumed; {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case serverErr != nil:
		return serverErr
	}
	return err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// EncodeInOrder is Rows.Encode with one encoder, which sees the batches in order.
func EncodeInOrder(ctx context.Context, rows udx.Rows, w io.Writer, encode udx.Encoder) error {
	var buffer []byte
	return rows.Each(ctx, func(b *udx.Batch) error {
		buffer = encode(buffer[:0], b)
		_, err := w.Write(buffer)
		return err
	})
}
