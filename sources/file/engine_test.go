package file_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/parsers/csv"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

// printed returns the rows of a location as CSV, with each row's file.
func printed(t *testing.T, location string, limit int64) (string, error) {
	var rows strings.Builder
	out := text.New()
	out.Writer, out.Format = &rows, "csv"
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{
		Sources: []string{location}, Destination: out, Params: map[string][]string{"file_column": {"file"}},
	})
	must(t, err)
	job.Limit = limit
	_, err = job.Run(t.Context())
	return strings.ReplaceAll(rows.String(), "\r", ""), err
}

func TestManyFilesKeepTheirOrder(t *testing.T) {
	tree(t)
	want := []string{"n_text,file\n"}
	for i := range 300 {
		// Some are too large to be read ahead, and all are read twice to find the record.
		name := fmt.Sprintf("many/%03d.xml", i)
		write(t, name, fmt.Sprintf("<r><n>%d</n>%s</r>", i, strings.Repeat(" ", i%50/49*100_000)))
		want = append(want, fmt.Sprintf("%d,%s\n", i, name))
	}
	for _, limit := range []int{300, 70} {
		if got, err := printed(t, "many", int64(limit)); got != strings.Join(want[:1+limit], "") || err != nil {
			t.Errorf("got %s, and: %v", got, err)
		}
	}
	write(t, "many/100.xml", "<r>")
	if _, err := printed(t, "many", 0); !strings.Contains(fmt.Sprint(err), "many/100.xml") {
		t.Errorf("a cut file gave: %v", err)
	}
}

func TestTheFileColumnNamesAnArchivesMember(t *testing.T) {
	tree(t)
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	must(t, archive.AddFS(fstest.MapFS{"a.csv": {Data: []byte("n\n1\n")}, "d/b.json": {Data: []byte(`{"n":2}`)}}))
	must(t, errors.Join(archive.Close(), zipped.Close()))
	write(t, "day.tgz", packed.String())
	if got, err := printed(t, "day.tgz", 0); got != "n,file\n1,day.tgz/a.csv\n2,day.tgz/d/b.json\n" || err != nil {
		t.Errorf("got %s, and: %v", got, err)
	}
}

func TestAnArchiveBombIsRefused(t *testing.T) {
	tree(t)
	bomb := bytes.Repeat([]byte("\n"), 1<<20)
	for _, copies := range []int{1000, 1} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(bomb)
		must(t, errors.Join(err, w.Close()))
		bomb = bytes.Repeat(packed.Bytes(), copies)
	}
	write(t, "bomb.json.gz", string(bomb))
	if _, err := printed(t, "bomb.json.gz", 0); !strings.Contains(fmt.Sprint(err), "2000 times its size") {
		t.Errorf("got: %v", err)
	}
}

func TestLoadsAtTheSameTimeTakeEachFileOnce(t *testing.T) {
	tree(t)
	for i := range 20 {
		write(t, fmt.Sprintf("orders/%d.csv", i), fmt.Sprintf("id,name\n%d,x\n", i))
	}
	load := func() error {
		from, to := source("orders"), sqlite.New()
		from.Once, from.FileColumn, *to.Spec().Location = true, "file", "sqlite:test.db"
		job := rowchute.NewJob()
		job.Sources, job.Parsers, job.Destination = []udx.Source{from}, []udx.Parser{csv.New()}, to
		_, err := job.Run(t.Context())
		return err
	}
	write(t, "orders/late.csv", "id,name\n20\n")
	if load() == nil {
		t.Fatal("a bad file was loaded")
	}
	write(t, "orders/late.csv", "id,name\n20,x\n")
	var loads errgroup.Group
	for range 3 {
		loads.Go(load)
	}
	must(t, loads.Wait())

	db, err := sql.Open("sqlite", "test.db")
	must(t, err)
	defer db.Close()
	var rows, files int
	must(t, db.QueryRowContext(t.Context(), "select count(*), count(distinct file) from orders").Scan(&rows, &files))
	if rows != 21 || files != 21 {
		t.Errorf("%d rows from %d files", rows, files)
	}
}
