package vertica

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/client/verticaconn"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// columnsSQL lists the columns of the tables with some names, in every schema.
const columnsSQL = "SELECT table_schema, table_name, column_name, data_type, is_nullable, column_default, is_identity, table_id " +
	"FROM v_catalog.columns WHERE LOWER(table_name) IN (%s) ORDER BY ordinal_position"

// columns returns the rows of columnsSQL for each table, from one query.
func (c *conn) columns(ctx context.Context, names []string) ([][][]string, error) {
	d := sqldialect.Vertica
	literals := make([]string, len(names))
	for i, name := range names {
		_, bare := d.Split(name)
		literals[i] = "LOWER(" + d.Literal(bare) + ")"
	}
	all, err := c.Query(ctx, fmt.Sprintf(columnsSQL, strings.Join(literals, ", ")))
	if err != nil {
		return nil, err
	}
	found := make([][][]string, len(names))
	for i, name := range names {
		schema, bare := d.Split(name)
		path, err := c.schemas(ctx, schema)
		if err != nil {
			return nil, err
		}
		for ; len(path) > 0 && len(found[i]) == 0; path = path[1:] {
			for _, row := range all {
				if strings.EqualFold(row[0], path[0]) && strings.EqualFold(row[1], bare) {
					found[i] = append(found[i], row)
				}
			}
		}
	}
	return found, nil
}

// stamp leaves out keys and projections, each of which would take a query of its own. They
// are read again after any load that fails.
func stamp(columns [][]string) string {
	if len(columns) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", columns)))
}

func (c *conn) Stamps(ctx context.Context, names []string) ([]string, error) {
	ctx, cancel := c.settings.Connecting(ctx) // a session that died while it was idle may never answer
	defer cancel()
	if len(names) == 0 {
		_, err := c.Query(ctx, "SELECT 1")
		return nil, err
	}
	tables, err := c.columns(ctx, names)
	stamps := make([]string, len(tables))
	for i, columns := range tables {
		stamps[i] = stamp(columns)
	}
	return stamps, err
}

func (c *conn) Describe(ctx context.Context, name string) (*sqlload.Table, error) {
	tables, err := c.columns(ctx, []string{name})
	if err != nil || len(tables[0]) == 0 {
		return nil, err
	}
	d, rows := sqldialect.Vertica, tables[0]
	table := &sqlload.Table{Name: rows[0][1], Schema: rows[0][0], Stamp: stamp(rows)}
	if schema, _ := d.Split(name); schema != "" {
		table.Name = d.Join(table.Schema, table.Name)
	}
	for _, row := range rows {
		column := describeType(row[3])
		column.Name, column.NotNull, column.Identity = row[2], row[4] == "f", row[6] == "t"
		column.Default = row[5] != "" || column.Identity
		table.Columns = append(table.Columns, column)
	}
	if table.Column("__raw__") == nil {
		return table, c.describeKeys(ctx, table, d.Literal(rows[0][0]), d.Literal(rows[0][1]))
	}
	if !c.settings.Flex {
		return nil, udx.Usagef("it is a flex table; add --flex, or choose another --table")
	}
	table.Columns = nil
	return table, nil
}

// schemas lists where to look for a table whose name has the given schema, or none.
func (c *conn) schemas(ctx context.Context, schema string) ([]string, error) {
	// The catalog writes a schema's namespace before it, unless that is the default one.
	outer, inner, nested := strings.Cut(schema, ".")
	if nested && (strings.EqualFold(outer, "default_namespace") || strings.EqualFold(outer, c.database)) {
		schema = inner
	}
	if schema != "" {
		return []string{schema}, nil
	}
	if c.searchPath != nil {
		return c.searchPath, nil
	}
	path, err := c.Query(ctx, "SHOW SEARCH_PATH")
	if err != nil {
		return nil, err
	}
	user, err := c.Query(ctx, "SELECT CURRENT_USER()")
	if err != nil {
		return nil, err
	}
	c.searchPath = verticaconn.SplitSchemas(path[0][1])
	if i := slices.Index(c.searchPath, "$user"); i >= 0 {
		c.searchPath[i] = user[0][0]
	}
	return c.searchPath, nil
}

// describeKeys finds the primary key, and the columns that Vertica will not alter.
func (c *conn) describeKeys(ctx context.Context, table *sqlload.Table, schema, name string) error {
	where := fmt.Sprintf(" WHERE table_schema = %s AND table_name = %s", schema, name)
	primary, err := c.Query(ctx, "SELECT column_name FROM v_catalog.primary_keys"+where+" ORDER BY ordinal_position")
	if err != nil {
		return err
	}
	foreign, err := c.Query(ctx, "SELECT column_name FROM v_catalog.foreign_keys"+where)
	if err != nil {
		return err
	}
	segments, err := c.Query(ctx, fmt.Sprintf("SELECT segment_expression FROM v_catalog.projections WHERE projection_schema = %s AND anchor_table_name = %s", schema, name))
	if err != nil {
		return err
	}
	table.Key = slices.Concat(primary...)
	for _, name := range slices.Concat(table.Key, slices.Concat(foreign...), hashedColumns(segments)) {
		if column := table.Column(name); column != nil && column.Type.Length > 0 {
			column.Fixed = true
		}
	}
	return nil
}

// hashedColumns returns the columns in expressions such as hash(orders.id, orders."ship to").
func hashedColumns(segments [][]string) (columns []string) {
	qualified := regexp.MustCompile(`\.(?:"((?:[^"]|"")+)"|([^\s",.()]+))`)
	for _, match := range qualified.FindAllStringSubmatch(strings.Join(slices.Concat(segments...), " "), -1) {
		columns = append(columns, strings.ReplaceAll(match[1], `""`, `"`)+match[2])
	}
	return columns
}

// describeType reads a type as the catalog spells it, such as numeric(9,2).
func describeType(declared string) sqlload.Column {
	base, bounds, bounded := strings.Cut(strings.ToLower(declared), "(")
	size, scale := 6, 0
	if bounded {
		_, _ = fmt.Sscanf(bounds, "%d,%d", &size, &scale) // most types have only a size
	}
	t := udx.Type{Kind: udx.Other}
	switch base {
	case "boolean":
		t.Kind = udx.Boolean
	case "int":
		t.Kind = udx.Integer
	case "float":
		t.Kind = udx.Float
	case "numeric":
		t = udx.Type{Kind: udx.Decimal, Precision: size, Scale: scale}
	case "char", "varchar", "long varchar":
		t = udx.Type{Kind: udx.Text, Length: size}
	case "binary", "varbinary", "long varbinary":
		t = udx.Type{Kind: udx.Binary, Length: size}
	case "date":
		t.Kind = udx.Date
	case "time":
		t = udx.Type{Kind: udx.Time, Scale: size}
	case "timetz":
		t = udx.Type{Kind: udx.TimeTZ, Scale: size}
	case "timestamp":
		t = udx.Type{Kind: udx.Timestamp, Scale: size}
	case "timestamptz":
		t = udx.Type{Kind: udx.TimestampTZ, Scale: size}
	case "uuid":
		t.Kind = udx.UUID
	}
	// A ROW, or an array of arrays, goes by a name such as _ct_45035996273833610.
	unnamed := strings.Contains(base, "_ct_")
	return sqlload.Column{Column: udx.Column{Type: t, Fixed: base == "binary"}, Declared: declared, Unnamed: unnamed}
}
