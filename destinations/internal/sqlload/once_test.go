package sqlload_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

func (db database) count(table string, want int) {
	db.Helper()
	db.expect("SELECT COUNT(*) FROM "+table, [][]any{{fmt.Sprint(want)}})
}

func TestADroppedTableIsNotMadeAgainWithOnlyWhatIsNew(t *testing.T) {
	eachDatabase(t, func(db database) {
		old, fresh, log := db.file("a.csv", "n\n1\n2\n"), db.file("b.csv", "n\n3\n"), "tail:"+db.file("c.jsonl", "{\"n\":4}\n")
		db.command("", old, "--once").ends(0, "2 rows")
		db.command("", log).ends(0, "1 row")
		db.query("DROP TABLE notes")
		db.command("", old, fresh, "--once").ends(2, "loaded into notes, which no longer exists")
		db.command("", log).ends(2, "--if-dropped")

		var runs []*process
		for range 3 {
			runs = append(runs, db.command("", old, fresh, "--once", "--if-dropped=load"))
			db.must(runs[len(runs)-1].Start())
		}
		for _, p := range runs {
			p.ends(0, "")
		}
		db.command("", log).ends(0, "1 row")
		db.count("notes", 4)

		db.query("DROP TABLE notes")
		db.command("", old, fresh, "--once", "--if-dropped=skip").ends(0, "0 rows")
		db.command("", old, db.file("d.csv", "n\n5\n"), "--once").ends(0, "1 row")
	})
}

func TestAFamilyIsLoadedAgainOnlyAsAWhole(t *testing.T) {
	eachDatabase(t, func(db database) {
		args := []string{db.file("a.xml", "<r><a>x</a><a>y</a></r>"), "--document=r", "--repeats=tables", "--once", "--if-dropped=load"}
		db.command("", args...).ends(0, "3 rows")
		db.query("DROP TABLE notes")
		db.command("", args...).ends(2, "would double the rows of notes_a")
		db.query("DROP TABLE notes_a")
		db.command("", args...).ends(0, "3 rows")
	})
}

func TestAnIncrementalCopyNoticesADroppedTable(t *testing.T) {
	on(t, "postgres", func(db database) {
		source := pgtest.URL(db)
		pgtest.Query(db, source, "CREATE TABLE a (n int PRIMARY KEY); INSERT INTO a VALUES (1), (5000); CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO b TABLE a")
		args := []string{source, "--from-table=*", "--incremental=n", "--mode=merge"}
		db.command("", args...).ends(0, "4 rows")
		db.query("DROP TABLE notes_b")
		db.command("", args...).ends(2, "notes_b, which no longer exists")
		db.command("", append(args, "--if-dropped=load")...).ends(0, "4 rows")
		db.count("notes_a", 2)
		db.count("notes_b", 2)
	})
}

func TestATableHasOneLedgerHoweverItIsNamed(t *testing.T) {
	eachServer(t, func(db database) {
		input := db.file("a.csv", "n\n1\n")
		db.command("", input, "--once").ends(0, "1 row")
		db.command("", input, "--once", fmt.Sprintf("--table=%s.NOTES", db.query("SELECT CURRENT_SCHEMA()")[0][0])).ends(0, "0 rows")
		db.command("", input, "--once", "--table=a_b").ends(0, "1 row")
		db.command("", input, "--once", "--table=a-b").ends(0, "1 row")
	})
	on(t, "postgres", func(db database) {
		input := db.file("a.csv", "n\n1\n")
		db.command("", input, "--once").ends(0, "1 row")
		db.query("CREATE SCHEMA " + pgtest.User) // which comes first on the search path
		db.command("", input, "--once", "--table=mine").ends(0, "1 row")
		db.command("", input, "--once", "--table="+pgtest.User+".mine").ends(0, "0 rows")
		db.command("", input, "--once").ends(0, "0 rows")
	})
}

func TestSourcesThatOverlapLoadNoFileTwice(t *testing.T) {
	on(t, "sqlite", func(db database) {
		input := db.file("a.csv", "n\n1\n")
		db.command("", input, filepath.Dir(input), "--once").ends(2, "the same file")

		twin := db.file("a.csv", "n\n1\n")
		info, err := os.Stat(input)
		db.must(err)
		db.must(os.Chtimes(twin, info.ModTime(), info.ModTime()))
		db.command("", input, twin, "--once").ends(0, "2 rows")
	})
}
