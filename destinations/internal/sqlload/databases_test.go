package sqlload_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/cli"
	"github.com/rowchute/rowchute/destinations/internal/sqlcheck"
	"github.com/rowchute/rowchute/destinations/postgres"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/destinations/vertica"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// asCommand makes the test program be rowchute, when it is in the environment.
const asCommand = "ROWCHUTE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main("test", plugins.All()...))
	}
	pgtest.Main(m)
}

// database is an empty database, seen by one test.
type database struct {
	*testing.T
	kind, url string
}

// eachDatabase runs a test on a new database of each kind.
func eachDatabase(t *testing.T, test func(db database)) {
	eachServer(t, test)
	on(t, "sqlite", test)
}

func eachServer(t *testing.T, test func(db database)) {
	on(t, "vertica", test)
	on(t, "postgres", test)
}

func on(t *testing.T, kind string, test func(db database)) {
	t.Run(kind, func(t *testing.T) {
		db := database{T: t, kind: kind}
		switch kind {
		case "vertica":
			db.url = verticatest.URL(t)
		case "postgres":
			db.url = pgtest.URL(t)
		default:
			db.url = "sqlite:" + filepath.Join(t.TempDir(), "a b?.db")
		}
		test(db)
	})
}

// destination returns the plugin, with parameters given as "name=value".
func (db database) destination(settings ...string) udx.Destination {
	d := map[string]udx.Destination{"vertica": vertica.New(), "postgres": postgres.New(), "sqlite": sqlite.New()}[db.kind]
	*d.Spec().Location = db.url
	for _, p := range d.Spec().Params {
		for _, setting := range settings {
			if text, ok := strings.CutPrefix(setting, p.Name+"="); ok {
				db.must(p.Set(text))
			}
		}
	}
	return d
}

// query runs a statement apart from any load, and returns a string for each
// value and nil for each NULL.
func (db database) query(statement string) (result [][]any) {
	db.Helper()
	switch db.kind {
	case "vertica":
		return verticatest.Query(db, db.url, statement)
	case "postgres":
		return pgtest.Query(db, db.url, statement)
	}
	path := strings.NewReplacer("?", "%3F", "#", "%23").Replace(strings.TrimPrefix(db.url, "sqlite:"))
	pool, err := sql.Open("sqlite", "file:"+path+"?_pragma=busy_timeout(20000)")
	db.must(err)
	defer pool.Close()
	rows, err := pool.Query(statement)
	db.must(err)
	defer rows.Close()
	for rows.Next() {
		names, _ := rows.Columns()
		values, row := make([]any, len(names)), make([]any, len(names))
		for i := range values {
			values[i] = new(sql.NullString)
		}
		db.must(rows.Scan(values...))
		for i, v := range values {
			if v := v.(*sql.NullString); v.Valid {
				row[i] = v.String
			}
		}
		result = append(result, row)
	}
	db.must(rows.Err())
	return result
}

func (db database) must(err error) {
	db.Helper()
	if err != nil {
		db.Fatal(err)
	}
}

func (db database) expect(statement string, want [][]any) {
	db.Helper()
	if got := db.query(statement); !reflect.DeepEqual(got, want) {
		db.Errorf("%s\n got %.500s\nwant %.500s", statement, fmt.Sprintf("%.80q", got), fmt.Sprintf("%.80q", want))
	}
}

// fails checks that an error says all of these things.
func (db database) fails(err error, texts ...string) {
	db.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			db.Errorf("got the error %v, want one with %q", err, text)
		}
	}
}

func (db database) column(name string, t udx.Type) udx.Column {
	return udx.Column{Name: name, Type: db.destination().Dialect().Store(t)}
}

var (
	integer = udx.Type{Kind: udx.Integer}
	text    = udx.Type{Kind: udx.Text, Length: 80}
)

// notes is a table with the columns id and note.
func (db database) notes(key ...string) udx.Table {
	return udx.Table{Name: "notes", Key: key, Columns: []udx.Column{db.column("id", integer), db.column("note", text)}}
}

const allNotes = "SELECT id, note FROM notes ORDER BY id, note"

func (db database) try(table udx.Table, mode udx.Mode, values [][]any, settings ...string) error {
	n, err := udxtest.Load(db.Context(), db.destination(settings...), table, mode, &udxtest.Rows{Values: values})
	if err == nil && n != int64(len(values)) {
		return fmt.Errorf("%d of %d rows were accepted", n, len(values))
	}
	return err
}

func (db database) load(table udx.Table, mode udx.Mode, values [][]any) {
	db.Helper()
	db.must(db.try(table, mode, values))
}

// begin starts a load, which is closed with the test at the latest.
func (db database) begin(mode udx.Mode, settings ...string) udx.Load {
	db.Helper()
	load, err := db.destination(settings...).Begin(db.Context(), udx.LoadOptions{Mode: mode, Log: slog.New(slog.DiscardHandler)})
	db.must(err)
	db.Cleanup(func() { load.Close() })
	return load
}

func (db database) describe(load udx.Load, name string) *udx.Table {
	db.Helper()
	table, err := load.Table(db.Context(), name)
	db.must(err)
	return table
}

// asText selects a column in the database's own spelling.
func (db database) asText(c udx.Column) string {
	return map[string]sqlcheck.Kind{"vertica": sqlcheck.Vertica, "postgres": sqlcheck.Postgres, "sqlite": sqlcheck.SQLite}[db.kind].AsText(c)
}

// numbered returns n rows for the table notes.
func numbered(n int, note string) (rows [][]any) {
	for i := range n {
		rows = append(rows, []any{fmt.Sprint(i + 1), note})
	}
	return rows
}
