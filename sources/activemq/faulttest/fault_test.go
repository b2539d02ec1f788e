// Package faulttest drains a real broker into a real PostgreSQL with two rowchute
// processes, while it breaks all three.
//
//	go test ./sources/activemq/faulttest -v -timeout 30m -messages 100000 -faults 100 -seed 7 -broker artemis
package faulttest

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

var (
	messages = flag.Int("messages", 9000, "how many messages to send")
	faults   = flag.Int("faults", 9, "how many faults to cause")
	only     = flag.String("broker", "", "the one broker to run on: classic5, classic6 or artemis")
	seed     = flag.Uint64("seed", 1, "the seed for the order and the moments of the faults")
)

// Each message with a multiple of this for its number cannot be parsed.
const brokenEvery = 97

func TestMain(m *testing.M) { pgtest.Main(m) }

type world struct {
	*testing.T
	random             *rand.Rand
	broker             *amqtest.Broker
	toBroker, toServer *faultproxy.Proxy
	drainers           [2]drainer
	// feed sends the messages that the next fault is to meet.
	feed func()
}

// The faults. Each returns once it has struck.
var kinds = []struct {
	name  string
	cause func(w *world)
}{
	{"kill a drainer", func(w *world) { w.midway(); w.drainers[w.random.IntN(2)].signal(syscall.SIGKILL) }},
	{"crash the broker", func(w *world) { w.midway(); w.must(w.broker.Restart()) }},
	{"drop the database connection", func(w *world) { w.strike(w.toServer, faultproxy.Fault{AfterBytes: 1 + w.random.IntN(30_000)}) }},
	{"lose the commit", func(w *world) { w.strike(w.toServer, faultproxy.Fault{Match: "COMMIT"}) }},
	{"lose the commit's answer", func(w *world) { w.strike(w.toServer, faultproxy.Fault{Match: "COMMIT", Deliver: true}) }},
	{"kill between commit and acknowledgement", func(w *world) {
		w.strike(w.toBroker, faultproxy.Fault{Match: "ACK\n", Stall: true})
		w.drainers[0].signal(syscall.SIGKILL)
		w.drainers[1].signal(syscall.SIGKILL)
		w.toBroker.Drop()
	}},
	{"crash the broker between commit and acknowledgement", func(w *world) {
		w.strike(w.toBroker, faultproxy.Fault{Match: "ACK\n", Stall: true})
		w.must(w.broker.Restart())
		w.toBroker.Drop()
	}},
	{"lose the acknowledgement's receipt", func(w *world) {
		last := "COMMIT\n"
		if w.broker.Kind() == amqtest.Artemis {
			last = "ACK\n"
		}
		w.strike(w.toBroker, faultproxy.Fault{Match: last, Deliver: true})
	}},
	{"freeze a drainer while the other takes its messages", func(w *world) {
		w.midway()
		w.drainers[0].signal(syscall.SIGSTOP)
		w.toBroker.Drop()
		time.Sleep(time.Second)
		w.drainers[0].signal(syscall.SIGCONT)
	}},
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// strike feeds the queue, and waits for a drainer to run into a fault.
func (w *world) strike(p *faultproxy.Proxy, f faultproxy.Fault) {
	struck := p.Set(f)
	w.feed()
	select {
	case <-struck:
	case <-time.After(2 * time.Minute):
		w.Fatal("no drainer got as far as the fault")
	}
}

// midway returns at a random moment of the work on fresh messages.
func (w *world) midway() {
	w.feed()
	time.Sleep(time.Duration(w.random.IntN(80)) * time.Millisecond)
}

// drainer is a command that is started again whenever it ends.
type drainer struct {
	process atomic.Pointer[os.Process]
	starts  int
	log     bytes.Buffer
}

func (d *drainer) run(ctx context.Context, args []string) {
	for ; ctx.Err() == nil; d.starts++ {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Stderr = &d.log
		if cmd.Start() == nil {
			d.process.Store(cmd.Process)
			_ = cmd.Wait() // most runs are meant to fail
		}
		time.Sleep(30 * time.Millisecond)
	}
}

func (d *drainer) signal(s syscall.Signal) {
	if p := d.process.Load(); p != nil {
		_ = p.Signal(s) // it may be between two runs
	}
}

func bodies(from, to int) (list []string) {
	for n := from; n < to; n++ {
		body := fmt.Sprintf(`{"n": %d, "note": "message %d"}`, n, n)
		if n%brokenEvery == 0 {
			body = strings.TrimSuffix(body, "}")
		}
		list = append(list, body)
	}
	return list
}

func TestEachMessageLoadsOnceWhateverBreaks(t *testing.T) {
	// Classic 6 differs from 5 in nothing that a fault meets, so it runs only by name.
	brokers := []amqtest.Kind{amqtest.Classic5, amqtest.Artemis}
	if *only != "" {
		brokers = []amqtest.Kind{amqtest.Kind(*only)}
	}
	for _, kind := range brokers {
		t.Run(string(kind), func(t *testing.T) { breakThings(t, kind) })
	}
}

func breakThings(t *testing.T, broker amqtest.Kind) {
	w := &world{T: t, random: rand.New(rand.NewPCG(*seed, 0)), broker: amqtest.New(t, amqtest.Options{Kind: broker})}
	binary, database := filepath.Join(t.TempDir(), "rowchute"), pgtest.URL(t)
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, filepath.Join(testenv.Root(), "cmd", "rowchute")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var queue, server string
	w.toBroker, queue = faultproxy.ForURL(t, w.broker.URL("/queue/orders"))
	w.toServer, server = faultproxy.ForURL(t, database)
	args := []string{binary, "load", queue, "--to", server, "--parser", "json", "--batch-messages", "100", "--batch-age", "50ms"}

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { w.drainers[0].run(ctx, append(args[:len(args):len(args)], "--follow")) })
	running.Go(func() { w.drainers[1].run(ctx, args) })

	var order []int
	counts := map[string]int{}
	for i := range *faults {
		if len(order) == 0 {
			order = w.random.Perm(len(kinds))
		}
		kind := kinds[order[0]]
		w.feed = func() {
			w.must(w.broker.Send("/queue/orders", bodies(*messages*i / *faults, *messages*(i+1) / *faults)))
		}
		kind.cause(w)
		order = order[1:]
		counts[kind.name]++
	}
	stop()
	running.Wait()
	// It exits with 3 if it meets a broken message.
	last := exec.CommandContext(t.Context(), args[0], args[1:]...)
	if out, err := last.CombinedOutput(); err != nil && last.ProcessState.ExitCode() != 3 {
		t.Errorf("the last drain: %v\n%s", err, out)
	}

	broken := (*messages + brokenEvery - 1) / brokenEvery
	for _, c := range []struct {
		what, query string
		want        int
	}{
		{"rows", "select count(*) from orders", *messages - broken},
		{"distinct good rows", fmt.Sprintf("select count(distinct n) from orders where note = 'message ' || n and n < %d and n %% %d > 0", *messages, brokenEvery), *messages - broken},
		{"rejects", "select count(*) from orders_rejects", broken},
		{"distinct rejects", "select count(distinct body) from orders_rejects", broken},
		{"ids in the ledger", "select count(*) from rowchute_ledger where entry ~ 'ID:|^\"[0-9]+ [0-9]+ '", 0},
	} {
		got := pgtest.Query(t, database, c.query)
		t.Log(c.what, got)
		if !reflect.DeepEqual(got, [][]any{{fmt.Sprint(c.want)}}) {
			t.Errorf("want %d %s", c.want, c.what)
		}
	}
	for _, queue := range []string{"orders", "ActiveMQ.DLQ"} {
		if n, err := w.broker.Depth(queue); n != 0 || err != nil {
			t.Errorf("%s holds %d messages (error: %v)", queue, n, err)
		}
	}
	logs := w.drainers[0].log.String() + w.drainers[1].log.String()
	if strings.Contains(logs, "panic") || strings.Contains(logs, pgtest.Password) || t.Failed() {
		t.Errorf("the drainers said:\n%s", logs)
	}
	t.Logf("seed %d; %d and %d starts; faults: %v", *seed, w.drainers[0].starts, w.drainers[1].starts, counts)
}
