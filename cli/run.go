package cli

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run JOB",
		Short: "Run one of the config file's jobs once",
		Long: "Run is load with a job's settings. It pays no heed to the schedule or the retries, and a continuous job\n" +
			"takes what is there and ends.",
		Example: "  rowchute run orders",
		Args:    takesArgs(1, `name one job; "rowchute serve --check" lists them`),
	}
	c := &jobCommand{app: a}
	c.addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job, to, err := a.namedJob(args[0])
		if err != nil {
			return c.report(rowchute.Summary{}, a.redact(err), "")
		}
		summary, err := c.watch(cmd.Context(), job, true, job.Run)
		return c.report(summary, err, to)
	}
	return cmd
}

func (a *app) checkedConfig() (*config.Config, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if cfg.Path == "" {
		return nil, config.ErrNone()
	}
	return cfg, cfg.CheckParams(a.registry.HasParam)
}

// namedJob also returns the destination as the config file names it.
func (a *app) namedJob(name string) (*rowchute.Job, string, error) {
	cfg, err := a.checkedConfig()
	if err != nil {
		return nil, "", err
	}
	declared, found := cfg.Jobs[name]
	if !found {
		return nil, "", udx.Usagef("%s has no job %q; it has %q", cfg.Path, name, slices.Sorted(maps.Keys(cfg.Jobs)))
	}
	declared.Continuous = false
	job, err := a.configuredJob(cfg, declared)
	return job, declared.To, err
}

func (a *app) configuredJob(cfg *config.Config, declared config.Job) (*rowchute.Job, error) {
	sources, to, params, err := cfg.Resolve(declared.From, declared.To, declared.Params)
	if err != nil {
		return nil, err
	}
	// A queue must not drain into a file in whatever folder the service runs in.
	if to == "" {
		return nil, udx.Usagef(`the job needs a "to" key that names its destination, such as "@warehouse" or sqlite:shop.db`)
	}
	if params[follow.Name] != nil {
		return nil, udx.Usagef(`in the config file, "continuous: true" takes the place of %s`, follow.Name)
	}
	if err := config.CheckPasswordFiles(params); err != nil {
		return nil, err
	}
	job, err := a.registry.NewJob(rowchute.Settings{Sources: sources, To: to, Params: params})
	if err == nil && declared.Continuous {
		err = keepRunning(job.Sources)
	}
	if err != nil {
		return nil, err
	}
	return job, job.Check()
}

// appendsAgain reports whether each run adds all of the sources' rows, new or not.
func appendsAgain(job *rowchute.Job) bool {
	onlyNew := func(p udx.Param) bool {
		return p.Name == follow.Name || (p.Name == "once" || p.Name == "incremental") && shownDefault(p) != ""
	}
	return job.Mode == udx.Append && !slices.ContainsFunc(job.Sources[0].Spec().Params, onlyNew)
}

func keepRunning(sources []udx.Source) error {
	for _, p := range sources[0].Spec().Params {
		if p.Name == follow.Name && len(sources) == 1 {
			return p.Set("true")
		}
	}
	return errors.New("a continuous job needs one source that can be followed: a queue, watch:FOLDER or tail:LOG; others take every or cron")
}
