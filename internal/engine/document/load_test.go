package document_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/parsers/json"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/sources/file"
	"github.com/rowchute/rowchute/udx"
)

// tester is what testing and rapid have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// database is an SQLite file whose main table is t.
type database struct {
	tester
	dir   string
	files int
}

func newDatabase(t *testing.T) *database { return &database{tester: t, dir: t.TempDir()} }

func (d *database) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatalf("%v", err)
	}
}

// job returns a job for some files. flags are settings such as "limit=2".
func (d *database) job(inputs []string, flags ...string) *rowchute.Job {
	d.Helper()
	job, destination := rowchute.NewJob(), sqlite.New()
	destination.Location = filepath.Join(d.dir, "test.db")
	job.Destination, job.Table, job.RejectsFile = destination, "t", filepath.Join(d.dir, "rejects")
	job.Parsers = []udx.Parser{xml.New(), json.New()}
	for _, input := range inputs {
		d.files++
		source := file.New()
		source.Path = filepath.Join(d.dir, fmt.Sprint("input", d.files))
		d.must(os.WriteFile(source.Path, []byte(input), 0o600))
		job.Sources = append(job.Sources, source)
	}
	params := append(job.Params(), append(job.Parsers[0].Spec().Params, job.Parsers[1].Spec().Params...)...)
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		for _, p := range params {
			if p.Name == name {
				d.must(p.Set(value))
			}
		}
	}
	return job
}

func (d *database) try(input string, flags ...string) (rowchute.Summary, error) {
	return d.job([]string{input}, flags...).Run(context.Background())
}

func (d *database) load(input string, flags ...string) rowchute.Summary {
	d.Helper()
	summary, err := d.try(input, flags...)
	d.must(err)
	return summary
}

// query returns rows by column, without their NULLs.
func (d *database) query(query string) (all []map[string]string, columns []string) {
	d.Helper()
	db, err := sql.Open("sqlite", filepath.Join(d.dir, "test.db"))
	d.must(err)
	defer db.Close()
	rows, err := db.Query(query)
	d.must(err)
	defer rows.Close()
	columns, err = rows.Columns()
	d.must(err)
	for rows.Next() {
		values := make([]any, len(columns))
		for i := range values {
			values[i] = new(sql.NullString)
		}
		d.must(rows.Scan(values...))
		row := map[string]string{}
		for i, v := range values {
			if v := v.(*sql.NullString); v.Valid {
				row[columns[i]] = v.String
			}
		}
		all = append(all, row)
	}
	d.must(rows.Err())
	return all, columns
}

// text spells a query's rows as "a|b c|d".
func (d *database) text(query string) string {
	d.Helper()
	rows, columns := d.query(query)
	var lines []string
	for _, row := range rows {
		var values []string
		for _, name := range columns {
			values = append(values, row[name])
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return strings.Join(lines, " ")
}

func (d *database) want(query, want string) {
	d.Helper()
	if got := d.text(query); got != want {
		d.Fatalf("%s gave %q, want %q", query, got, want)
	}
}

func (d *database) tableNames() []string {
	return strings.Fields(d.text(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 't*' ORDER BY 1`))
}

// wantTables takes each table with its rows, as in "t:2 t_document:1".
func (d *database) wantTables(want string) {
	d.Helper()
	var tables []string
	for _, name := range d.tableNames() {
		tables = append(tables, name+":"+d.text("SELECT count(*) FROM "+name))
	}
	if got := strings.Join(tables, " "); got != want {
		d.Fatalf("the tables are %q, want %q", got, want)
	}
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}
