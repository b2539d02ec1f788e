package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

// inServiceFolder moves the test to a new folder that has the files.
func inServiceFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("ROWCHUTE_CONFIG", "rowchute.yaml")
	err := os.Mkdir("drop", 0o700)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(name, []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func runService(ctx context.Context, args ...string) (output string, err error) {
	var out bytes.Buffer
	root := (&app{registry: rowchute.NewRegistry(plugins.All()...), stdout: &out, stderr: &out}).root()
	root.SetArgs(args)
	err = root.ExecuteContext(ctx)
	return out.String(), err
}

func TestServeCheck(t *testing.T) {
	for job, want := range map[string]string{
		"{from: a.xml, every: 1m}":                                  "",
		"{from: 'watch:drop', continuous: true}":                    "",
		"{from: a.xml, tabel: t}":                                   `line 3: unknown key "tabel"`,
		"{from: a.xml, cron: '61 * * * *'}":                         "line 3: job a: cron",
		"{from: a.xml, continuous: true}":                           "watch:FOLDER or tail:LOG",
		"{from: 'tail:a.log', follow: true}":                        "continuous: true",
		"{from: a.xml, to: ''}":                                     `needs a "to" key`,
		"{from: a.xml, cron: */5 * * * *}":                          "starts with * or & needs quotes",
		"{from: '@absent'}":                                         "no such connection",
		"{from: a.xml, type: {n: nonsense}}":                        "nonsense",
		"{from: a.xml, selector: x}":                                "activemq source",
		"{from: a.xml, to: 'nowhere://me:hush@db/db'}":              "no plugin takes",
		"{from: a.xml, table: []}":                                  "empty list",
		"{from: 'stomp://127.0.0.1:1/queue/q', limit: 1}":           "--limit",
		"{from: 'stomp://127.0.0.1:1/queue/q', mode: replace}":      "--mode replace",
		"{from: ['tail:a.log', a.xml]}":                             "the only source",
		"{from: a.xml, every: 1ns}":                                 "more often",
		"{from: a.xml, once: true, mode: replace}":                  "--once cannot be used",
		"{from: 's3://b/k', once: true, limit: 1}":                  "limit",
		"{from: 'watch:drop', to: a.orc}":                           "needs a load into a database",
		"{from: 'watch:drop', settle: -1s}":                         "--settle",
		"{from: 'tail:a.csv'}":                                      "cannot be read in parts",
		"{from: a.xml, document: 'a[['}":                            "--document",
		"{from: 'sqlite:b.db'}":                                     "--query",
		"{from: 'stomp://127.0.0.1:1'}":                             "queue",
		"{from: a.xml, to: 'postgres://me:hush@127.0.0.1:port/db'}": "URL",
		"{from: a.xml, to: 'vertica://me:hush@127.0.0.1:port/db'}":  "URL",
		"{from: a.xml, to: 'sqlite:'}":                              "sqlite:",
	} {
		if !strings.Contains(job, "to:") {
			job = "{to: 'sqlite:a.db', " + job[1:]
		}
		inServiceFolder(t, map[string]string{"rowchute.yaml": "version: 1\njobs:\n  a: " + job})
		out, err := runService(t.Context(), "serve", "--check")
		if want == "" && (err != nil || !strings.Contains(out, "is valid.\n  a: ")) ||
			want != "" && (!errors.As(err, new(*udx.UsageError)) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%s gave %q and %v, want %q", job, out, err, want)
		}
	}
}

func TestRunEndsAContinuousJob(t *testing.T) {
	inServiceFolder(t, map[string]string{
		"rowchute.yaml": "version: 1\njobs:\n  a: {from: 'tail:events.log', to: 'sqlite:a.db', continuous: true}",
		"events.log":    "{\"n\": 1}\n{\"n\": 2}\n{\"n\":",
	})
	for _, want := range []string{"Loaded 2 rows into events", "Loaded 0 rows"} {
		if out, err := runService(t.Context(), "run", "a"); err != nil || !strings.Contains(out, want) {
			t.Errorf("got %q and %v, want %q", out, err, want)
		}
	}
	if _, err := runService(t.Context(), "run", "b"); err == nil || !strings.Contains(err.Error(), `it has ["a"]`) {
		t.Errorf("got %v", err)
	}
}

func TestServeRunsJobsSideBySide(t *testing.T) {
	port, err := testenv.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	inServiceFolder(t, map[string]string{"drop/bad.xml": "<r", "drop/good.xml": "<r><item>1</item></r>", "a.csv": "a,b\n1,2\n3,4\n", "rowchute.yaml": fmt.Sprintf(`
version: 1
metrics: 127.0.0.1:%d
connections:
  local: sqlite:local.db
jobs:
  drops: {from: "watch:drop", to: "@local", continuous: true, settle: 0s}
  timed: {from: a.csv, to: "@local", every: 1h}
  broken: {from: absent.csv, to: "@local", every: 1h}
`, port)})
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var log string
	ended := make(chan error)
	go func() {
		var err error
		log, err = runService(ctx, "serve")
		ended <- err
	}()
	for _, want := range [][2]string{
		{"/metrics", `rowchute_job_rows_total{name="drops"} 1`},
		{"/metrics", `rowchute_job_errors_total{name="drops"} 1`},
		{"/metrics", `rowchute_job_rows_total{name="timed"} 2`},
		{"/healthz", `{"broken":"failing","drops":"ok","timed":"ok"}`},
	} {
		for body := []byte{}; !bytes.Contains(body, []byte(want[1])); time.Sleep(10 * time.Millisecond) {
			if response, err := http.Get(fmt.Sprint("http://127.0.0.1:", port, want[0])); err == nil {
				body, _ = io.ReadAll(response.Body)
				response.Body.Close()
			}
			if ctx.Err() != nil {
				t.Fatalf("%s never had %s; serve gave %v and:\n%s", want[0], want[1], <-ended, log)
			}
		}
	}
	stop()
	if err := <-ended; err != nil || !strings.Contains(log, `"msg":"file not loaded","job":"drops","file":"drop/bad.xml"`) {
		t.Errorf("serve gave %v and:\n%s", err, log)
	}
}

func TestServeCheckTouchesNothing(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().String()
	s3test.Isolate(t, "http://"+address)
	file := "version: 1\njobs:\n"
	for i, job := range []string{
		"from: 'postgres://me@HOST/db', query: x, to: 'vertica://me@HOST/db'",
		"from: 'stomp://HOST/queue/q', to: 'postgres://me@HOST/db'",
		"from: 'http://HOST/a.csv', to: 'sqlite:a.db'",
		"from: 's3://bucket/a.csv', to: lake/a.orc",
		"from: 'hbase://HOST/t', to: 's3://bucket/a.parquet'",
		"from: a.csv, key: id, to: 'hbase://HOST/t'",
	} {
		file += fmt.Sprintf("  job%d: {%s}\n", i, strings.ReplaceAll(job, "HOST", address))
	}
	inServiceFolder(t, map[string]string{"rowchute.yaml": file})
	if out, err := runService(t.Context(), "serve", "--check"); err != nil {
		t.Fatalf("got %q and %v", out, err)
	}
	// Connections are accepted in order, so the test's own must be the first.
	own, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	first, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	if first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Error("the check made a connection")
	}
	if files, _ := filepath.Glob("*"); !slices.Equal(files, []string{"drop", "rowchute.yaml"}) {
		t.Errorf("the folder holds %q", files)
	}
}
