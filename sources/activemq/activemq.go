// Package activemq reads a queue, or a durable subscription to a topic, from
// ActiveMQ Classic or Artemis over STOMP.
//
// Each transaction takes one bounded batch. Its message ids enter the ledger with
// its rows, and only then is the broker told; a message that comes again is
// dropped. So the process may die at any moment, and each message loads once.
package activemq

import (
	"context"
	"errors"
	"time"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// The ways to load a body.
const (
	bodyAuto  = "auto"
	bodyParse = "parse"
	bodyText  = "text"
	bodyBytes = "bytes"
)

// Source is a queue or a durable subscription.
type Source struct {
	URL string
	// Queue, if set, replaces the URL's path: NAME, /queue/NAME or /topic/NAME.
	Queue                  string
	Subscription, ClientID string
	Selector               string

	Messages      int64
	Follow        bool
	BatchMessages int
	BatchBytes    int64
	BatchAge      time.Duration

	Body           string
	Headers        []string
	LoadIncomplete bool

	Timeout                   time.Duration
	PasswordFile              string
	CAFile, CertFile, KeyFile string

	guard udx.Guard
	// progress outlives a feed, since the engine opens another after a conflict.
	progress progress
}

type progress struct {
	taken int64
	ids   idLedger
}

// New returns the source with its defaults.
func New() *Source {
	return &Source{BatchMessages: 5000, BatchBytes: follow.DefaultBytes, BatchAge: follow.DefaultAge, Body: bodyAuto, Timeout: time.Minute}
}

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:    "activemq",
		Summary: "Drains an ActiveMQ queue or durable subscription, each message exactly once",
		Examples: []string{
			"rowchute load stomp://mq:61613/queue/orders --to @warehouse",
			"rowchute load stomp+ssl://loader@mq1,mq2/topic/prices --subscription warehouse --follow",
			"rowchute rows stomp://mq/queue/orders --message-headers message-id,timestamp",
		},
		Location: &s.URL,
		Schemes:  []string{"stomp:", "stomp+ssl:", "tcp:", "ssl:", "failover:"},
		Params: []udx.Param{
			{Name: "queue", Value: &s.Queue, Help: "The queue's `name`, or /topic/NAME, where the URL has none"},
			{Name: "subscription", Value: &s.Subscription, Help: "The `name` of the durable subscription to a topic"},
			{Name: "client_id", Value: &s.ClientID, Help: "The JMS client `id` that owns the subscription; by default, SUBSCRIPTION@TOPIC"},
			{Name: "selector", Value: &s.Selector, Help: "Take only the messages that match this JMS `selector`"},
			{Name: "messages", Value: &s.Messages, Help: "Stop after this `number` of messages"},
			follow.Param(&s.Follow),
			{Name: "batch_messages", Value: &s.BatchMessages, Help: "Commit after this `number` of messages"},
			follow.BytesParam(&s.BatchBytes),
			follow.AgeParam(&s.BatchAge),
			{
				Name: "body", Value: &s.Body, Choices: []string{bodyAuto, bodyParse, bodyText, bodyBytes},
				Help: "Parse each body, or keep it in one text or binary column; auto parses those that a parser recognises",
			},
			{Name: "message_headers", Value: &s.Headers, Help: "The `headers` to load as columns: message-id, timestamp, or any other header or property"},
			{Name: "load_incomplete", Value: &s.LoadIncomplete, Help: "Load and acknowledge messages whose content STOMP may have dropped, such as those with an empty body"},
			{Name: "broker_timeout", Value: &s.Timeout, Help: "Fail once the broker has not answered for this `long`; heart-beats go at a third of it"},
			secret.SourceParam(&s.PasswordFile),
			{Name: "broker_ca_file", Value: &s.CAFile, Access: udx.OwnerOnly, Help: "Trust the certificates in this PEM `file` in place of the system's"},
			{Name: "broker_cert_file", Value: &s.CertFile, Access: udx.OwnerOnly, Help: "Show the broker the client certificate in this PEM `file`"},
			{Name: "broker_key_file", Value: &s.KeyFile, Access: udx.OwnerOnly, Help: "The PEM `file` with the client certificate's key, if that is kept apart"},
		},
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	b, err := s.locate()
	if err != nil {
		return nil, err
	}
	switch {
	case s.BatchMessages < 1 || s.BatchMessages > maxBatch:
		return nil, udx.Usagef("--batch-messages must be from 1 to %d", maxBatch)
	case s.BatchBytes < 1 || s.BatchAge <= 0 || s.Timeout <= 0 || s.Messages < 0:
		return nil, udx.Usagef("--batch-bytes, --batch-age, --broker-timeout and --messages must be positive")
	case b.topic && req.Browse:
		return nil, udx.Usagef("a topic cannot be browsed, only loaded")
	case b.topic && s.Subscription == "":
		return nil, udx.Usagef("a topic keeps messages only for a durable subscription; name one with --subscription")
	case !b.topic && s.Subscription != "":
		return nil, udx.Usagef("--subscription is for topics, and %s is a queue", b.destination)
	}
	in := &inbox{source: s, broker: b, log: req.Log, decoder: newDecoder(s), limit: s.Messages}
	if req.Limit > 0 && (in.limit == 0 || req.Limit < in.limit) {
		in.limit = req.Limit
	}
	if err := in.open(ctx); err != nil {
		return nil, err
	}
	if req.Browse {
		return &browser{inbox: in, owned: req.Shard.Owns(0)}, nil
	}
	// The broker itself shares a queue among its consumers, so shards need no care.
	d := &drain{inbox: in, progress: &s.progress}
	if err := d.begin(ctx, req.Ledger); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}
