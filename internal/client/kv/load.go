package kv

import (
	"context"
	"sync/atomic"

	"github.com/rowchute/rowchute/udx"
)

// Store is a connection that serves one table, which may not exist yet.
type Store interface {
	// Describe returns the table with its key columns if it declares any, or nil.
	Describe(context.Context) (*udx.Table, error)
	// Open checks that the table can take the columns, and creates it if it is absent.
	Open(context.Context, udx.Table) (Table, error)
	Close() error
}

// Begin starts a load into the store that connect returns.
func Begin(opts udx.LoadOptions, connect func() (Store, error)) (udx.Load, error) {
	if opts.Mode == udx.Replace {
		return nil, udx.Usagef("--mode replace needs a transaction, which this destination lacks; " +
			"the other modes overwrite rows by key, or you can load a new table")
	}
	store, err := connect()
	if err != nil {
		return nil, err
	}
	return &load{Store: store, name: opts.Table}, nil
}

type load struct {
	Store
	name  string
	wrote atomic.Bool
}

func (l *load) Table(ctx context.Context, name string) (*udx.Table, error) {
	if name != l.name {
		return nil, udx.Usagef("this destination takes one table, and the job has several; load one at a time, with lists as --repeats json")
	}
	return l.Describe(ctx)
}

// Apply leaves creating the table to Copy, which knows the key in every case.
func (l *load) Apply(context.Context, []udx.Change) error { return nil }

func (l *load) Commit(context.Context) error { return nil }

func (l *load) Wrote() bool { return l.wrote.Load() }

func (l *load) Copy(ctx context.Context, shape udx.Table, _ udx.Mode, rows udx.Rows) (accepted int64, _ error) {
	table, err := l.Open(ctx, shape)
	if err != nil {
		return 0, err
	}
	put := func(ctx context.Context, items []Item) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.wrote.Store(true)
		return table.Put(ctx, items)
	}
	row := make(Row, len(shape.Columns))
	err = Write(ctx, table.BatchItems(), put, func(ctx context.Context, add func(Item) error) error {
		return rows.Each(ctx, func(b *udx.Batch) error {
			for i := range b.Rows {
				item, err := table.Encode(row.Fill(b, i))
				if err != nil {
					err = rows.Reject(b, i, err)
				} else {
					accepted++
					err = add(item)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	return accepted, err
}

// Fill points the row at the values of a batch's flat row i, and returns it.
func (r Row) Fill(b *udx.Batch, i int) Row {
	clear(r)
	for _, c := range b.Row(i) {
		r[c.Field-1] = b.Value(c)
		if c.Start == c.End {
			r[c.Field-1] = []byte{}
		}
	}
	return r
}

// Dialect is that of a store whose values have no declared bounds.
type Dialect struct {
	// Finite is set if numbers cannot be NaN or infinite.
	Finite bool
}

// Limits implements udx.Dialect.
func (d Dialect) Limits() udx.Limits {
	return udx.Limits{Sparse: true, NoOddDecimals: d.Finite, NoOddFloats: d.Finite}
}

// Store implements udx.Dialect.
func (Dialect) Store(t udx.Type) udx.Type {
	stored := udx.Type{Kind: t.Kind, Members: t.Members}
	switch {
	case t.Kind == udx.Unknown, t.Kind == udx.Other:
		stored.Kind = udx.Text
	case t.Kind == udx.Decimal:
		stored.Scale = udx.AnyScale
	case t.Kind == udx.Float:
		stored.Bits = t.Bits
	case t.Kind.HasFraction():
		stored.Scale = 9
	}
	return stored
}

// DDL implements udx.Dialect.
func (Dialect) DDL(udx.Change) []string { return nil }
