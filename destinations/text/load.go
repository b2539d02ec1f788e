package text

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

type load struct {
	*Destination
	out *output
	log *slog.Logger
	// width is the number of columns printed, once that is known.
	width     int
	committed bool
	// loggedCopy is set if the reader has been told which COPY to run.
	loggedCopy bool
}

func (*load) Table(context.Context, string) (*udx.Table, error) { return nil, nil }

func (l *load) Apply(_ context.Context, changes []udx.Change) error {
	from := "STDIN"
	if path, err := filepath.Abs(l.Output); l.Output != "" && err == nil {
		from = sqldialect.Vertica.Literal(path)
	}
	switch {
	case len(changes) == 0:
	case l.Flex:
		l.log.Info("COPY", "sql", sqldialect.VerticaFlexCopy(changes[0].Table.Name, from))
	case l.Format == "vertica":
		l.log.Info("COPY", "sql", sqldialect.VerticaCopy(changes[0].Table, from))
		l.loggedCopy = true
	}
	return nil
}

func (l *load) Copy(ctx context.Context, table udx.Table, _ udx.Mode, rows udx.Rows) (int64, error) {
	var count, defused atomic.Int64
	w := l.out
	newEncoder := func() udx.Encoder { return rowtext.Vertica(table.Columns) }
	switch {
	case l.Flex:
		newEncoder = func() udx.Encoder { return rowtext.FlexLines(rows.Column) }
	case l.Format == "jsonl":
		newEncoder = func() udx.Encoder { return rowtext.JSONLines(rows.Column) }
	case l.Format == "table":
		return printTable(ctx, w, table.Columns, rows, l.Width)
	case l.Format == "csv":
		defuse := func() { defused.Add(1) }
		if l.KeepFormulas {
			defuse = nil
		}
		newEncoder = func() udx.Encoder { return rowtext.CSV(table.Columns, defuse) }
		if _, err := w.Write(csvHeader(table.Columns)); err != nil {
			return 0, err
		}
	default:
		l.width = len(table.Columns)
		if l.width == 1 && !l.loggedCopy {
			newEncoder = func() udx.Encoder { return rowtext.VerticaColumn(table.Columns[0]) }
		}
	}
	err := rows.Encode(ctx, w, func() udx.Encoder {
		encode := newEncoder()
		return func(dst []byte, b *udx.Batch) []byte {
			count.Add(int64(len(b.Rows)))
			return encode(dst, b)
		}
	})
	if n := defused.Load(); n > 0 {
		l.log.Warn(fmt.Sprintf("%d values that a spreadsheet would run as formulas got an apostrophe; --keep-formulas leaves them", n))
	}
	return count.Load(), err
}

func csvHeader(columns []udx.Column) []byte {
	var names udx.Batch
	texts := make([]udx.Column, len(columns))
	for i, c := range columns {
		names.Add(udx.FieldID(i+1), []byte(c.Name))
		texts[i].Type.Kind = udx.Text
	}
	names.EndRow(0)
	return rowtext.CSV(texts, func() {})(nil, &names)
}

func (l *load) Commit(context.Context) error {
	l.committed = true
	return l.out.commit()
}

// Close ends a stream that failed with something that COPY … ABORT ON ERROR
// refuses, since to the reader of a pipe a failure looks like the end.
func (l *load) Close() error {
	if l.committed {
		return nil
	}
	const notice = "rowchute failed; these rows are incomplete"
	switch {
	case l.Flex:
		return l.out.abandon("{" + notice + "\n")
	case l.Format != "vertica" || l.width == 0 && l.Width > 0:
		return l.out.abandon("")
	case l.width == 0:
		// The reader's table is unknown, but it cannot have two widths.
		return l.out.abandon(notice + "|x\n" + notice + "|x|x|x\n")
	}
	return l.out.abandon(notice + strings.Repeat("|", l.width+1) + "x\n")
}
