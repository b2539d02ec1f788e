package sqlload_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/udx"
)

// day loads XML records named r.
func (db database) day(records string, args ...string) *process {
	return db.command("", append([]string{db.file("day.xml", "<all>"+records+"</all>"), "--document=r"}, args...)...)
}

// added returns the column that a finished load has added.
func (p *process) added() string {
	p.db.Helper()
	found := regexp.MustCompile(`ADD COLUMN (\S+)`).FindStringSubmatch(p.stderr.String())
	if found == nil {
		p.db.Fatalf("no column was added:\n%s", &p.stderr)
	}
	return found[1]
}

func TestAReplaceEmptiesTheWholeFamily(t *testing.T) {
	eachDatabase(t, func(db database) {
		full := `<r n="1"><a>x</a><a>y</a><b>x</b><b>y</b></r>`
		counts := func(want ...string) {
			db.Helper()
			for i, table := range []string{"notes", "notes_a", "notes_b"} {
				db.expect("SELECT COUNT(*) FROM "+table, [][]any{{want[i]}})
			}
		}
		db.day(full, "--repeats=tables").ends(0, "5 rows")
		db.day(`<r n="x"><a>z</a></r>`, "--mode=replace", "--new-types=fail").ends(1, "attr_n")
		db.day(`<r n="2"><a>z</a></r>`, "--repeats=tables", "--mode=replace", "--pick=notes_a").ends(0, "1 row")
		counts("1", "1", "2")
		db.day(`<r n="2"><a>z</a></r>`, "--repeats=tables", "--mode=replace").ends(0, "notes_b: 0 rows")
		counts("1", "1", "0")
		db.day(`<r n="2"/>`, "--repeats=join").ends(2, "was loaded with --repeats tables")

		db.day(full, "--repeats=tables").ends(0, "5 rows")
		db.query("DROP TABLE notes_b")
		db.query("CREATE TABLE notes_b (attr_mine INTEGER)")
		db.command("", db.file("mine.xml", `<r mine="1"/>`), "--table=notes_b").ends(0, "1 row")
		db.day("", "--repeats=tables", "--mode=replace").ends(0, "0 rows")
		counts("0", "0", "1")
	})
}

func TestAReplaceEmptiesTheTablesOfAbsentMessageTypes(t *testing.T) {
	eachDatabase(t, func(db database) {
		order, fill := "8=FIX.4.2|9=20|35=D|11=A1|55=IBM|10=000|\n", "8=FIX.4.2|9=20|35=8|11=A1|55=IBM|10=000|\n"
		db.command("", db.file("1.fix", order+fill), "--table-per-type").ends(0, "2 tables")
		db.command("", db.file("2.fix", order+order), "--table-per-type", "--mode=replace").ends(0, "2 rows")
		db.expect("SELECT COUNT(*) FROM notes_NewOrderSingle", [][]any{{"2"}})
		db.expect("SELECT COUNT(*) FROM notes_ExecutionReport", [][]any{{"0"}})
	})
}

func TestAFieldKeepsItsColumn(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.day(`<r n="1"><a><b>deep</b></a></r>`).ends(0, "1 row")
		second := db.day(`<r n="2"><a_b>flat</a_b></r>`)
		second.ends(0, "holds a/b, so a_b is named a_b_text_")
		db.day(`<r n="3"><a_b>flat</a_b><a><b>deep</b></a></r><r n="4"><a_b>flat</a_b></r>`).ends(0, "2 rows")
		// The user, a header and a printed row all name the column, and not a field.
		db.day(`<r n="5"><a-b>deep</a-b></r>`, "--rename=a_b_text=a_b_text").ends(0, "1 row")
		db.command("", db.file("6.csv", "Attr N,A B Text\n6,deep\n")).ends(0, "1 row")
		db.command("", db.file("7.jsonl", `{"attr_n":7,"a_b_text":"deep"}`)).ends(0, "1 row")
		db.expect("SELECT a_b_text, "+second.added()+" FROM notes ORDER BY attr_n",
			[][]any{{"deep", nil}, {nil, "flat"}, {"deep", "flat"}, {nil, "flat"}, {"deep", nil}, {"deep", nil}, {"deep", nil}})

		db.query("DROP TABLE notes")
		db.day(`<r n="1"><a_b>flat</a_b></r>`).ends(0, "1 row")
		db.day(`<r n="2"><a><b>deep</b></a><a_b>flat</a_b></r>`).ends(0, "1 row")
		db.expect("SELECT a_b_text FROM notes", [][]any{{"flat"}, {"flat"}})

		db.query("DROP TABLE notes")
		log := db.file("1.fix", "8=FIX.4.2|9=20|35=D|55=IBM|10=000|\n")
		db.command("", log, "--names=dictionary").ends(0, "1 row")
		db.command("", log).ends(0, "1 row")
		db.expect("SELECT Symbol FROM notes", [][]any{{"IBM"}, {"IBM"}})
	})
}

