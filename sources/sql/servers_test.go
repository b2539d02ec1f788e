package sql_test

import (
	"cmp"
	stdsql "database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/testenv/mysqltest"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/sparktest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var (
	stops     []func()
	databases atomic.Int64

	postgreses = map[string]*pgtest.Installation{"postgres": pgtest.Debian, "postgres18": pgtest.Version18}
	mysqls     = map[string]mysqltest.Installation{"mariadb": mysqltest.MariaDB, "mysql": mysqltest.MySQL}

	mysqlServers = map[string]func() (*mysqltest.Server, error){
		"mariadb": startOnce(mysqltest.MariaDB),
		// No TLS, and the same size of packet as MariaDB has.
		"mysql": startOnce(mysqltest.MySQL, "--tls-version=", "--max-allowed-packet=16M", "--performance-schema=OFF"),
	}
	sparkServer = sync.OnceValues(func() (*sparktest.Server, error) {
		s, err := sparktest.Start("spark.sql.session.timeZone=Asia/Kolkata")
		if err == nil {
			stops = append(stops, s.Stop)
		}
		return s, err
	})
)

func startOnce(installation mysqltest.Installation, options ...string) func() (*mysqltest.Server, error) {
	return sync.OnceValues(func() (*mysqltest.Server, error) {
		// The zone and the mode must not show in the results.
		s, err := installation.Start(append(options, "--default-time-zone=+05:30", "--sql-mode=NO_BACKSLASH_ESCAPES")...)
		if err == nil {
			stops = append(stops, s.Stop)
		}
		return s, err
	})
}

// servers are all that the tests run on. Some are of one kind, and share a dialect.
var servers = []string{"postgres", "postgres18", "mariadb", "mysql", "sqlite", "vertica", "spark", "sqlserver", "oracle"}

func kindOf(server string) string {
	return cmp.Or(map[string]string{"postgres18": "postgres", "mariadb": "mysql"}[server], server)
}

func TestMain(m *testing.M) {
	pgtest.Main(m)
	for _, stop := range stops {
		stop()
	}
}

// database is an empty database of a test's own.
type database struct {
	server, kind, url string
	quote             func(string) string
	run               func(statement string) error
	// timestamp is the name of the type that has no zone.
	timestamp string
	t         *testing.T
}

func (d *database) exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		if err := d.run(statement); err != nil {
			d.t.Fatalf("%.300s: %v", statement, err)
		}
	}
}

// create makes a table, and fills it with rows that are each a list of SQL values.
func (d *database) create(table, columns string, rows ...string) {
	d.t.Helper()
	statement := "CREATE TABLE " + table + " (" + columns + ")"
	if d.kind == "spark" {
		statement = strings.ReplaceAll(statement, " PRIMARY KEY", "") + " USING parquet"
	}
	d.exec(statement)
	d.insert(table, rows...)
}

func (d *database) insert(table string, rows ...string) {
	d.t.Helper()
	size := 1000
	if d.kind == "oracle" {
		size = 1
	}
	for chunk := range slices.Chunk(rows, size) {
		d.exec("INSERT INTO " + table + " VALUES (" + strings.Join(chunk, "), (") + ")")
	}
}

// at spells a timestamp.
func (d *database) at(text string) string {
	return map[string]string{"oracle": "TIMESTAMP ", "spark": "TIMESTAMP_NTZ "}[d.kind] + "'" + text + "'"
}

func (d *database) table(name string) *sql.Source {
	s := sql.New()
	s.URL, s.Table = d.url, name
	return s
}

