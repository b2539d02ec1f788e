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

// suggestFlag adds the likely spellings to the error for an unknown flag.
func suggestFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) || unknown.GetSpecifiedShortnames() != "" {
		return err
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
