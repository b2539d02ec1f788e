package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/plugins"
)

// manual returns the text of each page by its path, and of the commands' help.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	root := Command(plugins.All()...)
	for _, cmd := range append(root.Commands(), root) {
		pages["help"] += "```sh\n" + cmd.Example + "\n```\n"
	}
	return pages
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")

func blocks(page string, languages ...string) (found []string) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		if slices.Contains(languages, block[1]) {
			found = append(found, block[2])
		}
	}
	return found
}

// example is a command in the manual, and the output that is shown for it.
type example struct {
	args   []string
	output []string
}

var (
	command = regexp.MustCompile(`(?:^ *(?:\$ )?(?:[A-Z_]+=\S+ )*|\| )(?:go run ./cmd/|bin/)?((?:rowchute|sqlite3) .*)`)
	word    = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	quoted  = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// examples reads a block without a shell, which would run its other commands too.
func examples(block string) (found []example) {
	shown := false
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", " ")) {
		match := command.FindStringSubmatch(line)
		if prompt := strings.HasPrefix(line, "$ "); prompt || match != nil {
			shown = prompt && match != nil
		} else if shown && !strings.HasPrefix(line, "# ") {
			found[len(found)-1].output = append(found[len(found)-1].output, line)
		}
		if match == nil {
			continue
		}
		var e example
		for _, w := range word.FindAllString(match[1], -1) {
			if strings.ContainsAny(w[:1], "|#>&;") {
				break
			}
			e.args = append(e.args, quoted.ReplaceAllString(w, "$1$2"))
		}
		found = append(found, e)
	}
	return found
}

// parse checks a command line against the flags and the plugins' specs. Since its
// context has ended, a job gets as far as checking its settings, and opens nothing.
func parse(args []string) error {
	root := Command(plugins.All()...)
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"load", "rows", "ddl"}, cmd.Name()) {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		if err := cmd.ParseFlags(rest); err != nil {
			return err
		}
		return cmd.ValidateArgs(cmd.Flags().Args())
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := runService(ended, args...); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// withConnections makes a config file that has each connection that a text names.
func withConnections(t *testing.T, text string) {
	t.Helper()
	config := "version: 1\nconnections:\n"
	for _, name := range regexp.MustCompile(`[ '"]@([a-z]+)`).FindAllStringSubmatch(text, -1) {
		if line := "  " + name[1] + ": postgres://etl@db/shop\n"; !strings.Contains(config, line) {
			config += line
		}
	}
	inServiceFolder(t, map[string]string{"rowchute.yaml": config})
}

func TestTheManualsCommandsAreUnderstood(t *testing.T) {
	for _, wrong := range []string{"lod a.xml", "load a.xml --documnet a", "load a.csv --mode upsert", "load a.csv --query q", "serve --chek"} {
		if parse(strings.Fields(wrong)) == nil {
			t.Errorf("%q passes", wrong)
		}
	}
	for path, page := range manual(t) {
		withConnections(t, page)
		text := strings.Join(blocks(page, "sh", "console"), "")
		for _, span := range regexp.MustCompile("`(rowchute [^`]*--[^`]*)`").FindAllStringSubmatch(page, -1) {
			text += "$ " + span[1] + "\n"
		}
		for _, e := range examples(text) {
			if e.args[0] != "rowchute" {
				continue
			}
			if err := parse(e.args[1:]); err != nil {
				t.Errorf("%s: %q: %v", filepath.Base(path), e.args, err)
			}
		}
	}
}

func TestTheManualsConfigFilesAreValid(t *testing.T) {
	checked := 0
	for path, page := range manual(t) {
		for _, config := range blocks(page, "yaml") {
			indent := config[:len(config)-len(strings.TrimLeft(config, " "))]
			config = strings.ReplaceAll("\n"+config, "\n"+indent, "\n")
			config = regexp.MustCompile(`password_file: [^\s,}]+`).ReplaceAllString(config, "password_file: secret")
			for _, name := range regexp.MustCompile(`password_env: (\w+)`).FindAllStringSubmatch(config, -1) {
				t.Setenv(name[1], "secret")
			}
			inServiceFolder(t, map[string]string{"rowchute.yaml": config, "secret": "secret"})
			if _, err := runService(t.Context(), "serve", "--check"); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Error("no config file was found")
	}
}

// session is a folder with the examples' inputs, and private servers that take
// the place of the ones that they name.
type session struct {
	*testing.T
	dir     string
	servers map[string]string
}

func newSession(t *testing.T, inputs string) *session {
	s := &session{T: t, dir: t.TempDir(), servers: map[string]string{}}
	if err := os.CopyFS(s.dir, os.DirFS(inputs)); err != nil {
		t.Fatal(err)
	}
	return s
}

// localise points a job's arguments at the session's servers. It returns nil if
// the job needs anything but those and the session's files.
func (s *session) localise(args []string) []string {
	cmd, rest, _ := Command(plugins.All()...).Find(args)
	if !slices.Contains([]string{"load", "rows", "ddl"}, cmd.Name()) || cmd.ParseFlags(rest) != nil || cmd.Flags().Changed("follow") {
		return nil
	}
	sources := cmd.Flags().Args()
	for _, source := range sources {
		if files, _ := doublestar.Glob(os.DirFS(s.dir), filepath.Clean(source)); len(files) == 0 && !strings.HasPrefix(source, "postgres://") {
			return nil
		}
	}
	args = slices.Clone(args)
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "postgres://") && slices.Contains(sources, arg):
			args[i] = s.postgres("source")
		case strings.HasPrefix(arg, "postgres://"), arg == "@warehouse":
			args[i] = s.postgres("destination")
		case strings.HasPrefix(arg, "vertica://"):
			args[i] = verticatest.URL(s)
			if schema, _, ok := strings.Cut(tableIn(args), "."); ok {
				verticatest.Query(s, args[i], "CREATE SCHEMA "+schema)
				s.Cleanup(func() { verticatest.Query(s, args[i], "DROP SCHEMA "+schema+" CASCADE") })
			}
		case strings.Contains(arg, "://"), strings.Contains(arg, "jdbc:"), strings.HasPrefix(arg, "@"), filepath.IsAbs(arg):
			return nil
		case i > 0 && args[i-1] == "--to":
			os.Remove(filepath.Join(s.dir, arg)) // another example's input may have the name
		}
	}
	return args
}

