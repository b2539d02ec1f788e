package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// otherToolsFlags says what takes the place of the flags that people bring with them.
var otherToolsFlags = map[string]string{
	"from":     "a source needs no flag before it",
	"dry-run":  `"rowchute ddl" shows what a load would create, and "rowchute serve --check" checks a config file`,
	"password": "a password goes in ROWCHUTE_PASSWORD or --password-file, and a source's in ROWCHUTE_SOURCE_PASSWORD or --source-password-file",
}

// suggestFlag adds the likely spellings to the error for an unknown flag.
func (a *app) suggestFlag(cmd *cobra.Command, err error) error {
	// What is no flag's name may be a password, as in -pSECRET or --toURL.
	if errors.As(err, new(*pflag.InvalidSyntaxError)) {
		return errors.New("bad flag syntax: a flag starts with two dashes and a letter")
	}
	var unknown *pflag.NotExistError
	switch {
	case !errors.As(err, &unknown):
		return err
	case unknown.GetSpecifiedShortnames() != "":
		return fmt.Errorf("unknown shorthand flag: -%.1s", unknown.GetSpecifiedShortnames())
	case strings.ContainsAny(unknown.GetSpecifiedName(), ":/@"):
		return errors.New("unknown flag, which looks like a location; put a space or = between a flag and its value")
	}
	if advice := otherToolsFlags[unknown.GetSpecifiedName()]; advice != "" {
		return fmt.Errorf("%w; %s", err, advice)
	}
	for _, other := range a.root().Commands() {
		if other.Flags().Lookup(unknown.GetSpecifiedName()) != nil {
			return fmt.Errorf("--%s is for %q, not for %q",
				unknown.GetSpecifiedName(), other.CommandPath(), cmd.CommandPath())
		}
	}
	// Cobra suggests only commands, so the flags pose as such.
	flags := &cobra.Command{SuggestionsMinimumDistance: 2}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: flag.Name, Run: func(*cobra.Command, []string) {}})
	})
	if likely := flags.SuggestionsFor(unknown.GetSpecifiedName()); len(likely) > 0 {
		return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(likely, " or --"))
	}
	return err
}

// suggestCommand helps the user who starts with a file's name.
func suggestCommand(err error, first string) error {
	if _, missing := os.Stat(first); missing != nil {
		return err
	}
	return fmt.Errorf("%w; to load it, run \"rowchute load %s\"", err, first)
}

// takesArgs refuses any other number of arguments, with advice.
func takesArgs(n int, advice string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != n {
			return errors.New(advice)
		}
		return nil
	}
}

// checkForgottenTo refuses a last source that can only be meant as the destination.
func (a *app) checkForgottenTo(sources []string) error {
	last := sources[len(sources)-1]
	if len(sources) == 1 || !strings.Contains(last, ":") {
		return nil
	}
	if to, err := a.registry.Destination(last); err == nil && len(to.Spec().Extensions) == 0 {
		return udx.Usagef("a database must be the only source of its job; to load into %s, put --to before it", secret.RedactLocation(last))
	}
	return nil
}
