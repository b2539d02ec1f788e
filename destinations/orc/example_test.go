package orc_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/structs"
)

func ExampleWriter() {
	type Student struct {
		Name    string          `rowchute:"name,length=50"`
		Born    time.Time       `rowchute:"born,date"`
		Fees    structs.Decimal `rowchute:"fees,precision=10,scale=2"`
		Courses []string        `rowchute:"courses"`
	}
	schema, err := structs.Of[Student]()
	if err != nil {
		log.Fatal(err)
	}

	var file bytes.Buffer
	w, err := orc.NewWriter(&file, schema, orc.Encoding{Compression: "zstd"})
	if err != nil {
		log.Fatal(err)
	}
	born := time.Date(2004, time.May, 1, 0, 0, 0, 0, time.UTC)
	for _, batch := range [][]Student{{{"A", born, "1200.50", []string{"Latin"}}}, {{"B", born, "0", nil}}} {
		if err := w.Write(batch...); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3s\n", file.Bytes())
	// Output: ORC
}
