package secret_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/cli"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/plugins"
)

// mark is in each part of every password here, the test servers' included.
const mark = "s3cret"

// passwords are written into locations as they are, with no escapes.
var passwords = []string{
	"s3cret", "s3cret@s3cret", "s3cret/s3cret", "s3cret?s3cret", "s3cret#s3cret", "s3cret s3cret", "s3cret%zzs3cret", "s3cret:s3cret",
	"s3cret&s3cret", "s3cret;s3cret", "s3cret,s3cret)s3cret", "{s3cret'\"s3cret\\", "1/s3cret", "1?s3cret=s3cret", "1#s3cret",
	"s3cret@s3cret/s3cret", "s3cret@s3cret?s3cret=s3cret", "s3cret@s3cret#s3cret",
}

const asCommand = "ROWCHUTE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	// A part of a password that passes for a host must show in an error, and reach no name server.
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("this test looks up no names")
	}}
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main("", plugins.All()...))
	}
	os.Exit(pgtest.Main(m))
}

// isolate gives the test a folder with the file in.csv, and returns the address of a closed port.
func isolate(t *testing.T) string {
	port, err := testenv.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	closed := fmt.Sprint("127.0.0.1:", port)
	s3test.Isolate(t, "http://"+closed)
	t.Setenv("NO_PROXY", "*")
	t.Chdir(t.TempDir())
	write(t, "in.csv", "id,name\n1,a\n")
	return closed
}

func write(t *testing.T, name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expectNone(t *testing.T, what, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		if strings.Contains(strings.ToLower(line), mark) {
			t.Errorf("%s shows a password: %.300q", what, line)
		}
	}
}

// run returns all that a job tells its caller, which no command has redacted.
func run(ctx context.Context, s rowchute.Settings) (string, error) {
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(s)
	if err != nil {
		return err.Error(), err
	}
	var log strings.Builder
	job.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	summary, err := job.Run(ctx)
	return fmt.Sprintf("%s%+v\n%v", &log, summary, err), err
}

// settings reads from a location, or loads into it.
func settings(kind, plugin, location string) rowchute.Settings {
	if kind == "destination" {
		return rowchute.Settings{Sources: []string{"in.csv"}, To: location, Params: map[string][]string{"key": {"id"}}}
	}
	params := map[string]map[string][]string{"sql": {"query": {"SELECT 1 AS id"}}, "activemq": {"queue": {"q"}}}
	return rowchute.Settings{Sources: []string{location}, Params: params[plugin]}
}

func TestNoPluginShowsAPasswordWhenItFails(t *testing.T) {
	closed := isolate(t)
	rude := httptest.NewUnstartedServer(nil)
	rude.Config.ConnState = func(c net.Conn, _ http.ConnState) { c.Close() }
	rude.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	rude.Start()
	defer rude.Close()

	// Any other plugin is tried with each form after each of its schemes.
	local := []string{"file", "watch", "tail", "sqlite"}
	forms := []string{"//ann:PASSWORD@HOST/db", "//ann@corp:PASSWORD@HOST/db", "//HOST/db?user=ann&password=PASSWORD", "//HOST;user=ann;password=PASSWORD", "//HOST/db;password=PASSWORD"}
	ownForms := map[string][]string{
		"jdbc:oracle:": {"thin:ann/PASSWORD@HOST:sid", `thin:ann/"PASSWORD"@//HOST/db`, "thin:@//HOST/db?user=ann&password=PASSWORD"},
		"oracle:":      {"//ann:PASSWORD@bad%20%25host/db"},
		"failover:":    {"(tcp://ann:PASSWORD@HOST,tcp://HOST)", "(tcp://HOST)?jms.userName=ann&jms.password=PASSWORD"},
		"https:":       {"//s3cret:PASSWORD@HOST/f.csv", "//HOST/f.csv?sv=1&sig=PASSWORD"},
		"s3:":          {"//bucket/f.csv?X-Amz-Signature=PASSWORD"},
	}
	var jobs sync.WaitGroup
	turns := make(chan bool, 200) // most wait to try again
	try := func(kind, plugin, form string) {
		for i, password := range append(passwords, mark) {
			host := map[bool]string{false: closed, true: rude.Listener.Addr().String()}[i == len(passwords)]
			location := strings.NewReplacer("HOST", host, "PASSWORD", password).Replace(form)
			turns <- true
			jobs.Go(func() {
				defer func() { <-turns }()
				output, err := run(t.Context(), settings(kind, plugin, location))
				expectNone(t, "the "+kind+" "+location, output)
				if err == nil {
					t.Errorf("the %s %s did not fail", kind, location)
				}
			})
		}
	}
	for _, p := range rowchute.NewRegistry(plugins.All()...).Plugins() {
		for _, scheme := range p.Spec().Schemes {
			if slices.Contains(local, p.Spec().Name) || strings.Contains(scheme, "sqlite") {
				continue
			}
			for _, form := range slices.Concat(forms, ownForms[scheme]) {
				try(rowchute.KindOf(p), p.Spec().Name, scheme+form)
			}
		}
	}
	// Slips, and other programs' forms.
	for _, form := range []string{
		"postgre://ann:PASSWORD@HOST/db", "postgres:/ann:PASSWORD@HOST/db", "postgres//ann:PASSWORD@HOST/db", " postgres://ann:PASSWORD@HOST/db",
		"htps://HOST/f?key=PASSWORD", "jdbc:db2://HOST/db:user=ann;password=PASSWORD;", "ann:PASSWORD@tcp(HOST)/db", "ann/PASSWORD@HOST/db",
		"host=db password=PASSWORD", "Server=db;Uid=ann;Pwd=PASSWORD;",
	} {
		try("source", "", form)
		try("destination", "", form)
	}
	jobs.Wait()
}

