// Package sqlserver is the SQL source's dialect for Microsoft SQL Server.
package sqlserver

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	driver "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Dialect returns the dialect.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: quote, Text: literal, Moment: moment, Tables: tables, Constraints: constraints, FussySubqueries: true,
		Limit: func(statement string, n int64) string {
			return fmt.Sprintf("%s ORDER BY (SELECT NULL) OFFSET 0 ROWS FETCH NEXT %d ROWS ONLY", statement, n)
		},
		Bucket: func(column string, _ udx.Kind, n int) string {
			return fmt.Sprintf("ABS(CHECKSUM(%s) %% %d)", column, n)
		},
	}
}

func quote(name string) string { return dbms.Enclose("[", name, "]") }

func literal(text string) string { return "N" + dbms.Text(text) }

func moment(kind udx.Kind, text string) string {
	name := map[udx.Kind]string{udx.Date: "date", udx.Time: "time", udx.Timestamp: "datetime2", udx.TimestampTZ: "datetimeoffset"}[kind]
	return "CAST(" + dbms.Text(text) + " AS " + name + ")"
}

func tables(schema string) string {
	where := "object_id = OBJECT_ID(QUOTENAME(name))"
	if schema != "" {
		where = "LOWER(SCHEMA_NAME(schema_id)) = LOWER(" + literal(schema) + ")"
	}
	return "SELECT SCHEMA_NAME(schema_id), name, IIF(type = 'U' AND is_ms_shipped = 0, 1, 0) FROM sys.objects WHERE type IN ('U', 'V', 'SN') AND " + where
}

// A graph table's internal columns, such as graph_id_ and 32 hexadecimal digits, cannot be selected.
func constraints(schema, table string) string {
	return `SELECT c.name, IIF(c.is_nullable = 1, 0, 1), k.key_ordinal, 0 FROM sys.columns c
		LEFT JOIN sys.indexes i ON i.object_id = c.object_id AND i.is_primary_key = 1 AND i.is_disabled = 0
		LEFT JOIN sys.index_columns k ON k.object_id = c.object_id AND k.index_id = i.index_id AND k.column_id = c.column_id
		WHERE c.name NOT LIKE '%[_]id[_]' + REPLICATE('[0-9A-F]', 32)
		AND c.object_id = OBJECT_ID(` + literal(quote(schema)+"."+quote(table)) + ", 'U')"
}

// snapshot is taken where the database allows one. Without it, a scan can miss or
// repeat a row that is being updated.
const snapshot = "IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1) SET TRANSACTION ISOLATION LEVEL SNAPSHOT"

func prepare(l *dbms.Location) (dbms.Connector, error) {
	if len(l.Hosts) > 1 {
		return nil, udx.Usagef("a SQL Server source's URL takes one host")
	}
	address := cmp.Or(strings.Join(l.Hosts, ""), "localhost")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	l.Override(&host, "servername")
	l.Override(&port, "port", "portnumber")
	host, instance, _ := strings.Cut(host, `\`)
	// In the driver's own URLs the path is the instance, which a port makes needless.
	path := l.Database
	instance, l.Database = cmp.Or(l.Take("instancename"), instance, path), l.Take("database", "databasename")
	if port != "" {
		l.Database = cmp.Or(l.Database, path)
	}
	if port == "" && instance == "" {
		port = "1433"
	}
	l.Hosts = []string{net.JoinHostPort(host, cmp.Or(port, instance))}

	query := url.Values{"database": {l.Database}, "app name": {cmp.Or(l.Take("app name", "applicationname"), "rowchute")}, "protocol": {"tcp"}}
	for _, key := range []string{
		"encrypt", "trustservercertificate", "hostnameincertificate", "certificate", "servercertificate", "tlsmin",
		"applicationintent", "multisubnetfailover",
	} {
		if v := l.Take(key); v != "" {
			query.Set(key, v)
		}
	}
	for key, only := range map[string]string{"integratedsecurity": "false", "authentication": "sqlpassword"} {
		if _, err := dbms.Choose(l, key, true, map[string]bool{only: true}); err != nil {
			return nil, err
		}
	}
	defaultEncryption(query, l.JDBC)
	if err := l.AllowFiles(query.Get("certificate"), query.Get("servercertificate")); err != nil {
		return nil, err
	}
	native := url.URL{Scheme: "sqlserver", Host: host, Path: instance, RawQuery: query.Encode()}
	if port != "" {
		native.Host, native.Path = net.JoinHostPort(host, port), ""
	}
	config, err := msdsn.Parse(native.String())
	if err != nil {
		return nil, &udx.UsageError{Err: err}
	}
	config.User, config.Password, config.PacketSize = l.User, l.Password, 32767
	connector := driver.NewConnectorConfig(config)
	connector.Dialer = dialer{l, host, config.MultiSubnetFailover}
	return func(ctx context.Context) (dbms.Conn, error) {
		// No transaction can be read-only here, but this one is never committed.
		c, err := dbms.Connect(ctx, connector, snapshot, "SET TEXTSIZE -1; BEGIN TRANSACTION")
		return conn{c}, err
	}, nil
}

// defaultEncryption fills in the TLS properties that a URL leaves unsaid.
func defaultEncryption(query url.Values, jdbc bool) {
	// Without encrypt, the driver would check none of these.
	namesCertificate := slices.ContainsFunc([]string{"certificate", "servercertificate", "hostnameincertificate"}, query.Has)
	if !query.Has("encrypt") && (jdbc || namesCertificate) {
		query.Set("encrypt", "true")
	}
	// The login is encrypted even so, and Microsoft's JDBC driver checks no certificate for it.
	off := slices.Contains([]string{"false", "no", "optional"}, strings.ToLower(query.Get("encrypt")))
	if jdbc && off && !namesCertificate && !query.Has("trustservercertificate") {
		query.Set("trustservercertificate", "true")
	}
}

type conn struct{ dbms.DriverConn }

// Describe cannot use a subquery, which may have no WITH, ORDER BY or unnamed column.
func (c conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	// The places of what is needed in each of the procedure's rows.
	const name, typeID, typeName, maxBytes, precision, scale = 2, 4, 5, 6, 7, 8
	rows, err := dbms.Strings(ctx, c, "EXEC sys.sp_describe_first_result_set "+literal(query))
	if err != nil {
		return nil, err
	}
	columns := make([]dbms.Column, len(rows))
	for i, row := range rows {
		if len(row) <= scale {
			return nil, fmt.Errorf("the server described a column with only %d values", len(row))
		}
		number := func(place int) int {
			n, _ := strconv.Atoi(row[place]) // these are integers, and never NULL
			return n
		}
		bareName, _, _ := strings.Cut(row[typeName], "(")
		columns[i] = column(sqlType{number(typeID), bareName, number(maxBytes), number(precision), number(scale)})
		columns[i].Name = row[name]
	}
	return columns, nil
}

// Query refuses a batch with several results. The driver reports the start of the
// second as the end of the rows.
func (c conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	return c.WithRows(ctx, query, func(rows sqldriver.Rows) error {
		if err := dbms.EachRow(rows, columns, fn); err != nil {
			return err
		}
		if rows.(sqldriver.RowsNextResultSet).HasNextResultSet() {
			return errors.New("it gives more than one result; load each SELECT on its own")
		}
		return nil
	})
}
