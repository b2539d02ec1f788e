// Package spark is the SQL source's dialect for Spark SQL, through its Thrift server.
package spark

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/rowchute/rowchute/internal/client/tlsconfig"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Dialect returns the dialect.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: dbms.Backquote, Text: literal, Moment: moment, Limit: dbms.Limit, Tables: tables, Ordinary: "false", Like: true,
		Bucket: func(column string, _ udx.Kind, n int) string { return fmt.Sprintf("pmod(hash(%s), %d)", column, n) },
	}
}

func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}

func moment(kind udx.Kind, text string) string {
	return map[udx.Kind]string{udx.Date: "DATE ", udx.Timestamp: "TIMESTAMP_NTZ ", udx.TimestampTZ: "TIMESTAMP "}[kind] + literal(text)
}

// The third column is false unless a table is temporary. Spark does not tell
// views from tables here.
func tables(schema string) string {
	if schema == "" {
		return "SHOW TABLES"
	}
	return "SHOW TABLES IN " + dbms.Backquote(schema)
}

func prepare(l *dbms.Location) (dbms.Connector, error) {
	l.DefaultPort("10000")
	if len(l.Hosts) > 1 {
		return nil, udx.Usagef("a Spark source's URL takes one host")
	}
	security := dbms.TLS{Files: tlsconfig.Files{Authority: l.Take("sslrootcert"), Certificate: l.Take("sslcert"), Key: l.Take("sslkey")}}
	var err1, err2, err3 error
	s := &server{location: l}
	security.Security, err1 = dbms.Switch(l, "ssl", dbms.Plain, dbms.Verified, dbms.Plain)
	s.sasl, err2 = dbms.Choose(l, "auth", true, map[string]bool{"none": true, "ldap": true, "plain": true, "custom": true, "nosasl": false})
	_, err3 = dbms.Choose(l, "transportmode", true, map[string]bool{"binary": true})
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	l.Database = cmp.Or(l.Database, "default")
	host, _, _ := net.SplitHostPort(l.Hosts[0]) // DefaultPort has checked it
	var err error
	s.tls, err = security.Config(l, host)
	return s.connect, err
}

// setup returns the statements that fix how queries are read and values spelled.
func setup(database string) []string {
	return []string{
		"SET spark.sql.session.timeZone=UTC",
		"SET spark.sql.datetime.java8API.enabled=true",
		"SET spark.sql.variable.substitute=false",
		"SET spark.sql.parser.escapedStringLiterals=false",
		// Otherwise DESCRIBE names only the first 25 members of a struct.
		"SET spark.sql.debug.maxToStringFields=100000",
		// Otherwise Spark gathers the whole result in its driver's memory.
		"SET spark.sql.thriftServer.incrementalCollect=true",
		"USE " + dbms.Backquote(database),
	}
}

// Describe asks for the types' names, since a result's metadata leaves out the
// members of nested types.
func (c *conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	rows, err := dbms.Strings(ctx, c, "DESCRIBE QUERY "+query)
	columns := make([]dbms.Column, len(rows))
	for i, row := range rows {
		columns[i] = column(row[1])
		columns[i].Name = row[0]
	}
	return columns, err
}
