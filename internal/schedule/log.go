package schedule

import (
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
)

// errorCounter counts a job's logged errors. A continuous job logs what it passes
// over and goes on, so its outcome would never show that.
type errorCounter struct {
	slog.Handler
	errors prometheus.Counter
}

func (h errorCounter) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelError {
		h.errors.Inc()
	}
	return h.Handler.Handle(ctx, r)
}

func (h errorCounter) WithAttrs(attrs []slog.Attr) slog.Handler {
	return errorCounter{h.Handler.WithAttrs(attrs), h.errors}
}

func (h errorCounter) WithGroup(name string) slog.Handler {
	return errorCounter{h.Handler.WithGroup(name), h.errors}
}
