package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// checkPlugins returns the mistake in a job's settings for which a plugin would
// refuse it. Plugins check their settings before they heed the context, so one
// that has ended keeps them from connecting. Other errors, such as a file that is
// not there yet, are left to the run.
func checkPlugins(job *rowchute.Job) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	log := slog.New(slog.DiscardHandler)
	errs := []error{checkDestination(ctx, job, log)}
	req := udx.Request{Mode: job.Mode, Limit: job.Limit, Shard: job.Shard, Log: log}
	if _, keepsLedger := job.Destination.Dialect().(*sqldialect.Dialect); keepsLedger {
		req.Ledger = emptyLedger{}
	}
	for _, source := range job.Sources {
		feed, err := source.Open(ctx, req)
		if err == nil {
			err = feed.Close()
		}
		errs = append(errs, err, checkKind(job, source, req))
	}
	for _, parser := range job.Parsers {
		_, err := parser.Open(discardSink{})
		errs = append(errs, err)
	}
	for _, err := range errs {
		if errors.As(err, new(*udx.UsageError)) {
			return err
		}
	}
	return nil
}

// checkKind applies the refusals that the engine makes once a source is open, and
// has shown itself to be a queue or a database. Here its parameters have to tell.
func checkKind(job *rowchute.Job, source udx.Source, req udx.Request) error {
	has := func(name string) bool {
		return slices.ContainsFunc(source.Spec().Params, func(p udx.Param) bool { return p.Name == name })
	}
	continuous := has(follow.Name)
	if len(job.Sources) > 1 && (continuous || has("query")) {
		return udx.Usagef("the %s source must be the only source of its job", source.Spec().Name)
	}
	if !continuous {
		return nil
	}
	o := &options.Options{Mode: job.Mode, Limit: job.Limit, Delimiter: options.DefaultDelimiter}
	if _, err := route.Choose(o, route.Facts{Continuous: true}); err != nil || req.Ledger == nil {
		return err
	}
	return route.CheckNewOnly(o)
}

func checkDestination(ended context.Context, job *rowchute.Job, log *slog.Logger) error {
	if connector, ok := job.Destination.(udx.Connector); ok {
		connection, err := connector.Connect(ended)
		if err != nil {
			return err
		}
		return connection.Close()
	}
	options := udx.LoadOptions{Table: cmp.Or(job.Table, "data"), Mode: job.Mode, Log: log}
	load, err := job.Destination.Begin(ended, options)
	if err != nil {
		return err
	}
	return load.Close()
}

type emptyLedger struct{}

func (emptyLedger) Get(context.Context, string, ...string) (map[string]string, error) {
	return nil, nil
}
func (emptyLedger) Put(_, _, _ string) {}
func (emptyLedger) Delete(_, _ string) {}

type discardSink struct{}

func (discardSink) Declare(udx.Field) (udx.FieldID, error) { return 1, nil }
func (discardSink) Write(*udx.Batch) error                 { return nil }
func (discardSink) Reject(*udx.DataError) error            { return nil }
func (discardSink) Count(string, int64)                    {}
func (discardSink) Note(_, _ string)                       {}
