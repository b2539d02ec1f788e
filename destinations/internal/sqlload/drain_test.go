package sqlload_test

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

// batches is a queue that gives one batch of messages to each transaction.
type batches [][]string

func (*batches) Spec() udx.Spec                                        { return udx.Spec{Name: "batches"} }
func (q *batches) Open(context.Context, udx.Request) (udx.Feed, error) { return q, nil }
func (*batches) Describe() udx.Description                             { return udx.Description{Name: "notes"} }
func (*batches) Close() error                                          { return nil }

func (q *batches) Read(ctx context.Context, _ string, out udx.Output) (err error) {
	for i := 0; i < len((*q)[0]) && err == nil; i++ {
		err = out.Parse(
			ctx,
			udx.Stream{Name: fmt.Sprint("message ", i), Message: &udx.Message{Body: []byte((*q)[0][i])}},
		)
	}
	return err
}

func (q *batches) Committed(context.Context) (bool, error) {
	*q = (*q)[1:]
	return len(*q) > 0, nil
}

// drain loads JSON messages into notes, and checks how many are set aside.
func (db database) drain(params map[string][]string, rejected int64, queue ...[]string) {
	db.Helper()
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{To: db.url, Params: params})
	db.must(err)
	job.Sources = []udx.Source{(*batches)(&queue)}
	summary, err := job.Run(db.Context())
	db.must(err)
	if summary.Rejected != rejected {
		db.Errorf("%d messages were set aside, want %d", summary.Rejected, rejected)
	}
}

func message(n int, more string) string { return fmt.Sprintf(`{"n":%d%s}`, n, more) }

const allNumbers = "SELECT n FROM notes ORDER BY n"

func TestNoRefusedMessageBlocksAQueue(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.drain(map[string][]string{"key": {"n"}}, 2, []string{message(1, ""), message(1, ""), message(2, "")},
			[]string{message(2, `,"new":1`), message(3, `,"other":1,"list":[1,2]`)})
		db.expect(allNumbers, [][]any{{"1"}, {"2"}, {"3"}})
	})
	on(t, "postgres", func(db database) {
		var wide strings.Builder
		for i := range 1100 {
			fmt.Fprintf(&wide, `,"f%d":1`, i)
		}
		batch := func(n int) []string {
			return []string{
				message(
					n,
					fmt.Sprintf(`,"k":"%d"`, n),
				),
				message(8, `,"k":"`+noise(9000)+`"`),
				message(9, `,"k":"wide"`+wide.String()),
			}
		}
		db.drain(map[string][]string{"key": {"k"}, "mode": {"merge"}}, 4, batch(1), batch(2))
		db.expect(allNumbers, [][]any{{"1"}, {"2"}})
	})
	on(t, "vertica", func(db database) {
		long := strings.Repeat("x", 9<<20)
		huge := message(9, fmt.Sprintf(`,"a":"%s","b":"%[1]s"`, long))
		db.drain(nil, 1, []string{message(1, ""), huge, message(2, "")})
		db.expect(allNumbers, [][]any{{"1"}, {"2"}})
	})
}

func TestADrainLogsInOnce(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	db.drain(nil, 0, []string{message(1, "")}, []string{message(2, "")})
	first := len(server.Statements())
	db.drain(nil, 0, []string{message(3, "")}, []string{message(4, "")}, []string{message(5, "")})
	sent := strings.Split(strings.Join(server.Statements()[first:], "\n"), "\nCOMMIT\n")
	last := sent[len(sent)-1]
	if server.Logins() != 2 || strings.Count(last, "v_catalog") != 1 {
		t.Errorf("two drains logged in %d times, and the last batch sent\n%s", server.Logins(), last)
	}
}

func TestFirstLoadsFromPipesAtOnce(t *testing.T) {
	eachDatabase(t, func(db database) {
		var runs []*process
		for i := range 4 {
			p := db.command("", "-")
			p.Stdin = strings.NewReader(fmt.Sprintf(`{"n":%d,"own%[1]d":1,"list":[1,2]}`, i))
			db.must(p.Start())
			runs = append(runs, p)
		}
		for _, p := range runs {
			p.ends(0, "")
		}
		db.expect(allNumbers, [][]any{{"0"}, {"1"}, {"2"}, {"3"}})
		db.count("notes_list", 8)
	})
}
