package fileset

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

var _ udx.Trier = (*load)(nil)

// Refuses implements udx.Trier.
func (*load) Refuses(udx.Table) udx.Refusal { return udx.RefusesRow }

// Try implements udx.Trier.
func (l *load) Try(ctx context.Context, given udx.Table, rows udx.Rows) error {
	found, err := l.table(ctx, given.Suffix)
	if err != nil {
		return err
	}
	t := &table{columns: slices.Clone(found.columns), partitionBy: found.partitionBy}
	if _, lacks := findColumns(given.Columns, l.PartitionBy); found.columns == nil && lacks == nil {
		t.partitionBy = l.PartitionBy
	}
	for _, c := range given.Columns {
		if i := slices.IndexFunc(t.columns, func(old udx.Column) bool { return old.Name == c.Name }); i >= 0 {
			t.columns[i] = c
		} else {
			t.columns = append(t.columns, c)
		}
	}
	w, err := newTableWriter(l, t, given.Columns, rows)
	if err != nil {
		return err
	}
	file := l.format.NewFile(io.Discard, w.columns, sortBytes)
	var folder []byte
	err = rows.Each(ctx, func(b *udx.Batch) (err error) {
		for row := range b.Rows {
			if folder, err = w.folderOf(folder[:0], b, row); err != nil {
				err = rows.Reject(b, row, err)
			}
			if err != nil {
				return err
			}
		}
		return file.Write(w.project(b), func(row int, reason error) error { return rows.Reject(b, row, reason) })
	})
	return cmp.Or(err, file.Close())
}
