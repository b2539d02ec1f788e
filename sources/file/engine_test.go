package file_test

import (
	"database/sql"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/parsers/csv"
	"github.com/rowchute/rowchute/udx"
)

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