func TestAColumnKeepsItsShape(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.day(`<r n="1"><p><k>a</k><k>b</k></p><p><k>c</k></p><one>d</one></r>`, "--repeats=json").ends(0, "1 row")
		db.day(`<r n="2"><p><k>e</k></p></r>`, "--repeats=json").ends(0, "1 row")
		db.day(`<r n="3"><one>f</one><one>g</one></r>`).ends(0, "one now repeats")
		db.day(`<r n="4"><one>h</one></r>`, "--repeats=json").ends(0, "1 row")
		db.day(`<r n="5"><p><k>i</k></p></r>`, "--repeats=join").ends(2, "was loaded with --repeats json")
		db.expect("SELECT p_k_text, one_text FROM notes ORDER BY attr_n",
			[][]any{{`[["a","b"],["c"]]`, `["d"]`}, {`[["e"]]`, nil}, {nil, `["f","g"]`}, {nil, `["h"]`}})

		db.query("DROP TABLE notes")
		db.command("", db.file("1.fix", "8=FIX.4.2|9=20|35=V|34=1|146=2|55=A|55=B|10=000|\n"), "--repeats=json").ends(0, "1 row")
		db.command("", db.file("2.fix", "8=FIX.4.2|9=20|35=D|34=2|55=C|10=000|\n"), "--repeats=json").ends(0, "1 row")
		db.expect("SELECT FIX55 FROM notes ORDER BY FIX34", [][]any{{`["A","B"]`}, {`["C"]`}})
	})
}

func TestFirstLoadsAtOnceKeepTheirFieldsApart(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.query("CREATE TABLE notes (a_b_text VARCHAR(80))")
		runs := []*process{db.day(`<r><a-b>1</a-b></r>`), db.day(`<r><a_b>2</a_b></r>`), db.day(`<r><a.b>3</a.b></r>`)}
		for _, p := range runs {
			db.must(p.Start())
		}
		for _, p := range runs {
			p.ends(0, "1 row")
		}
		db.expect("SELECT COUNT(*) FROM notes WHERE a_b_text IS NULL", [][]any{{"2"}})
	})
}

func TestALoadNeedsNoPrivilegeOutsideItsTable(t *testing.T) {
	on(t, "postgres", func(db database) {
		role := fmt.Sprint("clerk_", os.Getpid())
		db.query("CREATE ROLE " + role + " LOGIN PASSWORD '" + pgtest.Password + "'; CREATE SCHEMA own AUTHORIZATION " + role +
			"; CREATE TABLE notes (attr_n int); GRANT INSERT ON notes TO " + role)
		clerk := db
		clerk.url = strings.Replace(db.url, pgtest.User+":", role+":", 1)
		clerk.day(`<r n="1"/>`).ends(0, "by name alone")
		db.day(`<r n="2"/>`).ends(0, "1 row")
		clerk.day(`<r n="3"/>`).ends(0, "permission denied for table rowchute_ledger")
		db.expect("SELECT COUNT(*) FROM notes", [][]any{{"3"}})
		clerk.day(`<r n="4"/>`, "--table=own.notes", "--once").ends(0, "1 row")
		db.expect(`SELECT COUNT(*) FROM own.rowchute_ledger WHERE entry = '".attr_n"'`, [][]any{{"1"}})
	})
}

