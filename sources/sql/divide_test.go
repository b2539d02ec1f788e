package sql_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/udx"
)

func TestPartitionsLoseNothing(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		rows := numbers(40, func(i int) string {
			return fmt.Sprintf("%d, %d, %d.25, %s", i, i%3, i-20, d.at(fmt.Sprintf("19%d-12-31 23:59:59.5", 50+i)))
		})
		d.create("t", "id integer PRIMARY KEY, skewed decimal(19), amount decimal(9,2), seen "+d.timestamp, append(rows,
			"41, NULL, NULL, NULL", "42, 9223372036854775807, 0, "+d.at("0001-01-01 00:00:00"), "43, -9223372036854775808, 0, "+d.at("9999-12-31 23:59:59"))...)
		all := strings.Join(numbers(43, func(i int) string { return fmt.Sprint(i) }), " ")
		for _, column := range []string{"id", "skewed", "amount", "seen"} {
			s := d.table("t")
			s.Partitions, s.PartitionColumn = 4, column
			out := read(t, s, udx.Request{Columns: []string{"id"}})
			expect(t, out, all)
			if d.kind != "sqlite" && out.Counts["partitions"] != 4 {
				t.Errorf("%s gave %d partitions", column, out.Counts["partitions"])
			}
		}
		for where, want := range map[string]string{"id = 0": "", "id = 41": "41", "id = 2 OR id = 5": "2 5"} {
			s := d.query("SELECT id, skewed FROM t")
			s.Partitions, s.PartitionColumn, s.Where = 3, "skewed", where
			expect(t, read(t, s, udx.Request{Columns: []string{"id"}}), want)
		}
	})
}

func TestPartitionsOfOddValues(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.create("t", "id int, f float8, n numeric, d date, c time, z timestamptz",
			"1, 'NaN', 'NaN', 'infinity', '24:00', 'infinity'", "2, '-Infinity', -1e40, '-infinity', '00:00', '0044-03-15 BC'",
			"3, 1e300, 0.5, '2024-01-01', '12:00', '2024-01-01'", "4, -0.5, 7, '2024-01-09', '13:00', '2024-01-02'", "5, NULL, NULL, NULL, NULL, NULL")
		for _, column := range []string{"f", "n", "d", "c", "z"} {
			for where, want := range map[string]string{"": "1 2 3 4 5", "id > 2": "3 4 5"} {
				s := d.table("t")
				s.Partitions, s.PartitionColumn, s.Where = 5, column, where
				expect(t, read(t, s, udx.Request{Columns: []string{"id"}}), want)
			}
		}
	})
}

// Each of the writer's transactions gives every row a new generation and moves
// it to another partition.
func TestPartitionsShareOneMoment(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE TABLE t AS SELECT i id, i place, 0 generation FROM generate_series(0, 399) i")
		writer := must(pgconn.Connect(t.Context(), d.url))
		defer writer.Close(context.Background())
		update := func() error {
			return writer.Exec(context.Background(), "UPDATE t SET place = (place + 101) % 400, generation = generation + 1").Close()
		}
		ctx, stop := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() {
			for ctx.Err() == nil {
				if err := update(); err != nil {
					t.Error(err)
					return
				}
			}
		})
		defer wg.Wait()
		defer stop()
		for moments := map[string]bool{}; len(moments) < 5 && !t.Failed(); {
			s := d.table("t")
			s.Partitions, s.PartitionColumn = 4, "place"
			out := read(t, s, udx.Request{Columns: []string{"id", "generation"}})
			generation := out.Records[0].Values[1].Text
			expect(t, out, strings.Join(numbers(400, func(i int) string { return fmt.Sprint(i-1, "|", generation) }), " "))
			moments[generation] = true
		}
	})
}

// The table's least and greatest values change between the shards' runs.
func TestShardsAgreeAcrossMoments(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer, k integer, name varchar(9)", append(numbers(30, func(i int) string { return fmt.Sprintf("%d, %d, '%d'", i, i-9, i) }), "31, NULL, NULL")...)
		for _, column := range []string{"k", "name", ""} {
			var got []string
			for index := range 3 {
				s := d.table("t")
				s.PartitionColumn = column
				if column == "k" {
					s.Partitions = 2
					d.insert("t", fmt.Sprintf("0, %d, 'new'", 1000<<index), fmt.Sprintf("0, %d, 'new'", -500<<index))
				}
				share := lines(read(t, s, udx.Request{Columns: []string{"id"}, Shard: udx.Shard{Index: index, Count: 3}}))
				share = slices.DeleteFunc(share, func(id string) bool { return id == "0" })
				if len(share) == 0 && column != "" {
					t.Errorf("shard %d by %s is empty", index, column)
				}
				got = append(got, share...)
			}
			slices.Sort(got)
			if len(got) != 31 || len(slices.Compact(got)) != 31 {
				t.Errorf("by %q, the shards gave %q", column, got)
			}
		}
	})
}
