// Package oracle is the SQL source's dialect for Oracle.
package oracle

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	ora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/configurations"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Dialect returns the dialect.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: sqldialect.Quote, Text: dbms.Text, Moment: moment, Tables: tables, Constraints: constraints,
		Limit: func(statement string, n int64) string {
			return fmt.Sprintf("%s FETCH FIRST %d ROWS ONLY", statement, n)
		},
		Bucket: func(column string, _ udx.Kind, n int) string { return fmt.Sprintf("ORA_HASH(%s, %d)", column, n-1) },
	}
}

func moment(kind udx.Kind, text string) string {
	switch {
	case kind == udx.TimestampTZ:
		text += " +00:00"
	case !strings.Contains(text, "."): // beside a TIMESTAMP, a DATE column is converted and its index goes unused
		return "TO_DATE(" + dbms.Text(text) + ", 'YYYY-MM-DD HH24:MI:SS')"
	}
	return "TIMESTAMP " + dbms.Text(text)
}

func tables(schema string) string {
	where := "owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')"
	if schema != "" {
		where = "LOWER(owner) = LOWER(" + dbms.Text(schema) + ")"
	}
	return `SELECT owner, object_name, CASE WHEN object_type = 'TABLE' AND generated = 'N' AND secondary = 'N' THEN 1 ELSE 0 END
		FROM all_objects WHERE object_type IN ('TABLE', 'VIEW', 'SYNONYM') AND object_name NOT LIKE 'BIN$%' AND ` + where
}

func constraints(schema, table string) string {
	return `SELECT c.column_name, CASE c.nullable WHEN 'N' THEN 1 ELSE 0 END, k.position, 0 FROM all_tab_columns c
		LEFT JOIN all_constraints p ON p.owner = c.owner AND p.table_name = c.table_name AND p.constraint_type = 'P' AND p.validated = 'VALIDATED'
		LEFT JOIN all_cons_columns k ON k.owner = p.owner AND k.constraint_name = p.constraint_name AND k.column_name = c.column_name
		WHERE c.owner = ` + dbms.Text(schema) + " AND c.table_name = " + dbms.Text(table)
}

func prepare(l *dbms.Location) (dbms.Connector, error) {
	native, err := nativeURL(l)
	if err != nil {
		return nil, err
	}
	l.SearchPath = strings.ToUpper(l.User)
	return (&server{location: l, url: native}).connect, nil
}

// nativeURL returns a location as the driver reads it.
func nativeURL(l *dbms.Location) (*url.URL, error) {
	query := url.Values{}
	if l.JDBC {
		if err := parseJDBC(l, query); err != nil {
			return nil, err
		}
	}
	for _, key := range []string{"ssl", "ssl verify"} {
		// The driver takes any word that it does not know to mean false.
		v, err := dbms.Choose(l, key, query.Get(key), map[string]string{"true": "true", "enable": "true", "false": "false", "disable": "false"})
		if err != nil {
			return nil, err
		}
		if v != "" {
			query.Set(key, v)
		}
	}
	for _, key := range []string{"sid", "instance name", "wallet", "wallet password", "encryption", "data integrity", "prefetch_rows"} {
		if v := l.Take(key); v != "" {
			query.Set(key, v)
		}
	}
	l.DefaultPort("1521")
	query["server"] = l.Hosts[1:]
	native := &url.URL{Scheme: "oracle", User: url.UserPassword(l.User, l.Password), Host: l.Hosts[0], Path: "/" + l.Database, RawQuery: query.Encode()}
	if query.Has("connStr") {
		servers, _ := configurations.ExtractServers(query.Get("connStr")) // the driver reports a bad descriptor
		native.Host, l.Hosts = net.JoinHostPort("", "0"), nil
		for _, server := range servers {
			l.Hosts = append(l.Hosts, net.JoinHostPort(server.Addr, strconv.Itoa(server.Port)))
		}
	}
	if _, err := url.Parse(native.String()); err != nil { // the driver would quote the password
		return nil, udx.Usagef("the source's URL has a host that is not valid")
	}
	l.Database = cmp.Or(l.Database, query.Get("sid"), query.Get("connStr"))
	return native, l.AllowFiles(query.Get("wallet"))
}

