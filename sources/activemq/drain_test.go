package activemq

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestConformanceAndBrowsingConsumesNothing(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		url := filled(t, 700).URL
		udxtest.Source(t, func() udx.Source { return source(url) })
		out, err := udxtest.Read(t.Context(), source(url), udx.Request{Browse: true})
		if len(out.Streams) != 700 || err != nil {
			t.Errorf("browsed %d messages (error: %v)", len(out.Streams), err)
		}
		wantDepth(t, testBroker(t), t.Name(), 700)
	})
}

func TestDrainGoesInFullBatchesAndClearsTheLedger(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		s := filled(t, 3500)
		s.BatchMessages, s.BatchAge = 1500, time.Hour
		var db store
		must(t, db.drain(t.Context(), s))
		db.want(t, numbered(3500))
		if !slices.Equal(db.batches, []int{1500, 1500, 500}) || len(db.ledger) != 1 {
			t.Errorf("batches of %v left %d ledger entries, want only the fence", db.batches, len(db.ledger))
		}
		wantDepth(t, testBroker(t), t.Name(), 0)
		must(t, db.drain(t.Context(), s))
		db.want(t, numbered(3500))
	})
}

func TestLargeMessagesAreBoundedByBytes(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		bodies := slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 24)
		must(t, testBroker(t).Send("/queue/large", bodies))
		s := source(testBroker(t).URL("/queue/large"))
		s.BatchBytes, s.BatchAge = 4<<20, time.Hour
		var db store
		must(t, db.drain(t.Context(), s))
		db.want(t, bodies)
		if slices.Max(db.batches) != 4 {
			t.Errorf("batches of %v", db.batches)
		}
	})
}

func TestMessagesCapsADrain(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		s := filled(t, 50)
		s.Messages, s.BatchMessages = 25, 10
		var db store
		must(t, db.drain(t.Context(), s))
		db.want(t, numbered(25))
		wantDepth(t, testBroker(t), t.Name(), 25)
	})
}

func TestDrainEndsWhileProducersOutrunIt(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		s := filled(t, 300)
		s.BatchMessages = 100
		var db store
		must(t, db.drain(t.Context(), s, func() {
			if len(db.batches) > 10 {
				t.Fatal("the drain does not end")
			}
			must(t, testBroker(t).Send("/queue/"+t.Name(), slices.Repeat([]string{"late"}, 200)))
		}))
		if got := db.bodies(); len(got) < 300 || !slices.Equal(got[:300], numbered(300)) {
			t.Errorf("the drain missed some of what was there at its start")
		}
	})
}

func TestDeathBetweenCommitAndAcknowledgement(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		url := filled(t, 30).URL
		var db store
		dying := db.start(t, source(url))
		must(t, dying.commit())
		dying.feed.Close()
		must(t, db.drain(t.Context(), source(url)))
		db.want(t, numbered(30))
		if len(db.ledger) != 1 {
			t.Errorf("the ledger has %d entries", len(db.ledger))
		}
		wantDepth(t, testBroker(t), t.Name(), 0)
	})
}

func TestIdsOfADeadRunStayUntilTheirMessagesAreGone(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b, url := testBroker(t), filled(t, 5).URL
		var db store
		dying := db.start(t, source(url))
		must(t, dying.commit())
		dying.feed.Close()
		db.ledger["acknowledged"], db.ledger["of another broker"] = b.Stomp, "127.0.0.1:1"
		other := source(url)
		other.Selector = "colour = 'red'"
		must(t, db.drain(t.Context(), other))
		if db.ledger["acknowledged"] != "" || len(db.ledger) != 5+2 {
			t.Errorf("want the five that may come again, the other broker's and the fence; got %v", db.ledger)
		}
		must(t, db.drain(t.Context(), source(url)))
		db.want(t, numbered(5))
	})
}

func TestConsumerWithADeadConnectionCannotLoadPrunedMessages(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		s := filled(t, 10)
		proxy, viaProxy := faultproxy.ForURL(t, s.URL)
		var db store
		zombie := db.start(t, source(viaProxy))
		proxy.Drop()
		must(t, db.drain(t.Context(), s))
		if err := zombie.commit(); !errors.Is(err, udx.ErrConflict) {
			t.Errorf("its commit gave %v", err)
		}
		// The same again, had it not read the ledger yet.
		d := zombie.feed.(*drain)
		if _, err := d.ids.admit(t.Context(), d.conn, d.batch); !errors.Is(err, errLost) {
			t.Errorf("its look-up gave %v", err)
		}
		db.want(t, numbered(10))
	})
}

func TestOutageOfTheDestinationDeadLettersNothing(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		url := filled(t, 3).URL
		var db store
		for range 12 {
			db.start(t, source(url)).feed.Close()
		}
		must(t, db.drain(t.Context(), source(url)))
		db.want(t, numbered(3))
		wantDepth(t, testBroker(t), "ActiveMQ.DLQ", 0)
	})
}

