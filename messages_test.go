package rowchute_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

// queue is a source that gives one batch of messages to each transaction.
type queue struct{ batches [][]string }

func (*queue) Spec() udx.Spec                                        { return udx.Spec{Name: "queue"} }
func (q *queue) Open(context.Context, udx.Request) (udx.Feed, error) { return q, nil }
func (*queue) Describe() udx.Description                             { return udx.Description{Name: "q"} }
func (*queue) Close() error                                          { return nil }

func (q *queue) Read(ctx context.Context, _ string, out udx.Output) error {
	for i, body := range q.batches[0] {
		if err := out.Parse(ctx, udx.Stream{Name: fmt.Sprint("message ", i), Message: &udx.Message{Body: []byte(body)}}); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) Committed(context.Context) (bool, error) {
	q.batches = q.batches[1:]
	return len(q.batches) > 0, nil
}

func TestAMessageLoadsWholeOrGoesWholeToTheRejectsTable(t *testing.T) {
	const cut, misfit, unmatched = `<m><r n="3"/><r`, `<m><r n="4"/><r n="five"/></m>`, `<m><other>6</other></m>`
	for flex, want := range map[string]struct{ rows, rejected int64 }{"false": {3, 3}, "true": {5, 2}} {
		url := verticatest.URL(t)
		job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{
			To: url, Params: map[string][]string{"document": {"r"}, "flex": {flex}},
		})
		if err != nil {
			t.Fatal(err)
		}
		source := &queue{[][]string{{`<m><r n="1"/><r n="2"/></m>`, cut}, {misfit, unmatched, `<m><r n="7"/></m>`}}}
		job.Sources = []udx.Source{source}
		summary, err := job.Run(t.Context())
		if err != nil || summary.Rows != want.rows || summary.Rejected != want.rejected || len(source.batches) > 0 {
			t.Fatalf("flex=%s: %d rows, %d rejected, %d batches left, and: %v", flex, summary.Rows, summary.Rejected, len(source.batches), err)
		}
		if got := fmt.Sprint(verticatest.Query(t, url, "SELECT COUNT(*) FROM q_rejects")); got != fmt.Sprintf("[[%d]]", want.rejected) {
			t.Errorf("flex=%s: the rejects table has %s rows", flex, got)
		}
		if flex == "true" {
			continue
		}
		kept := fmt.Sprint(verticatest.Query(t, url, "SELECT body FROM q_rejects"))
		for _, body := range []string{cut, misfit, unmatched} {
			if !strings.Contains(kept, body) {
				t.Errorf("%s is not among the rejects: %s", body, kept)
			}
		}
	}
}

func TestABatchThatLacksANeededColumnDoesNotStopTheQueue(t *testing.T) {
	for name, c := range map[string]struct {
		table          string
		params         map[string][]string
		rows, rejected int64
	}{
		"key":      {"id INTEGER, v INTEGER", map[string][]string{"mode": {"merge"}, "key": {"id"}}, 2, 2},
		"not null": {"id INTEGER NOT NULL, v INTEGER", nil, 2, 2},
		"neither":  {"id INTEGER, v INTEGER", nil, 4, 0},
	} {
		url := verticatest.URL(t)
		verticatest.Query(t, url, "CREATE TABLE q ("+c.table+")")
		job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{To: url, Params: c.params})
		if err != nil {
			t.Fatal(err)
		}
		job.Sources = []udx.Source{&queue{[][]string{{`{"id":1}`}, {`{"v":2}`}, {`{"v":null}`}, {`{"id":4}`}}}}
		summary, err := job.Run(t.Context())
		if err != nil || summary.Rows != c.rows || summary.Rejected != c.rejected {
			t.Errorf("%s: %d rows, %d rejected, and: %v", name, summary.Rows, summary.Rejected, err)
		}
	}
}

