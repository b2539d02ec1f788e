package fileset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// tableWriter turns one table's rows into files, with one open at a time.
type tableWriter struct {
	load  *load
	table *table
	rows  udx.Rows
	// columns are those of the files: the table's, less the partition keys.
	columns []udx.Column
	// route gives the field in a file for each field of the rows, or zero.
	route     []udx.FieldID
	keys      []partitionKey
	projected udx.Batch
	accepted  int64

	file    File
	pending pendingFile
	written atomic.Int64
}

func newTableWriter(l *load, t *table, given []udx.Column, rows udx.Rows) (*tableWriter, error) {
	keys, err := findColumns(t.columns, t.partitionBy)
	if err != nil {
		return nil, err
	}
	ordered := withKeysLast(t.columns, keys)
	w := &tableWriter{load: l, table: t, rows: rows, columns: ordered[:len(ordered)-len(keys)], route: []udx.FieldID{0}}
	if len(w.columns) == 0 {
		return nil, udx.Usagef("--partition-by names every column, so the files would have none")
	}
	fields := map[string]udx.FieldID{}
	for i, c := range w.columns {
		fields[c.Name] = udx.FieldID(i + 1)
	}
	for _, c := range given {
		w.route = append(w.route, fields[c.Name])
	}
	for _, c := range ordered[len(w.columns):] {
		key, err := newPartitionKey(c, udx.FieldID(slices.Index(sqldialect.Names(given), c.Name)+1))
		if err != nil {
			return nil, err
		}
		w.keys = append(w.keys, key)
	}
	return w, nil
}

func (w *tableWriter) write(ctx context.Context) error {
	var err error
	if len(w.keys) > 0 {
		err = w.writePartitions(ctx)
	} else {
		if w.table.found == nil || w.table.replace {
			w.openFile("") // even with no rows, readers need a file that has the columns
		}
		err = w.rows.Each(ctx, func(b *udx.Batch) error { return w.add("", b) })
	}
	return cmp.Or(err, w.closeFile())
}

// add writes a batch to the open file, or to a new one in a partition's folder.
func (w *tableWriter) add(folder string, b *udx.Batch) error {
	if len(b.Rows) == 0 {
		return nil
	}
	if w.file == nil {
		w.openFile(folder)
	}
	w.accepted += int64(len(b.Rows))
	err := w.file.Write(w.project(b), func(row int, reason error) error {
		w.accepted--
		return w.rows.Reject(b, row, reason)
	})
	if limit := int64(w.load.fileBytes); err == nil && limit > 0 && w.written.Load() >= limit {
		return w.closeFile()
	}
	return err
}

// project returns the batch with the fields of the files.
func (w *tableWriter) project(b *udx.Batch) *udx.Batch {
	same := true
	for from, to := range w.route {
		same = same && from == int(to)
	}
	if same {
		return b
	}
	p := &w.projected
	p.Data, p.Cells, p.Rows = b.Data, p.Cells[:0], p.Rows[:0]
	for i := range b.Rows {
		for _, c := range b.Row(i) {
			c.Field = w.route[c.Field]
			if c.Field != 0 {
				p.Cells = append(p.Cells, c)
			}
		}
		p.EndRow(0)
	}
	return p
}

func (w *tableWriter) openFile(folder string) {
	l := w.load
	w.pending = pendingFile{name: w.table.name, draft: l.store.newDraft(), offset: l.scratch.Size(), overwrite: w.table.replace}
	if l.IsFolder() {
		name := fmt.Sprintf("%s%s-%05d%s", partPrefix, l.id, len(l.files), l.format.Extension)
		w.pending.name, w.pending.overwrite = path.Join(w.table.name, folder, name), false
	}
	w.written.Store(0)
	w.file = l.format.NewFile(w, w.columns, cmp.Or(l.fileBytes/4, math.MaxInt))
}

// Write takes the bytes of the open file.
func (w *tableWriter) Write(p []byte) (int, error) {
	w.written.Add(int64(len(p)))
	if w.pending.draft != nil {
		return w.pending.draft.Write(p)
	}
	return w.load.scratch.Write(p)
}

func (w *tableWriter) closeFile() error {
	if w.file == nil {
		return nil
	}
	err := w.file.Close()
	w.file, w.pending.size = nil, w.written.Load()
	w.load.files = append(w.load.files, w.pending)
	return err
}
