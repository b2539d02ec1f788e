package sqlcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// need is a privilege on a table, and the loads that need it.
type need struct{ privilege, purpose string }

var tableNeeds = map[Kind][]need{
	Vertica: { // whose exclusive lock takes both UPDATE and DELETE
		{"INSERT", "append, replace and merge"}, {"SELECT", "replace and merge"},
		{"UPDATE", "replace and merge"}, {"DELETE", "replace and merge"},
	},
	Postgres: {
		{"INSERT", "append, replace and merge"},
		{"SELECT", "merge"},
		{"UPDATE", "merge"},
		{"DELETE", "replace and merge"},
	},
}

var ledgerNeeds = map[Kind][]string{
	Vertica:  {"SELECT", "INSERT", "UPDATE", "DELETE"},
	Postgres: {"SELECT", "INSERT", "DELETE"},
}

// checkPrivileges reports whether the user may make scratch tables.
func (c *check) checkPrivileges(ctx context.Context) bool {
	if !c.findSchema(ctx) {
		return false
	}
	scratch := c.Dialect.Join(c.schema, c.prefix+"probe")
	_, err := c.reader.Query(ctx, "SELECT 1 FROM "+c.Dialect.QuoteTable(scratch))
	if !errors.Is(err, udx.ErrDenied) { // the table is absent, as it should be
		err = nil
	}
	schema := c.Dialect.QuoteSchema(c.schema)
	if !c.conclude("USAGE on schema "+c.schema+", for every load", err, c.grant("USAGE", "SCHEMA "+schema)) {
		return false
	}

	_, err = c.reader.Query(ctx, "CREATE TABLE "+c.Dialect.QuoteTable(scratch)+" (n INT)")
	if err == nil {
		c.scratch = append(c.scratch, scratch)
	}
	creates := c.conclude(
		"CREATE on schema "+c.schema+", for new tables",
		err,
		ifDenied(err, c.grant("CREATE", "SCHEMA "+schema)),
	)

	_, err = c.reader.Query(ctx, "CREATE LOCAL TEMPORARY TABLE "+c.prefix+"temporary (n INT) ON COMMIT PRESERVE ROWS")
	stages := c.conclude(
		"TEMP on the database, for merge",
		err,
		ifDenied(err, c.grant("TEMP", "DATABASE "+sqldialect.Quote(c.database))),
	)

	if c.opts.Table != "" {
		c.checkTable(ctx, c.opts.Table, tableNeeds[c.Kind])
	}
	var needs []need
	for _, privilege := range ledgerNeeds[c.Kind] {
		needs = append(needs, need{privilege, "what loads remember"})
	}
	c.checkTable(ctx, c.Dialect.Join(c.schema, sqlload.LedgerName), needs)
	return creates && stages
}

// findSchema settles on the schema that a load of the table would use.
func (c *check) findSchema(ctx context.Context) bool {
	rows, err := c.reader.Query(ctx, map[Kind]string{
		Vertica:  "SELECT CURRENT_USER(), CURRENT_DATABASE(), CURRENT_SCHEMA()",
		Postgres: "SELECT CURRENT_USER, CURRENT_DATABASE(), CURRENT_SCHEMA()",
	}[c.Kind])
	if err != nil {
		return c.conclude("the schema", err, "")
	}
	c.user, c.database = rows[0][0], rows[0][1]
	c.schema, _ = c.Dialect.Split(c.opts.Table)
	if c.opts.Table != "" {
		// A refusal here is found again, and named, by the checks that follow.
		if table, _ := c.reader.Describe(ctx, c.opts.Table); table != nil {
			c.schema = table.Schema
		}
	}
	c.schema = cmp.Or(c.schema, rows[0][2])
	if c.schema == "" {
		missing := errors.New("the search path has no schema that the user may use")
		return c.conclude("USAGE on a schema, for every load", missing, c.grant("USAGE", `SCHEMA "public"`))
	}
	return true
}

func (c *check) grant(privilege, object string) string {
	return fmt.Sprintf("GRANT %s ON %s TO %s;", privilege, object, sqldialect.Quote(c.user))
}

// checkTable asks about an existing table, and takes no lock on it.
func (c *check) checkTable(ctx context.Context, name string, needs []need) {
	table, err := c.reader.Describe(ctx, name)
	if err != nil {
		c.conclude("privileges on "+name, err, "")
		return
	}
	if table == nil {
		absent := "there is no such table yet"
		if c.Kind == Vertica {
			absent += ", or the user has no privilege at all on it"
		}
		c.report(udx.Finding{Subject: "privileges on " + name, Outcome: udx.Skipped, Detail: absent})
		return
	}
	_, bare := c.Dialect.Split(table.Name)
	name = c.Dialect.Join(table.Schema, bare)
	quoted := c.Dialect.QuoteTable(name)
	for _, n := range needs {
		err := c.holds(ctx, fmt.Sprintf("SELECT HAS_TABLE_PRIVILEGE(%s, '%s')", c.tableLiteral(name), n.privilege))
		c.conclude(
			fmt.Sprintf("%s on %s, for %s", n.privilege, name, n.purpose),
			err,
			ifDenied(err, c.grant(n.privilege, "TABLE "+quoted)),
		)
	}
	if bare == sqlload.LedgerName {
		return
	}

	sql, fix := fmt.Sprintf(
		"SELECT HAS_TABLE_PRIVILEGE(%s, 'ALTER')",
		c.tableLiteral(name),
	), c.grant(
		"ALTER",
		"TABLE "+quoted,
	)
	if c.Kind == Postgres {
		sql = fmt.Sprintf(
			"SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = %s::regclass",
			c.tableLiteral(name),
		)
		fix = fmt.Sprintf("ALTER TABLE %s OWNER TO %s;", quoted, sqldialect.Quote(c.user))
	}
	finding := udx.Finding{Subject: "altering " + name + ", for new and wider columns", Outcome: udx.Passed}
	if err := c.holds(ctx, sql); err != nil {
		finding.Outcome, finding.Detail, finding.Fix = udx.Noted, err.Error(), fix
	}
	c.report(finding)
}

// tableLiteral spells a table's name as a function takes it. Vertica's manual shows only bare names.
func (c *check) tableLiteral(name string) string {
	if c.Kind == Vertica && regexp.MustCompile(`^[\w.]+$`).MatchString(name) {
		return c.Dialect.Literal(name)
	}
	return c.Dialect.Literal(c.Dialect.QuoteTable(name))
}

func (c *check) holds(ctx context.Context, sql string) error {
	answer, err := c.value(ctx, sql)
	if err == nil && !strings.HasPrefix(answer, "t") {
		return fmt.Errorf("the user lacks it; %w", udx.ErrDenied)
	}
	return err
}