// feed serves a file with one bad record to any login but the user eve.
func feed(t *testing.T) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, _, _ := r.BasicAuth(); user == "eve" {
			http.Error(w, "no entry for "+r.URL.String(), http.StatusUnauthorized)
			return
		}
		w.Header().Set("ETag", `"1"`)
		fmt.Fprint(w, "id,name\n1,a\n2,b,c\n")
	}))
	t.Cleanup(web.Close)
	return "http://ann:" + mark + "@" + web.Listener.Addr().String() + "/feed.csv?sig=" + mark
}

// command runs the program, and returns all that it printed and its exit status.
func command(t *testing.T, args ...string) (string, int) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	output, _ := cmd.CombinedOutput() // the status says how it ended
	return string(output), cmd.ProcessState.ExitCode()
}

func TestNoCommandShowsOrStoresAPassword(t *testing.T) {
	pg, vertica, web, gateway := pgtest.URL(t), verticatest.URL(t), feed(t), hbasetest.New(t)
	hbase := strings.Replace(gateway.URL, "://", "://ann:"+mark+"@", 1)
	closed := isolate(t)
	wrong := func(location string) string { return strings.Replace(location, mark, mark+"-wrong", 1) }
	bare := strings.Replace(pg, ":"+pgtest.Password, "", 1)
	passwordFile := filepath.Join(t.TempDir(), "password")
	write(t, passwordFile, "\ufeff"+pgtest.Password+"\r\n") // as Notepad saves it
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", mark+"-wrong")
	t.Setenv("ROWCHUTE_PASSWORD", mark+"-wrong")
	for _, c := range []struct {
		status int
		args   string
	}{
		{3, "load " + web + " --once --max-rejects 1 --file-column origin"},
		{3, "load " + web + " --once --max-rejects 1 --file-column origin --json --to " + pg},
		{3, "load " + web + " --once --max-rejects 1 --to " + vertica},
		{3, "load " + web + " --max-rejects 1 --key id --to " + hbase},
		{1, "ddl " + web},
		{1, "load " + strings.Replace(web, "ann", "eve", 1) + " --json"},
		{0, "load " + pg + " --from-table feed --incremental id --table a"},
		{0, "load " + vertica + " --from-table feed --incremental id --table b --json"},
		{0, "load " + hbase + " --table c"},
		{0, "ddl " + bare + " --from-table feed --source-password-file " + passwordFile},
		{0, "load in.csv --to " + bare + " --password-file " + passwordFile},
		{1, "rows " + pg + " --query nonsense"},
		{1, "rows " + vertica + " --query nonsense"},
		{1, "rows " + wrong(pg) + " --from-table feed"},
		{1, "rows " + wrong(vertica) + " --from-table feed"},
		{1, "rows " + bare + " --from-table feed"},
		{1, "load in.csv --json --to " + wrong(pg)},
		{1, "load in.csv --to " + wrong(vertica)},
		{1, "load in.csv --to " + bare},
		{2, pg},
		{2, "serve " + pg},
		{2, "load in.csv --limit " + pg},
		{2, "load in.csv --password=" + mark},
		{2, "load in.csv -p" + mark},
		{2, "load s3://bucket/f.csv --aws-endpoint http://ann:" + mark + "@" + closed},
	} {
		output, status := command(t, strings.Fields(c.args)...)
		expectNone(t, c.args, output)
		if status != c.status {
			t.Errorf("%s ended with %d, want %d:\n%s", c.args, status, c.status, output)
		}
	}
	files, _ := filepath.Glob("*") // the pattern is valid
	if !slices.ContainsFunc(files, func(name string) bool { return strings.Contains(name, "reject") }) {
		t.Errorf("none of %q holds rejects", files)
	}
	for _, name := range files {
		data, err := os.ReadFile(name)
		expectNone(t, "the file "+name, name+string(data))
		if err != nil {
			t.Error(err)
		}
	}
	expectNone(t, "PostgreSQL", fmt.Sprint(pgtest.Query(t, pg, "SELECT * FROM rowchute_ledger, feed")))
	expectNone(t, "Vertica", fmt.Sprint(verticatest.Query(t, vertica, "SELECT * FROM rowchute_ledger")))
}