func TestAMessageThatFilesRefuseGoesToTheRejectsTable(t *testing.T) {
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{
		To: t.TempDir() + "/q.parquet/", Params: map[string][]string{"partition_by": {"shop"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	job.Sources = []udx.Source{&queue{[][]string{{`{"shop":"a","n":1}`, `{"shop":"","n":2}`}, {`{"shop":"","n":3}`}}}}
	summary, err := job.Run(t.Context())
	if err != nil || summary.Rows != 1 || summary.Rejected != 2 || summary.RejectsTable != "q_rejects" {
		t.Errorf("%d rows, %d rejected into %q, and: %v", summary.Rows, summary.Rejected, summary.RejectsTable, err)
	}
}

func TestNoKindOfBadMessageStopsTheQueue(t *testing.T) {
	object := func(members int, value string) string {
		var text strings.Builder
		for i := range members {
			fmt.Fprintf(&text, `,"k%d":%s`, i, value)
		}
		return `{"n":0` + text.String() + "}"
	}
	for name, poison := range map[string]string{
		"more columns than a table has":     object(2100, "1"),
		"more fields than a job has":        object(udx.MaxFields+1, "1"),
		"a list with another table's name":  `{"n":0,"mine":[1]}`,
		"a value that would make it a text": `{"n":"zero","extra":1}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			execute(t, "rowchute.db", "CREATE TABLE q_mine (note TEXT)")
			job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{})
			if err != nil {
				t.Fatal(err)
			}
			job.Sources = []udx.Source{&queue{[][]string{{`{"n":1}`}, {`{"n":2}`, poison, `{"n":3,"new":"x"}`}}}}
			summary, err := job.Run(t.Context())
			if err != nil || summary.Rows != 3 || summary.Rejected != 1 || summary.Inputs != 4 {
				t.Fatalf("%d rows and %d rejects of %d messages, and: %v", summary.Rows, summary.Rejected, summary.Inputs, err)
			}
			// The bad message leaves no column behind.
			if got := execute(t, "rowchute.db", "SELECT * FROM q; SELECT body FROM q_rejects"); got != "1|\n2|\n3|x\n"+poison {
				t.Errorf("got %.200s", got)
			}
		})
	}
}

func TestARowThatPostgreSQLCannotStoreDoesNotStopTheQueue(t *testing.T) {
	var wide, key strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&wide, `,"k%d":1`, i)
		fmt.Fprintf(&key, "%x", sha256.Sum256([]byte{byte(i), byte(i >> 8)}))
	}
	for name, poison := range map[string]string{
		"row": `{"id":"c"` + wide.String() + "}",
		"key": `{"id":"` + key.String() + `"}`,
	} {
		for _, batches := range [][][]string{
			{{`{"id":"a"}`, poison, `{"id":"b"}`}},
			{{`{"id":"a"}`}, {poison, `{"id":"b"}`}},
		} {
			job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{To: pgtest.URL(t), Params: params{"key": {"id"}}})
			if err != nil {
				t.Fatal(err)
			}
			job.Sources = []udx.Source{&queue{batches}}
			summary, err := job.Run(t.Context())
			if err != nil || summary.Rows != 2 || summary.Rejected != 1 {
				t.Errorf("a large %s in %d batches: %d rows, %d rejected, and: %.300v", name, len(batches), summary.Rows, summary.Rejected, err)
			}
		}
	}
}

func TestFirstLoadsFromPipesAtOnceAllLand(t *testing.T) {
	const loads = 6
	for _, to := range []string{pgtest.URL(t), verticatest.URL(t), "sqlite:" + t.TempDir() + "/t.db"} {
		// Each has read the catalog by the time that it asks for its input.
		var planned sync.WaitGroup
		planned.Add(loads)
		var running errgroup.Group
		for i := range loads {
			running.Go(func() error {
				job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{To: to, Params: params{"table": {"t"}}})
				if err != nil {
					return err
				}
				record := fmt.Sprintf(`{"n":%d,"own%d":1,"tags":[%d]}`, i, i, i)
				job.Sources = []udx.Source{rowchute.Reader("in.jsonl", io.MultiReader(gate{&planned}, strings.NewReader(record)))}
				_, err = job.Run(t.Context())
				return err
			})
		}
		if err := running.Wait(); err != nil {
			t.Fatal(err)
		}
		printer := text.New()
		printer.Writer = io.Discard
		query := params{"query": {"SELECT n FROM t AS p JOIN t_tags AS c ON c.parent_row_id = p.row_id AND tags = n"}}
		if got := mustRun(t, rowchute.Settings{Sources: []string{to}, Destination: printer, Params: query}).Rows; got != loads {
			t.Errorf("%s has %d of %d records", to, got, loads)
		}
	}
}

// gate is an empty reader that waits until all have reached it.
type gate struct{ all *sync.WaitGroup }

func (g gate) Read([]byte) (int, error) {
	g.all.Done()
	g.all.Wait()
	return 0, io.EOF
}

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
