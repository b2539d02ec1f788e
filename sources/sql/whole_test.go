package sql_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// readBehind reads while another transaction holds the locks of some statements,
// and commits that as soon as the read waits for it.
func readBehind(t *testing.T, d *database, s *sql.Source, statements string) (out *udxtest.Recorder, _ error) {
	ctx := t.Context()
	writer := must(pgconn.Connect(ctx, d.url))
	defer writer.Close(ctx)
	must(writer.Exec(ctx, "BEGIN;"+statements).ReadAll())
	var reading errgroup.Group
	reading.Go(func() (err error) {
		out, err = udxtest.Read(ctx, s, udx.Request{})
		return err
	})
	for start := time.Now(); len(pgtest.Query(t, d.url, "SELECT 1 FROM pg_locks WHERE NOT granted")) == 0; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the read did not wait")
		}
	}
	must(writer.Exec(ctx, "COMMIT").ReadAll())
	err := reading.Wait()
	return out, err
}

func TestATableThatIsRefilledDoesNotLookEmpty(t *testing.T) {
	for name, refill := range map[string]string{
		"truncate": "TRUNCATE t; INSERT INTO t VALUES (2)",
		"rewrite":  "ALTER TABLE t ALTER id TYPE int USING id + 1",
		"recreate": "DROP TABLE t; CREATE TABLE t AS SELECT 2 id",
		"swap":     "INSERT INTO spare VALUES (2); ALTER TABLE t RENAME TO old; ALTER TABLE spare RENAME TO t",
	} {
		t.Run(name, func(t *testing.T) {
			eachOf(t, "postgres", func(t *testing.T, d *database) {
				for _, s := range []*sql.Source{d.table("t"), d.query("SELECT id FROM t")} {
					d.exec("DROP TABLE IF EXISTS t, old, spare; CREATE TABLE t AS SELECT 1 id; CREATE TABLE spare (id int)")
					expect(t, must(readBehind(t, d, s, refill)), "2")
				}
			})
		})
	}
}

func TestAPartitionThatIsRefilledFailsTheRead(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE TABLE t (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t FOR VALUES IN (1); INSERT INTO t VALUES (1)")
		if _, err := readBehind(t, d, d.table("t"), "TRUNCATE part; INSERT INTO part VALUES (1)"); err == nil || !strings.Contains(err.Error(), "public.part") {
			t.Errorf("got %v", err)
		}
		// A new partition or index hides no row.
		expect(t, must(readBehind(t, d, d.table("t"), "LOCK part; CREATE INDEX ON part (id); CREATE TABLE late (id int); ALTER TABLE t ATTACH PARTITION late FOR VALUES IN (2)")), "1")
	})
}

func TestAResultThatMySQLCutsIsAnError(t *testing.T) {
	eachOf(t, "mysql", func(t *testing.T, d *database) {
		expectError(t, d.query("WITH RECURSIVE n AS (SELECT 1 i UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i FROM n"), udx.Request{},
			map[string]string{"mariadb": "max_recursive_iterations", "mysql": "cte_max_recursion_depth"}[d.server])
		expectError(t, d.query("SELECT REPEAT('x', 20000000 + seq) FROM "+d.series(1)), udx.Request{}, "max_allowed_packet")
		expectError(t, d.query("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 999))) FROM "+d.series(20000)), udx.Request{}, "GROUP_CONCAT")
		expect(t, read(t, d.query("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 999))), 1 / 0 FROM "+d.series(2000)), udx.Request{}), "1999999")
	})
}

func TestSparkDescribesAWideStruct(t *testing.T) {
	members := numbers(40, func(i int) string { return fmt.Sprintf("%d AS m%[1]d", i) })
	want := numbers(40, func(i int) string { return fmt.Sprintf(`"m%d":%[1]d`, i) })
	expect(t, read(t, open(t, "spark").query("SELECT struct("+strings.Join(members, ",")+") s"), udx.Request{}), "{"+strings.Join(want, ",")+"}")
}

func TestAPostgreSQLLoginNeedsOnlyToSelect(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE ROLE reader LOGIN PASSWORD '" + pgtest.Password + "'; CREATE SCHEMA hidden; CREATE TABLE hidden.t AS SELECT 1 id;" +
			"CREATE VIEW v AS TABLE hidden.t; GRANT SELECT ON v TO reader")
		d.url = strings.Replace(d.url, pgtest.User, "reader", 1)
		expect(t, read(t, d.table("v"), udx.Request{}), "1")
	})
}
