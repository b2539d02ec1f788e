// Command orc times XML to ORC against Spark's own XML reader and ORC writer.
//
// Both infer the types, use the same codec and get the input as one file for
// each core, since Spark does not split an XML file. Spark is a warm server, so
// its start-up is left out; rowchute is timed as a whole process.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
	"github.com/rowchute/rowchute/internal/testenv/sparktest"
)

var (
	megabytes   = flag.Int("mb", 32, "the size of each shape's input")
	largeMB     = flag.Int("large", 600, "the size of the inputs on which memory is measured")
	rounds      = flag.Int("rounds", 3, "how often each contender runs")
	only        = flag.String("shape", "", "run only this shape")
	compression = flag.String("compression", "zlib", "zlib, snappy or zstd")
)

// digests are, for each shape, a query's terms over rowchute's columns and over Spark's.
var digests = map[string][2]string{
	"nested": {
		"sum(attr_id), sum(unix_seconds(placed_text)), sum(crc32(customer_email_text)), sum(crc32(lines_line_sku_text)), count(note_text)",
		"sum(_id), sum(unix_seconds(placed)), sum(crc32(customer.email)), sum(crc32(array_join(lines.line.sku, ','))), count(note)",
	},
	"attributes": {
		"sum(attr_Id), sum(attr_Score), sum(crc32(attr_Kind)), sum(attr_UserId), sum(CAST(attr_Lat AS DECIMAL(9,6)))",
		"sum(_Id), sum(_Score), sum(crc32(_Kind)), sum(_UserId), sum(CAST(_Lat AS DECIMAL(9,6)))",
	},
	"text": {
		"sum(crc32(link_text)), sum(unix_seconds(published_text)), sum(crc32(body_text))",
		"sum(crc32(link)), sum(unix_seconds(published)), sum(crc32(body))",
	},
}

func main() {
	flag.Parse()
	spark, err := sparktest.Start(fmt.Sprintf("spark.master=local[%d]", runtime.NumCPU()),
		"spark.driver.extraJavaOptions=-XX:+UseParallelGC", "spark.driver.memory=4g")
	harness.Must(err)
	defer spark.Stop()
	for _, shape := range inputs.GoalShapes {
		if *only == "" || *only == shape.Name {
			race(spark, shape)
		}
	}
}

func race(spark *sparktest.Server, shape inputs.Shape) {
	query := func(format string, args ...any) [][]any {
		rows, err := spark.Query(fmt.Sprintf(format, args...))
		harness.Must(err)
		return rows
	}
	folder, ours, theirs := harness.Path("orc-input"), harness.Path("rowchute.orc"), harness.Path("spark.orc")
	for _, path := range []string{folder, ours, theirs} {
		harness.Must(os.RemoveAll(path))
		defer os.RemoveAll(path)
	}
	load := func(source string) harness.Contender {
		return harness.Contender{Name: "rowchute", Before: func() { harness.Must(os.RemoveAll(ours)) },
			Args: []string{harness.Rowchute, "load", source, "--document", shape.Record, "--repeats", "join",
				"--to", ours, "--compression", *compression}}
	}

	harness.Must(os.Mkdir(folder, 0o755))
	for i := range runtime.NumCPU() {
		harness.Must(os.Link(shape.File(*megabytes*1e6/runtime.NumCPU()), filepath.Join(folder, fmt.Sprint(i, ".xml"))))
	}
	inputMB := harness.Megabytes(folder + "/*")
	result := harness.Race(fmt.Sprintf("%s XML to ORC (%s), %.0f MB", shape.Name, *compression, inputMB), inputMB, "MB", *rounds, load(folder))[0]

	// Spark's first run warms it up, and it is then given its best.
	var times []float64
	for range max(2, *rounds) {
		start := time.Now()
		query("INSERT OVERWRITE DIRECTORY '%s' USING orc OPTIONS (compression '%s') SELECT * FROM xml.`%s` WITH (rowTag = '%s')",
			theirs, *compression, folder, shape.Record)
		times = append(times, time.Since(start).Seconds())
	}
	best := slices.Min(times)
	fmt.Printf("  %-36s %8.3f s %10.0f MB/s\n", "Spark, warm, at its best", best, inputMB/best)

	var sums [2]string
	for i, path := range []string{ours, theirs} {
		sums[i] = fmt.Sprint(query("SELECT count(*), %s FROM orc.`%s`", digests[shape.Name][i], path))
	}
	if sums[0] != sums[1] || strings.Contains(sums[0], "nil") {
		harness.Must(fmt.Errorf("the files differ: %s and %s", sums[0], sums[1]))
	}
	harness.AtLeast("times as fast as Spark", best/result.Seconds, 2)
	harness.AtMost("size of file, as a share of Spark's", harness.Megabytes(ours)/harness.Megabytes(theirs+"/*.orc"), 1.1)

	large := shape.File(*largeMB * 1e6)
	result = harness.Race(fmt.Sprintf("%s XML to ORC, %d MB", shape.Name, *largeMB), harness.Megabytes(large), "MB", 1, load(large))[0]
	harness.AtMost("memory in MB", result.MemoryMB, 300)
}