func TestStalledBrokerIsNoEmptyQueue(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		for _, at := range []string{"MESSAGE\n", "RECEIPT\n"} {
			proxy, url := faultproxy.ForURL(t, filled(t, 3).URL)
			s := source(url)
			s.Timeout = time.Second
			r, err := new(store).open(t.Context(), s)
			must(t, err)
			proxy.Set(faultproxy.Fault{FromServer: true, Match: at, Stall: true})
			if err := r.feed.Read(t.Context(), "", r); err == nil || !strings.Contains(err.Error(), "has not answered for 1s") {
				t.Errorf("a stall at %q gave %v", at, err)
			}
			r.feed.Close()
			proxy.Drop()
		}
	})
}

func TestMessagesThatAreNotSentAreNoEmptyQueue(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		s := filled(t, 3)
		new(store).start(t, source(s.URL))
		s.Timeout = 2 * time.Second
		if err := new(store).drain(t.Context(), s); err == nil || !strings.Contains(err.Error(), "is not empty") {
			t.Errorf("got %v", err)
		}
	})
}

func TestSelectorFindsMessagesBehindPagesOfOthers(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		b := testBroker(t)
		for _, queue := range []string{"/queue/selective", "/queue/policy.selective"} {
			for range 30 {
				must(t, b.Send(queue, numbered(100), "colour", "blue"))
			}
			must(t, b.Send(queue, []string{"wanted"}, "colour", "red"))
			s := source(b.URL(queue))
			s.Selector = "colour = 'red' OR colour = 'pink'"
			var db store
			must(t, db.drain(t.Context(), s))
			db.want(t, []string{"wanted"})
		}
		wantDepth(t, b, "selective", 3000)
	})
}

func TestDurableSubscriptionKeepsWhatCameMeanwhile(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		b := testBroker(t)
		s := source(b.URL("/topic/prices"))
		s.Subscription, s.BatchMessages = "warehouse", 400
		var db store
		must(t, db.drain(t.Context(), s))
		must(t, b.Send("/topic/prices", numbered(1500)))
		again := *s
		dying := db.start(t, &again)
		must(t, dying.commit())
		dying.feed.Close()
		for range 2 {
			must(t, db.drain(t.Context(), s))
			db.want(t, numbered(1500))
		}
	})
}

func TestOneSubscriptionNameServesSeveralTopics(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		b, stores := testBroker(t), map[string]*store{"/topic/bids": {}, "/topic/asks": {}}
		for round := range 2 {
			for topic, db := range stores {
				s := source(b.URL(topic))
				s.Subscription = "shared"
				must(t, db.drain(t.Context(), s))
				db.want(t, numbered(round))
				must(t, b.Send(topic, numbered(1)))
			}
		}
	})
}

func TestMessagesThatShareAnIDOfTheProducersAreAllLoaded(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b := testBroker(t)
		must(t, b.Produce(amqtest.Message{Queue: t.Name(), Text: "message {n}", Copies: 6, Properties: map[string]string{"message-id": "order-1"}}))
		url := b.URL("/queue/" + t.Name())
		if out, err := udxtest.Read(t.Context(), source(url), udx.Request{Browse: true}); len(out.Streams) != 6 || err != nil {
			t.Errorf("browsed %d messages (error: %v)", len(out.Streams), err)
		}
		var db store
		s := source(url)
		s.BatchMessages = 2
		again := *s
		dying := db.start(t, &again)
		must(t, dying.commit())
		dying.feed.Close()
		must(t, db.drain(t.Context(), s))
		db.want(t, numbered(6))
	})
}

func TestFollowingCommitsByAgeAndOutlivesSilence(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		s := filled(t, 2)
		s.Follow, s.BatchAge, s.Timeout = true, 50*time.Millisecond, 1500*time.Millisecond
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		sent := make(chan error, 1)
		time.AfterFunc(4*time.Second, func() { sent <- testBroker(t).Send("/queue/"+t.Name(), []string{"message 2"}) })
		var db store
		err := db.drain(ctx, s, func() {
			if len(db.messages) == 3 {
				stop()
			}
		})
		must(t, <-sent)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		db.want(t, numbered(3))
	})
}

func TestFailoverGoesOnAfterALostConnection(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		filled(t, 500)
		b := testBroker(t)
		proxy := faultproxy.New(t, b.Stomp)
		// The first host is up, but is no STOMP port.
		s := source("stomp://" + b.OpenWire + "," + proxy.Address + "/queue/" + t.Name())
		s.BatchMessages = 100
		var db store
		drops := 0
		must(t, db.drain(t.Context(), s, func() {
			drops++
			if drops <= 3 {
				proxy.Drop()
			}
		}))
		db.want(t, numbered(500))
		wantDepth(t, b, t.Name(), 0)
	})
}

func TestWithNoLedger(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		s := filled(t, 4)
		out, err := udxtest.Read(t.Context(), s, udx.Request{})
		if len(out.Streams) != 4 || err != nil {
			t.Errorf("read %d messages (error: %v)", len(out.Streams), err)
		}
		wantDepth(t, testBroker(t), t.Name(), 4)
	})
}
