package rowchute

import (
	"context"
	"time"

	"github.com/rowchute/rowchute/internal/engine"
	"github.com/rowchute/rowchute/internal/follow"
)

// Run loads the job's input in one transaction, or a queue's in one for each
// batch of messages. After an error, the summary says what had been committed.
func (j *Job) Run(ctx context.Context) (Summary, error) { return j.start(ctx, false) }

// Plan returns the tables that Run would create, in the destination's dialect.
// It never connects to the destination, and only browses a queue.
func (j *Job) Plan(ctx context.Context) (Summary, error) { return j.start(ctx, true) }

func (j *Job) start(ctx context.Context, preview bool) (Summary, error) {
	began := time.Now()
	options, err := j.options()
	if err != nil {
		return Summary{}, err
	}
	options.Preview = preview
	if j.paced {
		for _, source := range j.Sources {
			follow.Pace(source, j.Destination.Dialect().Limits().CommitEvery)
		}
	}
	job := &engine.Job{
		Name: j.Name, Sources: j.Sources, Filters: j.Filters, Parsers: j.Parsers, Destination: j.Destination,
		Options: options, OnReject: j.OnReject, Log: j.Log,
	}
	if j.OnProgress != nil {
		job.OnProgress = func(p engine.Progress) { j.OnProgress(Progress(p)) }
	}
	var summary Summary
	job.OnResult = func(result engine.Result) {
		one := summarize(result)
		summary.add(one)
		if j.OnCommit != nil && !result.Idle {
			j.OnCommit(one)
		}
	}
	err = engine.Run(ctx, job)
	summary.Seconds = time.Since(began).Seconds()
	return summary, err
}
