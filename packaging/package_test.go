// Package packaging_test checks what users install and build on: the archive and
// the Debian package for this machine, and a plugin in another module.
package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestPackages(t *testing.T) {
	testenv.Need(t, "dpkg-deb")
	root, dir := testenv.Root(), t.TempDir()
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		t.Skip("a package takes its version from a git clone")
	}
	program := filepath.Join(dir, "program")
	run(t, root, "go", "build", "-buildvcs=true", "-ldflags", "-s -w", "-o", program, "./cmd/rowchute")
	run(t, root, "packaging/package.sh", program, dir)
	run(t, dir, "sh", "-ec", "mkdir archive; tar -C archive --strip-components=1 -xzf *.tar.gz; dpkg-deb -x *.deb debian")

	for _, prefix := range []string{"archive", "debian/usr"} {
		for command, want := range map[string]string{
			"bin/rowchute --version":                                               "rowchute version v",
			`bin/rowchute load "$0"`:                                               "Loaded 8 rows into 3 tables",
			"zcat -f share/man/man1/rowchute-load.1*":                              "For the xml parser",
			"bash -c '. share/bash-completion/*/rowchute; complete -p'":            "__start_rowchute rowchute",
			"cat share/zsh/*/_rowchute":                                            "#compdef rowchute",
			"cat share/doc/rowchute/NOTICE":                                        "quickfixengine.org",
			"grep -A9 go-sql-driver/mysql share/doc/rowchute/THIRD-PARTY-LICENSES": "Mozilla Public License",
		} {
			got := run(t, filepath.Join(dir, prefix), "sh", "-c", command, filepath.Join(root, "examples/xml/orders.xml"))
			if !strings.Contains(got, want) {
				t.Errorf("in %s, %s does not give %q:\n%s", prefix, command, want, got)
			}
		}
	}
	run(t, dir, "cmp", "archive/lib/systemd/system/rowchute.service", "debian/lib/systemd/system/rowchute.service")
}

func TestPluginInAnotherModule(t *testing.T) {
	module := filepath.Join(testenv.Root(), "examples", "plugin")
	run(t, module, "go", "test", "-count=1", "-ldflags", "-s -w", ".")
	got := run(t, module, "go", "run", ".", "rows", "testdata/access.ltsv", "--format", "jsonl", "--ltsv-missing", "/")
	if want := `Z","status":200,"user":"-"}`; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}
