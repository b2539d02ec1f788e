package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check DESTINATION",
		Short: "Try a database's login, privileges and SQL before the first load",
		Long: "Check logs in and tries each privilege that a load needs. Then it sends every kind of statement that a\n" +
			"load does, into scratch tables that it removes, and reads awkward values back. It prints a line for each,\n" +
			"with the GRANT or the fix. What it prints holds no secret, so it can go into a bug report.",
		Example: `  rowchute check vertica://etl@dw.example.com/warehouse
  rowchute check postgres://etl@db.example.com/shop --table sales.orders`,
		Args: cobra.ExactArgs(1),
	}
	table := cmd.Flags().
		String("table", "", "try the privileges on this `TABLE` too, and make the scratch tables in its schema")
	asJSON := cmd.Flags().Bool("json", false, "print each finding as a line of JSON")
	flags := &paramFlags{cmd: cmd, given: map[string][]string{}}
	for _, p := range a.registry.Plugins() {
		if _, ok := p.(udx.Checker); ok {
			flags.add("", checkParams(p.Spec().Params))
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		checker, err := a.checker(args[0], flags.given)
		if err != nil {
			return err
		}
		report := &checkReport{app: a, json: *asJSON, counts: map[udx.Outcome]int{}}
		report.add(udx.Finding{
			Subject: "rowchute", Outcome: udx.Passed,
			Detail: fmt.Sprintf("%s on %s/%s", cmp.Or(a.version, "unknown version"), runtime.GOOS, runtime.GOARCH),
		})
		opts := udx.CheckOptions{Table: *table, Log: slog.New(&plainHandler{w: a.stderr, level: slog.LevelWarn})}
		if err := checker.Check(cmd.Context(), opts, report.add); err != nil {
			return err
		}
		return report.finish()
	}
	return cmd
}

// checkParams leaves out the settings that shape one load's table, and say nothing of the server.
func checkParams(params []udx.Param) (kept []udx.Param) {
	for _, p := range params {
		if p.Name != "flex" && !strings.HasSuffix(p.Name, "_by") {
			kept = append(kept, p)
		}
	}
	return kept
}

func (a *app) checker(location string, given map[string][]string) (udx.Checker, error) {
	if strings.HasPrefix(location, "@") {
		cfg, err := config.Load(a.configPath)
		if err != nil {
			return nil, err
		}
		if _, location, given, err = cfg.Resolve(nil, location, given); err != nil {
			return nil, err
		}
	}
	destination, err := a.registry.Destination(location)
	if err != nil {
		return nil, err
	}
	checker, ok := destination.(udx.Checker)
	if !ok {
		return nil, udx.Usagef(
			"the %s destination has no check; name a database, as in postgres://etl@db/shop",
			destination.Spec().Name,
		)
	}
	for _, p := range checker.Spec().Params {
		texts, isGiven := given[p.Name]
		if !isGiven {
			continue
		}
		if err := p.SetAll(texts); err != nil {
			return nil, err
		}
	}
	return checker, nil
}

// checkReport prints findings as they come.
type checkReport struct {
	*app
	json   bool
	counts map[udx.Outcome]int
	err    error
}

func (r *checkReport) add(f udx.Finding) {
	r.counts[f.Outcome]++
	f.Subject, f.Detail, f.Fix = safe(f.Subject), safe(f.Detail), safe(f.Fix)
	if r.json {
		r.err = cmp.Or(r.err, json.NewEncoder(r.stdout).Encode(f))
		return
	}
	line := fmt.Sprintf("%-8s%s", f.Outcome, f.Subject)
	if f.Detail != "" {
		line += ": " + f.Detail
	}
	if f.Fix != "" {
		line += "\n        fix: " + f.Fix
	}
	_, err := fmt.Fprintln(r.stdout, line)
	r.err = cmp.Or(r.err, err)
}

func (r *checkReport) finish() error {
	if r.counts[udx.Failed] > 0 {
		r.status = exitFailed
	}
	fmt.Fprintf(r.stderr, "%d ok, %d failed, %d noted, %d skipped.\n",
		r.counts[udx.Passed], r.counts[udx.Failed], r.counts[udx.Noted], r.counts[udx.Skipped])
	return r.err
}
