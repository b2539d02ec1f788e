package orc_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/structs"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) { s3test.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// contents returns the rows of the files that a pattern matches, as Apache ORC prints them.
func contents(t *testing.T, pattern string) string {
	t.Helper()
	var rows []byte
	for _, path := range must(filepath.Glob(pattern)) {
		cmd := exec.CommandContext(t.Context(), testenv.Need(t, testenv.Tool("conda", "bin", "orc-contents")), path)
		cmd.Env = append(os.Environ(), "TZDIR="+testenv.Tool("conda", "share", "zoneinfo"))
		rows = append(rows, must(cmd.Output())...)
	}
	return string(rows)
}

func contentsOf(t *testing.T, file []byte) string {
	path := filepath.Join(t.TempDir(), "x.orc")
	must(0, os.WriteFile(path, file, 0o600))
	return contents(t, path)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if strings.TrimSpace(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestConformance(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "x.orc") + "/"
	udxtest.Destination(t, func() udx.Destination {
		d := orc.New()
		d.Path = folder
		return d
	}, "x", func() int { return strings.Count(contents(t, folder+"*.orc"), "\n") })
}

func newJob(t *testing.T, xml, to string) *rowchute.Job {
	path := filepath.Join(t.TempDir(), "orders.xml")
	params := map[string][]string{"document": {"item"}, "repeats": {"tables"}}
	must(0, os.WriteFile(path, []byte("<all>"+xml+"</all>"), 0o600))
	return must(rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{Sources: []string{path}, To: to, Params: params}))
}

func TestChildTablesGoBesideTheMainOneInS3(t *testing.T) {
	b := s3test.New(t)
	must(newJob(t, `<item n="007"><line>1.5</line><line>2</line></item>`, b.URL("lake/x.orc")).Run(t.Context()))
	expect(t, strings.Join(b.Keys(), " "), "lake/.x.orc.lineage lake/x.orc lake/x_line.orc")
	if main, child := contentsOf(t, b.Get("lake/x.orc")), contentsOf(t, b.Get("lake/x_line.orc")); !strings.Contains(main, `"attr_n": "007"`) ||
		!strings.Contains(child, `"1.5"`) || strings.Count(child, "\n") != 2 {
		t.Error(main, child)
	}
}

func TestAFolderKeepsItsTypes(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "x.orc") + "/"
	must(newJob(t, `<item a="x" n="1"/>`, folder).Run(t.Context()))
	must(newJob(t, `<item b="true" a="`+strings.Repeat("5", 300)+`"/>`, folder).Run(t.Context()))
	if _, err := newJob(t, `<item n="x"/>`, folder).Run(t.Context()); err == nil {
		t.Error("text entered a column of integers")
	}
	got := contents(t, folder+"*.orc")
	if want := `"attr_a": "` + strings.Repeat("5", 300) + `", "attr_n": null, "attr_b": true}`; !strings.Contains(got, want) || strings.Count(got, "\n") != 2 {
		t.Error(got)
	}
}

func TestDDLIsAnExternalTable(t *testing.T) {
	type line struct{ Price structs.Decimal }
	type order struct {
		Day   time.Time `rowchute:",date"`
		At    time.Time
		Lines []line
		Notes map[int]string `rowchute:",length=5"`
	}
	table := udx.Table{Name: "sales.orders_x", Suffix: "_x"}
	for _, c := range must(structs.Of[order]()).Columns() {
		table.Columns = append(table.Columns, udx.Column{Name: c.Name, Type: c.Type})
	}
	d := orc.New()
	d.Path, d.PartitionBy = "s3://lake/o'.orc", []string{"day"}
	expect(t, strings.Join(d.Dialect().DDL(udx.Change{Table: table, Create: true}), ";"), `CREATE EXTERNAL TABLE "sales"."orders_x" (
  "At" TIMESTAMP,
  "Lines" ARRAY[ROW("Price" NUMERIC(38,10))],
  "Notes" ARRAY[ROW("key" INTEGER, "value" VARCHAR(20))],
  "Day" DATE
) AS COPY FROM 's3://lake/o''_x.orc/*/*.orc' PARTITION COLUMNS "Day" ORC(do_soft_schema_match_by_name='true', allow_no_match='true')`)
}

type reading struct {
	At     time.Time
	Values []float32
	Level  *uint64
}

func TestTheWriterAndTheDestinationAgree(t *testing.T) {
	schema, most := must(structs.Of[reading]()), uint64(1<<64-1)
	readings := []reading{{time.Unix(0, 1), []float32{1.5}, &most}, {}}
	const want = `{"At": "1970-01-01 00:00:00.000000001", "Values": [1.5], "Level": "18446744073709551615"}
{"At": "1-01-01 00:00:00.0", "Values": null, "Level": null}`

	var file bytes.Buffer
	w := must(orc.NewWriter(&file, schema, orc.Encoding{Compression: "zstd"}))
	must(0, errors.Join(w.Write(readings[0]), w.Write(readings[1:]...), w.Close(), w.Close()))
	expect(t, contentsOf(t, file.Bytes()), want)

	job, d := rowchute.NewJob(), orc.New()
	d.Path = filepath.Join(t.TempDir(), "x.orc")
	job.Sources, job.Destination = []udx.Source{schema.Slice("readings", readings)}, d
	must(job.Run(t.Context()))
	expect(t, contents(t, d.Path), want)
}

type full struct{}

func (full) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestTheWriterReportsFailures(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	schema := must(structs.Of[reading]())
	if _, err := orc.NewWriter(full{}, schema, orc.Encoding{Compression: "lzo"}); err == nil {
		t.Error("an unknown compression was accepted")
	}
	w := must(orc.NewWriter(full{}, schema, orc.Encoding{StripeSize: "1kB"}))
	if err := errors.Join(w.Write(make([]reading, 1000)...), w.Close()); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("a full disk gave %v", err)
	}
	w = must(orc.NewWriter(new(bytes.Buffer), schema, orc.Encoding{}))
	if err := w.Write(reading{}, reading{At: time.Unix(-1, 5e8)}); err == nil || !strings.Contains(err.Error(), "value 2: column At") || w.Close() == nil {
		t.Errorf("a time that ORC lacks gave %v", err)
	}
}
