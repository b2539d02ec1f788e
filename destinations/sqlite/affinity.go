package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/udx"
)

// guard watches the text columns in which SQLite turns what it can into a number.
type guard struct {
	columns []udx.FieldID
	// kept has the rows of the last batch that passed.
	kept []int
}

func turnsToNumber(c sqlload.Column) bool { return c.Type.Kind == udx.Text && c.Declared == numeric }

func newGuard(columns []sqlload.Column) *guard {
	g := new(guard)
	for i, c := range columns {
		if turnsToNumber(c) {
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
