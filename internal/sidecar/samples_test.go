package sidecar_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(append([]string{testenv.Root()}, path...)...))
	must(t, err)
	return string(text)
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for path, args := range map[string][]string{
		"sql/install.sql": {"sql"}, "sql/uninstall.sql": {"sql", "--uninstall"}, "udx/shim/functions.inc": {"sql", "--declarations"},
	} {
		if read(t, path) != printed(t, args...) {
			t.Errorf("%s is out of date; run go generate ./internal/sidecar", path)
		}
	}
	contains(t, printed(t, "sql", "--library", "/it's.so", "--grant", "etl,public"),
		`AS '/it''s.so'`, `GRANT USAGE ON LIBRARY rowchute TO "etl", PUBLIC;`,
		`ON PARSER XmlParser() TO "etl", PUBLIC;`, `ON FUNCTION inferDdl(VARCHAR, VARCHAR, VARCHAR) TO`)
}

const quoted = `'(?:[^']|'')*'`

var (
	functionCall = regexp.MustCompile(`\b(SOURCE|FILTER|PARSER) (\w+)\(((?:` + quoted + `|[^')])*)\)`)
	assignment   = regexp.MustCompile(`(\w+)=(` + quoted + `|\w+)`)
	columnLine   = regexp.MustCompile(`(?m)^    (\w+) (.*?),?$`)
	tableName    = regexp.MustCompile(`(?:TABLE (?:IF NOT EXISTS )?|COPY )(\w+)`)
	inputFile    = regexp.MustCompile(`FROM (?:LOCAL )?(` + quoted + `)`)
	scalarCall   = regexp.MustCompile(`inferDdl\('(.*)', '(.*)', '(.*)'\)`)
)

func unquote(value string) string {
	if value[0] == '\'' {
		value = strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	return strings.NewReplacer("/opt/rowchute", testenv.Root(), "/tmp/books.pipe", "sql/books.xml").Replace(value)
}

// runSample has the host run each statement that uses a function. The host takes
// only the functions and parameters that the shim declares, and those come from the specs.
func runSample(t *testing.T, n *node, name string) {
	script := regexp.MustCompile(`(?m)^(--|\\!).*$`).ReplaceAllString(read(t, "sql", name), "")
	tables, ran := map[string]statement{}, 0
	for sql := range strings.SplitSeq(script, ";\n") {
		var s statement
		if m := tableName.FindStringSubmatch(sql); m != nil {
			for _, column := range columnLine.FindAllStringSubmatch(sql, -1) {
				tables[m[1]] = append(tables[m[1]], table(column[1]+" "+strings.ToLower(column[2]))...)
			}
			s = append(s, tables[m[1]]...)
		}
		if m := inputFile.FindStringSubmatch(sql); m != nil {
			s = append(s, from(filepath.Join(testenv.Root(), unquote(m[1])))...)
		}
		calls := functionCall.FindAllStringSubmatch(sql, -1)
		for _, m := range calls {
			var params []string
			for _, p := range assignment.FindAllStringSubmatch(m[3], -1) {
				params = append(params, p[1]+"="+unquote(p[2]))
			}
			if m[2] != "FJSONPARSER" {
				contains(t, read(t, "sql", "install.sql"), m[1]+" "+m[2]+" AS")
				s = append(s, call(strings.ToLower(m[1]), m[2], params...)...)
			}
		}
		if m := scalarCall.FindStringSubmatch(sql); m != nil {
			s = inferDDL(m[1:]...)
		} else if calls == nil {
			continue
		}
		r := n.copy(t, s, option("nodes", 2), option("rejects", "abort"))
		ran++
		if r.out == "" {
			t.Errorf("no rows came of %s", sql)
		}
		for i := 1; i < len(s); i += 2 {
			if column, _, _ := strings.Cut(s[i], " "); s[i-1] == "--column" && !strings.Contains(r.out, `"`+column+`":`) {
				t.Errorf("column %s stays empty in %s", column, sql)
			}
		}
	}
	if ran == 0 {
		t.Errorf("%s has no statement to run", name)
	}
}

func TestSamplesRun(t *testing.T) {
	db, b := pgtest.URL(t), broker(t)
	for sql := range strings.SplitSeq(strings.Replace(read(t, "docker", "demo", "shop.sql"), "100000", "100", 1), ";\n\n") {
		pgtest.Query(t, db, sql)
	}
	must(t, b.Send("/queue/orders", []string{"one", "two"}))
	must(t, b.Send("/queue/books", []string{read(t, "sql", "books.xml")}))
	n := start(t, fmt.Sprintf("  allow: {connections: [shop, broker], folders: [%s]}\nconnections:\n  shop: %s\n  broker: %s\n", testenv.Root(), db, b.URL("")))
	scripts, err := filepath.Glob(filepath.Join(testenv.Root(), "sql", "*.sql"))
	must(t, err)
	for _, path := range scripts {
		if name := filepath.Base(path); !strings.HasSuffix(name, "install.sql") && name != "spark.sql" {
			t.Run(name, func(t *testing.T) { runSample(t, n, name) })
		}
	}
	_, err = config.Load(filepath.Join(testenv.Root(), "docker", "demo", "rowchute.yaml"))
	must(t, err)
}