func TestRowsThatOnlyPostgreSQLRefusesAreRejects(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query(`CREATE DOMAIN even AS int CHECK (VALUE % 2 = 0);
			CREATE TABLE notes (attr_n int PRIMARY KEY CHECK (attr_n <> 700), attr_ip inet, attr_e even, attr_note varchar(1), 
				absent int, CHECK (absent IS NOT NULL OR attr_n <> 9), filled int DEFAULT 1 CHECK (filled IS NOT NULL))`)
		var records strings.Builder
		for n := range 2000 {
			extra := map[int]string{0: `ip="no"`, 1: `ip="::1" note="a&#10;b" new="1"`, 1500: `e="3"`, 1999: `ip="300.0.0.1"`}[n]
			fmt.Fprintf(&records, "<r n='%d' %s/>\n", n, extra)
		}
		db.day(records.String()).ends(1, "--max-rejects")
		db.day(records.String(), "--max-rejects=4").ends(1, "line 2000, record 2000: PostgreSQL refuses a value: invalid input syntax for type inet")
		for _, mode := range []string{"--mode=append", "--mode=merge"} {
			p := db.day(records.String(), "--max-rejects=5", mode)
			p.ends(3, "1,995 rows")
			kept, err := os.ReadFile(p.Dir + "/notes.rejects.jsonl")
			if err != nil || !strings.Contains(string(kept), `"line":701,"record":701,"reason":"the row breaks the constraint notes_attr_n_check"`) {
				db.Errorf("the rejects are %s (error: %v)", kept, err)
			}
		}
		db.expect("SELECT COUNT(*), SUM(attr_n), MAX(attr_note) FROM notes", [][]any{{"1995", fmt.Sprint(1999*1000 - 9 - 700 - 1500 - 1999), "a\nb"}})
		db.command("", db.url, "--query=SELECT n AS attr_n FROM generate_series(700, 701) n", "--mode=replace", "--max-rejects=1").ends(3, "1 row")

		db.query("DROP TABLE notes")
		db.day(`<r n="1"><a>x</a><a>y</a></r>`, "--repeats=tables").ends(0, "3 rows")
		db.query("ALTER TABLE notes_a ADD CHECK (a_text <> 'bad')")
		db.day(`<r n="2"><a>x</a><a>bad</a></r><r n="3"><a>z</a></r>`, "--repeats=tables", "--max-rejects=1").ends(3, "2 rows")
		db.expect("SELECT attr_n FROM notes ORDER BY 1", [][]any{{"1"}, {"3"}})
	})
}

func TestShowLogsInAsTheLoadDid(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.url = strings.Replace(db.url, ":"+pgtest.Password, "", 1)
		for shell, flag := range map[string]string{"export ROWCHUTE_PASSWORD=" + pgtest.Password: "--quiet", "": "--password-file=" + db.file("p", pgtest.Password)} {
			p := db.command("export ROWCHUTE_SOURCE_PASSWORD=other\n"+shell, db.file("a.csv", "word\nshown\n"), "--show=1", flag)
			p.Stdout = &p.stderr
			p.ends(0, "\nshown")
		}
	})
}

func TestAFailedFirstLoadLeavesNoSQLiteFile(t *testing.T) {
	on(t, "sqlite", func(db database) {
		path := strings.TrimPrefix(db.url, "sqlite:")
		db.day(`<r n="1"/><r n="1"/>`, "--key=attr_n", "--once").ends(1, "UNIQUE")
		if _, err := os.Stat(path); err == nil {
			db.Error("the file is left")
		}

		// A load that has the file open when it is removed must not write to thin air.
		failing, waiting := db.begin(udx.Append), db.begin(udx.Append)
		db.must(failing.Apply(db.Context(), nil))
		applied := make(chan error)
		go func() { applied <- waiting.Apply(db.Context(), []udx.Change{{Table: db.notes(), Create: true}}) }()
		time.Sleep(50 * time.Millisecond)
		db.must(errors.Join(failing.Close(), <-applied, waiting.Commit(db.Context()), waiting.Close()))
		db.expect(allNotes, nil)
	})
}

func TestAReplaceEmptiesChildrenBeforeTheirParents(t *testing.T) {
	on(t, "postgres", func(db database) {
		record := `<r><a><b>x</b><b>y</b></a><a/></r>`
		db.day(record+record, "--repeats=tables").ends(0, "10 rows")
		db.query(`ALTER TABLE notes ADD PRIMARY KEY (row_id);
			ALTER TABLE notes_a ADD PRIMARY KEY (row_id), ADD FOREIGN KEY (parent_row_id) REFERENCES notes;
			ALTER TABLE notes_a_b ADD FOREIGN KEY (parent_row_id) REFERENCES notes_a`)
		db.day(record, "--repeats=tables", "--mode=replace").ends(0, "5 rows into 3 tables")
		db.count("notes_a_b", 2)
	})
}

