// Command load races rowchute against psql's \copy and the sqlite3 shell's
// .import. The peers read CSV; rowchute reads that file, and the same rows as XML.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

// database is where the contenders load a table named t.
type database struct {
	name, url, peer string
	// run returns the output of SQL, and empty leaves no table and no pending writes.
	run   func(sql string) []byte
	empty func()
	// load is the peer's command.
	load func(csv string) []string
	// digest is a query whose output depends on every value.
	digest string
}

func main() {
	only := flag.String("database", "", "run only PostgreSQL or SQLite")
	rounds := flag.Int("rounds", 3, "how many times to run each contender")
	flag.Parse()
	server, err := pgtest.Start("max_wal_size=4GB", "autovacuum=off")
	harness.Must(err)
	defer server.Stop()
	url, err := server.NewDatabase()
	harness.Must(err)
	file := harness.Path("load.db")
	defer os.Remove(file)
	for _, db := range []database{postgres(url), sqlite(file)} {
		for _, s := range shapes {
			if *only == "" || *only == db.name {
				race(db, s, *rounds)
			}
		}
	}
}

func postgres(url string) database {
	psql := func(sql string) []string { return []string{"psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-c", sql, url} }
	run := func(sql string) []byte { return harness.Output(psql(sql)...) }
	return database{
		name: "PostgreSQL", url: url, peer: `psql \copy`, run: run,
		empty: func() {
			run("DROP TABLE IF EXISTS t")
			run("CHECKPOINT")
		},
		load:   func(csv string) []string { return psql(`\copy t FROM '` + csv + `' CSV HEADER`) },
		digest: "SELECT count(*), sum(hashtext(t::text)) FROM t",
	}
}

func sqlite(file string) database {
	return database{
		name: "SQLite", url: "sqlite:" + file, peer: "sqlite3 .import",
		run:    func(sql string) []byte { return harness.Output("sqlite3", file, sql) },
		empty:  func() { harness.Must(os.RemoveAll(file)) },
		load:   func(csv string) []string { return []string{"sqlite3", file, ".import --csv --skip 1 '" + csv + "' t"} },
		digest: "SELECT count(*), hex(sha3_query('SELECT * FROM t')) FROM t",
	}
}

func race(db database, s shape, rounds int) {
	csv, xml := s.generate()
	ours := func(input string, options ...string) []string {
		return append([]string{harness.Rowchute, "load", input, "--to", db.url, "--table", "t"}, options...)
	}
	contenders := []harness.Contender{
		{Name: db.peer, Args: db.load(csv)},
		{Name: "rowchute, from the CSV", Args: ours(csv)},
		{Name: "rowchute, from XML", Args: ours(xml)},
	}
	// Each contender's first table is read before the next one replaces it.
	var digests [][]byte
	started := false
	for i := range contenders {
		contenders[i].Before = func() {
			if started && len(digests) < len(contenders) {
				digests = append(digests, db.run(db.digest))
			}
			started = true
			db.empty()
			db.run(s.ddl())
		}
	}
	results := harness.Race(fmt.Sprintf("%s: %d rows of %s", db.name, s.rows, s.name), float64(s.rows), "rows", rounds, contenders...)
	for _, digest := range append(digests, db.run(db.digest)) {
		if !bytes.Equal(digest, digests[0]) || !bytes.HasPrefix(digest, fmt.Appendf(nil, "%d|", s.rows)) {
			harness.Must(fmt.Errorf("the tables differ: %s and %s", digests[0], digest))
		}
	}
	harness.AtLeast("CSV, share of the peer's speed", results[0].Seconds/results[1].Seconds, 0.9)
	harness.AtLeast("XML, share of the peer's speed", results[0].Seconds/results[2].Seconds, 0.9)
	harness.AtMost("memory, MB", max(results[1].MemoryMB, results[2].MemoryMB), 100)
}
