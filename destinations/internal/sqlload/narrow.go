package sqlload

import (
	"context"
	"io"

	"github.com/rowchute/rowchute/udx"
)

// withoutGenerated leaves out the columns that the database computes, which take no values.
func withoutGenerated(into Table, rows udx.Rows) (Table, udx.Rows) {
	return without(into, rows, func(c Column) bool { return c.Generated })
}

// without leaves some columns out of a table and its rows.
func without(into Table, rows udx.Rows, unwanted func(Column) bool) (Table, udx.Rows) {
	narrow := &narrowRows{Rows: rows, fields: make([]udx.FieldID, len(into.Columns))}
	var kept []Column
	for i, c := range into.Columns {
		if !unwanted(c) {
			kept = append(kept, c)
			narrow.fields[i], narrow.original = udx.FieldID(len(kept)), append(narrow.original, udx.FieldID(i+1))
		}
	}
	if len(kept) == len(into.Columns) || len(kept) == 0 { // with none left, the database says why
		return into, rows
	}
	into.Columns = kept
	return into, narrow
}

// narrowRows are rows with only some of their columns.
type narrowRows struct {
	udx.Rows
	// fields has each column's new number, or zero if it is left out. Original leads back.
	fields, original []udx.FieldID
	// whole is the batch that Each has last narrowed.
	whole *udx.Batch
}

func (r *narrowRows) narrow(dst, b *udx.Batch) *udx.Batch {
	dst.Reset()
	dst.Data = append(dst.Data, b.Data...)
	for i, row := range b.Rows {
		for _, cell := range b.Row(i) {
			cell.Field = r.fields[cell.Field-1]
			if cell.Field != 0 {
				dst.Cells = append(dst.Cells, cell)
			}
		}
		row.End = len(dst.Cells)
		dst.Rows = append(dst.Rows, row)
	}
	return dst
}

func (r *narrowRows) Each(ctx context.Context, fn func(*udx.Batch) error) error {
	narrowed := new(udx.Batch)
	return r.Rows.Each(ctx, func(b *udx.Batch) error {
		r.whole = b
		return fn(r.narrow(narrowed, b))
	})
}

func (r *narrowRows) Encode(ctx context.Context, w io.Writer, newEncoder func() udx.Encoder) error {
	return r.Rows.Encode(ctx, w, func() udx.Encoder {
		encode, narrowed := newEncoder(), new(udx.Batch)
		return func(dst []byte, b *udx.Batch) []byte { return encode(dst, r.narrow(narrowed, b)) }
	})
}

func (r *narrowRows) Column(id udx.FieldID) udx.Column { return r.Rows.Column(r.original[id-1]) }

func (r *narrowRows) Reject(_ *udx.Batch, row int, reason error) error {
	return r.Rows.Reject(r.whole, row, reason)
}
