package sqlload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// id spells a row's id.
func id(n int) string { return fmt.Sprintf("00000000-0000-7000-8000-%012d", n) }

// family returns the tables orders, its child lines, their child marks, and orders' second child tags.
func (db database) family() []udx.Table {
	link := udx.Type{Kind: udx.UUID}
	rowID, note := db.column(udx.RowID, link), db.column("note", text)
	note.Path = `/order/it's\`
	child := func(name string) udx.Table {
		return udx.Table{Name: name, Columns: []udx.Column{rowID, db.column(udx.ParentRowID, link), note}}
	}
	orders := udx.Table{
		Name:    "orders",
		Key:     []string{"id"},
		Columns: []udx.Column{rowID, db.column("id", integer), note},
		Children: []udx.Table{
			{Name: "lines", Children: []udx.Table{{Name: "marks"}}},
			{Name: "tags"},
			{Name: "dropped"},
		},
	}
	return []udx.Table{orders, child("lines"), child("marks"), child("tags")}
}

// mergeFamily merges rows into as many of the tables as it is given rows for.
func (db database) mergeFamily(tables []udx.Table, rows ...[][]any) udx.MergeCounts {
	db.Helper()
	ctx, load := db.Context(), db.begin(udx.Merge)
	defer load.Close()
	var changes []udx.Change
	for _, table := range tables[:len(rows)] {
		if db.describe(load, table.Name) == nil {
			changes = append(changes, udx.Change{Table: table, Create: true})
		}
	}
	db.must(load.Apply(ctx, changes))
	for i, mode := 0, udx.Merge; i < len(rows); i, mode = i+1, udx.Append {
		n, err := load.Copy(ctx, tables[i], mode, &udxtest.Rows{Values: rows[i]})
		if err != nil || n != int64(len(rows[i])) {
			db.Fatalf("%s took %d of %d rows (error: %v)", tables[i].Name, n, len(rows[i]), err)
		}
	}
	counts, err := load.(udx.Merger).FinishMerge(ctx, tables[0])
	db.must(err)
	db.must(load.Commit(ctx))
	return counts
}

func (db database) counted(got udx.MergeCounts, added, updated, collapsed int64) {
	db.Helper()
	if want := (udx.MergeCounts{Added: added, Updated: updated, Collapsed: collapsed}); got != want {
		db.Errorf("the merge counted %+v, want %+v", got, want)
	}
}

func TestAMergedRecordReplacesItsDescendants(t *testing.T) {
	eachDatabase(t, func(db database) {
		tables := db.family()
		db.counted(db.mergeFamily(tables,
			[][]any{{id(1), "1", "old"}, {id(2), "2", "other"}},
			[][]any{{id(3), id(1), "old"}, {id(4), id(2), "other"}},
			[][]any{{id(5), id(3), "old"}, {id(6), id(4), "other"}},
			[][]any{{id(7), id(1), "old"}, {id(8), id(2), "other"}}), 2, 0, 0)
		if db.kind == "postgres" {
			db.query(`ALTER TABLE orders ADD UNIQUE (row_id);
				ALTER TABLE lines ADD UNIQUE (row_id), ADD FOREIGN KEY (parent_row_id) REFERENCES orders (row_id);
				ALTER TABLE marks ADD FOREIGN KEY (parent_row_id) REFERENCES lines (row_id);
				CREATE TABLE invoices (paid uuid REFERENCES orders (row_id)); INSERT INTO invoices SELECT row_id FROM orders`)
		}
		db.counted(db.mergeFamily(
			tables,
			[][]any{{id(11), "1", "lost"}, {id(12), "3", "lost"}, {id(13), "1", "new"}, {id(14), "3", "added"}},
			[][]any{
				{id(15), id(11), "lost"},
				{id(16), id(12), "lost"},
				{id(17), id(13), "new"},
				{id(18), id(14), "added"},
			},
			[][]any{{id(19), id(15), "lost"}, {id(20), id(17), "new"}, {id(21), id(18), "added"}},
		), 1, 1, 2)
		db.expect(`SELECT id, o.note, l.note, m.note FROM orders AS o JOIN lines AS l ON l.parent_row_id = o.row_id
			JOIN marks AS m ON m.parent_row_id = l.row_id ORDER BY id`,
			[][]any{{"1", "new", "new", "new"}, {"2", "other", "other", "other"}, {"3", "added", "added", "added"}})
		db.count("lines", 3)
		db.count("marks", 3)
		db.expect("SELECT note FROM tags", [][]any{{"other"}})
		db.expect("SELECT row_id FROM orders WHERE id = 1", [][]any{{id(1)}})

		db.counted(db.mergeFamily(tables, [][]any{{id(31), "1", "bare"}}), 0, 1, 0)
		db.expect("SELECT note FROM marks ORDER BY note", [][]any{{"added"}, {"other"}})
		db.counted(db.mergeFamily(tables, nil), 0, 0, 0)
	})
}

func TestAMergeTakesTheChildrenOfDoubledAndUnlinkedRows(t *testing.T) {
	eachDatabase(t, func(db database) {
		tables := db.family()
		plain := tables[0]
		plain.Key = nil
		db.load(plain, udx.Append, [][]any{{id(1), "1", "old"}, {id(2), "1", "old"}, {nil, "2", "old"}})
		db.load(tables[1], udx.Append, [][]any{{id(3), id(1), "old"}, {id(4), id(2), "old"}})
		db.counted(db.mergeFamily(tables,
			[][]any{{id(5), "1", "new"}, {id(6), "2", "new"}},
			[][]any{{id(7), id(5), "one"}, {id(8), id(6), "two"}}), 0, 2, 0)
		db.expect(
			"SELECT id, l.note FROM orders AS o JOIN lines AS l ON l.parent_row_id = o.row_id ORDER BY id",
			[][]any{{"1", "one"}, {"2", "two"}},
		)
		db.count("orders", 2)
		db.count("lines", 2)
	})
}

func TestAMergeIntoADoubledKeyKeepsTheOtherColumns(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.query("CREATE TABLE notes (id INT, note VARCHAR(80), other VARCHAR(9))")
		db.query("INSERT INTO notes VALUES (1, 'old', 'earlier'), (2, 'old', 'twice'), (2, 'old', 'twice')")
		db.query("INSERT INTO notes VALUES (1, 'old', 'later')")
		table := db.notes("id")
		table.Partial = true
		db.load(table, udx.Merge, numbered(1, "new"))
		db.expect(
			"SELECT id, note, other FROM notes ORDER BY id",
			[][]any{{"1", "new", "later"}, {"2", "old", "twice"}, {"2", "old", "twice"}},
		)
	})
}

func TestAMergeTakesColumnsNamedLikeItsOwn(t *testing.T) {
	eachDatabase(t, func(db database) {
		table := udx.Table{Name: "t"}
		for _, name := range []string{"staged", "rowchute_order", "rowchute_order_", "old_id", "rowid"} {
			table.Columns = append(table.Columns, db.column(name, integer))
		}
		db.load(table, udx.Append, [][]any{{"1", "5"}, {"1", "5"}})
		table.Key = []string{"staged"}
		db.load(table, udx.Merge, [][]any{{"1", "9"}, {"1", "2"}})
		db.expect("SELECT staged, rowchute_order FROM t", [][]any{{"1", "2"}})
	})
}

func TestAMergeComparesKeysAsTheTableDoes(t *testing.T) {
	for kind, ddl := range map[string]string{
		"sqlite": "CREATE TABLE notes (id INT, note TEXT COLLATE NOCASE UNIQUE)",
		"postgres": `CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
			CREATE TABLE notes (id int, note text COLLATE blind UNIQUE)`,
	} {
		on(t, kind, func(db database) {
			db.query(ddl)
			tables := []udx.Table{db.notes("note")}
			db.counted(db.mergeFamily(tables, [][]any{{"1", "a"}, {"2", "A"}, {"3", "b"}}), 2, 0, 1)
			db.counted(db.mergeFamily(tables, [][]any{{"4", "B"}}), 0, 1, 0)
			db.expect(allNotes, [][]any{{"2", "A"}, {"4", "B"}})
		})
	}
}

func TestAMergeLeavesComplexColumnsAlone(t *testing.T) {
	on(t, "vertica", func(db database) {
		verticatest.Query(db, db.url, "CREATE TABLE notes (id INT, note VARCHAR(80), place ROW(x INT, y INT))")
		db.load(db.notes("id"), udx.Merge, numbered(1, "old"))
		db.load(db.notes("id"), udx.Merge, numbered(2, "new"))
		db.expect(allNotes, numbered(2, "new"))
		db.fails(
			db.try(udx.Table{Name: "notes", Columns: []udx.Column{{Name: "place"}}}, udx.Append, nil),
			"complex type",
			"--columns",
		)
	})
}

func TestGeneratedColumnsAreLeftToTheDatabase(t *testing.T) {
	for _, kind := range []string{"postgres", "sqlite"} {
		on(t, kind, func(db database) {
			db.query("CREATE TABLE notes (twice bigint GENERATED ALWAYS AS (2 * id) STORED, id bigint, note text)")
			db.command("", db.file("a.csv", "twice,id,note\n0,1,a\n")).ends(0, "computes column twice")
			db.command("", db.file("b.csv", "twice,id,note\n0,1,b\n0,2,c\n"), "--mode=merge", "--key=id").
				ends(0, "2 rows")
			db.expect("SELECT * FROM notes ORDER BY id", [][]any{{"2", "1", "b"}, {"4", "2", "c"}})
		})
	}
}

func TestNewTablesGetCommentsAndAnIndexOnTheirLink(t *testing.T) {
	for kind, indexes := range map[string]string{
		"postgres": "SELECT COUNT(*) FROM pg_indexes WHERE tablename = 'lines' AND indexdef LIKE '%(parent_row_id)'",
		"sqlite":   "SELECT COUNT(*) FROM pragma_index_list('lines') l, pragma_index_info(l.name) i WHERE i.name = 'parent_row_id'",
	} {
		on(t, kind, func(db database) {
			lines := db.family()[1]
			for range 2 {
				db.load(lines, udx.Append, [][]any{{id(2), id(1), "a"}})
				db.load(lines, udx.Append, [][]any{{id(3), id(1), "b"}})
				db.expect(indexes, [][]any{{"1"}})
				db.query("DROP TABLE IF EXISTS old")
				db.query("ALTER TABLE lines RENAME TO old") // which keeps the index and its name
			}
			if kind == "postgres" {
				db.expect("SELECT col_description('old'::regclass, 3)", [][]any{{`/order/it's\`}})
			}
			ddl := db.destination().Dialect().DDL(udx.Change{Table: lines, Create: true})
			if !strings.HasPrefix(ddl[len(ddl)-1], "CREATE INDEX") {
				db.Errorf("the dialect prints %q", ddl)
			}
		})
	}
}
