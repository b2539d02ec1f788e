package schedule

import (
	"encoding/json"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// The outcomes of a run.
const (
	succeeded = "succeeded"
	failed    = "failed"
	stopped   = "stopped"
)

type metrics struct{ registry *prometheus.Registry }

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return &metrics{registry}
}

// Tally is one job's figures.
type Tally struct {
	runs                           *prometheus.CounterVec
	rows, rejects, errors, skipped prometheus.Counter
	running, lastSuccess, duration prometheus.Gauge

	commits atomic.Int64
	failing atomic.Bool
	// runRows and runRejects are those of the latest run.
	runRows, runRejects int64
}

func (m *metrics) tally(job string) *Tally {
	// Prometheus keeps the label "job" for itself.
	with := promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"name": job}, m.registry))
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: "rowchute_job_" + name, Help: help})
	}
	gauge := func(name, help string) prometheus.Gauge {
		return with.NewGauge(prometheus.GaugeOpts{Name: "rowchute_job_" + name, Help: help})
	}
	t := &Tally{
		runs:        with.NewCounterVec(prometheus.CounterOpts{Name: "rowchute_job_runs_total", Help: "Runs that ended, retries included."}, []string{"result"}),
		rows:        counter("rows_total", "Rows committed."),
		rejects:     counter("rejects_total", "Records and messages rejected."),
		errors:      counter("errors_total", "Failed runs, and files or messages that a run had to pass over."),
		skipped:     counter("skipped_runs_total", "Runs skipped because the one before was still going."),
		running:     gauge("running", "1 while a run is going."),
		lastSuccess: gauge("last_success_timestamp_seconds", "When the job last committed or finished."),
		duration:    gauge("last_run_seconds", "How long the last run took."),
	}
	t.runs.WithLabelValues(succeeded)
	t.runs.WithLabelValues(failed)
	return t
}

// Committed counts a transaction.
func (t *Tally) Committed(rows, rejects int64) {
	t.runRows, t.runRejects = t.runRows+rows, t.runRejects+rejects
	t.rows.Add(float64(rows))
	t.rejects.Add(float64(rejects))
	if rows+rejects > 0 {
		t.commits.Add(1)
	}
	t.succeed()
}

func (t *Tally) succeed() {
	t.lastSuccess.SetToCurrentTime()
	t.failing.Store(false)
}

func (t *Tally) begin() {
	t.runRows, t.runRejects = 0, 0
	t.running.Set(1)
}

func (t *Tally) end(result string, seconds float64) {
	switch result {
	case succeeded:
		t.succeed()
	case failed:
		t.failing.Store(true)
	}
	t.running.Set(0)
	t.duration.Set(seconds)
	t.runs.WithLabelValues(result).Inc()
}

// Handler serves /metrics, /healthz and /healthz/JOB. The process counts as healthy
// although a job fails, since a restart would mend nothing and end the others.
func (s *Scheduler) Handler() http.Handler {
	states := func() map[string]string {
		states := map[string]string{}
		for _, j := range s.jobs {
			states[j.name] = "ok"
			if j.tally.failing.Load() {
				states[j.name] = "failing"
			}
		}
		return states
	}
	reply := func(w http.ResponseWriter, status int, body any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // the client has gone
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"status": "ok", "jobs": states()})
	})
	mux.HandleFunc("GET /healthz/{job...}", func(w http.ResponseWriter, r *http.Request) {
		switch state := states()[r.PathValue("job")]; state {
		case "":
			http.NotFound(w, r)
		case "ok":
			reply(w, http.StatusOK, map[string]string{"status": state})
		default:
			reply(w, http.StatusServiceUnavailable, map[string]string{"status": state})
		}
	})
	return mux
}
