package activemq

import (
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/parsers/csv"
	"github.com/rowchute/rowchute/parsers/fix"
	"github.com/rowchute/rowchute/parsers/json"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/udx"
)

func load(t *testing.T, from, to string, params map[string][]string) (rowchute.Summary, error) {
	job, err := rowchute.NewRegistry(
		func() udx.Plugin { return New() }, func() udx.Plugin { return sqlite.New() }, func() udx.Plugin { return orc.New() },
		func() udx.Plugin { return xml.New() }, func() udx.Plugin { return json.New() },
		func() udx.Plugin { return fix.New() }, func() udx.Plugin { return csv.New() },
	).NewJob(rowchute.Settings{Sources: []string{testBroker(t).URL(from)}, To: to, Params: params})
	must(t, err)
	return job.Run(t.Context())
}

func TestAnotherSelectorDoesNotEmptyASubscription(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		const topic, red = "/topic/colours", "colour = 'red'"
		to := "sqlite:" + filepath.Join(t.TempDir(), "a.db")
		drain := func(selector string) (rowchute.Summary, error) {
			return load(t, topic, to, map[string][]string{"subscription": {"reds"}, "selector": {selector}})
		}
		_, err := drain(red)
		must(t, err)
		must(t, testBroker(t).Send(topic, numbered(3), "colour", "red"))
		if _, err := drain(""); err == nil || !strings.Contains(err.Error(), red) {
			t.Errorf("got %v", err)
		}
		if summary, err := drain(red); summary.Rows != 3 || err != nil {
			t.Errorf("loaded %d rows (error: %v)", summary.Rows, err)
		}
	})
}

func TestNoBatchReplacesAnother(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		must(t, testBroker(t).Send("/queue/"+t.Name(), numbered(5)))
		_, err := load(t, "/queue/"+t.Name(), filepath.Join(t.TempDir(), "a.orc"), map[string][]string{"mode": {"replace"}, "batch_messages": {"2"}})
		if left, _ := testBroker(t).Depth(t.Name()); err == nil || left < 3 {
			t.Errorf("one file holds one batch, but %d messages are left (error: %v)", left, err)
		}
	})
}

func TestBodiesBecomeTheSameRowsInAnyBatches(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		orders := []string{
			"<order id='1'><line>a</line><line>b</line></order>",
			"<?xml version='1.0' encoding='ISO-8859-1'?><order id='2'><line>é</line></order>",
			"<order id='3'><line>",
			"<?xml version='1.0' encoding='UTF-16'?><order id='4'><item>x</item><line>c</line></order>",
		}
		for _, c := range []struct {
			name, param, value string
			bodies             []string
			query              string
			want               []string
		}{
			{"text", "body", "auto", []string{"007", "a,b\n1,2", "<3"}, "select body from t", []string{"007", "a,b\n1,2", "<3"}},
			{"xml", "body", "auto", orders, "select attr_id || line_text from t union all select body from t_rejects", []string{"1a,b", "2é", "4c", orders[2]}},
			{"records", "document", "line", orders, "select text from t", []string{"a", "b", "é", "c"}},
			{"json", "body", "auto", []string{`[{"n":1},{"n":2}]`, `{"n":3,"new":true}`}, "select n from t", []string{"1", "2", "3"}},
			{"fix", "body", "auto", []string{"8=FIX.4.4\x019=5\x0135=0\x0110=163\x01"}, "select FIX35 from t", []string{"0"}},
			{"csv", "parser", "csv", []string{"a,b\n1,2\n3,4", "b,a\n6,5"}, "select a from t", []string{"1", "3", "5"}},
		} {
			for _, size := range []string{"1", "100"} {
				t.Run(c.name+size, func(t *testing.T) {
					queue, path := "/queue/load."+c.name+size, filepath.Join(t.TempDir(), "a.db")
					must(t, testBroker(t).Send(queue, c.bodies))
					_, err := load(t, queue, "sqlite:"+path, map[string][]string{
						"table": {"t"}, "repeats": {"join"}, "batch_messages": {size}, c.param: {c.value},
					})
					must(t, err)
					db, err := sql.Open("sqlite", path)
					must(t, err)
					defer db.Close()
					rows, err := db.QueryContext(t.Context(), c.query)
					must(t, err)
					var got []string
					for rows.Next() {
						got = append(got, "")
						must(t, rows.Scan(&got[len(got)-1]))
					}
					must(t, rows.Err())
					if !slices.Equal(got, c.want) {
						t.Errorf("got %q, want %q", got, c.want)
					}
				})
			}
		}
	})
}

func TestNoRejectKeepsAPassword(t *testing.T) {
	on(t, brokers[:1], func(t *testing.T) {
		const garbled = "8=FIX.4.4\x019=5\x0135=A\x01554=S3CRET\x01junk"
		const misfit = "8=FIX.4.4\x019=24\x0135=A\x0149=abc\x01554=S3CRET\x0110=000\x01"
		must(t, testBroker(t).Send("/queue/logons", []string{garbled, misfit}, "original", misfit))
		path := filepath.Join(t.TempDir(), "a.db")
		summary, err := load(t, "/queue/logons", "sqlite:"+path,
			map[string][]string{"type": {"FIX49=integer"}, "message_headers": {"original"}})
		if summary.Rejected != 2 || err != nil {
			t.Fatalf("rejected %d messages (error: %v)", summary.Rejected, err)
		}
		db, err := sql.Open("sqlite", path)
		must(t, err)
		defer db.Close()
		var kept string
		const query = "select group_concat(reason || headers || body) from logons_rejects"
		must(t, db.QueryRowContext(t.Context(), query).Scan(&kept))
		if strings.Contains(kept, "S3CRET") || strings.Count(kept, "554=***") != 4 {
			t.Errorf("the rejects table holds %q", kept)
		}
	})
}
