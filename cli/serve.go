package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/schedule"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/sidecar"
	"github.com/rowchute/rowchute/udx"
)

const defaultMetrics = "127.0.0.1:9477"

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the config file's jobs on their schedules, and the sidecar",
		Long: "Serve runs until it gets SIGTERM or SIGINT. It answers /healthz and /metrics at the config file's\n" +
			"metrics address, by default " + defaultMetrics + ".",
		Example: `  rowchute serve --config /etc/rowchute/rowchute.yaml
  rowchute serve --check`,
		Args: takesArgs(0, `serve takes no arguments; name a config file with --config, or run one job with "rowchute run JOB"`),
	}
	check := cmd.Flags().Bool("check", false, "check the config file and its secrets, list the jobs, and connect to nothing")
	format := cmd.Flags().String("log-format", "json", "write the log as json or text")
	grace := cmd.Flags().Duration("grace", 25*time.Second, "how `long` running jobs get to finish after the signal, before they are rolled back")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log, err := a.serviceLog(*format)
		if err != nil {
			return err
		}
		if *check {
			log = slog.New(&plainHandler{w: a.stderr})
		}
		cfg, err := a.checkedConfig()
		if err != nil {
			return err
		}
		scheduler, listing, err := a.schedule(cfg, log)
		if err != nil {
			return err
		}
		if *check {
			fmt.Fprintf(a.stdout, "%s is valid.\n%s", safe(cfg.Path), safe(listing))
			return nil
		}
		if scheduler.Len() == 0 && cfg.Sidecar == nil {
			return udx.Usagef("there is nothing to serve: the config file needs a sidecar section, or a job with cron, every or continuous")
		}
		services, ctx := errgroup.WithContext(cmd.Context())
		if address := cmp.Or(cfg.Metrics, defaultMetrics); address != "off" {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
			if err != nil {
				return fmt.Errorf(`%w; set "metrics" in the config file to another address, or to off`, err)
			}
			server := &http.Server{Handler: scheduler.Handler(), ReadHeaderTimeout: 10 * time.Second}
			defer server.Close()
			go func() { _ = server.Serve(listener) }() // it retries what can be retried, and ends with Close
			log.Info("serving /healthz and /metrics", "address", listener.Addr().String())
		}
		if cfg.Sidecar != nil {
			server, err := sidecar.Listen(ctx, cfg, a.registry, log)
			if err != nil {
				return err
			}
			services.Go(func() error {
				server.Serve(ctx, *grace)
				return nil
			})
		}
		services.Go(func() error {
			scheduler.Run(ctx, *grace)
			return nil
		})
		defer log.Info("stopped")
		return services.Wait()
	}
	return cmd
}

func (a *app) serviceLog(format string) (*slog.Logger, error) {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
			return slog.String(attr.Key, secret.Redact(attr.Value.String()))
		}
		return attr
	}}
	switch format {
	case "json":
		return slog.New(slog.NewJSONHandler(a.stderr, options)), nil
	case "text":
		return slog.New(slog.NewTextHandler(a.stderr, options)), nil
	}
	return nil, udx.Usagef("--log-format cannot be %q: choose from json, text", format)
}

// schedule checks every job, and returns a line for each that says when it runs.
func (a *app) schedule(cfg *config.Config, log *slog.Logger) (_ *schedule.Scheduler, listing string, _ error) {
	scheduler := schedule.New(log)
	var errs []error
	if _, _, err := net.SplitHostPort(cmp.Or(cfg.Metrics, defaultMetrics)); err != nil && cfg.Metrics != "off" {
		errs = append(errs, udx.Usagef("%s: metrics must be HOST:PORT or off", cfg.Path))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Jobs)) {
		declared := cfg.Jobs[name]
		when, err := scheduler.Add(name, declared.Schedule, a.scheduledRun(cfg, declared))
		var job *rowchute.Job
		if err == nil {
			job, err = a.configuredJob(cfg, declared)
		}
		if err == nil {
			err = checkPlugins(job)
		}
		if err != nil {
			errs = append(errs, udx.Usagef("%s: line %d: job %s: %w", cfg.Path, declared.Line, name, err))
		} else if declared.Params["mode"] == nil && (declared.Every > 0 || declared.Cron != "") && appendsAgain(job) {
			log.Warn("each run appends all of its source again; set once, incremental or mode", "job", name)
		}
		listing += fmt.Sprintf("  %s: %s\n", name, when)
	}
	return scheduler, listing, errors.Join(errs...)
}

// scheduledRun builds the job afresh for each run, which picks up a changed password file.
func (a *app) scheduledRun(cfg *config.Config, declared config.Job) schedule.Run {
	return func(ctx context.Context, log *slog.Logger, tally *schedule.Tally) error {
		job, err := a.configuredJob(cfg, declared)
		if err != nil {
			return err
		}
		job.Log = log
		job.OnCommit = func(s rowchute.Summary) {
			tally.Committed(s.Rows, s.Rejected)
			if s.Rejected > 0 {
				log.Warn("records rejected", "rejects", s.Rejected, "kept_in", cmp.Or(s.RejectsTable, s.RejectsFile))
			}
		}
		_, err = job.Run(ctx)
		// To repeat a load that may have been stored could double it.
		if errors.As(err, new(*udx.UsageError)) || errors.Is(err, udx.ErrCommitUnknown) {
			return schedule.Final(err)
		}
		return err
	}
}