func TestAReplaceSparesWhatItHasNothingFor(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.day(`<r n="1"/>`, "--table=notes_a").ends(0, "1 row")
		for _, policy := range []string{"--new-columns=add", "--new-columns=ignore"} {
			db.day(`<r><a><attr_n>1</attr_n></a><a/></r>`, "--repeats=tables", "--mode=replace", "--rename=a_attr_n_text=attr_n", policy).
				ends(2, "notes_a, which is no child table")
		}
		db.day(`<r n="x"/>`, "--table=notes_a", "--mode=replace", "--max-rejects=9").ends(1, "every record was rejected")
		db.count("notes_a", 1)
	})
}

func TestARecordThatSQLiteWouldAlterIsSetAsideWhole(t *testing.T) {
	on(t, "sqlite", func(db database) {
		db.query("CREATE TABLE notes_a (parent_row_id TEXT, a_text STRING)")
		db.day(`<r n="1"><a>x</a><a>007</a></r><r n="2"><a>y</a></r>`, "--repeats=tables", "--max-rejects=1").ends(3, "2 rows")
		db.expect("SELECT attr_n, a_text FROM notes, notes_a", [][]any{{"2", "y"}})
	})
}

func TestRejectsAreKeptThoughTheLastTableHasNoChosenColumn(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query("CREATE TABLE notes_newordersingle (fix55 text CHECK (fix55 <> 'BAD'))")
		log := db.file("1.fix", "8=FIX.4.2|35=D|55=BAD|\n8=FIX.4.2|35=D|55=IBM|\n8=FIX.4.2|35=0|34=1|\n")
		db.command("", log, "--table-per-type", "--columns=FIX55", "--max-rejects=1").ends(3, "rejected: 1")
	})
}

func TestARowWithNoPartitionSaysToCreateOne(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query("CREATE TABLE notes (attr_n int) PARTITION BY RANGE (attr_n)")
		db.day(`<r n="1"/>`).ends(1, "(attr_n) = (1); create a partition for it")
	})
}

func TestReplacesAtOnceLeaveOneFamily(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.day(`<r n="1"/>`, "--repeats=tables").ends(0, "1 row")
		// Both plan, and then wait for their turn.
		holder := db.begin(udx.Replace)
		table := db.describe(holder, "notes")
		db.must(holder.Apply(db.Context(), nil))
		_, err := holder.(udx.Emptier).Empty(db.Context(), *table)
		db.must(err)
		runs := []*process{
			db.day(`<r><a>x</a><a>y</a></r>`, "--repeats=tables", "--mode=replace"),
			db.day(`<r><b>x</b><b>y</b></r>`, "--repeats=tables", "--mode=replace"),
		}
		for _, p := range runs {
			db.must(p.Start())
		}
		db.awaitWaiters("2")
		db.must(holder.Close())
		for _, p := range runs {
			p.ends(0, "3 rows")
		}
		db.count("(SELECT row_id FROM notes_a UNION ALL SELECT row_id FROM notes_b) children", 2)
	})
}

func (db database) awaitWaiters(n string) {
	db.Helper()
	for start := time.Now(); db.query("SELECT COUNT(*) FROM pg_locks WHERE NOT granted")[0][0] != n; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			db.Fatalf("%s loads should be waiting for a lock", n)
		}
	}
}

func TestAnAppendWaitsWhileItsFamilyIsReplaced(t *testing.T) {
	on(t, "postgres", func(db database) {
		record := `<r><a>x</a><a>y</a></r>`
		db.day(record, "--repeats=tables").ends(0, "3 rows")
		// The replace is held before it has emptied its parent.
		holder := db.begin(udx.Replace)
		child := db.describe(holder, "notes_a")
		db.must(holder.Apply(db.Context(), nil))
		_, err := holder.(udx.Emptier).Empty(db.Context(), *child)
		db.must(err)
		replace, add := db.day(record, "--repeats=tables", "--mode=replace"), db.day(record, "--repeats=tables")
		db.must(replace.Start())
		db.awaitWaiters("1")
		db.must(add.Start())
		db.awaitWaiters("2")
		db.must(holder.Close())
		replace.ends(0, "3 rows")
		add.ends(0, "3 rows")
		db.count("notes_a JOIN notes ON notes.row_id = parent_row_id", 4)
	})
}
