package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// session fixes how values are spelled. The settings end with the transaction,
// so they do not reach a pooler's next client.
const session = `SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = 'UTC'; SET LOCAL IntervalStyle = iso_8601;
	SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; SET LOCAL client_encoding = 'UTF8';`

type conn struct {
	pg     *pgconn.PgConn
	config *pgconn.Config
	setup  string
}

func connect(ctx context.Context, config *pgconn.Config, setup, snapshot string) (dbms.Conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, config)
	// The error has a line for each attempt, with TLS and without.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, refusal
	} else if err != nil {
		return nil, errors.New(strings.Join(slices.Compact(strings.Split(cmp.Or(errors.Unwrap(err), err).Error(), "\n")), "; "))
	}
	c := &conn{pg, config, setup}
	begin := "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
	if snapshot != "" {
		// DDL that waits for the first connection would block this one for ever.
		begin += "SET TRANSACTION SNAPSHOT " + literal(snapshot) + "; SET LOCAL lock_timeout = '1min';"
	}
	if err := pg.Exec(ctx, begin+setup).Close(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *conn) Share(ctx context.Context) (dbms.Connector, error) {
	rows, err := dbms.Strings(ctx, c, "SELECT pg_export_snapshot()")
	return func(ctx context.Context) (dbms.Conn, error) { return connect(ctx, c.config, c.setup, rows[0][0]) }, err
}

func (c *conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	statement, err := c.pg.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, err
	}
	arrays, err := c.arrays(ctx, statement.Fields)
	if err != nil {
		return nil, err
	}
	columns := make([]dbms.Column, len(statement.Fields))
	for i, f := range statement.Fields {
		if element, ok := arrays[f.DataTypeOID]; ok {
			columns[i] = arrayColumn(element)
		} else {
			columns[i] = pack(f.DataTypeOID, column(f.DataTypeOID, int(f.TypeModifier)))
		}
		if c.pg.ParameterStatus("server_encoding") != "UTF8" {
			columns[i].Bytewise = nil
		}
		columns[i].Name = f.Name
	}
	return columns, c.checkSnapshot(ctx)
}

// replaced finds a table in use that has another file or name than in the snapshot.
// A new partition is no such table: it had no rows then.
const replaced = `SELECT now.identity FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation, pg_identify_object('pg_class'::regclass, l.relation, 0) now
WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND now.type = 'table' AND CASE WHEN c.oid IS NULL THEN pg_get_partition_constraintdef(l.relation) IS NULL
ELSE c.relfilenode NOT IN (0, pg_relation_filenode(c.oid)) OR quote_ident(c.relname) <> now.name END LIMIT 1`

// checkSnapshot is needed because a snapshot is taken before any table is locked,
// and TRUNCATE or a rewrite in between leaves it none of the table's rows.
func (c *conn) checkSnapshot(ctx context.Context) error {
	rows, err := dbms.Strings(ctx, c, replaced)
	if len(rows) > 0 {
		return fmt.Errorf("%s: %w", rows[0][0], dbms.ErrStale)
	}
	return err
}

// arrays returns the element type of each of the fields' types that is an array.
func (c *conn) arrays(ctx context.Context, fields []pgconn.FieldDescription) (map[uint32]uint32, error) {
	types := []string{"0"}
	for _, f := range fields {
		types = append(types, fmt.Sprint(f.DataTypeOID))
	}
	rows, err := dbms.Strings(ctx, c, `SELECT typarray, coalesce(nullif(typbasetype, 0), oid) FROM pg_type
		WHERE typdelim = ',' AND typarray IN (`+strings.Join(types, ",")+")")
	elements := map[uint32]uint32{}
	for _, row := range rows {
		array, _ := strconv.ParseUint(row[0], 10, 32) // an oid is such a number
		element, _ := strconv.ParseUint(row[1], 10, 32)
		elements[uint32(array)] = uint32(element)
	}
	return elements, err
}

func (c *conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	formats := make([]int16, len(columns))
	for i, column := range columns {
		if column.Packed {
			formats[i] = 1
		}
	}
	result := c.pg.ExecParams(ctx, query, nil, nil, nil, formats)
	for result.NextRow() {
		if err := fn(result.Values()); err != nil {
			cancel()
			_, _ = result.Close() // it can only repeat the cancel
			return err
		}
	}
	if _, err := result.Close(); err != nil || columns == nil {
		return err
	}
	return c.checkSnapshot(ctx) // partitions are not locked until they are read
}

func (c *conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	err := c.pg.Close(ctx)
	select {
	case <-c.pg.CleanupDone(): // the server has been told to stop any query
	case <-ctx.Done():
	}
	return err
}
