// Package sql is the source for SQL databases: PostgreSQL, MySQL and MariaDB,
// SQLite, Vertica, SQL Server, Oracle and Spark.
//
// Types come from the database's own description of a table or a query, and
// rows stream. What differs between databases is in the internal packages; how
// a relation is narrowed, divided and resumed is here.
package sql

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/sources/sql/internal/mysql"
	"github.com/rowchute/rowchute/sources/sql/internal/oracle"
	"github.com/rowchute/rowchute/sources/sql/internal/postgres"
	"github.com/rowchute/rowchute/sources/sql/internal/spark"
	"github.com/rowchute/rowchute/sources/sql/internal/sqlite"
	"github.com/rowchute/rowchute/sources/sql/internal/sqlserver"
	"github.com/rowchute/rowchute/sources/sql/internal/vertica"
	"github.com/rowchute/rowchute/udx"
)

// maxPartitions keeps a slip of the finger from taking all of a server's connections.
const maxPartitions = 64

// snapshotAttempts bounds the new starts while tables are replaced under a load.
const snapshotAttempts = 10

// Source reads a query, a table, or the tables that match a pattern. Its Spec
// explains each setting.
type Source struct {
	URL   string
	Query string
	// Table is one name or pattern, and Tables are any others. --from-table fills Tables.
	Table           string
	Tables          []string
	Where           string
	Partitions      int
	PartitionColumn string
	Incremental     string
	LookBack        string
	IfRestarted     string
	PasswordFile    string

	guard            udx.Guard
	passwordVariable string
}

// New returns a source with the default settings.
func New() *Source { return &Source{Partitions: 1, IfRestarted: "fail"} }

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:    "sql",
		Summary: "Read tables or a query from PostgreSQL, MySQL, MariaDB, SQLite, Vertica, SQL Server, Oracle or Spark",
		Examples: []string{
			"rowchute load postgres://app@db/shop --from-table orders --partitions 4 --to vertica://dbadmin@warehouse/dw",
			"rowchute load 'jdbc:mysql://db/shop?user=app' --from-table '*' --to sqlite:shop.db",
			"rowchute load postgres://app@db/shop --from-table orders --incremental updated_at --mode merge --key id",
			"rowchute rows spark://etl@lake:10000/sales --query 'select region, sum(total) total from orders group by 1'",
		},
		Location: &s.URL,
		Schemes: []string{
			"postgres:", "postgresql:", "mysql:", "mariadb:", "sqlite:", "vertica:", "sqlserver:", "oracle:", "spark:",
			"jdbc:postgresql:", "jdbc:mysql:", "jdbc:mariadb:", "jdbc:sqlite:", "jdbc:vertica:", "jdbc:sqlserver:", "jdbc:oracle:", "jdbc:hive2:",
		},
		Params: []udx.Param{
			{Name: "query", Value: &s.Query, Help: "Read the result of this `SQL`"},
			{Name: "from_table", Value: &s.Tables, Help: "Read these `TABLES`, each TABLE or SCHEMA.TABLE; a * in a name matches any text"},
			{Name: "where", Value: &s.Where, Help: "Read only the rows that meet this `CONDITION`, in the source's SQL"},
			{Name: "partitions", Value: &s.Partitions, Help: "Read `N` ranges of the partition column side by side"},
			{Name: "partition_column", Value: &s.PartitionColumn, Help: "Divide partitions and shards by this `COLUMN` (default: the first of the primary key)"},
			{Name: "incremental", Value: &s.Incremental, Help: "Read only what is new since the last load, by this rising number, date or timestamp `COLUMN`"},
			{Name: "look_back", Value: &s.LookBack, Help: "Catch rows that commit up to this `DISTANCE` behind the highest value loaded (default: 10m, 70m for a timestamp with no zone, 1000 for a number)"},
			{
				Name: "if_restarted", Value: &s.IfRestarted, Choices: []string{"fail", "load", "skip"},
				Help: "What happens to the source's rows when the numbers of its --incremental column have started again",
			},
			secret.SourceParam(&s.PasswordFile),
		},
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

