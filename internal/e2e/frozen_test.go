package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rowchute/rowchute/internal/testenv"
)

// TestFrozen goes on loading where an earlier version stopped. See testdata/frozen/README.md.
func TestFrozen(t *testing.T) {
	testenv.Need(t, "sqlite3")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "frozen"),
		Setup: func(env *testscript.Env) error {
			return copyFixture(env.WorkDir, strings.TrimPrefix(filepath.Base(env.WorkDir), "script-"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"restore": restore, "append": appendFile, "query": query, "parquet": readParquet,
		},
	})
}

// restore makes rowchute.db afresh from the fixture's dump.
func restore(ts *testscript.TestScript, _ bool, _ []string) {
	dump, err := movedDump(ts.Getenv("WORK"))
	ts.Check(err)
	ts.Check(os.RemoveAll(ts.MkAbs("rowchute.db")))
	ts.Check(ts.Exec("sqlite3", "rowchute.db", dump))
}

// appendFile is "append FROM TO".
func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[1])+ts.ReadFile(args[0])), 0o600))
}

// query is "query SQL ROW...", which checks the rows of a query of rowchute.db.
func query(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sqlite3", "rowchute.db", args[0]))
	sameRows(ts, strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\n"), "\n"), args[1:])
}

// readParquet is "parquet FOLDER COLUMN,... ROW...", which checks the sorted rows of all the folder's files.
func readParquet(ts *testscript.TestScript, _ bool, args []string) {
	var rows []string
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) == ".parquet" {
			rows = append(rows, parquetRows(ts, path, strings.Split(args[1], ","))...)
		}
		return err
	}))
	slices.Sort(rows)
	sameRows(ts, rows, args[2:])
}

func parquetRows(ts *testscript.TestScript, path string, columns []string) (rows []string) {
	reader := parquet.NewReader(strings.NewReader(ts.ReadFile(path)))
	for range reader.NumRows() {
		row := make([]parquet.Row, 1)
		if n, err := reader.ReadRows(row); n == 0 {
			ts.Fatalf("%s: %v", path, err)
		}
		cells := make([]string, len(columns))
		for i, name := range columns {
			leaf, found := reader.Schema().Lookup(name)
			if found && !row[0][leaf.ColumnIndex].IsNull() {
				cells[i] = row[0][leaf.ColumnIndex].String()
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func sameRows(ts *testscript.TestScript, got, want []string) {
	if !slices.Equal(got, want) {
		ts.Fatalf("got the rows %q\nwant %q", got, want)
	}
}
