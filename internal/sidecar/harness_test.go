package sidecar_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rowchute/rowchute/cli"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/udxhost"
	"github.com/rowchute/rowchute/plugins"
)

// These tests put the compiled shim, under the address sanitizer, between the
// test host and a real sidecar. The test binary doubles as rowchute.
const asRowchute = "ROWCHUTE_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asRowchute) != "" {
		os.Exit(cli.Main("test", plugins.All()...))
	}
	status := pgtest.Main(m)
	if sharedBroker != nil {
		sharedBroker.Stop()
	}
	os.Exit(status)
}

var (
	buildHost    = sync.OnceValues(func() ([]string, error) { return udxhost.Build(udxhost.Sanitized) })
	sharedBroker *amqtest.Broker
	startBroker  = sync.OnceValue(func() (err error) {
		sharedBroker, err = amqtest.Start(amqtest.Options{})
		return err
	})
)

func broker(t *testing.T) *amqtest.Broker {
	amqtest.Need(t)
	must(t, startBroker())
	return sharedBroker
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rowchute(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asRowchute+"=1")
	return cmd
}

// printed returns what the command line prints.
func printed(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := rowchute(t, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("rowchute %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

// node is a sidecar, and the host that calls it.
type node struct {
	*udxhost.Sidecar
	host []string
	dir  string
}

// start runs a sidecar whose config goes on with the text, with extra environment.
func start(t *testing.T, config string, env ...string) *node {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("Vertica, and so the shim, is for Linux")
	}
	testenv.Need(t, "g++")
	host, err := buildHost()
	must(t, err)
	dir, err := os.MkdirTemp("", "udx") // a socket's path must be short
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	n := &node{host: host, dir: dir}
	n.restart(t, config, env...)
	return n
}

func (n *node) restart(t *testing.T, config string, env ...string) {
	t.Helper()
	cmd := rowchute(t)
	cmd.Env = append(cmd.Env, env...)
	sidecar, err := udxhost.Start(cmd, n.dir, config)
	must(t, err)
	n.Sidecar = sidecar
	t.Cleanup(func() { sidecar.Stop(syscall.SIGKILL) })
}

// A statement is the host's options.
type statement []string

func call(kind, name string, params ...string) statement {
	return append(statement{"--" + kind, name}, each("--set", params)...)
}

func source(name string, params ...string) statement { return call("source", name, params...) }
func filter(name string, params ...string) statement { return call("filter", name, params...) }
func parser(name string, params ...string) statement { return call("parser", name, params...) }
func table(columns ...string) statement              { return each("--column", columns) }
func from(files ...string) statement                 { return each("--file", files) }
func option(name string, value any) statement        { return statement{"--" + name, fmt.Sprint(value)} }

func each(option string, values []string) (s statement) {
	for _, value := range values {
		s = append(s, option, value)
	}
	return s
}

// running is a statement in progress.
type running struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	input          io.WriteCloser
}

// begin starts a statement, which may read from("/dev/stdin").
func (n *node) begin(t *testing.T, parts ...statement) *running {
	t.Helper()
	r := &running{cmd: exec.CommandContext(t.Context(), n.host[0], slices.Concat(n.host[1:], slices.Concat(parts...))...)}
	r.cmd.Env = append(os.Environ(), "ROWCHUTE_SOCKET="+n.Socket, "ASAN_OPTIONS=exitcode=99", "UBSAN_OPTIONS=exitcode=99")
	r.cmd.Stdout, r.cmd.Stderr = &r.stdout, &r.stderr
	var err error
	r.input, err = r.cmd.StdinPipe()
	must(t, errors.Join(err, r.cmd.Start()))
	return r
}

const (
	done      = 0
	failed    = 1
	cancelled = 3
)

type result struct{ out, log string }

func (r *running) end(t *testing.T, status int) result {
	t.Helper()
	r.input.Close()
	if err := r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%q ended with %v, not status %d\n%s", r.cmd.Args[2:], err, status, &r.stderr)
	}
	return result{r.stdout.String(), r.stderr.String()}
}

func (n *node) copy(t *testing.T, parts ...statement) result {
	t.Helper()
	return n.begin(t, parts...).end(t, done)
}

// refuses checks that a statement fails, and with what words.
func (n *node) refuses(t *testing.T, words string, parts ...statement) result {
	t.Helper()
	r := n.begin(t, parts...).end(t, failed)
	contains(t, r.log, words)
	return r
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

// rows reads JSON lines, and spells each row in one way, with every value as text.
func rows(t *testing.T, lines string) (spelled []string) {
	t.Helper()
	scanner := bufio.NewScanner(strings.NewReader(lines))
	scanner.Buffer(nil, 64<<20)
	for scanner.Scan() {
		var raw map[string]json.RawMessage
		must(t, json.Unmarshal(scanner.Bytes(), &raw))
		row := map[string]string{}
		for key, value := range raw {
			text := string(value)
			if value[0] == '"' {
				must(t, json.Unmarshal(value, &text))
			}
			row[key] = text
		}
		spelled = append(spelled, fmt.Sprint(row))
	}
	return spelled
}

func sorted(lines []string) []string { return slices.Sorted(slices.Values(lines)) }

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			t.Fatalf("got %d rows and want %d; from row %d:\n got %.400q\nwant %.400q", len(got), len(want), i,
				got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func (n *node) logs(t *testing.T, words string, times int) {
	t.Helper()
	eventually(t, "the sidecar to log "+words, func() bool { return strings.Count(n.Log(), words) >= times })
}

// items is an XML document whose records have ids from first, and every kind of awkward text.
func items(first, count int) string {
	var s strings.Builder
	s.WriteString("<feed>\n")
	for id := first; id < first+count; id++ {
		fmt.Fprintf(&s, `<item id="%d"><name>é|\'%s&#10;&amp;</name><tag>a</tag><tag>%[1]d</tag>`, id, strings.Repeat("x", id%70))
		if id%3 > 0 {
			fmt.Fprintf(&s, `<price>-%d.%02d</price><at>2024-02-29 10:%02d:00.25</at>`, id, id%100, id%60)
		}
		s.WriteString("</item>\n")
	}
	return s.String() + "</feed>\n"
}

var itemTable = table("attr_id int", "name_text varchar(100)", "tag_text varchar(20)", "price_text numeric(12,2)", "at_text timestamp")
