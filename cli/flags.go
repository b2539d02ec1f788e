package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/udx"
)

// paramFlags turns parameters into a command's flags, and collects what is given.
type paramFlags struct {
	cmd    *cobra.Command
	given  map[string][]string
	groups []flagGroup
	// pluginsWithFlags has their names by kind, for the help.
	pluginsWithFlags map[string][]string
	helpAll          bool
}

type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

// paramValue is a flag that keeps its text for the registry to hand out.
type paramValue struct {
	udx.Param
	given map[string][]string
}

func (v paramValue) Set(text string) error {
	v.given[v.Name] = append(v.given[v.Name], text)
	return nil
}

// String is the default, or nothing if that is not worth showing.
func (v paramValue) String() string { return shownDefault(v.Param) }

func (v paramValue) Type() string {
	if len(v.Choices) > 0 {
		return strings.Join(v.Choices, "|")
	}
	if v.Param.Type() == "boolean" {
		return "bool"
	}
	return strings.ToUpper(v.Param.Type())
}

func shownDefault(p udx.Param) string {
	if text := p.String(); !slices.Contains([]string{"0", "0s", "false"}, text) {
		return text
	}
	return ""
}

// newParamFlags gives cmd a flag for each of the job's parameters but the
// omitted, and for those of the plugins that wanted picks.
func (a *app) newParamFlags(cmd *cobra.Command, wanted func(udx.Plugin) bool, omitted ...string) *paramFlags {
	f := &paramFlags{cmd: cmd, given: map[string][]string{}, pluginsWithFlags: map[string][]string{}}
	cmd.Flags().SortFlags = false
	f.add("Columns and tables", slices.DeleteFunc(rowchute.JobParams(), func(p udx.Param) bool { return slices.Contains(omitted, p.Name) }))
	var parsers []string
	for _, p := range filesFirst(a.registry.Plugins()) {
		spec, kind := p.Spec(), rowchute.KindOf(p)
		title := fmt.Sprintf("For the %s %s", spec.Name, kind)
		if takesPaths(spec) {
			title = "For files, folders and globs"
		}
		if wanted(p) && len(spec.Params) > 0 && !strings.HasSuffix(spec.Name, "-to-json") {
			f.add(title, spec.Params)
			f.pluginsWithFlags[kind] = append(f.pluginsWithFlags[kind], spec.Name)
		}
		if kind == "parser" {
			parsers = append(parsers, spec.Name)
		}
	}
	complete(cmd, "parser", parsers)
	f.addHelpAll()
	cmd.SetUsageFunc(f.usage)
	return f
}

func takesPaths(spec udx.Spec) bool { return slices.Contains(spec.Schemes, "") }

// filesFirst puts the source of files first, and then the parsers. A flag that
// several plugins share is listed under the first of them.
func filesFirst(plugins []udx.Plugin) []udx.Plugin {
	var files, parsers, others []udx.Plugin
	for _, p := range plugins {
		switch {
		case rowchute.KindOf(p) == "parser":
			parsers = append(parsers, p)
		case takesPaths(p.Spec()):
			files = append(files, p)
		default:
			others = append(others, p)
		}
	}
	return slices.Concat(files, parsers, others)
}

func (f *paramFlags) add(title string, params []udx.Param) {
	group := flagGroup{title, pflag.NewFlagSet(title, pflag.ContinueOnError)}
	group.flags.SortFlags = false
	for _, p := range params {
		name, short := strings.TrimPrefix(p.Flag(), "--"), ""
		if f.cmd.Flags().Lookup(name) != nil {
			continue
		}
		if name == "output" {
			short = "o"
		}
		flag := group.flags.VarPF(paramValue{p, f.given}, name, short, p.Help)
		if p.Type() == "boolean" {
			flag.NoOptDefVal = "true"
		}
		f.cmd.Flags().AddFlag(flag)
		complete(f.cmd, name, p.Choices)
	}
	if group.flags.HasFlags() {
		f.groups = append(f.groups, group)
	}
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	if len(choices) > 0 {
		// It fails only for a flag that does not exist.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func notPrinter(p udx.Plugin) bool {
	_, prints := p.(*text.Destination)
	return !prints
}
