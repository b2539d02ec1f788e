package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) rowsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rows SOURCE...",
		Short: "Print sources as rows",
		Long: "Rows prints a table on a terminal, and elsewhere the format of Vertica's COPY. With --columns it streams\n" +
			"in one pass; without, it also logs the inferred CREATE TABLE and the matching COPY. It only browses a queue.\n\n" + sourceHelp,
		Example: `  rowchute rows export.xml --limit 10
  rowchute rows fix.log --columns FIX35,FIX55,FIX44 --format csv
  rowchute rows export.xml -o /data/export.pipe`,
	}
	wanted := func(p udx.Plugin) bool { return !notPrinter(p) || rowchute.KindOf(p) != "destination" }
	c := a.newJobCommand(cmd, wanted, "mode", "new_columns", "new_types", "if_dropped")
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		out := text.New()
		out.Writer = a.stdout
		if c.flags.given["output"] == nil {
			out.Width = terminalWidth(a.stdout)
		}
		if out.Width > 0 {
			out.Format = "table"
		}
		job, err := c.newJob(rowchute.Settings{Sources: sources, Destination: out})
		if err != nil {
			return c.report(rowchute.Summary{}, err, "")
		}
		if slices.ContainsFunc(sources, func(source string) bool { return sameFile(source, out.Output) }) {
			return c.report(
				rowchute.Summary{},
				udx.Usagef("-o would overwrite the source %s; name another file", out.Output),
				"",
			)
		}
		job.Browse = true
		summary, err := c.watch(cmd.Context(), job, out.Width == 0, job.Run)
		return c.report(summary, err, "")
	}
	return cmd
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && x.Mode().IsRegular() && os.SameFile(x, y)
}
