package columnar_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/internal/testenv/sparktest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var server *sparktest.Server

func TestMain(m *testing.M) {
	m.Run()
	if server != nil {
		server.Stop()
	}
}

func spark(t *testing.T, format string, args ...any) [][]any {
	t.Helper()
	sparktest.Need(t)
	var err error
	if server == nil {
		// These queries are too small to repay the compiling of code.
		if server, err = sparktest.Start("spark.sql.codegen.wholeStage=false", "spark.sql.codegen.factoryMode=NO_CODEGEN"); err != nil {
			t.Fatal(err)
		}
	}
	rows, err := server.Query(fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatalf("%.2000v", err)
	}
	return rows
}

func sampleTable(t *testing.T, format, compression string) string {
	return format + ".`" + writeSample(t, format, compression) + "`"
}

// checksums returns, for each column, a sum over the rows that keep passes.
func checksums(keep func(row int) bool) []any {
	var sums []any
	for _, c := range sampleColumns {
		var sum int64
		for row := range sampleRows {
			if !keep(row) {
				continue
			}
			if v, ok := c.at(row); ok {
				sum += int64(crc32.ChecksumIEEE(fmt.Append(nil, row, ":", cmp.Or(v.spark, v.written))))
			}
		}
		sums = append(sums, sum)
	}
	return sums
}

func TestSparkReadsEveryType(t *testing.T) {
	var sums []string
	for _, c := range sampleColumns {
		sums = append(sums, fmt.Sprintf("coalesce(sum(crc32(concat(id, ':', CAST(`%s` AS STRING)))), 0)", c.name))
	}
	// A filter on id makes the reader seek every column to the row groups that pass.
	const seek = "id IN (16013, 41001, 61998)"
	queries := map[string][]any{
		"true": checksums(func(int) bool { return true }),
		seek:   checksums(func(row int) bool { return row == 16013 || row == 41001 || row == 61998 }),
	}
	for _, format := range []string{"orc", "parquet"} {
		for _, compression := range compressions {
			table := sampleTable(t, format, compression)
			for filter, want := range queries {
				if format == "parquet" && (filter == seek) == (compression == "snappy") {
					continue // parquet-go's codecs need no full scan each
				}
				got := spark(t, "SELECT %s FROM %s WHERE %s", strings.Join(sums, ", "), table, filter)[0]
				for i, c := range sampleColumns {
					if got[i] != want[i] {
						t.Errorf("%s, %s, where %s: column %s differs", format, compression, filter, c.name)
					}
				}
			}
		}
	}
}

// Filters that go to the reader must find what a scan of every row finds.
func TestSparkFiltersLoseNoRows(t *testing.T) {
	for _, format := range []string{"orc", "parquet"} {
		filters := []string{"record.z IS NULL", "record.z = 33333", "wide = 0", "wide > 1e308", "single > 1e6"}
		for _, c := range sampleColumns {
			if c.sparkType == "" {
				continue
			}
			if format == "parquet" && c.udxType.Kind == udx.Timestamp {
				c.sparkType = "timestamp_ntz"
			}
			literal := func(v sampleValue) string {
				return fmt.Sprintf("CAST(CAST(X'%x' AS STRING) AS %s)", v.written, c.sparkType)
			}
			name := "`" + c.name + "`"
			for _, v := range c.extremes {
				filters = append(filters, name+" = "+literal(v))
			}
			filters = append(filters, name+" IS NULL", name+" <= "+literal(c.ordinary(20000)), name+" >= "+literal(c.ordinary(39999)))
		}
		with := fmt.Sprintf("WITH sample AS (SELECT * FROM %s)", sampleTable(t, format, "snappy"))
		var scans, pushed []string
		for i, filter := range filters {
			scans = append(scans, fmt.Sprintf("sum(if(%s, id + 1, 0))", filter))
			pushed = append(pushed, fmt.Sprintf("SELECT %d AS n, id FROM sample WHERE %s", i, filter))
		}
		want := spark(t, "%s SELECT %s FROM sample", with, strings.Join(scans, ", "))[0]
		got := make([]any, len(filters))
		for _, row := range spark(t, "%s SELECT CAST(n AS BIGINT), sum(id + 1) FROM (%s) GROUP BY n", with, strings.Join(pushed, " UNION ALL ")) {
			got[row[0].(int64)] = row[1]
		}
		for i, filter := range filters {
			if got[i] != want[i] {
				t.Errorf("%s, where %.100s: the ids add up to %v, want %v", format, filter, got[i], want[i])
			}
		}
	}
}

func TestSparkReadsPartitions(t *testing.T) {
	d := orc.New()
	d.Path, d.PartitionBy = filepath.Join(t.TempDir(), "t.orc"), []string{"key"}
	rows := new(udxtest.Rows)
	for i, key := range []any{"a/b", "..", "x=y %41", "é😀", "_hidden", "*?[{\n", "__HIVE_DEFAULT_PARTITION__", nil} {
		rows.Values = append(rows.Values, []any{key, fmt.Sprint(i)})
	}
	table := udx.Table{Name: "t", Columns: []udx.Column{{Name: "key", Type: text}, {Name: "n", Type: integer}}}
	if _, err := udxtest.Load(t.Context(), d, table, udx.Append, rows); err != nil {
		t.Fatal(err)
	}
	got := spark(t, "SELECT coalesce(key, '<nil>'), CAST(n AS STRING) FROM orc.`%s` ORDER BY n", d.Path)
	if fmt.Sprint(got) != fmt.Sprint(rows.Values) {
		t.Errorf("got %q", got)
	}
}

func TestSparkReadsTheLastSecondOf1969FromParquet(t *testing.T) {
	const stamp = "1969-12-31 23:59:59.5"
	columns := []udx.Column{{Name: "t", Type: udx.Type{Kind: udx.Timestamp, Scale: 1}}}
	path := write(t, "parquet", "zstd", columns, &udxtest.Rows{Values: [][]any{{stamp}}})
	if got := spark(t, "SELECT CAST(t AS STRING) FROM parquet.`%s`", path); len(got) != 1 || got[0][0] != stamp {
		t.Errorf("got %v", got)
	}
}
