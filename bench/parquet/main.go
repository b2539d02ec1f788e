// Command parquet races rowchute against DuckDB from CSV and JSON lines to Parquet,
// and times sparse columns into Parquet and SQLite. No command has a flag.
package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
	"github.com/rowchute/rowchute/internal/testenv"
)

var (
	megabytes = flag.Int("mb", 200, "the size of each input; the sparse one is a quarter of that")
	rounds    = flag.Int("rounds", 3, "how often each contender runs")

	ours, theirs, database = harness.Path("rowchute.parquet"), harness.Path("duckdb.parquet"), harness.Path("sparse.db")
)

// The terms of queries whose results depend on every column. DuckDB reads decimals as floats.
const (
	posts = "count(*), sum(id), sum(score::BIGINT), sum(hash(kind, city, title)), " +
		"sum(epoch(created::TIMESTAMP)::BIGINT), sum(lat::DECIMAL(9,6)), sum(lon::DECIMAL(9,6))"
	articles = "count(*), sum(id), sum(hash(body)), sum(epoch(published)::BIGINT)"
)

func main() {
	flag.Parse()
	defer harness.Remover(ours, theirs, database)()
	race("csv-flat", posts)
	race("json-flat", posts)
	race("json-text", articles)
	sparse()
}

func duckdb(sql string) []string {
	return []string{testenv.Tool("duckdb", "bin", "duckdb"), "-csv", "-noheader", "-c",
		"SET autoinstall_known_extensions = false; " + sql}
}

func query(terms, path string) string {
	return strings.TrimSpace(string(harness.Output(duckdb(fmt.Sprintf("SELECT %s FROM '%s'", terms, path))...)))
}

func load(name, input, to, file string) harness.Contender {
	return harness.Contender{Name: name, Before: harness.Remover(file),
		Args: []string{harness.Rowchute, "load", input, "--to", to}}
}

func race(shape, digest string) {
	input := inputs.Find(shape).File(*megabytes * 1e6)
	peer := harness.Contender{Name: "DuckDB", Before: harness.Remover(theirs),
		Args: duckdb(fmt.Sprintf("COPY (FROM '%s') TO '%s'", input, theirs))}
	r := harness.Race(shape+" to Parquet", harness.Megabytes(input), "MB", *rounds,
		load("rowchute", input, ours, ours), peer)
	harness.Agree("the values in the two files", query(digest, ours), query(digest, theirs))
	harness.AtLeast("times as fast as DuckDB", r[1].Seconds/r[0].Seconds, 1.5)
	harness.AtMost("size, as a share of DuckDB's", harness.Megabytes(ours)/harness.Megabytes(theirs), 1.1)
	harness.AtMost("memory, MB", r[0].MemoryMB, 200)
}

func sparse() {
	shape := inputs.Find("xml-sparse")
	input := shape.File(*megabytes * 1e6 / 4)
	size := harness.Megabytes(input)
	r := harness.Race("1,500 sparse columns of XML", size, "MB", *rounds,
		load("into Parquet", input, ours, ours), load("into SQLite", input, "sqlite:"+database, database))

	const digest = "count(*), sum(sensor0_text), sum(sensor1499_text)"
	records, _ := shape.Count(input)
	table := strings.TrimSpace(string(harness.Output("sqlite3", database, ".tables xml%")))
	inSQLite := harness.Output("sqlite3", "-csv", database, "SELECT "+digest+" FROM "+table)
	harness.Agree("the rows in Parquet", query("count(*)", ours), fmt.Sprint(records))
	harness.Agree("the values in SQLite", strings.TrimSpace(string(inSQLite)), query(digest, ours))
	harness.AtLeast("Parquet, MB/s", size/r[0].Seconds, 120)
	harness.AtLeast("SQLite, MB/s", size/r[1].Seconds, 87)
	harness.AtMost("Parquet, memory, MB", r[0].MemoryMB, 200)
}
