package text

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/rowchute/rowchute/internal/printable"
	"github.com/rowchute/rowchute/udx"
)

const (
	// sizingRows are held back to choose the columns' widths.
	sizingRows = 1000
	widestCell = 40
	gap        = "  "
)

// grid prints rows for people. On a terminal it cuts long values, and leaves out
// the columns for which there is no room.
type grid struct {
	w       *bufio.Writer
	columns []udx.Column
	room    int
	held    [][]string
	widths  []int
}

func printTable(ctx context.Context, w io.Writer, columns []udx.Column, rows udx.Rows, room int) (count int64, err error) {
	g := &grid{w: bufio.NewWriter(w), columns: columns, room: room}
	cells := make([]udx.Cell, len(columns))
	err = rows.Each(ctx, func(b *udx.Batch) error {
		for i := range b.Rows {
			b.Spread(i, cells)
			row := make([]string, len(cells))
			for k, c := range cells {
				if row[k] = printable.Line(string(b.Value(c))); c.Field != 0 && columns[k].Type.Kind == udx.Binary {
					row[k] = `\x` + hex.EncodeToString(b.Value(c))
				}
			}
			g.add(row)
		}
		count += int64(len(b.Rows))
		return g.w.Flush()
	})
	if err != nil {
		return count, err
	}
	if g.release(); len(g.widths) < len(columns) {
		fmt.Fprintf(g.w, "(%d more columns; choose with --columns, or see all with --format jsonl)\n", len(columns)-len(g.widths))
	}
	return count, g.w.Flush()
}

func (g *grid) add(row []string) {
	if g.widths != nil {
		g.print(row)
	} else if g.held = append(g.held, row); len(g.held) == sizingRows {
		g.release()
	}
}

// release fixes the widths, and prints the heading and the rows held so far.
func (g *grid) release() {
	if g.widths != nil {
		return
	}
	var names, rules []string
	used := 0
	for k, c := range g.columns {
		width := 0
		for _, row := range g.held {
			width = max(width, runewidth.StringWidth(row[k]))
		}
		name := printable.Line(c.Name)
		width = max(min(width, widestCell), runewidth.StringWidth(name))
		if used += width + len(gap); g.room > 0 && k > 0 && used > g.room+len(gap) {
			break
		}
		g.widths, names, rules = append(g.widths, width), append(names, name), append(rules, strings.Repeat("-", width))
	}
	for _, row := range append([][]string{names, rules}, g.held...) {
		g.print(row)
	}
	g.held = nil
}

func (g *grid) print(row []string) {
	padded := make([]string, len(g.widths))
	for k, width := range g.widths {
		cell := row[k]
		if g.room > 0 {
			cell = runewidth.Truncate(cell, width, "…")
		}
		if kind := g.columns[k].Type.Kind; kind >= udx.Integer && kind <= udx.Float {
			padded[k] = runewidth.FillLeft(cell, width)
		} else {
			padded[k] = runewidth.FillRight(cell, width)
		}
	}
	fmt.Fprintln(g.w, strings.TrimRight(strings.Join(padded, gap), " "))
}
