package main

import (
	"bufio"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/rowchute/rowchute/bench/harness"
)

// shape is a kind of table. Its columns have the names that XML attributes get.
type shape struct {
	name    string
	rows    int
	columns []column
}

type column struct {
	name, sqlType string
	value         func(r *rand.Rand, row int) string
}

var shapes = []shape{
	{"orders", 1_000_000, []column{
		id,
		{"customer", "BIGINT", func(r *rand.Rand, _ int) string { return fmt.Sprint(r.IntN(1e6)) }},
		{"placed", "TIMESTAMP", func(r *rand.Rand, _ int) string { return moment(r).Format(time.DateTime) }},
		{"due", "DATE", func(r *rand.Rand, _ int) string { return moment(r).Format(time.DateOnly) }},
		// Quarters are exact in binary, so two versions of SQLite store the same float.
		{"amount", "NUMERIC", func(r *rand.Rand, _ int) string { return fmt.Sprintf("%d.%02d", r.IntN(1e4), 25*r.IntN(4)) }},
		{"sku", "TEXT", func(r *rand.Rand, _ int) string { return fmt.Sprintf("SKU-%05d", r.IntN(1e5)) }},
		{"status", "TEXT", words(1)},
		{"note", "TEXT", words(5)},
	}},
	{"articles", 100_000, []column{id, {"title", "TEXT", words(8)}, {"body", "TEXT", words(130)}}},
}

var id = column{"id", "BIGINT", func(_ *rand.Rand, row int) string { return fmt.Sprint(row + 1) }}

func moment(r *rand.Rand) time.Time { return time.Unix(1.6e9+r.Int64N(2e8), 0).UTC() }

func words(n int) func(*rand.Rand, int) string {
	vocabulary := strings.Fields(`open shipped returned pallet invoice warehouse the of and with, before after customer's größe "urgent" late`)
	return func(r *rand.Rand, _ int) string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = vocabulary[r.IntN(len(vocabulary))]
		}
		return strings.Join(chosen, " ")
	}
}

func (s shape) ddl() string {
	var columns []string
	for _, c := range s.columns {
		columns = append(columns, "attr_"+c.name+" "+c.sqlType)
	}
	return "CREATE TABLE t (" + strings.Join(columns, ", ") + ")"
}

func (s shape) each(write func(values []string)) {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]string, len(s.columns))
	for row := range s.rows {
		for i, c := range s.columns {
			values[i] = c.value(r, row)
		}
		write(values)
	}
}

// generate returns the paths of the same rows in two formats.
func (s shape) generate() (csvPath, xmlPath string) {
	csvPath = harness.Generate("load-"+s.name+".csv", func(w *bufio.Writer) {
		out := csv.NewWriter(w)
		var header []string
		for _, c := range s.columns {
			header = append(header, "attr_"+c.name)
		}
		harness.Must(out.Write(header))
		s.each(func(values []string) { harness.Must(out.Write(values)) })
		out.Flush()
	})
	xmlPath = harness.Generate("load-"+s.name+".xml", func(w *bufio.Writer) {
		fmt.Fprintln(w, "<items>")
		s.each(func(values []string) {
			fmt.Fprint(w, "<item")
			for i, c := range s.columns {
				fmt.Fprintf(w, ` %s="`, c.name)
				harness.Must(xml.EscapeText(w, []byte(values[i])))
				fmt.Fprint(w, `"`)
			}
			fmt.Fprintln(w, "/>")
		})
		fmt.Fprintln(w, "</items>")
	})
	return csvPath, xmlPath
}
