// Package mysql is the SQL source's dialect for MySQL and MariaDB.
//
// Every query is a prepared statement, whose results are binary. As text, a
// FLOAT keeps only six digits.
package mysql

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/rowchute/rowchute/internal/client/tlsconfig"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Dialect returns the dialect.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: dbms.Backquote, Text: literal, Limit: dbms.Limit, KeepOrder: keepOrder,
		Moment: func(kind udx.Kind, text string) string { return dbms.Moment(min(kind, udx.Timestamp), text) },
		Bucket: func(column string, _ udx.Kind, n int) string { return fmt.Sprintf("CRC32(%s) %% %d", column, n) },
		Tables: tables, Constraints: constraints, Refine: refine, Like: true, FussySubqueries: true,
	}
}

// literal uses hexadecimal where sql_mode would decide what the text means.
func literal(text string) string {
	if text == "" || strings.Contains(text, `\`) {
		return fmt.Sprintf("_utf8mb4 X'%x'", text)
	}
	return dbms.Text(text)
}

const noLimit = "18446744073709551615"

// MariaDB drops a subquery's ORDER BY unless a LIMIT follows it.
func keepOrder(query string) string {
	words := regexp.MustCompile(`(?i)\b(order\s+by|limit|fetch|offset)\b`).FindAllString(query, -1)
	if len(words) > 0 && strings.EqualFold(words[len(words)-1][:2], "or") {
		return query + "\nLIMIT " + noLimit
	}
	return query
}

func tables(schema string) string {
	where := "table_schema = DATABASE()"
	if schema != "" {
		where = "LOWER(table_schema) = LOWER(" + literal(schema) + ")"
	}
	return "SELECT table_schema, table_name, table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') FROM information_schema.tables WHERE " + where
}

func constraints(schema, table string) string {
	return fmt.Sprintf(`SELECT column_name, is_nullable = 'NO',
		(SELECT MIN(seq_in_index) FROM information_schema.statistics s WHERE %[1]s AND index_name = 'PRIMARY' AND s.column_name = c.column_name),
		IF(data_type IN ('char', 'varchar', 'binary', 'varbinary', 'enum', 'set'), character_maximum_length, IF(data_type = 'bit', numeric_precision, 0))
		FROM information_schema.columns c WHERE %[1]s`, "table_schema = "+literal(schema)+" AND table_name = "+literal(table))
}

const syntaxError = 1064

// conn leaves the login, descriptions and warnings to the driver. Every row comes through the wire.
type conn struct {
	dbms.DriverConn
	wire          *wire
	nullZeroDates bool
}

func (c conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	if err := c.wire.Query(ctx, query, columns, fn); err != nil || columns == nil {
		return err
	}
	return c.checkWhole(ctx)
}

// cutWarnings are all that a server says of a result that it has cut short: at the
// length of a GROUP_CONCAT, the size of a packet, or MariaDB's depth of recursion.
var cutWarnings = []string{"1260", "1301", "1931"}

func (c conn) checkWhole(ctx context.Context) error {
	rows, err := c.Conn.(sqldriver.QueryerContext).QueryContext(ctx, "SHOW WARNINGS", nil) // MySQL cannot prepare it
	if err != nil {
		return err
	}
	defer rows.Close()
	return dbms.EachRow(rows, nil, func(row [][]byte) error {
		if len(row) == 3 && slices.Contains(cutWarnings, string(row[1])) {
			return fmt.Errorf("the server cut the result short: %s", row[2])
		}
		return nil
	})
}

func (c conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	mapping := func(t dbms.DriverType) dbms.Column { return column(t, c.nullZeroDates) }
	// The first form keeps repeated and long names, but may not start with WITH.
	columns, err := c.Probe(ctx, dbms.Subquery(query)+" LIMIT 0", mapping)
	if errors.Is(err, &driver.MySQLError{Number: syntaxError}) {
		return c.Probe(ctx, "SELECT * FROM "+dbms.Subquery(query)+" q LIMIT 0", mapping)
	}
	return columns, err
}

func prepare(l *dbms.Location) (dbms.Connector, error) {
	security, err := readTLS(l)
	if err != nil {
		return nil, err
	}
	nullZeroDates, err := dbms.Choose(l, "zerodatetimebehavior", false, map[string]bool{"converttonull": true, "convert_to_null": true, "exception": false})
	if err != nil {
		return nil, err
	}
	// These say how other drivers decode values, or allow what this one does anyway.
	l.Take("parsetime", "charset", "characterencoding", "useunicode", "servertimezone", "allowpublickeyretrieval")
	config := driver.NewConfig()
	config.User, config.Passwd, config.DBName, config.Net = l.User, l.Password, l.Database, "tcp"
	config.DialFunc, config.Logger = l.DialContext, new(driver.NopLogger)
	config.AllowFallbackToPlaintext = security.Security == dbms.Preferred
	l.DefaultPort("3306")
	if len(l.Hosts) > 1 {
		return nil, udx.Usagef("a MySQL source's URL takes one host")
	}
	host, _, _ := net.SplitHostPort(l.Hosts[0]) // DefaultPort has checked it
	if socket := l.Take("socket", "localsocket"); socket != "" {
		config.Net, l.Hosts[0] = "unix", socket
	}
	config.Addr = l.Hosts[0]
	if config.TLS, err = security.Config(l, host); err != nil {
		return nil, err
	}
	if err := config.Apply(driver.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	connector, err := driver.NewConnector(config)
	return func(ctx context.Context) (dbms.Conn, error) {
		c, err := dbms.Connect(ctx, connector,
			// The server would otherwise hang up when a destination stalls for a minute.
			"SET NAMES utf8mb4, time_zone = '+00:00', net_write_timeout = 86400, sql_select_limit = "+noLimit,
			// In MySQL, GREATEST gives a decimal here, which SET refuses.
			"SET group_concat_max_len = CAST(GREATEST(@@group_concat_max_len, 16777215) AS UNSIGNED)",
			"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
			"SET autocommit = 0")
		if err != nil {
			return nil, err
		}
		w, err := borrow(c)
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		return conn{c, w, nullZeroDates}, nil
	}, err
}

// readTLS takes the properties of MySQL's client, both JDBC drivers and Go's
// driver. Of several, the strictest holds.
func readTLS(l *dbms.Location) (dbms.TLS, error) {
	t := dbms.TLS{Files: tlsconfig.Files{Authority: l.Take("ssl-ca", "serversslcert"), Certificate: l.Take("ssl-cert"), Key: l.Take("ssl-key")}}
	const unsaid = dbms.Security(-1)
	on := dbms.Verified
	trust, err := dbms.Switch(l, "trustservercertificate", on, dbms.Encrypted, on)
	if err != nil {
		return t, err
	}
	if l.Scheme == "mysql" && l.JDBC {
		trust = dbms.Encrypted // that driver's useSSL checks nothing unless it is told to
	}
	modes := map[string]dbms.Security{
		"disabled": dbms.Plain, "disable": dbms.Plain, "false": dbms.Plain, "preferred": dbms.Preferred,
		"required": dbms.Encrypted, "require": dbms.Encrypted, "trust": dbms.Encrypted, "skip-verify": dbms.Encrypted,
		"verify_ca": dbms.Signed, "verify-ca": dbms.Signed, "verify_identity": on, "verify-full": on, "true": on,
	}
	t.Security = unsaid
	for name, meanings := range map[string]map[string]dbms.Security{
		"sslmode": modes, "ssl-mode": modes, "tls": modes, "ssl": modes,
		"usessl":                  {"true": trust, "false": dbms.Plain},
		"requiressl":              {"true": dbms.Encrypted, "false": unsaid},
		"verifyservercertificate": {"true": dbms.Signed, "false": unsaid},
	} {
		level, err := dbms.Choose(l, name, unsaid, meanings)
		if err != nil {
			return t, err
		}
		t.Security = max(t.Security, level)
	}
	switch {
	case t.Security != unsaid:
	case t.Authority != "":
		t.Security = dbms.Signed
	case cmp.Or(t.Certificate, t.Key) != "":
		t.Security = dbms.Encrypted
	default:
		t.Security = dbms.Preferred
	}
	return t, nil
}
