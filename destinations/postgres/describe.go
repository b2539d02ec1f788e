package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// findSQL is the oid of the table with a quoted name, or else of the one with that name in lower case.
const findSQL = "COALESCE(to_regclass(%[1]s), to_regclass(lower(%[1]s)))::oid"

// stampSQL is the stamp of the table c. A row of the catalog gets a new xmin when it is changed,
// and each constraint, index, trigger, policy and view has a row in pg_depend.
const stampSQL = `md5(concat_ws(' ', c.oid, c.xmin, c.relnamespace::regnamespace,
  (SELECT string_agg(xmin::text, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid),
  (SELECT string_agg(objid::text, ',' ORDER BY objid) FROM pg_depend
    WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid)))`

const stampsSQL = `
SELECT (SELECT ` + stampSQL + ` FROM pg_class c WHERE c.oid = %s)
FROM unnest(ARRAY[%s]::text[]) WITH ORDINALITY AS asked (name, place) ORDER BY place`

// describeSQL lists a table's columns. It follows domains to their base types.
const describeSQL = `
WITH RECURSIVE target AS (SELECT %s AS oid),
typed AS (
  SELECT attnum, atttypid AS type, atttypmod AS modifier, attnotnull AS required, atthasdef OR attidentity <> '' AS filled
  FROM pg_attribute, target WHERE attrelid = target.oid AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT attnum, typbasetype, typtypmod, required OR typnotnull, filled OR typdefault IS NOT NULL
  FROM typed JOIN pg_type ON pg_type.oid = typed.type AND typtype = 'd')
SELECT nspname, relname, relkind IN ('r', 'p'),
  (SELECT ` + stampSQL + ` FROM pg_class c JOIN target USING (oid)),
  (SELECT json_object_agg(conname, other.relname) FROM target JOIN pg_constraint ON conrelid = target.oid
    JOIN pg_class other ON other.oid = confrelid),
  attname, format_type(typed.type, modifier),
  CASE typnamespace WHEN 'pg_catalog'::regnamespace THEN typname END, modifier, required, filled,
  typed.type <> atttypid OR relkind <> 'r' OR attinhcount > 0 OR EXISTS (
    SELECT FROM pg_depend WHERE refobjid = target.oid AND refobjsubid = a.attnum
    AND classid IN ('pg_rewrite'::regclass, 'pg_policy'::regclass, 'pg_trigger'::regclass)),
  (SELECT array_position(conkey, a.attnum) FROM pg_constraint WHERE conrelid = target.oid AND contype = 'p'),
  typed.type <> atttypid OR EXISTS (
    SELECT FROM pg_constraint WHERE conrelid = target.oid AND contype = 'c' AND a.attnum = ANY (conkey)),
  attgenerated <> '',
  (SELECT format(' COLLATE %%s.%%I', collnamespace::regnamespace, collname) FROM pg_collation
    WHERE oid = attcollation AND oid <> typcollation)
FROM target
JOIN pg_class ON pg_class.oid = target.oid
JOIN pg_namespace ON pg_namespace.oid = relnamespace
JOIN pg_attribute a ON attrelid = target.oid
JOIN typed ON typed.attnum = a.attnum
JOIN pg_type ON pg_type.oid = typed.type AND typtype <> 'd'
ORDER BY a.attnum`

// The columns of describeSQL's result. Those before columnName are the same in every row.
const (
	schemaName = iota
	tableName
	isStored
	tableStamp
	foreignKeys
	columnName
	declaredType
	builtInType
	typeModifier
	isRequired
	isFilled
	isFixed
	placeInKey
	isChecked
	isGenerated
	collation
)

// regclass spells a table's name as the text that a regclass is read from.
func regclass(table string) string {
	return sqldialect.Postgres.Literal(sqldialect.Postgres.QuoteTable(table))
}

func (c *conn) Stamps(ctx context.Context, names []string) ([]string, error) {
	ctx, cancel := c.server.Connecting(ctx) // a session that died while it was idle may never answer
	defer cancel()
	literals := make([]string, len(names))
	for i, name := range names {
		literals[i] = regclass(name)
	}
	rows, err := c.Query(ctx, fmt.Sprintf(stampsSQL, fmt.Sprintf(findSQL, "asked.name"), strings.Join(literals, ", ")))
	return slices.Concat(rows...), err
}

func (c *conn) Describe(ctx context.Context, name string) (*sqlload.Table, error) {
	rows, err := c.Query(ctx, fmt.Sprintf(describeSQL, fmt.Sprintf(findSQL, regclass(name))))
	if len(rows) == 0 {
		return nil, err
	}
	first := rows[0]
	table := &sqlload.Table{Name: first[tableName], Schema: first[schemaName], Stamp: first[tableStamp]}
	if schema, _ := sqldialect.Postgres.Split(name); schema != "" {
		table.Name = table.Schema + "." + table.Name
	}
	if first[isStored] == "t" {
		table.Address = []string{"tableoid", "ctid"}
	}
	_ = json.Unmarshal([]byte(first[foreignKeys]), &table.References) // NULL if there are none
	place := map[string]int{}
	for _, row := range rows {
		column := describeColumn(row)
		table.Columns = append(table.Columns, column)
		place[column.Name], _ = strconv.Atoi(row[placeInKey]) // NULL outside the key
		if place[column.Name] > 0 {
			table.Key = append(table.Key, column.Name)
		}
	}
	slices.SortFunc(table.Key, func(a, b string) int { return place[a] - place[b] })
	return table, nil
}

func describeColumn(row []string) sqlload.Column {
	modifier, _ := strconv.Atoi(row[typeModifier]) // the catalog's numbers are numbers
	c := describeType(row[builtInType], modifier)
	c.Name, c.Declared, c.Collation = row[columnName], row[declaredType], row[collation]
	c.NotNull, c.Default, c.Generated = row[isRequired] == "t", row[isFilled] == "t", row[isGenerated] == "t"
	c.Fixed = c.Fixed || row[isFixed] == "t"
	c.Picky = row[isChecked] == "t" || c.Type.Kind == udx.Other || row[builtInType] == "jsonb"
	return c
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
