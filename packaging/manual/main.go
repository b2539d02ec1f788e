// Command manual writes rowchute's man pages and shell completions into a folder
// that is laid out as /usr/share is. It is a program of its own so that rowchute
// does not link a Markdown renderer.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/cli"
	"github.com/rowchute/rowchute/plugins"
)

const exitStatuses = `

# EXIT STATUS
0 when done, 1 after a failure with nothing loaded, 2 for wrong usage, 3 when done with rejected records, and 130 when interrupted.`

// markdown keeps help text from being read as emphasis or HTML.
var markdown = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(share string) error {
	var errs []error
	folder := func(path string) string {
		path = filepath.Join(share, path)
		errs = append(errs, os.MkdirAll(path, 0o755))
		return path
	}
	man, bash := folder("man/man1"), folder("bash-completion/completions")
	zsh, fish := folder("zsh/site-functions"), folder("fish/vendor_completions.d")

	root := cli.Command(plugins.All()...)
	takers := pluginsByFlag()
	for _, cmd := range append(root.Commands(), root) {
		cmd.DisableAutoGenTag = true
		cmd.Long = markdown.Replace(cmd.Long)
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { describe(flag, takers["--"+flag.Name]) })
	}
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { describe(flag, nil) })
	root.Long = root.Short + "." + exitStatuses
	return errors.Join(append(errs,
		doc.GenManTree(root, &doc.GenManHeader{Source: "rowchute", Manual: "rowchute manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(bash, "rowchute"), true),
		root.GenZshCompletionFile(filepath.Join(zsh, "_rowchute")),
		root.GenFishCompletionFile(filepath.Join(fish, "rowchute.fish"), true),
	)...)
}

func pluginsByFlag() map[string][]string {
	takers := map[string][]string{}
	for _, newPlugin := range plugins.All() {
		p := newPlugin()
		for _, param := range p.Spec().Params {
			takers[param.Flag()] = append(takers[param.Flag()], p.Spec().Name+" "+rowchute.KindOf(p))
		}
	}
	return takers
}

// describe has a flag's entry say what --help says. Cobra's man pages print the
// default where the value's name belongs, and know nothing of groups.
func describe(flag *pflag.Flag, takers []string) {
	value, usage := pflag.UnquoteUsage(flag)
	if flag.DefValue != "" && flag.DefValue != "false" && flag.DefValue != "0" {
		usage += fmt.Sprintf(" (default %s)", flag.DefValue)
	}
	if len(takers) > 0 {
		usage += ". For the " + strings.Join(takers, ", ") + "."
	}
	if flag.NoOptDefVal != "" {
		value = "true|false"
	}
	flag.DefValue, flag.Usage = value, "\n> "+markdown.Replace(usage) // a quotation is indented
}
