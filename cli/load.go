package cli

import (
	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) loadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load SOURCE...",
		Short: "Load sources into a table, all or nothing",
		Long: "Load finds the records, infers a table that holds every value, logs its DDL, and loads all the rows\n" +
			"in one transaction.\n\n" + sourceHelp,
		Example: `  rowchute load export.xml
  rowchute load statements/ --document Ntry --repeats tables --to postgres://loader@db/bank
  rowchute load postgres://reader@db/shop --from-table orders --to vertica://loader@warehouse/shop --mode replace`,
	}
	to := cmd.Flags().String("to", rowchute.DefaultDestination, "the `DESTINATION`: a URL, sqlite:PATH, a path such as lake/orders.orc, or @name")
	c := a.newJobCommand(cmd, func(p udx.Plugin) bool { _, printed := p.(*text.Destination); return !printed })
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		job, err := c.newJob(rowchute.Settings{Sources: sources, To: *to})
		if err != nil {
			return c.report(rowchute.Summary{}, err, "")
		}
		summary, err := c.watch(cmd.Context(), job, true, job.Run)
		return c.report(summary, err, *to)
	}
	return cmd
}
