package text

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/rowchute/rowchute/internal/printable"
	"github.com/rowchute/rowchute/internal/simd/bytescan"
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
	held    [][]shown
	widths  []int
	line    []byte
}

// shown is a value as it is printed, and its width on a terminal.
type shown struct {
	text  string
	width int
}

var unusual = bytescan.NewSet(func(c byte) bool { return c < ' ' || c > '~' })

func show(text string) shown {
	text = printable.Line(text)
	return shown{text, runewidth.StringWidth(text)}
}

func printTable(ctx context.Context, w io.Writer, columns []udx.Column, rows udx.Rows, room int) (count int64, err error) {
	g := &grid{w: bufio.NewWriterSize(w, udx.BatchBytes), columns: columns, room: room}
	row := make([]shown, len(columns))
	var marks bytescan.Marks
	err = rows.Each(ctx, func(b *udx.Batch) error {
		data := string(b.Data)
		marks = unusual.Mark(marks, b.Data)
		for i := range b.Rows {
			clear(row)
			for _, c := range b.Row(i) {
				switch v := data[c.Start:c.End]; {
				case columns[c.Field-1].Type.Kind == udx.Binary:
					row[c.Field-1] = show(`\x` + hex.EncodeToString(b.Value(c)))
				case marks.Within(int(c.Start), int(c.End)) < int(c.End):
					row[c.Field-1] = show(v)
				default:
					row[c.Field-1] = shown{v, len(v)}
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
	g.release()
	if len(g.widths) < len(columns) {
		fmt.Fprintf(g.w, "(%d more columns; choose with --columns, or see all with --format jsonl)\n", len(columns)-len(g.widths))
	}
	return count, g.w.Flush()
}

func (g *grid) add(row []shown) {
	if g.widths != nil {
		g.print(row)
	} else if g.held = append(g.held, slices.Clone(row)); len(g.held) == sizingRows {
		g.release()
	}
}

// release fixes the widths, and prints the heading and the rows held so far.
func (g *grid) release() {
	if g.widths != nil {
		return
	}
	var names, rules []shown
	used := 0
	for k, c := range g.columns {
		width := 0
		for _, row := range g.held {
			width = max(width, row[k].width)
		}
		name := show(c.Name)
		width = max(min(width, widestCell), name.width)
		used += width + len(gap)
		if g.room > 0 && k > 0 && used > g.room+len(gap) {
			break
		}
		g.widths, names, rules = append(g.widths, width), append(names, name), append(rules, show(strings.Repeat("-", width)))
	}
	for _, row := range append([][]shown{names, rules}, g.held...) {
		g.print(row)
	}
	g.held = nil
}

func (g *grid) print(row []shown) {
	line, blanks := g.line[:0], 0
	for k, width := range g.widths {
		cell := row[k]
		if g.room > 0 && cell.width > width {
			cell = show(runewidth.Truncate(cell.text, width, "…"))
		}
		before, after := 0, max(width-cell.width, 0)
		if cell.text != "" {
			if kind := g.columns[k].Type.Kind; kind >= udx.Integer && kind <= udx.Float {
				before, after = after, before
			}
			for blanks += before; blanks > 0; blanks -= len(spaces) {
				line = append(line, spaces[:min(blanks, len(spaces))]...)
			}
			line, blanks = append(line, cell.text...), 0
		}
		blanks += after + len(gap)
	}
	g.line = append(line, '\n')
	_, _ = g.w.Write(g.line) // Flush reports any error
}

const spaces = "                                                                "
