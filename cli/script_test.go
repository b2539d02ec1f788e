package cli

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/plugins"
)

var update = flag.Bool("update", false, "rewrite the scripts' expected files and the reference page")

func TestMain(m *testing.M) {
	testscript.Main(withPostgres{m}, map[string]func(){"rowchute": func() { os.Exit(Main("1.2.3", plugins.All()...)) }})
}

// withPostgres stops the server after the tests.
type withPostgres struct{ m *testing.M }

func (w withPostgres) Run() int { return pgtest.Main(w.m) }

func TestScripts(t *testing.T) {
	testenv.Need(t, "sqlite3")
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command that must end with the given status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestTheReferencePageIsCurrent(t *testing.T) {
	path := filepath.Join(testenv.Root(), "docs", "reference.md")
	want, err := runService(t.Context(), "plugins", "--markdown")
	if err == nil && *update {
		err = os.WriteFile(path, []byte(want), 0o600)
	}
	if got, _ := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/reference.md is out of date; run go test ./cli -update (error: %v)", err)
	}
}
