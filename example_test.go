package rowchute_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	parser := xml.New()
	parser.Document = "order"
	database := sqlite.New()
	*database.Spec().Location = "sqlite:" + filepath.Join(dir, "shop.db")

	job := rowchute.NewJob()
	job.Sources = []udx.Source{rowchute.Reader("orders", strings.NewReader(
		`<orders><order id="1"><total>9.50</total></order><order id="2"><total>12</total></order></orders>`))}
	job.Parsers = []udx.Parser{parser}
	job.Destination = database
	job.Table = "orders"

	summary, err := job.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Rows, "rows")
	fmt.Println(summary.Tables[0].DDL[0])
	// Output:
	// 2 rows
	// CREATE TABLE "orders" (
	//   "attr_id" INTEGER,   -- @id
	//   "total_text" DECIMAL -- total
	// )
}

func ExampleRegistry_NewJob() {
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{
		Sources:     []string{"examples/fix/orders.log"},
		Destination: text.New(),
		Params:      map[string][]string{"msg_type": {"D"}, "columns": {"FIX11,FIX55,FIX38"}, "format": {"csv"}, "limit": {"1"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := job.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// FIX11,FIX55,FIX38
	// 000101,ACME,500
}
