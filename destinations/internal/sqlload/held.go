package sqlload

import (
	"context"
	"io"

	"github.com/rowchute/rowchute/udx"
)

// HeldRows are a few rows of rowchute's own, such as the ledger's, as a udx.Rows.
type HeldRows struct {
	Columns []udx.Column
	Count   int64
	batches []*udx.Batch
}

// Add adds a row, with a string for each value and nil for each NULL.
func (h *HeldRows) Add(values ...any) {
	if len(h.batches) == 0 || h.batches[len(h.batches)-1].Full() {
		h.batches = append(h.batches, new(udx.Batch))
	}
	b := h.batches[len(h.batches)-1]
	for i, v := range values {
		if v != nil {
			b.Add(udx.FieldID(i+1), []byte(v.(string)))
		}
	}
	b.EndRow(0)
	h.Count++
}

// Each implements udx.Rows.
func (h *HeldRows) Each(_ context.Context, fn func(*udx.Batch) error) error {
	for _, b := range h.batches {
		if err := fn(b); err != nil {
			return err
		}
	}
	return nil
}

// Encode implements udx.Rows.
func (h *HeldRows) Encode(ctx context.Context, w io.Writer, newEncoder func() udx.Encoder) error {
	return EncodeInOrder(ctx, h, w, newEncoder())
}

// Column implements udx.Rows.
func (h *HeldRows) Column(id udx.FieldID) udx.Column { return h.Columns[id-1] }

// Reject implements udx.Rows.
func (h *HeldRows) Reject(_ *udx.Batch, _ int, reason error) error { return reason }
