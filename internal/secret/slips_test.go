package secret_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

// misplaced are locations that Redact could not mask in a line of text.
func misplaced(closed string) []string {
	return []string{
		"postgres://ann:s3cret s3cret,s3cret\"s3cret@" + closed + "/db",
		"https://" + closed + "/f.csv?sig=s3cret",
		"ann/s3cret@" + closed + "/db",
	}
}

func TestALocationInTheWrongPlaceShowsNoPassword(t *testing.T) {
	for _, location := range misplaced(isolate(t)) {
		for _, line := range []string{
			"URL", "help URL", "plugins URL", "run URL --config URL", "sql URL", "journal URL", "completion bash URL",
			"serve --log-format URL", "serve --grace=URL", "ddl in.csv --dialect URL", "load in.csv --URL", "load in.csv -URL",
			"load in.csv ---to=URL", "load in.csv -tURL", "load in.csv --mode URL --json", "load in.csv --parser=URL",
			"load in.csv --show URL", "load in.csv --to URL --to other", "load in.csv --filter URL",
		} {
			args := strings.Fields(line)
			for i := range args {
				args[i] = strings.Replace(args[i], "URL", location, 1)
			}
			output, status := command(t, args...)
			expectNone(t, line, output)
			if status == 0 {
				t.Errorf("%s did not fail", line)
			}
		}
	}
}

func TestAMistakeInTheConfigFileShowsNoPassword(t *testing.T) {
	closed := isolate(t)
	files := []string{
		"connections: {a: {url: postgres://ann:1,s3cret@HOST/db: 1}}",
		"connections: {a: {url: x, password: *s3cret}}",
		"connections: {a: {url: x, password_env: {s3cret}}}",
		"connections: {a: {url: x, password_env: {{s3cret}}}}",
		"connections: {a: {url: x, password_env: !!int s3cret}}",
		"connections: {a: {url: 'postgres://HOST/db', password_env: s3cret}}\njobs: {a: {from: in.csv, to: '@a'}}",
		"s3cret@HOST: 1",
	}
	for _, location := range misplaced(closed) {
		for _, file := range []string{
			"URL: 1", "connections: URL", "connections: [URL]", "connections: {URL: ''}", "connections: {URL: a, URL: b}",
			"connections: {a: {URL: 1}}", "connections: {a: {url_env: URL}}\njobs: {a: {from: in.csv, to: '@a'}}",
			"jobs: {a: URL}", "jobs: {a: {from: in.csv, to: 'sqlite:a', cron: URL}}", "jobs: {a: {from: in.csv, every: URL}}",
			"jobs: {a: {from: in.csv, to: 'sqlite:a', mode: URL}}", "sidecar: {allow: {connections: [URL]}}",
		} {
			files = append(files, strings.ReplaceAll(file, "URL", strconv.Quote(location)))
		}
	}
	for _, file := range files {
		write(t, "rowchute.yaml", "version: 1\n"+strings.ReplaceAll(file, "HOST", closed))
		output, status := command(t, "serve", "--check")
		expectNone(t, file, output)
		if status != 2 {
			t.Errorf("%s ended with %d:\n%s", file, status, output)
		}
	}
}

func TestShowLogsInWithTheDestinationsPassword(t *testing.T) {
	bare := strings.Replace(pgtest.URL(t), ":"+pgtest.Password, "", 1)
	isolate(t)
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", "another")
	t.Setenv("ROWCHUTE_PASSWORD", pgtest.Password)
	output, status := command(t, "load", "in.csv", "--to", bare, "--show", "1", "--quiet")
	if status != 0 || strings.Contains(output, "warning") || !strings.Contains(output, "name") {
		t.Errorf("the load ended with %d:\n%s", status, output)
	}
}
