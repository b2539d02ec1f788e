package rowchute_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

// articles writes two files of long text around one of short, and returns a job
// over them and the rows that it must print. Each long file has one bad record.
func articles(t *testing.T, got *bytes.Buffer) (job *rowchute.Job, dir, want string) {
	t.Helper()
	dir = t.TempDir()
	var rows strings.Builder
	for file, words := range []int{900, 1, 900} {
		input, body := bytes.NewBufferString("<all>\n"), strings.Repeat("word ", words)+"end"
		for i := range 700 {
			fmt.Fprintf(input, "<r n='%d'><body>%s</body></r>\n", i, body)
			if i == 300 && words > 1 {
				input.WriteString("<r n='0'>&unknown;</r>\n")
			}
			fmt.Fprintf(&rows, "%d,%s,%s\n", i, body, filepath.Join(dir, fmt.Sprint(file, ".xml")))
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(file, ".xml")), append(input.Bytes(), "</all>"...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out := text.New()
	out.Writer, out.Format = got, "csv"
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{
		Sources: []string{dir}, Destination: out, Params: map[string][]string{"file_column": {"file"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	job.OnReject = func(*udx.DataError) error { return nil }
	return job, dir, "attr_n,body_text,file\n" + rows.String()
}

func TestFilesOfLongTextNeedNoSpool(t *testing.T) {
	var got bytes.Buffer
	job, dir, want := articles(t, &got)
	t.Setenv("TMPDIR", filepath.Join(dir, "absent"))
	summary, err := job.Run(t.Context())
	if err != nil || got.String() != want || summary.Rejected != 2 || summary.Rows != 2100 {
		t.Errorf("%d rows and %d rejects in %d bytes, want %d bytes; error: %v", summary.Rows, summary.Rejected, got.Len(), len(want), err)
	}
}

func TestAFileThatChangesBetweenItsPassesFailsTheLoad(t *testing.T) {
	job, dir, _ := articles(t, new(bytes.Buffer))
	job.OnProgress = func(p rowchute.Progress) {
		if p.Stage == "loading" && p.Done < 700 {
			if err := os.WriteFile(filepath.Join(dir, "2.xml"), []byte("<all><r n='x'/></all>"), 0o600); err != nil {
				t.Error(err)
			}
		}
	}
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "2.xml changed while") {
		t.Errorf("got: %v", err)
	}
}
