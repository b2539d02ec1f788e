// Command sql times reading PostgreSQL and MariaDB, beside their own clients and
// a JDBC reader.
package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"hash/maphash"
	"io"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv/mysqltest"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

var (
	rows   = flag.Int("rows", 2_000_000, "the size of the table")
	rounds = flag.Int("rounds", 3, "how often each contender runs")
	only   = flag.String("only", "", "run only postgres or mariadb")
)

const (
	query    = "SELECT * FROM orders"
	memoryMB = 100
)

func main() {
	flag.Parse()
	if *only != "mariadb" {
		postgres()
	}
	if *only != "postgres" {
		mariadb()
	}
}

func rowchute(url string, args ...string) []string {
	return append([]string{harness.Rowchute, "rows", url, "--format", "csv"}, args...)
}

func postgres() {
	server, err := pgtest.Start("fsync=off", "shared_buffers=512MB", "autovacuum=off")
	harness.Must(err)
	defer server.Stop()
	url, err := server.NewDatabase()
	harness.Must(err)
	psql := func(command string) []string { return []string{"psql", "-X", "-q", url, "-c", command} }
	harness.Output(psql(fmt.Sprintf(`CREATE UNLOGGED TABLE orders (id bigint PRIMARY KEY, customer integer, total numeric(12,2),
		weight float8, placed timestamp, due date, paid boolean, note varchar(60));
		INSERT INTO orders SELECT i, i * 7919 %% 100003, i * 37 %% 9999991 / 100.0, i %% 100000 / 8.0 + 1,
		timestamp '2020-01-01' + i * interval '37 s', date '2020-01-01' + (i %% 2000)::int, i %% 3 = 0,
		CASE WHEN i %% 10 > 0 THEN 'order ' || md5(i::text) END FROM generate_series(1::int8, %d) i`, *rows))...)
	harness.Output(psql("VACUUM (FREEZE, ANALYZE) orders")...)
	classes := harness.Path("sql-classes")
	harness.Output("javac", "-d", classes, "bench/sql/Reader.java")
	jdbc := "jdbc:postgresql://" + url[strings.LastIndexByte(url, '@')+1:]

	contenders := []harness.Contender{
		{Name: "rowchute", Args: rowchute(url, "--from-table", "orders")},
		{Name: `psql \copy`, Args: psql(`\copy orders to stdout csv`)},
		{Name: "JDBC", Args: []string{"java", "-cp", classes + ":/usr/share/java/postgresql.jar", "Reader", jdbc, pgtest.User, pgtest.Password, query}},
		{Name: "rowchute --partitions 2", Args: rowchute(url, "--from-table", "orders", "--partitions", "2")},
	}
	agree(contenders)
	results := harness.Race(fmt.Sprintf("PostgreSQL to CSV, %d rows", *rows), float64(*rows), "rows", *rounds, contenders...)
	harness.AtLeast(`times psql \copy`, results[1].Seconds/results[0].Seconds, 1.5)
	harness.AtLeast("times JDBC", results[2].Seconds/results[0].Seconds, 2)
	memory("PostgreSQL", rowchute(url, "--query", "SELECT orders.* FROM orders, LATERAL generate_series(1, 10 + id * 0)"))
}

func mariadb() {
	server, err := mysqltest.MariaDB.Start("--innodb-buffer-pool-size=512M", "--innodb-log-file-size=512M")
	harness.Must(err)
	defer server.Stop()
	harness.Must(server.Exec(fmt.Sprintf(`CREATE TABLE orders (id bigint PRIMARY KEY, customer integer, total decimal(12,2),
		weight double, placed datetime, due date, paid boolean, note varchar(60));
		SET unique_checks = 0, foreign_key_checks = 0;
		INSERT INTO orders SELECT seq, seq * 7919 %% 100003, seq * 37 %% 9999991 / 100, seq %% 100000 / 8 + 1,
		'2020-01-01' + INTERVAL seq * 37 SECOND, '2020-01-01' + INTERVAL seq %% 2000 DAY, seq %% 3 = 0,
		IF(seq %% 10 > 0, concat('order ', md5(seq)), NULL) FROM seq_1_to_%d`, *rows)))

	contenders := []harness.Contender{
		{Name: "rowchute", Args: rowchute(server.URL(), "--from-table", "orders")},
		{Name: "mariadb --quick --batch", Args: server.Client("--quick", "--batch", "-N", "-e", query)},
	}
	agree(contenders)
	results := harness.Race(fmt.Sprintf("MariaDB to text, %d rows", *rows), float64(*rows), "rows", *rounds, contenders...)
	harness.AtLeast("times its own client", results[1].Seconds/results[0].Seconds, 1)
	memory("MariaDB", rowchute(server.URL(), "--query", query+strings.Repeat(" UNION ALL "+query, 9)))
}

func memory(database string, args []string) {
	title := fmt.Sprintf("%s to CSV, %d rows", database, 10**rows)
	result := harness.Race(title, float64(10**rows), "rows", 1, harness.Contender{Name: "rowchute", Args: args})
	harness.AtMost("memory in MB", result[0].MemoryMB, memoryMB)
}

// agree checks that the contenders print the same rows, in any order.
func agree(contenders []harness.Contender) {
	seed := maphash.MakeSeed()
	var want uint64
	for i, c := range contenders {
		sum, count := digest(seed, harness.Output(c.Args...))
		if i == 0 {
			want = sum
		}
		if sum != want || count != *rows {
			harness.Must(fmt.Errorf("%s printed %d rows, which differ from rowchute's", c.Name, count))
		}
	}
}

// digest sums the rows' hashes, apart from a header and the clients' own words
// for true, false and NULL.
func digest(seed maphash.Seed, output []byte) (sum uint64, count int) {
	lines := csv.NewReader(bytes.NewReader(output))
	lines.ReuseRecord = true
	if bytes.IndexByte(output[:min(len(output), 100)], '\t') >= 0 {
		lines.Comma = '\t'
	}
	words := map[string]string{"t": "true", "f": "false", "NULL": ""}
	for {
		record, err := lines.Read()
		if err == io.EOF {
			return sum, count
		}
		harness.Must(err)
		for i, v := range record {
			if word, ok := words[v]; ok {
				record[i] = word
			}
		}
		if record[0] != "id" {
			sum, count = sum+maphash.String(seed, strings.Join(record, "\x00")), count+1
		}
	}
}
