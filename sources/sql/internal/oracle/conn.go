package oracle

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"net/url"
	"slices"

	ora "github.com/sijms/go-ora/v2"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// The driver holds all the rows of a fetch in memory, each LOB whole.
const rowsPerFetch, largeRowsPerFetch = "1000", "4"

// largeTypes are the driver's names for the types whose values have no useful bound.
var largeTypes = []string{"OCIClobLocator", "OCIBlobLocator", "LONG", "LongVarChar", "LongRaw", "LongVarRaw"}

// server opens the connections of one load.
type server struct {
	location *dbms.Location
	url      *url.URL
	// largeRows is set once a column of one of the largeTypes has been described.
	largeRows bool
}

// driverURL adds the size of a fetch, unless the user has chosen it.
func (s *server) driverURL() string {
	native, query := *s.url, s.url.Query()
	switch {
	case query.Has("prefetch_rows"):
	case s.largeRows:
		query.Set("prefetch_rows", largeRowsPerFetch)
	default:
		query.Set("prefetch_rows", rowsPerFetch)
	}
	native.RawQuery = query.Encode()
	return native.String()
}

func (s *server) connect(ctx context.Context) (dbms.Conn, error) {
	c := &conn{server: s}
	c.login = c.loginWithDriver
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

type conn struct {
	dbms.DriverConn
	server *server
	// login opens the driver's connection, and sets socket to what lies under it.
	login  func(ctx context.Context, url string) (dbms.DriverConn, error)
	socket net.Conn
	// url is the one that the connection was opened with.
	url string
}

// open logs in, and closes the connection that there was before.
func (c *conn) open(ctx context.Context) error {
	url := c.server.driverURL()
	opened, err := c.login(ctx, url)
	if err != nil {
		return err
	}
	if c.Conn != nil {
		_ = c.Close() // nothing was written, so nothing can be lost
	}
	c.DriverConn, c.url = opened, url
	return nil
}

const session = "ALTER SESSION SET TIME_ZONE = '+00:00' NLS_DATE_LANGUAGE = 'AMERICAN' " +
	"NLS_CALENDAR = 'GREGORIAN' NLS_NUMERIC_CHARACTERS = '.,'"

func (c *conn) loginWithDriver(ctx context.Context, url string) (dbms.DriverConn, error) {
	connector := ora.NewConnector(url).(*ora.OracleConnector)
	connector.Dialer(c)
	opened, err := dbms.Connect(ctx, connector, session)
	if err != nil {
		return opened, err
	}
	// The driver commits each statement until it has begun a transaction.
	_, err = opened.Conn.(driver.ConnBeginTx).BeginTx(ctx, driver.TxOptions{})
	if err == nil {
		err = opened.Exec(ctx, "SET TRANSACTION READ ONLY")
	}
	if err != nil {
		return opened, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// DialContext is the driver's dialer. After a redirect, the last socket is the one in use.
func (c *conn) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := c.server.location.DialContext(ctx, network, address)
	if err == nil {
		c.socket = socket
	}
	return socket, err
}

// Describe logs in again when it first meets a LOB, since the driver fixes the size
// of a fetch at the login. Every table is described before any is read, so they
// still share one snapshot.
func (c *conn) Describe(ctx context.Context, query string) ([]dbms.Column, error) {
	empty := "SELECT * FROM " + dbms.Subquery(query) + " WHERE 1 = 0"
	columns, err := c.Probe(ctx, empty, func(t dbms.DriverType) dbms.Column {
		c.server.largeRows = c.server.largeRows || slices.Contains(largeTypes, t.Name)
		precision, scale := t.Digits()
		return column(t.Name, t.Length(), precision, scale)
	})
	if err != nil || c.url == c.server.driverURL() {
		return columns, err
	}
	return columns, c.open(ctx)
}

// Query closes the socket on a cancel, which the driver heeds only during the first fetch.
func (c *conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	socket := c.socket
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	defer stop()
	return c.DriverConn.Query(ctx, selecting(query), columns, fn)
}
