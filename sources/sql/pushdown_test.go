package sql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

func TestPredicatesKeepTheirMeaning(t *testing.T) {
	const all = "1 2 3 4 5 6"
	each(t, func(t *testing.T, d *database) {
		// Each collation finds values equal, or in an order, that their bytes are not.
		text := map[string]string{
			"postgres": "varchar(9) COLLATE loose", "mysql": "varchar(9) CHARSET latin1", "sqlite": "varchar(9) COLLATE NOCASE",
			"spark": "string", "vertica": "varchar(9)", "sqlserver": "nvarchar(9)", "oracle": "varchar(9)",
		}[d.kind]
		backslash := `'a\''b'`
		switch d.kind {
		case "postgres":
			d.exec("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
		case "spark":
			backslash = `'a\\\'b'`
		}
		d.create("t", "id integer, name "+text+", n integer, f float, seen "+d.timestamp,
			"1, 'a', -1, 0.1, "+d.at("2024-01-01 00:00:00"), "2, 'A', 0, 1, "+d.at("2024-01-01 00:00:00.000001"), "3, 'a ', 1, 2, NULL",
			"4, 'é', 2, 3, NULL", "5, "+backslash+", 3, 4, NULL", "6, NULL, NULL, NULL, NULL")
		noText := []string{"vertica", "sqlserver", "oracle"}
		for _, c := range []struct {
			column, op string
			kind       udx.Kind
			values     []string
			want       string
			// declined are the databases that leave the predicate to the caller.
			declined []string
		}{
			{"name", "=", udx.Text, []string{"a"}, "1", noText},
			{"name", "<>", udx.Text, []string{"a"}, "2 3 4 5", noText},
			{"NAME", "<", udx.Text, []string{"a"}, "2", noText},
			{"name", ">", udx.Text, []string{"z"}, "4", noText},
			{"name", "in", udx.Text, []string{"é", "😀", `a\'b`, "", "${x}"}, "4 5", noText},
			{"name", "=", udx.Text, []string{"' OR '' = '"}, "", noText},
			{"name", "like", udx.Text, []string{"a%"}, "1 3 5", append(noText, "sqlite")},
			{"name", "is null", 0, nil, "6", nil},
			{"n", ">=", udx.Integer, []string{"2"}, "4 5", nil},
			{"n", "<", udx.Decimal, []string{"0.5"}, "1 2", nil},
			{"n", "in", udx.Integer, []string{"-1", "9223372036854775807"}, "1", nil},
			{"seen", ">", udx.Timestamp, []string{"2024-01-01T00:00:00"}, "2", []string{"sqlite"}},
			{"name", "like", udx.Text, []string{"_"}, all, nil},
			{"name", "=", udx.Integer, []string{"0"}, all, nil},
			{"n", "=", udx.Text, []string{"1"}, all, nil},
			{"n", "=", udx.Integer, []string{"1 OR 1"}, all, nil},
			{"n", "; --", udx.Integer, []string{"1"}, all, nil},
			{"f", "=", udx.Float, []string{"0.1"}, all, nil},
			{"seen", "=", udx.TimestampTZ, []string{"2024-01-01 00:00:00+00"}, all, nil},
			{"seen", "=", udx.Timestamp, []string{"2024-01-01 00:00:00.0000001"}, all, nil},
			{"absent", "is null", 0, nil, all, nil},
		} {
			if slices.Contains(c.declined, d.kind) {
				c.want = all
			}
			predicates := []udx.Predicate{{Column: c.column, Op: c.op, Kind: c.kind, Values: c.values}}
			t.Run(c.column+c.op+strings.Join(c.values, ","), func(t *testing.T) {
				expect(t, read(t, d.table("t"), udx.Request{Columns: []string{"id"}, Predicates: predicates}), c.want)
			})
		}
	})
}

func TestZonedPredicatesCompareInstants(t *testing.T) {
	// These servers' own zone is +05:30.
	for kind, column := range map[string]string{"postgres": "timestamptz", "mysql": "timestamp", "spark": "timestamp"} {
		eachOf(t, kind, func(t *testing.T, d *database) {
			prefix := map[string]string{"spark": "TIMESTAMP"}[kind]
			d.create("t", "id int, seen "+column, "1, "+prefix+"'2024-01-01 05:30:00'", "2, "+prefix+"'2024-01-01 02:00:00'")
			predicate := udx.Predicate{Column: "seen", Op: "=", Kind: udx.TimestampTZ, Values: []string{"2024-01-01 02:00:00+02"}}
			expect(t, read(t, d.table("t"), udx.Request{Columns: []string{"id"}, Predicates: []udx.Predicate{predicate}}), "1")
		})
	}
}

func TestPaddedTextIsComparedAsItIsRead(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		d.create("t", "id integer, code char(3)", "1, 'a'")
		predicate := udx.Predicate{Column: "code", Op: "<>", Kind: udx.Text, Values: []string{"a "}}
		expect(t, read(t, d.table("t"), udx.Request{Columns: []string{"id"}, Predicates: []udx.Predicate{predicate}}), "1")
	})
}

func TestARowWithANullIsNotNull(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		predicate := udx.Predicate{Column: "pair", Op: "is not null"}
		expect(t, read(t, d.query("SELECT row(1, NULL::int) pair"), udx.Request{Predicates: []udx.Predicate{predicate}}), "(1,)")
	})
}

func TestSparkLogsThePushdown(t *testing.T) {
	d := open(t, "spark")
	d.create("trades", "id int, symbol string, price decimal(9,2), unwanted string", "1, 'ACME', 10.5, 'x'", "2, 'ACME', 9, 'x'", "3, 'Acme', 11, 'x'")
	s := d.query("SELECT * FROM trades")
	s.URL = strings.Replace(s.URL, "spark://test@", "jdbc:hive2://", 1) + ";user=test;password=unchecked"
	expect(t, read(t, s, udx.Request{Columns: []string{"id", "price"}, Limit: 7, Predicates: []udx.Predicate{
		{Column: "price", Op: ">", Kind: udx.Decimal, Values: []string{"9.99"}},
		{Column: "symbol", Op: "=", Kind: udx.Text, Values: []string{"ACME"}},
	}}), "1|10.50")
	want := "SELECT `id`, `price` FROM (SELECT * FROM trades\n) rowchute_query WHERE `price` > 9.99 AND `symbol` = 'ACME' AND concat(`symbol`, '') = 'ACME' LIMIT 7"
	if log := must(sparkServer()).Log(); !strings.Contains(log, want) {
		t.Errorf("Spark's log lacks the query; it ends in:\n%s", log[max(0, len(log)-1500):])
	}
}
