package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/udx"
)

// tryingLoad can find the rows that SQLite would alter before any is stored, so
// that a record or a message is set aside whole.
type tryingLoad struct{ *sqlload.Load }

var _ udx.Trier = tryingLoad{}

// Refuses implements udx.Trier.
func (l tryingLoad) Refuses(table udx.Table) udx.Refusal {
	if len(l.guard(table).columns) > 0 {
		return udx.RefusesRow
	}
	return udx.RefusesNothing
}

// Try rejects the rows that SQLite would alter.
func (l tryingLoad) Try(ctx context.Context, table udx.Table, rows udx.Rows) error {
	g := l.guard(table)
	return rows.Each(ctx, func(b *udx.Batch) error { return g.sift(b, rows) })
}

func (l tryingLoad) guard(table udx.Table) *guard {
	columns := make([]sqlload.Column, len(table.Columns))
	for i, c := range table.Columns {
		if whole := l.Described(table.Name); whole != nil && whole.Column(c.Name) != nil {
			columns[i] = *whole.Column(c.Name)
		}
	}
	return newGuard(columns)
}

// guard watches the text columns in which SQLite turns what it can into a number.
type guard struct {
	columns []udx.FieldID
	// kept has the rows of the last batch that passed.
	kept []int
}

func newGuard(columns []sqlload.Column) *guard {
	g := new(guard)
	for i, c := range columns {
		if c.Type.Kind == udx.Text && c.Declared == numeric {
			g.columns = append(g.columns, udx.FieldID(i+1))
		}
	}
	return g
}

func (g *guard) sift(b *udx.Batch, rows udx.Rows) error {
	g.kept = g.kept[:0]
	for i := range b.Rows {
		if reason := g.altered(b, i, rows); reason == nil {
			g.kept = append(g.kept, i)
		} else if err := rows.Reject(b, i, reason); err != nil {
			return err
		}
	}
	return nil
}

// altered says why SQLite would change a row's text, if it would.
func (g *guard) altered(b *udx.Batch, row int, rows udx.Rows) error {
	if len(g.columns) == 0 {
		return nil
	}
	for _, c := range b.Row(row) {
		if v := b.Value(c); slices.Contains(g.columns, c.Field) && changesAsNumber(v) {
			return fmt.Errorf("SQLite would turn %q into a number in column %s; declare the column as TEXT", v, rows.Column(c.Field).Name)
		}
	}
	return nil
}

func changesAsNumber(v []byte) bool {
	number := bytes.Trim(v, " \t\n\v\f\r")
	if len(bytes.TrimLeft(number, "0123456789+-.eE")) > 0 {
		return false
	}
	if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return strconv.FormatInt(n, 10) != string(v)
	}
	_, err := strconv.ParseFloat(string(number), 64)
	return !errors.Is(err, strconv.ErrSyntax)
}
