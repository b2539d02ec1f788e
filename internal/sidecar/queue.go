package sidecar

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/sidecar/journal"
	"github.com/rowchute/rowchute/udx"
)

// One COPY takes one batch, which the broker holds until the COPY is through.
const (
	batchMessages = 100_000
	batchBytes    = 64 << 20
	batchAge      = 10 * time.Second
	// ackPatience bounds the wait for the broker to confirm acknowledgements.
	ackPatience = 10 * time.Second
)

// journalling is a source that, if it is a queue, acknowledges only what
// Vertica has taken and the journal holds.
type journalling struct {
	udx.Source
	call *call
}

func (j *journalling) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if err := j.sizeBatch(); err != nil {
		return nil, err
	}
	feed, err := j.Source.Open(ctx, req)
	queue, ok := feed.(udx.Acknowledger)
	if !ok {
		return feed, err
	}
	if j.call.browses() == "" {
		err = udx.Usagef("a loader cannot tell a COPY from a query, so it must be told what to do with the queue: "+
			"add browse=false to take the messages, as a COPY does, "+
			"or browse=true to leave them, as an external table must; "+
			"sidecar.browse in %s answers for all statements that do not say", j.call.config.Path)
	} else if req.Shard.Count > 1 {
		err = udx.Usagef("a queue is drained from one node, so that one journal holds the COPY; leave out nodes=")
	}
	var w *journal.Writer
	if err == nil {
		w, err = j.call.journals.Create(strings.TrimSpace(secret.RedactLocation(j.call.control(connect)) + " " + j.call.given["queue"]))
	}
	if err != nil {
		return nil, errors.Join(err, feed.Close())
	}
	return &drain{queue, j.call, w}, nil
}

// sizeBatch makes a source's batches as large as a COPY, unless the statement says otherwise.
func (j *journalling) sizeBatch() error {
	messages := batchMessages
	if p := setting(j.Source, "messages"); p != nil {
		limit, _ := strconv.Atoi(p.String()) // it is a number
		messages = cmp.Or(limit, messages)
	}
	for name, value := range map[string]string{
		"batch_messages": strconv.Itoa(min(messages, batchMessages)), "batch_bytes": strconv.Itoa(batchBytes), "batch_age": batchAge.String(),
	} {
		if p := setting(j.Source, name); p != nil && j.call.given[name] == "" {
			if err := p.Set(value); err != nil {
				return err
			}
		}
	}
	return nil
}

// drain is a queue's feed for one COPY.
type drain struct {
	udx.Acknowledger
	call    *call
	journal *journal.Writer
}

func (d *drain) Read(ctx context.Context, part string, out udx.Output) error {
	return d.Acknowledger.Read(ctx, part, recording{out, d.journal})
}

type recording struct {
	udx.Output
	journal *journal.Writer
}

func (r recording) Parse(ctx context.Context, s udx.Stream) error {
	if err := r.journal.Add(s); err != nil {
		return err
	}
	return r.Output.Parse(ctx, s)
}

// Committed never asks for more: a later batch could fail the COPY with this
// one acknowledged.
func (d *drain) Committed(ctx context.Context) (more bool, err error) {
	if d.journal.Count == 0 {
		return false, nil
	}
	if err := d.call.link.Sync(); err != nil {
		return false, err
	}
	if err := d.journal.Commit(); err != nil {
		return false, err
	}
	d.call.log.Info("journalled", "id", d.journal.ID, "messages", d.journal.Count, "queue", d.journal.Queue)
	d.call.tell("%d messages are in the journal; if this COPY is rolled back, run it again with replay='%s'", d.journal.Count, d.journal.ID)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackPatience)
	defer cancel()
	// Some acknowledgements may have arrived, so to fail the COPY now would lose more than it saves.
	if _, err := d.Acknowledger.Committed(ctx); err != nil {
		d.call.log.Warn("the broker may send journalled messages again", "id", d.journal.ID, "error", secret.Redact(err.Error()))
		d.call.tell("the broker may send these messages again: %v", err)
	}
	return false, nil
}

func (d *drain) Close() error { return errors.Join(d.Acknowledger.Close(), d.journal.Close()) }

// replayed stands in for a queue, with the messages of one of its journals.
type replayed struct {
	udx.Source
	journals journal.Folder
	id       string
}

func (r replayed) Open(_ context.Context, req udx.Request) (udx.Feed, error) {
	if req.Shard.Count > 1 {
		return nil, udx.Usagef("a journal is replayed on the one node that holds it; leave out nodes=")
	}
	reader, err := r.journals.Open(r.id)
	if err != nil {
		return nil, err
	}
	return reader, nil
}
