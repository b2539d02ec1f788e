package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rowchute/rowchute/udx"
)

// countedValue is a command's own flag, such as --to, which remembers each value that it is given.
type countedValue struct {
	pflag.Value
	given []string
}

func (v *countedValue) Set(text string) error {
	v.given = append(v.given, text)
	return v.Value.Set(text)
}

// countFlags prepares a command and those under it for checkRepeats. The flags
// that are parameters need none of this, since Param.SetAll checks them.
func countFlags(cmd *cobra.Command) {
	count := func(flag *pflag.Flag) {
		switch flag.Value.(type) {
		case paramValue, *countedValue, pflag.SliceValue:
		default:
			flag.Value = &countedValue{Value: flag.Value}
		}
	}
	cmd.Flags().VisitAll(count)
	cmd.PersistentFlags().VisitAll(count)
	for _, sub := range cmd.Commands() {
		countFlags(sub)
	}
}

// checkRepeats refuses a flag that was given two values, of which it would keep the last.
func checkRepeats(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if value, counted := flag.Value.(*countedValue); counted && err == nil {
			err = udx.Param{Name: flag.Name, Value: new(string)}.SetAll(value.given)
		}
	})
	return err
}
