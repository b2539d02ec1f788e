package sparktest

import (
	"context"
	"net/netip"

	"github.com/beltran/gohive"
)

func (s *Server) connect() (*gohive.Connection, error) {
	address := netip.MustParseAddrPort(s.Addr)
	config := gohive.NewConnectConfiguration()
	config.Username, config.PollIntervalInMillis = "test", 10
	return gohive.Connect(address.Addr().String(), int(address.Port()), "NONE", config)
}

// Exec runs statements that give no rows, in a session of their own.
func (s *Server) Exec(statements ...string) error {
	conn, err := s.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	cursor := conn.Cursor()
	for i := 0; i < len(statements) && cursor.Err == nil; i++ {
		cursor.Exec(context.Background(), statements[i])
	}
	return cursor.Err
}

// Query runs a query in a session of its own and returns its rows. Decimals,
// dates and nested values are strings. NULL comes as a zero value, so test for it in SQL.
func (s *Server) Query(query string) ([][]any, error) {
	conn, err := s.connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cursor := context.Background(), conn.Cursor()
	cursor.Exec(ctx, query)
	if cursor.Err != nil {
		return nil, cursor.Err
	}
	description := cursor.Description()
	if len(description) == 1 && description[0][0] == "Result" {
		return nil, cursor.Err // Spark's word for a statement with no result
	}
	var rows [][]any
	for cursor.Err == nil && cursor.HasMore(ctx) && cursor.Err == nil {
		row := make([]any, len(description))
		cursor.FetchOne(ctx, row...)
		rows = append(rows, row)
	}
	return rows, cursor.Err
}
