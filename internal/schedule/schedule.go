// Package schedule runs jobs by cron, at intervals or continuously, and reports
// on them over HTTP.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/secret"
)

const defaultRetries = 3

var runBackoff = backoff.Policy{First: time.Second, Max: time.Minute}

// Run runs a job once, and tells the tally of each transaction.
type Run func(ctx context.Context, log *slog.Logger, tally *Tally) error

// Final marks an error after which a retry would be useless or unsafe.
func Final(err error) error { return finalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Scheduler runs jobs side by side, and never one job beside itself.
type Scheduler struct {
	log     *slog.Logger
	jobs    []*job
	metrics *metrics
}

type job struct {
	config.Schedule
	name  string
	run   Run
	cron  cron.Schedule
	log   *slog.Logger
	tally *Tally
}

// New returns a scheduler with no jobs.
func New(log *slog.Logger) *Scheduler { return &Scheduler{log: log, metrics: newMetrics()} }

// Add adds a job, and returns when it will run, in words.
func (s *Scheduler) Add(name string, when config.Schedule, run Run) (string, error) {
	j := &job{Schedule: when, name: name, run: run}
	var words string
	switch {
	case when.Continuous:
		words = "continuously"
	case when.Every > 0:
		words = "every " + when.Every.String()
	case when.Cron != "":
		var err error
		if j.cron, err = parseCron(when.Cron); err != nil {
			return "", fmt.Errorf("cron %q: %w", when.Cron, err)
		}
		words = "next at " + j.cron.Next(time.Now()).Format(time.RFC3339)
	default:
		return "only by name", nil
	}
	j.tally = s.metrics.tally(name)
	j.log = slog.New(errorWatcher{s.log.Handler(), j.tally}).With("job", name)
	s.jobs = append(s.jobs, j)
	return words, nil
}

// Len is the number of jobs that have a schedule.
func (s *Scheduler) Len() int { return len(s.jobs) }

// Run runs the jobs until ctx ends. Then it stops the continuous ones, and gives
// the other runs the time of grace to finish.
func (s *Scheduler) Run(ctx context.Context, grace time.Duration) {
	lenient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		_ = backoff.Sleep(lenient, grace) // early, if every run has ended
		cancel()
	})()
	var jobs sync.WaitGroup
	for _, j := range s.jobs {
		if j.Continuous {
			jobs.Go(func() { j.keepRunning(ctx) })
		} else {
			jobs.Go(func() { j.repeat(ctx, lenient) })
		}
	}
	jobs.Wait()
}

// repeat starts runs until ctx ends; lenient ends a run. The times that pass
// during a run are skipped.
func (j *job) repeat(ctx, lenient context.Context) {
	due := time.Now()
	if j.cron != nil {
		due = j.cron.Next(due)
		j.log.Info("waiting for the first run", "at", due)
	}
	for sleepUntil(ctx, due) == nil {
		j.retry(ctx, lenient)
		var skipped int64
		due, skipped = j.next(due, time.Now())
		if skipped > 0 {
			j.tally.skipped.Add(float64(skipped))
			j.log.Warn("runs skipped, as the last one was still going", "skipped", skipped)
		}
	}
}

// next returns the job's first time after last that has not passed, and how many have.
func (j *job) next(last, now time.Time) (due time.Time, skipped int64) {
	if j.cron == nil {
		passed := max(now.Sub(last)-1, 0) / j.Every
		return last.Add((passed + 1) * j.Every), int64(passed)
	}
	for due = j.cron.Next(last); due.Before(now); due = j.cron.Next(due) {
		skipped++
	}
	return due, skipped
}

// sleepUntil looks at the clock each minute, in case that is set or the machine sleeps.
func sleepUntil(ctx context.Context, t time.Time) error {
	for ctx.Err() == nil && time.Now().Before(t) {
		_ = backoff.Sleep(ctx, min(time.Until(t), time.Minute))
	}
	return ctx.Err()
}

func (j *job) retry(ctx, lenient context.Context) {
	retries := defaultRetries
	if j.Retries != nil {
		retries = *j.Retries
	}
	for failures := 0; ; failures++ {
		err := j.attempt(lenient)
		if err == nil || failures == retries || errors.As(err, new(finalError)) || !j.backOff(ctx, failures) {
			return
		}
	}
}

func (j *job) keepRunning(ctx context.Context) {
	for failures := 0; ; failures++ {
		started, commits := time.Now(), j.tally.commits.Load()
		if j.attempt(ctx) == nil || j.tally.commits.Load() > commits || time.Since(started) > runBackoff.Max {
			failures = 0
		}
		if !j.backOff(ctx, failures) {
			return
		}
	}
}

// backOff waits after a failure that came after so many others. It reports whether to go on.
func (j *job) backOff(ctx context.Context, failures int) bool {
	if ctx.Err() != nil {
		return false
	}
	pause := runBackoff.Pause(failures + 1).Round(time.Millisecond)
	j.log.Info("trying again", "in", pause.String())
	return backoff.Sleep(ctx, pause) == nil
}

func (j *job) attempt(stop context.Context) error {
	ctx, cancel := stop, context.CancelFunc(func() {})
	if j.Timeout > 0 {
		ctx, cancel = context.WithTimeout(stop, j.Timeout)
	}
	defer cancel()
	j.log.Info("run started")
	started := time.Now()
	j.tally.begin()
	err := j.run(ctx, j.log, j.tally)
	seconds := time.Since(started).Round(time.Millisecond).Seconds()
	log := j.log.With("rows", j.tally.runRows, "rejects", j.tally.runRejects, "seconds", seconds)
	switch {
	case err == nil:
		j.tally.end(succeeded, seconds)
		log.Info("run finished")
	case stop.Err() != nil:
		j.tally.end(stopped, seconds)
		log.Info("run stopped")
	default:
		if ctx.Err() != nil {
			err = fmt.Errorf("the timeout of %v has passed: %w", j.Timeout, err)
		}
		j.tally.end(failed, seconds)
		log.Error("run failed", "error", secret.Redact(err.Error()))
	}
	return err
}