func TestASummaryShowsNoPartOfAPassword(t *testing.T) {
	pg, closed := pgtest.URL(t), isolate(t)
	for i, password := range []string{"s3cret%20s3cret", "'s3cret's3cret", "{s3cret}s3cret", "s3cret+s3cret;s3cret"} {
		user := fmt.Sprint("user", i)
		plain, _ := url.PathUnescape(password) // each is valid
		pgtest.Query(t, pg, "CREATE ROLE "+user+" SUPERUSER LOGIN PASSWORD $$"+plain+"$$")
		to := "postgres://" + pg[strings.Index(pg, "@")+1:] + "?user=" + user + "&password=" + password
		output, status := command(t, "load", "in.csv", "--to", to)
		expectNone(t, to, output)
		if status != 0 {
			t.Errorf("%s ended with %d:\n%s", to, status, output)
		}
	}
	// Nothing could tell where this one ends in a line of text.
	for _, scheme := range []string{"postgres", "vertica"} {
		output, status := command(t, "load", "in.csv", "--to", scheme+"://ann@"+closed+"/db?password=s3cret s3cret")
		expectNone(t, scheme, output)
		if status != 2 {
			t.Errorf("a bare space in %s's password gave %d:\n%s", scheme, status, output)
		}
	}
}

func TestServeShowsNoPassword(t *testing.T) {
	web, closed, metrics := feed(t), isolate(t), isolate(t)
	write(t, "password", "s3cret s3cret/@#\n")
	t.Setenv("LOCATION", "jdbc:mysql://"+closed+"/db?password="+url.QueryEscape("s3cret s3cret"))
	write(t, "rowchute.yaml", strings.NewReplacer("WEB", web, "CLOSED", closed, "METRICS", metrics).Replace(`
version: 1
metrics: METRICS
connections:
  filed: {url: "postgres://ann@CLOSED/db", password_file: password}
  broker: {url: "stomp://ann@CLOSED", password_env: LOCATION}
  named: {url_env: LOCATION}
jobs:
  a: {from: "WEB", to: "@filed", every: 1h, retries: 0}
  b: {from: "@broker/queue/q", to: "sqlite:b.db", every: 1h, retries: 0}
  c: {from: "@named", query: SELECT 1, to: "sqlite:c.db", every: 1h, retries: 0}
  d: {from: "WEB", to: "sqlite:d.db", every: 1h, retries: 0}
`))
	cmd := exec.CommandContext(t.Context(), os.Args[0], "serve")
	cmd.Env = append(os.Environ(), asCommand+"=1")
	server, err := testenv.Start(cmd, "log", testenv.Listening(metrics))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop(syscall.SIGKILL)
	for start := time.Now(); strings.Count(server.Log(), "run failed") < 4; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("the jobs did not all fail:\n%s", server.Log())
		}
	}
	expectNone(t, "the log", server.Log())
	for _, path := range []string{"/metrics", "/healthz"} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+metrics+path, nil) // the URL is valid
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(reply.Body)
		expectNone(t, path, string(body))
		if cmp.Or(err, reply.Body.Close()) != nil || len(body) == 0 {
			t.Errorf("%s gave %q (error: %v)", path, body, err)
		}
	}
}
