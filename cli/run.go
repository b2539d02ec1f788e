package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run JOB...",
		Short: "Run some of the config file's jobs once",
		Long: "Run is load with a job's settings. It pays no heed to the schedule or the retries, and a continuous job\n" +
			"takes what is there and ends. Several jobs run one after another, and one that fails stops no other.",
		Example: "  rowchute run orders\n  rowchute run customers orders\n  rowchute run --all",
	}
	all := cmd.Flags().Bool("all", false, "run every job, in the order of the config file")
	cmd.Args = func(_ *cobra.Command, names []string) error {
		if *all == (len(names) > 0) {
			return errors.New(`name one job or more, or give --all; "rowchute serve --check" lists them`)
		}
		return nil
	}
	c := &jobCommand{app: a}
	c.addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		jobs, err := a.namedJobs(names)
		if err != nil {
			return c.report(rowchute.Summary{}, a.redact(err), "")
		}
		if len(names) == 1 {
			return c.runJob(cmd.Context(), jobs[0])
		}
		return c.runJobs(cmd.Context(), jobs)
	}
	return cmd
}

// namedJob is one of the config file's jobs, ready to run.
type namedJob struct {
	*rowchute.Job
	// to is the destination as the file names it.
	name, to string
}

func (c *jobCommand) runJob(ctx context.Context, job namedJob) error {
	c.jobName = job.name
	summary, err := c.watch(ctx, job.Job, true, job.Run)
	return c.report(summary, err, job.to)
}

func (c *jobCommand) runJobs(ctx context.Context, jobs []namedJob) error {
	var failed []string
	for _, job := range jobs {
		if !c.json && !c.quiet {
			fmt.Fprintln(c.stderr, "job", safe(job.name))
		}
		err := c.runJob(ctx, job)
		if err == nil {
			continue
		}
		if ctx.Err() != nil {
			return err
		}
		failed = append(failed, job.name)
		if !c.json {
			fmt.Fprintln(c.stderr, "rowchute:", safe("job "+job.name+": "+err.Error()))
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d jobs failed: %s", len(failed), len(jobs), strings.Join(failed, ", "))
	}
	return nil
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

// namedJobs builds all the jobs before any runs. No names stand for all of the file's.
func (a *app) namedJobs(names []string) (jobs []namedJob, _ error) {
	cfg, err := a.checkedConfig()
	if err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(cfg.Jobs))
	if len(known) == 0 {
		return nil, udx.Usagef("%s has no jobs", cfg.Path)
	}
	if len(names) == 0 {
		names = slices.Clone(known)
		slices.SortStableFunc(names, func(a, b string) int { return cfg.Jobs[a].Line - cfg.Jobs[b].Line })
	}
	for i, name := range names {
		declared, found := cfg.Jobs[name]
		if !found {
			return nil, udx.Usagef("%s has no job %q; it has %q", cfg.Path, name, known)
		}
		if slices.Contains(names[:i], name) {
			return nil, udx.Usagef("the job %s is named twice, and might load its rows twice", name)
		}
		declared.Continuous = false
		job, err := a.configuredJob(cfg, declared)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: job %s: %w", cfg.Path, declared.Line, name, err)
		}
		jobs = append(jobs, namedJob{job, name, declared.To})
	}
	return jobs, nil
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
	job.Name = declared.Name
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
