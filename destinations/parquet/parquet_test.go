package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/rowchute/rowchute/destinations/parquet"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) { s3test.Main(m) }

type note struct {
	ID   int64   `parquet:"id"`
	Note *string `parquet:"note"`
}

var notes = udx.Table{Name: "x", Columns: []udx.Column{{Name: "note", Type: udx.Type{Kind: udx.Text}}, {Name: "id", Type: udx.Type{Kind: udx.Integer}}}}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func at(path string) *parquet.Destination {
	d := parquet.New()
	d.Path = path
	return d
}

func readFolder(folder string) (rows []note) {
	for _, path := range must(filepath.Glob(folder + "*.parquet")) {
		rows = append(rows, must(parquetgo.ReadFile[note](path))...)
	}
	return rows
}

func TestConformance(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "x.parquet") + "/"
	udxtest.Destination(t, func() udx.Destination { return at(folder) }, "x", func() int { return len(readFolder(folder)) })
}

func TestFilesRollAndKeepTheRowsInOrder(t *testing.T) {
	rows, random := new(udxtest.Rows), rand.New(rand.NewPCG(1, 2))
	for i := range 200_000 {
		rows.Values = append(rows.Values, []any{fmt.Sprint(random.Uint64()), fmt.Sprint(i)})
	}
	d := at(filepath.Join(t.TempDir(), "x.parquet") + "/")
	d.FileSize = "1MB"
	must(udxtest.Load(t.Context(), d, notes, udx.Append, rows))
	files := must(filepath.Glob(d.Path + "*.parquet"))
	if size := must(os.Stat(files[0])).Size(); len(files) < 3 || size < 1e6 || size > 2e6 {
		t.Errorf("%d files, and the first has %d bytes", len(files), size)
	}
	got := readFolder(d.Path)
	for i, want := range rows.Values {
		if i >= len(got) || got[i].ID != int64(i) || *got[i].Note != want[0] {
			t.Fatalf("row %d is wrong", i)
		}
	}
}

func TestReplaceInS3(t *testing.T) {
	b := s3test.New(t)
	for _, text := range []string{"old", "new"} {
		must(udxtest.Load(t.Context(), at(b.URL("x.parquet")), notes, udx.Replace, &udxtest.Rows{Values: [][]any{{text, "1"}}}))
	}
	object := b.Get("x.parquet")
	file := must(parquetgo.OpenFile(bytes.NewReader(object), int64(len(object))))
	if got := fmt.Sprint(file.Schema().Columns()); got != "[[note] [id]]" {
		t.Errorf("the columns are %s", got)
	}
	if got := must(parquetgo.Read[note](file, file.Size())); len(got) != 1 || *got[0].Note != "new" {
		t.Errorf("got %v", got)
	}
}

// A range may not hold NaN, and one without it would hide NaN from filters.
func TestFloatsHaveNoRange(t *testing.T) {
	d := at(filepath.Join(t.TempDir(), "x.parquet"))
	table := udx.Table{Name: "x", Columns: []udx.Column{{Name: "a", Type: udx.Type{Kind: udx.Float}}, {Name: "b", Type: udx.Type{Kind: udx.Float, Bits: 32}}}}
	must(udxtest.Load(t.Context(), d, table, udx.Append, &udxtest.Rows{Values: [][]any{{"-7", "7"}, {"NaN", "NaN"}}}))
	content := must(os.ReadFile(d.Path))
	for _, chunk := range must(parquetgo.OpenFile(bytes.NewReader(content), int64(len(content)))).RowGroups()[0].ColumnChunks() {
		_, _, bounded := chunk.(*parquetgo.FileColumnChunk).Bounds()
		if _, err := chunk.ColumnIndex(); bounded || !errors.Is(err, parquetgo.ErrMissingColumnIndex) {
			t.Errorf("the chunk has a range: %v, and reading its pages' ranges gave: %v", bounded, err)
		}
	}
}

func TestNanosecondsAreKeptAsText(t *testing.T) {
	dialect := at("/lake/x.parquet").Dialect()
	table := udx.Table{Name: "x", Columns: []udx.Column{
		{Name: "micros", Type: udx.Type{Kind: udx.TimestampTZ, Scale: 6}},
		{Name: "nanos", Type: udx.Type{Kind: udx.TimestampTZ, Scale: 7}},
	}}
	got := strings.Join(strings.Fields(dialect.DDL(udx.Change{Table: table, Create: true})[0]), " ")
	if got != `CREATE EXTERNAL TABLE "x" ( "micros" TIMESTAMPTZ, "nanos" VARCHAR(80) ) AS COPY FROM '/lake/x.parquet' PARQUET` {
		t.Error(got)
	}
}

func TestLongTextStaysOutOfTheFooter(t *testing.T) {
	d, long := at(filepath.Join(t.TempDir(), "x.parquet")), strings.Repeat("long", 1<<18)
	must(udxtest.Load(t.Context(), d, notes, udx.Append, &udxtest.Rows{Values: [][]any{{long, "1"}, {nil, "2"}, {"", "3"}}}))
	content := must(os.ReadFile(d.Path))
	got := must(parquetgo.Read[note](bytes.NewReader(content), int64(len(content))))
	if len(got) != 3 || *got[0].Note != long || got[1].Note != nil || *got[2].Note != "" {
		t.Error("the rows differ")
	}
	file := must(parquetgo.OpenFile(bytes.NewReader(content), int64(len(content))))
	index := must(file.RowGroups()[0].ColumnChunks()[0].ColumnIndex())
	if len(content) > len(long)/4 || index.MinValue(0).String() != "" || index.MaxValue(0).String() < long || !strings.Contains(file.Schema().String(), "note (STRING)") {
		t.Errorf("%d bytes, the range %.20q to %.20q, and %s", len(content), index.MinValue(0), index.MaxValue(0), file.Schema())
	}
}
