// Package testenv finds the programs and files that tests need, and runs
// private servers on loopback.
package testenv

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns a path inside the folder where build.sh installs what is not a
// Debian package: bin, conda and npm.
func Tool(path ...string) string {
	cache, _ := os.UserCacheDir() // without one, the tool is reported as missing
	return filepath.Join(append([]string{cache, "rowchute"}, path...)...)
}

// Missing ends a test that lacks something which build.sh installs. It fails in
// CI and under build.sh, and skips under a bare go test.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing; ./build.sh test installs it", what)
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

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (int, error) {
	l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}
