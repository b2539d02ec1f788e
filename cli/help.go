package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rowchute/rowchute/udx"
)

const helpWidth = 110

// commonFlags are the parameters that --help describes. --help-all describes them all.
var commonFlags = []string{
	"parser", "table", "mode", "key", "columns", "rename", "types", "type", "repeats", "max-rejects", "limit",
	"once", "file-column", "document", "record-path", "query", "from-table", "incremental", "output", "format",
}

// addHelpAll gives a command a flag that works as --help does, and shows every flag.
func (f *paramFlags) addHelpAll() {
	f.cmd.Flags().BoolFunc("help-all", "help with the flags of every plugin", func(string) error {
		f.helpAll = true
		return f.cmd.Flags().Set("help", "true")
	})
}

// usage prints the flags in their groups, since there are many.
func (f *paramFlags) usage(cmd *cobra.Command) error {
	w := cmd.OutOrStderr()
	fmt.Fprintf(w, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
	printFlags(w, "Flags", cmd.Flags(), func(flag *pflag.Flag) bool {
		_, isParam := flag.Value.(paramValue)
		return !isParam
	})
	for _, group := range f.groups {
		printFlags(w, group.title, group.flags, func(flag *pflag.Flag) bool {
			return f.helpAll || slices.Contains(commonFlags, flag.Name)
		})
	}
	if f.helpAll {
		return nil
	}
	fmt.Fprintf(w, "\nMore flags: \"%s --help-all\" has them all, "+
		"and \"rowchute plugins NAME\" has those of:\n", cmd.CommandPath())
	for _, kind := range pluginKinds {
		if names := f.pluginsWithFlags[kind]; len(names) > 0 {
			fmt.Fprintf(w, "  %-14s%s\n", kind+"s:", strings.Join(names, ", "))
		}
	}
	return nil
}

func printFlags(w io.Writer, title string, flags *pflag.FlagSet, wanted func(*pflag.Flag) bool) {
	shown := pflag.NewFlagSet(title, pflag.ContinueOnError)
	shown.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		if wanted(flag) {
			shown.AddFlag(flag)
		}
	})
	if shown.HasFlags() {
		fmt.Fprintf(w, "\n%s:\n%s", title, shown.FlagUsagesWrapped(helpWidth))
	}
}

// helpCommand stands in for cobra's own, which prints an unknown topic as it is and exits with 0.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Help about any command",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, _, err := cmd.Root().Find(args)
			if err != nil {
				return &udx.UsageError{Err: err}
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}