func dialectOf(scheme string) (*dbms.Dialect, error) {
	switch scheme {
	case "postgres", "postgresql":
		return postgres.Dialect(), nil
	case "mysql", "mariadb":
		return mysql.Dialect(), nil
	case "sqlite":
		return sqlite.Dialect(), nil
	case "vertica":
		return vertica.Dialect(), nil
	case "sqlserver":
		return sqlserver.Dialect(), nil
	case "oracle":
		return oracle.Dialect(), nil
	case "spark", "hive2":
		return spark.Dialect(), nil
	}
	return nil, udx.Usagef("the source's URL must start with one of %s", strings.Join(New().Spec().Schemes, " "))
}

func (s *Source) tableNames() []string {
	if s.Table == "" {
		return s.Tables
	}
	return append([]string{s.Table}, s.Tables...)
}

func (s *Source) check(req udx.Request) error {
	switch {
	case s.Query != "" && len(s.tableNames()) > 0:
		return udx.Usagef("give --query or --from-table, not both")
	case s.Partitions < 1 || s.Partitions > maxPartitions:
		return udx.Usagef("--partitions must be from 1 to %d", maxPartitions)
	case s.Incremental == "" && s.LookBack != "":
		return udx.Usagef("--look-back needs --incremental")
	case s.Incremental == "" && cmp.Or(s.IfRestarted, "fail") != "fail":
		return udx.Usagef("--if-restarted needs --incremental")
	case s.Incremental == "":
		return nil
	case req.Ledger == nil:
		return udx.Usagef("--incremental needs a destination that can remember what it has loaded: Vertica, PostgreSQL or SQLite")
	case req.Limit > 0:
		return udx.Usagef("--incremental with --limit would pass over rows for good; narrow the first load with --where")
	case req.Mode == udx.Replace:
		return udx.Usagef("--incremental with --mode replace would keep only the newest rows; use append or merge")
	}
	return nil
}

// SetPasswordVariable names the environment variable that holds the password, for a
// caller that reads back from its destination.
func (s *Source) SetPasswordVariable(name string) { s.passwordVariable = name }

// checkOffline finds the mistakes that are otherwise reported along with the login.
func (s *Source) checkOffline(log *slog.Logger) error {
	if s.Query == "" && len(s.tableNames()) == 0 {
		return udx.Usagef("say what to read with --from-table or --query")
	}
	_, _, _, err := s.locate(log)
	return err
}

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if err := s.check(req); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, cmp.Or(s.checkOffline(req.Log), ctx.Err())
	}
	for attempt := 1; ; attempt++ {
		f := &feed{settings: *s, request: req}
		err := f.open(ctx)
		if err == nil {
			return f, nil
		}
		if err = errors.Join(explain(ctx, err), f.Close()); !errors.Is(err, dbms.ErrStale) || attempt == snapshotAttempts {
			return nil, err
		}
	}
}

func (s *Source) locate(log *slog.Logger) (*dbms.Location, *dbms.Dialect, dbms.Connector, error) {
	l, err := dbms.ParseLocation(s.URL)
	if err != nil {
		return nil, nil, nil, err
	}
	dialect, err := dialectOf(l.Scheme)
	if err != nil {
		return nil, nil, nil, err
	}
	l.Guard = s.guard
	if s.PasswordFile != "" || l.Password == "" && s.guard == nil {
		if l.Password, err = secret.Password(s.PasswordFile, cmp.Or(s.passwordVariable, secret.SourceVariable)); err != nil {
			return nil, nil, nil, err
		}
	}
	connect, err := dialect.Prepare(l)
	if err != nil {
		return nil, nil, nil, err
	}
	return l, dialect, connect, l.CheckRest(log)
}

// explain prefers a cancel to the many ways in which drivers report one.
func explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
