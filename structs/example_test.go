package structs_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/parquet"
	"github.com/rowchute/rowchute/structs"
	"github.com/rowchute/rowchute/udx"
)

// A slice of structs loads into any destination.
func Example() {
	type Order struct {
		ID    int64           `rowchute:"id,key"`
		Day   time.Time       `rowchute:"day,date"`
		Total structs.Decimal `rowchute:"total,precision=10,scale=2"`
	}
	schema, err := structs.Of[Order]()
	if err != nil {
		log.Fatal(err)
	}
	orders := []Order{{1, time.Now(), "19.99"}, {2, time.Now(), "5"}}

	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	lake := parquet.New()
	lake.Path, lake.PartitionBy = filepath.Join(folder, "orders.parquet"), []string{"day"}

	job := rowchute.NewJob()
	job.Sources, job.Destination = []udx.Source{schema.Slice("orders", orders)}, lake
	summary, err := job.Run(context.Background())
	fmt.Println(summary.Rows, err)
	// Output: 2 <nil>
}

func ExampleDeclare() {
	type Club struct{ Name string }
	type YearMonth struct{ Year, Month int }
	type Student struct {
		First, Last string
		Year        int16
		Club        Club
		Joined      YearMonth
		Free        []time.Weekday
	}
	firstDay := structs.Convert(func(m YearMonth) time.Time {
		return time.Date(m.Year, time.Month(m.Month), 1, 0, 0, 0, 0, time.UTC)
	}, nil)

	schema, err := structs.Declare(
		structs.Field("graduation_year", func(s *Student) *int16 { return &s.Year }),
		structs.Field("club,length=20", func(s *Student) *string { return &s.Club.Name }),
		structs.Get("full_name", func(s *Student) string { return s.Last + ", " + s.First }),
		structs.Get("joined,date", func(s *Student) YearMonth { return s.Joined }, firstDay),
		structs.Get("free", func(s *Student) []time.Weekday { return s.Free }),
	)
	if err != nil {
		log.Fatal(err)
	}
	student := Student{"First", "Last", 2027, Club{"Chess"}, YearMonth{2024, 9}, []time.Weekday{time.Friday}}
	for i, c := range schema.Columns() {
		value, _, _ := schema.AppendValue(nil, &student, i)
		fmt.Printf("%s %s: %s\n", c.Name, c.Type, value)
	}
	// Output:
	// graduation_year 16-bit integer: 2027
	// club text(20): Chess
	// full_name text: Last, First
	// joined date: 2024-09-01
	// free list<text>: ["Friday"]
}
