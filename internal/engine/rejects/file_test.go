package rejects

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestOnlyWholeLinesAreAdded(t *testing.T) {
	full := errors.New("the disk is full")
	for name, c := range map[string]struct {
		before, after string
		failure       error
	}{
		"to an empty file":  {before: "", after: "new\n"},
		"after whole lines": {before: "old\n", after: "old\nnew\n"},
		"after a torn line": {before: "old\nto", after: "old\nto\nnew\n"},
		"a failed write":    {before: "old\n", after: "old\n", failure: full},
	} {
		path := filepath.Join(t.TempDir(), "rejects")
		if err := os.WriteFile(path, []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		var lines io.Reader = strings.NewReader("new\n")
		if c.failure != nil {
			lines = io.MultiReader(lines, strings.NewReader("ha"), iotest.ErrReader(c.failure))
		}
		err := appendLines(path, lines)
		if got, _ := os.ReadFile(path); string(got) != c.after || !errors.Is(err, c.failure) {
			t.Errorf("%s: got %q, and: %v", name, got, err)
		}
	}
}
