package sidecar_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
)

// queue is a queue with messages, and a sidecar that may reach it.
type queue struct {
	*node
	broker *amqtest.Broker
	name   string
}

func newQueue(t *testing.T, bodies ...string) queue {
	b := broker(t)
	must(t, b.Send("/queue/"+t.Name(), bodies))
	return queue{start(t, fmt.Sprintf("  allow: {hosts: [%q]}\n", b.Stomp)), b, t.Name()}
}

// loader takes the messages.
func (q queue) loader(params ...string) statement {
	return q.untold(append(params, "browse=false")...)
}

// untold is a loader that says nothing of browsing, unless the parameters do.
func (q queue) untold(params ...string) statement {
	return append(source("ActiveMQSource"), parser("ActiveMQLoader", append(params, "connect=tcp://"+q.broker.Stomp, "topic="+q.name)...)...)
}

// holds checks the queue's depth and the number of journals.
func (q queue) holds(t *testing.T, messages, journals int) {
	t.Helper()
	eventually(t, fmt.Sprint(messages, " messages and ", journals, " journals"), func() bool {
		depth, err := q.broker.Depth(q.name)
		must(t, err)
		files, err := filepath.Glob(filepath.Join(q.dir, "journal", "*"))
		must(t, err)
		return depth == messages && len(files) == journals
	})
}

func numbered(count int) (bodies, rows []string) {
	for i := range count {
		bodies, rows = append(bodies, fmt.Sprintf("<n>%d</n>", i)), append(rows, fmt.Sprintf("map[message:<n>%d</n>]", i))
	}
	return bodies, rows
}

var inbox = table("message varchar", "other int")

func TestAFinishedCopyIsJournalledAndAcknowledged(t *testing.T) {
	bodies, want := numbered(1200)
	q := newQueue(t, bodies...)
	r := q.copy(t, inbox, q.loader(), option("set", "connect=tcp://"+q.broker.Stomp+"?key=hunter2"))
	same(t, rows(t, r.out), want[:1000]...)
	q.holds(t, 200, 1)

	id := regexp.MustCompile(`replay='(.*)'`).FindStringSubmatch(r.log)[1]
	contains(t, printed(t, "journal", "--config", q.Config), id+"  1000", q.broker.Stomp+"?*** "+q.name)
	same(t, rows(t, q.copy(t, inbox, q.untold("replay="+id)).out), want[:1000]...)
	q.refuses(t, "no journal", inbox, q.loader("replay=absent"))
	q.holds(t, 200, 1)

	cli := rows(t, printed(t, "rows", q.broker.URL("/queue/"+q.name), "--document", "n", "--format", "jsonl"))
	same(t, rows(t, q.copy(t, table("text int"), q.loader("document=n")).out), cli...)
	q.holds(t, 0, 2)
	same(t, rows(t, q.copy(t, inbox, q.loader()).out))
	q.holds(t, 0, 2)
}

func TestAnUnfinishedCopyAcknowledgesNothing(t *testing.T) {
	bodies, want := numbered(5)
	q := newQueue(t, append(bodies, strings.Repeat("too long ", 10))...)
	q.refuses(t, "a record was rejected", inbox, q.loader(), option("rejects", "abort"))
	q.logs(t, "cancelled", 1)
	q.holds(t, 6, 0)
	for _, taken := range []int{0, 5} { // the second cancel comes with the last row
		q.begin(t, table("message varchar(100)"), q.loader("messages=5"), option("cancel-after", taken)).end(t, cancelled)
		q.holds(t, 6, 0)
	}
	q.refuses(t, "one node", inbox, q.loader(), source("RowchuteSource", "nodes=ALL NODES"), option("nodes", 2))
	q.refuses(t, "no field has a column", table("nothing_like_it int"), q.loader("document=n", "messages=5"))
	q.holds(t, 6, 0)

	folder := filepath.Join(q.dir, "journal")
	must(t, os.RemoveAll(folder))
	write(t, q.dir, "journal", "a file in the folder's place")
	q.refuses(t, "cannot write the journal", inbox, q.loader())
	must(t, os.Remove(folder))

	r := q.copy(t, inbox, q.loader())
	same(t, sorted(rows(t, r.out)), want...)
	contains(t, r.log, "REJECT", "too long too long")
	q.holds(t, 0, 1)
}

func TestSQLCannotSwapAConnectionsQueue(t *testing.T) {
	b, other := broker(t), t.Name()+"Other"
	must(t, b.Send("/queue/"+t.Name(), []string{"own"}))
	must(t, b.Send("/queue/"+other, []string{"other"}))
	n := start(t, fmt.Sprintf("  allow: {connections: [one, failover, any]}\nconnections:\n  one: %s\n  failover: failover:(tcp://%s?a=b)/%s\n  any: failover://(tcp://%[2]s)\n",
		b.URL("/queue/"+t.Name()), b.Stomp, t.Name()))
	browse := func(params ...string) statement {
		return slices.Concat(inbox, source("ActiveMQSource"), parser("ActiveMQLoader", append(params, "browse=true")...))
	}
	for _, connect := range []string{"connect=@one", "connect=@failover"} {
		same(t, rows(t, n.copy(t, browse(connect)).out), "map[message:own]")
		n.refuses(t, "the URL names a queue already", browse(connect, "topic="+other))
	}
	same(t, rows(t, n.copy(t, browse("connect=@any", "topic="+other)).out), "map[message:other]")
}

func TestAnExternalTableOnlyBrowses(t *testing.T) {
	bodies, want := numbered(5)
	q := newQueue(t, bodies...)
	for _, params := range [][]string{{"browse=true"}, {"__query_col_idx__=0"}, {"__query_col_idx__=1"}, {"__query_col_name__=message", "browse=false"}, {"__pred_0__=(other IS NULL)"}} {
		same(t, rows(t, q.copy(t, inbox, q.untold(params...)).out), want...)
	}
	if got := rows(t, q.copy(t, source("RowchuteSource", "connect="+q.broker.URL("/queue/"+q.name), "body=text")).out); len(got) != 5 {
		t.Errorf("a source gave %q", got)
	}
	q.holds(t, 5, 0)
}

// Vertica pushes nothing down for count(*), so such a query looks just like a COPY.
func TestALoaderMustBeToldWhetherToTakeMessages(t *testing.T) {
	bodies, want := numbered(5)
	q := newQueue(t, bodies...)
	for _, choice := range []string{"browse=true", "browse=false", "sidecar.browse"} {
		q.refuses(t, choice, inbox, q.untold("__query_col_name__=", "__query_col_idx__="))
	}
	q.holds(t, 5, 0)

	allow := fmt.Sprintf("  allow: {hosts: [%q]}\n", q.broker.Stomp)
	q.node = start(t, allow+"  browse: true\n")
	same(t, rows(t, q.copy(t, inbox, q.untold()).out), want...)
	q.holds(t, 5, 0)
	same(t, rows(t, q.copy(t, inbox, q.loader("messages=2")).out), want[:2]...)
	q.holds(t, 3, 1)

	q.node = start(t, allow+"  browse: false\n")
	same(t, rows(t, q.copy(t, inbox, q.untold("browse=true")).out), want[2:]...)
	q.holds(t, 3, 0)
	same(t, rows(t, q.copy(t, inbox, q.untold()).out), want[2:]...)
	q.holds(t, 0, 1)
}