func (d *database) query(text string) *sql.Source {
	s := sql.New()
	s.URL, s.Query = d.url, text
	return s
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, server string) *database {
	t.Helper()
	d := &database{server: server, kind: kindOf(server), quote: sqldialect.Quote, timestamp: "TIMESTAMP", t: t}
	name := fmt.Sprint("test", databases.Add(1))
	switch d.kind {
	case "postgres":
		d.url = postgreses[server].URL(t)
		d.run = func(statement string) error { pgtest.Query(t, d.url, statement); return nil }
		// None of these may show in the results.
		for _, setting := range []string{"DateStyle = 'German'", "TimeZone = 'Asia/Kolkata'", "IntervalStyle = sql_standard", "extra_float_digits = -3", "bytea_output = escape"} {
			d.exec("ALTER DATABASE " + filepath.Base(d.url) + " SET " + setting)
		}
	case "mysql":
		mysqls[server].Need(t)
		s := must(mysqlServers[server]())
		d.url, d.quote, d.timestamp, d.run = strings.TrimSuffix(s.URL(), mysqltest.Database)+name, dbms.Backquote, "DATETIME(6)", s.Exec
		d.exec("CREATE DATABASE " + name)
		d.run = func(statement string) error { return s.Exec("USE " + name + "; " + statement) }
	case "sqlite":
		path := filepath.Join(t.TempDir(), "a b#%.db")
		d.url, d.run = "sqlite:"+path, runner(t, "sqlite", path)
		d.exec("PRAGMA journal_mode = WAL")
	case "spark":
		sparktest.Need(t)
		s := must(sparkServer())
		d.url, d.quote, d.timestamp = strings.TrimSuffix(s.URL(), "default")+name, dbms.Backquote, "TIMESTAMP_NTZ"
		d.run = func(statement string) error { return s.Exec(statement) }
		d.exec("CREATE DATABASE " + name)
		d.run = func(statement string) error { return s.Exec("USE "+name, statement) }
	case "vertica":
		d.url = verticatest.URL(t)
		d.run = func(statement string) error {
			_, err := verticatest.Try(d.url, statement)
			return err
		}
	default:
		openExternal(t, d)
	}
	return d
}

// openExternal uses a scratch database that the environment names, in the
// driver's own URL, and drops the tables that the test makes.
func openExternal(t *testing.T, d *database) {
	variable := "ROWCHUTE_TEST_" + strings.ToUpper(d.kind)
	d.url = os.Getenv(variable)
	if d.url == "" {
		t.Skip("set " + variable + " to the URL of an empty database")
	}
	if d.kind == "sqlserver" {
		d.timestamp = "DATETIME2"
	}
	run := runner(t, d.kind, d.url)
	d.run = func(statement string) error {
		err := run(statement)
		if rest, ok := strings.CutPrefix(statement, "CREATE TABLE "); ok && err == nil {
			table, _, _ := strings.Cut(rest, " (")
			t.Cleanup(func() { d.exec("DROP TABLE " + table) })
		}
		return err
	}
}

func runner(t *testing.T, driver, location string) func(string) error {
	db := must(stdsql.Open(driver, location))
	t.Cleanup(func() { db.Close() })
	return func(statement string) error {
		_, err := db.Exec(statement)
		return err
	}
}

// each runs a test on every server but those of the kinds named.
func each(t *testing.T, test func(*testing.T, *database), except ...string) {
	for _, server := range servers {
		if !slices.Contains(except, kindOf(server)) {
			on(t, server, test)
		}
	}
}

func on(t *testing.T, server string, test func(*testing.T, *database)) {
	t.Run(server, func(t *testing.T) { test(t, open(t, server)) })
}

// eachOf runs a test on every server of one kind.
func eachOf(t *testing.T, kind string, test func(*testing.T, *database)) {
	for _, server := range servers {
		if kindOf(server) == kind {
			on(t, server, test)
		}
	}
}

// series returns a derived table whose column seq has the numbers from 1 to n.
func (d *database) series(n int) string {
	switch d.server {
	case "mariadb":
		return fmt.Sprint("seq_1_to_", n)
	case "mysql":
		return fmt.Sprintf("JSON_TABLE(CONCAT('[', REPEAT('0,', %d), '0]'), '$[*]' COLUMNS (seq FOR ORDINALITY)) series", n-1)
	}
	return fmt.Sprintf("generate_series(1, %d) seq", n)
}

func read(t *testing.T, s *sql.Source, req udx.Request) *udxtest.Recorder {
	t.Helper()
	out, err := udxtest.Read(t.Context(), s, req)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// lines returns each record's values that are not NULL, joined by "|".
func lines(out *udxtest.Recorder) []string {
	var lines []string
	for _, record := range out.Records {
		var texts []string
		for _, v := range record.Values {
			texts = append(texts, v.Text)
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	return lines
}

// expect compares records, in any order, with a list that spaces separate.
func expect(t *testing.T, out *udxtest.Recorder, want string) {
	t.Helper()
	got := slices.Sorted(slices.Values(lines(out)))
	if !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func expectError(t *testing.T, s *sql.Source, req udx.Request, want string) {
	t.Helper()
	if _, err := udxtest.Read(t.Context(), s, req); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
