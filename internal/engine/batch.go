package engine

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"sync"

	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// One bad message must never block a queue. A message that cannot be parsed is known at
// once, but one that does not suit the tables is found only when the batch is planned or
// checked. It is then marked as bad, and the batch, which is in memory, is read again.

// loadBatch loads what a continuous source sends next.
func (r *runner) loadBatch(ctx context.Context) (Result, error) {
	batch := &batchFeed{Feed: r.feeds[0]}
	for {
		t := r.newTransaction([]udx.Feed{batch}, true)
		result, err := t.run(ctx)
		var misfits write.BadMessages
		switch {
		case len(batch.messages) == 0 || t.planner == nil || !t.planner.Route.KeepsMessages:
			return result, err
		case errors.As(err, &misfits):
			for origin, fault := range misfits {
				batch.markBad(origin.Number-1, fault)
			}
		case errors.As(err, new(*plan.UnfitError)):
			if !r.markUnfit(ctx, batch) {
				return result, err
			}
		default:
			return result, err
		}
	}
}

// markUnfit marks the first message with which the batch cannot be planned, and reports
// whether there is one.
func (r *runner) markUnfit(ctx context.Context, batch *batchFeed) bool {
	faults := map[int]error{}
	culprit := sort.Search(len(batch.messages), func(last int) bool {
		t := r.newTransaction([]udx.Feed{&batchFeed{messages: batch.messages[:last+1], isRead: true}}, true)
		t.planOnly = true
		_, faults[last] = t.run(ctx)
		return errors.As(faults[last], new(*plan.UnfitError))
	})
	if culprit == len(batch.messages) || batch.messages[culprit].Message.Err != nil {
		return false
	}
	// As a usage error, the reason would end the job.
	batch.markBad(culprit, errors.New(faults[culprit].Error()))
	return true
}

// errTooManyFields stands for a schema that one message has filled, so that the new fields
// of the messages after it were refused too.
var errTooManyFields = &plan.UnfitError{Err: fmt.Errorf("the message brings the fields to more than %d", udx.MaxFields)}

// batchFeed passes a feed on, and can then send its messages again.
type batchFeed struct {
	udx.Feed
	isRead   bool
	messages []udx.Stream
	// remarks repeat what the source has put into the summary.
	remarks []func(udx.Output)
	mu      sync.Mutex
}

func (f *batchFeed) Read(ctx context.Context, part string, out udx.Output) error {
	if !f.isRead || len(f.messages) == 0 {
		f.isRead = true
		return f.Feed.Read(ctx, part, batchOutput{out, f})
	}
	for _, remark := range f.remarks {
		remark(out)
	}
	for _, message := range f.messages {
		if err := out.Parse(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

func (f *batchFeed) markBad(i int, reason error) {
	bad := *f.messages[i].Message
	bad.Err = reason
	f.messages[i].Message = &bad
}

// batchOutput notes what a source sends.
type batchOutput struct {
	udx.Output
	feed *batchFeed
}

func (o batchOutput) Parse(ctx context.Context, s udx.Stream) error {
	if s.Message != nil {
		o.feed.messages = append(o.feed.messages, s)
	}
	return o.Output.Parse(ctx, s)
}

func (o batchOutput) Count(what string, n int64) {
	o.remark(func(out udx.Output) { out.Count(what, n) })
}

func (o batchOutput) Note(what, value string) {
	o.remark(func(out udx.Output) { out.Note(what, value) })
}

func (o batchOutput) remark(say func(udx.Output)) {
	o.feed.mu.Lock()
	defer o.feed.mu.Unlock()
	o.feed.remarks = append(o.feed.remarks, say)
	say(o.Output)
}
