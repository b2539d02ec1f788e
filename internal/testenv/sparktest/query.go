package sparktest

import (
	"context"
	"net/netip"

	"github.com/beltran/gohive"
)

// Query runs a statement in a session of its own and returns its rows. Decimals,
// dates and nested values are strings, and NULL is nil.
func (s *Server) Query(statement string) ([][]any, error) {
	address := netip.MustParseAddrPort(s.Addr)
	config := gohive.NewConnectConfiguration()
	config.Username, config.PollIntervalInMillis = "test", 10
	conn, err := gohive.Connect(address.Addr().String(), int(address.Port()), "NONE", config)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cursor := context.Background(), conn.Cursor()
	if cursor.Exec(ctx, statement); cursor.Err != nil {
		return nil, cursor.Err
	}
	width := len(cursor.Description())
	var rows [][]any
	for cursor.Err == nil && width > 0 && cursor.HasMore(ctx) && cursor.Err == nil {
		row := make([]any, width)
		cursor.FetchOne(ctx, row...)
		rows = append(rows, row)
	}
	return rows, cursor.Err
}
