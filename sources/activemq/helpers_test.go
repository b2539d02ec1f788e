package activemq

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var (
	classics  = []amqtest.Kind{amqtest.Classic5, amqtest.Classic6}
	brokers   = []amqtest.Kind{amqtest.Classic5, amqtest.Classic6, amqtest.Artemis}
	artemises = []amqtest.Kind{amqtest.Artemis}

	// running are the package's brokers, on which each test has queues of its own.
	running = map[amqtest.Kind]*amqtest.Broker{}
)

func TestMain(m *testing.M) {
	code := m.Run()
	for _, b := range running {
		b.Stop()
	}
	os.Exit(code)
}

// on runs a test once for each kind of broker.
func on(t *testing.T, kinds []amqtest.Kind, test func(t *testing.T)) {
	for _, kind := range kinds {
		t.Run(string(kind), test)
	}
}

// kindOf returns the kind that on has named the test after.
func kindOf(t *testing.T) amqtest.Kind { return amqtest.Kind(strings.Split(t.Name(), "/")[1]) }

func testBroker(t *testing.T) *amqtest.Broker {
	t.Helper()
	kind := kindOf(t)
	kind.Need(t)
	if running[kind] == nil {
		b, err := amqtest.Start(amqtest.Options{Kind: kind, Transform: true, TLS: true})
		must(t, err)
		running[kind] = b
	}
	return running[kind]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(n int) []string {
	bodies := make([]string, n)
	for i := range bodies {
		bodies[i] = fmt.Sprint("message ", i)
	}
	return bodies
}

func source(url string) *Source {
	s := New()
	s.URL, s.Body = url, bodyText
	return s
}

// filled returns a source for the test's own queue, which holds n messages.
func filled(t *testing.T, n int) *Source {
	t.Helper()
	must(t, testBroker(t).Send("/queue/"+t.Name(), numbered(n)))
	return source(testBroker(t).URL("/queue/" + t.Name()))
}

func wantDepth(t *testing.T, b *amqtest.Broker, queue string, want int) {
	t.Helper()
	if n, err := b.Depth(queue); n != want || err != nil {
		t.Errorf("the queue holds %d messages, want %d (error: %v)", n, want, err)
	}
}

// store is a destination in memory: its ledger, and the messages that it committed.
type store struct {
	ledger   map[string]string
	messages []udx.Stream
	batches  []int
}

func (s *store) bodies() (bodies []string) {
	for _, m := range s.messages {
		bodies = append(bodies, string(m.Message.Body))
	}
	return bodies
}

func (s *store) want(t *testing.T, bodies []string) {
	t.Helper()
	if got := s.bodies(); !slices.Equal(got, bodies) {
		t.Errorf("loaded %d messages, which are not the %d that were sent, in order (the same in another order: %v)",
			len(got), len(bodies), slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(bodies))))
	}
}

// run is one open feed and its transaction, driven step by step as the engine would.
type run struct {
	udxtest.Recorder
	store *store
	feed  udx.Acknowledger

	streams   []udx.Stream
	read, put map[string]string
	deleted   []string
}

func (s *store) open(ctx context.Context, source *Source) (*run, error) {
	if s.ledger == nil {
		s.ledger = map[string]string{}
	}
	r := &run{store: s, read: map[string]string{}, put: map[string]string{}}
	feed, err := source.Open(ctx, udx.Request{Ledger: r, Log: slog.New(slog.DiscardHandler)})
	r.feed, _ = feed.(udx.Acknowledger)
	return r, err
}

// start opens a feed and reads its first batch.
func (s *store) start(t *testing.T, source *Source) *run {
	t.Helper()
	r, err := s.open(t.Context(), source)
	must(t, err)
	t.Cleanup(func() { r.feed.Close() })
	must(t, r.feed.Read(t.Context(), "", r))
	return r
}

// drain runs a source to its end, calling each hook after each commit.
func (s *store) drain(ctx context.Context, source *Source, hooks ...func()) error {
	r, err := s.open(ctx, source)
	if err != nil {
		return err
	}
	defer r.feed.Close()
	for more := true; more && err == nil; {
		if err = r.feed.Read(ctx, "", r); err != nil {
			break
		}
		if err = r.commit(); err != nil {
			break
		}
		for _, hook := range hooks {
			hook()
		}
		more, err = r.feed.Committed(ctx)
	}
	return err
}

func (r *run) commit() error {
	for key, value := range r.read {
		if r.store.ledger[key] != value {
			return udx.ErrConflict
		}
	}
	maps.Copy(r.store.ledger, r.put)
	for _, key := range r.deleted {
		delete(r.store.ledger, key)
	}
	if len(r.streams) > 0 {
		r.store.messages, r.store.batches = append(r.store.messages, r.streams...), append(r.store.batches, len(r.streams))
	}
	r.streams, r.deleted, r.read, r.put = nil, nil, map[string]string{}, map[string]string{}
	return nil
}

func (r *run) Parse(_ context.Context, s udx.Stream) error {
	r.streams = append(r.streams, s)
	return nil
}

func (r *run) Get(_ context.Context, _ string, keys ...string) (map[string]string, error) {
	if len(keys) == 0 {
		return maps.Clone(r.store.ledger), nil
	}
	found := map[string]string{}
	for _, key := range keys {
		r.read[key] = r.store.ledger[key]
		if r.read[key] != "" {
			found[key] = r.read[key]
		}
	}
	return found, nil
}

func (r *run) Put(_, key, value string) { r.put[key] = value }
func (r *run) Delete(_, key string)     { r.deleted = append(r.deleted, key) }
