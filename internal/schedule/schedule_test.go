package schedule

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/follow"
)

var errDown = errors.New("postgres://me:hush@db is down")

type outcome struct {
	*Scheduler
	// starts and ended are in seconds from the beginning.
	starts []float64
	ended  float64
	log    string
}

// play runs one job on a fake clock, and stops the scheduler after span.
func play(t *testing.T, when config.Schedule, span time.Duration, run func(ctx context.Context, n int, tally *Tally) error) (o outcome) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		begin := time.Now()
		o.Scheduler = New(slog.New(slog.NewJSONHandler(&log, nil)))
		_, err := o.Add("a", when, func(ctx context.Context, _ *slog.Logger, tally *Tally) error {
			o.starts = append(o.starts, time.Since(begin).Seconds())
			return run(ctx, len(o.starts), tally)
		})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), span)
		defer cancel()
		o.Run(ctx, 20*time.Second)
		o.ended, o.log = time.Since(begin).Seconds(), log.String()
	})
	return o
}

func (o outcome) want(t *testing.T, path string, status int, texts ...string) {
	t.Helper()
	w := httptest.NewRecorder()
	o.Handler().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	for _, text := range texts {
		if w.Code != status || !strings.Contains(w.Body.String(), text) {
			t.Errorf("%s gave %d, want %d and %s in:\n%s", path, w.Code, status, text, w.Body)
		}
	}
}

func TestLongRunsSkipTheirSuccessors(t *testing.T) {
	o := play(t, config.Schedule{Every: 10 * time.Second}, 55*time.Second, func(ctx context.Context, n int, tally *Tally) error {
		tally.Committed(5, 1)
		if n == 2 {
			return backoff.Sleep(ctx, 25*time.Second)
		}
		return nil
	})
	if !slices.Equal(o.starts, []float64{0, 10, 40, 50}) || o.ended != 55 {
		t.Errorf("runs at %v, and the end at %v", o.starts, o.ended)
	}
	o.want(t, "/metrics", 200, `rowchute_job_rows_total{name="a"} 20`, `rowchute_job_rejects_total{name="a"} 4`,
		`rowchute_job_skipped_runs_total{name="a"} 2`, `rowchute_job_runs_total{name="a",result="succeeded"} 4`)
	o.want(t, "/healthz/a", 200, "ok")
	o.want(t, "/healthz/b", 404, "")
}

func TestRetriesBackOffThenWaitForTheNextTime(t *testing.T) {
	o := play(t, config.Schedule{Cron: "CRON_TZ=UTC */5 * * * *"}, 601*time.Second-time.Second/2, func(context.Context, int, *Tally) error { return errDown })
	if len(o.starts) != 5 || o.starts[0] != 300 || o.starts[4] != 600 {
		t.Fatalf("runs at %v", o.starts)
	}
	for i, most := range []float64{1, 2, 4} {
		if pause := o.starts[i+1] - o.starts[i]; pause < most*0.74 || pause > most*1.01 {
			t.Errorf("pause %d took %v s", i, pause)
		}
	}
	o.want(t, "/healthz", 200, `"a":"failing"`)
	o.want(t, "/healthz/a", 503, "failing")
	o.want(t, "/metrics", 200, `rowchute_job_errors_total{name="a"} 5`)
	if strings.Contains(o.log, "hush") || !strings.Contains(o.log, `"job":"a"`) {
		t.Errorf("the log is:\n%s", o.log)
	}
}

func TestFinalErrorsAreNotRetried(t *testing.T) {
	o := play(t, config.Schedule{Every: time.Hour}, time.Minute, func(context.Context, int, *Tally) error { return Final(errDown) })
	if len(o.starts) != 1 {
		t.Errorf("runs at %v", o.starts)
	}
}

func TestTimeout(t *testing.T) {
	o := play(t, config.Schedule{Every: time.Hour, Timeout: time.Second, Retries: new(0)}, time.Minute,
		func(ctx context.Context, _ int, _ *Tally) error { return backoff.Sleep(ctx, time.Hour) })
	if len(o.starts) != 1 || !strings.Contains(o.log, "the timeout of 1s has passed") {
		t.Errorf("runs at %v, and the log is:\n%s", o.starts, o.log)
	}
}

