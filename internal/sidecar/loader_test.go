package sidecar_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/sparktest"
)

// shop starts a sidecar with a connection to a table of 3,000 orders.
func shop(t *testing.T) (*node, string) {
	db := pgtest.URL(t)
	pgtest.Query(t, db, `create table orders (id bigint primary key, note text, total numeric(12,2), day date)`)
	pgtest.Query(t, db, `insert into orders select n, case when n % 5 > 0 then 'n|\' || n end, n / 4.0, date '2024-01-01' + n from generate_series(-9, 2990) n`)
	return start(t, fmt.Sprintf("  allow: {connections: [shop]}\nconnections:\n  shop: %s\n", db)), db
}

var orderTable = table("day date", "ID int", "note varchar(20)", "total numeric(12,2)")

func TestEachOrderIsReadOnceOnAnyNodes(t *testing.T) {
	n, db := shop(t)
	want := sorted(rows(t, printed(t, "rows", db, "--query", `select id "ID", note, total, day from orders`, "--format", "jsonl")))
	for nodes, readers := range map[string]int{"": 1, "ALL NODES": 3, "node2, NODE1,node2": 2} {
		r := n.copy(t, orderTable, option("nodes", 3), option("buffer", 5), source("JDBCSource", "nodes="+nodes),
			parser("JDBCLoader", "connect=@shop", "query=select * from orders", "partition_column=id"))
		same(t, sorted(rows(t, r.out)), want...)
		if strings.Count(r.log, " rows, 0 rejected") != readers || strings.Contains(r.log, ": 0 rows") {
			t.Errorf("%q should have %d readers:\n%s", nodes, readers, r.log)
		}
	}
	n.refuses(t, "some of node1, node2", option("nodes", 2), source("JDBCSource", "nodes=node7"))

	var lines []string
	for _, row := range pgtest.Query(t, db, `select concat(id, '|', replace(replace(note, '\', '\\'), '|', '\|'), '|', total, '|', day) from orders where id < 2000`) {
		lines = append(lines, row[0].(string)+"\n")
	}
	for _, buffer := range []int{1, 1 << 20} {
		r := n.copy(t, option("nodes", 3), option("buffer", buffer),
			source("JDBCSource", "jdbcUri=@shop", "tbl=orders", "conditions=id < 2000", "partitions=id", "nodes=ALL NODES"))
		same(t, sorted(strings.SplitAfter(r.out, "\n"))[1:], sorted(lines)...)
	}
	n.refuses(t, "use JDBCLoader", source("JDBCSource", "jdbcUri=@shop", "query=select note from orders"))
	n.refuses(t, "in jdbcuri", source("JDBCSource", "tbl=orders"))
}

func TestEachFileIsReadOnce(t *testing.T) {
	dir := t.TempDir()
	for i := range 12 {
		write(t, dir, strconv.Itoa(i)+".xml", items(100*i, 100))
	}
	n := start(t, fmt.Sprintf("  allow: {folders: [%s]}\n", dir))
	want := sorted(rows(t, printed(t, "rows", dir, "--format", "jsonl", "--repeats", "join")))
	r := n.copy(t, itemTable, option("nodes", 3), source("RowchuteSource", "nodes=ALL NODES"), parser("RowchuteLoader", "connect="+dir+"/*.xml"))
	same(t, sorted(rows(t, r.out)), want...)
	if strings.Contains(r.log, "1200 rows") {
		t.Errorf("one node read it all:\n%s", r.log)
	}
	r = n.copy(t, option("nodes", 3), source("RowchuteSource", "nodes=ALL NODES", "connect="+dir))
	same(t, sorted(rows(t, r.out)), want...)
	contains(t, n.copy(t, inferDDL(dir, "items", "")).out, `CREATE TABLE IF NOT EXISTS "items"`, `"at_text" TIMESTAMP`)
}

