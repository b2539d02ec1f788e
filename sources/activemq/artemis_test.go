package activemq

import (
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-stomp/stomp/v3"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/udx"
)

func TestArtemisGivesTextAndBytesAndKeepsTheRest(t *testing.T) {
	on(t, artemises, func(t *testing.T) {
		b, large := testBroker(t), strings.Repeat("large é ", 40_000)
		entries := []amqtest.Entry{{Key: "a", Type: "int", Value: "1"}, {Key: "b", Type: "int", Value: "2"}}
		must(t, b.Produce(
			amqtest.Message{Queue: "jms", Text: "😀 \x00 ü", Properties: map[string]string{"region": "a:b\\c\n😀"}},
			amqtest.Message{Queue: "jms", Kind: "map", Entries: entries},
			amqtest.Message{Queue: "jms", Kind: "bytes", Bytes: []byte("text as bytes")},
			amqtest.Message{Queue: "jms", Kind: "stream", Text: "unseen"},
			amqtest.Message{Queue: "jms", Kind: "bytes", Bytes: []byte{}},
			amqtest.Message{Queue: "jms", Kind: "object", Text: "inside"},
			amqtest.Message{Queue: "jms", Text: ""},
			amqtest.Message{Queue: "jms", Text: large},
		))
		s := source(b.URL("/queue/jms"))
		s.Body, s.Headers = bodyAuto, []string{"region"}
		if bodies, out := preview(t, s); len(bodies) != 5 || len(out.Rejects) != 1 {
			t.Errorf("the preview gave %d messages and %v", len(bodies), out.Rejects)
		}
		var db store
		if err := db.drain(t.Context(), s); !errors.Is(err, errNotText) || !strings.Contains(err.Error(), "2 more") {
			t.Errorf("got %v", err)
		}
		var got [][]string
		for _, m := range db.messages {
			got = append(got, columns(m))
		}
		want := [][]string{
			{"unknown region=a:b\\c\n😀", "text body=😀 \x00 ü"}, {"binary body_bytes=text as bytes"},
			{"binary body_bytes="}, {"text body="}, {"text body=" + large},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %.100q\nwant %.100q", got, want)
		}
		wantDepth(t, b, "jms", 3)
	})
}

// Artemis sends a message to its dead-letter queue at the tenth delivery.
func TestPreviewsOfArtemisChangeNothing(t *testing.T) {
	on(t, artemises, func(t *testing.T) {
		s := filled(t, 300)
		for i := range 12 {
			s.Messages = int64(100 * (i % 3))
			want := numbered([]int{300, 100, 200}[i%3])
			if got, _ := preview(t, s); !slices.Equal(got, want) {
				t.Fatalf("preview %d gave %d messages, which are not the first %d", i, len(got), len(want))
			}
		}
		s.Messages, s.Headers = 0, []string{"redelivered"}
		var db store
		must(t, db.drain(t.Context(), s))
		db.want(t, numbered(300))
		if got := columns(db.messages[0])[0]; got != "unknown redelivered=false" {
			t.Errorf("got %s", got)
		}
	})
}

func TestIdsOfADeadRunStayUntilArtemisIsEmpty(t *testing.T) {
	on(t, artemises, func(t *testing.T) {
		b, url := testBroker(t), filled(t, 5).URL
		var db store
		dying := db.start(t, source(url))
		must(t, dying.commit())
		dying.feed.Close()
		db.ledger["acknowledged"] = b.Stomp
		before := len(db.ledger)
		other := source(url)
		other.Selector = "colour = 'red'"
		must(t, db.drain(t.Context(), other))
		if len(db.ledger) != before {
			t.Errorf("ids were dropped while their messages wait: %v", db.ledger)
		}
		must(t, db.drain(t.Context(), source(url)))
		db.want(t, numbered(5))
		if len(db.ledger) != 1 {
			t.Errorf("want only the fence; got %v", db.ledger)
		}
	})
}

func TestArtemisQueuesAreFoundByTheirNames(t *testing.T) {
	on(t, artemises, func(t *testing.T) {
		b := testBroker(t)
		producer, err := stomp.Dial("tcp", b.Stomp)
		must(t, err)
		must(t, producer.Send("/queue/spelled", "text/plain", []byte("message 0"), stomp.SendOpt.Header("destination-type", "ANYCAST")))
		must(t, producer.Disconnect())
		must(t, b.Send("/topic/events", numbered(1)))
		audit := source(b.URL("/queue/events.audit"))
		audit.Selector = "colour = 'red'"
		if err := new(store).drain(t.Context(), audit); !errors.As(err, new(*udx.UsageError)) {
			t.Errorf("a selector that the broker ignores gave %v", err)
		}
		for _, queue := range []string{"/queue/spelled", "/queue/events.audit"} {
			var db store
			must(t, db.drain(t.Context(), source(b.URL(queue))))
			db.want(t, numbered(1))
		}
		must(t, new(store).drain(t.Context(), source(b.URL("/queue/absent"))))
	})
}

func TestArtemisNeedsJustTheRightsThatItsErrorNames(t *testing.T) {
	on(t, artemises, func(t *testing.T) {
		filled(t, 2)
		as := func(user string) *Source {
			return source("stomp://" + url.UserPassword(user, amqtest.Password).String() + "@" + testBroker(t).Stomp + "/queue/" + t.Name())
		}
		var db store
		if err := db.drain(t.Context(), as("consumer")); err == nil || !strings.Contains(err.Error(), "manage on activemq.management") {
			t.Errorf("got %v", err)
		}
		must(t, db.drain(t.Context(), as("loader")))
		db.want(t, numbered(2))
	})
}
