package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) ddlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ddl SOURCE...",
		Short: "Print the tables that a load would create",
		Long: "Ddl reads the sources and prints CREATE TABLE statements. Beside each column it notes where the values\n" +
			"come from, how often it is filled, and a sample. It touches no destination.\n\n" + sourceHelp,
		Example: `  rowchute ddl export.xml
  rowchute ddl fix.log --names dictionary --dialect postgres --table messages
  rowchute ddl export.xml --to /lake/export.orc`,
	}
	dialect := cmd.Flags().
		String("dialect", "vertica", "the `NAME` of the SQL to print: hive, or a destination such as vertica, postgres or sqlite")
	to := cmd.Flags().String("to", "", "print the SQL of this `DESTINATION`; for files, the external table over them")
	diagram := cmd.Flags().Bool("diagram", false, "print the tables and their links as a Mermaid diagram, in place of SQL")
	cmd.MarkFlagsMutuallyExclusive("dialect", "to")
	complete(cmd, "dialect", []string{"vertica", "postgres", "sqlite", "hive"})
	c := a.newJobCommand(cmd, notPrinter, "mode", "new_columns", "new_types", "if_dropped", "rejects_file")
	cmd.RunE = func(cmd *cobra.Command, sources []string) (err error) {
		settings := rowchute.Settings{Sources: sources, To: *to}
		if *dialect == "hive" {
			settings.Destination = hiveTable{orc.New()}
		} else if *to == "" {
			if settings.Destination, err = rowchute.Plugin[udx.Destination](a.registry, *dialect); err != nil {
				return fmt.Errorf("--dialect: %w", err)
			}
		}
		job, err := c.newJob(settings)
		if err != nil {
			return err
		}
		summary, err := c.watch(cmd.Context(), job, true, job.Plan)
		if err != nil {
			return err
		}
		if *diagram {
			err = printDiagram(c.stdout, summary.Tables)
		} else {
			err = printDDL(c.stdout, summary.Tables)
		}
		if err == nil {
			c.reportPlan(summary)
		}
		return err
	}
	return cmd
}

// hiveTable plans ORC files, and describes them to Hive and not to Vertica.
type hiveTable struct{ *orc.Destination }

func (h hiveTable) Dialect() udx.Dialect { return hiveDialect{h.Destination.Dialect(), h.Destination} }

type hiveDialect struct {
	udx.Dialect
	files *orc.Destination
}

func (h hiveDialect) DDL(c udx.Change) []string {
	return []string{h.files.HiveTable(c.Table, "STORED AS ORC")}
}

func printDDL(w io.Writer, tables []rowchute.TableSummary) error {
	for _, table := range tables {
		for _, statement := range table.DDL {
			if _, err := fmt.Fprintf(w, "%s;\n", statement); err != nil {
				return err
			}
		}
	}
	return nil
}

// reportPlan is the summary of a job that has stored nothing.
func (c *jobCommand) reportPlan(summary rowchute.Summary) {
	printed := slices.ContainsFunc(summary.Tables, func(t rowchute.TableSummary) bool { return len(t.DDL) > 0 })
	switch {
	case c.json:
		c.printJSON(summary, nil)
	case !printed:
		fmt.Fprintln(c.stderr, "The input holds no records, so there is no table to infer.")
	case !c.quiet:
		c.printDetails(summary)
	}
	if summary.Rejected > 0 {
		c.status = exitRejects
	}
}
