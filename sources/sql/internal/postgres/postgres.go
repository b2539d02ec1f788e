// Package postgres is the SQL source's dialect for PostgreSQL.
package postgres

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Dialect returns the dialect.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: sqldialect.Quote, Text: literal, Moment: dbms.Moment, Limit: dbms.Limit,
		Bucket: bucket, Tables: tables, Constraints: constraints, ValidText: true, Like: true,
	}
}

func literal(text string) string { return sqldialect.Postgres.Literal(text) }

func bucket(column string, kind udx.Kind, n int) string {
	if kind == udx.Integer {
		return fmt.Sprintf("abs(hashint8(%s::int8) %% %d)", column, n)
	}
	return fmt.Sprintf(`abs(hashtext(%s::text COLLATE "C") %% %d)`, column, n)
}

// A pattern leaves partitions out, since their parent has their rows.
func tables(schema string) string {
	where := "pg_table_is_visible(c.oid)"
	if schema != "" {
		where = "lower(nspname) = lower(" + literal(schema) + ")"
	}
	return `SELECT nspname, relname, (relkind IN ('r', 'p') AND NOT relispartition AND nspname <> 'pg_catalog')::int
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND ` + where
}

// A table's constraints do not bind the tables that inherit from it, and a foreign
// table's bind nothing. Since version 18, a NOT NULL that is NOT VALID sets
// attnotnull while older rows still hold NULL.
func constraints(schema, table string) string {
	return `SELECT attname, (attnotnull AND NOT EXISTS (SELECT FROM pg_constraint n
			WHERE n.conrelid = c.oid AND n.contype = 'n' AND NOT n.convalidated AND attnum = ANY (n.conkey)))::int,
		array_position(k.conkey, attnum), 0
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
		WHERE attnum > 0 AND NOT attisdropped AND (relkind = 'p' OR relkind = 'r' AND NOT relhassubclass)
		AND c.oid = ` + literal(sqldialect.Quote(schema)+"."+sqldialect.Quote(table)) + "::regclass"
}

func prepare(l *dbms.Location) (dbms.Connector, error) {
	settings, err := libpqSettings(l)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, v := range settings {
		fmt.Fprintf(&text, "%s='%s' ", key, escape.Replace(v))
	}
	keyPassword := l.Take("sslpassword")
	config, err := pgconn.ParseConfigWithOptions(text.String(), pgconn.ParseConfigOptions{
		GetSSLPassword: func(context.Context) string { return keyPassword },
	})
	if err != nil {
		return nil, &udx.UsageError{Err: err}
	}
	if l.Guard != nil {
		config.Password = ""
		clear(config.RuntimeParams)
	}
	config.Password = cmp.Or(l.Password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, dbms.ConnectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(l.Take("application_name", "applicationname"), config.RuntimeParams["application_name"], "rowchute")
	if options := l.Take("options"); options != "" {
		config.RuntimeParams["options"] = options
	}
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, udx.BatchBytes), w)
	}
	l.Hosts, l.Database = nil, cmp.Or(config.Database, config.User)
	for _, host := range append(config.Fallbacks, &pgconn.FallbackConfig{Host: config.Host, Port: config.Port}) {
		network, address := pgconn.NetworkAddress(host.Host, host.Port)
		if err := l.Allow(network, address); err != nil {
			return nil, err
		}
		l.Hosts = append(l.Hosts, address)
	}
	setup := session
	l.SearchPath = l.Take("search_path", "currentschema")
	if l.SearchPath != "" {
		setup += "SELECT set_config('search_path', " + literal(l.SearchPath) + ", true)"
	} else if match := regexp.MustCompile(`search_path=((?:\\.|\S)*)`).FindStringSubmatch(config.RuntimeParams["options"]); match != nil {
		l.SearchPath = match[1]
	}
	return func(ctx context.Context) (dbms.Conn, error) { return connect(ctx, config, setup, "") }, nil
}

// libpqSettings translates a location into libpq's terms.
func libpqSettings(l *dbms.Location) (map[string]string, error) {
	settings := map[string]string{}
	if l.Guard != nil {
		// What is given, even if empty, is not looked for in the environment.
		settings = map[string]string{
			"host": "localhost", "port": "5432", "user": "postgres", "dbname": cmp.Or(l.User, "postgres"), "passfile": "",
			"sslmode": "prefer", "sslrootcert": "", "sslcert": "", "sslkey": "", "sslpassword": "",
		}
	}
	set := func(key, v string) {
		if v != "" {
			settings[key] = v
		}
	}
	var hosts, ports []string
	for _, address := range l.Hosts {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host = strings.Trim(address, "[]")
		}
		hosts, ports = append(hosts, host), append(ports, port)
	}
	set("host", strings.Join(hosts, ","))
	set("port", strings.Join(ports, ","))
	set("user", l.User)
	set("dbname", l.Database)

	mode, err := dbms.Switch(l, "ssl", "", "verify-full", "")
	if err != nil {
		return nil, err
	}
	if mode, err = dbms.Choose(l, "sslfactory", mode, map[string]string{
		"org.postgresql.ssl.libpqfactory":          mode,
		"org.postgresql.ssl.defaultjavasslfactory": mode,
		"org.postgresql.ssl.nonvalidatingfactory":  strings.Replace(mode, "verify-full", "require", 1),
	}); err != nil {
		return nil, err
	}
	set("sslmode", mode)
	role, err := dbms.Choose(l, "targetservertype", "", map[string]string{
		"any": "any", "primary": "primary", "master": "primary", "secondary": "standby", "prefersecondary": "prefer-standby",
	})
	if err != nil {
		return nil, err
	}
	set("target_session_attrs", role)
	keys := []string{
		"host", "port", "dbname", "sslmode", "sslrootcert", "sslcert", "sslkey", "sslsni", "sslnegotiation",
		"channel_binding", "require_auth", "target_session_attrs", "connect_timeout",
	}
	if l.Guard == nil {
		keys = append(keys, "passfile", "service")
	}
	for _, key := range keys {
		set(key, l.Take(strings.ReplaceAll(key, "_", ""), key)) // JDBC writes channelBinding
	}
	if settings["sslrootcert"] != "system" {
		err = l.AllowFiles(settings["sslrootcert"])
	}
	return settings, cmp.Or(err, l.AllowFiles(settings["sslcert"], settings["sslkey"]))
}
