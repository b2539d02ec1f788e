package vertica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/client/verticaconn"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// conn implements sqlload.Conn.
type conn struct {
	session    *verticaconn.Conn
	settings   *Destination
	database   string
	searchPath []string
}

var _ sqlload.Conn = (*conn)(nil)

func (c *conn) Query(ctx context.Context, sql string) ([][]string, error) {
	ctx, cancel := c.settings.Waiting(ctx)
	defer cancel()
	rows, err := c.session.Strings(ctx, sql)
	return rows, explain(err)
}

func (c *conn) Copy(ctx context.Context, into sqlload.Table, rows udx.Rows) (int64, error) {
	table := into.Plain()
	newEncoder := func() udx.Encoder { return rowtext.Vertica(table.Columns) }
	produce := func(ctx context.Context, w io.Writer) error { return rows.Encode(ctx, w, newEncoder) }
	if into.Order != "" {
		table.Columns = append(table.Columns, udx.Column{Name: into.Order, Type: udx.Type{Kind: udx.Integer}})
		produce = func(ctx context.Context, w io.Writer) error {
			return sqlload.EncodeInOrder(ctx, rows, w, numbering(udx.FieldID(len(table.Columns)), newEncoder()))
		}
	}
	sql := sqldialect.VerticaCopy(table, "STDIN")
	if len(table.Columns) == 0 {
		sql = sqldialect.VerticaFlexCopy(table.Name, "STDIN")
		newEncoder = func() udx.Encoder { return rowtext.FlexLines(rows.Column) }
	}
	send := c.stream
	if _, onTrial := rows.(*sqlload.Sample); onTrial {
		send = c.sendWhole
	}
	// The label shows in v_monitor.query_requests, and the stream's name in load_streams.
	sql = fmt.Sprintf("COPY /*+LABEL(%s)*/%s STREAM NAME '%[1]s' NO COMMIT", into.Label, strings.TrimPrefix(sql, "COPY"))
	if err := send(ctx, into.Name, sql, produce); err != nil {
		return 0, err
	}
	// COPY FROM STDIN reports no count of its own.
	count, err := c.Query(ctx, "SELECT GET_NUM_ACCEPTED_ROWS()")
	if err != nil {
		return 0, err
	}
	if len(count) != 1 {
		return 0, errors.New("the server did not say how many rows it accepted")
	}
	return strconv.ParseInt(count[0][0], 10, 64)
}

// stream sends rows as they come. A refusal stops it at once, and ends the session.
func (c *conn) stream(ctx context.Context, table, sql string, produce func(context.Context, io.Writer) error) error {
	return c.settings.Stream(ctx, produce, func(ctx context.Context, r io.Reader) error {
		return copyFailure(table, c.session.Copy(ctx, sql, r))
	})
}

// sendWhole sends a few rows in such a way that the session outlives their refusal.
func (c *conn) sendWhole(ctx context.Context, table, sql string, produce func(context.Context, io.Writer) error) error {
	var data bytes.Buffer
	if err := produce(ctx, &data); err != nil {
		return err
	}
	ctx, cancel := c.settings.Waiting(ctx)
	defer cancel()
	return copyFailure(table, c.session.CopyBytes(ctx, sql, data.Bytes()))
}

func copyFailure(table string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot load %s: %w", table, explain(err))
}

// numbering adds each row's number in a last column. Vertica loads in parallel,
// so only the client knows which of two rows came later.
func numbering(column udx.FieldID, encode udx.Encoder) udx.Encoder {
	var numbered udx.Batch
	var n int64
	return func(dst []byte, b *udx.Batch) []byte {
		numbered.Reset()
		numbered.Data = append(numbered.Data, b.Data...)
		for i := range b.Rows {
			n++
			start := len(numbered.Data)
			numbered.Data = strconv.AppendInt(numbered.Data, n, 10)
			numbered.Cells = append(numbered.Cells, b.Row(i)...)
			numbered.Mark(column, start, len(numbered.Data))
			numbered.EndRow(0)
		}
		return encode(dst, &numbered)
	}
}

// Answered leaves out FATAL errors, which can end a session that has committed.
func (c *conn) Answered(err error) bool {
	var refusal *verticaconn.Error
	return errors.As(err, &refusal) && (refusal.Severity == "ERROR" || refusal.Severity == "ROLLBACK")
}

func (c *conn) Rollback(ctx context.Context) error {
	_, err := c.Query(ctx, "ROLLBACK")
	return err
}

func (c *conn) Close() error {
	c.session.Close()
	return nil
}

const lockNotAvailable = "55V03"

// explain adds the server's details to an error, and what to do about it.
func explain(err error) error {
	var refusal *verticaconn.Error
	if !errors.As(err, &refusal) {
		return err
	}
	if refusal.SQLState == lockNotAvailable {
		err = fmt.Errorf("%w; another session has held the table for longer than Vertica's LockTimeout, and v_monitor.locks shows which", err)
	}
	err = sqlload.Explain(err, refusal.SQLState, refusal.Detail, refusal.Hint)
	if !strings.HasPrefix(refusal.SQLState, "22") && !strings.HasPrefix(refusal.SQLState, "23") {
		return err // neither a bad value nor a broken constraint
	}
	reason := fmt.Sprintf("Vertica refuses the row: %.300s", refusal.Message)
	return &sqlload.Refusal{Err: err, Reason: reason, Duplicate: refusal.SQLState == sqlload.UniqueViolation}
}
