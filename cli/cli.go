// Package cli is the rowchute command. A program with plugins of its own passes
// them to Main along with those of package plugins.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/printable"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitRejects     = 3
	exitInterrupted = 130
)

// app is what all commands share.
type app struct {
	registry       *rowchute.Registry
	version        string
	stdout, stderr io.Writer
	// configPath is the --config flag.
	configPath string
	// args are the command line, and config the file once it is read. Errors may echo either.
	args   []string
	config *config.Config
	// running is set once the command line has been understood.
	running bool
	// status is the exit status of a command that returns no error.
	status int
}

// Main runs the command line of this process, and returns its exit status.
func Main(version string, plugins ...func() udx.Plugin) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	defer runtime.KeepAlive(paceCollector())

	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	a := &app{registry: rowchute.NewRegistry(plugins...), version: version, stdout: os.Stdout, stderr: os.Stderr}
	a.args = os.Args[1:]
	cmd, err := a.root(a.args...).ExecuteContextC(ctx)
	var usage *udx.UsageError
	switch {
	case err == nil:
		return a.status
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(a.stderr, "rowchute: interrupted")
		return exitInterrupted
	case !cmd.HasParent() && len(os.Args) > 1:
		err = suggestCommand(err, os.Args[1])
	}
	message := strings.ReplaceAll(a.redact(err).Error(), "\n\t", "\n  ") // cobra indents its suggestions
	fmt.Fprintln(a.stderr, "rowchute:", safe(message))
	if a.running && !errors.As(err, &usage) {
		return exitFailed
	}
	fmt.Fprintf(a.stderr, "See \"%s --help\".\n", cmd.CommandPath())
	return exitUsage
}

// Command returns the commands and their flags, for making man pages and completions.
func Command(plugins ...func() udx.Plugin) *cobra.Command {
	return (&app{registry: rowchute.NewRegistry(plugins...)}).root()
}

// redact masks the passwords of any locations that an error echoes from the
// command line or the config file, as it may when one is in the wrong place.
func (a *app) redact(err error) error {
	values := slices.Clone(a.args)
	for _, arg := range a.args {
		if _, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(arg, "-") {
			values = append(values, value)
		}
	}
	text := secret.RedactMentions(err.Error(), values)
	if a.config != nil {
		text = a.config.Redact(text)
	}
	return redactedError{text, err}
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

func (a *app) loadConfig() (_ *config.Config, err error) {
	a.config, err = config.Load(a.configPath)
	return a.config, err
}

// safe makes a message fit for a terminal or a log.
func safe(message string) string { return printable.Lines(secret.Redact(message)) }

func init() { cobra.EnableCommandSorting = false } // help lists the common commands first

// root returns all the commands, or just the job command that args start with,
// since each of those takes a while to declare its flags.
func (a *app) root(args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "rowchute",
		Short: "Load XML, FIX, SQL results and queues into typed tables, all or nothing",
		Example: `  rowchute load export.xml
  rowchute load 'logs/*.fix.gz' --to vertica://loader@warehouse/trading --table messages
  rowchute rows export.xml --limit 10
  rowchute ddl export.xml`,
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.running = true
			return checkRepeats(cmd)
		},
	}
	defer countFlags(root)
	root.SetHelpCommand(helpCommand())
	root.SetFlagErrorFunc(a.suggestFlag)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVar(&a.configPath, "config", "",
		"the config `FILE`; the default is ROWCHUTE_CONFIG, or else rowchute.yaml here, in the user's config folder or in /etc/rowchute")
	jobs := map[string]func() *cobra.Command{"load": a.loadCommand, "rows": a.rowsCommand, "ddl": a.ddlCommand}
	if len(args) > 0 && jobs[args[0]] != nil {
		root.AddCommand(jobs[args[0]]())
		return root
	}
	root.AddCommand(
		a.loadCommand(),
		a.rowsCommand(),
		a.ddlCommand(),
		a.checkCommand(),
		a.serveCommand(),
		a.runCommand(),
		a.sqlCommand(),
		a.journalCommand(),
		a.pluginsCommand(),
	)
	return root
}
