package xml

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/postgres"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/parsers/internal/piecetest"
	"github.com/rowchute/rowchute/sources/file"
	"github.com/rowchute/rowchute/udx"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestPiecesHoldTheSameValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := drawInput(t) + "<r>last</r>"
		cut := &Parser{chunkSize: rapid.IntRange(1, 200).Draw(t, "chunk"), foldEarly: rapid.Bool().Draw(t, "fold")}
		layout := udx.Layout{
			Record: pick(t, "", "/*/r", "/*/a/r"), Outside: true,
			PieceBytes: rapid.IntRange(1, 100).Draw(t, "piece"), SplitRecords: true,
		}
		if err := piecetest.Compare(New(), cut, layout, input); err != nil {
			t.Fatalf("%q: %v", input, err)
		}
	})
}

// values lists what an occurrence and those inside it hold. A schema's location is left
// out, since it makes no table by itself.
func (o occurrence) values() (all []string) {
	if o.value != nil && !isLocation(o.column) {
		all = append(all, *o.value)
	}
	for _, child := range o.inside {
		all = append(all, child.values()...)
	}
	return all
}

func isLocation(column string) bool {
	return strings.HasSuffix(strings.ToLower(column), "schemalocation")
}

// loadedValues loads a file with no flags but for text columns, and lists all the cells.
func loadedValues(t *testing.T, path string, to udx.Destination, query func(string) [][]any) (all []string) {
	source, job := file.New(), rowchute.NewJob()
	source.Path = path
	job.Sources, job.Parsers, job.Destination = []udx.Source{source}, []udx.Parser{New()}, to
	job.Table, job.Types = "t", "text"
	summary, err := job.Run(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range summary.Tables {
		for _, row := range query(`SELECT * FROM "` + table.Name + `"`) {
			for i, c := range table.Table.Columns {
				isLink := slices.Contains([]string{"row_id", "parent_row_id", "row_position"}, c.Name)
				if row[i] != nil && !isLink && !isLocation(c.Name) {
					all = append(all, fmt.Sprint(row[i]))
				}
			}
		}
	}
	return all
}

func querySQLite(t *testing.T, path, query string) (all [][]any) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rows, err := db.Query(query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		if err := rows.Scan(into...); err != nil {
			t.Fatal(err)
		}
		all = append(all, row)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryValueOfEverySampleHasACell(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Samples(t), "..", "feeds", "*", "*.xml"))
	for _, s := range samples(t) {
		paths = append(paths, s.path)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			input := []byte(readFile(t, path))
			dom, err := readDOM(input)
			if err != nil {
				t.Fatal(err)
			}
			first := slices.IndexFunc(dom.content, func(c any) bool { _, ok := c.(*domElement); return ok })
			roots, _ := oracle(input, dom.content[first].(*domElement).name.Local)
			want := occurrence{inside: roots}.values()
			slices.Sort(want)

			lite, server := sqlite.New(), postgres.New()
			lite.Location, server.URL = filepath.Join(t.TempDir(), "test.db"), pgtest.URL(t)
			for name, got := range map[string][]string{
				"SQLite":     loadedValues(t, path, lite, func(q string) [][]any { return querySQLite(t, lite.Location, q) }),
				"PostgreSQL": loadedValues(t, path, server, func(q string) [][]any { return pgtest.Query(t, server.URL, q) }),
			} {
				slices.Sort(got)
				if !slices.Equal(got, want) || len(want) == 0 {
					t.Errorf("%s has %d values, and the file %d; they are not the same", name, len(got), len(want))
				}
			}
		})
	}
}
