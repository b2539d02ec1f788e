package dbms

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// DriverConn is most of a Conn, on a database/sql driver. It leaves that package
// out, which would retry on another connection and convert each value twice.
type DriverConn struct{ driver.Conn }

// Connect opens a connection and runs statements that set it up.
func Connect(ctx context.Context, connector driver.Connector, setup ...string) (DriverConn, error) {
	login, cancel := context.WithTimeout(ctx, ConnectTimeout)
	defer cancel()
	conn, err := connector.Connect(login)
	if err != nil {
		return DriverConn{}, err
	}
	c := DriverConn{conn}
	if err := c.Exec(ctx, setup...); err != nil {
		return DriverConn{}, errors.Join(err, c.Close())
	}
	return c, nil
}

// Exec runs statements that return no rows.
func (c DriverConn) Exec(ctx context.Context, statements ...string) error {
	for _, text := range statements {
		statement, err := c.prepare(ctx, text)
		if err != nil {
			return err
		}
		_, err = statement.(driver.StmtExecContext).ExecContext(ctx, nil)
		if err = errors.Join(err, statement.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (c DriverConn) prepare(ctx context.Context, text string) (driver.Stmt, error) {
	return c.Conn.(driver.ConnPrepareContext).PrepareContext(ctx, text)
}

// WithRows runs a query and lends its rows to fn. If fn fails, the query is
// cancelled rather than read to its end.
func (c DriverConn) WithRows(ctx context.Context, query string, fn func(driver.Rows) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	statement, err := c.prepare(ctx, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, nil)
	if err != nil {
		return err
	}
	if err := fn(rows); err != nil {
		cancel()
		_ = rows.Close() // it can only repeat the cancel
		return err
	}
	return rows.Close()
}

// DriverType is what a driver knows of a column.
type DriverType struct {
	Name  string
	rows  driver.Rows
	index int
}

// Length returns the length of a text or binary type.
func (t DriverType) Length() int {
	length, _ := t.rows.(driver.RowsColumnTypeLength).ColumnTypeLength(t.index)
	return int(length)
}

// Digits returns a type's precision and scale.
func (t DriverType) Digits() (precision, scale int) {
	p, s, _ := t.rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(t.index)
	return int(p), int(s)
}

// Columns maps the types of a driver's result.
func Columns(rows driver.Rows, mapping func(DriverType) Column) []Column {
	var columns []Column
	for i, name := range rows.Columns() {
		c := mapping(DriverType{rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i), rows, i})
		c.Name = name
		columns = append(columns, c)
	}
	return columns
}

// Probe runs a query that gives no rows, and maps the types of its result.
func (c DriverConn) Probe(ctx context.Context, query string, mapping func(DriverType) Column) (columns []Column, err error) {
	err = c.WithRows(ctx, query, func(rows driver.Rows) error {
		columns = Columns(rows, mapping)
		return nil
	})
	return columns, err
}

// Query implements Conn.
func (c DriverConn) Query(ctx context.Context, query string, columns []Column, fn func([][]byte) error) error {
	return c.WithRows(ctx, query, func(rows driver.Rows) error { return EachRow(rows, columns, fn) })
}

// EachRow calls fn with the text of each of a driver's rows.
func EachRow(rows driver.Rows, columns []Column, fn func([][]byte) error) error {
	width := len(rows.Columns())
	if columns == nil {
		columns = make([]Column, width)
	}
	if err := CheckWidth(width, columns); err != nil {
		return err
	}
	values, row, buffers := make([]driver.Value, width), make([][]byte, width), make([][]byte, width)
	for i := range buffers {
		buffers[i] = make([]byte, 0, 64)
	}
	for {
		// Only a bare io.EOF is the end: a wrapped one is a lost connection.
		if err := rows.Next(values); err == io.EOF { //nolint:errorlint
			return nil
		} else if errors.Is(err, driver.ErrBadConn) {
			return errors.New("lost the connection")
		} else if err != nil {
			return err
		}
		for i, v := range values {
			switch v := v.(type) {
			case nil:
				row[i] = nil
			case []byte:
				row[i] = v
				if v == nil {
					row[i] = buffers[i][:0]
				}
			case int64:
				row[i] = strconv.AppendInt(buffers[i][:0], v, 10)
			default:
				var ok bool
				if buffers[i], ok = appendValue(buffers[i][:0], v, &columns[i].Type); !ok {
					return fmt.Errorf("the driver gave a %T for column %q", v, rows.Columns()[i])
				}
				row[i] = buffers[i]
			}
		}
		if err := fn(row); err != nil {
			return err
		}
	}
}

func appendValue(dst []byte, v driver.Value, t *udx.Type) ([]byte, bool) {
	switch v := v.(type) {
	case int:
		return strconv.AppendInt(dst, int64(v), 10), true
	case string:
		return append(dst, v...), true
	case bool:
		return strconv.AppendBool(dst, v), true
	case float32:
		return value.AppendFloat(dst, float64(v), 32), true
	case float64:
		if t.Kind != udx.Float && !math.IsInf(v, 0) { // SQLite keeps decimals as floats
			return strconv.AppendFloat(dst, v, 'f', -1, 64), true
		}
		return value.AppendFloat(dst, v, cmp.Or(t.Bits, 64)), true
	case time.Time:
		return value.AppendTime(dst, v, t.Kind), true
	}
	return dst, false
}
