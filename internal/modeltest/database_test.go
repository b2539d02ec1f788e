package modeltest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/udx"
)

// database is an empty database of one test's.
type database struct {
	*testing.T
	kind, url string
}

func newDatabase(t *testing.T, kind string) database {
	switch kind {
	case "postgres":
		return database{t, kind, pgtest.URL(t)}
	case "vertica":
		return database{t, kind, verticatest.URL(t)}
	}
	return database{t, kind, "sqlite:" + filepath.Join(t.TempDir(), "feed.db")}
}

func (db database) must(err error) {
	db.Helper()
	if err != nil {
		db.Fatal(err)
	}
}

// query returns a string for each value, and nil for each NULL.
func (db database) query(statement string) (result [][]any) {
	switch db.kind {
	case "postgres":
		return pgtest.Query(db, db.url, statement)
	case "vertica":
		return verticatest.Query(db, db.url, statement)
	}
	pool, err := sql.Open("sqlite", strings.TrimPrefix(db.url, "sqlite:"))
	db.must(err)
	defer pool.Close()
	rows, err := pool.Query(statement)
	db.must(err)
	defer rows.Close()
	names, err := rows.Columns()
	db.must(err)
	for rows.Next() {
		row, pointers := make([]any, len(names)), make([]any, len(names))
		for i := range row {
			pointers[i] = &row[i]
		}
		db.must(rows.Scan(pointers...))
		for i, v := range row {
			if v != nil {
				row[i] = fmt.Sprint(v)
			}
		}
		result = append(result, row)
	}
	db.must(rows.Err())
	return result
}

// columnsSQL lists each table's columns, with their types.
var columnsSQL = map[string]string{
	"sqlite":   "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'",
	"postgres": "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = current_schema",
	"vertica":  "SELECT table_name, column_name, data_type FROM v_catalog.columns WHERE table_schema = CURRENT_SCHEMA()",
}

// sizes are the parts of a type that only leave room to grow.
var sizes = regexp.MustCompile(`^long |\(.*`)

// facts is all that a family of tables says: the type of each "table.column", and the value
// of each "id/position/position table.column".
type facts map[string]string

// read returns the facts of the tables whose names start with family. A row is known by its
// record's id and its place in the lists, since row ids differ from load to load.
func (db database) read(family, key string) facts {
	found, columns := facts{}, map[string][]string{}
	for _, row := range db.query(columnsSQL[db.kind]) {
		table, column := row[0].(string), row[1].(string)
		if suffix, ok := strings.CutPrefix(table, family); ok {
			columns[suffix] = append(columns[suffix], column)
			found[suffix+"."+column] = sizes.ReplaceAllString(row[2].(string), "")
		} else if strings.HasPrefix(table, "rowchute_") && table != "rowchute_ledger" {
			db.Errorf("the table %s is left over", table)
		}
	}
	places := map[string]map[any]string{} // by table and row id
	for _, suffix := range slices.Sorted(maps.Keys(columns)) {
		parent := suffix
		for parent != "" && places[parent] == nil {
			parent = parent[:strings.LastIndex(parent, "_")]
		}
		places[suffix] = map[any]string{}
		for _, values := range db.query("SELECT " + sqldialect.QuoteAll(columns[suffix]) + " FROM " + sqldialect.Quote(family+suffix)) {
			row := map[string]any{}
			for i, column := range columns[suffix] {
				row[strings.ToLower(column)] = values[i]
			}
			place := fmt.Sprint(row[key])
			if position, isChild := row[udx.RowPosition]; isChild {
				place = fmt.Sprint(places[parent][row[udx.ParentRowID]], "/", position)
			}
			if _, doubled := found[place+" "+suffix]; doubled || place[0] == '/' {
				db.Errorf("table %s has a row at %s that is doubled, or has no parent", family+suffix, place)
			}
			places[suffix][row[udx.RowID]], found[place+" "+suffix] = place, "a row"
			delete(row, udx.RowID)
			delete(row, udx.ParentRowID)
			for column, v := range row {
				if text := comparable(v); text != "" {
					found[place+" "+suffix+"."+column] = text
				}
			}
		}
	}
	return found
}

// comparable leaves out what a narrower column cannot have remembered: whether a value was
// empty or absent, whether a midnight was written as a date, whether JSON had a value in quotes,
// and the zeros at the end of a number.
func comparable(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case []any:
		entries := make([]string, len(v))
		for i, entry := range v {
			entries[i] = comparable(entry)
		}
		if strings.Join(entries, "") == "" {
			return ""
		}
		return "<" + strings.Join(entries, "|") + ">"
	}
	text := fmt.Sprint(v)
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var decoded any
	if json.Valid([]byte(text)) && decoder.Decode(&decoded) == nil {
		if _, isArray := decoded.([]any); isArray {
			return comparable(decoded)
		}
		if strings.Contains(text, ".") {
			return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
	}
	return strings.TrimSuffix(text, " 00:00:00")
}

// differences lists the facts on which two families disagree.
func differences(oneByOne, together facts) (lines []string) {
	all := maps.Clone(oneByOne)
	maps.Copy(all, together)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if oneByOne[name] != together[name] {
			lines = append(lines, fmt.Sprintf("%s: one by one %.60q, together %.60q", name, oneByOne[name], together[name]))
		}
	}
	return lines
}