func TestStop(t *testing.T) {
	for _, c := range []struct {
		when        config.Schedule
		takes, ends float64
		says        string
	}{
		{config.Schedule{Every: time.Hour}, 15, 15, "run finished"},
		{config.Schedule{Every: time.Hour}, 100, 25, "run stopped"},
		{config.Schedule{Continuous: true}, 100, 5, "run stopped"},
	} {
		o := play(t, c.when, 5*time.Second, func(ctx context.Context, _ int, _ *Tally) error {
			return backoff.Sleep(ctx, time.Duration(c.takes)*time.Second)
		})
		if o.ended != c.ends || len(o.starts) != 1 || !strings.Contains(o.log, c.says) {
			t.Errorf("%+v ended at %v with the log:\n%s", c, o.ended, o.log)
		}
	}
}

func TestContinuousJobsNeverGiveUp(t *testing.T) {
	o := play(t, config.Schedule{Continuous: true}, time.Hour, func(ctx context.Context, n int, tally *Tally) error {
		if n >= 20 {
			tally.Committed(1, 0)
		}
		if n == 21 {
			<-ctx.Done()
		}
		return errDown
	})
	if len(o.starts) != 21 {
		t.Fatalf("runs at %v", o.starts)
	}
	if capped, fresh := o.starts[19]-o.starts[18], o.starts[20]-o.starts[19]; capped < 44 || capped > 61 || fresh > 1.01 {
		t.Errorf("the pause was %v s after many failures, and %v s after a commit", capped, fresh)
	}
	o.want(t, "/healthz/a", 200, "ok")
}

func TestDailyJobsRunOnceWhenTheClocksChange(t *testing.T) {
	for _, spec := range []string{"CRON_TZ=Europe/Berlin 30 2 * * *", "CRON_TZ=America/New_York 30 1 * * *", "CRON_TZ=America/New_York 30 2 * * *"} {
		schedule, err := parseCron(spec)
		if err != nil {
			t.Fatal(err)
		}
		runs, noon := 0, time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
		for at := schedule.Next(noon); at.Before(noon.AddDate(1, 0, 0)); at = schedule.Next(at) {
			runs++
		}
		if runs != 365 {
			t.Errorf("%s ran %d times in a year", spec, runs)
		}
	}
}

func TestBadCron(t *testing.T) {
	for _, spec := range []string{"* * * *", "0 0 30 2 *", "CRON_TZ=UTC", "CRON_TZ=Nowhere * * * * *"} {
		if _, err := parseCron(spec); err == nil {
			t.Errorf("%q was accepted", spec)
		}
	}
}

func TestATinyIntervalSkipsAtOnce(t *testing.T) {
	o := play(t, config.Schedule{Every: time.Nanosecond}, 150*time.Minute, func(ctx context.Context, _ int, _ *Tally) error {
		return backoff.Sleep(ctx, time.Hour)
	})
	if !slices.Equal(o.starts, []float64{0, 3600, 7200}) {
		t.Errorf("runs at %v", o.starts)
	}
}

func TestAJobThatSaysItIsStuckIsUnhealthyUntilItCommits(t *testing.T) {
	o := outcome{Scheduler: New(slog.New(slog.NewTextHandler(new(bytes.Buffer), nil)))}
	if _, err := o.Add("a", config.Schedule{Continuous: true}, nil); err != nil {
		t.Fatal(err)
	}
	job := o.jobs[0]
	job.log.Error("file not loaded", follow.Stuck, false)
	o.want(t, "/healthz/a", 200, "ok")
	job.log.Error("file not loaded", follow.Stuck, true)
	o.want(t, "/healthz/a", 503, "failing")
	job.tally.Committed(1, 0)
	o.want(t, "/healthz/a", 200, "ok")
}