// The host applies no predicate itself, so the rows show what reached the source.
func TestPushdownReachesTheQuery(t *testing.T) {
	n, _ := shop(t)
	query := func(more ...string) []string {
		params := append([]string{
			"connect=@shop", "query=select id, 1 / (id - 7) as note, total, day from orders", "__query_col_name__=total", "__query_col_idx__=3",
			"__pred_0__=(ID = ANY (ARRAY[6, 7, 8]))", "__pred_1__=(abs(total) > 100)", "__pred_2__=(total < 2.00::numeric(3,2))",
		}, more...)
		return rows(t, n.copy(t, orderTable, source("JDBCSource"), parser("JDBCLoader", params...)).out)
	}
	// To read the note of order 7 would divide by zero.
	same(t, sorted(query()), "map[ID:6 total:1.50]", "map[ID:7 total:1.75]")
	if got := len(query("src_rfilter=false")); got != 3000 {
		t.Errorf("with no row filter, got %d rows", got)
	}
	n.refuses(t, "division by zero", orderTable, source("JDBCSource"),
		parser("JDBCLoader", "connect=@shop", "query=select id, 1 / (id - 7) as note from orders", "__query_col_idx__=1", "src_cfilter=false"))

	// A COPY that lists its columns may have them in other places than its table.
	r := n.copy(t, table("note varchar", "id int"), source("JDBCSource"),
		parser("JDBCLoader", "connect=@shop", "query=select id, 'a' note from orders where id = 1", "__query_col_name__=id", "__query_col_idx__=0"))
	same(t, rows(t, r.out), "map[id:1 note:a]")

	// As text, '10' comes before '9'. The source, where it is a number, must not filter.
	r = n.copy(t, table("id varchar"), source("JDBCSource"),
		parser("JDBCLoader", "connect=@shop", "query=select id from orders where id = 10", "__pred_0__=(id < '9'::varchar(1))"))
	same(t, rows(t, r.out), "map[id:10]")
}

func TestALoaderNamesWhatHadNoColumn(t *testing.T) {
	n, _ := shop(t)
	r := n.copy(t, table("id int", "span interval", "raw varbinary(2)"), source("JDBCSource"),
		parser("JDBCLoader", "connect=@shop", `query=select 1 id, span, '\x00ff'::bytea raw, 2 spare from (values (interval '1 day 1.5 s'), ('1 month')) v(span)`))
	same(t, rows(t, r.out), "map[id:1 raw:00ff span:86401500000]")
	contains(t, r.log, "REJECT", "P1M", "1 rows, 1 rejected", "fields with no column: spare", "CREATE TABLE")
}

func inferDDL(arguments ...string) statement {
	return append(call("function", "inferDdl"), each("--argument", arguments)...)
}

func TestInferDDL(t *testing.T) {
	n, _ := shop(t)
	contains(t, n.copy(t, inferDDL("@shop", "orders", "PGSQL")).out,
		`CREATE TABLE IF NOT EXISTS "orders"`, `"id" INTEGER NOT NULL`, `"note" VARCHAR(65000)`, `"total" NUMERIC(12,2)`, `"day" DATE`)
	contains(t, n.copy(t, inferDDL("@shop", "NULL", "")).out, "NULL\n")
	n.refuses(t, "absent", inferDDL("@shop", "absent", ""))
}

func TestAWideTablesDDLGoesWithoutComments(t *testing.T) {
	dir := t.TempDir()
	n := start(t, fmt.Sprintf("  allow: {folders: [%s]}\n", dir))
	wide := func(prefix string) statement {
		var names []string
		for i := range 1600 {
			names = append(names, prefix+strconv.Itoa(i))
		}
		return inferDDL(write(t, dir, "a.csv", strings.Join(names, ",")+"\n"+strings.Repeat("1,", 1599)+"1\n"), "t", "")
	}
	contains(t, n.copy(t, wide("column_")).out, `"column_1599" INTEGER`)
	n.refuses(t, "rowchute ddl prints it", wide(strings.Repeat("x", 40)))
}

func TestSparkFunctions(t *testing.T) {
	sparktest.Need(t)
	t.Parallel()
	spark, err := sparktest.Start()
	must(t, err)
	defer spark.Stop()
	n := start(t, fmt.Sprintf("  allow: {connections: [spark]}\nconnections:\n  spark: %s\n", spark.URL()))
	const query = "select id, id * id as product, concat('n', id) as label from range(1000)"
	want := rows(t, printed(t, "rows", spark.URL(), "--query", query, "--rename", "id=product,product=n,label=name", "--format", "jsonl"))
	columns := table("product int", "n int", "name varchar") // names that would mislead
	r := n.copy(t, columns, source("SparkSqlSource"), parser("SparkSqlLoader", "query="+query, "spark_master=local[1]", "rowset=100"))
	same(t, sorted(rows(t, r.out)), sorted(want)...)
	contains(t, r.log, "spark_master has no effect")

	r = n.copy(t, columns, option("nodes", 2), source("SparkSqlSource", "nodes=ALL NODES"),
		parser("SparkSqlLoader", "query="+query, "partition_column=id", "__query_col_idx__=1", "__pred_0__=(n > 996003)"))
	same(t, sorted(rows(t, r.out)), "map[n:996004]", "map[n:998001]")
	contains(t, spark.Log(), "996003")
	runSample(t, n, "spark.sql")
}
