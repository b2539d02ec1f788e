package kv

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rowchute/rowchute/udx"
)

// Records gathers the records of one share into batches.
type Records struct {
	*udx.Batch
	Out udx.Sink

	limit int64
	taken *atomic.Int64
}

var errEnough = errors.New("the limit on records is reached")

// Read runs a source's shares side by side, until they end or a positive limit is reached.
func Read[S any](ctx context.Context, out udx.Sink, limit int64, shares []S, atOnce int, read func(context.Context, S, *Records) error) error {
	var taken atomic.Int64
	return SideBySide(ctx, shares, atOnce, func(ctx context.Context, share S) error {
		r := &Records{Batch: udx.NewBatch(), Out: out, limit: limit, taken: &taken}
		if err := read(ctx, share, r); err != nil && !errors.Is(err, errEnough) {
			return err
		}
		return out.Write(r.Batch)
	})
}

// End closes the open record. Its error ends the share.
func (r *Records) End() error {
	n := r.taken.Add(1)
	if r.limit > 0 && n > r.limit {
		r.Drop()
		return errEnough
	}
	r.EndRow(0)
	if n == r.limit {
		return errEnough
	}
	if !r.Full() {
		return nil
	}
	full := r.Batch
	r.Batch = udx.NewBatch()
	return r.Out.Write(full)
}

// Drop takes back the open record.
func (r *Records) Drop() {
	end := 0
	if len(r.Rows) > 0 {
		end = r.Rows[len(r.Rows)-1].End
	}
	r.Cells = r.Cells[:end]
}

// Wanted reports whether a field may feed one of a request's columns, whose names
// go on with those of nested fields or with a hash.
func Wanted(columns []string, field string) bool {
	field = udx.FoldName(field)
	return len(columns) == 0 || slices.ContainsFunc(columns, func(column string) bool {
		column = udx.FoldName(column)
		// A long name is cut before it gets its hash.
		stem := column[:max(len(column)-len("_01234567"), 0)]
		return column == field || strings.HasPrefix(column, field+"_") || len(stem) > 20 && strings.HasPrefix(field, stem)
	})
}