// parseJDBC reads thin:[USER/PASSWORD]@, then HOST:PORT:SID, a descriptor, or
// [PROTOCOL:][//]HOST:PORT/SERVICE.
func parseJDBC(l *dbms.Location, query url.Values) error {
	kind, rest, _ := strings.Cut(l.Database, ":")
	quoted := strings.Index(rest, `"@`) + 1 // a password in quotes may hold anything
	head, properties, _ := strings.Cut(rest[quoted:], "?")
	at := quoted + strings.LastIndexByte(head, '@')
	if !strings.EqualFold(kind, "thin") || at < 0 || secret.AmbiguousAddress(":?"+properties) {
		return udx.Usagef(`cannot read the source's URL: write jdbc:oracle:thin:USER/"PASSWORD"@//HOST:PORT/SERVICE`)
	}
	user, password, _ := strings.Cut(rest[:at], "/")
	l.User, l.Password, l.Database, rest = user, cmp.Or(strings.Trim(password, `"`), l.Password), "", rest[at+1:]
	upper := strings.ToUpper(rest)
	if strings.HasPrefix(rest, "(") {
		if strings.Contains(upper, "SECURITY") || strings.Contains(rest, "?") {
			return udx.Usagef("rowchute cannot honour a descriptor's SECURITY section or properties; write oracle://HOST:PORT/SERVICE?ssl=true&wallet=FOLDER")
		}
		query.Set("connStr", rest)
		query.Set("ssl", strconv.FormatBool(strings.Contains(upper, "TCPS")))
		return nil
	}
	if strings.HasPrefix(upper, "TCPS:") {
		query.Set("ssl", "true")
	}
	if strings.HasPrefix(upper, "TCPS:") || strings.HasPrefix(upper, "TCP:") {
		_, rest, _ = strings.Cut(rest, ":")
	}
	address, properties, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	if parts := strings.Split(address, ":"); len(parts) == 3 && !strings.Contains(address, "/") {
		address = parts[0] + ":" + parts[1]
		query.Set("sid", parts[2])
	}
	return l.ParseAddress(address + "?" + properties)
}

// selecting makes a query start with a word by which the driver knows to fetch its rows.
func selecting(query string) string {
	if regexp.MustCompile(`(?i)^\s*(select|with)\b`).MatchString(query) {
		return query
	}
	return "SELECT * FROM " + dbms.Subquery(query)
}

// column maps a type by the driver's name for it. Dates and intervals are read as
// text: the driver moves dates into a zone, and cuts intervals to microseconds.
func column(name string, length, precision, scale int) dbms.Column {
	c := dbms.Of(udx.Text)
	switch name {
	case "NUMBER":
		switch {
		case scale == math.MaxUint8: // the driver's mark of a floating point
			return dbms.AnyDecimal()
		case scale == 0 && precision <= 18:
			return dbms.Integer(0)
		}
		return dbms.Decimal(precision, int(int8(scale)))
	case "IBFloat":
		return dbms.Float(32)
	case "IBDouble":
		return dbms.Float(0)
	case "NCHAR", "CHAR": // VARCHAR2 is the first
		c.Type.Chars = length
	case "LONG", "LongVarChar", "OCIClobLocator", "ROWID", "UROWID":
	case "RAW", "LongRaw", "LongVarRaw", "OCIBlobLocator":
		return dbms.Of(udx.Binary)
	case "DATE":
		return dated(udx.Timestamp, 0, "TO_CHAR(", ", 'YYYY-MM-DD HH24:MI:SS BC')")
	case "TIMESTAMP", "TimeStampDTY":
		return dated(udx.Timestamp, 9, "TO_CHAR(", ", "+fineFormat+")")
	case "TIMESTAMPTZ", "TimeStampTZ_DTY", "TimeStampeLTZ", "TimeStampLTZ_DTY":
		return dated(udx.TimestampTZ, 9, "TO_CHAR(SYS_EXTRACT_UTC(", "), "+fineFormat+")")
	case "IntervalYM_DTY", "IntervalYM":
		c.Type.Kind, c.Select, c.Spell = udx.Interval, dbms.Around("TO_CHAR(", ")"), dbms.YearsAndMonths
	case "IntervalDS_DTY", "IntervalDS":
		c.Type, c.Select, c.Spell = udx.Type{Kind: udx.Interval, Scale: 9}, dbms.Around("TO_CHAR(", ")"), dbms.DaysAndTime
	case ora.Boolean.String():
		return dbms.Of(udx.Boolean)
	default:
		c.Unreadable = name
	}
	return c
}

const fineFormat = "'YYYY-MM-DD HH24:MI:SS.FF9 BC'"

func dated(kind udx.Kind, scale int, before, after string) dbms.Column {
	check := dbms.CheckMoment(udx.Timestamp)
	spell := func(dst, v []byte) ([]byte, bool) { return check(dst, bytes.TrimSuffix(v, []byte(" AD"))) }
	if kind == udx.TimestampTZ {
		spell = dbms.InUTC(spell)
	}
	c := dbms.Sorted(udx.Type{Kind: kind, Scale: scale}, spell)
	c.Select, c.Fix = dbms.Around(before, after), "read the column with TO_CHAR in --query"
	if scale > 0 {
		c.Read = dbms.CheckMoment(kind) // the driver does not report the digits, so they are measured
	}
	return c
}
