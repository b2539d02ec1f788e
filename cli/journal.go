package cli

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/sidecar/journal"
	"github.com/rowchute/rowchute/udx"
)

func (a *app) journalCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "journal",
		Short: "List the batches that SQL has taken from queues",
		Long: "Journal lists what the sidecar on this node has acknowledged for a COPY. An ID starts with its time in UTC.\n" +
			"If that COPY was rolled back, run it again with replay='ID' among the loader's parameters.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := config.Load(a.configPath)
			if err != nil {
				return err
			}
			if cfg.Sidecar == nil {
				return udx.Usagef("there is no config file with a sidecar section; name it with --config")
			}
			return a.listJournals(journal.Folder(cfg.Sidecar.Journal))
		},
	}
}

func (a *app) listJournals(folder journal.Folder) error {
	ids, err := folder.IDs()
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tMESSAGES\tQUEUE")
	for _, id := range ids {
		r, openErr := folder.Open(id)
		if err = errors.Join(err, openErr); openErr != nil {
			continue
		}
		count, readErr := r.Each(func(udx.Stream) error { return nil })
		err = errors.Join(err, readErr, r.Close())
		fmt.Fprintf(table, "%s\t%d\t%s\n", id, count, safe(r.Queue))
	}
	return errors.Join(err, table.Flush())
}
