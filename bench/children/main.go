// Command children times nested XML into child tables in PostgreSQL, with no flags:
// against dlt and xml2db, against psql's \copy of the finished rows, and as the
// number of tables grows.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

var (
	megabytes = flag.Int("mb", 200, "the size of the input; dlt and xml2db get a twentieth of that")
	tables    = flag.Int("tables", 2000, "the most child tables to reload; the fewest are a tenth of that")
	rounds    = flag.Int("rounds", 3, "how often each contender runs; dlt and xml2db run once")
	moreFlags = flag.String("flags", "", "more flags for rowchute, such as --repeats=tables for an older version")

	shape = inputs.Find("xml-nested")
	// url is the database's.
	url string
)

func main() {
	flag.Parse()
	server, err := pgtest.Start("max_wal_size=4GB", "autovacuum=off", "max_locks_per_transaction=512")
	harness.Must(err)
	defer server.Stop()
	url, err = server.NewDatabase()
	harness.Must(err)
	againstLoaders()
	againstCopy()
	reload()
}

func psql(args ...string) []string {
	return append([]string{"psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url}, args...)
}

func query(sql string) string { return strings.TrimSpace(string(harness.Output(psql("-c", sql)...))) }

// empty leaves no table and no pending writes.
func empty() {
	query("DROP SCHEMA IF EXISTS public, peer CASCADE; CREATE SCHEMA public")
	query("CHECKPOINT")
}

func load(input, to string, flags ...string) []string {
	args := append([]string{harness.Rowchute, "load", input, "--to", to, "--table", "orders"}, flags...)
	return append(args, strings.Fields(*moreFlags)...)
}

// ourTotals gives the number of orders and the quantity on all their lines.
const ourTotals = `SELECT (SELECT count(*) FROM orders), sum(lines_line_quantity_text) FROM orders_lines_line`

func againstLoaders() {
	input := shape.File(*megabytes * 1e6 / 20)
	size := harness.Megabytes(input)
	ours := harness.Race(fmt.Sprintf("XML into child tables, %.0f MB", size), size, "MB", *rounds,
		harness.Contender{Name: "rowchute", Args: load(input, url), Before: empty})[0]
	want := query(ourTotals)

	var seconds []float64
	for _, peer := range []struct{ name, totals string }{
		{"dlt", `SELECT (SELECT count(*) FROM peer.orders), sum(quantity::int) FROM peer.orders__lines__line`},
		{"xml2db", `SELECT (SELECT count(*) FROM peer."order"), sum(quantity) FROM peer.line`},
	} {
		script := "bench/children/peers/with_" + peer.name + ".py"
		args := []string{testenv.Tool("python", "bin", "python"), script, input, url}
		r := harness.Race("The same with "+peer.name, size, "MB", 1,
			harness.Contender{Name: peer.name, Args: args, Before: empty})
		harness.Agree("the totals of "+peer.name, query(peer.totals), want)
		seconds = append(seconds, r[0].Seconds)
	}
	harness.AtLeast("times as fast as the faster", min(seconds[0], seconds[1])/ours.Seconds, 20)
}

func againstCopy() {
	input := shape.File(*megabytes * 1e6)
	ours := harness.Contender{Name: "rowchute, from XML", Args: load(input, url), Before: empty}
	harness.Measure(ours)
	want := query(ourTotals)

	folder := harness.Path("finished-rows")
	harness.Must(os.MkdirAll(folder, 0o755))
	defer harness.Remover(folder)()
	peer := harness.Contender{Name: `psql \copy of the finished rows`, Before: empty,
		Args: psql("-1", "-f", export(folder))}
	title := fmt.Sprintf("XML into child tables, %d MB", *megabytes)
	r := harness.Race(title, harness.Megabytes(input), "MB", *rounds, ours, peer)
	harness.Agree(`the totals of \copy`, query(ourTotals), want)
	harness.AtLeast("share of the peer's speed", r[1].Seconds/r[0].Seconds, 0.9)
	harness.AtMost("memory, MB", r[0].MemoryMB, 100)
}

// export saves the loaded tables' rows, and returns a script that makes the tables
// again. As in a restore, the indexes come last.
func export(folder string) string {
	const ours = `schemaname = 'public' AND tablename LIKE 'orders%'`
	var script strings.Builder
	for table := range strings.FieldsSeq(query("SELECT tablename FROM pg_tables WHERE " + ours)) {
		columns := query(`SELECT
			string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
			FROM pg_attribute WHERE attnum > 0 AND attrelid = '` + table + `'::regclass`)
		query(fmt.Sprintf(`\copy %s TO '%s/%[1]s'`, table, folder))
		fmt.Fprintf(&script, "CREATE TABLE %s (%s);\n\\copy %[1]s FROM '%[3]s/%[1]s'\n", table, columns, folder)
	}
	script.WriteString(query("SELECT indexdef || ';' FROM pg_indexes WHERE " + ours))
	path := folder + "/restore.sql"
	harness.Must(os.WriteFile(path, []byte(script.String()), 0o600))
	return path
}

// reload times a second load of a record that has many different lists.
func reload() {
	database := harness.Path("children.db")
	defer os.Remove(database)
	for _, to := range [][2]string{{"SQLite", "sqlite:" + database}, {"PostgreSQL", url}} {
		var seconds []float64
		for _, count := range []int{*tables / 10, *tables} {
			empty()
			harness.Remover(database)()
			args := load(withLists(count), to[1])
			harness.Output(args...)
			title := fmt.Sprintf("Reloading %d child tables in %s", count, to[0])
			r := harness.Race(title, float64(count), "tables", *rounds, harness.Contender{Name: "rowchute", Args: args})
			seconds = append(seconds, r[0].Seconds)
		}
		harness.AtMost("ten times the tables, times the time", seconds[1]/seconds[0], 12)
	}
	made := query(`SELECT count(*) FROM pg_tables WHERE tablename LIKE 'orders\_list%'`)
	harness.Agree("the child tables", made, fmt.Sprint(*tables))
}

func withLists(count int) string {
	return harness.Generate(fmt.Sprintf("lists-%d.xml", count), func(w *bufio.Writer) {
		var record strings.Builder
		for i := range count {
			fmt.Fprintf(&record, "<list%d>1</list%[1]d><list%[1]d>2</list%[1]d>", i)
		}
		fmt.Fprintf(w, "<export><order>%s</order><order>%[1]s</order></export>\n", &record)
	})
}
