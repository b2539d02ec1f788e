package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rowchute.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Load(write(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestJobsKeepTheirValuesAsWritten(t *testing.T) {
	const text = `version: 1
jobs:
  first: &first
    from: [a.xml, b.xml]
    every: 5m
    field-delimiter: 007
    key: [id, no]
    type: {price: "decimal(12,2)", zip: text}
  second:
    <<: *first
    from: c.xml
    table: null
`
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		job := load(t, saved).Jobs["second"]
		want := map[string][]string{
			"field_delimiter": {"007"}, "key": {"id", "no"}, "type": {"price=decimal(12,2)", "zip=text"}, "table": {"null"},
		}
		if !reflect.DeepEqual(job.Params, want) || job.Every != 5*time.Minute || !reflect.DeepEqual(job.From, []string{"c.xml"}) {
			t.Errorf("got %+v", job)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      `"version: 1"`,
		"version: 2\nnew_thing: 1":              "upgrade rowchute",
		"version: 1\n\njob: {}":                 `line 3: unknown key "job"`,
		"version: 1\n---\njobs: {}":             "more than one YAML document",
		"version: 1\njobs: [a]":                 "line 2: expected keys with values",
		"version: 1\njobs:\n  a:\n":             "job a is empty",
		"version: 1\njobs:\n  a:\n    from: @b": "line 4: a value that starts with @ needs quotes",
		"version: 1\njobs:\n  a:\n    from: b\n    table:":         "line 5: the value is missing",
		"version: 1\njobs:\n  a: {to: b}":                          `line 3: job a needs a "from"`,
		"version: 1\njobs:\n  a: {from: b, every: 5}":              "line 3: expected a duration",
		"version: 1\njobs:\n  a: {from: b, every: 5s, cron: x}":    "only one of cron, every and continuous",
		"version: 1\njobs:\n  a: {from: b, a_b: 1, a-b: 2}":        "a_b is given twice",
		"version: 1\njobs:\n  a: {from: b}\n  a: {from: c}":        "already defined at line 3",
		"version: 1\nconnections:\n  a: {url: b, password: hush}":  "password_env or password_file",
		"version: 1\nconnections: \"postgres://u:hush@localhost\"": "expected keys with values",
	} {
		_, err := Load(write(t, text))
		var usage *udx.UsageError
		if !errors.As(err, &usage) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestUnknownParameterHasItsLine(t *testing.T) {
	c := load(t, "version: 1\njobs:\n  a:\n    from: b\n    table: t\n    tabel: t\n")
	err := c.CheckParams(func(name string) bool { return name == "table" })
	if err == nil || !strings.Contains(err.Error(), `line 6: unknown key "tabel" in job a`) {
		t.Errorf("got %v", err)
	}
}

func TestResolve(t *testing.T) {
	c := load(t, `version: 1
connections:
  broker: {url: "stomp://me@a:1,b:2?x=y", password_env: TEST_PASSWORD, selector: s, body: text}
  warehouse: {url: "postgres://me@host/db", password_file: password}
  oracle: {url: "jdbc:oracle:thin:@host:1521/db", password_file: password}
  jdbc: {url: "jdbc:mysql://host/db?user=me", password_env: TEST_PASSWORD}
  whole: {url_env: TEST_URL}
  unset: {url: "postgres://host", password_env: TEST_UNSET}
  plain: sqlite:a.db
`)
	file := filepath.Join(filepath.Dir(c.Path), "password")
	if err := os.WriteFile(file, []byte("from file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TEST_PASSWORD", "p@ss/+")
	t.Setenv("TEST_URL", "mysql://host/db")
	sources, to, params, err := c.Resolve([]string{"@broker/queue/q", "@oracle", "@jdbc", "@whole", "@plain", "a.xml"},
		"@warehouse", map[string][]string{"body": {"bytes"}})
	got := []any{sources, to, params, err}
	want := []any{
		[]string{
			"stomp://me:p%40ss%2F%2B@a:1,b:2/queue/q?x=y", "jdbc:oracle:thin:@host:1521/db",
			"jdbc:mysql://host/db?user=me&password=p%40ss%2F%2B", "mysql://host/db", "sqlite:a.db", "a.xml",
		},
		"postgres://me:from%20file@host/db",
		map[string][]string{"selector": {"s"}, "body": {"bytes"}, "source_password_file": {file}},
		nil,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for location, want := range map[string]string{
		"@unset": "TEST_UNSET is not set", "@nope": "no such connection",
		"@warehouse/x?host=other": "only a plain path", "@plain/../b.db": "only a plain path",
	} {
		if _, _, _, err := c.Resolve(nil, location, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", location, err, want)
		}
	}
}

func TestWhereTheFileIsFound(t *testing.T) {
	t.Setenv("ROWCHUTE_CONFIG", "")
	t.Chdir(filepath.Dir(write(t, "version: 1")))
	if c, err := Load(""); err != nil || c.Path != "rowchute.yaml" {
		t.Errorf("the working folder's file gave %+v, %v", c, err)
	}
	t.Setenv("ROWCHUTE_CONFIG", "absent.yaml")
	if _, err := Load(""); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a named file that is absent gave %v", err)
	}
}
