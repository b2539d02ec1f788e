package cli

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/rowchute/rowchute/plugins"
)

func TestHelpIsShortAndLeadsToEveryFlag(t *testing.T) {
	for _, name := range []string{"load", "rows", "ddl"} {
		short, err := runService(t.Context(), name, "--help")
		if lines := strings.Count(short, "\n"); err != nil || lines > 80 {
			t.Errorf("%s --help has %d lines (error: %v)", name, lines, err)
		}
		_, files, _ := strings.Cut(short, "\nFor files")
		files, _, _ = strings.Cut(files, "\n\n")
		if !strings.Contains(files, "--once") || !strings.Contains(files, "--file-column") {
			t.Errorf("the flags for files are:%s", files)
		}
		all, err := runService(t.Context(), name, "--help-all")
		if err != nil {
			t.Fatal(err)
		}
		cmd, _, _ := Command(plugins.All()...).Find([]string{name})
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(all, " --"+flag.Name+" ") {
				t.Errorf("%s --help-all lacks --%s", name, flag.Name)
			}
		})
	}
}

func TestAFlagThatDoesNotApplyIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		"load a.xml --document r --csv-delimiter ;":          "--csv-delimiter is for the csv parser",
		"load a.xml.gz --document r --csv-delimiter ;":       "--csv-delimiter is for the csv parser",
		"load a.csv --document r --csv-delimiter ;":          "--document is for the xml parser",
		"load - --document r --csv-delimiter ;":              "--document is for the xml parser, but --csv-delimiter for the csv parser",
		"load - --parser xml --document r --csv-delimiter ;": "--csv-delimiter is for the csv parser",
		"load sqlite:a.db --from-table t --once":             "--once is for the file source",
		"load a.csv --format csv":                            `--format is for "rowchute rows"`,
		"rows a.csv --mode merge":                            `--mode is for "rowchute load"`,
	} {
		if _, err := runService(t.Context(), strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", line, err, want)
		}
	}
}
