// Package vertica is the SQL source's dialect for Vertica.
package vertica

import (
	"bytes"
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vertica/vertica-sql-go/parse"

	"github.com/rowchute/rowchute/internal/sqldialect"
	"github.com/rowchute/rowchute/internal/value"
	"github.com/rowchute/rowchute/internal/verticaconn"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// rowsInMemory is how much of a result the driver holds. It takes in a whole
// result before it hands over any, and keeps the rest on disk.
const rowsInMemory = 256

// Dialect returns the dialect.
func Dialect() *dbms.Dialect {
	return &dbms.Dialect{
		Prepare: prepare, Quote: sqldialect.Quote, Text: literal, Limit: dbms.Limit, Tables: tables, Constraints: constraints,
		// A bare string takes the type of the column, and the session is in UTC.
		Moment: func(_ udx.Kind, text string) string { return literal(text) },
		Bucket: func(column string, _ udx.Kind, n int) string { return fmt.Sprintf("HASH(%s) %% %d", column, n) },
	}
}

func literal(text string) string { return sqldialect.Vertica.Literal(text) }

func tables(schema string) string {
	name := "CURRENT_SCHEMA()"
	if schema != "" {
		name = literal(schema)
	}
	return "SELECT table_schema, table_name, CASE WHEN is_temp_table THEN 0 ELSE 1 END FROM v_catalog.tables WHERE lower(table_schema) = lower(" + name + ")"
}

func constraints(schema, table string) string {
	return `SELECT c.column_name, CASE WHEN c.is_nullable THEN 0 ELSE 1 END, COALESCE(k.ordinal_position, 0), 0 FROM v_catalog.columns c
		LEFT JOIN v_catalog.primary_keys k ON k.table_schema = c.table_schema AND k.table_name = c.table_name AND k.column_name = c.column_name
		WHERE c.table_schema = ` + literal(schema) + " AND c.table_name = " + literal(table)
}

func prepare(l *dbms.Location) (dbms.Connector, error) {
	config, err := verticaconn.Parse("vertica:" + l.Database)
	if err != nil {
		return nil, err
	}
	if l.Guard != nil && config.LoadBalance {
		return nil, udx.Usagef("connection_load_balance could lead to any host; use a named connection for it")
	}
	for _, host := range config.Hosts {
		if err := l.Allow("tcp", host); err != nil {
			return nil, err
		}
	}
	config.Password, l.Hosts, l.Database = cmp.Or(config.Password, l.Password), config.Hosts[:1], config.Database
	return func(ctx context.Context) (dbms.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dbms.ConnectTimeout)
		defer cancel()
		session, err := config.Connect(ctx)
		if err != nil {
			return nil, err
		}
		for _, statement := range []string{
			"SET TIME ZONE TO 'UTC'", "SET DATESTYLE TO ISO", "SET INTERVALSTYLE TO PLAIN",
			"SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY", "COMMIT", // which holds from the next transaction
		} {
			if _, err := session.Strings(ctx, statement); err != nil {
				session.Close()
				return nil, err
			}
		}
		session.RowsInMemory = rowsInMemory
		return conn{session}, nil
	}, l.AllowFiles(config.CAFile, config.CertFile, config.KeyFile)
}

type conn struct{ session *verticaconn.Conn }

func (c conn) run(ctx context.Context, query string) (driver.Rows, error) {
	// The driver would run each, and a COPY could read this machine's files.
	if len(parse.SplitStatements(query)) > 1 {
		return nil, errors.New("only one statement can be run")
	}
	return c.session.Query(ctx, query)
}

