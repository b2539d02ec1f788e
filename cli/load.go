package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/secret"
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
	show := cmd.Flags().Int("show", 0, "after loading into a database, read `N` rows back from each table and print them")
	c := a.newJobCommand(cmd, notPrinter)
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		if err := a.checkForgottenTo(sources); err != nil {
			return c.report(rowchute.Summary{}, err, "")
		}
		job, err := c.newJob(rowchute.Settings{Sources: sources, To: *to})
		if err == nil && *show > 0 {
			if _, database := job.Destination.Dialect().(*sqldialect.Dialect); !database {
				err = udx.Usagef(`--show reads rows back from an SQL database; to see others, use "rowchute rows"`)
			}
		}
		if err != nil {
			return c.report(rowchute.Summary{}, err, "")
		}
		summary, err := c.watch(cmd.Context(), job, true, job.Run)
		if err := c.report(summary, err, *to); err != nil || *show <= 0 {
			return err
		}
		for _, table := range summary.Tables {
			if len(summary.Tables) > 1 && table.Rows > 0 {
				fmt.Fprintf(c.stdout, "\n%s:\n", safe(table.Name))
			}
			// The load is committed, so this must not look like its failure.
			if err := c.show(cmd.Context(), *to, table, *show); err != nil {
				fmt.Fprintln(c.stderr, "warning: cannot read the rows back:", safe(err.Error()))
			}
		}
		return nil
	}
	return cmd
}

func (c *jobCommand) show(ctx context.Context, database string, table rowchute.TableSummary, rows int) error {
	if table.Rows == 0 {
		return nil
	}
	out := text.New()
	out.Writer, out.Format, out.Width = c.stdout, "table", cmp.Or(terminalWidth(c.stdout), 120)
	params := map[string][]string{"from_table": {table.Name}, "limit": {strconv.Itoa(rows)}}
	// The destination is now the source, and must get its own password and no other.
	if file := c.flags.given["password_file"]; file != nil {
		params["source_password_file"] = file
	}
	job, err := c.newJob(rowchute.Settings{Sources: []string{database}, Destination: out, Params: params})
	if err != nil {
		return err
	}
	if source, ok := job.Sources[0].(interface{ SetPasswordVariable(name string) }); ok {
		source.SetPasswordVariable(secret.DestinationVariable)
	}
	_, err = job.Run(ctx)
	return err
}
