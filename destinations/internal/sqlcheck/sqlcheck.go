// Package sqlcheck is `rowchute check` for the SQL destinations. It tries the login and the
// privileges, and then runs cases in scratch tables. The destinations' tests run the same cases.
package sqlcheck

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Kind is one of the databases.
type Kind int

// The kinds.
const (
	Vertica Kind = iota
	Postgres
	SQLite
)

// Target is the database to check.
type Target struct {
	Kind    Kind
	Dialect *sqldialect.Dialect
	// Connection runs the loads. The check closes it.
	Connection *sqlload.Connection
	// LoginGrant is the GRANT that a login lacks, if it is refused for want of a privilege.
	LoginGrant string
	// Cases are run after those that all databases share.
	Cases []Case
}

// Case tries one kind of statement or of value.
type Case struct {
	Subject string
	Run     func(*Probe)
	// Fix is what to do if it fails, where that is known.
	Fix string
}

// check is one run.
type check struct {
	Target
	opts   udx.CheckOptions
	report func(udx.Finding)
	// reader is a second session, which sees only what the loads commit.
	reader sqlload.Conn
	// user and database are those of the login.
	user, database string
	// schema is where the scratch tables go, and prefix how their names start.
	schema, prefix string
	scratch        []string
}

// Run implements udx.Checker.
func Run(ctx context.Context, target Target, opts udx.CheckOptions, report func(udx.Finding)) error {
	defer target.Connection.Close()
	c := &check{
		Target: target,
		opts:   opts,
		report: report,
		prefix: "rowchute_check_" + strings.ToLower(rand.Text()[:8]) + "_",
	}
	if !c.logIn(ctx) {
		return ctx.Err()
	}
	defer func() { c.reader.Close() }()
	c.checkVersion(ctx)
	if c.Kind != SQLite && !c.checkPrivileges(ctx) {
		report(udx.Finding{Subject: "statements and values", Outcome: udx.Skipped, Detail: "they need scratch tables"})
	} else {
		c.runCases(ctx)
	}
	c.cleanUp(ctx)
	return ctx.Err()
}

// conclude reports how something went, and whether it went well.
func (c *check) conclude(subject string, err error, fix string) bool {
	if err == nil {
		c.report(udx.Finding{Subject: subject, Outcome: udx.Passed})
	} else if !errors.Is(err, context.Canceled) {
		c.report(udx.Finding{Subject: subject, Outcome: udx.Failed, Detail: err.Error(), Fix: fix})
	}
	return err == nil
}

// ifDenied returns a GRANT if that is what an error calls for.
func ifDenied(err error, grant string) string {
	if errors.Is(err, udx.ErrDenied) {
		return grant
	}
	return ""
}

func (c *check) logIn(ctx context.Context) bool {
	var err error
	c.reader, err = c.newReader(ctx)
	return c.conclude("login", err, ifDenied(err, c.LoginGrant))
}

// newReader logs in, and has values spelled as the cases expect.
func (c *check) newReader(ctx context.Context) (sqlload.Conn, error) {
	reader, err := c.Connection.Login(ctx, udx.LoadOptions{Log: c.opts.Log})
	if err != nil {
		return nil, err
	}
	settings := map[Kind][]string{
		Vertica: {"SET TIME ZONE TO 'UTC'", "SET DATESTYLE TO ISO"},
		Postgres: {
			"SET timezone = 'UTC'; SET datestyle = ISO; SET intervalstyle = postgres; SET extra_float_digits = 1",
		},
		SQLite: {"SELECT COUNT(*) FROM sqlite_schema"}, // which fails for a file that is no database
	}
	for _, sql := range settings[c.Kind] {
		if _, err := reader.Query(ctx, sql); err != nil {
			return nil, errors.Join(err, reader.Close())
		}
	}
	return reader, nil
}

// value runs a query that has one value.
func (c *check) value(ctx context.Context, sql string) (string, error) {
	rows, err := c.reader.Query(ctx, sql)
	if err != nil {
		return "", err
	}
	if len(rows) != 1 {
		return "", fmt.Errorf("%s gave %d rows", sql, len(rows))
	}
	return rows[0][0], nil
}

func (c *check) checkVersion(ctx context.Context) {
	sql, lowest := "SELECT VERSION()", map[Kind][]int{Vertica: {11, 1}, Postgres: {12, 0}}[c.Kind]
	if c.Kind == SQLite {
		sql = "SELECT 'SQLite ' || sqlite_version() || ', built in'"
	}
	version, err := c.value(ctx, sql)
	if err != nil {
		c.conclude("version", err, "")
		return
	}
	finding := udx.Finding{Subject: "version", Outcome: udx.Passed, Detail: version}
	if numbers := regexp.MustCompile(`(\d+)\.?(\d*)`).FindStringSubmatch(version); numbers != nil && lowest != nil {
		major, _ := strconv.Atoi(numbers[1]) // they are digits, or absent
		minor, _ := strconv.Atoi(numbers[2])
		if slices.Compare([]int{major, minor}, lowest) < 0 {
			finding.Outcome, finding.Fix = udx.Failed, fmt.Sprintf(
				"upgrade to %s %d.%d or later",
				c.Dialect.Name,
				lowest[0],
				lowest[1],
			)
		}
	}
	c.report(finding)
}

func (c *check) runCases(ctx context.Context) {
	c.Connection.LedgerName = c.prefix + "ledger"
	c.scratch = append(c.scratch, c.Dialect.Join(c.schema, c.Connection.LedgerName))
	for _, each := range slices.Concat(statementCases, valueCases(), c.Cases) {
		if ctx.Err() != nil {
			return
		}
		p := &Probe{check: c, ctx: ctx, connection: c.Connection}
		each.Run(p)
		switch {
		case p.skipped != "":
			c.report(udx.Finding{Subject: each.Subject, Outcome: udx.Skipped, Detail: p.skipped})
		case each.Fix != "":
			c.conclude(each.Subject, p.err, each.Fix)
		default:
			c.conclude(
				each.Subject,
				p.err,
				"unless the error names a cause on the server, report this output as a bug in rowchute",
			)
		}
	}
}

// cleanUp drops the scratch tables, even after an interruption. That has ended the sessions.
func (c *check) cleanUp(ctx context.Context) {
	if len(c.scratch) == 0 {
		return
	}
	ctx = context.WithoutCancel(ctx)
	_ = c.Connection.Close() // it may hold a lock
	conn, err := c.newReader(ctx)
	if err == nil {
		for _, table := range slices.Backward(c.scratch) {
			_, failure := conn.Query(ctx, "DROP TABLE IF EXISTS "+c.Dialect.QuoteTable(table))
			err = errors.Join(err, failure)
		}
		err = errors.Join(err, conn.Close())
	}
	c.conclude("removing the scratch tables", err, "drop the tables whose names start with "+c.prefix)
}