func (c conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	rows, err := c.run(ctx, "SELECT * FROM "+dbms.Subquery(query)+" q LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return dbms.Columns(rows, column), nil
}

func (c conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	rows, err := c.run(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	return dbms.EachRow(rows, columns, fn)
}

func (c conn) Close() error {
	c.session.Close()
	return nil
}

// asText goes round the driver, which turns decimals into floats and gives
// timestamps a zone. The length fits the widest decimal.
func asText(column string) string { return "CAST(" + column + " AS VARCHAR(1100))" }

func column(t dbms.DriverType) dbms.Column {
	precision, scale := t.Digits()
	clock := func(kind udx.Kind) udx.Type { return udx.Type{Kind: kind, Scale: min(precision, 6)} }
	c := dbms.Of(udx.Text)
	switch t.Name {
	case "BOOL":
		return dbms.Of(udx.Boolean)
	case "INT":
		return dbms.Integer(0)
	case "FLOAT": // not Ordered: NaN is neither below a bound nor above it
		c.Type.Kind, c.Select, c.Spell = udx.Float, selectFloat, spellFloat
		return c
	case "CHAR", "VARCHAR", "LONG VARCHAR":
		return dbms.Typed(udx.Type{Kind: udx.Text, Length: t.Length()})
	case "BINARY", "VARBINARY", "LONG VARBINARY":
		return dbms.Typed(udx.Type{Kind: udx.Binary, Length: t.Length()})
	case "UUID":
		return dbms.Of(udx.UUID)
	case "NUMERIC":
		c = dbms.Decimal(precision, scale)
		if c.Spell = value.ReadNumber; precision > math.MaxUint8 { // the driver keeps only 8 bits of the scale
			c.Type = udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}
		}
	case "DATE":
		c = dbms.Sorted(udx.Type{Kind: udx.Date}, nil)
	case "TIME":
		c = dbms.Expected(clock(udx.Time))
		c.Ordered = true
	case "TIMETZ":
		c = dbms.Expected(clock(udx.TimeTZ))
	case "TIMESTAMP":
		c = dbms.Sorted(clock(udx.Timestamp), nil)
	case "TIMESTAMPTZ":
		c = dbms.Sorted(clock(udx.TimestampTZ), spellZoned)
	default:
		if fields, ok := strings.CutPrefix(t.Name, "INTERVAL "); ok {
			return interval(fields)
		}
		return c // arrays and rows come as JSON
	}
	c.Select = asText
	return c
}

// selectFloat gets all of a float's bits from a server that prints 15 digits: it
// asks for those, and for what they leave out.
func selectFloat(column string) string {
	return fmt.Sprintf("%[1]s || ' ' || %[2]s", asText(column), asText(column+" - CAST("+asText(column)+" AS FLOAT)"))
}

func spellFloat(dst, v []byte) ([]byte, bool) {
	printed, remainder, _ := bytes.Cut(v, []byte(" "))
	f, err := strconv.ParseFloat(string(printed), 64)
	if rest, _ := strconv.ParseFloat(string(remainder), 64); rest != 0 && !math.IsNaN(rest) { // it is NaN beside an infinity
		f += rest
	}
	return value.AppendFloat(dst, f, 64), err == nil
}

// spellZoned moves the era, which may come before the zone.
func spellZoned(dst, v []byte) ([]byte, bool) {
	if before, after, bc := bytes.Cut(v, []byte(" BC")); bc {
		return append(append(append(dst, before...), after...), " BC"...), true
	}
	return append(dst, v...), true
}

func interval(fields string) dbms.Column {
	c, widest := dbms.Typed(udx.Type{Kind: udx.Interval, Scale: 6}), "DAY TO SECOND"
	// The server leaves out the parts at either end that are zero.
	c.Spell = func(dst, v []byte) ([]byte, bool) {
		text, negative := strings.CutPrefix(string(v), "-")
		switch {
		case !strings.Contains(text, ":"):
			text += " 00:00"
		case !strings.Contains(text, " "):
			text = "0 " + text
		}
		if strings.Count(text, ":") == 1 {
			text += ":00"
		}
		if negative {
			text = "-" + text
		}
		return dbms.DaysAndTime(dst, []byte(text))
	}
	if strings.HasPrefix(fields, "YEAR") || fields == "MONTH" {
		c.Spell, widest = dbms.YearsAndMonths, "YEAR TO MONTH"
	}
	if c.Fix = "cast the column to VARCHAR in --query"; fields != widest {
		c.Select = dbms.Around("CAST(", " AS INTERVAL "+widest+")")
	}
	return c
}
