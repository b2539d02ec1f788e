// Package sqlserver is the SQL source's dialect for Microsoft SQL Server.
package sqlserver

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"net/url"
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

func constraints(schema, table string) string {
	return `SELECT c.name, IIF(c.is_nullable = 1, 0, 1), k.key_ordinal, 0 FROM sys.columns c
		LEFT JOIN sys.indexes i ON i.object_id = c.object_id AND i.is_primary_key = 1
		LEFT JOIN sys.index_columns k ON k.object_id = c.object_id AND k.index_id = i.index_id AND k.column_id = c.column_id
		WHERE c.object_id = OBJECT_ID(` + literal(quote(schema)+"."+quote(table)) + ", 'U')"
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
	if l.JDBC && !query.Has("encrypt") {
		query.Set("encrypt", "true") // as that driver does
	}
	if !query.Has("encrypt") && (query.Has("certificate") || query.Has("servercertificate") || query.Has("hostnameincertificate")) {
		query.Set("encrypt", "true") // the driver would check nothing
	}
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
	connector.Dialer = dialer{l, host}
	return func(ctx context.Context) (dbms.Conn, error) {
		// No transaction can be read-only here, but this one is never committed.
		c, err := dbms.Connect(ctx, connector, snapshot, "SET TEXTSIZE -1; BEGIN TRANSACTION")
		return conn{c}, err
	}, nil
}

// dialer is a driver.HostDialer, which is given names rather than their addresses.
type dialer struct {
	*dbms.Location
	host string
}

func (d dialer) HostName() string { return d.host }

type conn struct{ dbms.DriverConn }

// Describe cannot use a subquery, which may have no WITH, ORDER BY or unnamed column.
func (c conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	// Inside EXEC, the setting ends with the query.
	return c.Probe(ctx, "EXEC ("+literal("SET FMTONLY ON; "+query)+")", column)
}

// longest is the most characters or bytes that a type other than MAX declares.
const longest = 8000

func column(t dbms.DriverType) dbms.Column {
	clock := func(kind udx.Kind) dbms.Column {
		_, scale := t.Digits()
		return dbms.Sorted(udx.Type{Kind: kind, Scale: scale}, nil)
	}
	c := dbms.Of(udx.Text)
	switch t.Name {
	case "BIT":
		return dbms.Of(udx.Boolean)
	case "TINYINT", "SMALLINT":
		return dbms.Integer(16)
	case "INT":
		return dbms.Integer(32)
	case "BIGINT":
		return dbms.Integer(0)
	case "REAL":
		return dbms.Float(32)
	case "FLOAT":
		return dbms.Float(0)
	case "DECIMAL":
		return dbms.Decimal(t.Digits())
	case "SMALLMONEY":
		return dbms.Decimal(10, 4)
	case "MONEY":
		return dbms.Decimal(19, 4)
	case "DATE":
		return clock(udx.Date)
	case "TIME":
		return clock(udx.Time)
	case "SMALLDATETIME", "DATETIME2":
		return clock(udx.Timestamp)
	case "DATETIME":
		c = dbms.Sorted(udx.Type{Kind: udx.Timestamp, Scale: 3}, nil)
		c.Rounded = true // it counts in 300ths of a second
	case "DATETIMEOFFSET":
		return clock(udx.TimestampTZ)
	case "UNIQUEIDENTIFIER":
		c.Type.Kind, c.Spell = udx.UUID, spellGUID
	case "CHAR", "VARCHAR", "NCHAR", "NVARCHAR":
		if t.Length() <= longest {
			c.Type.Chars = t.Length()
		}
	case "TEXT", "NTEXT", "XML":
	case "BINARY", "VARBINARY":
		if c.Type.Kind = udx.Binary; t.Length() <= longest {
			c.Type.Length = t.Length()
		}
	case "SQL_VARIANT":
		c.Unreadable = "sql_variant"
	default: // IMAGE, and CLR types such as geography
		return dbms.Of(udx.Binary)
	}
	return c
}

// spellGUID reads 16 bytes whose first three groups are little-endian.
func spellGUID(dst, v []byte) ([]byte, bool) {
	for i, from := range [...]int{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15} {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			dst = append(dst, '-')
		}
		dst = hex.AppendEncode(dst, v[from:from+1])
	}
	return dst, true
}
