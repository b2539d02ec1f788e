package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute/internal/sidecar"
)

func (a *app) sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sql",
		Short: "Print the script that installs the functions in Vertica",
		Long: "Sql prints the statements that create XmlParser, JDBCLoader and the other functions. They need the\n" +
			"library that \"./build.sh udx\" compiles, and \"rowchute serve\" on each node.",
		Example: `  rowchute sql --library /home/dbadmin/librowchute.so --grant etl | vsql
  rowchute sql --uninstall | vsql`,
		Args: cobra.NoArgs,
	}
	library := cmd.Flags().String("library", sidecar.DefaultLibrary, "the library's full `PATH` on the node that runs the script")
	roles := cmd.Flags().StringSlice("grant", nil, "let these `ROLES` or users call the functions")
	uninstall := cmd.Flags().Bool("uninstall", false, "print the script that removes the functions")
	declarations := cmd.Flags().Bool("declarations", false, "print udx/shim/functions.inc, to build the library for a program with plugins of its own")
	cmd.MarkFlagsMutuallyExclusive("uninstall", "declarations", "library")
	cmd.MarkFlagsMutuallyExclusive("uninstall", "declarations", "grant")
	cmd.RunE = func(*cobra.Command, []string) error {
		script := sidecar.InstallScript(*library, *roles)
		if *uninstall {
			script = sidecar.UninstallScript()
		} else if *declarations {
			script = sidecar.Declarations(a.registry)
		}
		_, err := io.WriteString(a.stdout, script)
		return err
	}
	return cmd
}