func tableIn(args []string) string {
	if i := slices.Index(args, "--table"); i >= 0 {
		return args[i+1]
	}
	return ""
}

func (s *session) postgres(role string) string {
	if s.servers[role] == "" {
		s.servers[role] = pgtest.URL(s)
		sql := "CREATE SCHEMA sales"
		if role == "source" {
			text, _ := os.ReadFile(filepath.Join(s.dir, "shop.sql"))
			sql = string(text)
		}
		pgtest.Query(s, s.servers[role], sql)
	}
	return s.servers[role]
}

func (s *session) run(args ...string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), args[0], args[1:]...)
	cmd.Dir = s.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", args, err, output)
	}
	return string(output)
}

// pattern matches the output that is shown. An ellipsis stands for any text, and
// a summary's time may differ.
func pattern(shown []string) *regexp.Regexp {
	text := regexp.QuoteMeta(strings.TrimSpace(strings.Join(shown, "")))
	text = regexp.MustCompile(`\d+ms[^)\n]*\\\)`).ReplaceAllLiteralString(text, `[^)]*\)`)
	return regexp.MustCompile(`(?s)^\s*` + strings.ReplaceAll(text, "…", ".*") + `\s*$`)
}

func TestTheManualsExamplesRun(t *testing.T) {
	for _, program := range []string{"sqlite3", "bzip2", "xz", "zstd", "zip"} {
		testenv.Need(t, program)
	}
	inputs := &session{T: t, dir: t.TempDir()}
	archive, err := txtar.ParseFile(filepath.Join("testdata", "inputs.txtar"))
	if err == nil {
		err = errors.Join(txtar.Write(archive, inputs.dir), os.CopyFS(filepath.Join(inputs.dir, "examples"), os.DirFS(filepath.Join(testenv.Root(), "examples"))))
	}
	if err != nil {
		t.Fatal(err)
	}
	inputs.run("sh", "-e", "make.sh")
	for path, page := range manual(t) {
		for _, block := range blocks(page, "sh", "console") {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				s := newSession(t, inputs.dir)
				for _, e := range examples(block) {
					// Where no output is shown, the commands are alternatives.
					if !strings.HasPrefix(block, "$ ") && e.args[0] == "rowchute" {
						s = newSession(t, inputs.dir)
					}
					s.check(e)
				}
			})
		}
	}
}

func (s *session) check(e example) {
	args := e.args[1:]
	if e.args[0] == "rowchute" {
		args = s.localise(args)
	}
	if args == nil {
		s.Logf("not run: %q", e.args)
		if len(e.output) > 0 {
			s.Errorf("%q is shown with output, which cannot be checked", e.args)
		}
		return
	}
	s.Logf("run: %q", e.args)
	if got := s.run(append(e.args[:1:1], args...)...); len(e.output) > 0 && !pattern(e.output).MatchString(got) {
		s.Errorf("%q prints:\n%s\nbut the manual shows:\n%s", e.args, got, strings.Join(e.output, ""))
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for path, page := range manual(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
