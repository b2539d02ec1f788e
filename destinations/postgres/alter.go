package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
)

// fenceClass is "rowd", and keeps fences apart from the locks on tables.
const fenceClass = lockClass + 1

// Fence implements sqlload.Fencer.
func (c *conn) Fence(ctx context.Context, key int32, alone bool) error {
	sql := "SELECT pg_advisory_xact_lock_shared(%d, (%d)::int)"
	if alone { // as it is only for a load that converts values
		sql = "SELECT pg_advisory_xact_lock(%d, (%d)::int); " + sqldialect.PostgresSpelling
	}
	_, err := c.Query(ctx, fmt.Sprintf(sql, fenceClass, key))
	return err
}

// dependentsSQL lists what depends on each column of a table, and says what it
// survives: any change of type, one that suits it, or none. PostgreSQL does not track
// what a trigger's function reads, so that is found by name.
const dependentsSQL = `
SELECT attname, CASE WHEN rulename = '_RETURN' THEN pg_describe_object('pg_class'::regclass, ev_class, 0)
    ELSE pg_describe_object(classid, objid, objsubid) END,
  CASE WHEN classid IN ('pg_constraint'::regclass, 'pg_statistic_ext'::regclass) OR relkind IN ('i', 'I', 'S')
    THEN 'some' ELSE 'none' END
FROM pg_attribute JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = attrelid AND refobjsubid = attnum
LEFT JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND pg_rewrite.oid = objid
LEFT JOIN pg_class ON classid = 'pg_class'::regclass AND pg_class.oid = objid
LEFT JOIN pg_attrdef ON classid = 'pg_attrdef'::regclass AND pg_attrdef.oid = objid
LEFT JOIN pg_constraint ON classid = 'pg_constraint'::regclass AND pg_constraint.oid = objid
WHERE attrelid = %[1]s::regclass AND adnum IS DISTINCT FROM attnum AND contype IS DISTINCT FROM 'n'
UNION
SELECT attname, pg_describe_object('pg_trigger'::regclass, pg_trigger.oid, 0), 'any'
FROM pg_attribute JOIN pg_trigger ON tgrelid = attrelid JOIN pg_proc ON pg_proc.oid = tgfoid
WHERE attrelid = %[1]s::regclass AND NOT tgisinternal
  AND lower(attname) = ANY (regexp_split_to_array(lower(prosrc), '[^[:alnum:]_]+'))`

type dependent struct{ column, name, survives string }

func (c *conn) dependents(ctx context.Context, table string) ([]dependent, error) {
	d := sqldialect.Postgres
	rows, err := c.Query(ctx, fmt.Sprintf(dependentsSQL, d.Literal(d.QuoteTable(table))))
	all := make([]dependent, len(rows))
	for i, row := range rows {
		all[i] = dependent{column: row[0], name: row[1], survives: row[2]}
	}
	return all, err
}

// Obstacles implements sqlload.Alterer. It counts the indexes and constraints of a
// column that goes, which PostgreSQL would drop with it and say nothing.
func (c *conn) Obstacles(ctx context.Context, table *sqlload.Table, a sqldialect.Alteration) (names []string, _ error) {
	dependents, err := c.dependents(ctx, table.Name)
	for _, d := range dependents {
		if slices.Contains(a.Drop, d.column) || a.Retyping(d.column) != nil && d.survives == "none" {
			names = append(names, d.name)
		}
	}
	return names, err
}

// Rebuild implements sqlload.Rebuilder. PostgreSQL carries indexes and constraints
// over, but where one does not suit the new type its error seldom says which.
func (c *conn) Rebuild(ctx context.Context, table *sqlload.Table, a sqldialect.Alteration) error {
	dependents, err := c.dependents(ctx, table.Name)
	if err != nil {
		return err
	}
	var suspects []string
	for _, d := range dependents {
		if a.Retyping(d.column) != nil && d.survives == "some" {
			suspects = append(suspects, d.name)
		}
	}
	_, err = c.Query(ctx, strings.Join(sqldialect.Postgres.Alter(a), "; "))
	var refusal *pgconn.PgError
	if len(suspects) > 0 && errors.As(err, &refusal) && slices.Contains(unsuited, refusal.Code) {
		return fmt.Errorf("the new type does not suit %s; nothing has changed: drop it, and load again: %w",
			strings.Join(suspects, " or "), err)
	}
	return err
}

// unsuited has the SQLSTATEs of a missing operator, a missing class of index, a
// mismatch of types, and a broken CHECK.
var unsuited = []string{"42883", "42704", "42804", "23514"}
