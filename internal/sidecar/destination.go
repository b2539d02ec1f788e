package sidecar

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// statement is the calling COPY, as a destination and as its one load. The
// transaction is Vertica's.
type statement struct {
	dialect dialect
	// table has the COPY's columns, which only a parser knows.
	table      *udx.Table
	out        io.Writer
	newEncoder func(udx.Table, udx.Rows) udx.Encoder
	// accepted counts the rows that were encoded.
	accepted atomic.Int64
}

func (*statement) Spec() udx.Spec                                             { return udx.Spec{Name: "copy"} }
func (s *statement) Dialect() udx.Dialect                                     { return s.dialect }
func (s *statement) Begin(context.Context, udx.LoadOptions) (udx.Load, error) { return s, nil }
func (s *statement) Table(context.Context, string) (*udx.Table, error)        { return s.table, nil }
func (*statement) Apply(context.Context, []udx.Change) error                  { return nil }
func (*statement) Commit(context.Context) error                               { return nil }
func (*statement) Close() error                                               { return nil }

func (s *statement) Copy(ctx context.Context, table udx.Table, _ udx.Mode, rows udx.Rows) (int64, error) {
	err := rows.Encode(ctx, s.out, func() udx.Encoder {
		encode := s.newEncoder(table, rows)
		return func(dst []byte, b *udx.Batch) []byte {
			s.accepted.Add(int64(len(b.Rows)))
			return encode(dst, b)
		}
	})
	return s.accepted.Swap(0), err
}

// dialect is Vertica's, for rows that stream.
type dialect struct {
	*sqldialect.Dialect
	// unbounded is for text that Vertica will check against a table unknown here.
	unbounded bool
}

func (d dialect) Limits() udx.Limits {
	limits := d.Dialect.Limits()
	limits.Streaming, limits.Alters, limits.DDLCommits = true, false, false
	return limits
}

func (d dialect) Store(t udx.Type) udx.Type {
	stored := d.Dialect.Store(t)
	switch {
	case t.Kind == udx.UUID:
		return udx.Type{Kind: udx.Text, Length: 36} // a parser cannot fill a UUID column
	case !d.unbounded:
		return stored
	case t.Kind == udx.Unknown:
		return udx.Type{Kind: udx.Text}
	}
	return t
}
