package engine

import (
	"context"

	"github.com/rowchute/rowchute/udx"
)

// session is a job's way into its destination: one connection where the destination
// has such a thing, and one load at a time.
type session struct {
	destination udx.Destination
	options     func() udx.LoadOptions
	// preview keeps the session from ever connecting.
	preview bool

	connection udx.Connection
	load       udx.Load
}

// begin returns the load under way, or starts one. For a preview it returns nil.
func (s *session) begin(ctx context.Context) (udx.Load, error) {
	if err := ctx.Err(); err != nil || s.load != nil || s.preview {
		return s.load, err
	}
	begin := s.destination.Begin
	if connector, ok := s.destination.(udx.Connector); ok {
		if s.connection == nil {
			connection, err := connector.Connect(ctx)
			if err != nil {
				return nil, err
			}
			s.connection = connection
		}
		begin = s.connection.Begin
	}
	load, err := begin(ctx, s.options())
	if err != nil {
		return nil, err
	}
	s.load = load
	return load, nil
}

func (s *session) ledgerStore(ctx context.Context) (udx.LedgerStore, error) {
	load, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	return load.(udx.LedgerStore), nil
}

// endLoad rolls back whatever was not committed.
func (s *session) endLoad() {
	if s.load != nil {
		s.load.Close()
		s.load = nil
	}
}

// refresh ends a load that has only looked at the destination, so that the next one sees
// it as it is now. A stream has nothing to see, and would take that for a failure.
func (s *session) refresh() {
	if !s.destination.Dialect().Limits().Streaming {
		s.endLoad()
	}
}

func (s *session) close() {
	s.endLoad()
	if s.connection != nil {
		s.connection.Close()
	}
}
