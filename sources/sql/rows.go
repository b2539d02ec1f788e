package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// errEnough ends a query that was given no limit of its own.
var errEnough = errors.New("enough rows")

// copier turns one connection's rows into batches.
type copier struct {
	relation *relation
	out      udx.Output
	outputs  []output
	batch    *udx.Batch
}

// output is the way from a result's column to a field.
type output struct {
	spell  udx.Reader
	from   int
	field  udx.FieldID
	verify bool // that it is UTF-8
	column *dbms.Column
}

// copyRows sends the rows of one range to out.
func (r *relation) copyRows(ctx context.Context, conn dbms.Conn, condition string, limit int64, out udx.Output) error {
	statement, result := r.selection(condition, limit)
	c := copier{relation: r, out: out, batch: udx.NewBatch()}
	for n, i := range r.chosen {
		column := &r.columns[i]
		textual := column.Type.Kind == udx.Text || column.Type.Kind.IsJSON() || column.Read != nil
		c.outputs = append(c.outputs, output{column.Spell, slices.Index(result, i), r.firstField + udx.FieldID(n), textual && !r.dialect.ValidText, column})
	}
	var sieve *sieve
	if r.window != nil {
		sieve = r.window.newSieve(result)
	}
	var rows int64
	var refusal error // as opposed to the source's own errors
	err := conn.Query(ctx, statement, r.columnsAt(result), func(row [][]byte) error {
		rows++
		if limit > 0 && rows > limit {
			return errEnough
		}
		fresh := true
		if sieve != nil {
			fresh, refusal = sieve.admit(row)
		}
		if fresh && refusal == nil {
			refusal = c.add(row)
		}
		if refusal == nil && rows%1024 == 0 {
			return ctx.Err() // SQLite's driver does not look
		}
		return refusal
	})
	switch {
	case refusal != nil:
		return refusal
	case err != nil && !errors.Is(err, errEnough):
		return fmt.Errorf("reading %s failed after %d rows: %w", r, rows, err)
	case len(c.batch.Rows) == 0:
		c.batch.Release()
		return nil
	}
	return out.Write(c.batch)
}

func (c *copier) add(row [][]byte) error {
	b := c.batch
	data, cells := b.Data, slices.Grow(b.Cells, len(c.outputs))
	var ok bool
	for i := range c.outputs {
		o := &c.outputs[i]
		v := row[o.from]
		if v == nil {
			continue
		}
		start := len(data)
		if start+len(v)-len(b.Data) > udx.MaxRecordBytes {
			return c.reject(nil, o, fmt.Sprintf("takes the row past %d MiB", udx.MaxRecordBytes>>20), "leave it out with --columns")
		}
		if o.spell == nil {
			data = append(data, v...)
		} else if data, ok = o.spell(data, v); !ok {
			return c.reject(row, o, fmt.Sprintf("holds %.60q, which is no %s", v, o.column.Type.Kind), o.column.Fix)
		}
		if o.verify && !utf8.Valid(data[start:]) {
			return c.reject(row, o, fmt.Sprintf("holds %.60q, which is not UTF-8", v), "read it as binary or hexadecimal in --query")
		}
		// Filled in place: appending a struct of mixed widths stalls the processor.
		cells = cells[:len(cells)+1]
		cell := &cells[len(cells)-1]
		cell.Field, cell.Flags, cell.Start, cell.End = o.field, 0, uint32(start), uint32(len(data))
	}
	b.Data, b.Cells = data, cells
	b.EndRow(0)
	if !b.Full() {
		return nil
	}
	c.batch = udx.NewBatch()
	return c.out.Write(b)
}

// reject sets a row aside. Its record is its values, quoted so that any bytes survive.
func (c *copier) reject(row [][]byte, culprit *output, problem, fix string) error {
	var raw []byte
	var key []string
	for i := 0; row != nil && i < len(c.outputs); i++ {
		o := &c.outputs[i]
		if i > 0 {
			raw = append(raw, ',')
		}
		v := row[o.from]
		if v == nil {
			raw = append(raw, "NULL"...)
			continue
		}
		if o.spell != nil {
			if spelled, ok := o.spell(nil, v); ok {
				v = spelled
			}
		}
		raw = strconv.AppendQuote(raw, string(v))
		if o.column.Primary > 0 {
			key = append(key, fmt.Sprintf("%s = %.60q", o.column.Path, v))
		}
	}
	if len(key) > 0 {
		problem += ", in the row with " + strings.Join(key, " and ")
	}
	return c.out.Reject(&udx.DataError{
		Position: udx.Position{Stream: c.relation.String()},
		Reason:   fmt.Sprintf("column %q %s", culprit.column.Path, problem), Fix: fix, Raw: raw,
	})
}
