package rowchute_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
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
