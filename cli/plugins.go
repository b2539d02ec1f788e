package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/udx"
)

var pluginKinds = []string{"source", "filter", "parser", "destination"}

func (a *app) pluginsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plugins [NAME]",
		Short:   "List the sources, filters, parsers and destinations, or describe one",
		Example: "  rowchute plugins\n  rowchute plugins xml",
		Args:    cobra.MaximumNArgs(1),
	}
	markdown := cmd.Flags().Bool("markdown", false, "print the reference page of the manual")
	plugins := a.registry.Plugins()
	slices.SortStableFunc(plugins, func(x, y udx.Plugin) int {
		return slices.Index(pluginKinds, rowchute.KindOf(x)) - slices.Index(pluginKinds, rowchute.KindOf(y))
	})
	for _, p := range plugins {
		cmd.ValidArgs = append(cmd.ValidArgs, p.Spec().Name)
	}
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		if *markdown {
			writeReference(a.stdout, plugins)
			return nil
		}
		w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		if len(names) == 1 {
			if _, err := rowchute.Plugin[udx.Plugin](a.registry, names[0]); err != nil {
				return err
			}
		}
		for _, p := range plugins {
			if spec := p.Spec(); len(names) == 0 {
				fmt.Fprintf(w, "%s\t%s\t%s\n", rowchute.KindOf(p), spec.Name, spec.Summary)
			} else if strings.EqualFold(spec.Name, names[0]) {
				describe(w, p)
			}
		}
		return w.Flush()
	}
	return cmd
}

func describe(w io.Writer, p udx.Plugin) {
	spec := p.Spec()
	fmt.Fprintf(w, "%s (%s): %s\n", spec.Name, rowchute.KindOf(p), spec.Summary)
	if forms := chosenBy(spec); len(forms) > 0 {
		fmt.Fprintf(w, "Chosen by: %s\n", strings.Join(forms, " "))
	}
	if len(spec.Params) > 0 {
		fmt.Fprintln(w, "\nParameters:")
	}
	for _, param := range spec.Params {
		help := strings.ReplaceAll(param.Help, "`", "")
		if preset := shownDefault(param); preset != "" {
			help += fmt.Sprintf(" (default %q)", preset)
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\n", param.Flag(), typeOf(param), help)
	}
	if len(spec.Examples) > 0 {
		fmt.Fprintf(w, "\nExamples:\n  %s\n", strings.Join(spec.Examples, "\n  "))
	}
	fmt.Fprintln(w)
}

func chosenBy(spec udx.Spec) []string {
	return slices.DeleteFunc(slices.Concat(spec.Schemes, spec.Extensions), func(form string) bool { return form == "" })
}

func typeOf(p udx.Param) string {
	if len(p.Choices) > 0 {
		return strings.Join(p.Choices, ", ")
	}
	return p.Type()
}

func writeReference(w io.Writer, plugins []udx.Plugin) {
	fmt.Fprint(w, "# Reference\n\n`rowchute plugins --markdown` writes this page. A parameter such as `--field-delimiter` is\n"+
		"`field_delimiter` in SQL and in the config file. A list is separated by commas, or given several times.\n\n## Every job\n")
	writeParams(w, rowchute.JobParams())
	for _, p := range plugins {
		spec := p.Spec()
		fmt.Fprintf(w, "\n## %s (%s)\n\n%s.", spec.Name, rowchute.KindOf(p), spec.Summary)
		if parser, derived := strings.CutSuffix(spec.Name, "-to-json"); derived {
			fmt.Fprintf(w, " It takes the %s parser's parameters, `--repeats`, `--lists` and `--field-delimiter`.\n", parser)
			continue
		}
		if forms := chosenBy(spec); len(forms) > 0 {
			fmt.Fprintf(w, " Chosen by `%s`.", strings.Join(forms, "`, `"))
		}
		fmt.Fprintln(w)
		writeParams(w, spec.Params)
		if len(spec.Examples) > 0 {
			fmt.Fprintf(w, "\n```sh\n%s\n```\n", strings.Join(spec.Examples, "\n"))
		}
	}
}

func writeParams(w io.Writer, params []udx.Param) {
	if len(params) > 0 {
		fmt.Fprint(w, "\n| Parameter | Value | Default | Meaning |\n|---|---|---|---|\n")
	}
	for _, p := range params {
		preset := shownDefault(p)
		if preset != "" {
			preset = "`" + preset + "`"
		}
		fmt.Fprintf(w, "| `%s` | %s | %s | %s |\n", p.Flag(), typeOf(p), preset, strings.ReplaceAll(p.Help, "|", `\|`))
	}
}
