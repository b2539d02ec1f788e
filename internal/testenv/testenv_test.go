package testenv

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
)

func TestAPortIsHandedOutOnce(t *testing.T) {
	// Among this many random ports, two would almost surely be equal.
	seen := map[int]bool{}
	for range 500 {
		port, err := FreePort()
		if err != nil || seen[port] {
			t.Fatalf("got port %d (seen before: %v) and the error %v", port, seen[port], err)
		}
		seen[port] = true
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
	}
}

// ending records how a test was ended.
type ending struct {
	testing.TB
	failed bool
}

func (e *ending) Fatalf(string, ...any) { e.failed = true }
func (e *ending) Skipf(string, ...any)  {}

func TestAMissingServerIsListedOrFailsInCI(t *testing.T) {
	list := filepath.Join(t.TempDir(), "left out")
	t.Setenv("ROWCHUTE_LEFT_OUT", list)
	t.Setenv("CI", "")
	test := &ending{TB: t}
	Missing(test, "Spark")
	got, err := os.ReadFile(list)
	if want := "  ./internal/testenv " + t.Name() + ": no Spark\n"; string(got) != want || test.failed {
		t.Errorf("the list is %q (error: %v), and the test failed: %v", got, err, test.failed)
	}
	t.Setenv("CI", "true")
	Missing(test, "Spark")
	if !test.failed {
		t.Error("CI left a test out")
	}
}
