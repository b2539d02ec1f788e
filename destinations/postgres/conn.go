package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// conn implements sqlload.Conn.
type conn struct {
	pg     *pgconn.PgConn
	server *sqlload.Server
}

var _ sqlload.Conn = (*conn)(nil)

func (c *conn) Query(ctx context.Context, sql string) ([][]string, error) {
	ctx, cancel := c.server.Waiting(ctx)
	defer cancel()
	results, err := c.pg.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, failure(ctx, err)
	}
	if sql == "COMMIT" && results[0].CommandTag.String() != sql {
		return nil, &pgconn.PgError{SeverityUnlocalized: "ERROR", Severity: "ERROR", Code: "25P02", Message: "the transaction was rolled back"}
	}
	var rows [][]string
	for _, result := range results {
		for _, raw := range result.Rows {
			row := make([]string, len(raw))
			for i, v := range raw {
				row[i] = string(v)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (c *conn) Copy(ctx context.Context, into sqlload.Table, rows udx.Rows) (accepted int64, err error) {
	columns := into.Plain().Columns
	sql := fmt.Sprintf("COPY %s (%s) FROM STDIN", sqldialect.Postgres.QuoteTable(into.Name), sqldialect.QuoteAll(sqldialect.Names(columns)))
	produce := func(ctx context.Context, w io.Writer) error {
		return rows.Encode(ctx, w, func() udx.Encoder { return rowtext.Postgres(columns) })
	}
	var header, trailer string
	if writers := binaryWriters(into.Columns); writers != nil {
		sql, header, trailer = sql+" (FORMAT binary)", binaryHeader, binaryTrailer
		produce = func(ctx context.Context, w io.Writer) error {
			return rows.Encode(ctx, w, func() udx.Encoder { return binaryEncoder(writers) })
		}
	}
	err = c.server.Stream(ctx, produce, func(ctx context.Context, r io.Reader) error {
		r = io.MultiReader(strings.NewReader(header), r, strings.NewReader(trailer))
		tag, err := c.pg.CopyFrom(ctx, r, sql)
		if err != nil {
			return fmt.Errorf("cannot load %s: %w", into.Name, failure(ctx, err))
		}
		accepted = tag.RowsAffected()
		return nil
	})
	return accepted, err
}

// Answered leaves out FATAL errors, which can end a session that has committed.
func (c *conn) Answered(err error) bool {
	var refusal *pgconn.PgError
	return errors.As(err, &refusal) && refusal.SeverityUnlocalized == "ERROR"
}

func (c *conn) Rollback(ctx context.Context) error {
	const idle = 'I'
	if c.pg.TxStatus() == idle && !c.pg.IsClosed() {
		return nil
	}
	_, err := c.Query(ctx, "ROLLBACK")
	return err
}

func (c *conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second/2)
	defer cancel()
	err := c.pg.Close(ctx)
	// After an interruption pgconn is asking the server to stop the statement.
	select {
	case <-c.pg.CleanupDone():
	case <-ctx.Done():
	}
	return err
}

func failure(ctx context.Context, err error) error {
	var refusal *pgconn.PgError
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &refusal):
		return explain(refusal)
	}
	return fmt.Errorf("lost the connection to PostgreSQL: %w", err)
}

// explain adds the server's details to an error, and what to do about it.
func explain(e *pgconn.PgError) error {
	if e.Code == sqlload.UniqueViolation && e.SchemaName == "pg_catalog" { // two CREATEs at once
		return fmt.Errorf("%w: %w", udx.ErrConflict, e)
	}
	err := sqlload.Explain(e, e.Code, e.Detail, e.Where, e.Hint)
	reason := fmt.Sprintf("PostgreSQL refuses a value: %.300s", e.Message)
	switch {
	case !blamesRow(e):
		return err
	case e.Routine == "ExecFindPartition": // it has the state of a CHECK
		err = fmt.Errorf("%w; create a partition for it", sqlload.Explain(e, "", e.Detail))
		reason = fmt.Sprintf("table %s has no partition for the row; create one", e.TableName)
	case e.Code == limitExceeded:
		reason = fmt.Sprintf("the row is too large for PostgreSQL: %.300s", e.Message)
	case e.ConstraintName != "":
		reason = "the row breaks the constraint " + e.ConstraintName
	}
	refusal := &sqlload.Refusal{Err: err, Reason: reason, Duplicate: e.Code == sqlload.UniqueViolation || e.Code == exclusionViolation}
	refusal.Null = e.Code == notNullViolation && e.ColumnName != ""
	if e.Code == foreignKeyViolation {
		refusal.ForeignKey = e.ConstraintName
	}
	return refusal
}

// SQLSTATEs.
const (
	notNullViolation    = "23502"
	foreignKeyViolation = "23503"
	exclusionViolation  = "23P01"
	syntaxError         = "42601"
	limitExceeded       = "54000" // by a row, or by its entry in an index
)

// blamesRow reports whether an error is of a kind that a row's values can cause.
func blamesRow(e *pgconn.PgError) bool {
	switch e.Code[:min(2, len(e.Code))] {
	case "22", "23", "44", "54", "P0": // a bad value, a constraint, a view's check, a limit, a trigger's RAISE
		return true
	}
	// Some types, such as tsvector, call a bad value a syntax error. One in a statement has a position.
	return e.Code == syntaxError && e.Position == 0
}
