package sqlload_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// lineRows remembers the lines of the rows that are rejected.
type lineRows struct {
	udxtest.Rows
	lines []int64
}

func (r *lineRows) Reject(b *udx.Batch, row int, reason error) error {
	r.lines = append(r.lines, b.Rows[row].Line)
	return r.Rows.Reject(b, row, reason)
}

// finds checks that a trial rejects just these rows, numbered from 1.
func (db database) finds(table udx.Table, mode udx.Mode, values [][]any, want ...int64) []error {
	db.Helper()
	load, rows := db.begin(mode), &lineRows{Rows: udxtest.Rows{Columns: table.Columns, Values: values}}
	defer load.Close()
	before := db.describe(load, table.Name)
	db.describe(load, "parents")
	db.must(load.(udx.Trier).Try(db.Context(), table, rows))
	if !reflect.DeepEqual(rows.lines, want) {
		db.Fatalf("the trial rejected rows %v, want %v: %v", rows.lines, want, rows.Rejected)
	}
	if after := db.describe(load, table.Name); !reflect.DeepEqual(before, after) {
		db.Errorf("the trial left the table as %+v", after)
	}
	return rows.Rejected
}

// refuses checks that a load blames a row, and that a trial then finds which.
func (db database) refuses(table udx.Table, mode udx.Mode, values [][]any, want ...int64) []error {
	db.Helper()
	if err := db.try(table, mode, values); !errors.Is(err, udx.ErrRowRefused) {
		db.Errorf("%s gave %v", mode, err)
	}
	return db.finds(table, mode, values, want...)
}

// noise is text that does not compress.
func noise(bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestADuplicateKeyIsFound(t *testing.T) {
	eachDatabase(t, func(db database) {
		table, rows := db.notes("id"), append(numbered(20, "new"), []any{"3", "again"})
		db.refuses(table, udx.Append, rows, 21)
		db.load(table, udx.Append, [][]any{{"7", "old"}})
		db.refuses(table, udx.Append, rows, 7, 21)
		db.refuses(table, udx.Replace, rows, 21)
		db.finds(table, udx.Merge, rows)
		db.expect(allNotes, [][]any{{"7", "old"}})
	})
}

func TestRowsTooLargeForPostgreSQLAreFound(t *testing.T) {
	on(t, "postgres", func(db database) {
		rows := [][]any{{"1", "a"}, {"2", noise(9000)}, {"3", "c"}}
		for _, mode := range allModes {
			db.fails(db.refuses(db.notes("note"), mode, rows, 2)[0], "too large", "index row")
		}

		wide, full := db.notes(), []any{"2", "full"}
		for i := range 1100 {
			wide.Columns, full = append(wide.Columns, db.column(fmt.Sprint("n", i), integer)), append(full, "1")
		}
		rows[1] = full
		db.fails(db.refuses(wide, udx.Append, rows, 2)[0], "row is too big")
		db.load(db.notes(), udx.Append, nil)
		db.finds(wide, udx.Append, rows, 2) // on a table that has yet to get the columns
	})
}

func TestRowsThatBreakUsersRulesAreFound(t *testing.T) {
	const plain = "CREATE TABLE notes (id INT, note TEXT)"
	for kind, cases := range map[string][][]string{
		"postgres": {
			{"CREATE TABLE notes (id int CHECK (id <> 2), note text)"},
			{"CREATE TABLE notes (id int, note text) PARTITION BY LIST (id); CREATE TABLE odd PARTITION OF notes FOR VALUES IN (1, 3)"},
			{"CREATE TABLE known AS SELECT 1 AS id UNION SELECT 3; ALTER TABLE known ADD UNIQUE (id)",
				"CREATE TABLE notes (id int REFERENCES known (id), note text)"},
			{plain, "CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no'; END$$",
				"CREATE TRIGGER no BEFORE INSERT ON notes FOR EACH ROW WHEN (new.id = 2) EXECUTE FUNCTION no()"},
			{plain, "CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no'; END$$",
				"CREATE CONSTRAINT TRIGGER no AFTER INSERT ON notes INITIALLY DEFERRED FOR EACH ROW WHEN (new.id = 2) EXECUTE FUNCTION no()"},
		},
		"sqlite": {
			{"CREATE TABLE notes (id INT CHECK (id <> 2), note TEXT)"},
			{plain, "CREATE INDEX parsed ON notes (json_extract(note, '$.a'))"},
			{plain, "CREATE TRIGGER no BEFORE INSERT ON notes WHEN new.id = 2 BEGIN SELECT RAISE(ROLLBACK, 'no'); END"},
		},
		"vertica": {{"CREATE TABLE notes (id INT, note INTERVAL)"}},
	} {
		for _, statements := range cases {
			on(t, kind, func(db database) {
				for _, statement := range statements {
					db.query(statement)
				}
				table := *db.describe(db.begin(udx.Append), "notes")
				table.Key = []string{"id"}
				for _, mode := range allModes {
					db.refuses(table, mode, [][]any{{"1", "1"}, {"2", "bad"}, {"3", "3"}}, 2)
				}
				db.count("notes", 0)
			})
		}
	}
}

func TestAChildIsNotBlamedForTheParentThatItsLoadBrings(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query(
			"CREATE TABLE parents (id bigint PRIMARY KEY); CREATE TABLE notes (id bigint REFERENCES parents CHECK (id <> 2), note text)",
		)
		db.finds(db.notes(), udx.Append, numbered(3, "a"), 2)
	})
}
