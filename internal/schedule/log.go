package schedule

import (
	"context"
	"log/slog"

	"github.com/rowchute/rowchute/internal/follow"
)

// errorWatcher tells a job's tally of the errors that it logs. A continuous job logs
// what it cannot load and goes on, so its outcome would never show that.
type errorWatcher struct {
	slog.Handler
	tally *Tally
}

func (h errorWatcher) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelError {
		h.tally.errors.Inc()
	}
	for attr := range r.Attrs {
		if attr.Equal(slog.Bool(follow.Stuck, true)) {
			h.tally.failing.Store(true)
		}
	}
	return h.Handler.Handle(ctx, r)
}

func (h errorWatcher) WithAttrs(attrs []slog.Attr) slog.Handler {
	return errorWatcher{h.Handler.WithAttrs(attrs), h.tally}
}

func (h errorWatcher) WithGroup(name string) slog.Handler {
	return errorWatcher{h.Handler.WithGroup(name), h.tally}
}
