package sqlite_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestASparseRowKeepsNothingOfTheRowBefore(t *testing.T) {
	const width = 600
	table := udx.Table{Name: "t"}
	for i := range width {
		table.Columns = append(table.Columns, udx.Column{Name: fmt.Sprint("c", i), Type: udx.Type{Kind: udx.Integer}})
	}
	rows := new(udxtest.Rows)
	for _, filled := range []struct{ from, to int }{{0, 2}, {2, 3}, {0, width}, {1, 2}, {0, 0}} {
		row := make([]any, width)
		for i := filled.from; i < filled.to; i++ {
			row[i] = fmt.Sprint(i)
		}
		rows.Values = append(rows.Values, row)
	}
	path, d := filepath.Join(t.TempDir(), "t.db"), sqlite.New()
	*d.Spec().Location = "sqlite:" + path
	if _, err := udxtest.Load(t.Context(), d, table, udx.Append, rows); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), testenv.Need(t, "sqlite3"), path, "SELECT c0, c1, c2, c599 FROM t").Output()
	if got := strings.Join(strings.Fields(string(out)), " "); got != "0|1|| ||2| 0|1|2|599 |1|| |||" {
		t.Errorf("got %q, and: %v", got, err)
	}
}
