// Package testenv finds the programs and files that tests need, and runs
// private servers on loopback.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root is the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns a path inside the folder where build.sh installs what is not a
// Debian package, such as bin, conda and npm.
func Tool(path ...string) string {
	cache, _ := os.UserCacheDir() // without one, the tool is reported as missing
	return filepath.Join(append([]string{cache, "rowchute"}, path...)...)
}

// Missing ends a test that lacks something which build.sh installs. In CI the test
// fails. Otherwise it is skipped, and named in the file $ROWCHUTE_LEFT_OUT, which
// build.sh prints last.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	if list := os.Getenv("ROWCHUTE_LEFT_OUT"); list != "" {
		if err := appendLine(list, fmt.Sprintf("  %s %s: no %s", testedPackage, t.Name(), what)); err != nil {
			t.Fatal(err)
		}
	}
	t.Skipf("%s is missing; ./build.sh test installs it", what)
}

// testedPackage is the folder in which go test started this process. Tests may leave it.
var testedPackage = func() string {
	dir, _ := os.Getwd() // it only labels a list
	return "." + strings.TrimPrefix(dir, Root())
}()

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}

// Need returns the first match of a path pattern, or a program on the PATH.
func Need(t testing.TB, name string) string {
	t.Helper()
	if matches, _ := filepath.Glob(name); filepath.IsAbs(name) && len(matches) > 0 {
		return matches[0]
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Samples returns the folder of real-world files, which are not part of the
// repository, and skips the test if there is none.
func Samples(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("ROWCHUTE_SAMPLES")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared", "samples")
	}
	if _, err := os.Stat(filepath.Join(dir, "INDEX.tsv")); err != nil {
		t.Skip("no samples; set ROWCHUTE_SAMPLES to a folder with an INDEX.tsv")
	}
	return dir
}
