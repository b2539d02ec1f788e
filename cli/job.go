package cli

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/udx"
)

const sourceHelp = `A SOURCE is a file, a folder, a glob, - for standard input, a URL, or @name from the config file.`

// jobCommand is what load, rows and ddl share.
type jobCommand struct {
	*app
	flags       *paramFlags
	json, quiet bool
	// jobName is that of the config file's job that is being run, if any.
	jobName string
}

func (a *app) newJobCommand(cmd *cobra.Command, wanted func(udx.Plugin) bool, omitted ...string) *jobCommand {
	c := &jobCommand{app: a}
	cmd.Args = func(_ *cobra.Command, sources []string) error {
		if len(sources) == 0 {
			return errors.New("name a source: a file, a folder, a glob, a URL, or - for standard input")
		}
		return nil
	}
	// An unset shell variable must not send the rows to the default place.
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range []string{"to", "table", "output"} {
			if slices.Contains(c.flags.given[name], "") || name == "to" && cmd.Flags().Changed(name) && cmd.Flag(name).Value.String() == "" {
				return udx.Usagef("--%s is empty; give it a value, or leave it out for the default", name)
			}
		}
		return nil
	}
	c.addReportFlags(cmd)
	c.flags = a.newParamFlags(cmd, wanted, omitted...)
	return c
}

func (c *jobCommand) addReportFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.json, "json", false, "print the summary as one line of JSON, and nothing else but errors")
	cmd.Flags().BoolVarP(&c.quiet, "quiet", "q", false, "print only warnings and errors")
}

func (c *jobCommand) newJob(s rowchute.Settings) (*rowchute.Job, error) {
	if s.Params == nil {
		s.Params = c.flags.given
	}
	// A broken config file must not stop a job that does not use it.
	if slices.ContainsFunc(append([]string{s.To}, s.Sources...), func(l string) bool { return strings.HasPrefix(l, "@") }) {
		cfg, err := c.loadConfig()
		if err != nil {
			return nil, err
		}
		if s.Sources, s.To, s.Params, err = cfg.Resolve(s.Sources, s.To, s.Params); err != nil {
			return nil, err
		}
	}
	job, err := c.registry.NewJob(s)
	if err != nil {
		return nil, c.redact(err)
	}
	return job, nil
}

// watch runs a job with its log, and with progress on a terminal unless rows go there too.
func (c *jobCommand) watch(ctx context.Context, job *rowchute.Job, showProgress bool,
	run func(context.Context) (rowchute.Summary, error),
) (rowchute.Summary, error) {
	handler := &plainHandler{w: c.stderr, level: slog.LevelInfo}
	if c.quiet || c.json {
		handler.level = slog.LevelWarn
	} else if showProgress && terminalWidth(c.stderr) > 0 {
		bars := newProgress(c.stderr)
		defer bars.stop()
		job.OnProgress, handler.w = bars.update, bars
	}
	job.Log = slog.New(handler)
	// A blocked write is not given up, since its reader would take the rows so far for all of them.
	ended := make(chan struct{})
	defer close(ended)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-ended:
		case <-time.After(time.Second):
			job.Log.Warn("still waiting for the destination or the reader of the rows; a second interrupt ends rowchute at once")
		}
	})()
	summary, err := run(ctx)
	if err != nil {
		return summary, c.redact(err)
	}
	return summary, nil
}
