// Package sqlite is the SQL source's dialect for SQLite.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	driver "modernc.org/sqlite"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Dialect returns the dialect. It has no Moment, since no date is Ordered.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: sqldialect.Quote, Text: dbms.Text, Limit: dbms.Limit, Tables: tables, Serial: true,
		Bucket: func(column string, _ udx.Kind, n int) string {
			return fmt.Sprintf("abs(CAST(%s AS INTEGER) %% %d)", column, n)
		},
		Constraints: constraints,
	}
}

func tables(string) string {
	return `SELECT schema, name, type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' FROM pragma_table_list WHERE schema = 'main'`
}

// A primary key may hold NULL in SQLite, unless it is the row's id or says
// otherwise. No other database has such keys, so those are not reported.
// A virtual table's hidden columns are its arguments, not data.
func constraints(_, table string) string {
	return `WITH c AS (SELECT name, type, "notnull" AS required, pk FROM pragma_table_xinfo(` + dbms.Text(table) + `)
			WHERE hidden <> 1),
		k AS (SELECT min(required) OR count(*) = 1 AND upper(min(type)) = 'INTEGER' AS whole FROM c WHERE pk > 0)
		SELECT name, required OR pk > 0 AND whole, pk * whole, 0 FROM c, k`
}

func prepare(l *dbms.Location) (dbms.Connector, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(l.Database, "file:"), "//")
	if path == "" {
		return nil, udx.Usagef("name the database file: sqlite:PATH")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := l.AllowFiles(path); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, err // clearer than SQLite's own
	}
	l.Database = path
	uri := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_dqs=0&_pragma=busy_timeout(60000)"}
	connector, err := driver.NewConnector(uri.String())
	return func(ctx context.Context) (dbms.Conn, error) {
		c, err := dbms.Connect(ctx, connector, "PRAGMA query_only = 1", "BEGIN")
		if err != nil {
			return nil, err
		}
		encoding, err := dbms.Strings(ctx, c, "PRAGMA encoding")
		if err == nil {
			err = c.Conn.(driver.AuthorizerRegisterer).RegisterAuthorizer(authorize)
		}
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		return conn{c, encoding[0][0] == "UTF-8"}, nil
	}, err
}

// authorize keeps a query to this one file and this one transaction.
func authorize(action driver.AuthorizerActionCode, name, _, _, _ string) driver.AuthorizerReturnCode {
	switch action {
	case driver.AuthAttach, driver.AuthTransaction, driver.AuthSavepoint:
		return driver.AuthorizerDeny
	case driver.AuthPragma:
		// Full-text tables ask for data_version.
		if !strings.HasPrefix(name, "table_") && name != "data_version" && name != "page_size" {
			return driver.AuthorizerDeny
		}
	}
	return driver.AuthorizerOK
}

type conn struct {
	dbms.DriverConn
	utf8 bool
}

func (c conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	describer := c.Conn.(interface {
		ColumnInfo(string) ([]driver.ColumnInfo, error)
	})
	infos, err := describer.ColumnInfo(query)
	if err != nil {
		return nil, err
	}
	columns, aliases := make([]dbms.Column, len(infos)), make([]string, len(infos))
	for i := range infos {
		aliases[i] = fmt.Sprint("c", i)
	}
	for i, info := range infos {
		declared := strings.ToUpper(info.DeclType)
		if declared == "" || declared == "ANY" {
			// The first value is the best sign of what an untyped column is for.
			first, err := dbms.Strings(ctx, c, fmt.Sprintf("WITH rowchute_probe (%s) AS %s SELECT typeof(%s) FROM rowchute_probe WHERE %[3]s IS NOT NULL LIMIT 1",
				strings.Join(aliases, ", "), dbms.Subquery(query), aliases[i]))
			if err != nil {
				return nil, err
			}
			declared = ""
			if len(first) > 0 {
				declared = strings.ToUpper(first[0][0])
			}
		}
		columns[i] = column(declared)
		if info.DeclType == "" {
			columns[i].Ordered = false
		}
		if !c.utf8 {
			columns[i].Bytewise = nil
		}
		// Without its declared type, the driver leaves a date as it was written.
		columns[i].Name, columns[i].Select = info.Name, dbms.Around("+", "")
	}
	return columns, nil
}

// column follows SQLite's rules of affinity. Any column can hold any value, so
// only text and binary, which hold them all, are promised.
func column(declared string) dbms.Column {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	expect := func(t udx.Type, read udx.Reader) dbms.Column {
		return dbms.Column{Field: udx.Field{Type: t, Read: read}}
	}
	switch {
	case has("INT"):
		c := expect(udx.Type{Kind: udx.Integer}, number)
		c.Ordered = true
		return c
	case has("CHAR", "CLOB", "TEXT"):
		c := dbms.Of(udx.Text)
		c.Bytewise = dbms.Around("CAST(", " AS TEXT) COLLATE BINARY")
		return c
	case has("BLOB", "BINARY"):
		return dbms.Of(udx.Binary)
	case has("REAL", "FLOAT", "DOUBLE"):
		return expect(udx.Type{Kind: udx.Float}, number)
	case has("NUM", "DEC"):
		return expect(udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}, number)
	case has("BOOL"):
		return expect(udx.Type{Kind: udx.Boolean}, dbms.Boolean)
	case has("TIMESTAMPTZ", "TIMESTAMP WITH "):
		return expect(udx.Type{Kind: udx.TimestampTZ}, moment)
	case has("TIMESTAMP", "DATETIME"):
		return expect(udx.Type{Kind: udx.Timestamp}, moment)
	case has("DATE"):
		return expect(udx.Type{Kind: udx.Date}, moment)
	case has("TIME"):
		return expect(udx.Type{Kind: udx.Time}, moment)
	}
	return dbms.Of(udx.Text)
}

func number(dst, v []byte) ([]byte, bool) {
	_, _, plain := value.Plain(v)
	return append(dst, v...), plain || value.IsExponentForm(v) || value.IsOddNumber(v)
}

func moment(dst, v []byte) ([]byte, bool) {
	var m value.Moment
	return append(dst, v...), m.Parse(v)
}
