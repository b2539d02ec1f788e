package postgres

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// The tests that all the SQL destinations share are in destinations/internal/sqlload.

func TestMain(m *testing.M) { pgtest.Main(m) }

// load fills the first columns of the table t.
func load(t *testing.T, url string, columns int, values [][]any) error {
	d := New()
	d.URL = url
	describing, err := d.Begin(t.Context(), udx.LoadOptions{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer describing.Close()
	table, err := describing.Table(t.Context(), "t")
	if err != nil {
		t.Fatal(err)
	}
	table.Columns = table.Columns[:columns]
	_, err = udxtest.Load(t.Context(), d, *table, udx.Replace, &udxtest.Rows{Values: values})
	return err
}

// The server's own reading of the text format is the reference.
func TestBinaryAndTextLoadTheSameValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	digits := func(most int) string {
		text := make([]byte, 1+r.IntN(most))
		for i := range text {
			text[i] = "0000123456789"[r.IntN(13)]
		}
		return string(text)
	}
	decimal := func() string {
		return []string{"", "-"}[r.IntN(2)] + digits(14) + []string{"", "." + digits(9)}[r.IntN(2)]
	}
	moment := func(kind udx.Kind) func() string {
		return func() string {
			at := time.Unix(r.Int64N(6e11)-2e11, r.Int64N(1e6)*1000).In(time.FixedZone("", r.IntN(1e5)-5e4))
			return string(value.AppendTime(nil, at, kind))
		}
	}
	text := func() string { return []string{"", "a ", "\\N\t\n", "größe"}[r.IntN(4)] }
	columns := []struct {
		declared string
		random   func() string
		extremes []string
	}{
		{"boolean", func() string { return fmt.Sprint(r.IntN(2) == 0) }, nil},
		{"smallint", func() string { return fmt.Sprint(int16(r.Int())) }, []string{"-32768", "32767"}},
		{"int", func() string { return fmt.Sprint(int32(r.Int())) }, []string{"-2147483648"}},
		{"bigint", func() string { return fmt.Sprint(int64(r.Uint64())) }, []string{"-9223372036854775808"}},
		{"real", func() string { return fmt.Sprint(float32(r.NormFloat64())) }, []string{"-0", "NaN", "Infinity", "1e-45"}},
		{"float8", func() string { return fmt.Sprint(math.Float64frombits(r.Uint64() >> 2)) }, []string{"-0", "NaN", "-Infinity"}},
		{"numeric", decimal, []string{"0", "-0.00", "NaN", "Infinity", "-Infinity", strings.Repeat("9", 131072) + "." + strings.Repeat("1", 16383)}},
		{"numeric(30,10)", decimal, []string{"NaN"}},
		{"date", moment(udx.Date), []string{"infinity", "-infinity", "4714-11-24 BC", "5874897-12-31"}},
		{"time", moment(udx.Time), []string{"00:00:00", "24:00:00"}},
		{"timestamp(6)", moment(udx.Timestamp), []string{"infinity", "-infinity", "4714-11-24 00:00:00 BC", "294276-12-31T23:59:59.999999000"}},
		{"timestamptz", moment(udx.TimestampTZ), []string{"-infinity", "1999-12-31T23:59:59.5Z"}},
		{"uuid", func() string { return uuid.NewSHA1(uuid.Nil, []byte(digits(9))).String() }, nil},
		{"varchar(9)", text, nil},
		{"char(9)", text, nil},
		{"bytea", text, []string{"\x00\xff"}},
		{"json", func() string { return `{"b": 1.10, "a": "\\"}` }, nil},
		{"jsonb", func() string { return `{"b": 1.10, "a": "\\"}` }, nil},
	}
	ddl, rows := "", make([][]any, 3000)
	for i, c := range columns {
		ddl += fmt.Sprintf("c%d %s, ", i, c.declared)
		for n := range rows {
			var v any
			if n < len(c.extremes) {
				v = c.extremes[n]
			} else if r.IntN(10) > 0 {
				v = c.random()
			}
			rows[n] = append(rows[n], v)
		}
	}
	url := pgtest.URL(t)
	pgtest.Query(t, url, "CREATE TABLE t ("+ddl+"only_as_text inet, place serial, how text DEFAULT right(current_query(), 7))")
	var results [2][][]any
	for i, format := range []string{"binary)", "M STDIN"} {
		if err := load(t, url, len(columns)+i, rows); err != nil {
			t.Fatal(err)
		}
		results[i] = pgtest.Query(t, url, "SELECT * FROM t WHERE how = '"+format+"' ORDER BY place")
		if len(results[i]) != len(rows) {
			t.Fatalf("%d rows came by a statement that ends in %q", len(results[i]), format)
		}
	}
	for n := range rows {
		if got, want := results[0][n][:len(columns)], results[1][n][:len(columns)]; !reflect.DeepEqual(got, want) {
			t.Fatalf("row %.40q\n got %.40q\nwant %.40q", rows[n], got, want)
		}
	}
}

func TestBinaryRefusesWhatDoesNotFit(t *testing.T) {
	url := pgtest.URL(t)
	for declared, values := range map[string][]string{
		"smallint":    {"32768", ""},
		"boolean":     {"maybe"},
		"numeric":     {"1e5", "", "1.2.3", strings.Repeat("9", 131073)},
		"date":        {"2024-01-31 12:00:00", "99999999-01-01", "4714-11-23 BC"},
		"timestamptz": {"2024-01-31 12:00:00", "2024-01-31 12:00:00.0000001Z", "586600-01-01 00:00:00Z"},
		"uuid":        {"12345678"},
	} {
		pgtest.Query(t, url, "DROP TABLE IF EXISTS t; CREATE TABLE t (v "+declared+")")
		for _, v := range values {
			if err := load(t, url, 1, [][]any{{nil}, {v}}); err == nil || !strings.Contains(err.Error(), "line 2, column v") {
				t.Errorf("%.30q as %s gave the error %v", v, declared, err)
			}
		}
	}
}
