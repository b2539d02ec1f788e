package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// describeSQL lists the columns of the table with the given name, or else of
// the one with that name in lower case. It follows domains to their base types.
const describeSQL = `
WITH RECURSIVE target AS (SELECT COALESCE(to_regclass(%s), to_regclass(%s))::oid AS oid),
typed AS (
  SELECT attnum, atttypid AS type, atttypmod AS modifier, attnotnull AS required, atthasdef OR attidentity <> '' AS filled
  FROM pg_attribute, target WHERE attrelid = target.oid AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT attnum, typbasetype, typtypmod, required OR typnotnull, filled OR typdefault IS NOT NULL
  FROM typed JOIN pg_type ON pg_type.oid = typed.type AND typtype = 'd')
SELECT nspname, relname, attname, format_type(typed.type, modifier),
  CASE typnamespace WHEN 'pg_catalog'::regnamespace THEN typname END, modifier, required, filled,
  typed.type <> atttypid OR relkind <> 'r' OR attinhcount > 0 OR EXISTS (
    SELECT FROM pg_depend WHERE refobjid = target.oid AND refobjsubid = a.attnum
    AND classid IN ('pg_rewrite'::regclass, 'pg_policy'::regclass, 'pg_trigger'::regclass)),
  (SELECT array_position(conkey, a.attnum) FROM pg_constraint WHERE conrelid = target.oid AND contype = 'p'),
  format_type(atttypid, atttypmod), typed.type <> atttypid,
  (SELECT json_agg(format('CONSTRAINT %%I %%s', conname, pg_get_constraintdef(oid)))
    FROM pg_constraint WHERE conrelid = target.oid AND contype = 'c' AND a.attnum = ANY (conkey))
FROM target
JOIN pg_class ON pg_class.oid = target.oid
JOIN pg_namespace ON pg_namespace.oid = relnamespace
JOIN pg_attribute a ON attrelid = target.oid
JOIN typed ON typed.attnum = a.attnum
JOIN pg_type ON pg_type.oid = typed.type AND typtype <> 'd'
ORDER BY a.attnum`

func (c *conn) Describe(ctx context.Context, name string) (*sqlload.Table, error) {
	d := sqldialect.Postgres
	quoted := d.Literal(d.QuoteTable(name))
	rows, err := c.Query(ctx, fmt.Sprintf(describeSQL, quoted, "lower("+quoted+")"))
	if len(rows) == 0 {
		return nil, err
	}
	table := &sqlload.Table{Name: rows[0][1], Schema: rows[0][0]}
	if schema, _ := d.Split(name); schema != "" {
		table.Name = rows[0][0] + "." + table.Name
	}
	place := map[string]int{}
	r := rules{types: map[string]string{}, picky: map[string]bool{}, filled: map[string]bool{}, checks: map[string][]string{}}
	c.rules[table.Name] = r
	for _, row := range rows {
		modifier, _ := strconv.Atoi(row[5]) // the catalog's numbers are numbers
		column := describeType(row[4], modifier)
		column.Name, column.Declared = row[2], row[3]
		column.NotNull, column.Default = row[6] == "t", row[7] == "t"
		column.Fixed = column.Fixed || row[8] == "t"
		table.Columns = append(table.Columns, column)
		r.types[column.Name], r.filled[column.Name] = row[10], column.Default
		r.picky[column.Name] = row[11] == "t" || column.Type.Kind == udx.Other || row[4] == "jsonb"
		var checks []string
		_ = json.Unmarshal([]byte(row[12]), &checks) // NULL if there are none
		for _, check := range checks {
			r.checks[check] = append(r.checks[check], column.Name)
		}
		if place[column.Name], _ = strconv.Atoi(row[9]); place[column.Name] > 0 {
			table.Key = append(table.Key, column.Name)
		}
	}
	slices.SortFunc(table.Key, func(a, b string) int { return place[a] - place[b] })
	return table, nil
}

// describeType reads a built-in type's name and its modifier, which is -1 if it has none.
func describeType(name string, modifier int) (c sqlload.Column) {
	const header = 4 // counted in the modifiers of types whose length varies
	digits := 6
	if modifier >= 0 {
		digits = min(digits, modifier&0xffff)
	}
	switch t := &c.Type; name {
	case "bool":
		t.Kind = udx.Boolean
	case "int2":
		t.Kind, t.Bits = udx.Integer, 16
	case "int4":
		t.Kind, t.Bits = udx.Integer, 32
	case "int8":
		t.Kind = udx.Integer
	case "float4":
		t.Kind, t.Bits = udx.Float, 32
	case "float8":
		t.Kind = udx.Float
	case "numeric":
		t.Kind, t.Scale = udx.Decimal, udx.AnyScale
		if modifier >= 0 {
			t.Precision, t.Scale = (modifier-header)>>16, (modifier-header)&0x3ff
			c.Lossy = (modifier-header)&0x400 != 0 // a negative scale
		}
	case "money":
		t.Kind, t.Precision, t.Scale = udx.Decimal, 18, 2
	case "text", "varchar", "bpchar":
		t.Kind, t.Chars = udx.Text, max(0, modifier-header)
	case "name":
		t.Kind, t.Length, c.Fixed = udx.Text, 63, true
	case "char":
		t.Kind, t.Length, c.Fixed = udx.Text, 1, true
	case "bytea":
		t.Kind = udx.Binary
	case "date":
		t.Kind = udx.Date
	case "time":
		t.Kind, t.Scale = udx.Time, digits
	case "timetz":
		t.Kind, t.Scale = udx.TimeTZ, digits
	case "timestamp":
		t.Kind, t.Scale = udx.Timestamp, digits
	case "timestamptz":
		t.Kind, t.Scale = udx.TimestampTZ, digits
	case "interval":
		const seconds = 1 << 12 << 16 // absent from INTERVAL DAY and its like
		t.Kind, t.Scale, c.Lossy = udx.Interval, digits, modifier&seconds == 0
	case "uuid":
		t.Kind = udx.UUID
	case "json", "jsonb":
		t.Kind = udx.JSON
	default:
		t.Kind = udx.Other
	}
	return c
}
