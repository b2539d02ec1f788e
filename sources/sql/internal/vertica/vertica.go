// Package vertica is the SQL source's dialect for Vertica.
package vertica

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vertica/vertica-sql-go/parse"

	"github.com/rowchute/rowchute/internal/client/verticaconn"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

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
	l.SearchPath = config.SearchPath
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
		return conn{session}, nil
	}, l.AllowFiles(config.CAFile, config.CertFile, config.KeyFile)
}

type conn struct{ session *verticaconn.Conn }

func (c conn) run(ctx context.Context, query string, fn func([][]byte) error) ([]*verticaconn.Column, error) {
	// The server would run each, and one could end the session's READ ONLY.
	if len(parse.SplitStatements(query)) > 1 {
		return nil, errors.New("only one statement can be run")
	}
	return c.session.Query(ctx, query, fn)
}

func (c conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	described, err := c.run(ctx, "SELECT * FROM "+dbms.Subquery(query)+" q LIMIT 0", func([][]byte) error { return nil })
	columns := make([]dbms.Column, len(described))
	for i, d := range described {
		columns[i] = column(d.DataTypeName, int(d.DataTypeMod))
		columns[i].Name = d.FieldName
	}
	return columns, err
}

func (c conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	_, err := c.run(ctx, query, func(row [][]byte) error {
		if err := dbms.CheckWidth(len(row), columns); err != nil {
			return err
		}
		return fn(row)
	})
	return err
}

func (c conn) Close() error {
	c.session.Close()
	return nil
}

// column maps a type by its modifier, which is negative if the type has no bounds.
func column(name string, modifier int) dbms.Column {
	const header = 4 // is added to a length or a precision
	clock := func(kind udx.Kind) udx.Type { return udx.Type{Kind: kind, Scale: min(modifier&0xF, 6)} }
	c := dbms.Of(udx.Text)
	switch name {
	case "BOOL":
		c.Type.Kind, c.Spell = udx.Boolean, dbms.Boolean
	case "INT":
		return dbms.Integer(0)
	case "FLOAT": // not Ordered: NaN is neither below a bound nor above it
		c.Type.Kind, c.Select, c.Spell = udx.Float, selectFloat, spellFloat
	case "BINARY", "VARBINARY", "LONG VARBINARY":
		c.Type.Kind, c.Spell = udx.Binary, verticaconn.AppendBinary
		fallthrough
	case "CHAR", "VARCHAR", "LONG VARCHAR":
		c.Type.Length = max(modifier-header, 0)
	case "UUID":
		return dbms.Of(udx.UUID)
	case "NUMERIC":
		c = dbms.AnyDecimal()
		if modifier >= header {
			c = dbms.Decimal((modifier-header)>>16, (modifier-header)&0xFFFF)
		}
		c.Spell = value.ReadNumber
	case "DATE":
		return dbms.Sorted(udx.Type{Kind: udx.Date}, nil)
	case "TIME":
		c = dbms.Expected(clock(udx.Time))
		c.Ordered = true
	case "TIMETZ":
		return dbms.Expected(clock(udx.TimeTZ))
	case "TIMESTAMP":
		return dbms.Sorted(clock(udx.Timestamp), nil)
	case "TIMESTAMPTZ":
		return dbms.Sorted(clock(udx.TimestampTZ), spellZoned)
	default: // arrays and rows come as JSON
		if fields, ok := strings.CutPrefix(name, "INTERVAL "); ok {
			return interval(fields)
		}
	}
	return c
}

// selectFloat gets all of a float's bits from a server that prints 15 digits: it
// asks for those, and for what they leave out.
func selectFloat(column string) string {
	text := dbms.Around("CAST(", " AS VARCHAR)")
	return text(column) + " || ' ' || " + text(column+" - CAST("+text(column)+" AS FLOAT)")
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
	c.Fix = "cast the column to VARCHAR in --query"
	if fields != widest {
		c.Select = dbms.Around("CAST(", " AS INTERVAL "+widest+")")
	}
	return c
}
