package oracle

import (
	"context"
	"database/sql/driver"
	"net"
	"slices"
	"testing"

	ora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/configurations"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// stalled stands in for the driver's connection, statement and rows. Its one column
// has a given type, and like the driver it waits for a fetch on its socket alone.
type stalled struct {
	driver.Conn
	driver.Stmt
	columnType ora.TNSType
	socket     net.Conn
	fetching   func()
}

func (s *stalled) PrepareContext(context.Context, string) (driver.Stmt, error) { return s, nil }
func (s *stalled) QueryContext(context.Context, []driver.NamedValue) (driver.Rows, error) {
	return s, nil
}

func (s *stalled) Close() error                                      { return nil }
func (s *stalled) Columns() []string                                 { return []string{"c"} }
func (s *stalled) ColumnTypeDatabaseTypeName(int) string             { return s.columnType.String() }
func (s *stalled) ColumnTypeLength(int) (int64, bool)                { return 0, false }
func (s *stalled) ColumnTypePrecisionScale(int) (int64, int64, bool) { return 0, 0, false }

func (s *stalled) Next([]driver.Value) error {
	s.fetching()
	_, err := s.socket.Read(make([]byte, 1))
	return err
}

// openOn returns a connection on a stand-in, and the size of a fetch at each of its logins.
func openOn(t *testing.T, standIn *stalled, properties string) (*conn, *[]int) {
	l, err := dbms.ParseLocation("oracle://u@127.0.0.1/service" + properties)
	if err != nil {
		t.Fatal(err)
	}
	native, err := nativeURL(l)
	if err != nil {
		t.Fatal(err)
	}
	c, sizes := &conn{server: &server{location: l, url: native}}, new([]int)
	c.login = func(_ context.Context, url string) (dbms.DriverConn, error) {
		config, err := configurations.ParseConfig(url)
		*sizes = append(*sizes, config.PrefetchRows)
		c.socket, _ = net.Pipe()
		standIn.socket = c.socket
		return dbms.DriverConn{Conn: standIn}, err
	}
	if err := c.open(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c, sizes
}

func TestLOBsAreFetchedAFewAtATime(t *testing.T) {
	for _, test := range []struct {
		columnType ora.TNSType
		properties string
		want       []int
	}{
		{ora.NUMBER, "", []int{1000}},
		{ora.OCIClobLocator, "", []int{1000, 4}},
		{ora.OCIBlobLocator, "", []int{1000, 4}},
		{ora.LongRaw, "", []int{1000, 4}},
		{ora.OCIBlobLocator, "?prefetch_rows=200", []int{200}},
	} {
		c, sizes := openOn(t, &stalled{columnType: test.columnType}, test.properties)
		for range 2 {
			if _, err := c.Describe(t.Context(), "SELECT c FROM t"); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(*sizes, test.want) {
			t.Errorf("%s%s: the logins fetch %v rows, want %v", test.columnType, test.properties, *sizes, test.want)
		}
	}
}

func TestACancelEndsAStalledFetch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c, _ := openOn(t, &stalled{fetching: cancel}, "")
	if _, err := dbms.Strings(ctx, c, "SELECT c FROM t"); err == nil {
		t.Error("the stalled fetch passed for the end of the rows")
	}
}
