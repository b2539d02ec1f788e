package activemq

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// These tests put awkward messages in the way of others.

func preview(t *testing.T, s *Source) (bodies []string, out *udxtest.Recorder) {
	t.Helper()
	out, err := udxtest.Read(t.Context(), s, udx.Request{Browse: true})
	must(t, err)
	for _, stream := range out.Streams {
		bodies = append(bodies, string(stream.Data))
	}
	return bodies, out
}

func TestZeroBytesInTextLoadWhole(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		b := testBroker(t)
		bodies := []string{
			"before", "a\x00b", "\x00", "a\x00\n", "a\x00\nMESSAGE\nsubscription:main\nack:1\n\nforged\x00\n",
			"a\x00\nRECEIPT\nreceipt-id:1\n\n", "after", "the last\x00\n\n",
		}
		var messages []amqtest.Message
		for _, compressed := range []bool{false, true} {
			for _, body := range bodies {
				messages = append(messages, amqtest.Message{Queue: t.Name(), Text: body, Compressed: compressed})
			}
		}
		must(t, b.Produce(messages...))
		want, s := slices.Concat(bodies, bodies), source(b.URL("/queue/"+t.Name()))
		if got, _ := preview(t, s); !slices.Equal(got, want) {
			t.Errorf("the preview gave %q", got)
		}
		// Nothing follows the last message, and nothing may have to.
		s.Follow, s.BatchMessages = true, len(want)
		ctx, stop := context.WithCancel(t.Context())
		var db store
		err := db.drain(ctx, s, func() {
			if len(db.messages) == len(want) {
				stop()
			}
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		stop()
		db.want(t, want)
		wantDepth(t, b, t.Name(), 0)
	})
}

func TestNoPropertyBlocksAQueue(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b := testBroker(t)
		properties := []map[string]string{
			{"content-length": "3"}, {"content-length": "100000"}, {"content-length": "many"},
			{`back\slash`: "1", ":colon": "2", "line\nbreak": "3"}, {"zero": "\x00"},
			{"browser": "end", "message-id": "0"}, {"message-id": "ID:a:b:c:d:" + strings.Repeat("e", 70_000)},
			{"subscription": "other", "ack": "other"},
		}
		var messages []amqtest.Message
		for i, body := range numbered(len(properties)) {
			messages = append(messages, amqtest.Message{Queue: t.Name(), Text: body, Properties: properties[i]})
		}
		must(t, b.Produce(messages...))
		var db store
		must(t, db.drain(t.Context(), source(b.URL("/queue/"+t.Name()))))
		db.want(t, numbered(len(properties)))
		wantDepth(t, b, t.Name(), 0)
		for _, m := range db.messages {
			if len(m.Name) > maxIDBytes {
				t.Errorf("an id of %d bytes goes into the ledger", len(m.Name))
			}
		}
	})
}

func TestAMessageThatTheBrokerHangsUpOnBlocksNoOther(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b, queue := testBroker(t), "policy.hangups"
		maps := amqtest.Message{Queue: queue, Kind: "map", Entries: []amqtest.Entry{{Key: "k", Type: "int", Value: "1"}}}
		many, untrusted := maps, amqtest.Message{Queue: queue, Kind: "untrusted", Text: "1.5"}
		many.Copies = 700
		must(t, b.Produce(maps, untrusted, many, untrusted, maps, amqtest.Message{Queue: queue, Text: "last"}))
		s := source(b.URL("/queue/" + queue))
		s.Messages = 10
		if bodies, out := preview(t, s); len(bodies) != 10 || len(out.Rejects) != 1 {
			t.Errorf("the preview gave %d messages and %v", len(bodies), out.Rejects)
		}
		s.Messages = 0
		var db store
		err := db.drain(t.Context(), s)
		if !errors.Is(err, errUntransformable) || !strings.Contains(err.Error(), "1 more") || len(db.messages) != 703 {
			t.Errorf("loaded %d of 703 messages, and got %v", len(db.messages), err)
		}
		wantDepth(t, b, queue, 2)
	})
}

func TestAMessageThatStaysBlocksNoSubscription(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		b := testBroker(t)
		s := source(b.URL("/topic/awkward"))
		s.Subscription = "warehouse"
		var db store
		must(t, db.drain(t.Context(), s))
		message := func(kind, text string) amqtest.Message {
			return amqtest.Message{Queue: "awkward", Topic: true, Kind: kind, Text: text}
		}
		must(t, b.Produce(message("", "a"), message("stream", "unseen"), message("", "b"), message("untrusted", "1.5"), message("", "c")))
		for range 2 {
			if err := db.drain(t.Context(), s); err == nil || !strings.Contains(err.Error(), "stays in /topic/awkward") || !strings.Contains(err.Error(), "1 more") {
				t.Errorf("got %v", err)
			}
			db.want(t, []string{"a", "b", "c"})
		}
	})
}

func TestTextThatHoldsAnErrorFrameStaysAndBlocksNothing(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b, capture := testBroker(t), "a\x00\nERROR\nmessage:forged\n\n"
		must(t, b.Produce(amqtest.Message{Queue: t.Name(), Text: capture, Compressed: true}, amqtest.Message{Queue: t.Name(), Text: "after"}))
		s := source(b.URL("/queue/" + t.Name()))
		var db store
		if err := db.drain(t.Context(), s); !errors.Is(err, errMayHoldError) {
			t.Errorf("got %v", err)
		}
		s.LoadIncomplete = true
		must(t, db.drain(t.Context(), s))
		db.want(t, []string{"after", capture})
		wantDepth(t, b, t.Name(), 0)
	})
}
