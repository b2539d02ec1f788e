package vertica

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// uncopied are queries for what a table's twin would lack. Each is given the table's
// schema and name. Only its owner is sure to see a table's access policies.
var uncopied = []string{
	"SELECT 'its belonging to ' || owner_name FROM v_catalog.tables " +
		"WHERE table_schema = %[1]s AND table_name = %[2]s AND LOWER(owner_name) <> LOWER(CURRENT_USER())",
	"SELECT 'constraint ' || constraint_name FROM v_catalog.constraint_columns " +
		"WHERE constraint_type IN ('c', 'f', 'u') AND (table_schema = %[1]s AND table_name = %[2]s " +
		"OR reference_table_schema = %[1]s AND reference_table_name = %[2]s)",
	"SELECT 'projection ' || projection_name FROM v_catalog.projections WHERE projection_schema = %[1]s " +
		"AND anchor_table_name = %[2]s AND create_type IN ('CREATE PROJECTION', 'DESIGNER')",
	"SELECT 'the generated column ' || column_name FROM v_catalog.columns " +
		"WHERE table_schema = %[1]s AND table_name = %[2]s AND (is_identity OR column_set_using <> '')",
	"SELECT 'its access policy' FROM v_catalog.access_policy WHERE table_name = %[1]s || '.' || %[2]s",
}

const partitionedSQL = "SELECT 'its partitions, unless you give --partition-by' FROM v_catalog.tables " +
	"WHERE table_schema = %s AND table_name = %s AND partition_expression <> ''"

const viewsSQL = "SELECT v.table_name, v.view_definition FROM v_catalog.views AS v JOIN v_catalog.view_tables AS t " +
	"ON t.table_schema = v.table_schema AND t.table_name = v.table_name " +
	"WHERE t.reference_table_schema = %s AND t.reference_table_name = %s"

// about runs a catalog query that is given a table's schema and name.
func (c *conn) about(ctx context.Context, table *sqlload.Table, query string) ([][]string, error) {
	d := sqldialect.Vertica
	_, name := d.Split(table.Name)
	return c.Query(ctx, fmt.Sprintf(query, d.Literal(table.Schema), d.Literal(name)))
}

// Obstacles implements sqlload.Alterer. A view finds its table by name, so it works
// on the twin, unless it uses a column that has gone or turned into text.
func (c *conn) Obstacles(ctx context.Context, table *sqlload.Table, a sqldialect.Alteration) (names []string, _ error) {
	queries := uncopied
	if len(c.settings.PartitionBy) == 0 {
		queries = append(slices.Clone(uncopied), partitionedSQL)
	}
	for _, query := range queries {
		rows, err := c.about(ctx, table, query)
		if err != nil {
			return nil, err
		}
		names = append(names, slices.Concat(rows...)...)
	}
	columns := slices.Clone(a.Drop)
	for _, r := range a.Retype {
		if (r.From.Kind == udx.Text) != (sqldialect.Vertica.Store(r.Column.Type).Kind == udx.Text) {
			columns = append(columns, r.Column.Name)
		}
	}
	views, err := c.about(ctx, table, viewsSQL)
	for _, column := range columns {
		mention := regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(column) + `(\W|$)`)
		for _, view := range views {
			if mention.MatchString(view[1]) {
				names = append(names, "view "+view[0])
			}
		}
	}
	return names, err
}

// Twin implements sqlload.Swapper.
func (c *conn) Twin(
	ctx context.Context, was *sqlload.Table, will udx.Table, types map[string]string,
) ([]string, error) {
	old := sqldialect.Heritage{Types: types, Defaults: map[string]string{}}
	rows, err := c.about(ctx, was,
		"SELECT column_name, column_default FROM v_catalog.columns WHERE table_schema = %s AND table_name = %s")
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		old.Defaults[row[0]] = row[1]
	}
	enforced, err := c.about(ctx, was, "SELECT 1 FROM v_catalog.constraint_columns "+
		"WHERE table_schema = %s AND table_name = %s AND constraint_type = 'p' AND is_enabled")
	if err != nil {
		return nil, err
	}
	old.Enforced = len(enforced) > 0
	segments, err := c.about(ctx, was, "SELECT segment_expression FROM v_catalog.projections "+
		"WHERE projection_schema = %s AND anchor_table_name = %s LIMIT 1")
	if err != nil {
		return nil, err
	}
	old.Hashed = hashedColumns(segments)
	comments, err := c.copyComments(ctx, was, will)
	if err != nil {
		return nil, err
	}
	grants, err := c.copyGrants(ctx, was, will)
	create := c.settings.dialect().Twin(will, old)
	return slices.Concat([]string{create}, comments, grants), err
}

func (c *conn) copyComments(ctx context.Context, was *sqlload.Table, will udx.Table) (statements []string, _ error) {
	d := sqldialect.Vertica
	rows, err := c.about(ctx, was, "SELECT object_type, child_object, comment FROM v_catalog.comments "+
		"WHERE object_schema = %s AND object_name = %s AND object_type IN ('TABLE', 'COLUMN')")
	for _, row := range rows {
		kind, column, object := row[0], row[1], d.QuoteTable(will.Name)
		if kind == "COLUMN" {
			if !slices.Contains(sqldialect.Names(will.Columns), column) {
				continue
			}
			object += "." + sqldialect.Quote(column)
		}
		statements = append(statements, fmt.Sprintf("COMMENT ON %s %s IS %s", kind, object, d.Literal(row[2])))
	}
	return statements, err
}

func (c *conn) copyGrants(ctx context.Context, was *sqlload.Table, will udx.Table) (statements []string, _ error) {
	rows, err := c.about(ctx, was, "SELECT grantee, privileges_description FROM v_catalog.grants "+
		"WHERE object_schema = %s AND object_name = %s AND object_type = 'TABLE' AND LOWER(grantee) <> LOWER(CURRENT_USER())")
	for _, row := range rows {
		// The list looks like "INSERT, SELECT*", where a star is the right to pass one on.
		for _, privilege := range strings.Fields(strings.ReplaceAll(row[1], ",", " ")) {
			privilege, mayPassOn := strings.CutSuffix(privilege, "*")
			grant := fmt.Sprintf("GRANT %s ON TABLE %s TO %s",
				privilege, sqldialect.Vertica.QuoteTable(will.Name), sqldialect.Quote(row[0]))
			if mayPassOn {
				grant += " WITH GRANT OPTION"
			}
			statements = append(statements, grant)
		}
	}
	return statements, err
}

// Named implements sqlload.Swapper.
func (c *conn) Named(ctx context.Context, schema, prefix string) ([]string, error) {
	d := sqldialect.Vertica
	rows, err := c.Query(ctx, fmt.Sprintf("SELECT table_name FROM v_catalog.tables WHERE LOWER(table_schema) = LOWER(%s) "+
		"AND SUBSTR(table_name, 1, %d) = %s", d.Literal(schema), len(prefix), d.Literal(prefix)))
	return slices.Concat(rows...), err
}
