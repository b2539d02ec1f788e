package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

func TestTheREADMEShowsWhatItsFirstCommandPrints(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(testenv.Root(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	session := regexp.MustCompile("(?s)\\$ go run ./cmd/rowchute ([^\n]*)\n(.*?)\n```").FindStringSubmatch(string(readme))
	t.Chdir(t.TempDir())
	if err := os.Symlink(filepath.Join(testenv.Root(), "examples"), "examples"); err != nil {
		t.Fatal(err)
	}
	got, err := runService(t.Context(), strings.Fields(session[1])...)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(session[2]) {
		if line, _, _ = strings.Cut(line, " kB, "); !strings.Contains(line, "…") && !strings.Contains(got, line) {
			t.Errorf("the output lacks %q:\n%s", line, got)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
}
