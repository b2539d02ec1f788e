package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// tryingLoad can try rows on a temporary table that has the real one's types
// and CHECK constraints. One row that breaks them would end the real COPY.
type tryingLoad struct {
	*sqlload.Load
	conn *conn
}

// rules are what only the server can check of a table's rows.
type rules struct {
	// types has each column's type in SQL. Picky marks the types that have rules,
	// and filled the columns that have defaults.
	types         map[string]string
	picky, filled map[string]bool
	// checks has the columns of each CHECK constraint, by its SQL.
	checks map[string][]string
}

// checksOf returns the constraints that the loaded columns alone decide, and the
// other columns that they name, which will be NULL.
func (r rules) checksOf(table udx.Table) (checks, absent []string) {
	loaded := sqldialect.Names(table.Columns)
	for sql, columns := range r.checks {
		others := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return slices.Contains(loaded, name) })
		if !slices.ContainsFunc(others, func(name string) bool { return table.Partial || r.filled[name] }) {
			checks, absent = append(checks, sql), append(absent, others...)
		}
	}
	slices.Sort(absent)
	return checks, slices.Compact(absent)
}

var _ udx.Trier = tryingLoad{}

// Refuses implements udx.Trier.
func (l tryingLoad) Refuses(table udx.Table) udx.Refusal {
	r := l.conn.rules[table.Name]
	checks, _ := r.checksOf(table)
	if len(checks) > 0 || slices.ContainsFunc(table.Columns, func(c udx.Column) bool { return r.picky[c.Name] }) {
		return udx.RefusesLoad
	}
	return udx.RefusesNothing
}

// Try rejects the rows that the server would refuse.
func (l tryingLoad) Try(ctx context.Context, table udx.Table, rows udx.Rows) error {
	r := l.conn.rules[table.Name]
	var parts []string
	for _, c := range table.Columns {
		declared := r.types[c.Name]
		if declared == "" || c.Type.Kind == udx.Text && !r.picky[c.Name] { // it may yet be added or lengthened
			declared = "text"
		}
		parts = append(parts, sqldialect.Quote(c.Name)+" "+declared)
	}
	checks, absent := r.checksOf(table)
	for _, name := range absent {
		parts = append(parts, sqldialect.Quote(name)+" "+r.types[name])
	}
	create := fmt.Sprintf("BEGIN; CREATE TEMPORARY TABLE rowchute_trial (%s); SAVEPOINT trial", strings.Join(append(parts, checks...), ", "))
	if _, err := l.conn.Query(ctx, create); err != nil {
		return fmt.Errorf("cannot create a temporary table to try the rows of %s: %w", table.Name, err)
	}
	encode, text := rowtext.Postgres(table.Columns), []byte(nil)
	sql := fmt.Sprintf("COPY rowchute_trial (%s) FROM STDIN", sqldialect.QuoteAll(sqldialect.Names(table.Columns)))
	err := rows.Each(ctx, func(b *udx.Batch) error {
		text = encode(text[:0], b)
		return l.conn.sift(ctx, sql, text, 0, func(row int, reason error) error { return rows.Reject(b, row, reason) })
	})
	if err == nil {
		_, err = l.conn.Query(ctx, "ROLLBACK")
	}
	return err
}

// sift finds the refused rows by halving, since the server tells of the line only
// in words of its own language. The text has a line for each row, from first.
func (c *conn) sift(ctx context.Context, sql string, text []byte, first int, reject func(row int, reason error) error) error {
	waiting, cancel := c.server.Waiting(ctx)
	defer cancel()
	_, err := c.pg.CopyFrom(waiting, bytes.NewReader(text), sql)
	var refusal *pgconn.PgError
	if err != nil && (!errors.As(err, &refusal) || !blamesRow(refusal.Code)) {
		return failure(waiting, err)
	}
	if _, err := c.Query(ctx, "ROLLBACK TO trial"); err != nil || refusal == nil {
		return err
	}
	half := bytes.LastIndexByte(text[:len(text)/2], '\n') + 1
	if half == 0 {
		half = bytes.IndexByte(text, '\n') + 1
	}
	switch {
	case half < len(text):
		if err := c.sift(ctx, sql, text[:half], first, reject); err != nil {
			return err
		}
		return c.sift(ctx, sql, text[half:], first+bytes.Count(text[:half], []byte{'\n'}), reject)
	case refusal.ConstraintName != "":
		return reject(first, fmt.Errorf("the row breaks the constraint %s", refusal.ConstraintName))
	}
	return reject(first, fmt.Errorf("PostgreSQL refuses a value: %.300s", refusal.Message))
}

// blamesRow reports whether a SQLSTATE is that of a bad value or a broken constraint.
// Some types, such as tsvector, call a bad value a syntax error.
func blamesRow(state string) bool {
	return strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23") || state == "42601"
}
