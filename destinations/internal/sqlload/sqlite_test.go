package sqlload_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestSQLiteTimesSortWhateverTheirSpelling(t *testing.T) {
	on(t, "sqlite", func(db database) {
		table := udx.Table{Name: "t", Columns: []udx.Column{db.column("id", integer), db.column("at", udx.Type{Kind: udx.TimestampTZ, Scale: 9})}}
		db.load(table, udx.Append, [][]any{
			{"4", "2024-01-01 00:00:00.25Z"}, {"1", "2024-01-01T05:00:00+06:00"}, {"5", "2023-12-31 20:00:00.3-04"},
			{"2", "2024-01-01T00:00:00.000Z"}, {"3", "2024-01-01 01:00:00+01"}})
		db.expect("SELECT group_concat(id ORDER BY at, id), COUNT(DISTINCT at), MIN(datetime(at)) FROM t", [][]any{{"1,2,3,4,5", "4", "2023-12-31 23:00:00"}})
	})
}

func TestSQLiteAffinityAltersNoValue(t *testing.T) {
	on(t, "sqlite", func(db database) {
		db.query("CREATE TABLE t (id INT, word STRING, amount DECIMAL(38,2))")
		load := db.begin(udx.Append)
		table := *db.describe(load, "t")
		load.Close()
		table.Key = []string{"id"}
		for _, mode := range []udx.Mode{udx.Append, udx.Merge} {
			rows := &udxtest.Rows{Values: [][]any{
				{"1", "7", "123456789012345000.00"}, {"2", "007"}, {"3", "1.10"}, {"4", " 7"}, {"5", "1e999"}, {"6", "1-2"}, {"7", ""}}}
			n, err := udxtest.Load(db.Context(), db.destination(), table, mode, rows)
			if n != 3 || len(rows.Rejected) != 4 || err != nil {
				db.Fatalf("%d rows were accepted and %d rejected (error: %v)", n, len(rows.Rejected), err)
			}
			db.fails(rows.Rejected[0], `"007"`, "word", "TEXT")
			db.expect("SELECT word, amount FROM t ORDER BY id", [][]any{{"7", "123456789012345000"}, {"1-2", nil}, {"", nil}})
		}
	})
}

func TestSQLiteWaitsForOtherWriters(t *testing.T) {
	on(t, "sqlite", func(db database) {
		holder := db.begin(udx.Append)
		db.must(holder.Apply(db.Context(), nil))
		db.fails(db.try(db.notes(), udx.Append, nil, "busy_timeout=1ms"), "locked", "--busy-timeout")
		ctx, cancel := context.WithTimeout(db.Context(), 20*time.Millisecond)
		defer cancel()
		if _, err := udxtest.Load(ctx, db.destination(), db.notes(), udx.Append, new(udxtest.Rows)); !errors.Is(err, context.DeadlineExceeded) {
			db.Errorf("an interrupted wait gave %v", err)
		}
		closed := make(chan error)
		time.AfterFunc(300*time.Millisecond, func() { closed <- holder.Close() })
		db.load(db.notes(), udx.Append, numbered(1, "patient"))
		db.must(<-closed)
	})
}

func TestSQLiteFiles(t *testing.T) {
	on(t, "sqlite", func(db database) {
		path := strings.TrimPrefix(db.url, "sqlite:")
		load := db.begin(udx.Append)
		db.describe(load, "notes")
		_, err := load.(udx.LedgerStore).ReadLedger(db.Context(), "s", nil)
		db.must(errors.Join(err, load.Close()))
		if _, err := os.Stat(path); err == nil {
			db.Error("a load that got no further than reading left a file")
		}
		db.must(os.WriteFile(path, []byte(strings.Repeat("<xml/>", 200)), 0o600))
		db.fails(db.try(db.notes(), udx.Append, nil), path, "not a database")
		db.url = "sqlite:" + path + ".absent/x.db"
		db.fails(db.try(db.notes(), udx.Append, nil), "no folder")
	})
}
