package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// valuesPerInsert is about how many values one INSERT takes. More rows to a
// statement spread its cost, until its program outgrows the processor's cache.
const valuesPerInsert = 512

// inserter binds batches to INSERT statements.
type inserter struct {
	*conn
	table sqlload.Table
	kinds []udx.Kind
	// many inserts perInsert rows, and one inserts a batch's last few.
	many, one uintptr
	perInsert int
	// memory is SQLite's view of the batch, with respelled values after it.
	memory   uintptr
	data     []byte
	accepted int64
}

func (c *conn) Copy(ctx context.Context, into sqlload.Table, rows udx.Rows) (int64, error) {
	width := len(into.Columns)
	in := &inserter{conn: c, table: into, perInsert: max(1, valuesPerInsert/width)}
	defer in.close()
	defer c.interruptOn(ctx)()
	for _, column := range into.Columns {
		in.kinds = append(in.kinds, column.Type.Kind)
	}
	values := "(?" + strings.Repeat(",?", width-1) + ")"
	sql := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s",
		sqldialect.Quote(into.Name), sqldialect.QuoteAll(sqldialect.Names(into.Plain().Columns)), values)
	var err error
	if in.one, err = c.prepare(sql); err != nil {
		return 0, err
	}
	if in.many, err = c.prepare(sql + strings.Repeat(","+values, in.perInsert-1)); err != nil {
		return 0, err
	}
	g := newGuard(into.Columns)
	err = rows.Each(ctx, func(b *udx.Batch) error {
		if err := g.sift(b, rows); err != nil {
			return err
		}
		return in.insert(b, g.kept)
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return in.accepted, err
}

func (in *inserter) close() {
	lib.Xsqlite3_finalize(in.tls, in.one)
	lib.Xsqlite3_finalize(in.tls, in.many)
	lib.Xsqlite3_free(in.tls, in.memory)
}

// timeBytes is the most that a respelled time takes.
const timeBytes = 48

func (in *inserter) insert(b *udx.Batch, rows []int) error {
	// The extra byte keeps an empty value from having the address of NULL.
	if size := len(b.Data) + timeBytes*in.perInsert*len(in.kinds) + 1; size > cap(in.data) {
		lib.Xsqlite3_free(in.tls, in.memory)
		in.memory = lib.Xsqlite3_malloc64(in.tls, uint64(size+size/4))
		if in.memory == 0 {
			return errors.New("out of memory")
		}
		in.data = libc.GoBytes(in.memory, size+size/4)
	}
	copy(in.data[:len(b.Data)], b.Data)
	for len(rows) > 0 {
		statement, n := in.many, in.perInsert
		if len(rows) < n {
			statement, n = in.one, 1
		}
		in.data = in.data[:len(b.Data)]
		for i, row := range rows[:n] {
			for _, cell := range b.Row(row) {
				if err := in.bind(statement, int32(i*len(in.kinds))+int32(cell.Field), cell); err != nil {
					return fmt.Errorf("column %s: %w", in.table.Columns[cell.Field-1].Name, err)
				}
			}
		}
		if err := in.checkStep(lib.Xsqlite3_step(in.tls, statement)); err != nil {
			return err
		}
		in.accepted += lib.Xsqlite3_changes64(in.tls, in.db)
		lib.Xsqlite3_reset(in.tls, statement)
		in.unbind(statement, b, rows[:n])
		rows = rows[n:]
	}
	return nil
}

// unbind makes a statement's values NULL again: singly, if a wide row has few.
func (in *inserter) unbind(statement uintptr, b *udx.Batch, rows []int) {
	const sparse = 8
	cells := b.Row(rows[0])
	if len(rows) > 1 || sparse*len(cells) > len(in.kinds) {
		lib.Xsqlite3_clear_bindings(in.tls, statement)
		return
	}
	for _, cell := range cells {
		lib.Xsqlite3_bind_null(in.tls, statement, int32(cell.Field))
	}
}

func (in *inserter) bind(statement uintptr, place int32, cell udx.Cell) error {
	tls, start, v := in.tls, int(cell.Start), in.data[cell.Start:cell.End]
	switch kind := in.kinds[cell.Field-1]; kind {
	case udx.Boolean:
		return in.check(lib.Xsqlite3_bind_int(tls, statement, place, libc.Bool32(string(v) == "true")))
	case udx.Integer, udx.Decimal, udx.Float:
		return in.bindNumber(statement, place, kind, v)
	case udx.Binary:
		return in.check(lib.Xsqlite3_bind_blob(tls, statement, place, in.memory+uintptr(start), int32(len(v)), lib.SQLITE_STATIC))
	case udx.Time, udx.Timestamp, udx.TimestampTZ:
		end := len(in.data)
		in.data = appendSortable(in.data, v, kind)
		if len(in.data) > end {
			start, v = end, in.data[end:]
		}
	}
	return in.check(lib.Xsqlite3_bind_text(tls, statement, place, in.memory+uintptr(start), int32(len(v)), lib.SQLITE_STATIC))
}

func (in *inserter) bindNumber(statement uintptr, place int32, kind udx.Kind, v []byte) error {
	if kind != udx.Float {
		// As a float, a large whole number would come back with other last digits.
		whole, fraction, _ := bytes.Cut(v, []byte("."))
		if len(bytes.TrimRight(fraction, "0")) == 0 {
			if n, err := strconv.ParseInt(string(whole), 10, 64); err == nil {
				return in.check(lib.Xsqlite3_bind_int64(in.tls, statement, place, n))
			}
		}
	}
	const smallestNormal = 0x1p-1022 // below it, floats have fewer digits
	f, err := strconv.ParseFloat(string(v), 64)
	if err != nil || math.IsNaN(f) || kind != udx.Float && math.Abs(f) < smallestNormal {
		err := fmt.Errorf("SQLite has no number for %.50s; load the column as text", string(v))
		return &sqlload.Refusal{Err: err, Reason: err.Error()}
	}
	return in.check(lib.Xsqlite3_bind_double(in.tls, statement, place, f))
}

// appendSortable gives a time the one spelling in which SQLite's comparison of
// text is right: in UTC, with a space, and no zeros at the end of its fraction.
// It appends nothing for a time that is better left as it is.
func appendSortable(dst, v []byte, kind udx.Kind) []byte {
	var m value.Moment
	if kind == udx.Timestamp && len(v) == len("2006-01-02 15:04:05") && v[10] == ' ' || !m.Parse(v) {
		return dst
	}
	t := m.Time()
	if m.Year <= 9999 && t.Year() > 9999 { // it would sort before 2000
		return dst
	}
	return value.AppendTime(dst, t, kind)
}
